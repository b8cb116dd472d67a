use std::fmt;

use reverie_core::Result;
use reverie_projections::EventLine;
use serde::{Deserialize, Serialize};

use super::events::Source;
use crate::command::{Command, Reply, lines};
use crate::daemon::Context;

/// List the actions of the run so far
///
/// Example: reverie history --run last
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A past run, by id or `last`, in place of the session's
    #[arg(long)]
    run: Option<String>,
}

#[derive(Serialize)]
pub struct History {
    history: Vec<EventLine>,
}

impl Command for Args {
    type Reply = History;

    async fn run(self, cx: &Context) -> Result<History> {
        let mut history = Source::of_run(&cx.run(self.run.as_deref())?).after(cx, 0, usize::MAX)?.events;
        history.retain(|event| event.kind == "act");
        Ok(History { history })
    }
}

reverie_core::texts!(History { ; history });

impl Reply for History {}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        lines(f, &self.history, "no actions yet")
    }
}
