use reverie_core::Result;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::dashboard::{Dashboard, Space};
use crate::session::Session;

/// Open the live picture of a session, with its plan and buttons for its questions
///
/// Example: reverie --session demo watch
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Print the address, and open no browser
    #[arg(long)]
    pub print_only: bool,
}

pub fn address_of(cx: &Context, session: &Session) -> Result<String> {
    let folder = session.folder.file_name().unwrap_or_default().to_string_lossy();
    Dashboard::address(cx, Space::of_project(cx, &session.project), &format!("#/watch/{folder}"))
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        address_of(cx, &*cx.session()?).map(super::address)
    }
}
