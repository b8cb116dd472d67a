use reverie_driver::TabInfo;

use super::prelude::*;
use crate::command::lines;

/// List the session's tabs; `*` marks the current one
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Tabs {
    tabs: Vec<TabInfo>,
}

impl Command for Args {
    type Reply = Tabs;

    async fn run(self, cx: &Context) -> Result<Tabs> {
        Ok(Tabs { tabs: cx.session()?.window.tabs().await })
    }
}

texts!(Tabs { tabs });

impl Reply for Tabs {}

impl fmt::Display for Tabs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        lines(f, &self.tabs, "no tabs are open")
    }
}
