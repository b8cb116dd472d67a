//! Which step of its plan each event of a run belongs to.

use crate::event::{Event, Recorded};
use crate::plan::Status;

/// A stretch of a run. A step that was taken up twice has two.
pub struct Part<'a> {
    /// `None` before the plan, after its last mark, and in a run with no plan.
    pub step: Option<usize>,
    /// What was done. Marks, notes and frames are left out.
    pub events: Vec<&'a Recorded>,
}

/// What is done while a step is running is that step's. Otherwise it belongs to the next step that is marked.
pub fn parts(events: &[Recorded]) -> Vec<Part<'_>> {
    let (mut parts, mut open) = (Vec::new(), Part { step: None, events: Vec::new() });
    for recorded in events {
        match &recorded.event {
            Event::PlanLoaded(_) if !open.events.is_empty() => parts.push(open.take()),
            Event::Marked(mark) if mark.status != Status::Pending => {
                let is_repeated =
                    open.events.is_empty() && parts.last().is_some_and(|last| last.step == Some(mark.step));
                if open.step.is_some_and(|running| running != mark.step) {
                    parts.push(open.take());
                }
                if mark.status == Status::Running {
                    open.step = Some(mark.step);
                } else if !is_repeated || open.step.is_some() {
                    parts.push(Part { step: Some(mark.step), ..open.take() });
                }
            }
            Event::Acted(_) | Event::Checked(_) | Event::Paused(_) | Event::Saved(_) | Event::Routed(_) => {
                open.events.push(recorded)
            }
            Event::Legacy(legacy) if legacy.may_act() => open.events.push(recorded),
            Event::Raised(raised) if raised.source != "plan" => open.events.push(recorded),
            _ => {}
        }
    }
    parts.extend((open.step.is_some() || !open.events.is_empty()).then_some(open));
    parts
}

impl Part<'_> {
    fn take(&mut self) -> Self {
        Self { step: self.step.take(), events: std::mem::take(&mut self.events) }
    }
}
