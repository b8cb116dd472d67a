//! Which files a step may upload.

use std::path::Path;

use reverie_core::page::Action;
use reverie_core::variables::{self, Variables};
use reverie_core::{Error, Result};
use reverie_pilot::step::{Clause, Instruction};

use crate::daemon::Context;
use crate::files::{self, cannot};

pub fn check_uploads_of(cx: &Context, folder: &Path, clauses: &[Clause], variables: &Variables) -> Result<()> {
    clauses.iter().try_for_each(|clause| match &clause.instruction {
        Instruction::Act { action: Action::Upload { files }, .. } => {
            files.iter().try_for_each(|file| check_upload(cx, folder, file, variables))
        }
        _ => Ok(()),
    })
}

/// A spec may be someone else's, and must not be able to send a page the user's own files.
pub fn check_upload(cx: &Context, folder: &Path, file: &String, variables: &Variables) -> Result<()> {
    let path = files::readable(folder, variables.expand(file).as_ref())?;
    let real = Path::new(&path).canonicalize().map_err(cannot("read", path.as_ref()))?;
    let is_users_choice = variables::names_in(file).any(|name| variables::reference(name) == *file);
    if is_users_choice || real.starts_with(cx.project()) || real.starts_with(folder) {
        return Ok(());
    }
    Err(Error::refused(
        format!("it uploads {}, which is outside the project", real.display()),
        "move the file beside the spec, or name it by a variable",
    ))
}
