//! Everything that can happen. These types are the stored shapes: changing one means a new version of its kind.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::memory::{Channel, Citation, ConclusionId, Decision, RepoId};
use crate::page::{Action, Condition, Effect, Finding, Fingerprint, Rect, Traffic};
use crate::plan::Status;
use crate::text::{Texts, clip, counted, one_line};

/// The stream of all memory events. Each session has a stream of its own.
pub const MEMORY_STREAM: &str = "memory";

/// An event, with its place in the log.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub seq: u64,
    pub id: u128,
    pub time_ms: i64,
    pub stream: String,
    pub event: Event,
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("it is a '{kind}' event of version {version}, which only a newer reverie knows")]
    Unknown { kind: String, version: u16 },
    #[error("its payload cannot be read: {0}")]
    Malformed(#[from] serde_json::Error),
}

macro_rules! events {
    ($($kind:literal $version:literal => $name:ident,)*) => {
        /// Serializes as its payload alone: the kind and version travel beside it.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Event { $($name(Box<$name>),)* }

        impl Event {
            pub fn kind(&self) -> (&'static str, u16) {
                match self { $(Self::$name(_) => ($kind, $version),)* }
            }

            pub fn decode(kind: &str, version: u16, payload: &[u8]) -> Result<Self, DecodeError> {
                match (kind, version) {
                    $(($kind, $version) => Ok(Self::$name(serde_json::from_slice(payload)?)),)*
                    _ => Err(DecodeError::Unknown { kind: kind.to_owned(), version }),
                }
            }
        }

        impl Texts for Event {
            fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
                match self { $(Self::$name(event) => event.each_text(visit),)* }
            }
        }

        $(impl From<$name> for Event {
            fn from(event: $name) -> Self {
                Self::$name(Box::new(event))
            }
        })*
    };
}

events! {
    "start" 1 => Started,
    "stop" 1 => Stopped,
    "plan" 1 => PlanLoaded,
    "mark" 1 => Marked,
    "note" 1 => Noted,
    "act" 1 => Acted,
    "check" 1 => Checked,
    "screenshot" 1 => ScreenshotSaved,
    "frame" 1 => FrameTaken,
    "enable" 1 => RepoEnabled,
    "capture" 1 => Captured,
    "review" 1 => Reviewed,
    "gap" 1 => Gap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Started {
    pub session: String,
    pub project: String,
    /// The name of the run folder, which each run's id begins with.
    pub folder: String,
    pub url: String,
    pub engine: String,
    pub headless: bool,
    pub utc_offset_seconds: i32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stopped {
    pub reason: StopReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Requested,
    NeverStarted,
    BrowserExited,
    /// Recorded by the next daemon, for a session that its predecessor never closed.
    DaemonDied,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanLoaded {
    pub title: String,
    pub spec_id: Option<String>,
    pub source: Option<String>,
    /// As written, with `[admin]`, backticks and `${NAME}` kept.
    pub steps: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marked {
    pub step: usize,
    pub status: Status,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noted {
    pub text: String,
}

/// Who chose an action or a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    /// The person or agent at the command line.
    Orchestrator,
    Builtin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acted {
    pub action: Action,
    pub by: Actor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    pub tab: u32,
    /// Where the tab was beforehand.
    pub url: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Fingerprint>,
    #[serde(default, rename = "box", skip_serializing_if = "Option::is_none")]
    pub target_box: Option<Rect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    #[serde(default)]
    pub traffic: Traffic,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// False if it failed before anything reached the page.
    pub input_sent: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub conditions: Vec<Condition>,
    pub results: Vec<Finding>,
    pub passed: bool,
    pub by: Actor,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreenshotSaved {
    pub path: String,
}

/// How the page looked after an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameTaken {
    pub after: u64,
    /// The hash of a JPEG in the blob store.
    pub blob: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepoEnabled {
    pub repo: RepoId,
    /// The git folder that all worktrees share.
    pub git_dir: String,
    /// Finds the repo again after a move or another clone. A repo with no commit has none.
    pub root_commit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub conclusion: ConclusionId,
    pub decision: Decision,
    pub channel: Channel,
}

/// Stands where the log itself has something to say: an erased or lost event, or the erasure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub why: String,
}

crate::texts!(Started { url; session, project, folder, engine, headless, utc_offset_seconds });
crate::texts!(Stopped { ; reason });
crate::texts!(PlanLoaded { title, spec_id, steps, notes; source });
crate::texts!(Marked { note; step, status });
crate::texts!(Noted { text });
crate::texts!(Acted { action, caption, url, targets, effect, traffic, error; by, tab, target_box, input_sent });
crate::texts!(Checked { conditions, results, url; passed, by });
crate::texts!(ScreenshotSaved { ; path });
crate::texts!(FrameTaken { ; after, blob });
crate::texts!(RepoEnabled { ; repo, git_dir, root_commit });
crate::texts!(Captured { text, kind; conclusion, repo, branch, files, global });
crate::texts!(Reviewed { ; conclusion, decision, channel });
crate::texts!(Gap { ; why });

impl Acted {
    pub fn describe(&self) -> String {
        self.action.describe(&self.targets.iter().map(Fingerprint::to_string).collect::<Vec<_>>())
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// One line, for a person following a run.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = match self {
            Self::Started(started) => format!("start {} at {}", started.folder, started.url),
            Self::Stopped(stopped) => match stopped.reason {
                StopReason::Requested => "stop".to_owned(),
                StopReason::NeverStarted => "stop: the first page did not open".to_owned(),
                StopReason::BrowserExited => "stop: the browser exited".to_owned(),
                StopReason::DaemonDied => "stop: the daemon died".to_owned(),
            },
            Self::PlanLoaded(plan) => format!("plan: {} ({})", plan.title, counted(plan.steps.len(), "step")),
            Self::Marked(mark) => {
                format!("STEP {} {} {}", mark.step, mark.status.to_string().to_uppercase(), mark.note)
            }
            Self::Noted(note) => format!("note: {}", note.text),
            Self::Acted(acted) => {
                let failure = acted.error.as_ref().map(|error| format!(" FAILED: {error}")).unwrap_or_default();
                let caption = acted.caption.as_ref().map(|caption| format!(" ({caption})")).unwrap_or_default();
                format!("{} {}{caption}{failure}", acted.by, acted.describe())
            }
            Self::Checked(checked) => {
                let checks: Vec<_> = checked.results.iter().map(|finding| finding.check.as_str()).collect();
                format!("check {}: {}", if checked.passed { "PASS" } else { "FAIL" }, checks.join("; "))
            }
            Self::ScreenshotSaved(saved) => format!("screenshot {}", saved.path),
            Self::FrameTaken(frame) => format!("frame after #{}", frame.after),
            Self::RepoEnabled(repo) => format!("memory enabled for {}", repo.git_dir),
            Self::Captured(captured) => format!("captured {}: {}", captured.conclusion, captured.text),
            Self::Reviewed(reviewed) => format!("review {}: {}", reviewed.conclusion, reviewed.decision),
            Self::Gap(gap) => format!("({})", gap.why),
        };
        f.write_str(&clip(&one_line(&line), 400))
    }
}
