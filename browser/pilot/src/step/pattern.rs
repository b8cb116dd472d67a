//! The notation that the grammar is written in.
//!
//! Parts are separated by spaces. `a|b_c` is the word "a" or the words "b c", and a final `?` makes a part optional.
//! `*` captures one or more tokens, and `$` captures one value.

use super::tokens::Token;

/// No clause that a person writes is longer, and matching takes time that grows faster than the length.
const MAX_TOKENS: usize = 80;

pub type Captures<'t> = [&'t [Token]];

/// A pattern, and how to make sense of what it captured. Returning `None` tries the next way to match.
pub type Rule<T> = (&'static str, fn(&Captures) -> Option<T>);

/// What the first rule that fits makes of all of `tokens`.
pub fn first_rule<T>(rules: &[Rule<T>], tokens: &[Token]) -> Option<T> {
    rules.iter().find_map(|(pattern, build)| fit(pattern, tokens, build))
}

pub fn fit<T>(pattern: &str, tokens: &[Token], build: impl Fn(&Captures) -> Option<T>) -> Option<T> {
    let parts: Vec<_> = pattern.split_whitespace().collect();
    (tokens.len() <= MAX_TOKENS).then(|| search(&parts, tokens, &mut Vec::new(), &build)).flatten()
}

/// The text of a `$` capture.
pub fn value(capture: &[Token]) -> Option<String> {
    let [token] = capture else { return None };
    token.value().map(str::to_owned)
}

fn search<'t, T>(
    parts: &[&str],
    tokens: &'t [Token],
    captures: &mut Vec<&'t [Token]>,
    build: &dyn Fn(&Captures) -> Option<T>,
) -> Option<T> {
    let [part, later @ ..] = parts else {
        return tokens.is_empty().then(|| build(captures)).flatten();
    };
    let mut capture = |length: usize| {
        captures.push(&tokens[..length]);
        let built = search(later, &tokens[length..], captures, build);
        captures.pop();
        built
    };
    match *part {
        "*" => (1..=tokens.len()).find_map(capture),
        "$" => tokens.first()?.value().and_then(|_| capture(1)),
        _ => {
            let length_of = |words: &str| {
                let length = words.split('_').count();
                words.split('_').zip(tokens.get(..length)?).all(|(word, token)| token.is_any(word)).then_some(length)
            };
            let lengths = part.trim_end_matches('?').split('|').filter_map(length_of);
            lengths
                .chain(part.ends_with('?').then_some(0))
                .find_map(|length| search(later, &tokens[length..], captures, build))
        }
    }
}
