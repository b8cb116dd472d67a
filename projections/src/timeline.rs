//! A run's events as the rows of its timeline: what a viewer shows of each, and no more.

use reverie_core::event::{Acted, Actor, Event, Recorded};
use reverie_core::page::{Finding, Rect, Traffic};
use reverie_core::plan::Status;
use reverie_core::text::clip;
use serde::Serialize;

const MAX_EFFECT_CHARS: usize = 1200;

#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(rename = "ref")]
    pub seq: u64,
    pub ms: i64,
    pub kind: &'static str,
    pub text: String,
    #[serde(flatten)]
    pub more: More,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum More {
    Action {
        by: Actor,
        tab: u32,
        url: String,
        caption: Option<String>,
        error: Option<String>,
        /// Where the tab was afterwards.
        url_after: Option<String>,
        /// What followed, a line for each thing.
        effect: String,
        #[serde(flatten)]
        traffic: Traffic,
    },
    Check {
        by: Actor,
        url: String,
        passed: bool,
        results: Vec<Finding>,
    },
    Frame {
        blob: String,
        after: u64,
        leads: bool,
        mark: Option<Rect>,
    },
    Mark {
        step: usize,
        status: Status,
    },
    Suggestion {
        by: Actor,
        confidence: f64,
        reason: String,
        escalated: Option<String>,
    },
    Nothing {},
}

impl Row {
    pub fn new(recorded: &Recorded) -> Self {
        let plain = |text: &str| (text.to_owned(), More::Nothing {});
        let (text, more) = match &recorded.event {
            Event::Acted(acted) => (acted.describe(), More::of_action(acted)),
            Event::Checked(checked) => {
                let checks: Vec<_> = checked.results.iter().map(|finding| finding.check.as_str()).collect();
                let (url, results) = (checked.url.clone(), checked.results.clone());
                (checks.join("; "), More::Check { by: checked.by, url, passed: checked.passed, results })
            }
            Event::FrameTaken(frame) => {
                let (blob, after, leads, mark) = (frame.blob.clone(), frame.after, frame.leads, frame.mark);
                (String::new(), More::Frame { blob, after, leads, mark })
            }
            Event::Marked(mark) => (mark.note.clone(), More::Mark { step: mark.step, status: mark.status }),
            Event::Suggested(told) => {
                let (reason, escalated) = (told.reason.clone(), told.escalated.clone());
                (told.what.clone(), More::Suggestion { by: told.layer, confidence: told.confidence, reason, escalated })
            }
            Event::Started(started) => plain(&format!("start at {}", started.url)),
            Event::Healed(healed) => plain(&format!("{} is now {}", healed.from, healed.to)),
            Event::Raised(raised) => plain(&format!("checkpoint: {}", raised.title)),
            Event::Yielded(yielded) => plain(&format!("paused, {yielded}")),
            Event::Said(said) => plain(&said.text),
            Event::Asked(asked) => plain(&asked.question),
            Event::Noted(noted) => plain(&noted.text),
            // A report travels, and the folders of this machine have no place in it.
            Event::ScreenshotSaved(saved) => {
                plain(&format!("saved {}", saved.path.rsplit('/').next().unwrap_or_default()))
            }
            event => plain(&event.to_string()),
        };
        Self { seq: recorded.seq, ms: recorded.time_ms, kind: recorded.event.kind().0, text, more }
    }
}

impl More {
    fn of_action(acted: &Acted) -> Self {
        let effect = acted.effect.as_ref();
        Self::Action {
            by: acted.by,
            tab: acted.tab,
            url: acted.url.clone(),
            caption: acted.caption.clone(),
            error: acted.error.clone(),
            url_after: effect.map(|effect| effect.url.clone()),
            effect: effect.map_or_default(|effect| clip(effect.to_string().trim(), MAX_EFFECT_CHARS)),
            traffic: acted.traffic.clone(),
        }
    }
}
