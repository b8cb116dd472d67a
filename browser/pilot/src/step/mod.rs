//! Reading a step as testers write it. Every word is accounted for, or the step is not understood.

mod actions;
mod checks;
mod forms;
mod intent;
mod list;
mod pattern;
mod phrases;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod tokens;
mod which;
mod wording;

use std::time::Duration;

pub use intent::read_intent;
pub use list::Names;
use reverie_core::page::{Action, Condition, Naming, Purpose, Scope, Source, Target};
use reverie_core::redact::is_secret_name;
use reverie_core::text::{fold, likeness};
use tokens::{Token, spell, tokenize};
pub use which::{Count, Which};
pub use wording::word;

/// Where text goes when a step says to type it and names no field. If none has the keyboard, there must be only one.
pub const FOCUSED_FIELD: &str = "focused field";

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub text: String,
    pub instruction: Instruction,
    /// The words could mean something else too, so a missing target is doubt and not failure.
    pub tentative: bool,
    /// "The second" or "both", if the words could be that and not part of a name.
    pub which: Option<Which>,
    /// It says to look for its target in tabs and collapsed sections.
    pub seeks: bool,
    /// It is part of an intent. Unlike a spec, that asks for a result and does not test how the page is worded.
    pub is_intent: bool,
}

impl Clause {
    fn new(text: String, instruction: Instruction) -> Self {
        Self { text, instruction, tentative: false, which: None, seeks: false, is_intent: false }
    }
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
    /// Several checkboxes, or several options of one list.
    Several {
        names: Names,
        field: Option<Target>,
        within: Option<Scope>,
        checked: bool,
    },
    /// Leaves every checkbox unticked.
    Nothing,
    /// The way through a menu, as in "File > Export".
    Path {
        whole: Target,
        items: Vec<Target>,
    },
    Disclose {
        section: Target,
        open: bool,
    },
    /// Values for the fields that go by these names, and the button to press after them.
    Form {
        values: Vec<(String, String)>,
        button: Option<Target>,
    },
    /// Types into the field and presses Enter there.
    Search {
        text: String,
        field: Target,
    },
    /// With how long it may wait, if the step says.
    Check(Vec<Condition>, Option<Duration>),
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
    let named = |text: &str, field: &Target| match &field.naming {
        Naming::Phrase(name) => vec![(name.clone(), text.to_owned())],
        _ => Vec::new(),
    };
    let typed = |clause: Clause| match clause.instruction {
        Instruction::Act { action, targets } => {
            action.typed_text().zip(targets.first()).map_or_default(|(text, field)| named(text, field))
        }
        // An option of "Pass type" is no secret, but what is chosen as a password is typed.
        Instruction::Set { value, field } => {
            let is_typed =
                |name: &str| field.purpose == Purpose::Value || Target::name_in(&fold(name)).ends_with("password");
            named(&value, &field).into_iter().filter(|(name, _)| is_typed(name)).collect()
        }
        Instruction::Form { values, .. } => values,
        _ => Vec::new(),
    };
    let is_secret = |name: &str| is_secret_name(name) || likeness(&fold(name), "password") > 0.7;
    let typed = split(step).into_iter().filter_map(|tokens| read(&tokens).ok()).flat_map(typed);
    let mut secrets: Vec<_> = typed.filter(|(name, _)| is_secret(name)).map(|(_, text)| text).collect();
    for secret in checks::named_secrets(&tokenize(step)) {
        if !secrets.contains(&secret) {
            secrets.push(secret);
        }
    }
    secrets
}

