use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use futures_util::future::try_join_all;
use reverie_core::event::{Entry, Event, Hidden, RUNS_STREAM};
use reverie_core::redact::Redactor;
use reverie_core::text::{counted, one_line};
use reverie_core::{Error, Result};
use reverie_projections::run_folder::{self, TRAIL};
use reverie_projections::trail::{self, HIDDEN_LIST, Trail};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cmd::run::replay::parse_swap;
use crate::command::Done;
use crate::daemon::Context;
use crate::daemon::journal::log_error;
use crate::files::cannot;
use crate::shelf::{LEGACY_ROOT, folder_of_runs};

/// The trail as it came, which has details that the events leave out.
pub const ORIGINAL_TRAIL: &str = "imported-trail.jsonl";
/// These share one sync of the log.
const FOLDERS_AT_ONCE: usize = 256;

/// Bring folders of runs into the log and .reverie/runs: those of Reverie's Python edition, or copied ones
///
/// A folder is removed only once its import is on disk. One whose name is taken is left where it is.
///
/// Example: reverie runs import-legacy --from ../old-checkout/artifacts/agent-sessions --copy
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The folder that holds them [default: artifacts/agent-sessions]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Keep the originals
    #[arg(long)]
    copy: bool,
    /// Change the start of each spec's path; repeatable, and the first that fits is used
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_swap)]
    map_source: Vec<(String, String)>,
}

#[derive(Default, Serialize)]
struct Tally {
    imported: Vec<String>,
    skipped: Vec<String>,
    unreadable_lines: usize,
}

fn folders_in(root: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|folder| folder.join(TRAIL).is_file()).collect();
    folders.sort();
    folders
}

impl Args {
    pub async fn run(self, cx: &Context) -> Result<Done> {
        // Two imports at once would each find a folder new.
        let _turn = cx.daemon.runs_turn.lock().await;
        let project = cx.project().display().to_string();
        let source = match &self.from {
            Some(from) => folder_of_runs(cx, from)?,
            None => cx.project().join(LEGACY_ROOT),
        };
        let target = run_folder::create_root(cx.project()).map_err(cannot("write runs in", cx.project()))?;
        let mut tally = Tally::default();
        // What is in the project's own folder, and not in the log, is taken in where it stands.
        for root in [&target].into_iter().chain((source != target).then_some(&source)) {
            let decided = cx.view(|views| views.hidden(&project))?;
            let mut runs = trail::hidden_in(root);
            runs.retain(|id| !decided.contains_key(id));
            let hiding = (!runs.is_empty()).then(|| Hidden { root: project.clone(), runs, hidden: true }.into());
            cx.daemon.journal.append(RUNS_STREAM, Vec::from_iter(hiding), &Redactor::default()).await?;
            for folders in folders_in(root).chunks(FOLDERS_AT_ONCE) {
                self.import(cx, folders, &target, &mut tally).await?;
            }
        }
        if !self.copy && source != target && tally.skipped.is_empty() {
            let _ = fs::remove_file(source.join(HIDDEN_LIST));
        }
        let mut lines =
            vec![format!("{} {}", if self.copy { "copied" } else { "moved" }, counted(tally.imported.len(), "run"))];
        lines.extend(tally.imported.iter().map(|name| one_line(name)));
        lines.extend(tally.skipped.iter().map(|name| format!("skipped {}, which is here already", one_line(name))));
        lines.extend(
            (tally.unreadable_lines > 0)
                .then(|| format!("{} could not be read, and kept as text", counted(tally.unreadable_lines, "line"))),
        );
        Ok(Done::new(lines.join("\n"), json!(tally)))
    }

