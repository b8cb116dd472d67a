//! Summing up what a session has done since it was last summed up.

use std::sync::atomic::Ordering;

use reverie_core::Result;
use reverie_core::event::Event;
use reverie_core::text::counted;

use crate::daemon::Context;
use crate::session::Session;

const NAMED_ACTIONS: usize = 3;

/// The session's events that no recap has covered. From now on they count as covered.
pub fn take_news(cx: &Context, session: &Session) -> Result<Vec<Event>> {
    let newest = *cx.daemon.journal.newest.borrow();
    let covered = session.narrator.recapped.fetch_max(newest, Ordering::Relaxed);
    if covered >= newest {
        return Ok(Vec::new());
    }
    let seqs = cx.view(|views| views.seqs_of(&session.stream, covered + 1..=newest))?;
    Ok(cx.daemon.journal.read(&seqs)?.into_iter().map(|recorded| recorded.event).collect())
}

/// The recap by template. The note leads, as a long line is cut at its end.
pub fn sentence(news: &[Event], note: &str) -> String {
    let (mut actions, mut failures, mut checks, mut marks) = (Vec::new(), 0, Vec::new(), Vec::new());
    for event in news {
        match event {
            Event::Acted(acted) if acted.error.is_some() => failures += 1,
            Event::Acted(acted) => actions.push(acted.caption.clone().unwrap_or_else(|| acted.describe())),
            Event::Checked(checked) => checks.push(checked.passed),
            Event::Marked(marked) if !marked.status.is_open() => {
                marks.push(format!("Step {}: {}", marked.step, marked.status));
            }
            _ => {}
        }
    }
    let mut parts = Vec::new();
    if !actions.is_empty() {
        let earlier = actions.len().saturating_sub(NAMED_ACTIONS);
        let lead = if earlier > 0 { ", ending with" } else { ":" };
        parts.push(format!("{}{lead} {}", counted(actions.len(), "action"), actions[earlier..].join(", then ")));
    }
    if failures > 0 {
        parts.push(format!("{} failed", counted(failures, "action")));
    }
    if !checks.is_empty() {
        let passed = checks.iter().filter(|passed| **passed).count();
        parts.push(format!("{passed} of {} passed", counted(checks.len(), "check")));
    }
    parts.extend(marks);
    if parts.is_empty() {
        parts.push("Nothing has happened since the last recap".to_owned());
    }
    let parts = [note.trim()].into_iter().filter(|note| !note.is_empty()).chain(parts.iter().map(String::as_str));
    let stop = |part: &str| if part.ends_with(['.', '!', '?']) { part.to_owned() } else { format!("{part}.") };
    parts.map(stop).collect::<Vec<_>>().join(" ")
}
