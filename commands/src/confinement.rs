//! What an agent that has only the MCP tools may reach of this machine: the project's ordinary files, and the web.

use std::path::{Component, Path};

use reverie_core::page::Action;
use reverie_core::{Error, Result};

use crate::{files, project};

/// Hidden files are where keys, settings and git's hooks are.
pub fn check_file(project: &Path, path: &Path) -> Result<()> {
    // A write may replace such a link or go through it, so there is no one file to judge.
    let leads_nowhere = path.ancestors().any(|part| part.is_symlink() && !part.exists());
    let is_ordinary = |inside: &Path| {
        let own =
            ["specs", "runs"].iter().find_map(|name| inside.strip_prefix(Path::new(project::FOLDER).join(name)).ok());
        let is_plain = |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
        own.unwrap_or(inside).components().all(is_plain)
    };
    if !leads_nowhere && files::real_path(path).strip_prefix(project).is_ok_and(is_ordinary) {
        return Ok(());
    }
    let message = format!("{} is hidden or outside the project, so it is closed to an agent", path.display());
    Err(Error::refused(message, format!("use a file in {}", project.display())))
}

/// `address` is the one that the action opens, or is done at.
pub fn check_action(project: &Path, action: &Action, address: &str) -> Result<()> {
    let is_web = || {
        address.is_empty() || ["http:", "https:", "data:", "about:blank"].iter().any(|start| address.starts_with(start))
    };
    match action {
        Action::Upload { files } => files.iter().try_for_each(|file| check_file(project, file.as_ref())),
        Action::Cdp { .. } => {
            Err(Error::refused("a raw protocol command is closed to an agent", "use another command"))
        }
        Action::Goto { .. } | Action::OpenTab { .. } if !is_web() => Err(Error::refused(
            "files and the browser's own pages are closed to an agent, as one leads to all the others",
            "serve the folder over HTTP, and open that",
        )),
        _ => Ok(()),
    }
}