    async fn import(&self, cx: &Context, folders: &[PathBuf], target: &Path, tally: &mut Tally) -> Result<()> {
        let (mut appends, mut taken, project) = (Vec::new(), Vec::new(), cx.project().to_string_lossy());
        for folder in folders {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let (new_folder, known) = (target.join(&name), cx.view(|views| views.run(&project, &name))?);
            if known.is_some() && *folder == new_folder {
                continue;
            }
            let trail = trail::read(folder, cx.utc_offset()).map_err(cannot("read", &folder.join(TRAIL)))?;
            if let Some(known) = known {
                // A move that was cut short is finished now.
                let is_same = cx
                    .view(|views| views.session(&known.stream))?
                    .is_some_and(|session| session.started.imported == trail.started().imported);
                if is_same && !self.copy && !new_folder.join(ORIGINAL_TRAIL).exists() {
                    taken.push((name, folder, new_folder));
                } else {
                    tally.skipped.push(name);
                }
                continue;
            }
            if name.contains('~') || name == "last" {
                return Err(Error::refused(
                    format!("{} cannot name a run", folder.display()),
                    "rename it, and run this again",
                ));
            }
            if *folder == new_folder {
                copy_durably(&folder.join(TRAIL), &folder.join(ORIGINAL_TRAIL))
                    .map_err(cannot("keep the trail of", folder))?;
            }
            tally.unreadable_lines += trail.unreadable;
            appends.push(
                cx.daemon.journal.restore(&format!("{:016x}", fastrand::u64(..)), self.entries(cx, trail, folder)?),
            );
            taken.push((name, folder, new_folder));
        }
        try_join_all(appends).await?;
        for (name, folder, new_folder) in taken {
            if *folder != new_folder {
                carry_over(folder, &new_folder, self.copy).map_err(cannot("carry over the files of", folder))?;
            }
            tally.imported.push(name);
        }
        Ok(())
    }

    fn entries(&self, cx: &Context, trail: Trail, folder: &Path) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for mut recorded in trail.events {
            match &mut recorded.event {
                Event::Started(started) => {
                    (started.project, started.setup.state) = (cx.project().display().to_string(), None)
                }
                Event::PlanLoaded(plan) => {
                    let mapped = |source: &String| {
                        self.map_source
                            .iter()
                            .find_map(|(old, new)| Some(format!("{new}{}", source.strip_prefix(old)?)))
                    };
                    plan.source = plan.source.as_ref().and_then(mapped).or(plan.source.take());
                }
                Event::FrameTaken(frame) => {
                    let Some(jpeg) = crate::shelf::frame_in(folder, &frame.blob) else { continue };
                    // The log gives each event a new number.
                    frame.after = 0;
                    frame.blob = cx.daemon.journal.blobs.put(&jpeg).map_err(log_error)?;
                }
                _ => {}
            }
            entries.push(Entry { id: fastrand::u128(..), ..recorded.into() });
        }
        Ok(entries)
    }
}

fn copy_durably(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::open(to)?.sync_all()
}

/// Everything but the summary, which is made anew. The trail goes last, so a folder that still has one is not done.
fn carry_over(from: &Path, to: &Path, is_copy: bool) -> io::Result<()> {
    fn carry(from: &Path, to: &Path, is_copy: bool) -> io::Result<()> {
        let kind = from.symlink_metadata()?.file_type();
        if kind.is_dir() {
            fs::create_dir_all(to)?;
            return fs::read_dir(from)?.try_for_each(|entry| {
                entry.and_then(|entry| carry(&entry.path(), &to.join(entry.file_name()), is_copy))
            });
        }
        let mut names =
            std::iter::successors(Some(to.to_owned()), |taken| Some(taken.with_added_extension("imported")));
        let to = names.find(|name| name.symlink_metadata().is_err()).expect("names never run out");
        match (is_copy, kind.is_file()) {
            (false, _) if fs::rename(from, &to).is_ok() => Ok(()),
            (false, true) => copy_durably(from, &to),
            (true, true) => fs::copy(from, to).map(drop),
            (_, false) => fs::read_link(from).map_or(Ok(()), |link| std::os::unix::fs::symlink(link, to)),
        }
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        if entry.file_name() != TRAIL && entry.file_name() != "run.json" {
            carry(&entry.path(), &to.join(entry.file_name()), is_copy)?;
        }
    }
    carry(&from.join(TRAIL), &to.join(ORIGINAL_TRAIL), is_copy)?;
    if is_copy { Ok(()) } else { fs::remove_dir_all(from) }
}
