//! A project's session in one of the user's browsers. It opens with the first command that needs a page there.

use std::path::PathBuf;
use std::sync::Arc;

use reverie_core::Result;

use super::Link;
use crate::daemon::Context;
use crate::engines::Engines;
use crate::session::{BrowserArgs, Key, Opening, Session};

const NAME_PREFIX: &str = "browser-";

/// What a session in that browser, and so each of its runs, is called.
pub fn session_name(id: &str) -> String {
    format!("{NAME_PREFIX}{id}")
}

fn mark_of_own_session(cx: &Context) -> PathBuf {
    let project = blake3::hash(cx.project().as_os_str().as_encoded_bytes());
    cx.daemon.home.0.join("started").join(&project.to_hex()[..32])
}

/// The log has no trace of a start that failed or a run that was deleted, and [`fallback`] must know of those too.
pub fn note_own_session(cx: &Context) -> Result<()> {
    let mark = mark_of_own_session(cx);
    if mark.exists() { Ok(()) } else { crate::files::write_private(&mark, b"") }
}

/// The browser for a command that names neither a session nor a browser. A dead session must never turn into the user's
/// logged-in one, so there is none once the project has started a session.
pub fn fallback(cx: &Context) -> Result<Option<String>> {
    if mark_of_own_session(cx).exists() {
        return Ok(None);
    }
    let links = cx.daemon.browsers.all(&cx.daemon.home);
    if links.is_empty() {
        return Ok(None);
    }
    let runs = cx.view(|views| views.runs(&cx.project().to_string_lossy()))?;
    if runs.iter().any(|run| !run.id.starts_with(NAME_PREFIX)) {
        return Ok(None);
    }
    Ok(Link::only(links)?.map(|link| link.greeting.id))
}

pub async fn open_session(cx: &Context, id: &str) -> Result<Arc<Session>> {
    let (daemon, key) = (&cx.daemon, Key::in_browser(cx.project(), id));
    let link = daemon.browsers.get(&daemon.home, id).await?;
    let _turn = daemon.browsers.opening.lock().await;
    match daemon.sessions.get(&key) {
        Ok(session) if session.browser.is_connected() => return Ok(session),
        Ok(session) => daemon.sessions.end(&session, reverie_core::event::StopReason::BrowserExited).await?,
        Err(_) => {}
    }
    let _reserved = daemon.sessions.reserve(key.clone())?;
    let mut opening = Opening::in_browser(cx, &BrowserArgs::default(), id)?;
    (opening.engine, opening.opens_tab) = (Engines(cx.settings()?).kind(None)?, false);
    let blank = "about:blank".parse().expect("it is a URL");
    opening.open(cx, link.browser, key.clone(), key.name(), &blank).await
}
