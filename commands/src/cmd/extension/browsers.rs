use std::fmt;

use reverie_core::text::clip;
use reverie_core::{Result, texts};
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply, lines};
use crate::daemon::Context;
use crate::extension::Link;

/// List your own browsers that are connected through the extension
///
/// A browser's profile keeps its id.
///
/// Example: reverie browsers
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Browsers {
    browsers: Vec<Connected>,
}

#[derive(Serialize)]
pub struct Connected {
    id: String,
    name: String,
    /// Its extension is from another version of reverie.
    outdated: bool,
}

pub fn connected(cx: &Context) -> Vec<Connected> {
    let describe =
        |Link { greeting, .. }| Connected { outdated: !greeting.is_current(), id: greeting.id, name: greeting.name };
    cx.daemon.browsers.all(&cx.daemon.home).into_iter().map(describe).collect()
}

impl Command for Args {
    type Reply = Browsers;

    async fn run(self, cx: &Context) -> Result<Browsers> {
        Ok(Browsers { browsers: connected(cx) })
    }
}

texts!(Browsers { ; browsers });

impl Reply for Browsers {}

impl fmt::Display for Browsers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        lines(f, &self.browsers, "no browser is connected; `reverie extension` sets one up")
    }
}

impl fmt::Display for Connected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let remedy = if self.outdated { ", which needs `reverie extension --reload`" } else { "" };
        write!(f, "{} {}{remedy}", self.id, clip(&self.name, 40))
    }
}
