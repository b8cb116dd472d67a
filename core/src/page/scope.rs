//! "In the row of 'Bob'", "in the Billing section": narrowing a target or a check to part of the page.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Control, Region};
use crate::text::{fold, has_words};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    /// Empty for "the dialog".
    pub name: String,
}

crate::texts!(Scope { name; kind });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScopeKind {
    Any,
    Row,
    Section,
    Dialog,
    Form,
    Table,
    List,
    Navigation,
    /// All the headings of the page together.
    Heading,
}

impl ScopeKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Any => "region",
            Self::Row => "row",
            Self::Section => "section",
            Self::Dialog => "dialog",
            Self::Form => "form",
            Self::Table => "table",
            Self::List => "list",
            Self::Navigation => "navigation",
            Self::Heading => "heading",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    AmongWords,
    Exact,
    /// A message in a list may mention Bob too, but "the row" is the table's.
    ExactInTable,
}

impl Scope {
    /// The regions that fit best. A row that says exactly "Bob" rules out the row of "Bob Smith".
    pub fn regions<'a>(&self, regions: &'a [Region]) -> Vec<&'a Region> {
        let best = self.best_fit(regions);
        regions
            .iter()
            .filter(|region| best.is_some() && self.fit(&region.role, &region.names, region.in_table) == best)
            .collect()
    }

    /// The controls that are in a best-fitting region, even if that leaves none.
    pub fn controls<'a>(&self, controls: Vec<&'a Control>, regions: &[Region]) -> Vec<&'a Control> {
        let fit_of = |control: &Control| {
            let groups =
                control.all_groups().map(|group| self.fit(&group.role, std::slice::from_ref(&group.name), false));
            groups.chain([self.fit("row", &control.row, control.in_table)]).max().flatten()
        };
        let best = controls.iter().map(|control| fit_of(control)).chain([self.best_fit(regions)]).max().flatten();
        controls.into_iter().filter(|control| best.is_some() && fit_of(control) == best).collect()
    }

    /// Whether the row has these words only as part of a longer name, as "Bob" is of "Bob Smith".
    pub fn is_part_of_a_name_in(&self, control: &Control) -> bool {
        let wanted = fold(&self.name);
        let has_it = |text: &String| has_words(&fold(text), &wanted);
        let is_longer_name = |cell: &String| {
            let words: Vec<_> = cell.split(' ').collect();
            let mut names = words.split(|word| !word.starts_with(char::is_uppercase)).map(|name| name.join(" "));
            names.any(|name| has_it(&name) && fold(name.trim_end_matches([':', ',', '.'])) != wanted)
        };
        let mut cells = control.row.iter().filter(|cell| has_it(cell)).peekable();
        !wanted.is_empty()
            && matches!(self.kind, ScopeKind::Row | ScopeKind::Any)
            && cells.peek().is_some()
            && cells.all(is_longer_name)
    }

    fn best_fit(&self, regions: &[Region]) -> Option<Fit> {
        regions.iter().filter_map(|region| self.fit(&region.role, &region.names, region.in_table)).max()
    }

    fn fit(&self, role: &str, names: &[String], in_table: bool) -> Option<Fit> {
        let wanted = fold(&self.name);
        let right_kind = match self.kind {
            ScopeKind::Any => true,
            ScopeKind::Row => role == "row",
            // Most forms, tables and lists have no name but the heading above them.
            _ if !wanted.is_empty() => role != "row",
            kind => role == kind.noun(),
        };
        if !right_kind {
            return None;
        }
        if wanted.is_empty() || (self.kind == ScopeKind::Any && role == wanted) {
            return Some(Fit::Exact);
        }
        let names: Vec<_> = names.iter().map(|name| fold(name)).collect();
        if names.iter().any(|name| name.trim_end_matches(':') == wanted) {
            return Some(if in_table && self.kind == ScopeKind::Row { Fit::ExactInTable } else { Fit::Exact });
        }
        has_words(&names.join(" "), &wanted).then_some(Fit::AmongWords)
    }
}

/// To follow the name of what is looked for.
pub(super) fn inside(within: &Option<Scope>) -> String {
    within.as_ref().map_or_default(|scope| format!(" in {scope}"))
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            kind if self.name.is_empty() => write!(f, "the {}", kind.noun()),
            ScopeKind::Row => write!(f, "the row of '{}'", self.name),
            kind => write!(f, "the {} '{}'", kind.noun(), self.name),
        }
    }
}
