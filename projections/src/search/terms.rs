//! Cutting prose, identifiers, paths and unspaced scripts into the terms that are searched.

use std::collections::HashMap;

use reverie_core::text::even;
use rust_stemmers::{Algorithm, Stemmer};

/// Sorted.
const STOP_WORDS: &[&str] = &[
    "a", "about", "also", "am", "an", "and", "any", "are", "as", "at", "be", "because", "been", "being", "but", "by",
    "can", "could", "did", "do", "does", "for", "from", "had", "has", "have", "he", "her", "here", "him", "his", "how",
    "i", "if", "in", "into", "is", "it", "its", "me", "my", "no", "not", "of", "on", "or", "our", "s", "she", "should",
    "so", "t", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this", "those", "to", "us",
    "was", "we", "were", "what", "when", "where", "which", "who", "whom", "why", "will", "with", "would", "you",
    "your",
];

/// Stemming is most of the cost of indexing, and a few words make up most of any text.
#[derive(Default)]
pub struct Terms(HashMap<String, String>);

/// Chinese, Japanese, Korean and Thai, where a space does not end each word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{323af}')
}

/// `parseHTTPHeader2` is `parse`, `HTTP`, `Header` and `2`.
fn humps(word: &str) -> Vec<&str> {
    let chars: Vec<_> = word.char_indices().collect();
    let begins_hump = |index: &usize| {
        let (before, here) = (chars[index - 1].1, chars[*index].1);
        // The s of `URLs` begins nothing.
        let word_follows = chars.len() > index + 2 && chars[index + 1].1.is_lowercase();
        before.is_numeric() != here.is_numeric() || (here.is_uppercase() && (before.is_lowercase() || word_follows))
    };
    let starts = (1..chars.len()).filter(begins_hump).map(|index| chars[index].0);
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([word.len()]).collect();
    bounds.array_windows().map(|&[start, end]| &word[start..end]).collect()
}

impl Terms {
    pub fn of_text(&mut self, text: &str) -> Vec<String> {
        self.cut(text, false)
    }

    /// Each term once.
    pub fn of_query(&mut self, query: &str) -> Vec<String> {
        let mut terms = self.cut(query, true);
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    fn cut(&mut self, text: &str, is_query: bool) -> Vec<String> {
        let (text, mut terms) = (even(text), Vec::new());
        for run in text.split(|c| !is_unspaced(c)).filter(|run| !run.is_empty()) {
            let chars: Vec<_> = run.chars().collect();
            terms.extend(chars.windows(2).map(String::from_iter));
            // Nearly any two texts share a character, so a query means one only when it stands alone.
            if !is_query || chars.len() == 1 {
                terms.extend(chars.iter().map(char::to_string));
            }
        }
        let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        for path in text.split(|c| !is_letter(c) && !"_-./:".contains(c)) {
            let names: Vec<_> =
                path.split(|c| !is_letter(c) && !"_-".contains(c)).filter(|name| name.contains(is_letter)).collect();
            names.iter().for_each(|name| self.add_name(name, &mut terms));
            // Neighbours in a path count as a pair, so that `api/auth.py` is nearer to itself than to `auth/api.py`.
            terms.extend(names.windows(2).map(|pair| pair.join("/").to_lowercase()));
        }
        terms
    }

    /// An identifier counts by its parts and as a whole, which is spelled alike for `soft_str` and `softStr`.
    fn add_name(&mut self, name: &str, terms: &mut Vec<String>) {
        if name.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return self.add_word(name, terms);
        }
        let parts: Vec<_> = name.split(['_', '-']).filter(|word| !word.is_empty()).flat_map(humps).collect();
        if parts.len() > 1 {
            self.add_word(&parts.concat().to_lowercase(), terms);
        }
        // The pieces of a hash mean nothing by themselves.
        if parts.len() < 3 || !name.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
            parts.iter().for_each(|part| self.add_word(&part.to_lowercase(), terms));
        } else if let Some(short) = name.get(..7) {
            terms.push(short.to_lowercase());
        }
    }

    fn add_word(&mut self, word: &str, terms: &mut Vec<String>) {
        if let Some(stem) = self.0.get(word) {
            terms.push(stem.clone());
        } else if STOP_WORDS.binary_search(&word).is_err() {
            let stem = Stemmer::create(Algorithm::English).stem(word).into_owned();
            self.0.insert(word.to_owned(), stem.clone());
            terms.push(stem);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        let (wanted, had) = (Terms::default().of_query(query), Terms::default().of_text(text));
        !wanted.is_empty() && wanted.iter().all(|term| had.contains(term))
    }

    #[test]
    fn a_name_is_found_by_its_parts_and_in_any_style() {
        assert!(STOP_WORDS.is_sorted());
        for query in ["softStr", "soft str", "SOFT_STR", "softstr", "markup/native.py", "passing"] {
            assert!(finds(query, "escape(soft_str(value)) in src/markup/native.py passes it on"), "{query}");
        }
        assert!(finds("http header", "parseHTTPHeaders2") && finds("url", "URLs") && finds("sqlite", "SQLite"));
        assert!(finds("9d905d5", "since 9d905d543f1e2a7c8b6d"));
        assert!(finds("缓存", "用户缓存在登录后失效") && finds("锁", "写入前先加锁") && finds("redis", "用Redis缓存"));
        assert!(!finds("天气", "每天的空气"));
    }
}
