//! Conclusions: where each is visible, and what a review may do to it.

mod citation;
mod search;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use citation::Citation;
pub use search::rank;

use crate::event::{Captured, Reviewed};
use crate::{Error, Result};

pub type RepoId = String;
pub type ConclusionId = String;

pub const MAX_CONCLUSION_CHARS: usize = 4000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conclusion {
    pub id: ConclusionId,
    pub text: String,
    pub state: State,
    pub kind: Option<String>,
    pub repo: RepoId,
    pub branch: String,
    pub files: Vec<Citation>,
    pub global: bool,
    /// It was accepted with no person known to be present.
    pub unconfirmed: bool,
    /// The event that captured it.
    #[serde(rename = "ref")]
    pub seq: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Captured,
    Accepted,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Accept,
    Reject,
    Skip,
}

/// How a decision arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Terminal,
    NoTerminal,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// The text as it will be kept, if it can be a conclusion.
pub fn check_text(text: &str) -> Result<&str> {
    match text.trim().chars().count() {
        0 => Err(Error::refused("the conclusion is empty", "reverie capture 'one claim that stands by itself'")),
        1..=MAX_CONCLUSION_CHARS => Ok(text.trim()),
        chars => Err(Error::refused(
            format!("the conclusion has {chars} characters, and the limit is {MAX_CONCLUSION_CHARS}"),
            "capture each claim by itself",
        )),
    }
}

impl Conclusion {
    pub fn new(captured: &Captured, seq: u64) -> Self {
        let Captured { conclusion: id, repo, branch, text, kind, files, global } = captured.clone();
        Self { id, text, state: State::Captured, kind, repo, branch, files, global, unconfirmed: false, seq }
    }

    /// `place` is a repo and branch, or `None` outside any enabled repo.
    pub fn is_visible_from(&self, place: Option<(&str, &str)>) -> bool {
        match self.state {
            State::Captured => place == Some((&self.repo, &self.branch)),
            State::Accepted => self.global || place.is_some_and(|(repo, _)| repo == self.repo),
            State::Rejected => false,
        }
    }

    pub fn decide(&self, decision: Decision, channel: Channel) -> Result<Reviewed> {
        let settled = match self.state {
            State::Captured => None,
            State::Accepted if self.unconfirmed => None,
            State::Accepted => Some("accepted"),
            State::Rejected => Some("rejected"),
        };
        // What a person decided, only a person may overturn.
        if let (Some(settled), Channel::NoTerminal) = (settled, channel) {
            let hint = format!("in a terminal, run: reverie review --decide {}={decision}", self.id);
            return Err(Error::refused(format!("{} is already {settled}", self.id), hint));
        }
        Ok(Reviewed { conclusion: self.id.clone(), decision, channel })
    }

    pub fn fold(&mut self, reviewed: &Reviewed) {
        (self.state, self.unconfirmed) = match reviewed.decision {
            Decision::Accept => (State::Accepted, reviewed.channel == Channel::NoTerminal),
            Decision::Reject => (State::Rejected, false),
            Decision::Skip => (self.state, self.unconfirmed),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured_on_fix(global: bool) -> Conclusion {
        let (conclusion, repo, branch, text) = ("c".into(), "repo".into(), "fix".into(), "claim".into());
        Conclusion::new(&Captured { conclusion, repo, branch, text, kind: None, files: vec![], global }, 1)
    }

    fn reach(conclusion: &Conclusion) -> [bool; 3] {
        [("repo", "fix"), ("repo", "main"), ("other", "fix")].map(|place| conclusion.is_visible_from(Some(place)))
    }

    #[test]
    fn acceptance_widens_a_conclusion_from_its_branch() {
        for global in [false, true] {
            let mut conclusion = captured_on_fix(global);
            assert_eq!(reach(&conclusion), [true, false, false]);
            conclusion.fold(&conclusion.decide(Decision::Accept, Channel::Terminal).unwrap());
            assert_eq!(reach(&conclusion), [true, true, global]);
        }
    }

    #[test]
    fn a_script_cannot_overturn_a_rejection() {
        let mut conclusion = captured_on_fix(false);
        conclusion.fold(&conclusion.decide(Decision::Reject, Channel::Terminal).unwrap());
        assert_eq!(reach(&conclusion), [false; 3]);
        assert!(conclusion.decide(Decision::Accept, Channel::NoTerminal).is_err());
    }
}
