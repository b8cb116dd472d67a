use std::path::{Path, PathBuf};

use reverie_core::Result;
use reverie_core::event::Entry;
use reverie_core::memory::{Imported, Repo, Tally, Witness};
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
///
/// Example: reverie import shop-memory.zip
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The ZIP file
    file: PathBuf,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let path = files::absolute(&cx.caller.cwd, &self.file);
        let mut archive = tokio::task::block_in_place(|| archives::read(&path, &cx.daemon.home))?;
        // The Python edition may name a worktree, where a repo is known here by the git folder that its worktrees share.
        for site in
            archive.repos.iter_mut().flat_map(|repo| &mut repo.sites).filter(|site| Path::new(&site.git_dir).is_file())
        {
            site.git_dir = Checkout::around(Path::new(&site.git_dir))
                .map_or(site.git_dir.clone(), |tree| tree.site().git_dir.clone());
        }
        let tally = memory::turn(cx, |desk| {
            desk.settle_all(cx)?;
            let here = desk.place(cx)?.and_then(|place| place.repo);
            let is_clone = |ours: &Repo, theirs: &Repo| {
                Checkout::all_at(&ours.sites).iter().any(|checkout| theirs.may_be_cloned_as(checkout))
            };
            let (mut entries, tally) = desk.memory.merge(archive, here, is_clone, now_ms());
            let path = path.display().to_string();
            if !entries.is_empty() || !desk.memory.archives.contains(&path) {
                entries.push(Entry { id: fastrand::u128(..), time_ms: now_ms(), event: Imported { path }.into() });
                desk.restore(cx, entries)?;
            }
            Ok(tally)
        })?;
        meaning::fill_in_background(cx, tally.added);
        let Tally { added, candidates, global, updated, unchanged, conflicts, forgotten } = tally;
        let others = [
            (candidates, "of them to review"),
            (global, "served in every repo"),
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
