use std::path::PathBuf;

use reverie_core::text::counted;
use serde_json::json;

use super::prelude::*;
use crate::command::Done;
use crate::files;

/// Save the session's cookies and web storage, for `start --state` and `test --state`
///
/// The file is as good as a password, so only you can read it. Keep it out of git.
///
/// Example: reverie state save admin-login.json
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to do
    #[arg(value_parser = ["save"])]
    action: String,
    /// Where to write it, as JSON
    file: PathBuf,
    #[command(flatten)]
    page: PageFlags,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let state = self.page.gate(cx)?.page().await?.save_state().await?;
        let path = cx.caller.cwd.join(self.file);
        files::write_private(&path, &serde_json::to_vec_pretty(&state).expect("a state serializes"))?;
        let (cookies, origins) = (state.cookies.len(), state.origins.len());
        let rest = if state.is_partial { "; the site policy kept out what is of hosts that are not full" } else { "" };
        let text = format!(
            "saved {} and the storage of {} to {}{rest}",
            counted(cookies, "cookie"),
            counted(origins, "origin"),
            path.display()
        );
        Ok(Done::new(
            text,
            json!({ "path": path, "cookies": cookies, "origins": origins, "partial": state.is_partial }),
        ))
    }
}
