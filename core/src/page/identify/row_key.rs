//! The cells that say which row a control is in, and where in the row each must stand.

use serde::{Deserialize, Serialize};

use crate::page::Control;
use crate::page::cells::{is_one_of, is_row_verb, is_state, is_telling, places_of, timeless};
use crate::page::target::plain_name;

const MAX_TELLING_CELLS: usize = 3;
/// Headers of a column that says by itself what a row is.
const NAMING_COLUMNS: &str = "name|full name|display name|title|user|username|user name|person|member|email|email address|\
    product|item|task|file|file name|filename|project";
/// One name may have several of these.
const RECORD_COLUMNS: &str = "order|invoice|ticket|reference|ref|number|version|booking|order number|invoice number";
/// Headers of a column that changes while the row stays the same one.
const PASSING_COLUMNS: &str =
    "status|state|role|priority|category|stage|tags|updated|modified|last seen|last login|size";
/// Cells that come and go, or that many rows share.
const TAGS: &str = "admin|administrator|best seller|bestseller|editor|featured|guest|member|on sale|owner|popular|recommended|sale|viewer";

/// Where a cell stood. Bob's row is not the one that has Bob as its manager.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// How many names came before it in the row.
    pub rank: usize,
}

crate::texts!(Place { column; rank });

fn is_own(control: &Control, cell: &str) -> bool {
    control.names().any(|name| plain_name(name) == plain_name(cell))
}

fn header_of(control: &Control, at: usize) -> Option<String> {
    let header = control.headers.get(*control.columns.get(at)?)?;
    Some(plain_name(header)).filter(|header| !header.is_empty())
}

/// Numbers, initials, badges and the cell's own `label` are not names.
fn rank_of(control: &Control, at: usize, label: Option<&str>) -> usize {
    let is_name = |cell: &&String| {
        let plain = plain_name(&timeless(cell));
        let is_initials = cell.len() <= 2 && !cell.contains(char::is_lowercase);
        let is_aside = is_initials || is_one_of(TAGS, &plain) || is_row_verb(cell) || label == Some(&plain);
        plain.contains(char::is_alphabetic) && is_telling(&plain) && !is_aside && !is_own(control, cell)
    };
    control.row.iter().take(at).filter(is_name).count()
}

/// Whether the control's row has these cells, each under its header or, with no such header, in the order that it had.
pub(super) fn fits(control: &Control, cells: &[String], places: &[Place]) -> bool {
    let mut ranked = Vec::new();
    // A row that has become a card may have its name and role in one line.
    let has_left_its_table = !control.in_table && places.iter().any(|place| place.column.is_some());
    let tags = TAGS.rsplit('|').filter(|_| has_left_its_table).map(str::to_owned);
    let known: Vec<_> = cells.iter().cloned().chain(tags).collect();
    for (index, cell) in cells.iter().enumerate() {
        let found = places_of(control, cell, &known);
        let Some(place) = places.get(index).filter(|_| !found.is_empty()) else {
            if found.is_empty() {
                return false;
            }
            continue;
        };
        let column = place.column.as_deref();
        if column.is_some_and(|column| control.headers.iter().any(|header| plain_name(header) == column)) {
            if !found.iter().any(|at| header_of(control, *at).as_deref() == column) {
                return false;
            }
        } else if !found.contains(&control.row.len()) {
            // That one would be its heading, which says what a card is wherever it stands.
            ranked.push((place.rank, found.iter().map(|at| rank_of(control, *at, column)).collect::<Vec<_>>()));
        }
    }
    ranked.sort();
    let is_whole_key = ranked.len() == cells.len();
    let mut last = None;
    ranked.iter().all(|(then, now)| {
        last = now.iter().copied().find(|now| match last {
            Some(last) => *now >= last,
            None if !is_whole_key => true,
            None => now == then || (now < then && !control.in_table),
        });
        last.is_some()
    })
}

