use reverie_core::checkpoint::{self, Raised};
use reverie_core::event::Event;
use reverie_core::plan::Status;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::PlanReport;
use crate::command::Command;
use crate::daemon::Context;

/// Set the status of a step of the plan
///
/// Setting an [admin] step to running raises its checkpoint.
///
/// Example: reverie mark 2 pass --note 'The banner is shown'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The step's number, from 1
    step: usize,
    /// pending, running, pass, fail, blocked or skipped
    #[arg(value_parser = crate::cli::by_name::<Status>)]
    status: Status,
    /// Kept with the status
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    note: String,
}

impl Command for Args {
    type Reply = PlanReport;

    async fn run(self, cx: &Context) -> Result<PlanReport> {
        let session = cx.session()?;
        let _turn = session.plan_turn.lock().await;
        let plan =
            cx.run(None)?.plan.ok_or_else(|| Error::refused("the session has no plan", "reverie spec <FILE>"))?;
        let (mark, step) = (plan.decide_mark(self.step, self.status, self.note)?, &plan.steps[self.step - 1]);
        let is_raised = cx
            .run(None)?
            .checkpoints
            .iter()
            .any(|each| each.step == Some(step.n) && each.status == checkpoint::Status::Pending);
        let raised = (step.admin && self.status == Status::Running && !is_raised)
            .then(|| Raised::of_step(fastrand::u32(..), step));
        session.record_all(raised.clone().map(Event::from).into_iter().chain([mark.into()]).collect()).await?;
        Ok(PlanReport {
            marked: Some(self.step),
            checkpoint: raised.map(|raised| raised.checkpoint),
            ..PlanReport::current(cx)?
        })
    }
}
