use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::command::{Command, Done};
use crate::daemon::Context;

/// Not built yet
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, _: &Context) -> Result<Done> {
        Err(Error::refused("this is not built yet", "reverie --help"))
    }
}
