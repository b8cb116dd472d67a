use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use reverie_core::memory::WasReset;
use reverie_core::text::{counted, shell_word};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::files::cannot;
use crate::memory::{self, Desk, archives};
use crate::protocol::Caller;

/// Back memory up, then erase it; runs are kept, and so is whether each repo is on or off
///
/// Example: reverie reset --repo
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Erase only this repo's conclusions
    #[arg(long)]
    repo: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

impl Command for Args {
    type Reply = Done;

    fn prepare(&mut self, caller: &Caller) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        let (what, flag) = if self.repo { ("this repo's memory", " --repo") } else { ("the memory of every repo", "") };
        let question = format!("This erases {what}, after a backup. Type reset to go on:");
        match caller.has_terminal && crate::client::print::ask(&question).eq_ignore_ascii_case("reset") {
            true => Ok(()),
            false => {
                Err(Error::refused(format!("erasing {what} was not confirmed"), format!("reverie reset{flag} --yes")))
            }
        }
    }

    async fn run(self, cx: &Context) -> Result<Done> {
        memory::turn(cx, |desk| {
            desk.settle_all(cx)?;
            let only = self.repo.then(|| desk.known_repo(cx)).transpose()?;
            let backup = back_up(cx, desk).map_err(|error| {
                Error::failed(
                    format!("nothing was erased, as the backup failed: {}", error.message),
                    "make room for it there, then run this again",
                )
            })?;
            // A revision goes with its original, so that a restore can join the two again.
            let memory = &desk.memory;
            let is_erased = |at: &usize| only.is_none_or(|repo| memory.conclusions[memory.original(*at)].repo == repo);
            let erased: Vec<_> = (0..memory.conclusions.len()).filter(is_erased).collect();
            let (path, repo) = (backup.display().to_string(), only.map(|repo| memory.repos[repo].id.clone()));
            let restore = format!("reverie import {}", shell_word(&path));
            desk.erase(cx, &erased, WasReset { backup: path, repo }.into())?;
            let text = format!("erased {}\nto restore: {restore}", counted(erased.len(), "conclusion"));
            Ok(Done::new(text, json!({ "erased": erased.len(), "backup": backup, "restore": restore })))
        })
    }
}

fn back_up(cx: &Context, desk: &Desk) -> Result<PathBuf> {
    let (folder, archive) = (cx.daemon.home.backups(), desk.archive(cx, None)?);
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(cannot("create", &folder))?;
    let path = archives::new_path(&folder, "pre-reset");
    archives::write(&archive, &path)?;
    match archives::read(&path, &cx.daemon.home)? == archive {
        true => Ok(path),
        false => Err(Error::failed(format!("{} does not read back as it was written", path.display()), "")),
    }
}
