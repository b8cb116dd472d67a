//! Comparing text as a person reads it, and writing it so that it stays text.

use std::borrow::Cow;

use regex::{Captures, regex};
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

pub const ELLIPSIS: char = '…';

/// A value that holds text from a user or a page. Redaction and variable expansion both walk it.
pub trait Texts {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String));
}

/// Implements [`Texts`] for a struct: fields that hold text, then `;` and the rest.
/// Every field must be named, so a new one cannot slip past the redactor unnoticed.
#[macro_export]
macro_rules! texts {
    ($type:ident { $($text:ident),* $(; $($other:ident),*)? }) => {
        impl $crate::text::Texts for $type {
            fn each_text(&mut self, _visit: &mut dyn FnMut(&mut String)) {
                let $type { $($text,)* $($($other: _,)*)? } = self;
                $($crate::text::Texts::each_text($text, _visit);)*
            }
        }
    };
}

impl Texts for String {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(self);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|inner| inner.each_text(visit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|inner| inner.each_text(visit));
    }
}

impl Texts for serde_json::Value {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::String(text) => visit(text),
            Self::Array(items) => items.each_text(visit),
            Self::Object(fields) => {
                for (mut key, mut value) in std::mem::take(fields) {
                    visit(&mut key);
                    value.each_text(visit);
                    fields.insert(key, value);
                }
            }
            // A PIN is as secret as a number as it is as a string.
            Self::Number(number) => {
                let mut digits = number.to_string();
                visit(&mut digits);
                if digits != number.to_string() {
                    *self = Self::String(digits);
                }
            }
            Self::Null | Self::Bool(_) => {}
        }
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The runs of letters and digits.
pub(crate) fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `list` has a space between its words.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each == word)
}

pub fn straighten_quotes(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | 'ʼ' => '\'',
        '“' | '”' | '„' => '"',
        other => other,
    }
}

/// One spelling for text that looks the same: spacing, quote style and Unicode form are evened out.
pub fn even(text: &str) -> String {
    if text.is_ascii() {
        return one_line(text);
    }
    let invisible = |c: &char| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    one_line(&text.nfkc().filter(|c| !invisible(c)).map(straighten_quotes).collect::<String>())
}

/// [`even`], and without letter case.
pub fn fold(text: &str) -> String {
    even(text).to_lowercase()
}

/// Where `needle` occurs without cutting a number in two: "0 users" is not in "300 users", nor "9" in "9.50".
pub fn occurrences<'a>(haystack: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    fn continues_number(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
        let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
        let next = beyond.next();
        is_digit(edge) && (is_digit(next) || (matches!(next, Some('.' | ',')) && is_digit(beyond.next())))
    }
    haystack.match_indices(needle).map(|(at, _)| at).filter(move |&at| {
        !continues_number(needle.chars().next(), haystack[..at].chars().rev())
            && !continues_number(needle.chars().last(), haystack[at + needle.len()..].chars())
    })
}

/// Whether `needle` stands as whole words: "bob" is in "bob smith", but not in "bobby" or "bob@example.test".
pub fn has_words(haystack: &str, needle: &str) -> bool {
    fn continues_word(mut beyond: impl Iterator<Item = char>) -> bool {
        match beyond.next() {
            Some('@' | '.' | '_' | '-' | '+' | '\'') => beyond.next().is_some_and(char::is_alphanumeric),
            next => next.is_some_and(char::is_alphanumeric),
        }
    }
    !needle.is_empty()
        && haystack.match_indices(needle).any(|(at, _)| {
            !continues_word(haystack[..at].chars().rev()) && !continues_word(haystack[at + needle.len()..].chars())
        })
}

pub fn clip(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}{ELLIPSIS}", &text[..end]),
        None => text.to_owned(),
    }
}

/// In double quotes and on one line, so that page text cannot pose as a line of output.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// As one word of a shell command.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&one_line(text).replace('\0', "")).expect("NUL was removed").into_owned()
}

/// "1 step", "2 steps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Stands for the bytes wherever they need only be told apart.
pub fn digest(bytes: impl AsRef<[u8]>) -> u128 {
    u128::from_le_bytes(*blake3::hash(bytes.as_ref()).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

/// How alike two short texts are, from 0 to 1.
pub fn likeness(a: &str, b: &str) -> f64 {
    strsim::sorensen_dice(a, b)
}

/// For JSON that JavaScript wrote.
pub fn parse_json<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&mend_surrogates(json)))
}

/// JavaScript strings may hold half of a surrogate pair, which no Rust string can.
fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let escape = regex!(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})");
    escape.replace_all(json, |found: &Captures| if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_becomes_a_replacement_character() {
        let text: String = parse_json(r#""\ud83d\ude00 \ud83d \\ud83d""#).unwrap();
        assert_eq!(text, "😀 \u{fffd} \\ud83d");
    }

    #[test]
    fn a_match_never_cuts_a_number() {
        let found = |haystack, needle| occurrences(haystack, needle).count();
        assert_eq!(found("300 users", "0 users"), 0);
        assert_eq!(found("1,300 users", "300 users"), 0);
        assert_eq!(found("total: 9.50", "total: 9"), 0);
        assert_eq!(found("total: 9. thanks", "total: 9"), 1);
        assert_eq!(found("welcome back", "come"), 1);
    }

    #[test]
    fn whole_words_stop_at_addresses_and_suffixes() {
        assert!(has_words("added bob.", "bob"));
        for longer in ["bobby", "bob@example.test", "bob-2", "x.bob"] {
            assert!(!has_words(longer, "bob"), "{longer}");
        }
    }

    #[test]
    fn folding_evens_out_what_looks_the_same() {
        assert_eq!(fold(" Yes,\u{a0}I’m  SURE\u{200b}"), "yes, i'm sure");
        assert_eq!(fold("Cafe\u{301}"), fold("Café"));
    }
}
