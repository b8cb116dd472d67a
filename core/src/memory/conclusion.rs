//! One conclusion: where it is served, and what a review may do to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Captured, Channel, Citation, ConclusionId, Decision, Edited, Reviewed, clean};
use crate::event::{Event, Recorded};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Conclusion {
    pub id: ConclusionId,
    /// Its place in `Memory::repos`. The two below are places in `Memory::conclusions`.
    pub repo: usize,
    pub revises: Option<usize>,
    pub superseded_by: Option<usize>,
    pub kind: Option<String>,
    /// Each branch that it was captured on, and when.
    pub branches: Vec<(String, i64)>,
    pub files: Vec<Citation>,
    pub now: Standing,
    /// The events that made it what it is, starting with its capture.
    pub events: Vec<Trace>,
    /// What `undo` goes back to.
    earlier: Vec<Standing>,
}

/// All that a review can change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub text: String,
    pub state: State,
    pub global: bool,
    /// It came to this with no person known to be present.
    pub unconfirmed: bool,
    /// What an import had decided instead, while that waits for review.
    pub conflict: Option<String>,
    /// The event that accepted it. Of a conclusion and its revisions, the last to be accepted is served.
    pub(super) accepted_at: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    pub seq: u64,
    pub id: u128,
    /// Whether it changed the conclusion's standing.
    pub(super) decides: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Captured,
    Accepted,
    Rejected,
    Retired,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a caller is: a place in `Memory::repos`, if it is a known repo, and a branch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Viewpoint<'a> {
    pub repo: Option<usize>,
    pub branch: &'a str,
}

impl Conclusion {
    pub(super) fn new(captured: &Captured, repo: usize, revises: Option<usize>, time_ms: i64) -> Self {
        let Captured { conclusion: id, branch, text, kind, files, global, .. } = captured.clone();
        let (now, branches) = (Standing { text, global, ..Standing::default() }, vec![(branch, time_ms)]);
        Self { id, repo, revises, superseded_by: None, kind, branches, files, now, events: vec![], earlier: vec![] }
    }

    /// Whether it is served anywhere.
    pub fn is_live(&self) -> bool {
        matches!(self.now.state, State::Captured | State::Accepted) && self.superseded_by.is_none()
    }

    pub fn is_candidate(&self) -> bool {
        self.now.state == State::Captured && self.superseded_by.is_none()
    }

    pub fn needs_confirming(&self) -> bool {
        self.now.state != State::Captured && self.now.unconfirmed && self.superseded_by.is_none()
    }

    pub fn is_on(&self, branch: &str) -> bool {
        self.branches.iter().any(|(name, _)| name == branch)
    }

    /// Whether it is of this repo, or was decided for all.
    pub fn bears_on(&self, repo: Option<usize>) -> bool {
        (Some(self.repo) == repo || (self.now.global && self.now.state != State::Captured))
            && self.superseded_by.is_none()
    }

    pub fn is_served_at(&self, view: Viewpoint) -> bool {
        let in_repo = view.repo == Some(self.repo);
        self.is_live()
            && match self.now.state {
                State::Accepted => in_repo || self.now.global,
                _ => in_repo && self.is_on(view.branch),
            }
    }

    /// `None` if the decision would change nothing.
    pub fn decide(&self, decision: Decision, channel: Channel) -> Result<Option<Reviewed>> {
        self.check_not_superseded()?;
        let (id, now) = (&self.id, &self.now);
        let next = match decision {
            Decision::Undo => self.earlier.last().cloned(),
            decision => Some(now.after(decision, channel, 0)),
        };
        let next = next.ok_or_else(|| Error::refused(format!("{id} has no decision to undo"), self.history_hint()))?;
        let confirms = now.unconfirmed && channel != Channel::NoTerminal;
        if !matches!(decision, Decision::Skip | Decision::Undo)
            && (next.state, next.global) == (now.state, now.global)
            && !confirms
        {
            return Ok(None);
        }
        // An agent may take out of service what it finds wrong. All else that a person decided takes a person to overturn.
        let is_harmless = decision == Decision::Skip || (decision == Decision::Retire && self.is_live());
        let is_a_persons = !now.unconfirmed && (now.state != State::Captured || decision == Decision::Undo);
        if channel == Channel::NoTerminal && is_a_persons && !is_harmless {
            let hint = format!("in a terminal, run: reverie review --decide {id}={decision}");
            return Err(Error::refused(format!("{id} is {} as a person decided", now.state), hint));
        }
        Ok(Some(Reviewed { conclusion: id.clone(), decision, channel }))
    }

