use std::path::PathBuf;

use super::prelude::*;
use crate::files;

/// Give files to a file input, or to the button that opens one
///
/// Example: reverie upload --label Avatar --file photo.png
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(flatten)]
    target: TargetFlags,
    /// A file; repeatable, or several after one flag
    #[arg(long = "file", value_name = "PATH", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    flags: ActionFlags,
}

impl Command for Args {
    type Reply = ActionReport;

    async fn run(self, cx: &Context) -> Result<ActionReport> {
        let files = self.files.iter().map(|file| files::readable(&cx.caller.cwd, file)).collect::<Result<_>>()?;
        self.flags.act_on(cx, Action::Upload { files }, &self.target, Purpose::Click).await
    }
}
