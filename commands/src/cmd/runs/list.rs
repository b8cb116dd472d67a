use std::fmt;

use reverie_core::Result;
use reverie_core::text::{clip, one_line};
use serde::{Deserialize, Serialize};

use crate::command::{Reply, lines};
use crate::shelf::{Listed, Shelf};

/// List the runs, each with its id, result and title, as also happens with no action
///
/// Example: reverie runs list --all
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// Hidden ones too
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
pub struct Runs {
    runs: Vec<Listed>,
}

impl Args {
    pub fn run(self, shelf: &Shelf) -> Result<Runs> {
        let mut runs = shelf.list()?;
        runs.retain(|listed| self.all || !listed.hidden);
        Ok(Runs { runs })
    }
}

reverie_core::texts!(Runs { ; runs });

impl Reply for Runs {}

impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |Listed { run, hidden, .. }: &Listed| {
            format!(
                "{:<40} {:<10} {}{}",
                one_line(&run.id),
                run.result,
                clip(&one_line(&run.title), 60),
                if *hidden { " (hidden)" } else { "" }
            )
        };
        lines(f, self.runs.iter().map(line), "no runs yet")
    }
}
