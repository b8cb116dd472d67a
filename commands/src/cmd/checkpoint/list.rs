use std::fmt;

use reverie_core::Result;
use reverie_core::checkpoint::Checkpoint;
use serde::{Deserialize, Serialize};

use super::Holder;
use crate::command::{Command, Reply, lines};
use crate::daemon::Context;

/// List the run's checkpoints, with their status and command; it works after a crash too
///
/// Example: reverie checkpoints
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Checkpoints {
    checkpoints: Vec<Checkpoint>,
}

impl Command for Args {
    type Reply = Checkpoints;

    async fn run(self, cx: &Context) -> Result<Checkpoints> {
        Ok(Checkpoints { checkpoints: Holder::of(cx)?.detail.checkpoints })
    }
}

reverie_core::texts!(Checkpoints { ; checkpoints });

impl Reply for Checkpoints {}

impl fmt::Display for Checkpoints {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        lines(f, &self.checkpoints, "no checkpoints")
    }
}
