//! Words that count controls: "the second", "the last", "both", "a".

use reverie_core::page::{Naming, Target};

use super::Instruction;
use super::pattern::fit;
use super::phrases::NOUNS;
use super::tokens::{Token, spell};

#[derive(Clone, Debug, PartialEq)]
pub struct Which {
    pub count: Count,
    /// They stay at the start of the target's phrase, as "First name field" may well be a name.
    words: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    /// From 1.
    Nth(usize),
    Last,
    /// The step leaves the choice open.
    Any,
    Both,
    Every,
    /// In this row of a table's data, from 1. `None` is the last.
    InRow(Option<usize>),
}

impl Which {
    /// What is counted, if these words are about this target.
    pub fn counted(&self, target: &Target) -> Option<Target> {
        let Naming::Phrase(phrase) = &target.naming else { return None };
        let rest = if self.words.is_empty() { phrase } else { self.after_words(phrase)? };
        Some(Target { naming: Naming::Phrase(rest.to_owned()), ..target.clone() })
    }

    fn after_words<'a>(&self, text: &'a str) -> Option<&'a str> {
        text.strip_prefix(&self.words)?.strip_prefix(' ')
    }

    /// Whether the words fell to a target that the engine will count, and not to a value or a place.
    pub(super) fn suits(&self, instruction: &Instruction) -> bool {
        let (value, target) = match instruction {
            Instruction::Act { action, targets } if targets.len() == 1 => (action.typed_text(), &targets[0]),
            Instruction::Set { value, field } => (Some(value.as_str()), field),
            Instruction::Disclose { section: target, .. } => (None, target),
            Instruction::Pick { option } if !self.words.is_empty() => (None, option),
            _ => return false,
        };
        self.counted(target).is_some() && value.is_none_or(|value| self.after_words(value).is_none())
    }
}

fn position(token: &Token) -> Option<Count> {
    const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";
    let Token::Word(word) = token else { return None };
    let word = word.to_ascii_lowercase();
    let in_digits = || ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)?.parse().ok());
    let nth = ORDINALS.split(' ').position(|each| each == word).map(|at| at + 1).or_else(in_digits);
    nth.filter(|nth| *nth > 0).map(Count::Nth).or((word == "last").then_some(Count::Last))
}

/// The words that count, and the clause as the grammar should see it.
pub fn take(tokens: &[Token]) -> Option<(Which, Vec<Token>)> {
    let in_row = fit("* in|on|of|from the * row of_the_table?", tokens, |found| {
        let [ordinal] = found[1] else { return None };
        let nth = if let Count::Nth(nth) = position(ordinal)? { Some(nth) } else { None };
        Some((Which { count: Count::InRow(nth), words: String::new() }, found[0].to_vec()))
    });
    in_row.or_else(|| (1..tokens.len()).find_map(|at| counting_at(tokens, at)))
}

fn counting_at(tokens: &[Token], at: usize) -> Option<(Which, Vec<Token>)> {
    const PLURALS: &str = "fields|boxes|checkboxes|inputs|textboxes|options|switches";
    let others = [("a|an|any", Count::Any), ("both", Count::Both), ("all|every|each", Count::Every)];
    let other = others.into_iter().find(|(words, _)| tokens[at].is_any(words)).map(|(_, count)| count);
    let count = position(&tokens[at]).or(other)?;
    let opens_phrase = at == 1 || tokens[at - 1].is_any("the|on|in|into|from|over|to");
    let end = at + 1 + tokens[at + 1..].iter().take_while(|token| other.is_some() && token.is_any("of|the")).count();
    let which = Which { count, words: spell(&tokens[at..end]) };
    match &tokens[end..] {
        _ if !opens_phrase => None,
        [Token::Quoted(name), after @ ..] => {
            let phrase = Token::Quoted(format!("{} {name}", which.words));
            Some((which, [&tokens[..at], &[phrase], after].concat()))
        }
        // Without a noun, "Last name" is only ever a name.
        rest => {
            let mut phrase = rest.iter().take_while(|token| !token.is_any("in|into|from|with|to"));
            let has_noun = phrase.any(|token| token.is_any(NOUNS) || token.is_any(PLURALS) || token.is_any("section"));
            has_noun.then(|| (which, tokens.to_vec()))
        }
    }
}
