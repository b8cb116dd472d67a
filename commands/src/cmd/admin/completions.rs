use std::ffi::OsStr;
use std::path::PathBuf;

use clap_complete::Shell;
use reverie_core::Result;
use serde_json::json;

use crate::cli;
use crate::client::Client;
use crate::command::{Done, Reply};
use crate::protocol::Output;

const NAME: &str = "reverie";

/// Print a script that completes commands and flags in your shell
///
/// Load it from the shell's start-up file, as with `source <(reverie completions bash)`.
///
/// Example: reverie completions zsh
#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load it
    shell: Shell,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        // Under another name, that is the one which gets typed.
        let called = std::env::args_os().next().map_or_default(PathBuf::from);
        let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        let name = called.file_name().and_then(OsStr::to_str).filter(is_plain).unwrap_or(NAME);
        // The script for bash offers no flags if it is made for a name with a hyphen, but its function serves any name.
        let made_for = if self.shell == Shell::Bash { NAME } else { name };
        // The generator would offer hidden commands too.
        let (grammar, mut script) = (cli::grammar(), Vec::new());
        let shown = grammar.get_subcommands().filter(|command| !command.is_hide_set());
        let offered = clap::Command::new(NAME).version(env!("CARGO_PKG_VERSION")).args(grammar.get_arguments());
        clap_complete::generate(self.shell, &mut offered.subcommands(shown), made_for, &mut script);
        let mut script = String::from_utf8_lossy_owned(script);
        if made_for != name {
            script += &format!("complete -F _{NAME} -o bashdefault -o default {name}\n");
        }
        Ok(Done::new(&*script, json!({ "script": script })).render(client.caller.json))
    }
}
