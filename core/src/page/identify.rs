//! Finding, on another day, the control that a fingerprint was taken from.

use super::cells::{is_row_verb, is_telling, row_has, timeless};
use super::fingerprint::{is_stable, without_ids};
use super::target::plain_name;
use super::{Control, Fingerprint, Query};
use crate::text::{fold, has_words};

/// A block with more cells than this is a part of the page, and not a row.
const MAX_LONE_ROW_CELLS: usize = 8;
const MAX_TELLING_CELLS: usize = 3;

#[derive(Debug)]
pub enum Found<'a> {
    Sure(&'a Control),
    /// It fits, but is under another heading. That may be a new layout, or a page that is about to be replaced.
    Moved(&'a Control),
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
    let is_any = recorded.is_empty() && !["heading", "alert", "status", "dialog"].contains(&role);
    recorded == role || is_any || FAMILIES.iter().any(|family| family.contains(&recorded) && family.contains(&role))
}

fn is_inside(control: &Control, wanted: &str) -> bool {
    let is_it = |name: &String| plain_name(name) == plain_name(wanted);
    control.all_groups().any(|group| group.role == wanted || is_it(&group.name))
        || (wanted == "dialog" && control.in_modal)
        || (control.row.len() <= MAX_LONE_ROW_CELLS && control.row.iter().any(is_it))
}

fn lead_to_one_page(links: &[&Control]) -> bool {
    let leads_away = links[0].href.as_ref().is_some_and(|href| href.starts_with("http") && !href.contains('#'));
    leads_away && links.iter().all(|link| link.href == links[0].href && link.frame == links[0].frame)
}

fn in_page_order(controls: &mut [&Control]) {
    controls.sort_by_key(|control| (control.handle.document, control.order));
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

        let is_own = |cell: &String| control.names().any(|name| plain_name(name) == plain_name(cell));
        let cells: Vec<_> = control.row.iter().filter(|cell| !is_own(cell) && !is_row_verb(cell)).cloned().collect();
        let rows_differ =
            rivals.iter().any(|other| other.row != control.row) && control.row.len() <= MAX_LONE_ROW_CELLS;
        if is_about_its_row || is_row_asked || rows_differ {
            print.in_row = row_key(&cells, &mut rivals, |cell| mentions(cell, asked), |cell| mentions(cell, typed));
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
            all.retain(|each| each.handle == control.handle || rivals.iter().any(|rival| rival.handle == each.handle));
            print.position = all.iter().position(|each| each.handle == control.handle).map(|at| (at + 1, all.len()));
        }
        print
    }

    fn has_name_of(&self, control: &Control) -> bool {
        let name = plain_name(&self.name);
        // A field's label may have become its placeholder.
        let mut names = control.names().take(if control.editable { usize::MAX } else { 1 });
        same_family(&self.role, &control.role) && names.any(|each| plain_name(each) == name)
    }

    fn has_attributes_of(&self, control: &Control) -> bool {
        let now = Self::of(control);
        (&self.role, &self.test_id, &self.field, &self.value) == (&now.role, &now.test_id, &now.field, &now.value)
            && (&self.frame, &self.path, &self.input_type) == (&now.frame, &now.path, &now.input_type)
    }

    /// Those of `controls` that are in its row, group and frame.
    pub(super) fn in_its_place<'a>(&self, controls: impl Iterator<Item = &'a Control>) -> Vec<&'a Control> {
        let in_its_row = |control: &&Control| self.in_row.iter().all(|cell| row_has(control, cell, &self.in_row));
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
            return match pool.get(position.wrapping_sub(1)).filter(|_| pool.len() == count) {
                Some(control) => Found::Sure(control),
                None if pool.is_empty() => Found::None,
                None => Found::Tie(pool),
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
                Found::Sure(control)
            }
            [control, ..] => Found::Moved(control),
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

/// The cells that a row must have to be this one. The rivals that have them all are left.
fn row_key(
    cells: &[String],
    rivals: &mut Vec<&Control>,
    is_asked: impl Fn(&str) -> bool,
    is_typed: impl Fn(&str) -> bool,
) -> Vec<String> {
    let lasting: Vec<_> = cells.iter().map(|cell| timeless(cell)).filter(|cell| !cell.is_empty()).collect();
    let telling: Vec<_> = lasting.iter().filter(|cell| is_telling(cell)).cloned().collect();
    let has = |rival: &Control, cell: &String| row_has(rival, cell, std::slice::from_ref(cell));
    let own = telling.iter().find(|cell| is_typed(cell) && !rivals.iter().any(|rival| has(rival, cell)));
    let mut key = match lasting.iter().chain(cells).find(|cell| is_asked(cell)).or(own) {
        Some(cell) => vec![cell.clone()],
        None => {
            [&telling[..], &lasting, cells].into_iter().find(|cells| !cells.is_empty()).unwrap_or_default().to_vec()
        }
    };
    key.truncate(MAX_TELLING_CELLS);
    rivals.retain(|rival| key.iter().all(|cell| row_has(rival, cell, &key)));
    for cell in telling.iter().chain(&lasting).chain(cells) {
        if rivals.iter().any(|rival| !has(rival, cell)) {
            rivals.retain(|rival| has(rival, cell));
            key.push(cell.clone());
        }
    }
    key
}
