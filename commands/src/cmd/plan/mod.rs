//! Commands for working through a plan by hand.

pub mod mark;
pub mod note;
pub mod plan_steps;
pub mod progress;
pub mod spec;

use std::fmt;

use reverie_core::Result;
use reverie_core::event::PlanLoaded;
use reverie_core::plan::Plan;
use reverie_core::variables::Variables;
use serde::Serialize;

use super::page::tidy_tabs;
use crate::command::{Command, Reply};
use crate::daemon::Context;

/// A plan as the log has it, and so already redacted.
#[derive(Serialize)]
pub struct PlanReport {
    run: String,
    test: Option<Plan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes_loaded: Option<usize>,
    /// The id of the one that a mark has just raised.
    #[serde(skip_serializing_if = "Option::is_none")]
    checkpoint: Option<String>,
    /// In text, only this step is worth repeating.
    #[serde(skip)]
    marked: Option<usize>,
    /// Where to read of that checkpoint.
    #[serde(skip)]
    hint: String,
}

impl PlanReport {
    fn current(cx: &Context) -> Result<Self> {
        let detail = cx.run(None)?;
        let (run, hint) = (detail.run.id, cx.caller.aim("see `reverie checkpoints`"));
        Ok(Self { run, test: detail.plan, notes_loaded: None, checkpoint: None, marked: None, hint })
    }

    /// A new plan starts from one tab, whatever the last one opened.
    async fn load(cx: &Context, plan: PlanLoaded) -> Result<Self> {
        let notes_loaded = Some(plan.notes.len());
        cx.page_session()?.load_plan(plan, &Variables::default()).await?;
        tidy_tabs::Args {}.run(cx).await?;
        Ok(Self { notes_loaded, ..Self::current(cx)? })
    }
}

reverie_core::texts!(PlanReport { ; run, test, notes_loaded, checkpoint, marked, hint });

impl Reply for PlanReport {}

impl fmt::Display for PlanReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(plan) = &self.test else { return Ok(()) };
        match self.marked.and_then(|step| plan.steps.get(step - 1)) {
            Some(step) => write!(f, "{step}\n{}, {} of {} done", plan.result, plan.steps_done(), plan.steps.len()),
            None => write!(f, "run {}\n{plan}", self.run),
        }?;
        self.checkpoint.iter().try_for_each(|id| write!(f, "\nraised the checkpoint {id}; {}", self.hint))
    }
}
