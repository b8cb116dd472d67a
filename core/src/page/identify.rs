//! Finding, on another day, the control that a fingerprint was taken from.

mod row_key;

use std::collections::HashSet;

pub use row_key::Place;

use super::cells::{is_price, is_row_verb, is_telling, places_of, timeless};
use super::control::{is_passive, lead_to_one_page};
use super::fingerprint::{is_stable, without_ids};
use super::target::plain_name;
use super::{Control, Fingerprint, Query, commits};
use crate::recording::subject;
use crate::text::{fold, has_words};

/// A block with more cells than this is a part of the page, and not a row.
const MAX_LONE_ROW_CELLS: usize = 8;

#[derive(Debug)]
pub enum Found<'a> {
    Sure(&'a Control),
    /// It fits, but is under another heading. That may be a new layout, or a page that is about to be replaced.
    Moved(&'a Control),
    /// It fits, but would commit to something else: what it was about, and what it is about now.
    Changed(String, String),
    Tie(Vec<&'a Control>),
    None,
}

/// Roles that a redesign swaps freely. A trail with no roles has the empty one.
pub fn same_family(recorded: &str, role: &str) -> bool {
    const FAMILIES: [&[&str]; 4] = [
        &["button", "link", "clickable", "menuitem", "tab"],
        &["textbox", "searchbox", "spinbutton", "combobox"],
        &["combobox", "listbox"],
        &["checkbox", "switch", "menuitemcheckbox"],
    ];
    let is_any = recorded.is_empty() && !is_passive(role);
    recorded == role || is_any || FAMILIES.iter().any(|family| family.contains(&recorded) && family.contains(&role))
}

fn is_inside(control: &Control, wanted: &str) -> bool {
    let is_it = |name: &String| plain_name(name) == plain_name(wanted);
    control.all_groups().any(|group| group.role == wanted || is_it(&group.name))
        || (wanted == "dialog" && control.in_modal)
        || (control.row.len() <= MAX_LONE_ROW_CELLS && control.row.iter().any(is_it))
}

fn in_page_order(controls: &mut [&Control]) {
    controls.sort_by_key(|control| (control.handle.document, control.order));
}

/// What stands before it, less what changes by itself. A field with nothing there goes by what it holds.
fn lead_of(control: &Control) -> Option<String> {
    let lead = timeless(control.lead.as_ref().or(control.value.as_ref().filter(|_| control.editable))?);
    let words: Vec<_> = lead.split_whitespace().filter(|word| !is_price(word)).collect();
    Some(if words.is_empty() { lead.clone() } else { words.join(" ") }).filter(|lead| !lead.is_empty())
}

/// Its dialog's question, or else all the headings over it.
fn subject_of(control: &Control) -> String {
    let mut parts: Vec<_> = control.question.iter().map(String::as_str).collect();
    for group in control.groups.iter().filter(|group| !group.name.is_empty()) {
        if !parts.iter().any(|part| part.contains(&group.name)) {
            parts.push(&group.name);
        }
        if group.role == "dialog" {
            break;
        }
    }
    without_ids(&timeless(&parts.join(". ")))
}

impl Fingerprint {
    /// A reading that has every control of this name.
    pub fn query(&self) -> Query {
        let longest_word = plain_name(&self.name).split(' ').max_by_key(|word| word.len()).map(str::to_owned);
        let named = longest_word.filter(|_| self.selector.is_none());
        Query { named, selector: self.selector.clone(), ..Query::controls() }
    }

    /// With what tells the control from its `namesakes`, which may include itself. `asked` are the words that named
    /// its row or group. `typed` is what the run has typed: a row that has such a cell is the run's own, whatever its number.
    pub fn among(control: &Control, namesakes: &[Control], asked: &[String], typed: &[String]) -> Self {
        let mut print = Self::of(control);
        print.was_checked = control.checked.filter(|_| same_family("checkbox", &control.role));
        let mut all: Vec<_> = namesakes.iter().filter(|other| print.has_name_of(other)).collect();
        if control.selector.is_some() && !all.iter().any(|listed| listed.handle == control.handle) {
            return Self { selector: control.selector.clone(), in_row: asked.to_vec(), ..print };
        }
        in_page_order(&mut all);
        let mut rivals: Vec<_> = all.iter().copied().filter(|other| other.handle != control.handle).collect();
        rivals.retain(|other| !lead_to_one_page(&[control, other]) && other.frame.is_some() == control.frame.is_some());
        if control.in_modal && rivals.iter().any(|other| !other.in_modal) {
            print.inside = Some("dialog".to_owned());
            rivals.retain(|other| other.in_modal);
        }
        let mentions = |text: &str, words: &[String]| words.iter().any(|word| has_words(&fold(text), &fold(word)));
        let groups = || control.all_groups().map(|group| &group.name).filter(|name| !name.is_empty());
        let tells_all = |name: &&String| !rivals.is_empty() && !rivals.iter().any(|other| is_inside(other, name));
        let is_about_its_row = is_about_its_row(control);
        // A small section of a form looks like a row, and its heading like a cell.
        let heads_fields = |cell: &String| control.editable && !control.in_table && groups().any(|name| name == cell);
        let is_row_asked =
            control.row.iter().any(|cell| *cell != control.name && !heads_fields(cell) && mentions(cell, asked));
        let group = groups()
            .find(|name| mentions(name, asked) && !is_row_asked)
            .or(groups().find(tells_all).filter(|_| !is_about_its_row));
        if let Some(group) = group.filter(|_| print.inside.is_none()) {
            print.inside = Some(group.clone());
            rivals.retain(|other| is_inside(other, group));
        }

        let rows_differ =
            rivals.iter().any(|other| other.row != control.row) && control.row.len() <= MAX_LONE_ROW_CELLS;
        if is_about_its_row || is_row_asked || rows_differ {
            (print.in_row, print.places) =
                row_key::choose(control, &mut rivals, |cell| mentions(cell, asked), |cell| mentions(cell, typed));
        }
        let landmarks = control.all_groups().map(|group| &group.role).filter(|role| *role != "section");
        let tells_all = |name: &&String| !rivals.is_empty() && !rivals.iter().any(|other| is_inside(other, name));
        if let Some(group) = groups().chain(landmarks).find(tells_all).filter(|_| print.inside.is_none()) {
            print.inside = Some(group.clone());
            rivals.clear();
        }
        let others = || all.iter().filter(|other| other.handle != control.handle);
        let has_own_hint = [&print.test_id, &print.field].into_iter().flatten().any(|hint| is_stable(hint));
        print.by_attributes = match rivals.is_empty() {
            true => print.inside.is_some() && has_own_hint && !others().any(|other| print.has_attributes_of(other)),
            false => !rivals.iter().any(|other| print.has_attributes_of(other)),
        };
        if !rivals.is_empty() && !print.by_attributes {
            let tied: HashSet<_> = rivals.iter().map(|rival| rival.handle).chain([control.handle]).collect();
            all.retain(|each| tied.contains(&each.handle));
            print.position = all.iter().position(|each| each.handle == control.handle).map(|at| (at + 1, all.len()));
            print.tell_by_surroundings(control, &rivals);
        }
        // Among rows, its own row is its subject.
        let is_among_rows = !print.in_row.is_empty() && (control.in_table || control.has_twins);
        if !is_among_rows && commits(&print.role, &print.name) {
            let heading = print.group.as_deref().map_or_default(without_ids);
            print.about = Some(subject_of(control)).filter(|about| *about != heading);
        }
        print
    }

    /// For twins that no row, group or attribute tells apart.
    fn tell_by_surroundings(&mut self, control: &Control, rivals: &[&Control]) {
        self.column = control.column.clone().filter(|_| rivals.iter().any(|rival| rival.column != control.column));
        let left = rivals.iter().filter(|rival| self.column.is_none() || rival.column == control.column);
        // Unless each has its own, it is only what the first of them happens to follow.
        let leads: Option<Vec<_>> = left.map(|rival| lead_of(rival)).collect();
        self.after = lead_of(control).filter(|own| leads.iter().flatten().any(|lead| lead != own));
        let shares_its_block = !control.in_table && rivals.iter().all(|rival| rival.row == control.row);
        if shares_its_block && self.after.as_ref().is_some_and(|lead| control.row.contains(lead)) {
            // The block is the whole list, and its other lines are not this one's.
            self.in_row.retain(|cell| Some(cell) == self.after.as_ref());
            self.places.clear();
        }
    }

    fn has_surroundings_of(&self, control: &Control) -> bool {
        let is_under = |wanted: &String| match &control.column {
            Some(column) => plain_name(column) == plain_name(wanted),
            // The columns may have become cards.
            None => !control.in_table && !places_of(control, wanted, std::slice::from_ref(wanted)).is_empty(),
        };
        let is_after = |wanted: &String| lead_of(control).is_some_and(|lead| plain_name(&lead) == plain_name(wanted));
        self.column.iter().all(is_under) && self.after.iter().all(is_after)
    }

    /// Whether what is missing is its row, column or section, so that its name could now mean a control in another.
    pub fn has_lost_its_place(&self, controls: &[Control]) -> bool {
        let has_place = !self.in_row.is_empty() || self.inside.is_some() || self.position.is_some();
        has_place
            && (self.in_its_place(controls.iter()).is_empty() || controls.iter().any(|each| self.has_name_of(each)))
    }

    /// Refuses a control that commits if it has come to be about something else.
    fn vetted<'a>(&self, control: &'a Control, found: Found<'a>) -> Found<'a> {
        if !commits(&self.role, &self.name) {
            return found;
        }
        let group = self.group.as_ref().filter(|_| self.in_row.is_empty());
        let Some(then) = self.about.as_ref().or(group).map(|then| without_ids(then)) else { return found };
        let (now, heading) = (subject_of(control), control.group().map_or_default(without_ids));
        let is_strict = subject::is_grave(&self.name) && (self.in_row.is_empty() || control.question.is_some());
        let is_same = match group.map(|group| without_ids(group)) {
            Some(group) if self.about.is_none() && group == heading => true,
            _ if is_strict => subject::is_same(&then, &now, &self.name),
            group => {
                group.is_none_or(|group| subject::is_same(&group, &heading, &self.name))
                    && !subject::swaps_a_name(&then, &now)
            }
        };
        if is_same { found } else { Found::Changed(then, now) }
    }

    fn has_name_of(&self, control: &Control) -> bool {
        let name = plain_name(&self.name);
        // A field's label may have become its placeholder.
        let mut names = control.names().take(if control.editable { usize::MAX } else { 1 });
        // "Delete" may have gained the label "Delete Bob".
        let names_its_row = || {
            control.aliases.iter().any(|alias| plain_name(alias) == name)
                && control.row.iter().any(|cell| has_words(&fold(&control.name), &fold(cell)) && *cell != control.name)
                && !subject::gains_weight(&format!("{name} {}", control.row.join(" ")), &control.name)
        };
        same_family(&self.role, &control.role)
            && (names.any(|each| plain_name(each) == name)
                || (self.by_first_line && control.is_headed(&name))
                || (!self.in_row.is_empty() && names_its_row()))
    }

    fn has_attributes_of(&self, control: &Control) -> bool {
        let now = Self::of(control);
        (&self.role, &self.test_id, &self.field, &self.value) == (&now.role, &now.test_id, &now.field, &now.value)
            && (&self.frame, &self.path, &self.input_type) == (&now.frame, &now.path, &now.input_type)
    }

    /// Those of `controls` that are in its row, group and frame.
    pub(super) fn in_its_place<'a>(&self, controls: impl Iterator<Item = &'a Control>) -> Vec<&'a Control> {
        let in_its_row = |control: &&Control| row_key::fits(control, &self.in_row, &self.places);
        let in_its_frame = |control: &&Control| self.role.is_empty() || control.frame.is_some() == self.frame.is_some();
        let pool: Vec<_> =
            controls.filter(|control| !control.behind_modal).filter(in_its_frame).filter(in_its_row).collect();
        let such =
            |test: &dyn Fn(&Control) -> bool| pool.iter().copied().filter(|control| test(control)).collect::<Vec<_>>();
        match self.inside.as_ref().map(|group| such(&|control| is_inside(control, group))) {
            Some(inside) if !inside.is_empty() || !self.by_attributes => inside,
            _ if self.by_attributes => such(&|control| self.has_attributes_of(control)),
            _ => pool,
        }
    }

    pub fn find<'a>(&self, controls: &'a [Control]) -> Found<'a> {
        let mut pool = self.in_its_place(controls.iter().filter(|control| self.has_name_of(control)));
        if let Some((position, count)) = self.position {
            in_page_order(&mut pool);
            let placed = pool.get(position.wrapping_sub(1)).copied().filter(|_| pool.len() == count);
            pool.retain(|control| self.has_surroundings_of(control));
            let is_told = self.column.is_some() || self.after.is_some();
            return match (&pool[..], placed.filter(|control| self.has_surroundings_of(control))) {
                ([], _) => Found::None,
                (&[control], _) if is_told => self.vetted(control, Found::Sure(control)),
                (_, Some(control)) => self.vetted(control, Found::Sure(control)),
                _ => Found::Tie(pool),
            };
        }
        let same_group = |control: &Control| {
            control.group().map(without_ids).as_deref().map(fold) == self.group.as_deref().map(fold)
        };
        let tie_breakers: [&dyn Fn(&Control) -> bool; 3] =
            [&|control| self.shares_hint_with(control), &|control| control.role == self.role, &same_group];
        // Rows that say the same are not told apart by where they stand.
        for test in tie_breakers.into_iter().take(if self.in_row.is_empty() { 3 } else { 2 }) {
            if pool.iter().any(|control| test(control)) {
                pool.retain(|control| test(control));
            }
        }
        match pool[..] {
            [] => Found::None,
            [_, _, ..] if !lead_to_one_page(&pool) => Found::Tie(pool),
            [control, ..] if same_group(control) || self.group.is_none() || !self.in_row.is_empty() => {
                self.vetted(control, Found::Sure(control))
            }
            [control, ..] => self.vetted(control, Found::Moved(control)),
        }
    }

    /// Whether it has a test id, field name or id that this had, and that is not a row's number.
    pub(super) fn shares_hint_with(&self, control: &Control) -> bool {
        let pairs =
            [(&self.test_id, &control.test_id), (&self.field, &control.field), (&self.element_id, &control.element_id)];
        pairs.iter().any(|(then, now)| then == now && then.as_deref().is_some_and(is_stable))
            && (self.value.is_none() || self.value == control.value)
    }
}

/// "Delete" says nothing without its row, even where there is only one. "Bob" at the head of a row says it all.
fn is_about_its_row(control: &Control) -> bool {
    let is_generic = control.name.is_empty() || is_row_verb(&control.name);
    let heads_row = || {
        control
            .row
            .iter()
            .find(|cell| is_telling(cell))
            .is_some_and(|cell| plain_name(cell) == plain_name(&control.name))
    };
    if control.in_table { is_generic || !heads_row() } else { is_generic && control.row.len() <= MAX_LONE_ROW_CELLS }
}
