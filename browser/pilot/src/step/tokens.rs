//! Cutting a step into words, quoted values and punctuation.

use reverie_core::text::straighten_quotes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Word(String),
    Quoted(String),
    Comma,
    /// The end of a sentence.
    Stop,
}

impl Token {
    /// Whether this is one of the words in `a|b|c`, in any case. A comma is the word ",".
    pub fn is_any(&self, words: &str) -> bool {
        if *self == Self::Comma {
            return words == ",";
        }
        matches!(self, Self::Word(word) if words.split('|').any(|each| each.eq_ignore_ascii_case(word)))
    }

    pub fn is_connector(&self) -> bool {
        *self == Self::Comma || self.is_any("and")
    }

    /// Text to type or look for. A bare word counts only if it cannot be a description, as "something" would be.
    pub fn value(&self) -> Option<&str> {
        match self {
            Self::Quoted(text) => Some(text),
            Self::Word(word)
                if word.contains(|c: char| c.is_ascii_digit() || "@/".contains(c)) || word.contains("${") =>
            {
                Some(word)
            }
            _ => None,
        }
    }
}

/// Each opening mark, with the marks that may close it. Editors do not always curl both ends.
const QUOTES: &[(&str, &[&str])] = &[
    ("**", &["**"]),
    ("`", &["`"]),
    ("'", &["'", "’"]),
    ("\"", &["\""]),
    ("‘", &["’", "'"]),
    ("’", &["’"]),
    ("“", &["”", "\""]),
    ("”", &["”"]),
    ("„", &["“", "”"]),
    ("«", &["»"]),
];

pub fn tokenize(step: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = step.trim_start();
    while !rest.is_empty() {
        if let Some((text, after)) = quotation(rest) {
            tokens.push(Token::Quoted(text));
            rest = after.trim_start();
            continue;
        }
        let (chunk, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        let word = chunk.trim_end_matches(['.', ',', ';', '!', ':']);
        let is_meridiem = ["am", "pm"].iter().any(|half| half.eq_ignore_ascii_case(word));
        if let Some(Token::Word(time)) = tokens.last_mut()
            && is_meridiem
            && time.chars().all(|c| c.is_ascii_digit() || c == ':')
        {
            *time += &format!(" {word}");
        } else if !word.is_empty() {
            tokens.push(Token::Word(word.chars().map(straighten_quotes).collect()));
        }
        match &chunk[word.len()..] {
            // Labels such as "Save as..." and "Name:" carry these, and they end nothing.
            "" | ":" | "..." => {}
            marks if marks.ends_with(',') => tokens.push(Token::Comma),
            _ => tokens.push(Token::Stop),
        }
        rest = after.trim_start();
    }
    tokens
}

/// The quoted text at the start of `rest`, and what follows it.
fn quotation(rest: &str) -> Option<(String, &str)> {
    let (open, closers) = QUOTES.iter().find(|(open, _)| rest.starts_with(open))?;
    let inside = &rest[open.len()..];
    // An apostrophe, as in 'O'Brien', has a letter after it. A closing mark has a space or punctuation.
    let ends_word = |after: &str| {
        let after = after.trim_start_matches(['.', ',', ';', '!', ':']);
        after.is_empty() || after.starts_with(char::is_whitespace)
    };
    let (text, after) = inside.char_indices().find_map(|(at, _)| {
        let after = closers.iter().find_map(|close| inside[at..].strip_prefix(close))?;
        ends_word(after).then_some((&inside[..at], after))
    })?;
    let text = match *open {
        // **'Save'** is one quotation, not two.
        "**" if !text.starts_with("**") => {
            quotation(text).filter(|(_, after)| after.is_empty()).map_or(text.to_owned(), |(inner, _)| inner)
        }
        plain if plain.is_ascii() => text.to_owned(),
        // The editor that curled the outer marks curled the inner ones too.
        _ => text.chars().map(straighten_quotes).collect(),
    };
    Some((text, after))
}

/// The tokens as text again.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        match token {
            Token::Word(word) => text += &format!(" {word}"),
            Token::Quoted(quoted) => text += &format!(" '{quoted}'"),
            Token::Comma => text.push(','),
            Token::Stop => text.push('.'),
        }
    }
    text.trim_start().to_owned()
}
