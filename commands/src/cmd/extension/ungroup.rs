use reverie_core::Result;
use reverie_core::text::counted;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::groups::parse_group;
use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::extension::Link;

/// Take tabs of your own browser out of their group, or dissolve a group. The tabs stay open
///
/// Example: reverie ungroup --group 7
#[derive(clap::Args, Serialize, Deserialize)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// A tab to take out; repeatable
    #[arg(long = "tab", value_name = "ID")]
    tabs: Vec<u32>,
    /// A group from `groups`
    #[arg(long, value_name = "ID", value_parser = parse_group)]
    group: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Ungrouped {
    ungrouped: usize,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let link = Link::named_or_only(cx).await?;
        let request = json!({ "tabs": link.numbers_of(cx, &self.tabs).await?, "group": self.group });
        let done: Ungrouped = link.browser.ask_extension("ungroup", request).await?;
        Ok(Done::new(format!("ungrouped {}", counted(done.ungrouped, "tab")), json!(done)))
    }
}
