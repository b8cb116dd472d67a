//! The stored shapes of what happens in a session.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::page::{Action, Condition, Effect, Finding, Fingerprint, Mock, Rect, Source, Traffic};
use crate::plan::Status;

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
    #[serde(default)]
    pub setup: Setup,
    /// The folder that holds its run folder, if that is not the project's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trail_dir: Option<String>,
    /// The digest of the trail that it was imported from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<String>,
}

/// What a replay must set up as the run had it. Credentials are never among it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogs: Option<String>,
    /// The file of cookies and storage that it started with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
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
    /// Recorded late, for a session that ended while the log could not be written.
    Unrecorded,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanLoaded {
    pub title: String,
    pub spec_id: Option<String>,
    pub source: Option<String>,
    /// As written, with `[admin]`, backticks and `${NAME}` kept.
    pub steps: Vec<String>,
    pub notes: Vec<String>,
    /// How many of the last steps run even after a failure.
    #[serde(default)]
    pub teardown: usize,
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
    Replay,
    /// A decision model, the stronger one that overrules it, and the one that works through a plan.
    Decision,
    Escalation,
    Pilot,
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
    /// What it typed is a secret.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// If it was given a time of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub conditions: Vec<Condition>,
    pub results: Vec<Finding>,
    pub passed: bool,
    pub by: Actor,
    pub url: String,
    /// If it named one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
}

/// A replay took a reworded control for the one that was recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Healed {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paused {
    pub ms: u64,
}

/// Text of the page became a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub name: String,
    pub source: Source,
    pub value: String,
}

/// All the made-up responses that hold from now on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routed {
    pub routes: Vec<Mock>,
}

/// A line of an imported trail that has no kind of its own here, or that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Legacy {
    /// The text itself if it is not JSON.
    pub line: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hidden {
    /// A project, or another folder of runs.
    pub root: String,
    pub runs: Vec<String>,
    pub hidden: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deleted {
    pub run: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreenshotSaved {
    pub path: String,
}

/// How the page looked after an event, or before an action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameTaken {
    /// 0 is the event just before this one.
    pub after: u64,
    /// The hash of a JPEG in the blob store. In a trail that has not been imported, its path in the run's folder.
    pub blob: String,
    /// It is the page as the action that comes next found it, and `after` means nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub leads: bool,
    /// Where that action's target is, in fractions of the picture's width and height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Rect>,
}

/// Stands where the log itself has something to say: an erased or lost event, or the erasure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub why: String,
    /// The kind of an erased event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

crate::texts!(Started { url; session, project, folder, engine, headless, utc_offset_seconds, setup, trail_dir, imported });
crate::texts!(Stopped { ; reason });
crate::texts!(PlanLoaded { title, spec_id, steps, notes; source, teardown });
crate::texts!(Marked { note; step, status });
crate::texts!(Noted { text });
crate::texts!(Acted { action, caption, url, targets, effect, traffic, error; by, tab, target_box, input_sent, secret, timeout_ms });
crate::texts!(Checked { conditions, results, url; passed, by, tab, timeout_ms });
crate::texts!(ScreenshotSaved { ; path });
crate::texts!(FrameTaken { ; after, blob, leads, mark });
crate::texts!(Gap { ; why, was });
crate::texts!(Healed { from, to });
crate::texts!(Paused { ; ms });
crate::texts!(Saved { source, value; name });
crate::texts!(Routed { routes });
crate::texts!(Legacy { line });
crate::texts!(Hidden { ; root, runs, hidden });
crate::texts!(Deleted { ; run });

impl FrameTaken {
    /// Where the run's folder has it. `seq` is this event's own.
    pub fn file(&self, seq: u64) -> String {
        // A trail may come from anyone, and must not name a file outside its folder.
        match self.blob.strip_prefix("frames/").is_some_and(|name| !name.contains('/') && name.ends_with(".jpg")) {
            true => self.blob.clone(),
            false if self.leads => format!("frames/{:06}-before.jpg", seq + 1),
            false => format!("frames/{:06}.jpg", if self.after == 0 { seq - 1 } else { self.after }),
        }
    }
}

impl Legacy {
    /// Whether it may have changed the page.
    pub fn may_act(&self) -> bool {
        let is_idle = ["wait", "scroll"].iter().any(|kind| self.line["kind"] == *kind);
        let kinds = ["act", "close_tab", "dialog", "follow_tab", "open_tab", "switch"];
        self.line["event"].as_str().is_none_or(|kind| kinds.contains(&kind) && !is_idle)
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_lies_in_its_runs_folder() {
        let file = |blob: &str| FrameTaken { blob: blob.into(), ..FrameTaken::default() }.file(8);
        assert_eq!(file("frames/first.jpg"), "frames/first.jpg");
        assert_eq!(file("frames/../../photo.jpg"), "frames/000007.jpg");
    }
}
