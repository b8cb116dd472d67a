use reverie_core::Result;
use reverie_core::checkpoint::Status;
use serde::{Deserialize, Serialize};

use super::{Holder, Told};
use crate::command::Command;
use crate::daemon::Context;

/// Record the outcome of a checkpoint that you saw to yourself, and mark its step
///
/// Example: reverie resolve 7c0897 done --note 'Reset it from the admin page'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Its id, from `checkpoints`
    pub id: String,
    /// done, failed or skipped
    #[arg(value_parser = crate::cli::by_name::<Status>)]
    pub status: Status,
    /// Kept with the outcome
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pub note: String,
    /// The exit code of what you ran
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub exit_code: Option<i32>,
    #[arg(skip)]
    pub output: String,
}

impl Command for Args {
    type Reply = Told;

    async fn run(self, cx: &Context) -> Result<Told> {
        Holder::change(cx, &self.id, |checkpoint| {
            checkpoint.resolve(self.status, self.exit_code, &self.output, self.note)
        })
        .await
    }
}
