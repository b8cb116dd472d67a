use std::io::Read;
use std::path::PathBuf;

use crate::files::cannot;

use super::prelude::*;

/// Give files to a file input, or to the button that opens one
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
        let readable = |file: &PathBuf| {
            let path = cx.caller.cwd.join(file);
            let open = std::fs::File::open(&path).and_then(|mut file| file.read(&mut [0]));
            open.map(|_| path.display().to_string()).map_err(cannot("read", file))
        };
        let files = self.files.iter().map(readable).collect::<Result<_>>()?;
        self.flags.act_on(cx, Action::Upload { files }, &self.target, Purpose::Click).await
    }
}
