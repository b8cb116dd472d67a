use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::groups::{Group, parse_group};
use crate::command::Command;
use crate::daemon::Context;
use crate::extension::Link;

const COLORS: [&str; 9] = ["grey", "blue", "red", "yellow", "green", "pink", "purple", "cyan", "orange"];

/// Put tabs of your own browser in a group, or change a group
///
/// Example: reverie group --tab 1 --tab 2 --title Research --color blue
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A tab to put in it; repeatable
    #[arg(long = "tab", value_name = "ID", required_unless_present = "group")]
    tabs: Vec<u32>,
    /// A group from `groups` [default: a new one]
    #[arg(long, value_name = "ID", value_parser = parse_group)]
    group: Option<u32>,
    /// Its name in the tab strip
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Its colour
    #[arg(long, alias = "colour", value_parser = COLORS, ignore_case = true)]
    color: Option<String>,
    /// Fold it away
    #[arg(long, conflicts_with = "expand")]
    collapse: bool,
    /// Show its tabs
    #[arg(long)]
    expand: bool,
}

impl Command for Args {
    type Reply = Group;

    async fn run(self, cx: &Context) -> Result<Group> {
        let Self { tabs, group, title, color, collapse, expand } = self;
        let (color, collapsed) = (color.map(|color| color.to_lowercase()), (collapse || expand).then_some(collapse));
        if tabs.is_empty() && title.is_none() && color.is_none() && collapsed.is_none() {
            let hint = "give --tab, --title, --color, --collapse or --expand";
            return Err(Error::refused("nothing about the group would change", hint));
        }
        let link = Link::named_or_only(cx).await?;
        let tabs = link.numbers_of(cx, &tabs).await?;
        let request = json!({ "tabs": tabs, "group": group, "title": title, "color": color, "collapsed": collapsed });
        let mut group: Group = link.browser.ask_extension("group", request).await?;
        group.browser = link.greeting.id;
        Ok(group)
    }
}
