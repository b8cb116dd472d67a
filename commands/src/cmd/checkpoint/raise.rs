use reverie_core::checkpoint::Raised;
use reverie_core::plan::Status;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Holder, Told};
use crate::command::Command;
use crate::daemon::Context;

/// Record that the run needs something done in a terminal; nothing is run until `exec`
///
/// Example: reverie checkpoint 'Reset the database' --command 'make db-reset' --step 2
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What it is for
    title: String,
    /// The shell command that does it
    #[arg(long, allow_hyphen_values = true)]
    command: Option<String>,
    /// The step of the plan that its outcome decides
    #[arg(long, value_name = "N")]
    step: Option<usize>,
}

impl Command for Args {
    type Reply = Told;

    async fn run(self, cx: &Context) -> Result<Told> {
        let session = cx.session()?;
        if self.title.trim().is_empty() {
            return Err(Error::refused("the checkpoint has no title", "reverie checkpoint 'Reset the database'"));
        }
        if let Some(step) = self.step {
            let plan =
                cx.run(None)?.plan.ok_or_else(|| Error::refused("the session has no plan", "leave out --step"))?;
            plan.decide_mark(step, Status::Running, String::new())?;
        }
        let raised = Raised::new(fastrand::u32(..), &self.title, self.command, self.step, "orchestrator");
        session.record(raised.clone()).await?;
        Ok(Told { checkpoint: Holder::of(cx)?.find(&raised.checkpoint)?.clone() })
    }
}
