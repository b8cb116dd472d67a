//! Deleting the data folder, which `REVERIE_HOME` may share with other things.

use std::fs;
use std::path::{Path, PathBuf};

use regex::RegexSet;
use reverie_core::{Error, Result};
use serde::Deserialize;

use super::agent::Folders;
use crate::cli::Request;
use crate::client::Client;
use crate::cmd::admin::kill;
use crate::cmd::memory::export;
use crate::daemon::lock_log;
use crate::files::{cannot, real_path};
use crate::home::Home;
use crate::memory::archives;

/// Everything that reverie writes there. A folder goes only once it is empty.
const OURS: &[&str] = &[
    r"daemon\.(log|old\.log|lock|sock|b\d+)|start\.lock|dashboard\.json",
    r"(log|log-damaged-\d+)(/(\d{16}\.seg|acknowledged|\.tmp\w{6}|torn(/\d+-[0-9a-f]{8}\.bin)?))?",
    r"blobs(/([0-9a-f]{64}(\.damaged)?|\.tmp\w{6}))?",
    r"sled(/(conf|db|sealed|snap\.[0-9A-F]{16}.*|blobs(/\d+)?))?",
    r"outlines(/\d+)?",
    r"vectors(/[0-9a-f]{16})?",
    r"models(/all-MiniLM-L6-v2(/(tokenizer\.json|\.tmp\w{6}|onnx(/(model\.onnx|\.tmp\w{6}))?))?)?",
    r"backups(/pre-reset-[\d-]+\.zip)?",
    r"browsers(/.*)?",
    r"demo(/(reading-list\..*|\.reverie(/.*)?))?",
    r"hooks(/(faults(/(session-start|prompt|stop))?|spool(/[0-9a-f]{32}\.json)?))?",
    r"leases(/.*)?",
    r"started(/[0-9a-f]{32})?",
];

/// The working directory, or the home folder if that is inside the data folder.
pub fn export_folder(client: &Client) -> Result<PathBuf> {
    let (data, user) = (real_path(&client.home.0), Folders::of(&client.caller)?.user);
    [&client.caller.cwd, &user]
        .map(|folder| real_path(folder))
        .into_iter()
        .find(|folder| !folder.starts_with(&data))
        .ok_or_else(|| {
            Error::refused(format!("the export would be inside {}", data.display()), "run this from another folder")
        })
}

/// The export, unless there is no log to export from.
pub fn export_and_stop(client: &Client, folder: &Path) -> Result<Option<PathBuf>> {
    #[derive(Deserialize)]
    struct Exported {
        path: PathBuf,
        events: usize,
    }
    if !client.home.log().exists() {
        return Ok(None);
    }
    let export = || {
        let Exported { path, events } =
            client.ask(Request::Export(export::Args { file: Some(folder.to_owned()), repo: false }))?;
        if archives::read(&path, &client.home)?.entries.len() != events {
            return Err(Error::failed(format!("{} does not read back whole", path.display()), "run this again"));
        }
        kill::Args::default().send(client).map(|_| Some(path))
    };
    export().map_err(|error| Error { message: format!("nothing was removed: {}", error.message), ..error })
}

/// Returns what it left there.
pub fn delete(home: &Home) -> Result<Vec<PathBuf>> {
    let _locks = (home.hold_start_lock()?, lock_log(home)?);
    let ours = RegexSet::new(OURS.iter().map(|pattern| format!("^(?s:{pattern})$"))).expect("the patterns are valid");
    let mut kept = vec![];
    delete_inside(&home.0, &home.0, &ours, &mut kept)?;
    // Either may be missing, and the folder may not be empty.
    let _ = (fs::remove_file(home.socket()), fs::remove_dir(&home.0));
    kept.sort();
    Ok(kept)
}

fn delete_inside(root: &Path, folder: &Path, ours: &RegexSet, kept: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(cannot("read", folder))? {
        let path = entry.map_err(cannot("read", folder))?.path();
        let kept_before = kept.len();
        let name = path.strip_prefix(root).expect("it is inside");
        // Outside a browser's folder, a link is one that the user made.
        if !ours.is_match(&name.to_string_lossy())
            || (path.is_symlink() && !name.parent().is_some_and(|folder| folder.starts_with("browsers")))
        {
            kept.push(path);
        } else if path.is_dir() && !path.is_symlink() {
            delete_inside(root, &path, ours, kept)?;
            if kept.len() == kept_before {
                fs::remove_dir(&path).map_err(cannot("remove", &path))?;
            }
        } else {
            fs::remove_file(&path).map_err(cannot("remove", &path))?;
        }
    }
    Ok(())
}
