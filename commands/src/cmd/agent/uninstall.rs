use std::fs;
use std::path::Path;

use reverie_core::Result;
use reverie_core::text::shell_word;
use serde_json::json;

use crate::agents::{Agent, Change, Flags, Launch, Plan, data};
use crate::client::Client;
use crate::command::{Done, Reply};
use crate::extension;
use crate::files::cannot;
use crate::protocol::Output;

/// Remove what `install` and `extension` set up; memory is kept unless you ask
///
/// Example: reverie uninstall --only cursor --yes
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    /// Export memory to a ZIP in this folder, then delete it, the log of runs, backups and the search model
    #[arg(long, conflicts_with = "only")]
    delete_data: bool,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let (is_all, launch, home) = (self.flags.only.is_empty(), Launch::of(client)?, &client.home.0);
        let agents = if is_all { &Agent::ALL[..] } else { &self.flags.only };
        let plan = || Plan::new(client, launch.clone())?.uninstall(agents);
        let changes = plan()?.changes;
        let mut extension_paths = if is_all { extension::installed_paths(client) } else { vec![] };
        extension_paths.retain(|path| path.symlink_metadata().is_ok());
        let export_folder = (self.delete_data && home.exists()).then(|| data::export_folder(client)).transpose()?;

        let removals = extension_paths.iter().map(|path| format!("extension: remove {}", path.display()));
        let mut lines: Vec<_> = changes.iter().map(Change::to_string).chain(removals).collect();
        let mut facts = json!({ "changes": changes, "extension": extension_paths, "dry_run": self.flags.dry_run });
        let deletion = export_folder.as_ref().map(|folder| {
            let (folder, home) = (folder.display(), home.display());
            format!(
                "export memory to {folder}, then delete it, the log of runs, backups and the search model from {home}"
            )
        });
        let steps = lines.iter().cloned().chain(deletion).collect::<Vec<_>>().join("\n");
        if self.flags.dry_run && !steps.is_empty() {
            return Ok(Done::new(steps + "\nthis was a dry run: nothing was changed", facts).render(client.caller.json));
        }
        match steps.is_empty() {
            true => lines.push("there is nothing to remove".into()),
            false => self.flags.confirm(client, &steps)?,
        }

        let export = export_folder.as_ref().map(|folder| data::export_and_stop(client, folder)).transpose()?.flatten();
        // Before the agents' entries, whose receipt may be the last thing in a folder that these share.
        extension_paths.iter().try_for_each(|path| remove(path))?;
        if !self.flags.dry_run {
            plan()?.apply()?;
        }
        if export_folder.is_some() {
            let kept = data::delete(&client.home)?;
            lines.push(format!("deleted reverie's data from {}", home.display()));
            lines.extend(kept.iter().map(|path| format!("kept {}, which may not be reverie's", path.display())));
            lines.extend(
                export
                    .iter()
                    .map(|zip| format!("to restore memory: reverie import {}", shell_word(&zip.to_string_lossy()))),
            );
            facts["kept"] = json!(kept);
        } else if client.home.log().exists() {
            lines.push(format!("memory is kept in {}", home.display()));
        }
        facts["export"] = json!(export);
        facts["deleted_data"] = json!(export_folder.is_some());
        Ok(Done::new(lines.join("\n"), facts).render(client.caller.json))
    }
}

fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        // It was inside one that went before it.
        Err(_) => Ok(()),
    }
    .map_err(cannot("remove", path))
}
