use clap::CommandFactory;
use clap_complete::Shell;
use reverie_core::Result;
use serde_json::json;

use crate::cli::Cli;
use crate::client::Client;
use crate::command::{Done, Reply};
use crate::protocol::Output;

/// Print a script that completes commands and flags in your shell
///
/// Load it from the shell's start-up file, as with `source <(reverie completions bash)`.
/// Example: reverie completions zsh
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "reverie", &mut script);
        let script = String::from_utf8_lossy(&script);
        Ok(Done::new(&*script, json!({ "script": script })).render(client.caller.json))
    }
}
