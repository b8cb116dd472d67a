//! Carrying out an intent a step at a time, by the cheapest engine that is sure.

mod by_builtin;
mod by_chat;
mod by_choice;
mod calls;
mod fence;
mod run;
mod stack;
mod task;
mod view;

use std::time::Duration;

pub(crate) use by_chat::action_on;
pub(crate) use by_choice::stated_values;
use reverie_core::Error;
use reverie_core::event::{Actor, Stop, Suggested};
use reverie_core::mandate::Refusal;
use reverie_core::page::{Action, Control};
pub use run::Limits;
pub use stack::Stack;
pub(crate) use task::sentences;
pub use task::{Did, Part, Task};
use tokio::sync::watch;
use tokio::time::Instant;
pub use view::View;

use crate::{Halt, Page};

/// Below this, a move waits for a person.
pub const MIN_CONFIDENCE: f64 = 0.55;

pub struct Driver<'a, P> {
    pub page: &'a mut P,
    pub stack: &'a Stack,
    /// How long `builtin` waits for a control.
    pub patience: Duration,
    /// These two end a call to a model at once, and anything else before its next action.
    pub deadline: Instant,
    pub interruption: watch::Receiver<bool>,
    pub calls: usize,
}

/// What chooses the next move. It changes nothing on the page.
trait Engine {
    async fn propose<P: Page>(&self, driver: &mut Driver<'_, P>, task: &Task) -> Result<Proposal, Pause>;
}

#[derive(Clone, Debug)]
pub enum Next {
    Act(Action, Vec<Control>),
    /// All of the task's next clause.
    Clause,
    Wait,
    Done,
    Blocked,
    /// It needs work outside the browser.
    Admin,
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub next: Next,
    pub told: Suggested,
}

impl Proposal {
    pub fn require(&self, confidence: f64) -> Result<(), Pause> {
        let stop = if matches!(self.next, Next::Done) { Stop::Unsure } else { Stop::LowConfidence };
        if self.told.confidence < confidence { Err(Pause::new(stop, self.told.to_string())) } else { Ok(()) }
    }

    pub(crate) fn new(next: Next, layer: Actor, confidence: f64, reason: String) -> Self {
        let what = match &next {
            Next::Act(action, targets) => action.describe(&targets.iter().map(Control::to_string).collect::<Vec<_>>()),
            Next::Clause => reason.clone(),
            other => format!("{other:?}").to_uppercase(),
        };
        Self { next, told: Suggested { what, layer, confidence, reason, escalated: None } }
    }
}

/// Why control goes back to whoever asked.
#[derive(Debug)]
pub struct Pause {
    pub stop: Stop,
    pub reason: String,
    /// The label of the control that it is about, or for an error what to do.
    pub detail: String,
    /// As `builtin` put it, if that is what stopped.
    pub halt: Option<Box<Halt>>,
}

impl Pause {
    pub fn new(stop: Stop, reason: impl Into<String>) -> Self {
        Self { stop, reason: reason.into(), detail: String::new(), halt: None }
    }

    pub fn into_halt(self) -> Halt {
        self.halt.map_or_else(|| Halt::unsure(self.reason), |halt| *halt)
    }
}

impl From<Error> for Pause {
    fn from(error: Error) -> Self {
        Self { detail: error.hint, ..Self::new(Stop::Error, error.message) }
    }
}

impl From<Refusal> for Pause {
    fn from(refusal: Refusal) -> Self {
        Self { detail: refusal.label, ..Self::new(refusal.stop, refusal.reason) }
    }
}

impl From<Halt> for Pause {
    fn from(halt: Halt) -> Self {
        let (stop, reason, candidates) = match &halt {
            Halt::Failed { expected, seen, candidates } => {
                (Stop::Failed, format!("expected {expected}; seen {seen}"), candidates)
            }
            Halt::Unsure { reason, candidates } => (Stop::Unsure, reason.clone(), candidates),
        };
        let reason = candidates.iter().fold(reason, |reason, candidate| format!("{reason}\n  candidate: {candidate}"));
        Self { halt: Some(Box::new(halt)), ..Self::new(stop, reason) }
    }
}
