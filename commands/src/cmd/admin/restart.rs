use std::path::PathBuf;
use std::time::{Duration, Instant};

use reverie_core::text::counted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cli::Request;
use crate::client::{Client, Connection};
use crate::command::{Command, Done};
use crate::daemon::{Context, Ending};
use crate::protocol::Output;
use crate::session::Key;

const RETURNS_WITHIN: Duration = Duration::from_secs(30);

/// Load the current binary into the daemon, keeping browsers and logins
///
/// Refs from before are refused afterwards. To reload a page, use `nav reload`.
///
/// Example: reverie restart
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        drop(client.connect_or_start()?);
        replace_daemon(client, false)
    }
}

/// Holds the start lock throughout, so that nobody starts a second daemon while the first has no socket.
pub fn replace_daemon(client: &Client, only_if_idle: bool) -> Result<Output> {
    let _only_starter = client.home.hold_start_lock()?;
    let gone = || Error::failed("the daemon did not come back", "reverie logs");
    let mut connection = Connection::open(&client.home)?.ok_or_else(gone)?;
    if only_if_idle && connection.greeting.built >= crate::protocol::build_time() {
        return Ok(Output::default());
    }
    let program = crate::protocol::program()?.clone();
    let output = connection.exchange(&client.caller, Request::HandOver(HandOver { program, only_if_idle }))?;
    let (started, deadline) = (connection.greeting.started_ms, Instant::now() + RETURNS_WITHIN);
    while Connection::open(&client.home)?.is_none_or(|next| next.greeting.started_ms == started) {
        if Instant::now() > deadline {
            return Err(gone());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(output)
}

#[derive(Serialize, Deserialize)]
pub struct HandOver {
    program: PathBuf,
    /// Nobody asked for it, so it must not cost a session its refs.
    only_if_idle: bool,
}

impl Command for HandOver {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let sessions = cx.daemon.sessions.all();
        let kept: Vec<_> = sessions.iter().filter(|session| session.key.browser().is_none()).collect();
        if let Some(remote) = kept.iter().find(|session| session.is_remote) {
            let message = format!("the session {} uses a remote browser, whose tabs would be lost", remote.name);
            return Err(Error::refused(message, format!("reverie --session {} stop", remote.name)));
        }
        let mut clients = cx.daemon.clients.subscribe();
        // The client's own earlier connection takes a moment to be seen closed.
        let is_alone = (!self.only_if_idle || sessions.is_empty())
            && tokio::time::timeout(Duration::from_millis(20), clients.wait_for(|clients| *clients == 1)).await.is_ok();
        let is_busy = sessions
            .iter()
            .any(|session| matches!(session.key, Key::Private(_)) || session.page_turn.try_lock().is_err());
        if is_busy || (self.only_if_idle && !is_alone) {
            return Err(Error::refused(
                "the daemon is in the middle of a command",
                "reverie restart (when that is done)",
            ));
        }
        cx.daemon.ending.send_replace(Some(Ending::HandOver(self.program)));
        let text = format!("restarted the daemon, keeping {}", counted(kept.len(), "session"));
        Ok(Done::new(text, json!({ "pid": cx.daemon.greeting.pid, "sessions": kept.len() })))
    }
}
