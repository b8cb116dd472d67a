//! Several names in one clause: "A, B and C", and "File > Export".

use reverie_core::page::{Naming, Purpose, Target};

use super::Instruction;
use super::phrases::{scope, without_article};
use super::tokens::{Token, spell};

/// Only the page can say whether "Terms and Conditions" is one name or two.
#[derive(Clone, Debug, PartialEq)]
pub struct Names(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
struct Piece {
    /// What would join it to the piece before, unless quotes keep them apart.
    joint: Option<String>,
    text: String,
}

impl Names {
    /// The longest names that use up every piece, or the piece at which there is none.
    pub fn cut(&self, is_name: impl Fn(&str) -> bool) -> Result<Vec<String>, String> {
        let (mut names, mut rest) = (Vec::new(), &self.0[..]);
        while let [first, later @ ..] = rest {
            let mut runs = vec![first.text.clone()];
            for (joint, text) in later.iter().map_while(|piece| Some((piece.joint.as_ref()?, &piece.text))) {
                runs.push(format!("{}{joint}{text}", runs[runs.len() - 1]));
            }
            let longest = runs.iter().rposition(|run| is_name(run)).ok_or_else(|| first.text.clone())?;
            names.push(runs.swap_remove(longest));
            rest = &later[longest..];
        }
        Ok(names)
    }
}

pub fn several(tokens: &[Token], field: Option<Target>, checked: bool) -> Option<Instruction> {
    let scoped = (1..tokens.len()).find_map(|at| Some((&tokens[..at], Some(scope(&tokens[at..])?))));
    let (tokens, within) = scoped.unwrap_or((tokens, None));
    let mut rest = match without_article(tokens) {
        [names @ .., noun] if noun.is_any("checkboxes|boxes|options") => names,
        names => names,
    };
    let (mut pieces, mut joint) = (Vec::new(), None);
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.iter().position(Token::is_connector).unwrap_or(rest.len()));
        let (gap, after) = after.split_at(after.iter().take_while(|token| token.is_connector()).count());
        let is_bare = !name.is_empty() && name.iter().all(|token| matches!(token, Token::Word(_)));
        let text = match name {
            [Token::Quoted(text)] => text.clone(),
            _ if is_bare && (gap.is_empty() || !after.is_empty()) => spell(name),
            _ => return None,
        };
        pieces.push(Piece { joint: joint.filter(|_| is_bare), text });
        let space = if gap.first() == Some(&Token::Comma) { "" } else { " " };
        (joint, rest) = (is_bare.then(|| format!("{space}{} ", spell(gap))), after);
    }
    (pieces.len() > 1).then_some(Instruction::Several { names: Names(pieces), field, within, checked })
}

pub fn path(tokens: &[Token]) -> Option<Instruction> {
    let is_marked = |token: &Token| matches!(token, Token::Word(word) if word.contains('>'));
    let mut names = vec![String::new()];
    for token in tokens.iter().filter(|_| tokens.iter().any(is_marked)) {
        let parts: Vec<_> = match token {
            Token::Word(word) => word.split('>').collect(),
            Token::Quoted(name) => vec![name],
            Token::Comma | Token::Stop => return None,
        };
        *names.last_mut()? += &format!(" {}", parts[0]);
        names.extend(parts[1..].iter().map(|part| (*part).to_owned()));
    }
    let item = |name: &str| Target::new(Naming::Phrase(name.trim().to_owned()), Purpose::Click);
    let is_path = names.iter().all(|name| !name.trim().is_empty());
    is_path.then(|| Instruction::Path {
        whole: item(&spell(tokens)),
        items: names.iter().map(|name| item(name)).collect(),
    })
}
