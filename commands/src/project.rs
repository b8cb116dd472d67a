//! Which project a folder belongs to.

use std::fs;
use std::path::{Path, PathBuf};

pub const FOLDER: &str = ".reverie";

/// The nearest folder that holds `.reverie/`, else the git root, else `cwd`.
pub fn root(cwd: &Path) -> PathBuf {
    let mut git_root = None;
    for folder in cwd.ancestors() {
        let marker = folder.join(FOLDER);
        // One session started in the home folder leaves `.reverie/runs` there. That must not swallow every repo below.
        let holds_only_runs =
            || fs::read_dir(&marker).is_ok_and(|entries| entries.flatten().map(|entry| entry.file_name()).eq(["runs"]));
        if marker.is_dir() && (git_root.is_none() || !holds_only_runs()) {
            return folder.to_owned();
        }
        git_root = git_root.or(folder.join(".git").exists().then_some(folder));
    }
    git_root.unwrap_or(cwd).to_owned()
}
