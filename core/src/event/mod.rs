//! Everything that can happen. The types of the kinds are stored shapes: changing one means a new version of its kind.

mod decision;
mod narration;
mod policy;
mod session;
mod summary;

pub use decision::*;
pub use narration::*;
pub use policy::*;
use serde::Serialize;
pub use session::*;

use crate::checkpoint::{Begun, Raised, Resolved};
use crate::memory::{
    Captured, ConclusionId, Disabled, Edited, Enabled, Exported, Forgotten, Imported, Moved, Reconciled, Repeated,
    Repo, Reviewed, WasReset,
};
use crate::text::Texts;

/// The stream of all memory events. Each session has a stream of its own.
pub const MEMORY_STREAM: &str = "memory";
/// The stream of what is done to lists of runs.
pub const RUNS_STREAM: &str = "runs";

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
            pub const KINDS: &[&str] = &[$($kind),*];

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
    "heal" 1 => Healed,
    "pause" 1 => Paused,
    "save" 1 => Saved,
    "route" 1 => Routed,
    "policy" 1 => Restricted,
    "denied" 1 => Denied,
    "checkpoint" 1 => Raised,
    "exec" 1 => Begun,
    "resolve" 1 => Resolved,
    "goal" 1 => GoalSet,
    "suggest" 1 => Suggested,
    "reject" 1 => Declined,
    "call" 1 => Called,
    "yield" 1 => Yielded,
    "finding" 1 => Defect,
    "say" 1 => Said,
    "ask" 1 => Asked,
    "answer" 1 => Answered,
    "legacy" 1 => Legacy,
    "hide" 1 => Hidden,
    "delete" 1 => Deleted,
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
