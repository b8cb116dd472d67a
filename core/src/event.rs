//! Everything that can happen. These types are the stored shapes: changing one means a new version of its kind.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::memory::{
    Captured, ConclusionId, Disabled, Edited, Enabled, Exported, Forgotten, Imported, Moved, Reconciled, Repeated,
    Repo, Reviewed, WasReset,
};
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

/// An event apart from any log, as an export carries it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: u128,
    pub time_ms: i64,
    pub event: Event,
}

impl From<Recorded> for Entry {
    fn from(Recorded { id, time_ms, event, .. }: Recorded) -> Self {
        Self { id, time_ms, event }
    }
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
    "repo" 1 => Repo,
    "enable" 1 => Enabled,
    "disable" 1 => Disabled,
    "capture" 1 => Captured,
    "repeat" 1 => Repeated,
    "move" 1 => Moved,
    "review" 1 => Reviewed,
    "edit" 1 => Edited,
    "reconcile" 1 => Reconciled,
    "forget" 1 => Forgotten,
    "export" 1 => Exported,
    "import" 1 => Imported,
    "reset" 1 => WasReset,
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
crate::texts!(Gap { ; why });

macro_rules! about_a_conclusion {
    ($($name:ident),*) => {
        impl Event {
            /// The conclusion that the event belongs to, and is erased and exported with.
            pub fn conclusion(&self) -> Option<&ConclusionId> {
                match self { $(Self::$name(event) => Some(&event.conclusion),)* _ => None }
            }

            pub(crate) fn set_conclusion(&mut self, id: ConclusionId) {
                match self { $(Self::$name(event) => event.conclusion = id,)* _ => {} }
            }
        }
    };
}
about_a_conclusion!(Captured, Repeated, Moved, Reviewed, Edited, Reconciled);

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
            Self::Repo(news) => {
                format!("repo {} seen {}", news.id, news.sites.first().map_or("", |site| &site.git_dir))
            }
            Self::Enabled(enabled) => format!("memory on for repo {}", enabled.repo),
            Self::Disabled(disabled) => format!("memory off for repo {}", disabled.repo),
            Self::Captured(captured) => {
                let revises = captured.revises.as_ref().map(|old| format!(" to revise {old}")).unwrap_or_default();
                format!("captured {} on {}{revises}: {}", captured.conclusion, captured.branch, captured.text)
            }
            Self::Repeated(repeated) => format!("captured {} again on {}", repeated.conclusion, repeated.branch),
            Self::Moved(moved) => {
                format!("moved {} with its branch, from {} to {}", moved.conclusion, moved.from, moved.to)
            }
            Self::Reviewed(review) => format!("review {}: {}, {}", review.conclusion, review.decision, review.channel),
            Self::Edited(edited) => format!("edited {} {}: {}", edited.conclusion, edited.channel, edited.text),
            Self::Reconciled(met) => {
                format!("{}: {}", met.conclusion, met.conflict.as_deref().unwrap_or("an import agrees"))
            }
            Self::Forgotten(forgotten) => format!("forgot {}", forgotten.conclusions.join(", ")),
            Self::Exported(exported) => format!("exported memory to {}", exported.path),
            Self::Imported(imported) => format!("imported {}", imported.path),
            Self::WasReset(reset) => format!("reset memory, after a backup to {}", reset.backup),
            Self::Gap(gap) => format!("({})", gap.why),
        };
        f.write_str(&clip(&one_line(&line), 400))
    }
}
