use reverie_core::Result;
use serde_json::json;

use crate::client::Client;
use crate::command::{Done, Reply};
use crate::protocol::Output;

/// Show where the daemon writes about itself, and its last lines
///
/// Example: reverie logs --lines 100
#[derive(clap::Args)]
pub struct Args {
    /// How many lines
    #[arg(long, short = 'n', default_value_t = 30)]
    lines: usize,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let path = client.home.daemon_log();
        let bytes = std::fs::read(&path).unwrap_or_default();
        let content = String::from_utf8_lossy(&bytes);
        let all: Vec<_> = content.lines().collect();
        let last = &all[all.len().saturating_sub(self.lines)..];
        let text = format!("{}\n{}", path.display(), last.join("\n"));
        Ok(Done::new(text.trim_end(), json!({ "path": path, "lines": last })).render(client.caller.json))
    }
}
