use std::fmt;
use std::time::Duration;

use reverie_core::Result;
use reverie_core::checkpoint::{Checkpoint, Status};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Holder;
use crate::command::{Command, Done, Reply, lines};
use crate::daemon::Context;

/// List the run's checkpoints, with their status and command; it works after a crash too
///
/// Example: reverie checkpoints
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {}

#[derive(Serialize)]
pub struct Checkpoints {
    checkpoints: Vec<Checkpoint>,
}

impl Command for Args {
    type Reply = Checkpoints;

    async fn run(self, cx: &Context) -> Result<Checkpoints> {
        Ok(Checkpoints { checkpoints: Holder::of(cx)?.detail.checkpoints })
    }
}

/// Waits until the session needs whoever is driving it.
pub async fn wait_for_need(cx: &Context, timeout: Duration) -> Result<Done> {
    let (mut newest, deadline) = (cx.daemon.journal.newest.subscribe(), tokio::time::Instant::now() + timeout);
    for look in 0.. {
        newest.mark_unchanged();
        let Holder { detail, session } = Holder::of(cx)?;
        if let Some(checkpoint) = detail.checkpoints.iter().find(|checkpoint| checkpoint.status == Status::Pending) {
            let next = if checkpoint.runnable().is_ok() {
                format!("exec {}", checkpoint.id)
            } else {
                format!("resolve {} done", checkpoint.id)
            };
            session.iter().for_each(|session| drop(session.driving.need.lock().take()));
            return Ok(Done::new(
                format!("needs admin: {checkpoint}\nnext: reverie {next}"),
                json!({ "needs": "admin", "checkpoint": checkpoint }),
            ));
        }
        if let Some(need) = session.as_deref().and_then(need_of) {
            return Ok(need);
        }
        if look == 0 {
            cx.session()?;
        }
        tokio::select! {
            _ = newest.changed(), if session.is_some() => {}
            () = tokio::time::sleep_until(deadline), if session.is_some() => break,
            () = cx.interrupted(), if session.is_some() => break,
            else => break,
        }
    }
    Ok(Done::new("needs nothing", json!({ "needs": "nothing" })))
}

/// A pause is reported once.
fn need_of(session: &crate::session::Session) -> Option<Done> {
    use reverie_core::event::Stop;

    // That of a checkpoint is reported as the checkpoint, for as long as it is pending.
    if let Some(pause) = session.driving.need.lock().take().filter(|pause| pause.status != Stop::Admin) {
        let needs = if matches!(pause.status, Stop::Done | Stop::Failed) { "review" } else { "steer" };
        return Some(Done::new(format!("needs {needs}: {pause}"), json!({ "needs": needs, "pause": pause })));
    }
    let mut asked = session.narrator.question()?;
    session.redactor.lock().redact(&mut asked);
    Some(Done::new(
        format!("needs person: {asked}\nnext: reverie reply"),
        json!({ "needs": "person", "question": asked }),
    ))
}

reverie_core::texts!(Checkpoints { ; checkpoints });

impl Reply for Checkpoints {}

impl fmt::Display for Checkpoints {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        lines(f, &self.checkpoints, "no checkpoints")
    }
}
