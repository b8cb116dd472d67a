//! Commands that look after the log itself.

pub mod rebuild;
mod repair;
mod verify;

use reverie_core::Result;

use crate::cli::Request;
use crate::client::Client;
use crate::command::Reply;
use crate::protocol::Output;

/// Check the log, or make again what is derived from it
///
/// Example: reverie log verify
#[derive(clap::Subcommand)]
pub enum Command {
    Verify(verify::Args),
    Rebuild(rebuild::Args),
    Repair(repair::Args),
}

impl Command {
    pub fn run(self, client: &Client) -> Result<Output> {
        match self {
            Self::Verify(args) => Ok(args.run(&client.home)?.render(client.caller.json)),
            Self::Rebuild(args) => client.call(Request::Rebuild(args)),
            Self::Repair(args) => Ok(args.run(&client.home)?.render(client.caller.json)),
        }
    }
}
