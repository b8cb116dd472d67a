use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::memory::Forgotten;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::memory::{self, archives};

/// Erase a conclusion and its revisions from the log and every index, for good, and name the files that still hold it
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The conclusion; a revision that was never accepted is erased without the one that it revises
    id: String,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let (ids, known) = memory::turn(cx, |desk| {
            let conclusions = desk.memory.forgotten_with(desk.memory.find(&self.id)?);
            let ids: Vec<_> = conclusions.iter().map(|at| desk.memory.conclusions[*at].id.clone()).collect();
            desk.erase(cx, &conclusions, Forgotten { conclusions: ids.clone() }.into())?;
            Ok((ids, desk.memory.archives.iter().map(PathBuf::from).collect()))
        })?;
        let holders = tokio::task::block_in_place(|| archives::holding(&ids, known, &cx.daemon.home));
        let still: String = holders.iter().map(|path| format!("\nstill in {}", path.display())).collect();
        let closing = if holders.is_empty() {
            "; no backup or known export holds it"
        } else {
            "; delete these files to be rid of it:"
        };
        Ok(Done::new(
            format!("forgot {}{closing}{still}", ids.join(", ")),
            json!({ "forgotten": ids, "backups": holders }),
        ))
    }
}
