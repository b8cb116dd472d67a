//! The settings of coding agents, and reverie's entries in them.
//!
//! A [`Plan`] works out every file's new text in memory, so nothing is written unless all of it can be.

mod agent;
mod codex;
pub mod data;
mod entries;
mod health;
mod jsonc;
mod launch;
mod plan;
mod receipt;

pub use agent::Agent;
pub use health::{diagnose, notes, try_server};
pub use launch::Launch;
pub use plan::{Change, Plan};
use reverie_core::{Error, Result};

use crate::client::{Client, print};

/// The flags that `install` and `uninstall` share.
#[derive(clap::Args)]
pub struct Flags {
    /// Only these agents, separated by commas
    #[arg(long, value_name = "AGENT", value_delimiter = ',', ignore_case = true)]
    pub only: Vec<Agent>,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl Flags {
    pub fn confirm(&self, client: &Client, plan: &str) -> Result<()> {
        let agrees = || matches!(print::ask(&format!("{plan}\nGo on? [y/N]")).to_lowercase().as_str(), "y" | "yes");
        match (self.yes, client.caller.has_terminal) {
            (true, _) => Ok(()),
            (_, true) if agrees() => Ok(()),
            (_, true) => Err(Error::refused("nothing was changed", "run it again, and answer y")),
            (_, false) => Err(Error::refused(
                format!("there is no terminal to confirm this in, so nothing was changed:\n{plan}"),
                "run it again with --yes",
            )),
        }
    }
}
