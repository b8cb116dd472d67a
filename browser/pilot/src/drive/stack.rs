//! Which engine decides: `builtin` when it is sure, then the decision model, then the chat model.

use reverie_core::event::{Actor, Stop};

use super::by_builtin::Builtin;
use super::by_chat::Escalation;
use super::fence::describe;
use super::task::DidKind;
use super::{Did, Driver, Engine, Next, Part, Pause, Proposal, Task};
use crate::Page;
use crate::models::{Chat, SystemOne};

#[derive(Clone, Default)]
pub struct Stack {
    /// Leave everything but checks to a model.
    pub skips_builtin: bool,
    pub decision: Option<SystemOne>,
    pub escalation: Option<Chat>,
    /// Below this, the decision model is overruled.
    pub min_confidence: f64,
}

impl Stack {
    pub fn has_model(&self) -> bool {
        self.decision.is_some() || self.escalation.is_some()
    }
}

impl<P: Page> Driver<'_, P> {
    /// Settles on the next move and records it, without making it.
    pub async fn suggest(&mut self, task: &mut Task) -> Result<Proposal, Pause> {
        task.pending = None;
        self.take_bearings(task).await?;
        let mut proposal = match self.is_for_builtin(task) {
            true => match Builtin.propose(self, task).await {
                Ok(proposal) if !task.declined.contains(&proposal.told.what) => proposal,
                Ok(_) => self.leave_to_model(task, Pause::new(Stop::Unsure, "builtin has no other move")).await?,
                Err(pause) => self.leave_to_model(task, pause).await?,
            },
            false => self.ask_models(task).await?,
        };
        if let Next::Act(action, targets) = &proposal.next {
            proposal.told.what = describe(self.page, action, targets);
        }
        self.page.record(proposal.told.clone().into()).await?;
        task.pending = Some(proposal.clone());
        Ok(proposal)
    }

    pub(super) fn is_for_builtin(&self, task: &Task) -> bool {
        match task.parts.front() {
            Some(part @ Part::Clause(_)) => part.is_check() || !self.stack.skips_builtin,
            Some(Part::Loose(_)) => !self.stack.has_model(),
            None => true,
        }
    }

    /// Hands over the clause that `builtin` stopped at, if a model may have it.
    pub(super) fn hand_over(&self, task: &mut Task, pause: Pause) -> Result<(), Pause> {
        let is_open = pause.stop == Stop::Unsure || (pause.stop == Stop::Failed && !task.is_strict);
        let part =
            task.parts.front_mut().filter(|part| is_open && !part.is_check() && self.stack.has_model()).ok_or(pause)?;
        *part = Part::Loose(part.text().to_owned());
        Ok(())
    }

    async fn leave_to_model(&mut self, task: &mut Task, pause: Pause) -> Result<Proposal, Pause> {
        self.hand_over(task, pause)?;
        self.ask_models(task).await
    }

    async fn ask_models(&mut self, task: &mut Task) -> Result<Proposal, Pause> {
        if let Some(dialog) = self.page.situation().await?.dialog {
            return Err(Pause::new(Stop::Dialog, dialog.to_string()));
        }
        let (stack, is_steered) = (self.stack, std::mem::take(&mut task.is_steered));
        let (chat, trigger) = match (&stack.decision, &stack.escalation) {
            (Some(engine), None) => return engine.propose(self, task).await,
            (Some(_), Some(chat)) if is_steered => (chat, Some("a new hint".to_owned())),
            (Some(engine), Some(chat)) => match engine.propose(self, task).await {
                Ok(proposal) => match self.doubt_about(&proposal, task) {
                    Some(doubt) => (
                        chat,
                        Some(format!(
                            "{doubt} ({} {:.2}: {})",
                            engine.name, proposal.told.confidence, proposal.told.what
                        )),
                    ),
                    None => return Ok(proposal),
                },
                Err(pause) if matches!(pause.stop, Stop::Error | Stop::NeedsText) => (chat, Some(pause.reason)),
                Err(pause) => return Err(pause),
            },
            (None, Some(chat)) => (chat, None),
            (None, None) => unreachable!("with no model, builtin has every part"),
        };
        Escalation { chat, trigger }.propose(self, task).await
    }

    fn doubt_about(&self, proposal: &Proposal, task: &Task) -> Option<String> {
        let Proposal { next, told } = proposal;
        let recent = task.history.iter().rev().take(5);
        let doubt = match next {
            _ if told.confidence < self.stack.min_confidence => "low confidence",
            _ if task.declined.contains(&told.what) => "it was turned down",
            Next::Blocked => "blocked",
            _ if recent.clone().any(|did| did.what == told.what) && !matches!(next, Next::Done) => "a repeat",
            Next::Act(action, targets) => {
                let fill = DidKind::filling(targets);
                let is_undo = |did: &Did| did.by == Actor::Escalation && did.kind == fill;
                if action.typed_text().is_some() && recent.clone().any(is_undo) {
                    "it would undo a value"
                } else {
                    return self.foresee(task, proposal).err().map(|pause| pause.reason);
                }
            }
            _ => return None,
        };
        Some(doubt.to_owned())
    }
}
