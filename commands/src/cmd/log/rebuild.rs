use reverie_core::Result;
use reverie_core::text::counted;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;

/// Fold every view and run folder from the log again
///
/// Example: reverie log rebuild
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let journal = &cx.daemon.journal;
        tokio::task::block_in_place(|| {
            let events = journal.rebuild()?;
            cx.daemon.memories.drop_all();
            journal.rewrite_folders(&journal.view(|views| views.sessions())?)?;
            Ok(Done::new(format!("rebuilt from {}", counted(events as usize, "event")), json!({ "events": events })))
        })
    }
}
