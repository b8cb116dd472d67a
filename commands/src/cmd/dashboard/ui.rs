use reverie_core::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::dashboard::{Dashboard, Space};
use crate::shelf::RootFlags;

/// Open the dashboard: runs, live sessions, memory and the audit trail
///
/// Its address holds a secret token.
///
/// Example: reverie ui --root ci-artifacts/runs
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// Print the address, and open no browser
    #[arg(long)]
    pub print_only: bool,
    /// Stop serving, and make every address that was printed useless
    #[arg(long, conflicts_with_all = ["print_only", "roots"])]
    pub stop: bool,
    #[command(flatten)]
    roots: RootFlags,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        if self.stop {
            let stopped = Dashboard::stop(&cx.daemon);
            let text = if stopped { "the dashboard has stopped" } else { "the dashboard was not running" };
            return Ok(Done::new(text, json!({ "stopped": stopped })));
        }
        Dashboard::address(cx, Space::new(cx, &self.roots)?, "").map(super::address)
    }
}