    pub fn edit(&self, text: &str, channel: Channel) -> Result<Option<Edited>> {
        self.check_not_superseded()?;
        let id = &self.id;
        if !(self.is_candidate() || (self.needs_confirming() && channel != Channel::NoTerminal)) {
            let hint = format!("reverie revise {id} TEXT --file PATH");
            return Err(Error::refused(format!("{id} is {}, so its words stay as they are", self.now.state), hint));
        }
        let text = clean(text)?;
        Ok((text != self.now.text).then(|| Edited { conclusion: id.clone(), text, channel }))
    }

    pub fn history_hint(&self) -> String {
        format!("reverie recall --history {}", self.id)
    }

    fn check_not_superseded(&self) -> Result<()> {
        match self.superseded_by {
            Some(_) => Err(Error::refused(format!("a revision has replaced {}", self.id), self.history_hint())),
            None => Ok(()),
        }
    }

    pub(super) fn fold(&mut self, Recorded { seq, id, time_ms, event, .. }: &Recorded) {
        self.events.push(Trace { seq: *seq, id: *id, decides: is_decision(event) });
        match event {
            Event::Repeated(repeated) => {
                if !self.is_on(&repeated.branch) {
                    self.branches.push((repeated.branch.clone(), *time_ms));
                }
                // What a person accepted rests on the code that they saw.
                if self.now.state == State::Captured {
                    self.now.global |= repeated.global;
                    self.files.retain(|old| !repeated.files.iter().any(|new| new.renews(old)));
                    self.files.extend_from_slice(&repeated.files);
                }
            }
            Event::Moved(moved) => {
                let renamed = self.branches.iter_mut().filter(|(name, _)| *name == moved.from);
                renamed.for_each(|(name, _)| name.clone_from(&moved.to));
            }
            Event::Reviewed(reviewed) => match reviewed.decision {
                Decision::Skip => {}
                Decision::Undo => self.now = self.earlier.pop().unwrap_or_else(|| self.now.clone()),
                decision => self.change(self.now.after(decision, reviewed.channel, *seq)),
            },
            Event::Edited(edited) => {
                let unconfirmed = self.now.unconfirmed || edited.channel == Channel::NoTerminal;
                self.change(Standing { text: edited.text.clone(), unconfirmed, ..self.now.clone() });
            }
            Event::Reconciled(reconciled) if reconciled.conflict.is_some() => {
                let (text, conflict) = (self.now.text.clone(), reconciled.conflict.clone());
                self.change(Standing { text, conflict, global: self.now.global, ..Standing::default() });
            }
            _ => {}
        }
    }

    fn change(&mut self, next: Standing) {
        self.earlier.push(std::mem::replace(&mut self.now, next));
    }
}

pub(super) fn is_decision(event: &Event) -> bool {
    match event {
        Event::Reviewed(reviewed) => reviewed.decision != Decision::Skip,
        Event::Reconciled(reconciled) => reconciled.conflict.is_some(),
        event => matches!(event, Event::Edited(_)),
    }
}

impl Standing {
    fn after(&self, decision: Decision, channel: Channel, seq: u64) -> Self {
        let (state, accepted_at) = match decision {
            Decision::Accept | Decision::Global | Decision::Local => (State::Accepted, Some(seq)),
            Decision::Reject => (State::Rejected, None),
            // A retired revision does not bring back the wording that it replaced.
            Decision::Retire => (State::Retired, self.accepted_at),
            Decision::Skip | Decision::Undo => return self.clone(),
        };
        let global = decision == Decision::Global || (self.global && decision != Decision::Local);
        let (text, unconfirmed) = (self.text.clone(), channel == Channel::NoTerminal);
        Self { text, state, global, unconfirmed, conflict: None, accepted_at }
    }
}
