use reverie_core::Result;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Done};
use crate::daemon::Context;

/// Turn memory off for this git repo: nothing is captured or served here, and nothing is lost
///
/// Example: reverie disable
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        super::enable::switch(cx, false)
    }
}
