use std::path::{Path, PathBuf};

use reverie_core::spec::{MAX_INCLUDED_BYTES, MAX_SPEC_BYTES, Spec};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::PlanReport;
use crate::command::Command;
use crate::daemon::Context;
use crate::files;

const MAX_INCLUDE_DEPTH: usize = 16;

/// Load a spec's steps as the session's plan, to work through by hand
///
/// To have reverie run them, use `test`.
///
/// Example: reverie spec .reverie/specs/login.md
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A Markdown spec
    file: PathBuf,
}

impl Command for Args {
    type Reply = PlanReport;

    async fn run(self, cx: &Context) -> Result<PlanReport> {
        PlanReport::load(cx, read(cx, &self.file)?.plan).await
    }
}

pub fn read(cx: &Context, file: &Path) -> Result<Spec> {
    read_including(cx, file, &mut Vec::new(), &mut Vec::new())
}

/// `open` are the specs that are being read around this one. `included` gains each that it reads.
pub fn read_including(cx: &Context, file: &Path, open: &mut Vec<PathBuf>, included: &mut Vec<PathBuf>) -> Result<Spec> {
    read_counting(cx, file, open, included, &mut 0)
}

fn read_counting(
    cx: &Context,
    file: &Path,
    open: &mut Vec<PathBuf>,
    included: &mut Vec<PathBuf>,
    bytes: &mut usize,
) -> Result<Spec> {
    let path = files::absolute(&cx.caller.cwd, file);
    let named = |error: Error| Error { message: format!("{}: {}", file.display(), error.message), ..error };
    if open.contains(&path) {
        return Err(named(Error::refused("it includes itself", "take out the Include step that leads back to it")));
    }
    let source = files::read_text(&path, MAX_SPEC_BYTES)?;
    *bytes += source.len();
    if open.len() > MAX_INCLUDE_DEPTH || *bytes > MAX_INCLUDED_BYTES {
        let message =
            format!("includes are over the limit of {MAX_INCLUDE_DEPTH} deep or {} MiB", MAX_INCLUDED_BYTES >> 20);
        return Err(named(Error::refused(message, "split it into several specs")));
    }
    let mut spec = Spec::parse(&source).map_err(named)?;
    open.push(path.clone());
    let read_other = |other: &str| {
        included.push(files::absolute(&cx.caller.cwd, &file.with_file_name("").join(other)));
        read_counting(cx, &file.with_file_name("").join(other), open, included, bytes)
    };
    spec.include(read_other).map_err(named)?;
    open.pop();
    spec.plan.source = Some(path.display().to_string());
    Ok(spec)
}
