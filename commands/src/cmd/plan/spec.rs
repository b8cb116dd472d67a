use std::path::{Path, PathBuf};

use reverie_core::spec::{MAX_SPEC_BYTES, Spec};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::PlanReport;
use crate::command::Command;
use crate::daemon::Context;
use crate::files;

/// Load a spec's steps as the session's plan, to work through by hand
///
/// To have reverie run them, use `test`.
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    file: PathBuf,
}

impl Command for Args {
    type Reply = PlanReport;

    async fn run(self, cx: &Context) -> Result<PlanReport> {
        PlanReport::load(cx, read(cx, &self.file)?.plan).await
    }
}

pub fn read(cx: &Context, file: &Path) -> Result<Spec> {
    let path: PathBuf = cx.caller.cwd.join(file).components().collect();
    let named = |error: Error| Error { message: format!("{}: {}", file.display(), error.message), ..error };
    let mut spec = Spec::parse(&files::read_text(&path, MAX_SPEC_BYTES)?).map_err(named)?;
    spec.plan.source = Some(path.display().to_string());
    Ok(spec)
}