/// The fewest cells that safely say which row this is, and their places. The rivals that have them all are left.
pub(super) fn choose(
    control: &Control,
    rivals: &mut Vec<&Control>,
    is_asked: impl Fn(&str) -> bool,
    is_typed: impl Fn(&str) -> bool,
) -> (Vec<String>, Vec<Place>) {
    type Cell = (usize, String);
    let such = |cells: &[Cell], test: &dyn Fn(&Cell) -> bool| -> Vec<Cell> {
        cells.iter().filter(|cell| test(cell)).cloned().collect()
    };
    let row: Vec<Cell> = control.row.iter().cloned().enumerate().collect();
    let cells = such(&row, &|(_, cell)| !is_own(control, cell) && !is_row_verb(cell));
    let lasting: Vec<_> =
        cells.iter().map(|(at, cell)| (*at, timeless(cell))).filter(|(_, cell)| !cell.is_empty()).collect();
    let telling = such(&lasting, &|(_, cell)| is_telling(cell));
    let stored = |key: &[Cell]| -> (Vec<String>, Vec<Place>) {
        let place = |at: usize| {
            let column = header_of(control, at);
            Place { rank: rank_of(control, at, column.as_deref()), column }
        };
        key.iter().map(|(at, cell)| (cell.clone(), place(*at))).unzip()
    };
    let keep_those_with = |rivals: &mut Vec<&Control>, key: &[Cell]| {
        let (cells, places) = stored(key);
        rivals.retain(|rival| fits(rival, &cells, &places));
    };

    let is_under = |list: &str, at: usize| header_of(control, at).is_some_and(|header| is_one_of(list, &header));
    let same_column = |at: usize| -> Vec<&String> {
        let alike = rivals.iter().filter(|rival| rival.row != control.row && rival.row.len() == control.row.len());
        alike.filter(|rival| rival.columns == control.columns).map(|rival| &rival.row[at]).collect()
    };
    // A status that is on no list still stands where other rows have one that is.
    let holds_states = |at: usize| control.in_table && same_column(at).into_iter().any(|cell| is_state(cell));
    let naming = such(&telling, &|(at, cell)| {
        !is_under(PASSING_COLUMNS, *at) && !is_one_of(TAGS, &plain_name(cell)) && !holds_states(*at)
    });
    let names_the_row = |(at, cell): &&Cell| {
        let mut column = same_column(*at);
        column.sort();
        let is_title = is_under(NAMING_COLUMNS, *at) || (!control.in_table && control.group() == Some(cell));
        is_title && column.array_windows().all(|[above, below]| above != below)
    };
    let is_unique =
        |cell: &String| rivals.iter().all(|rival| places_of(rival, cell, std::slice::from_ref(cell)).is_empty());
    let own = telling.iter().find(|(_, cell)| is_typed(cell) && is_unique(cell));
    let asked = lasting.iter().chain(&cells).find(|(_, cell)| is_asked(cell));
    let mut key = match (asked.or(own), naming.first().filter(names_the_row)) {
        (Some(cell), _) => vec![cell.clone()],
        (None, Some(title)) => such(&naming, &|cell| cell == title || is_under(RECORD_COLUMNS, cell.0)),
        _ => [&naming, &telling, &lasting, &cells]
            .into_iter()
            .find(|cells| !cells.is_empty())
            .cloned()
            .unwrap_or_default(),
    };
    key.truncate(MAX_TELLING_CELLS);
    keep_those_with(rivals, &key);
    for cell in naming.iter().chain(&telling).chain(&lasting).chain(&cells) {
        let before = rivals.len();
        if before > 0 && !key.contains(cell) {
            key.push(cell.clone());
            keep_those_with(rivals, &key);
            key.truncate(key.len() - usize::from(rivals.len() == before));
        }
    }
    stored(&key)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(headers: &str, cells: &str) -> Control {
        let split = |text: &str| text.split_terminator('|').map(str::to_owned).collect::<Vec<_>>();
        let headers = split(headers);
        let columns = (0..headers.len()).collect();
        Control { name: "Delete".into(), row: split(cells), headers, columns, in_table: true, ..Control::default() }
    }

    fn key(headers: &str, cells: &str, rival: &str) -> (Vec<String>, Vec<Place>) {
        choose(&row(headers, cells), &mut vec![&row(headers, rival)], |_| false, |_| false)
    }

    #[test]
    fn a_key_is_the_fewest_cells_that_are_safe() {
        assert_eq!(key("Name|Team", "Bob|Sales", "Ann|Legal").0, ["Bob"]);
        assert_eq!(key("Name|Team", "Bob|Sales", "Bob|Legal").0, ["Bob", "Sales"]);
        assert_eq!(key("Name|Invoice", "Bob|A-17", "Ann|A-18").0, ["Bob", "A-17"]);
        assert_eq!(key("From|To", "Ann|Bob", "Cy|Dee").0, ["Ann", "Bob"]);
        assert_eq!(key("", "Bob|Editor", "Ann|Admin").0, ["Bob"]);
        assert_eq!(key("", "Disputed|2024-01-02|Inv 2", "Paid|2024-01-03|Inv 3").0, ["Inv 2"]);
    }

    #[test]
    fn a_cell_counts_only_where_it_stood() {
        let (cells, places) = key("Name|Role", "Bob|Editor", "Ann|Admin");
        let is_bob = |headers, now| fits(&row(headers, now), &cells, &places);
        assert!(is_bob("Manager|Name", "Dee|Bob") && is_bob("Who|Role", "Bob|Viewer") && is_bob("", "1001|Bob"));
        assert!(!is_bob("Manager|Name", "Bob|Dee") && !is_bob("", "Dee|Editor|Bob"));
        let card = |line| fits(&Control { in_table: false, ..row("", line) }, &cells, &places);
        assert!(card("Bob Editor") && !card("Bob Smith Editor"));
        let (cells, places) = key("", "Ann|Bob", "Bob|Ann");
        assert!(fits(&row("", "Ann|Leeds|Bob"), &cells, &places) && !fits(&row("", "Bob|Ann"), &cells, &places));
    }
}
