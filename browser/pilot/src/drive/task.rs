//! An intent, and how far it has got.

use std::collections::VecDeque;

use reverie_core::event::Actor;
use reverie_core::mandate::Mandate;
use reverie_core::page::Control;
use reverie_core::text::fold;
use serde::Serialize;
use serde_json::{Value, json};

use super::Proposal;
use crate::builtin;
use crate::step::{Clause, Instruction};

#[derive(Clone, Debug, Default)]
pub struct Task {
    /// A template.
    pub goal: String,
    pub hints: Vec<String>,
    /// Names of fields, each with a template. Only the names go to a model.
    pub fills: Vec<(String, String)>,
    pub mandate: Mandate,
    /// It is done when these hold, and not before.
    pub until: Vec<reverie_core::page::Condition>,
    /// A model called some part of it done.
    pub relied_on_model: bool,
    /// What is left to do.
    pub parts: VecDeque<Part>,
    pub history: Vec<Did>,
    /// What the last action led to.
    pub effect: Option<reverie_core::page::Effect>,
    /// It pressed a button or Enter, and the page stayed, as it does when a form is turned down.
    pub has_pressed_in_place: bool,
    pub pending: Option<Proposal>,
    /// Moves that a person turned down.
    pub declined: Vec<String>,
    /// The next step should heed a hint, which only a chat model can.
    pub is_steered: bool,
    /// A control that is missing fails it, and is not for a model to find a way around.
    pub is_strict: bool,
    /// A model wrote the goal, so `builtin` too is held to the mandate.
    pub is_from_model: bool,
}

#[derive(Clone, Debug)]
pub enum Part {
    Clause(Clause),
    /// Words that are left to a model.
    Loose(String),
}

#[derive(Clone, Debug, Serialize)]
pub struct Did {
    pub what: String,
    pub by: Actor,
    pub confidence: f64,
    pub ms: u64,
    pub page_changed: bool,
    /// An action of it failed, perhaps after its input had reached the page.
    pub failed: bool,
    #[serde(skip)]
    pub(super) kind: DidKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum DidKind {
    Check,
    Wait,
    /// A model replaced the value of this field.
    Fill(String),
    Other,
}

impl DidKind {
    pub fn filling(targets: &[Control]) -> Self {
        Self::Fill(targets.first().map_or_default(Control::to_string))
    }
}

reverie_core::texts!(Did { what; by, confidence, ms, page_changed, failed, kind });

impl Part {
    pub fn text(&self) -> &str {
        match self {
            Self::Clause(clause) => &clause.text,
            Self::Loose(text) => text,
        }
    }

    pub fn is_check(&self) -> bool {
        matches!(self, Self::Clause(Clause { instruction: Instruction::Check(..), .. }))
    }
}

/// Cuts at each full stop that is outside quotes.
pub fn sentences(text: &str) -> Vec<String> {
    let (mut sentences, mut is_quoting) = (vec![String::new()], false);
    let is_quote = |c: char| "'\"`‘’“”".contains(c);
    for word in text.split_inclusive(char::is_whitespace) {
        let bare = word.trim_end();
        is_quoting = (is_quoting || bare.starts_with(is_quote))
            && !bare.trim_end_matches(['.', ',', ';', ':', '!']).ends_with(is_quote);
        sentences.last_mut().expect("there is always one").push_str(word);
        sentences.extend((!is_quoting && bare.ends_with(['.', '!'])).then(String::new));
    }
    sentences.iter().map(|sentence| sentence.trim().to_owned()).filter(|sentence| !sentence.is_empty()).collect()
}

impl Task {
    pub fn new(goal: String, fills: Vec<(String, String)>) -> Self {
        let clauses = builtin::read_intent(&goal, &fills);
        Self { fills, ..Self::of(goal, clauses) }
    }

    pub fn of_step(text: &str) -> Self {
        Self { is_strict: true, ..Self::of(text.to_owned(), crate::step::parse(text)) }
    }

    fn of(goal: String, clauses: Result<Vec<Clause>, String>) -> Self {
        let mut parts = VecDeque::new();
        match clauses {
            Ok(clauses) => parts.extend(clauses.into_iter().map(Part::Clause)),
            // Its checks are still for code to judge, and not for a model.
            Err(_) => {
                for sentence in sentences(&goal) {
                    let clauses = crate::step::parse(&sentence)
                        .map(|clauses| clauses.into_iter().map(Part::Clause).collect::<Vec<_>>());
                    match (clauses, parts.back_mut()) {
                        (Ok(clauses), _) if clauses.iter().all(Part::is_check) => parts.extend(clauses),
                        (_, Some(Part::Loose(before))) => *before = format!("{before} {sentence}"),
                        _ => parts.push_back(Part::Loose(sentence)),
                    }
                }
            }
        }
        Self { goal, parts, ..Self::default() }
    }

    /// Until something has been done, the goal is read again with them.
    pub fn add_fills(&mut self, fills: Vec<(String, String)>) {
        self.fills.retain(|(name, _)| fills.iter().all(|(new, _)| new != name));
        self.fills.extend(fills);
        if self.history.is_empty() {
            self.parts = Self::new(self.goal.clone(), self.fills.clone()).parts;
        }
        for part in &mut self.parts {
            if let Part::Clause(Clause { instruction: Instruction::Form { values, .. }, .. }) = part {
                values.clone_from(&self.fills);
            }
        }
    }

    pub fn steer(&mut self, hint: String) {
        self.hints.push(reverie_core::variables::literal(hint));
        self.is_steered = true;
    }

    /// Returns what was pending.
    pub fn decline(&mut self, hint: Option<String>) -> Option<String> {
        self.declined.push(self.pending.take()?.told.what);
        hint.into_iter().for_each(|hint| self.steer(hint));
        self.declined.last().cloned()
    }

    pub fn was_driven_by_model(&self) -> bool {
        self.relied_on_model || self.history.iter().any(|did| did.by != Actor::Builtin)
    }

    /// Whether the last thing done was a check of its own, which held.
    pub fn ends_checked(&self) -> bool {
        self.history.last().is_some_and(|did| did.kind == DidKind::Check)
    }

    /// What a model is told of it.
    pub(super) fn brief(&self) -> Value {
        let now = self.parts.front().map_or("", Part::text);
        let recent = &self.history[self.history.len().saturating_sub(10)..];
        let mut brief = json!({
            "goal": now,
            "part_of": (fold(now) != fold(&self.goal)).then_some(&self.goal),
            "hints": self.hints,
            "turned_down": self.declined,
            "supplied_values": self.fills.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            "recent_actions": recent.iter().map(|did| json!([did.what, if did.page_changed { "changed the page" } else { "changed nothing" }])).collect::<Vec<_>>(),
        });
        brief.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null() && *value != json!([]));
        brief
    }
}
