//! Making a proposed move, and the loop of them.

use std::time::Duration;

use reverie_core::event::{Actor, Stop};
use reverie_core::page::{Action, Condition, Query};
use tokio::time::Instant;

use super::by_builtin::Builtin;
use super::fence::{Fence, stray_address};
use super::task::DidKind;
use super::{Did, Driver, Engine, Next, Part, Pause, Proposal, Task};
use crate::{Page, builtin, common};

/// This many actions in a row that change nothing, or that are the same, end the loop.
const STUCK_AFTER: usize = 3;
const WAIT: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct Limits {
    /// Actions, not counting checks.
    pub steps: usize,
    pub min_confidence: f64,
}

impl<P: Page> Driver<'_, P> {
    /// Brings the mandate up to date with the task's words, unless a model wrote those.
    pub async fn take_bearings(&mut self, task: &mut Task) -> Result<(), Pause> {
        self.may_go_on()?;
        if task.mandate.began_at.is_empty() {
            task.mandate.began_at = self.page.situation().await?.url;
        }
        if !task.is_from_model {
            task.mandate.words = self.masked(&format!("{}\n{}", task.goal, task.hints.join("\n")));
            task.mandate.values = task.fills.iter().map(|(_, value)| self.masked(value)).collect();
        }
        Ok(())
    }

    /// Goes on until the task is done, which is `Ok`.
    pub async fn run(&mut self, task: &mut Task, limits: &Limits) -> Result<(), Pause> {
        let (before, was_reached) = (task.history.len(), self.has_reached(&task.until).await?);
        loop {
            self.take_bearings(task).await?;
            let taken: Vec<_> = task.history[before..].iter().filter(|did| did.kind != DidKind::Check).collect();
            // Only a model's search is cut short. What the words spell out is all done.
            let is_searching =
                matches!(task.parts.front(), Some(Part::Loose(_))) && task.parts.iter().skip(1).all(Part::is_check);
            if is_searching && !was_reached && !taken.is_empty() && self.has_reached(&task.until).await? {
                task.parts.pop_front();
            }
            if task.parts.is_empty() {
                return self.finish(task).await;
            }
            let is_spent = taken.len() >= limits.steps && !task.parts[0].is_check();
            let spent =
                Pause::new(Stop::Budget, format!("it took {}", reverie_core::text::counted(taken.len(), "step")));
            let last = &taken[taken.len().saturating_sub(STUCK_AFTER)..];
            let by_model = last.len() == STUCK_AFTER
                && last.iter().all(|did| did.by != Actor::Builtin && did.kind != DidKind::Wait);
            if by_model && (last.iter().all(|did| !did.page_changed) || last.iter().all(|did| did.what == last[0].what))
            {
                return Err(Pause::new(Stop::Stuck, format!("{STUCK_AFTER} actions in a row got nowhere")));
            }
            // What builtin is sure of needs no suggestion first, which would find each control twice.
            if self.is_for_builtin(task) && matches!(task.parts[0], Part::Clause(_)) && task.declined.is_empty() {
                if is_spent {
                    return Err(spent);
                }
                task.pending = None;
                let count = task.history.len();
                match self.make(task, Proposal::new(Next::Clause, Actor::Builtin, 1.0, String::new())).await {
                    Err(pause) if !task.history[count..].iter().any(|did| did.failed) => self.hand_over(task, pause)?,
                    outcome => outcome?,
                }
                continue;
            }
            let proposal = self.suggest(task).await?;
            self.foresee(task, &proposal)?;
            proposal.require(limits.min_confidence)?;
            if is_spent && !matches!(proposal.next, Next::Done) {
                return Err(spent);
            }
            self.accept(task).await?;
        }
    }

    async fn has_reached(&mut self, until: &[Condition]) -> Result<bool, Pause> {
        if until.is_empty() || self.page.situation().await?.dialog.is_some() {
            return Ok(false);
        }
        self.holds_now(until).await
    }

    /// Unlike a check, this neither waits nor is recorded.
    pub async fn holds_now(&mut self, conditions: &[Condition]) -> Result<bool, Pause> {
        let reading = self.page.read(&Query::text()).await?;
        Ok(self
            .page
            .variables()
            .expand(&conditions.to_vec())
            .iter()
            .all(|condition| matches!(reverie_core::page::judge(condition, &reading), Ok(None))))
    }

    /// In a spec, the next step may be the one that answers a dialog or expects an error.
    async fn finish(&mut self, task: &Task) -> Result<(), Pause> {
        if let Some(dialog) = self.page.situation().await?.dialog.filter(|_| !task.is_strict) {
            return Err(Pause::new(Stop::Dialog, dialog.to_string()));
        } else if !task.until.is_empty() {
            return Ok(common::check(self.page, task.until.clone(), None).await??);
        }
        if task.has_pressed_in_place
            && !task.is_strict
            && let Some(field) = self
                .page
                .read(&Query::controls())
                .await?
                .controls
                .iter()
                .find(|field| field.invalid && !field.behind_modal)
        {
            return Err(Pause::new(Stop::Unsure, format!("the form may not have been sent: {field} is invalid")));
        }
        Ok(())
    }

    /// Stops where the mandate would, so that nobody is asked to accept what cannot be done.
    pub fn foresee(&self, task: &Task, proposal: &Proposal) -> Result<(), Pause> {
        let Next::Act(action, targets) = &proposal.next else { return Ok(()) };
        Ok(super::fence::judge(self.page, &mut task.mandate.clone(), action, targets)?)
    }

    /// Makes the pending move, if the page still calls for it.
    pub async fn accept(&mut self, task: &mut Task) -> Result<(), Pause> {
        let proposal = task.pending.take().ok_or_else(|| Pause::new(Stop::Unsure, "no suggestion is pending"))?;
        self.take_bearings(task).await?;
        if matches!(proposal.next, Next::Clause) && Builtin.propose(self, task).await?.told.what != proposal.told.what {
            return Err(Pause::new(Stop::Unsure, "the page has changed since the suggestion"));
        }
        self.make(task, proposal).await
    }

    /// The one place where an engine's move reaches the page.
    pub async fn make(&mut self, task: &mut Task, Proposal { next, told }: Proposal) -> Result<(), Pause> {
        let (began, is_by_model) = (Instant::now(), told.layer != Actor::Builtin || task.is_from_model);
        let kind = match &next {
            Next::Clause if task.parts.front().is_some_and(Part::is_check) => DidKind::Check,
            Next::Wait => DidKind::Wait,
            Next::Act(Action::Fill { .. }, targets) => DidKind::filling(targets),
            _ => DidKind::Other,
        };
        self.page.act_as(told.layer);
        let mut fence = Fence::new(self.page, is_by_model.then_some(&mut task.mandate));
        let outcome = match (&next, task.parts.front()) {
            (Next::Clause, Some(Part::Clause(clause))) => {
                builtin::carry_out(&mut fence, clause, self.patience).await.map_err(Pause::from)
            }
            (Next::Act(action, targets), _) => match fence.act(action.clone(), targets.clone()).await {
                Ok(effect) if !effect.tabs.is_empty() => {
                    fence.act(Action::SwitchTab { tab: None }, Vec::new()).await.map(drop).map_err(Pause::from)
                }
                outcome => outcome.map(drop).map_err(Pause::from),
            },
            (Next::Wait, _) => common::pause(&mut fence, WAIT).await.map_err(Pause::from),
            (Next::Blocked, _) => {
                return Err(Pause::new(Stop::Blocked, format!("the model sees no way on. {}", told.reason).trim_end()));
            }
            (Next::Admin, _) => return Err(Pause::new(Stop::Admin, told.reason)),
            (Next::Done | Next::Clause, _) => Ok(()),
        };
        let Fence { asked, refusal, has_changed, has_failed, effect, has_pressed, .. } = fence;
        if let Some(effect) = &effect {
            task.has_pressed_in_place = has_pressed && !effect.page_changed && effect.removed == 0;
        }
        task.effect = effect.or(task.effect.take());
        if let Some(refusal) = refusal {
            return Err(refusal.into());
        }
        if outcome.is_ok() || !asked.is_empty() {
            let what = if asked.is_empty() && matches!(next, Next::Clause) {
                task.parts[0].text().to_owned()
            } else if asked.is_empty() {
                told.what
            } else {
                asked.join(", ")
            };
            let ms = began.elapsed().as_millis() as u64;
            task.history.push(Did {
                what,
                by: told.layer,
                confidence: told.confidence,
                ms,
                page_changed: has_changed,
                failed: has_failed,
                kind,
            });
        }
        outcome?;
        if matches!(next, Next::Clause | Next::Done) {
            task.relied_on_model |= told.layer != Actor::Builtin;
            task.parts.pop_front();
            return Ok(());
        }
        // The fence holds back the next action. This stops a model from being shown the page before that.
        if let Some(url) = stray_address(self.page, &task.mandate).await? {
            return Err(Pause::new(Stop::LeftSite, format!("the page went to {url}")));
        }
        Ok(())
    }
}
