//! All that the dashboard can be asked. Nothing here takes a command by name, so none can run a checkpoint's.

use axum::extract::{Path, Query};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router, middleware};
use reverie_core::{Error, ErrorKind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::{Site, Visit, guard};
use super::{assets, feed, memory, runs, session};
use crate::cmd::policy::audit;
use crate::command::Command;
use crate::daemon::Context;

pub fn router(site: Site) -> Router {
    Router::new()
        .route("/{space}/", get(Html(assets::PAGE)))
        .route("/{space}/assets/{name}", get(asset))
        .route("/{space}/frame", get(runs::frame))
        .route("/{space}/api/overview", get(overview))
        .route("/{space}/api/runs", get(runs::list))
        .route("/{space}/api/run", get(runs::one))
        .route("/{space}/api/feed", get(feed::events))
        .route("/{space}/api/picture", get(feed::pictures))
        .route("/{space}/api/session", post(session::steer))
        .route("/{space}/api/review", get(memory::queue).post(memory::decide))
        .route("/{space}/api/recall", get(memory::search))
        .route("/{space}/api/conclusion", get(memory::conclusion))
        .route("/{space}/api/audit", get(audit_trail))
        .layer(middleware::from_fn_with_state(site, guard))
}

/// An error as `--json` prints it.
pub struct Problem(Error);

pub type Answer<T = Json<Value>> = Result<T, Problem>;

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = match self.0.kind {
            ErrorKind::Error => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CONFLICT,
        };
        (status, Json(json!({ "error": self.0 }))).into_response()
    }
}

/// Runs a command's own handler, and returns its redacted reply.
pub async fn reply_of(cx: &Context, command: impl Command) -> Answer<Value> {
    let mut reply = command.run(cx).await.map_err(|error| cx.present(error))?;
    cx.redact(&mut reply);
    Ok(json!(reply))
}

/// One command's arguments, read as its command line would be.
pub fn arguments<A: clap::Args>(words: &[&str]) -> Answer<A> {
    let matches = A::augment_args(clap::Command::new("reverie").no_binary_name(true)).try_get_matches_from(words);
    Ok(matches.and_then(|matches| A::from_arg_matches(&matches)).map_err(|usage| crate::cli::usage_error(&usage))?)
}

async fn asset(Path((_, name)): Path<(String, String)>) -> Response {
    match assets::find(&name) {
        Some((kind, text)) => ([(header::CONTENT_TYPE, kind)], text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

/// What every view has around it.
async fn overview(Extension(visit): Extension<Visit>) -> Answer {
    let cx = visit.context();
    let (next, mut live) = (*cx.daemon.journal.newest.borrow(), Vec::new());
    for session in cx.daemon.sessions.all().iter().filter(|session| session.project == *cx.project()) {
        live.extend(session.run()?.map(|detail| detail.run));
    }
    let waiting = crate::memory::turn(&cx, |desk| {
        Ok(desk.memory.select(|each| each.is_candidate() || each.needs_confirming()).len())
    })?;
    let name = |folder: &std::path::Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let roots: Vec<_> = visit.space.roots.roots.iter().map(|root| name(root)).collect();
    let project = if roots.is_empty() { name(cx.project()) } else { roots.join(", ") };
    Ok(Json(json!({ "project": project, "live": live, "waiting": waiting, "next": next })))
}

#[derive(Deserialize)]
struct AuditQuery {
    last: usize,
    #[serde(default)]
    denied: bool,
}

async fn audit_trail(Extension(visit): Extension<Visit>, Query(query): Query<AuditQuery>) -> Answer {
    let args = audit::Args { denied: query.denied, last: Some(query.last) };
    Ok(Json(reply_of(&visit.context(), args).await?))
}
