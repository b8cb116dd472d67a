use std::collections::BTreeSet;
use std::path::PathBuf;

use reverie_core::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::memory::{self, archives};

/// Erase a conclusion and its revisions from the log and every index, for good, and name the files that still hold it
///
/// Example: reverie forget a25666fc9dbb
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The conclusion; a revision that was never accepted is erased without the one that it revises
    id: String,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        memory::turn(cx, |desk| {
            let (memory, found) = (&desk.memory, desk.memory.find(&self.id));
            let erased = found.as_ref().map_or_default(|at| memory.forgotten_with(*at));
            let mut forgotten = memory.forget(&erased);
            // After a reset only the backups have it, and it must not come back with them.
            forgotten.conclusions.extend(found.is_err().then(|| self.id.trim().to_lowercase()));
            let (ids, texts) =
                (forgotten.conclusions.clone(), erased.iter().map(|at| memory.conclusions[*at].now.text.clone()));
            let known = memory.archives.iter().map(PathBuf::from).collect();
            let holders = archives::holding(&ids, &texts.collect::<Vec<_>>(), known, &cx.daemon.home);
            if holders.is_empty() {
                found?;
            }
            let twins: BTreeSet<_> =
                memory.sharing_words_with(&erased).map(|at| memory.conclusions[at].id.clone()).collect();
            desk.erase(cx, &erased, forgotten.into())?;

            let still =
                holders.iter().map(|path| format!("\nstill in {}; delete that to be rid of it", path.display()));
            let rest: String =
                still.chain(twins.iter().map(|id| format!("\n{id} has the same words, and was kept"))).collect();
            let text = format!(
                "forgot {}{}",
                ids.join(", "),
                if rest.is_empty() { "; no backup or known export holds it" } else { &rest }
            );
            Ok(Done::new(text, json!({ "forgotten": ids, "backups": holders, "same_words": twins })))
        })
    }
}