fn read(tokens: &[Token]) -> Result<Clause, String> {
    const SEEKING: [&str; 2] = [
        "find|locate and *",
        "expand|open|search|switch|switch_between|look_in|look_through|go_through the? tabs|sections|panels below|above? ,? \
         to find|locate and *",
    ];
    let text = spell(tokens);
    if let Some(conditions) = checks::read(tokens) {
        return Ok(Clause::new(text, Instruction::Check(conditions, None)));
    }
    if let Some((longest, conditions)) = checks::long_wait(tokens) {
        return Ok(Clause::new(text, Instruction::Check(conditions, Some(longest))));
    }
    let sought = SEEKING.iter().find_map(|opening| pattern::fit(opening, tokens, |found| Some(found[0].to_vec())));
    let tokens = sought.as_deref().unwrap_or(tokens);
    let counted = which::take(tokens).and_then(|(which, tokens)| {
        let reading = actions::read(&tokens).filter(|(instruction, _)| which.suits(instruction))?;
        Some((Some(which), reading))
    });
    let Some((which, (instruction, loose))) = counted.or_else(|| Some((None, actions::read(tokens)?))) else {
        return Err(text);
    };
    // "Checking in the sidebar" may be a name, but is more likely a place that is not known.
    let has_place = |target: &Target| matches!(&target.naming, Naming::Phrase(name) if name.contains(" in the "));
    let is_placed = matches!(&instruction, Instruction::Act { targets, .. } if targets.iter().any(has_place))
        && !tokens.iter().any(|token| matches!(token, Token::Quoted(name) if name.contains(" in the ")));
    let tentative = loose || is_placed || tokens.iter().any(Token::is_connector);
    Ok(Clause { tentative, which, seeks: sought.is_some(), ..Clause::new(text, instruction) })
}

/// Drops the words around a command that only say that it comes in its turn.
fn without_asides(mut tokens: Vec<Token>) -> Vec<Token> {
    let rest = |found: &pattern::Captures| starts_clause(found[0]).then(|| found[0].to_vec());
    for aside in [
        "please|now|first|next|also|lastly|afterwards|after_that|when_done|when_finished ,? *",
        "* ,? when|once you_are|you're? done|finished",
    ] {
        tokens = pattern::fit(aside, &tokens, rest).unwrap_or(tokens);
    }
    tokens
}

/// Cuts a step at full stops, at "then", and at an "and" or a comma that a verb follows.
fn split(step: &str) -> Vec<Vec<Token>> {
    let tokens = as_commands(tokenize(step));
    let mut clauses = Vec::new();
    for sentence in tokens.split(|token| *token == Token::Stop) {
        let mut pieces: Vec<Vec<Token>> = vec![Vec::new()];
        let sentence = without_asides(sentence.to_vec());
        let mut rest = &sentence[..];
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
            } else if current.last().is_some_and(|last| last.is_any("find|locate"))
                && (current.len() == 1 || current[current.len() - 2].is_any("to"))
            {
                // "Find and click" is one verb.
                current.extend_from_slice(&rest[..gap]);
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
        if pieces.len() > 1 && phrases::scope(&pieces[0]).is_some() {
            let scope = pieces.remove(0);
            let has_target = |piece: &[Token]| !matches!(actions::read(piece), Some((Instruction::Act { targets, .. }, _)) if targets.is_empty());
            for (at, piece) in pieces.iter_mut().enumerate() {
                if at == 0 || has_target(piece) {
                    piece.extend_from_slice(&scope);
                }
            }
        }
        clauses.extend(pieces);
    }
    clauses
}

/// "When I click Save" and "The user clicks Save" both say "Click Save".
fn as_commands(tokens: Vec<Token>) -> Vec<Token> {
    let (mut commands, mut start) = (Vec::<Token>::new(), 0);
    for token in tokens {
        if commands.last().is_some_and(|last| *last == Token::Stop || last.is_connector() || last.is_any("then")) {
            start = commands.len();
        }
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
            start = commands.len();
        }
        commands.push(verb.unwrap_or(token));
    }
    commands
}

fn starts_clause(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.is_any(actions::VERBS) || first.is_any(checks::VERBS))
        || actions::starts_with_rare_verb(tokens)
}
