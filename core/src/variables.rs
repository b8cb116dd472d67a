//! `${NAME}` in specs and in the log. `$${` stands for a literal `${`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::Texts;

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\{|\$\{([A-Za-z_][A-Za-z0-9_]*)\}").expect("a valid pattern"));

/// Fresh on each run.
pub const UNIQUE: &str = "UNIQUE";

#[derive(Clone, Debug, Default)]
pub struct Variables(pub BTreeMap<String, String>);

impl Variables {
    /// A copy with every known variable filled in. A value is never read as a variable itself.
    pub fn expand<T: Texts + Clone>(&self, template: &T) -> T {
        let mut expanded = template.clone();
        expanded.each_text(&mut |text| {
            if text.contains("${") {
                let fill = |found: &Captures| match found.get(1) {
                    Some(name) => self.0.get(name.as_str()).map_or(&found[0], String::as_str).to_owned(),
                    None => "${".to_owned(),
                };
                *text = REFERENCE.replace_all(text, fill).into_owned();
            }
        });
        expanded
    }

    /// The template for text from a page: each of these variables stands where its value does, as a whole word.
    pub fn contract<T: Texts>(&self, value: T, is_wanted: impl Fn(&str, &str) -> bool) -> T {
        let wanted = self.0.iter().filter(|(name, value)| is_wanted(name, value));
        let swaps: Vec<_> = wanted.map(|(name, value)| (literal(value.clone()), reference(name))).collect();
        let mut template = literal(value);
        if !swaps.is_empty() {
            template.each_text(&mut |text| *text = swap_words(text, &swaps, true));
        }
        template
    }
}

/// Whether a word or a number goes on past its `edge`, as "2" does in "2.50".
fn joins(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
    match (edge, beyond.next()) {
        (Some('0'..='9'), Some('.' | ',')) => beyond.next().is_some_and(|c| c.is_ascii_digit()),
        (Some(edge), Some(next)) => edge.is_ascii_alphanumeric() && next.is_ascii_alphanumeric(),
        _ => false,
    }
}

/// Replaces each old text by its new one where it stands as whole words, all at once. References to variables are left alone.
pub fn swap_words(template: &str, swaps: &[(String, String)], in_any_case: bool) -> String {
    let references: BTreeMap<_, _> = REFERENCE.find_iter(template).map(|found| (found.start(), found.len())).collect();
    let (mut swapped, mut at) = (String::new(), 0);
    while let Some(next) = template[at..].chars().next() {
        // In `q%3Dada`, the word begins after the escape.
        let follows_escape =
            matches!(template.as_bytes()[..at], [.., b'%', a, b] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit());
        let stands_here = |(old, _): &&(String, String)| {
            let Some(found) = template.get(at..at + old.len()).filter(|_| !old.is_empty()) else { return false };
            (found == old || (in_any_case && found.eq_ignore_ascii_case(old)))
                && (follows_escape || !joins(old.chars().next(), template[..at].chars().rev()))
                && !joins(old.chars().next_back(), template[at + old.len()..].chars())
        };
        let kept = references.get(&at).copied();
        let swap = swaps.iter().filter(|_| kept.is_none()).filter(stands_here).max_by_key(|(old, _)| old.len());
        let len = swap.map_or(kept.unwrap_or(next.len_utf8()), |(old, _)| old.len());
        swapped += swap.map_or(&template[at..at + len], |(_, new)| new);
        at += len;
    }
    swapped
}

/// The names of the variables in any text of a template.
pub fn names_within(template: &(impl Texts + Clone)) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    template.clone().each_text(&mut |text| names.extend(names_in(text).map(str::to_owned)));
    names
}

/// The template that expands to exactly this value.
pub fn literal<T: Texts>(mut value: T) -> T {
    value.each_text(&mut |text| *text = text.replace("${", "$${"));
    value
}

pub fn names_in(template: &str) -> impl Iterator<Item = &str> {
    name_ranges(template).map(|range| &template[range])
}

pub(crate) fn name_ranges(template: &str) -> impl Iterator<Item = Range<usize>> {
    REFERENCE.captures_iter(template).filter_map(|found| Some(found.get(1)?.range()))
}

pub fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

pub fn is_name(name: &str) -> bool {
    names_in(&reference(name)).eq([name])
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn literal_text_survives_expansion(text in "[${}A ]{0,12}") {
            let variables = Variables([("A".to_owned(), "value".to_owned())].into());
            assert_eq!(variables.expand(&literal(text.clone())), text);
        }
    }

    #[test]
    fn a_number_is_never_swapped_in_part() {
        let swaps = [("2".to_owned(), "3".to_owned())];
        assert_eq!(swap_words("2 at 2.50, 1.2 or 2,000. Take 2.", &swaps, false), "3 at 2.50, 1.2 or 2,000. Take 3.");
    }

    #[test]
    fn a_value_is_not_expanded_again() {
        let variables = Variables([("A".to_owned(), "${B}".to_owned()), ("B".to_owned(), "b".to_owned())].into());
        assert_eq!(variables.expand(&"${A} ${B}".to_owned()), "${B} b");
    }
}
