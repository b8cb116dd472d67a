use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;

use reverie_core::event::{Deleted, Event};
use reverie_core::{Error, Result};
use reverie_projections::run_folder::TRAIL;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::Done;
use crate::daemon::Context;
use crate::daemon::journal::log_error;
use crate::files::cannot;
use crate::shelf::{Shelf, Stored};

/// Erase runs from the log, with their frames and folders, for good
///
/// Example: reverie runs delete login-20260105-093000
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<String>,
}

impl Args {
    pub async fn run(self, cx: &Context, shelf: &Shelf<'_>) -> Result<Done> {
        let mut runs: Vec<_> = self.runs.iter().map(|name| shelf.open(name)).collect::<Result<_>>()?;
        runs.sort_by(|a, b| a.detail.run.id.cmp(&b.detail.run.id));
        runs.dedup_by(|a, b| a.detail.run.id == b.detail.run.id);
        let live = cx.view(|views| views.open_streams())?;
        for Stored { detail, started, folder, is_in_log, .. } in &runs {
            if !is_in_log {
                let message =
                    format!("{} is not in the log: it is only the folder {}", detail.run.id, folder.display());
                return Err(Error::refused(message, "remove that yourself, or hide the run"));
            } else if live.contains(&detail.stream) {
                return Err(Error::refused(
                    format!("the session of {} is running", detail.run.id),
                    format!("reverie --session {} stop", started.session),
                ));
            }
        }
        let journal = &cx.daemon.journal;
        let mut doomed: Vec<_> = runs.iter().flat_map(|run| &run.events).map(|each| each.seq).collect();
        doomed.sort_unstable();
        let in_use = tokio::task::block_in_place(|| journal.blobs_in_use(&doomed))?;
        let erased = async {
            for run in &runs {
                erase(cx, run, &in_use).await?;
            }
            Ok(())
        };
        let erased: Result<()> = erased.await;
        // Sled cannot erase, so the views are made again.
        let refolded = tokio::task::block_in_place(|| {
            journal.rebuild()?;
            let session = |run: &Stored| journal.view(|views| views.session(&run.detail.stream)).transpose();
            let mut left: Vec<_> = runs.iter().filter_map(session).collect::<Result<_>>()?;
            left.dedup();
            journal.rewrite_folders(&left)
        });
        erased.and(refolded)?;
        let ids: Vec<_> = runs.into_iter().map(|run| run.detail.run.id).collect();
        Ok(Done::new(format!("deleted {}", ids.join(", ")), json!({ "deleted": ids })))
    }
}

/// What is derived goes first: after a crash in between, the run is still listed and can be deleted again.
async fn erase(cx: &Context, run: &Stored, in_use: &HashSet<String>) -> Result<()> {
    let (journal, stream, id) = (&cx.daemon.journal, &run.detail.stream, &run.detail.run.id);
    let of_session = format!("{}~", run.started.folder);
    let is_last = !cx
        .view(|views| views.runs(&run.started.project))?
        .iter()
        .any(|other| other.id.starts_with(&of_session) && other.id != *id);
    // The other runs of its session still need the session's start and stop.
    let own = run
        .events
        .iter()
        .filter(|each| !matches!(each.event, Event::Started(_) | Event::Stopped(_) | Event::Deleted(_)));
    let seqs = if is_last {
        cx.view(|views| views.seqs_of(stream, 1..=u64::MAX))?
    } else {
        own.map(|each| each.seq).collect()
    };

    tokio::task::block_in_place(|| {
        let mut files = Vec::new();
        for each in &run.events {
            match &each.event {
                Event::FrameTaken(frame) => {
                    files.push(run.folder.join(frame.file(each.seq)));
                    (!in_use.contains(&frame.blob))
                        .then(|| journal.blobs.remove(&frame.blob))
                        .transpose()
                        .map_err(log_error)?;
                }
                Event::ScreenshotSaved(saved) => files.push(saved.path.clone().into()),
                Event::Acted(acted) => {
                    files.extend(acted.effect.iter().flat_map(|effect| &effect.downloads).map(Into::into))
                }
                _ => {}
            }
        }
        files.extend([super::import_legacy::ORIGINAL_TRAIL, TRAIL, "run.json"].map(|name| run.folder.join(name)));
        // Files that were saved elsewhere are the user's.
        let is_inside =
            |file: &&std::path::PathBuf| file.canonicalize().is_ok_and(|file| file.starts_with(&run.folder));
        let removed = if is_last {
            fs::remove_dir_all(&run.folder)
        } else {
            files.iter().filter(is_inside).try_for_each(fs::remove_file)
        };
        removed
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
            .map_err(cannot("remove", &run.folder))
    })?;
    journal.erase(seqs, stream, Deleted { run: id.clone() }.into()).await.map(drop)
}
