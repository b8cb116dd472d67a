use reverie_core::Result;

use crate::client::Client;
use crate::protocol::Output;

/// Serve the browser and the memory to a coding agent, by MCP on standard input and output
///
/// The server has a browser session of its own, which ends with it. With --session it uses that one instead.
/// `install` registers it.
///
/// Example: reverie mcp
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        crate::mcp::serve(client.clone()).map(|()| Output::default())
    }
}
