use std::fmt;

use reverie_core::text::{clip, counted, quoted};
use reverie_core::{Result, texts};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Reply, lines};
use crate::daemon::Context;
use crate::extension::Link;

/// List the tab groups of your own browsers
///
/// `tabs` marks a tab of group 7 with g7.
///
/// Example: reverie groups --browser b1
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize, Deserialize)]
pub struct Groups {
    groups: Vec<Group>,
    /// Why a browser's groups are missing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unanswered: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Group {
    #[serde(default)]
    pub browser: String,
    id: u32,
    title: String,
    color: String,
    collapsed: bool,
    window: u32,
    tabs: usize,
}

/// Takes `7`, or `g7` as it is listed.
pub fn parse_group(text: &str) -> Result<u32, String> {
    text.trim_start_matches(['g', 'G']).parse().map_err(|_| "give an id from `reverie groups`".to_owned())
}

impl Command for Args {
    type Reply = Groups;

    async fn run(self, cx: &Context) -> Result<Groups> {
        let (links, mut all) = (Link::named_or_all(cx).await?, Groups { groups: Vec::new(), unanswered: Vec::new() });
        for Link { greeting, browser } in &links {
            match browser.ask_extension("groups", json!({})).await {
                Ok(Groups { groups, .. }) => {
                    all.groups.extend(groups.into_iter().map(|group| Group { browser: greeting.id.clone(), ..group }))
                }
                Err(error) if all.unanswered.len() + 1 == links.len() => return Err(error),
                Err(error) => all.unanswered.push(format!("{}: {error}", greeting.id)),
            }
        }
        Ok(all)
    }
}

texts!(Groups { groups; unanswered });
texts!(Group { title; browser, id, color, collapsed, window, tabs });

impl Reply for Groups {}

impl Reply for Group {}

impl fmt::Display for Groups {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        lines(f, self.groups.iter().map(Group::to_string).chain(self.unanswered.clone()), "there are no tab groups")
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { browser, id, title, color, collapsed, window, tabs } = self;
        let (title, collapsed) = (quoted(&clip(title, 80)), if *collapsed { ", collapsed" } else { "" });
        write!(f, "{browser} group {id} {title} {color}, {}{collapsed}, window {window}", counted(*tabs, "tab"))
    }
}
