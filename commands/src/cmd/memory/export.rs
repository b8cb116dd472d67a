use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::memory::Exported;
use reverie_core::text::counted;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::files;
use crate::memory::{self, archives};

/// Write memory, with its history, to one ZIP file
///
/// Example: reverie export shop-memory.zip --repo
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A new file, or a folder to put one in [default: reverie-export-<time>.zip]
    pub file: Option<PathBuf>,
    /// Only this repo's conclusions, with rejected ones and earlier wordings but none of this machine's paths: for a teammate
    #[arg(long)]
    pub repo: bool,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let named = files::absolute(&cx.caller.cwd, &self.file.unwrap_or_default());
        memory::turn(cx, |desk| {
            let path = if named.is_dir() { archives::new_path(&named, "reverie-export") } else { named };
            desk.settle_all(cx)?;
            let only = self.repo.then(|| desk.known_repo(cx)).transpose()?;
            let archive = desk.archive(cx, only)?;
            archives::write(&archive, &path)?;
            desk.record(cx, vec![Exported { path: path.display().to_string() }.into()])?;
            let count = archive.conclusions().count();
            let text = format!("exported {} to {}", counted(count, "conclusion"), path.display());
            Ok(Done::new(text, json!({ "path": path, "conclusions": count, "events": archive.entries.len() })))
        })
    }
}
