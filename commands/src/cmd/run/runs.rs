use std::fmt;

use reverie_core::Result;
use reverie_core::text::{clip, one_line};
use reverie_projections::Run;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply, lines};
use crate::daemon::Context;

/// List this project's runs, each with its id, result and title
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[arg(default_value = "list", value_parser = ["list"])]
    action: String,
}

#[derive(Serialize)]
pub struct Runs {
    runs: Vec<Run>,
}

impl Command for Args {
    type Reply = Runs;

    async fn run(self, cx: &Context) -> Result<Runs> {
        Ok(Runs { runs: cx.view(|views| views.runs(&cx.project().to_string_lossy()))? })
    }
}

reverie_core::texts!(Runs { ; runs });

impl Reply for Runs {}

impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |run: &Run| format!("{:<40} {:<10} {}", run.id, run.result, clip(&one_line(&run.title), 60));
        lines(f, self.runs.iter().map(line), "no runs yet")
    }
}
