use reverie_core::page::FIRST_PERSONAL_TAB;
use reverie_core::text::counted;
use serde_json::json;

use super::prelude::*;
use crate::command::Done;

/// Close every tab but the current one. In your own browser, only those that this session opened
///
/// Example: reverie tidy-tabs
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let mut others = cx.page_session()?.window.tabs().await;
        others.retain(|tab| !tab.current && tab.id < FIRST_PERSONAL_TAB);
        for tab in &others {
            PageFlags { tab: Some(tab.id), timeout: None }.act(cx, Action::CloseTab).await?;
        }
        Ok(Done::new(format!("closed {}", counted(others.len(), "tab")), json!({ "closed": others.len() })))
    }
}
