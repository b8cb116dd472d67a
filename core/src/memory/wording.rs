//! The words of a conclusion: how they are kept, when two say the same, and where two differ.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::redact::mask_in_prose;
use crate::text::{digest, even};
use crate::{Error, Result};

pub const MAX_CONCLUSION_CHARS: usize = 4000;

/// The text as it will be kept, if it can be a conclusion.
pub fn clean(text: &str) -> Result<String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    // A private key is longer than the limit, and shrinks to one word.
    let masked = if text.len() <= 16 * MAX_CONCLUSION_CHARS { mask_in_prose(text) } else { text.to_owned() };
    match masked.chars().count() {
        0 => Err(Error::refused("the conclusion is empty", "give one claim that stands by itself")),
        1..=MAX_CONCLUSION_CHARS => Ok(masked.replace("\r\n", "\n")),
        chars => Err(Error::refused(
            format!("the conclusion has {chars} characters, and the limit is {MAX_CONCLUSION_CHARS}"),
            "capture each claim by itself",
        )),
    }
}

/// Equal for two texts that differ only in letter case, spacing, quotes, "the" and the marks between clauses.
/// Any other word, number or operator may turn a claim around, so it takes a person to call those the same.
pub(super) fn gist(text: &str) -> u128 {
    fn bare(word: &str) -> String {
        let inner = word.trim_start_matches(['"', '\'']).trim_end_matches(['"', '\'', '.', ',', ';', ':', '!', '。']);
        let is_code = (inner.is_empty() && word != ".") || inner.ends_with('/');
        let inner = if is_code { word } else { inner }.replace('`', "");
        // `-r` is not `-R`, nor Mb MB.
        let is_unit =
            matches!(inner.trim_start_matches(char::is_numeric).as_bytes(), [b'k' | b'K' | b'M' | b'G' | b'T', b'b']);
        if inner.starts_with('-') || is_unit { inner } else { inner.to_lowercase() }
    }
    let words: Vec<_> = even(text).split(' ').map(bare).filter(|word| !["", "the"].contains(&word.as_str())).collect();
    digest(words.join(" "))
}

/// Words that stand together, and whether the other text lacks them.
#[derive(Debug, PartialEq)]
pub struct Span {
    pub words: String,
    pub differs: bool,
}

/// Each of the two texts, in spans.
pub fn differences(old: &str, new: &str) -> [Vec<Span>; 2] {
    let words = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let mut spans = [Vec::new(), Vec::new()];
    for change in capture_diff_slices(Algorithm::Myers, &words[0], &words[1]) {
        let (tag, in_old, in_new) = change.as_tag_tuple();
        for (side, range) in [in_old, in_new].into_iter().enumerate().filter(|(_, range)| !range.is_empty()) {
            spans[side].push(Span { words: words[side][range].join(" "), differs: tag != DiffTag::Equal });
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_words_are_a_repeat() {
        assert_eq!(gist("The pool allows 10, because of `limit`."), gist("pool  ALLOWS 10 because of limit"));
        for (one, other) in [
            ("allows 10", "allows 20"),
            ("allows 1.5", "allows 15"),
            ("offset is -1", "offset is 1"),
            ("x < y", "x > y"),
            ("x != y", "x = y"),
            ("must retry", "must not retry"),
            ("a calls b", "b calls a"),
            ("use C++", "use C"),
            ("pass -R", "pass -r"),
            ("call `save!`", "call `save`"),
            ("10 Mb", "10 MB"),
            ("test ./...", "test ./"),
            ("split on ','", "split on ';'"),
        ] {
            assert_ne!(gist(one), gist(other), "{one}");
        }
    }
}
