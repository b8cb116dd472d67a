//! Reading a step as testers write it. Every word is accounted for, or the step is not understood.

mod actions;
mod checks;
mod pattern;
mod phrases;
#[cfg(test)]
mod tests;
mod tokens;
mod wording;

use std::time::Duration;

use reverie_core::page::{Action, Condition, Naming, Purpose, Source, Target};
use reverie_core::redact::is_secret_name;
use reverie_core::text::{fold, likeness};
use tokens::{Token, spell, tokenize};
pub use wording::word;

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub text: String,
    pub instruction: Instruction,
    /// The words could mean something else too, so a missing target is doubt and not failure.
    pub tentative: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Instruction {
    Act {
        action: Action,
        targets: Vec<Target>,
    },
    /// How a value is set depends on the kind of field that is found.
    Set {
        value: String,
        field: Target,
    },
    Pick {
        option: Target,
    },
    /// Types into the field and presses Enter there.
    Search {
        text: String,
        field: Target,
    },
    Check(Vec<Condition>),
    Pause(Duration),
    Save {
        name: String,
        source: Source,
    },
}

/// The clauses of a step in order, or the words of the first one that is not understood.
pub fn parse(step: &str) -> Result<Vec<Clause>, String> {
    let clauses: Vec<_> = split(step).iter().map(|tokens| read(tokens)).collect::<Result<_, _>>()?;
    if clauses.is_empty() { Err(step.to_owned()) } else { Ok(clauses) }
}

/// What the step types into fields that are named like a password, even if the rest of it is not understood.
pub fn secrets_in(step: &str) -> Vec<String> {
    let secret = |clause: Clause| match clause.instruction {
        Instruction::Act { action, targets } => Some((action.typed_text()?.to_owned(), targets.into_iter().next()?)),
        Instruction::Set { value, field } if field.purpose == Purpose::Value => Some((value, field)),
        _ => None,
    };
    let typed = split(step).into_iter().filter_map(|tokens| secret(read(&tokens).ok()?));
    let is_secret = |field: &Target| matches!(&field.naming, Naming::Phrase(name) if is_secret_name(name) || likeness(&fold(name), "password") > 0.7);
    typed
        .filter(|(_, field)| is_secret(field))
        .map(|(text, _)| text)
        .chain(checks::named_secrets(&tokenize(step)))
        .collect()
}

fn read(tokens: &[Token]) -> Result<Clause, String> {
    let text = spell(tokens);
    if let Some(conditions) = checks::read(tokens) {
        return Ok(Clause { text, instruction: Instruction::Check(conditions), tentative: false });
    }
    match actions::read(tokens) {
        Some((instruction, loose)) => {
            Ok(Clause { text, instruction, tentative: loose || tokens.iter().any(Token::is_connector) })
        }
        None => Err(text),
    }
}

/// Cuts a step at full stops, at "then", and at an "and" or a comma that a verb follows.
fn split(step: &str) -> Vec<Vec<Token>> {
    let tokens = as_commands(tokenize(step));
    let mut clauses = Vec::new();
    for sentence in tokens.split(|token| *token == Token::Stop) {
        let mut pieces: Vec<Vec<Token>> = vec![Vec::new()];
        let mut rest = sentence;
        while let [token, after @ ..] = rest {
            let current = pieces.last_mut().expect("there is always a piece");
            let gap = rest.iter().take_while(|token| token.is_connector() || token.is_any("then|finally")).count();
            let next = &rest[gap..];
            if gap == 0 {
                current.push(token.clone());
                rest = after;
                continue;
            }
            if current.is_empty() {
                // A sentence may open with "Then" or "And".
            } else if rest[..gap].iter().any(|token| token.is_any("then")) || starts_clause(next) {
                pieces.push(Vec::new());
            } else if let Some(verb) = actions::verb_left_out(current, next) {
                pieces.push(vec![verb]);
            } else {
                current.extend_from_slice(&rest[..gap]);
            }
            rest = next;
        }
        pieces.retain(|piece| !piece.is_empty());
        // "In the row of 'Bob', click Delete" is "Click Delete in the row of 'Bob'".
        if let [scope, _] = &pieces[..]
            && phrases::scope(scope).is_some()
        {
            pieces.reverse();
            pieces = vec![pieces.concat()];
        }
        clauses.extend(pieces);
    }
    clauses
}

/// "When I click Save" and "The user clicks Save" both say "Click Save".
fn as_commands(tokens: Vec<Token>) -> Vec<Token> {
    let mut commands: Vec<Token> = Vec::new();
    for token in tokens {
        let start =
            commands.iter().rposition(|each| *each == Token::Stop || each.is_connector() || each.is_any("then"));
        let start = start.map_or(0, |at| at + 1);
        let follows_subject = pattern::fit("given|when? i|you|we|the_user", &commands[start..], |_| Some(())).is_some();
        let verb = match &token {
            Token::Word(word) if follows_subject => {
                let forms = [Some(word.as_str()), word.strip_suffix('s'), word.strip_suffix("es")];
                forms
                    .into_iter()
                    .flatten()
                    .map(|form| Token::Word(form.to_owned()))
                    .find(|form| form.is_any(actions::VERBS))
            }
            _ => None,
        };
        if verb.is_some() {
            commands.truncate(start);
        }
        // "Expected:" opens a statement even where no full stop came before it.
        if token == Token::Word("Expected".to_owned()) && commands.len() > start {
            commands.push(Token::Stop);
        }
        commands.push(verb.unwrap_or(token));
    }
    commands
}

fn starts_clause(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.is_any(actions::VERBS) || first.is_any(checks::VERBS))
        || actions::starts_with_rare_verb(tokens)
}
