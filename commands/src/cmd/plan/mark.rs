use reverie_core::plan::Status;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::PlanReport;
use crate::command::Command;
use crate::daemon::Context;

/// Set the status of a step of the plan
///
/// Example: reverie mark 2 pass --note 'The banner is shown'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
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
        session.record(plan.decide_mark(self.step, self.status, self.note)?).await?;
        Ok(PlanReport { marked: Some(self.step), ..PlanReport::current(cx)? })
    }
}
