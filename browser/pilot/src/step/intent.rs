//! An intent is a step that may be a bare name, and may come with values for fields.

use reverie_core::page::{Action, Naming, Purpose, Target, commits};

use super::forms::ENTERING;
use super::pattern::fit;
use super::tokens::{Token, spell, tokenize};
use super::{Clause, Instruction, read, split};

/// Anything longer is a sentence that was not understood.
const MAX_WORDS_IN_NAME: usize = 5;

/// The clauses in order, or the words that are not understood. Every one of `fills` is in a clause.
pub fn read_intent(text: &str, fills: &[(String, String)]) -> Result<Vec<Clause>, String> {
    let pieces = split(text);
    let form = |text: String, button| Clause::new(text, Instruction::Form { values: fills.to_vec(), button });
    let (mut clauses, mut is_filled) = (Vec::new(), fills.is_empty());
    for tokens in &pieces {
        let asks_for_fills = fit("fill|complete in|out? the|this? form|fields|details", tokens, |_| Some(())).is_some();
        clauses.push(match read(tokens) {
            _ if asks_for_fills && !is_filled => {
                is_filled = true;
                form(spell(tokens), None)
            }
            Ok(clause) => clause,
            Err(words) => {
                let may_be_name = pieces.len() == 1 || fit(ENTERING, tokens, |_| Some(())).is_some();
                let name = bare_name(tokens).filter(|_| may_be_name).ok_or_else(|| words.clone())?;
                let clause = if std::mem::replace(&mut is_filled, true) {
                    Clause::new(words, Instruction::Act { action: Action::CLICK, targets: vec![name] })
                } else {
                    form(words, Some(name))
                };
                Clause { tentative: true, ..clause }
            }
        });
    }
    if clauses.is_empty() {
        return Err(text.to_owned());
    }
    if !is_filled {
        let names: Vec<_> = fills.iter().map(|(name, _)| name.as_str()).collect();
        clauses.insert(place_for_fills(&clauses), form(format!("Fill in {}", names.join(", ")), None));
    }
    Ok(clauses.into_iter().map(|clause| Clause { is_intent: true, ..clause }).collect())
}

fn bare_name(tokens: &[Token]) -> Option<Target> {
    let name = match tokens {
        [Token::Quoted(name)] => name.clone(),
        _ if tokens.len() <= MAX_WORDS_IN_NAME && tokens.iter().all(|token| matches!(token, Token::Word(_))) => {
            spell(tokens)
        }
        _ => return None,
    };
    Some(Target::new(Naming::Phrase(name), Purpose::Click))
}

/// Before the first clause that may commit, or else the last that logs in or presses something: earlier ones lead to the form.
fn place_for_fills(clauses: &[Clause]) -> usize {
    let presses = |clause: &Clause| {
        matches!(
            clause.instruction,
            Instruction::Act { action: Action::Click { .. }, .. } | Instruction::Pick { .. } | Instruction::Path { .. }
        )
    };
    let may_commit = |clause: &Clause| match &clause.instruction {
        Instruction::Act { action: Action::Press { .. }, .. } | Instruction::Search { .. } => true,
        Instruction::Form { button, .. } => button.is_some(),
        // "Check out" reads as a box to tick, until the page shows a button of that name.
        _ => commits("", &clause.text) && (presses(clause) || clauses.len() == 1),
    };
    let is_check = |clause: &Clause| matches!(clause.instruction, Instruction::Check(..));
    let before_checks = clauses.iter().rposition(|clause| !is_check(clause)).map_or(0, |at| at + 1);
    let only_opens = |clause: &Clause| {
        matches!(
            &clause.instruction,
            Instruction::Disclose { .. } | Instruction::Act { action: Action::Goto { .. }, .. }
        )
    };
    let alone = (clauses.len() == 1 && !only_opens(&clauses[0])).then_some(0);
    let enters = |clause: &Clause| {
        fit(&format!("* {ENTERING} button?"), &tokenize(&clause.text.replace('\'', "")), |_| Some(())).is_some()
    };
    clauses
        .iter()
        .position(may_commit)
        .or(clauses.iter().rposition(enters))
        .or(clauses.iter().rposition(presses))
        .or(alone)
        .unwrap_or(before_checks)
}
