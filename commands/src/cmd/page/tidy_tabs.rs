use reverie_core::text::counted;
use serde_json::json;

use super::prelude::*;
use crate::command::Done;

/// Close every tab but the current one
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let others: Vec<_> = cx.session()?.window.tabs().await.into_iter().filter(|tab| !tab.current).collect();
        for tab in &others {
            PageFlags { tab: Some(tab.id), timeout: None }.act(cx, Action::CloseTab).await?;
        }
        Ok(Done::new(format!("closed {}", counted(others.len(), "tab")), json!({ "closed": others.len() })))
    }
}
