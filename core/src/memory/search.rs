//! Keyword search over conclusions.

use std::collections::BTreeSet;

use super::Conclusion;
use crate::text::fold;

const STOP_WORDS: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "do", "does", "for", "from", "how", "in", "is", "it", "of", "on",
    "or", "that", "the", "this", "to", "was", "we", "what", "when", "where", "which", "why", "with",
];

fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for word in fold(text).split(|c: char| !c.is_alphanumeric()).filter(|word| !STOP_WORDS.contains(word)) {
        // Scripts written without spaces are matched a character at a time.
        let is_ideograph = |c: char| c >= '\u{2e80}';
        words.extend(word.matches(is_ideograph).map(str::to_owned));
        let singular = |word: &str| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned();
        words.extend(word.split(is_ideograph).filter(|word| !word.is_empty()).map(singular));
    }
    words
}

/// The conclusions that share a word with the query, best first. Rare words count for more, and ties keep their order.
pub fn rank(query: &str, conclusions: Vec<Conclusion>) -> Vec<Conclusion> {
    let words_of = |conclusion: &Conclusion| {
        conclusion.files.iter().flat_map(|file| words(&file.path)).chain(words(&conclusion.text)).collect()
    };
    let documents: Vec<BTreeSet<_>> = conclusions.iter().map(words_of).collect();
    let mut scores = vec![0.0; documents.len()];
    for word in words(query) {
        let holders: Vec<_> = (0..documents.len()).filter(|index| documents[*index].contains(&word)).collect();
        let rarity = (1.0 + documents.len() as f64 / holders.len() as f64).ln();
        holders.into_iter().for_each(|index| scores[index] += rarity);
    }
    let mut scored: Vec<_> = scores.into_iter().zip(conclusions).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, conclusion)| conclusion).collect()
}
