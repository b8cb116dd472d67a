use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::spec::{MAX_SPEC_BYTES, plan_from};
use serde::{Deserialize, Serialize};

use super::PlanReport;
use crate::command::Command;
use crate::daemon::Context;
use crate::files;

/// Load a plan from --step flags, from the lists in any Markdown file, or both
///
/// Example: reverie plan --title Smoke --step 'Open the login page' --step 'Log in'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// The plan's title [default: the file's first heading]
    #[arg(long)]
    title: Option<String>,
    /// A Markdown file whose list items become steps, after those of --step
    #[arg(long)]
    file: Option<PathBuf>,
    /// Read only under the heading that begins with this
    #[arg(long, requires = "file")]
    section: Option<String>,
    /// One step; repeatable
    #[arg(long)]
    step: Vec<String>,
}

impl Command for Args {
    type Reply = PlanReport;

    async fn run(self, cx: &Context) -> Result<PlanReport> {
        let path = self.file.map(|file| cx.caller.cwd.join(file));
        let source = path.as_ref().map(|path| files::read_text(path, MAX_SPEC_BYTES)).transpose()?;
        let mut plan = plan_from(self.title, &self.step, &source.unwrap_or_default(), self.section.as_deref())?;
        plan.source = path.map(|path| path.display().to_string());
        PlanReport::load(cx, plan).await
    }
}
