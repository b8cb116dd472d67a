//! Where two runs part. Origins, ids and times do not count as differences.

use reverie_core::event::{Event, Recorded};
use reverie_core::page::{Action, Fingerprint};
use reverie_core::plan::Status;
use reverie_core::recording::{Origin, parts};
use reverie_core::text::quoted;
use serde::Serialize;

/// One thing that a run did, and what came of it.
#[derive(Clone, Serialize)]
pub struct Moment {
    #[serde(rename = "ref")]
    pub seq: u64,
    /// The step of the plan, if the run has one.
    pub step: Option<usize>,
    pub did: String,
    pub outcome: String,
    /// What a failed check saw.
    pub seen: Option<String>,
}

pub fn moments(events: &[Recorded], start_url: &str) -> Vec<Moment> {
    let (origin, mut moments) = (Origin::of(start_url), Vec::new());
    for part in parts(events) {
        for Recorded { seq, event, .. } in part.events {
            let (did, outcome, seen) = match event {
                Event::Acted(acted) => {
                    let action = match &acted.action {
                        Action::Goto { url } => Action::Goto { url: origin.shape(url) },
                        action => action.clone(),
                    };
                    let targets: Vec<_> =
                        acted.targets.iter().map(|target| Fingerprint::pared(target.clone()).to_string()).collect();
                    let mut outcome = Vec::from_iter(acted.error.iter().map(|error| format!("failed: {error}")));
                    if let Some(effect) = &acted.effect {
                        outcome.extend(effect.page_changed.then(|| format!("page {}", origin.shape(&effect.url))));
                        outcome.extend(
                            effect.http_status.filter(|status| *status >= 400).map(|status| format!("HTTP {status}")),
                        );
                        outcome
                            .extend(effect.dialog.iter().map(|dialog| format!("dialog {}", quoted(&dialog.message))));
                    }
                    (action.describe(&targets), outcome.join(", "), None)
                }
                Event::Checked(checked) => {
                    let checks: Vec<_> = checked.results.iter().map(|result| result.check.as_str()).collect();
                    let seen = checked.results.iter().find_map(|result| result.seen.clone());
                    (
                        format!("check {}", checks.join("; ")),
                        if checked.passed { "pass" } else { "fail" }.to_owned(),
                        seen,
                    )
                }
                Event::Saved(saved) => (format!("save {}", saved.name), String::new(), None),
                Event::Raised(raised) => (format!("checkpoint {}", raised.title), String::new(), None),
                event => (event.to_string(), String::new(), None),
            };
            moments.push(Moment { seq: *seq, step: part.step, did, outcome, seen });
        }
    }
    // A step that stops for want of its control leaves nothing but its mark.
    for Recorded { seq, event, .. } in events {
        if let Event::Marked(mark) = event
            && matches!(mark.status, Status::Fail | Status::Blocked)
        {
            moments.push(Moment {
                seq: *seq,
                step: Some(mark.step),
                did: "stop the step".to_owned(),
                outcome: mark.status.to_string(),
                seen: Some(mark.note.clone()),
            });
        }
    }
    moments.sort_by_key(|moment| moment.seq);
    moments
}

/// How many moments the two share, unless that is all of both.
pub fn parting(a: &[Moment], b: &[Moment]) -> Option<usize> {
    let shared =
        a.iter().zip(b).take_while(|(a, b)| (&a.did, &a.outcome, &a.seen) == (&b.did, &b.outcome, &b.seen)).count();
    (shared < a.len().max(b.len())).then_some(shared)
}
