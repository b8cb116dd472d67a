//! What an element is, apart from where it happens to be in the markup.

use std::fmt;

use regex::regex;
use serde::{Deserialize, Serialize};

use super::Control;
use super::identify::Place;
use crate::text::{clip, quoted};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    pub role: String,
    pub name: String,
    /// The name is only the first line of its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_first_line: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// It had twins or sat in a table, so its row and group are part of what it is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_context: bool,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub input_type: Option<String>,
    /// Its `id`, unless that looks generated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element_id: Option<String>,
    /// What a radio button or checkbox submits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Where a link leads, unless that has an id in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_table: bool,
    /// The cells that say which row it is in. This and the rest are what [`Self::among`] found to tell it from others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_row: Vec<String>,
    /// Where each of those stood.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    /// The header of its column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// What stands just before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The headings and the question over a control that commits, if they say more than `group`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// The state that a checkbox was in beforehand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was_checked: Option<bool>,
    /// The name or role of a group around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inside: Option<String>,
    /// Its role, frame and attributes tell it from the others.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_attributes: bool,
    /// It was the first of two, or the like. This counts only where `column` and `after` leave several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<(usize, usize)>,
    /// It is no control, and only this finds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
}

crate::texts!(Fingerprint {
    name, test_id, field, frame, row, group, element_id, value, path, beside, in_row, places, column, after, about, inside, selector;
    role, by_first_line, needs_context, input_type, in_table, by_attributes, position, was_checked
});

impl Fingerprint {
    pub fn of(control: &Control) -> Self {
        Self {
            role: control.role.clone(),
            name: control.first_line.as_ref().filter(|_| control.by_first_line).unwrap_or(&control.name).clone(),
            by_first_line: control.by_first_line,
            test_id: control.test_id.clone(),
            field: control.field.clone(),
            frame: control.frame.clone(),
            row: control.row.clone(),
            group: control.group().map(str::to_owned),
            needs_context: control.has_twins || control.in_table,
            input_type: control.input_type.clone().filter(|kind| *kind != "text" && *kind != control.role),
            element_id: control.element_id.clone().filter(|id| is_stable(id)),
            value: control.value.clone().filter(|value| control.is_toggle() && value != "on"),
            path: control.href.as_deref().and_then(path_of),
            beside: control.beside.iter().map(|name| clip(&without_ids(name), 40)).collect(),
            in_table: control.in_table,
            ..Self::default()
        }
    }

    /// With only what a replay needs, and nothing that differs from one run to the next.
    pub fn pared(mut self) -> Self {
        for hint in [&mut self.test_id, &mut self.field, &mut self.value] {
            hint.take_if(|hint| !self.by_attributes && !is_stable(hint));
        }
        // It serves only to heal a label, which is never done on a neighbour's word in a table.
        self.beside.retain(|_| !self.in_table);
        Self {
            row: vec![],
            needs_context: false,
            was_checked: None,
            group: self.group.as_deref().map(without_ids),
            ..self
        }
    }

    /// Whether the very element this was taken from still means the same. Lists reuse elements for other rows.
    pub fn still_describes(&self, control: &Control) -> bool {
        self.same_kind(control) && (!self.needs_context || self.same_context(control))
    }

    /// Whether another element can stand in for the one this was taken from, which is gone.
    pub fn is_replaced_by(&self, control: &Control) -> bool {
        let same_fields = self.test_id == control.test_id && self.field == control.field;
        self.same_kind(control) && same_fields && self.frame == control.frame && self.same_context(control)
    }

    fn same_kind(&self, control: &Control) -> bool {
        self.role == control.role
            && (self.name == control.name || (self.by_first_line && control.is_headed(&self.name)))
    }

    fn same_context(&self, control: &Control) -> bool {
        self.group.as_deref() == control.group() && ageless(&self.row).eq(ageless(&control.row))
    }
}

/// Generated names, and those that count rows, have digits in them.
pub(super) fn is_stable(hint: &str) -> bool {
    !hint.contains(|c: char| c.is_ascii_digit() || c == ':')
}

fn path_of(href: &str) -> Option<String> {
    let url = url::Url::parse(href).ok().filter(|url| url.has_host() && url.fragment() != Some(""))?;
    Some(url[url::Position::BeforePath..].to_owned()).filter(|path| is_stable(path))
}

/// A single digit counts steps, and stays. Any other word with a digit in it becomes `#`.
pub(super) fn without_ids(text: &str) -> String {
    let word = |word: &str| -> String {
        if word.trim_end_matches([':', '.']).len() == 1 || !word.contains(char::is_numeric) { word } else { "#" }
            .to_owned()
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// "3 minutes ago" changes by itself, and does not make a row another row.
fn ageless(row: &[String]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let age = regex!(r"(?i-u)(\d+ ?|an? |a few )[a-z]+ ago|just now");
    row.iter().map(|cell| age.replace_all(cell, ""))
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", if self.role.is_empty() { "control" } else { &self.role }, quoted(&clip(&self.name, 80)))?;
        let context = self.row.iter().find(|cell| **cell != self.name).or(self.group.as_ref());
        let short = |text: &String| quoted(&clip(text, 48));
        if let Some(context) = self.in_row.first().or(self.inside.as_ref()).or(context.filter(|_| self.needs_context)) {
            write!(f, " in {}", short(context))?;
        }
        self.in_row.iter().skip(1).try_for_each(|cell| write!(f, ", {}", short(cell)))?;
        self.column.iter().try_for_each(|column| write!(f, " under {}", short(column)))?;
        self.after.iter().try_for_each(|lead| write!(f, " after {}", short(lead)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn delete_in(row: &[&str], has_twins: bool) -> Control {
        let row = row.iter().map(|cell| (*cell).to_owned()).collect();
        Control { role: "button".into(), name: "Delete".into(), row, has_twins, ..Control::default() }
    }

    #[test]
    fn a_recycled_row_is_another_element_but_an_older_one_is_not() {
        let print = Fingerprint::of(&delete_in(&["Ann", "5 seconds ago"], true));
        assert!(print.still_describes(&delete_in(&["Ann", "a minute ago"], true)));
        assert!(!print.still_describes(&delete_in(&["Bob", "5 seconds ago"], false)));
    }

    #[test]
    fn a_lone_control_is_not_replaced_by_one_about_something_else() {
        let print = Fingerprint::of(&delete_in(&["Ann"], false));
        assert!(print.is_replaced_by(&delete_in(&["Ann"], true)));
        assert!(!print.is_replaced_by(&delete_in(&["Bob"], false)));
    }
}
