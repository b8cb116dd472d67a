use reverie_core::Result;
use reverie_core::memory::{Disabled, Enabled};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::memory;

/// Turn memory on for this git repo; nothing is written inside it
///
/// Example: reverie enable
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        switch(cx, true)
    }
}

pub fn switch(cx: &Context, on: bool) -> Result<Done> {
    memory::turn(cx, |desk| {
        let (checkout, at) = desk.adopt(cx)?;
        let (repo, root) = (desk.memory.repos[at].id.clone(), checkout.root.display());
        let facts = json!({ "repo": repo, "root": checkout.root, "branch": checkout.branch, "enabled": on });
        if desk.memory.repos[at].enabled != Some(on) {
            desk.record(cx, vec![if on { Enabled { repo }.into() } else { Disabled { repo }.into() }])?;
        }
        let text = if on {
            format!("memory is on for {root}")
        } else {
            format!("memory is off for {root}; its conclusions are kept")
        };
        Ok(Done::new(text, facts))
    })
}
