//! The stored shapes of memory's events.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Citation, ConclusionId, RepoId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enabled {
    pub repo: RepoId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disabled {
    pub repo: RepoId,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Captured {
    pub conclusion: ConclusionId,
    pub repo: RepoId,
    pub branch: String,
    pub text: String,
    #[serde(rename = "conclusion_kind")]
    pub kind: Option<String>,
    pub files: Vec<Citation>,
    /// Once accepted, it holds in every repo.
    pub global: bool,
    /// Once accepted, it takes the place of this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revises: Option<ConclusionId>,
}

/// A claim that was known came again, on another branch or with other code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeated {
    pub conclusion: ConclusionId,
    pub branch: String,
    pub files: Vec<Citation>,
    pub global: bool,
}

/// The branch of a candidate was renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moved {
    pub conclusion: ConclusionId,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub conclusion: ConclusionId,
    pub decision: Decision,
    pub channel: Channel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edited {
    pub conclusion: ConclusionId,
    pub text: String,
    pub channel: Channel,
}

/// An import brought decisions that were made without knowledge of the ones here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reconciled {
    pub conclusion: ConclusionId,
    /// The ids of those events, which count as known from now on.
    pub seen: Vec<String>,
    /// What they came to, if it differs from what was decided here. The conclusion then goes back to review.
    pub conflict: Option<String>,
}

/// All that is left of erased conclusions, so that no import brings them back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    pub conclusions: Vec<ConclusionId>,
    /// The ids of their repeats. One that an import merged is the capture of the same words under another id.
    #[serde(default)]
    pub repeats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WasReset {
    pub backup: String,
    /// `None` is every repo.
    pub repo: Option<RepoId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Accept,
    /// Accept it for every repo.
    Global,
    /// Accept it for its own repo alone.
    Local,
    Reject,
    Skip,
    Retire,
    Undo,
}

/// How a decision arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Terminal,
    NoTerminal,
    Dashboard,
    /// A form that the agent's program showed to its user.
    Elicitation,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// As it reads after a decision.
impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Terminal => "in a terminal",
            Self::NoTerminal => "with no terminal",
            Self::Dashboard => "in the dashboard",
            Self::Elicitation => "in a form of the agent's program",
        })
    }
}

crate::texts!(Enabled { ; repo });
crate::texts!(Disabled { ; repo });
crate::texts!(Captured { text, kind; conclusion, repo, branch, files, global, revises });
crate::texts!(Repeated { ; conclusion, branch, files, global });
crate::texts!(Moved { ; conclusion, from, to });
crate::texts!(Reviewed { ; conclusion, decision, channel });
crate::texts!(Edited { text; conclusion, channel });
crate::texts!(Reconciled { conflict; conclusion, seen });
crate::texts!(Forgotten { ; conclusions, repeats });
crate::texts!(Exported { ; path });
crate::texts!(Imported { ; path });
crate::texts!(WasReset { ; backup, repo });
