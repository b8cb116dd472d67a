use reverie_core::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;

/// End the session and close its browser. Your own browser keeps its tabs
///
/// Example: reverie --session checkout stop
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let session = cx.session()?;
        cx.daemon.sessions.stop(&session).await?;
        session.window.forget_current_tab().await;
        let (id, result) = session.run()?.map_or_default(|detail| (detail.run.id, detail.run.result.to_string()));
        let facts = json!({ "session": session.name, "run": id, "result": result, "folder": session.folder });
        Ok(Done::new(format!("stopped run {id}: {result}"), facts))
    }
}
