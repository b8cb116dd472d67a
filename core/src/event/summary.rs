//! Each event on one line, for a person following a run.

use std::fmt;

use super::{Event, StopReason};
use crate::text::{clip, counted, one_line, quoted};

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = match self {
            Self::Started(started) => format!("start {} at {}", started.folder, started.url),
            Self::Stopped(stopped) => match stopped.reason {
                StopReason::Requested => "stop".to_owned(),
                StopReason::NeverStarted => "stop: the first page did not open".to_owned(),
                StopReason::BrowserExited => "stop: the browser exited".to_owned(),
                StopReason::DaemonDied => "stop: the daemon died".to_owned(),
                StopReason::Unrecorded => "stop: the log could not be written".to_owned(),
            },
            Self::PlanLoaded(plan) => format!("plan: {} ({})", plan.title, counted(plan.steps.len(), "step")),
            Self::Marked(mark) => {
                format!("STEP {} {} {}", mark.step, mark.status.to_string().to_uppercase(), mark.note)
            }
            Self::Noted(note) => format!("note: {}", note.text),
            Self::Acted(acted) => {
                let failure = acted.error.as_ref().map_or_default(|error| format!(" FAILED: {error}"));
                let caption = acted.caption.as_ref().map_or_default(|caption| format!(" ({caption})"));
                format!("{} {}{caption}{failure}", acted.by, acted.describe())
            }
            Self::Checked(checked) => {
                let checks: Vec<_> = checked.results.iter().map(|finding| finding.check.as_str()).collect();
                format!("check {}: {}", if checked.passed { "PASS" } else { "FAIL" }, checks.join("; "))
            }
            Self::ScreenshotSaved(saved) => format!("screenshot {}", saved.path),
            Self::FrameTaken(frame) if frame.leads => "frame before an action".to_owned(),
            Self::FrameTaken(frame) => format!("frame after #{}", frame.after),
            Self::Healed(healed) => format!("HEALED {} is now {}", healed.from, healed.to),
            Self::Paused(paused) => format!("pause for {} ms", paused.ms),
            Self::Saved(saved) => format!("saved {} as {}", quoted(&saved.value), saved.name),
            Self::Routed(routed) => {
                let patterns: Vec<_> = routed.routes.iter().map(|route| route.pattern.as_str()).collect();
                format!(
                    "mocked responses: {}",
                    if patterns.is_empty() { "none".to_owned() } else { patterns.join(", ") }
                )
            }
            Self::Raised(raised) => format!("CHECKPOINT {} ({}): {}", raised.checkpoint, raised.source, raised.title),
            Self::Begun(begun) => format!("running the command of {}", begun.checkpoint),
            Self::Resolved(resolved) => {
                format!("resolved {} {}: {}", resolved.checkpoint, resolved.status, resolved.note)
            }
            Self::Restricted(restricted) => restricted.to_string(),
            Self::Denied(denied) => denied.to_string(),
            Self::GoalSet(set) => format!("goal: {}", set.goal),
            Self::Suggested(suggested) => suggested.to_string(),
            Self::Declined(declined) => format!("rejected {}", declined.what),
            Self::Called(called) => called.to_string(),
            Self::Yielded(yielded) => format!("PAUSED {yielded}"),
            Self::Defect(defect) => defect.to_string(),
            Self::Said(said) => said.to_string(),
            Self::Asked(asked) => asked.to_string(),
            Self::Answered(answered) => answered.to_string(),
            Self::Legacy(legacy) => match legacy.line["event"].as_str() {
                Some(kind) => {
                    let main = ["text", "what", "outcome", "summary", "goal", "label", "reason", "paused", "url"];
                    format!("{kind} {}", main.iter().find_map(|field| legacy.line[field].as_str()).unwrap_or_default())
                }
                None => format!("unreadable line: {}", legacy.line),
            },
            Self::Hidden(hidden) => {
                format!("{} {}", if hidden.hidden { "hid" } else { "unhid" }, hidden.runs.join(", "))
            }
            Self::Deleted(deleted) => format!("deleted {}", deleted.run),
            Self::Repo(news) => {
                format!("repo {} seen {}", news.id, news.sites.first().map_or("", |site| &site.git_dir))
            }
            Self::Enabled(enabled) => format!("memory on for repo {}", enabled.repo),
            Self::Disabled(disabled) => format!("memory off for repo {}", disabled.repo),
            Self::Captured(captured) => {
                let revises = captured.revises.as_ref().map_or_default(|old| format!(" to revise {old}"));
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
