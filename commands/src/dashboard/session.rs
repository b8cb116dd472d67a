//! What a live session waits for, and the four things that a person can do about it from the dashboard.

use std::sync::Arc;

use axum::{Extension, Json};
use reverie_core::event::{Asked, Suggested};
use reverie_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::access::Visit;
use super::routes::{Answer, arguments, reply_of};
use crate::cmd::drive::{accept, reject};
use crate::daemon::Context;
use crate::protocol::Caller;
use crate::session::Session;

#[derive(Serialize)]
pub struct Waiting {
    question: Option<Asked>,
    suggestion: Option<Suggested>,
    pilot: bool,
}

pub fn find(cx: &Context, stream: &str) -> Result<Arc<Session>> {
    let found = cx.daemon.sessions.all().into_iter().find(|session| session.stream == stream);
    found.ok_or_else(|| Error::new(ErrorKind::NoSession, "the session has ended", "reverie start --url <URL>"))
}

/// `None` once the session has ended.
pub fn waiting(cx: &Context, stream: &str) -> Option<Waiting> {
    let session = find(cx, stream).ok()?;
    let mut suggestion = session.driving.suggestion();
    session.redactor.lock().redact(&mut suggestion);
    let pilot = session.driving.pilot.lock().is_some();
    Some(Waiting { question: session.narrator.question(), suggestion, pilot })
}

#[derive(Deserialize)]
pub struct Steering {
    stream: String,
    #[serde(flatten)]
    button: Button,
}

/// `shown` is the question or suggestion that the person was looking at.
#[derive(Deserialize)]
#[serde(tag = "button", rename_all = "snake_case")]
enum Button {
    Reply { shown: String, choice: String, text: String },
    Accept { shown: String },
    Reject { shown: String },
    StopPilot,
}

pub async fn steer(Extension(visit): Extension<Visit>, Json(Steering { stream, button }): Json<Steering>) -> Answer {
    let cx = visit.context();
    let (session, now) = (find(&cx, &stream)?, waiting(&cx, &stream));
    let (question, suggestion) = now.map_or_default(|now| (now.question, now.suggestion));
    let is_current = match &button {
        Button::Reply { shown, .. } => question.is_some_and(|asked| asked.question == *shown),
        Button::Accept { shown } | Button::Reject { shown } => suggestion.is_some_and(|told| told.what == *shown),
        Button::StopPilot => true,
    };
    if !is_current {
        return Err(Error::refused("that is no longer what the session waits for", "look again").into());
    }
    let caller = Caller { cwd: session.project.clone(), session: Some(session.name.clone()), ..cx.caller.clone() };
    let cx = Context::in_background(&cx.daemon, caller);
    cx.redact_with(session.redactor.clone());
    if matches!(button, Button::Accept { .. } | Button::Reject { .. }) && cx.session()?.stream != stream {
        return Err(Error::refused("this session cannot be reached by its name", "reverie accept").into());
    }
    // It runs to its end even if the page leaves, so that whatever it did is recorded.
    let pressing = tokio::spawn(async move {
        match button {
            Button::Reply { choice, text, .. } => Ok(session.reply(Some(&choice), text).await.map(|_| json!({}))?),
            Button::Accept { .. } => reply_of(&cx, accept::Args {}).await,
            Button::Reject { .. } => reply_of(&cx, arguments::<reject::Args>(&[])?).await,
            Button::StopPilot => Ok(json!({ "stopped": session.driving.stop_pilot() })),
        }
    });
    pressing.await.map_err(|_| Error::failed("reverie hit a fault of its own", "reverie logs"))?.map(Json)
}
