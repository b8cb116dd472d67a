//! The cells of a row: which of them say what the row is about, and whether another row says the same.

use std::sync::LazyLock;

use regex::Regex;

use super::Control;
use crate::text::{fold, has_words, one_line};

/// What can be done to any row, and so is no clue to which.
const ROW_VERBS: &str = "add to cart|add to basket|add to bag|approve|archive|book|buy|buy now|cancel|change|delete|details|disable|\
    download|edit|enable|more|open|pay|refund|reject|remove|restore|select|view|view details";
/// What any row may come to say.
const STATES: &str = "active|approved|available|cancelled|closed|complete|completed|disabled|done|draft|enabled|failed|false|\
    in stock|inactive|new|no|offline|online|open|overdue|paid|pending|published|rejected|shipped|true|unpaid|yes";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let month = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december)\b\.?";
    let dates = format!(
        r"\d{{4}}-\d\d-\d\dT?|\b\d\d?[./]\d\d?[./]\d{{2,4}}|\b\d\d? {month}(?:,? \d{{4}})?|{month} \d\d?(?:,? \d{{4}})?"
    );
    let times = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?|Z| UTC)?|\b\d\d? [ap]\.m\.";
    let ages = r"(?:\d+ ?|\ban? |a few )[a-z]+ ago|just now|\btoday\b|\byesterday\b";
    Regex::new(&format!("(?i-u){dates}|{times}|{ages}")).expect("a valid pattern")
});

pub(super) fn is_one_of(list: &str, text: &str) -> bool {
    list.split('|').any(|each| each == text)
}

pub(super) fn is_row_verb(name: &str) -> bool {
    is_one_of(ROW_VERBS, &super::target::plain_name(name))
}

/// Without its dates and times, which change by themselves.
pub fn timeless(text: &str) -> String {
    match TIME.replace_all(text, " ") {
        std::borrow::Cow::Borrowed(_) => text.to_owned(),
        rest => one_line(&rest).trim_matches(|c: char| !c.is_alphanumeric() && !"#$)".contains(c)).to_owned(),
    }
}

pub(super) fn is_price(word: &str) -> bool {
    !word.contains(char::is_alphabetic) && word.trim_end_matches(['.', ',']).contains(['.', ',', '$', '€', '£', '%'])
}

pub(super) fn is_state(cell: &str) -> bool {
    is_one_of(STATES, &fold(cell))
}

/// A name or an order number is. A status, a price or a small count is not.
pub(super) fn is_telling(cell: &str) -> bool {
    let cell = fold(cell);
    let is_count = cell.len() <= 3 && cell.chars().all(|c| c.is_ascii_digit());
    !is_count && !is_price(&cell) && !is_one_of(STATES, &cell)
}

/// Where the control's row has this cell, though a new layout may have split it, labelled it or joined it to others.
/// `all` are the cells that are looked for. "Bob Smith" never stands for "Bob". A card's heading comes after its last cell.
pub(super) fn places_of(control: &Control, wanted: &str, all: &[String]) -> Vec<usize> {
    let headings = control.group().filter(|_| !control.in_table);
    let cells: Vec<_> = control.row.iter().map(String::as_str).chain(headings).map(fold).collect();
    let wanted = fold(wanted);
    let says_only_that = |cell: &String| {
        let mut pieces = cell.split(['—', '–', '|', '·', '•', '(', ')']).flat_map(|piece| piece.split(" - "));
        let unlabelled = |piece: &str| piece.split_once(": ").map_or(piece, |(_, value)| value).trim().to_owned();
        let rest = || all.iter().fold(timeless(cell), |rest, each| rest.replacen(&fold(each), " ", 1));
        let is_aside = |word: &str| {
            !word.contains(char::is_alphanumeric)
                || is_price(word)
                || is_one_of(STATES, word)
                || is_one_of(ROW_VERBS, word)
        };
        // What follows a name in brackets or after a dash may be what tells it from its namesake.
        let is_labelled = cell.contains(": ") && pieces.any(|piece| unlabelled(piece) == wanted);
        has_words(cell, &wanted) && (is_labelled || rest().split(' ').all(is_aside))
    };
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let is_split = |at: usize| {
        (2..=4).filter_map(|len| cells.get(at..at + len)).any(|run| letters(&run.concat()) == letters(&wanted))
    };
    let is_here = |at: &usize| {
        let cell = &cells[*at];
        *cell == wanted || timeless(cell) == wanted || says_only_that(cell) || (wanted.contains(' ') && is_split(*at))
    };
    (0..cells.len()).filter(is_here).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dates_and_times_are_taken_out() {
        for date in ["Sept. 3, 2024", "3 March 2024", "Mar 3", "3.4.24", "2024-03-04T10:00Z", "2 days ago"] {
            assert_eq!(timeless(&format!("Tea {date}")), "Tea", "{date}");
        }
        for kept in ["Red marker 2", "Jane 12", "2 decks", "192.168.1.10"] {
            assert_eq!(timeless(kept), kept);
        }
        assert_eq!(timeless("Order 1042 Mar 3"), "Order 1042");
    }
}
