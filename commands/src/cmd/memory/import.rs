use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::event::Entry;
use reverie_core::memory::{Imported, Repo, Tally};
use reverie_core::text::counted;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Done};
use crate::daemon::{Context, now_ms};
use crate::files;
use crate::memory::{self, archives, meaning};
use crate::repo::Checkout;

/// Merge an export or a backup into memory, whole or not at all
///
/// What is here already is not added again, what was forgotten stays out, and decisions that conflict go back to review.
/// It also reads the exports of Reverie's Python edition.
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The ZIP file
    file: PathBuf,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let path = files::absolute(&cx.caller.cwd, &self.file);
        let archive = tokio::task::block_in_place(|| archives::read(&path, &cx.daemon.home))?;
        let tally = memory::turn(cx, |desk| {
            desk.settle_all(cx)?;
            let here = desk.place(cx)?.and_then(|place| place.repo);
            let has_history = |ours: &Repo, theirs: &Repo| {
                Checkout::all_at(&ours.sites).iter().any(|checkout| theirs.has_history_in(checkout))
            };
            let (mut entries, tally) = desk.memory.merge(archive, here, has_history, now_ms());
            let path = path.display().to_string();
            if !entries.is_empty() || !desk.memory.archives.contains(&path) {
                entries.push(Entry { id: fastrand::u128(..), time_ms: now_ms(), event: Imported { path }.into() });
                desk.restore(cx, entries)?;
            }
            Ok(tally)
        })?;
        meaning::fill_in_background(cx, tally.added);
        let Tally { added, candidates, updated, unchanged, conflicts, forgotten } = tally;
        let others = [
            (candidates, "of them to review"),
            (updated, "updated"),
            (unchanged, "here already"),
            (conflicts, "back in review, as the decisions conflict"),
            (forgotten, "left out as forgotten"),
        ];
        let others: String =
            others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
        let facts = serde_json::to_value(tally).expect("numbers serialize");
        Ok(Done::new(format!("imported {}{others}", counted(added, "conclusion")), facts))
    }
}
