use reverie_core::text::counted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cli::Request;
use crate::client::{Client, Connection};
use crate::command::{Command, Done, Reply};
use crate::daemon::{Context, Ending, lock_log};
use crate::protocol::Output;

/// Stop the daemon and close its browsers
///
/// Example: reverie kill --force
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// Also when another project has a session
    #[arg(long)]
    force: bool,
}

impl Args {
    /// Never starts a daemon, and returns only when the one that was running has gone.
    pub fn send(self, client: &Client) -> Result<Output> {
        let Some(mut connection) = Connection::open(&client.home)? else {
            return Ok(Done::new("the daemon is not running", json!({ "stopped": false })).render(client.caller.json));
        };
        let _no_successor = client.home.hold_start_lock()?;
        let output = connection.exchange(&client.caller, Request::Exit(self))?;
        lock_log(&client.home).map(|_| output)
    }
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let sessions = cx.daemon.sessions.all();
        if let Some(other) = sessions.iter().find(|session| !self.force && session.project != *cx.project()) {
            let message = format!("{} has the session {} running", other.project.display(), other.name);
            return Err(Error::refused(message, "reverie kill --force"));
        }
        cx.daemon.ending.send_replace(Some(Ending::Exit));
        let text = format!("stopped the daemon and {}", counted(sessions.len(), "session"));
        Ok(Done::new(text, json!({ "stopped": true, "pid": cx.daemon.greeting.pid, "sessions": sessions.len() })))
    }
}
