use reverie_core::Result;

use crate::client::Client;
use crate::hooks::{self, Hook};
use crate::protocol::Output;

/// Answer one of a coding agent's hooks, whose JSON comes on standard input
///
/// It exits 0 within a second whatever happens, and `status` shows what went wrong. `install` registers these.
///
/// Example: echo '{"prompt": "Why are prices in cents?"}' | reverie hook prompt
#[derive(clap::Args)]
pub struct Args {
    /// Which hook it is
    hook: Hook,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let silence = if client.caller.json { "{}" } else { "" };
        Ok(Output { body: hooks::answer(client, self.hook).unwrap_or_else(|| silence.to_owned()), exit_code: 0 })
    }
}
