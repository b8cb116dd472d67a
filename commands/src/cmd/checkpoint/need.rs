//! What a bare `wait` waits for: a checkpoint, a pause or a question.

use std::time::Duration;

use reverie_core::Result;
use reverie_core::checkpoint::Status;
use reverie_core::event::Stop;
use serde_json::json;

use super::Holder;
use crate::command::Done;
use crate::daemon::Context;
use crate::session::Session;

/// Waits until the session needs whoever is driving it.
pub async fn wait_for_need(cx: &Context, timeout: Duration) -> Result<Done> {
    let (mut newest, deadline) = (cx.daemon.journal.newest.subscribe(), tokio::time::Instant::now() + timeout);
    for look in 0.. {
        newest.mark_unchanged();
        let Holder { detail, session } = Holder::of(cx)?;
        if let Some(checkpoint) = detail.checkpoints.iter().find(|checkpoint| checkpoint.status == Status::Pending) {
            let next = cx.caller.aim(&format!("reverie {}", checkpoint.next_command()));
            session.iter().for_each(|session| drop(session.driving.need.lock().take()));
            return Ok(Done::new(
                format!("needs admin: {checkpoint}\nnext: {next}"),
                json!({ "needs": "admin", "checkpoint": checkpoint }),
            ));
        }
        if let Some(need) = session.as_deref().and_then(|session| need_of(cx, session)) {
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
fn need_of(cx: &Context, session: &Session) -> Option<Done> {
    // That of a checkpoint is reported as the checkpoint, for as long as it is pending.
    if let Some(mut pause) = session.driving.need.lock().take().filter(|pause| pause.status != Stop::Admin) {
        // Whoever set it driving may have named the session by a variable.
        pause.next = cx.caller.aim(&pause.next);
        let needs = if matches!(pause.status, Stop::Done | Stop::Failed) { "review" } else { "steer" };
        return Some(Done::new(format!("needs {needs}: {pause}"), json!({ "needs": needs, "pause": pause })));
    }
    let mut asked = session.narrator.question()?;
    session.redactor.lock().redact(&mut asked);
    Some(Done::new(
        format!("needs person: {asked}\nnext: {}", cx.caller.aim("reverie reply")),
        json!({ "needs": "person", "question": asked }),
    ))
}
