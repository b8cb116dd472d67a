//! The sessions that are running, and how each ends.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use reverie_core::event::{StopReason, Stopped};
use reverie_core::run::DEFAULT_SESSION;
use reverie_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

use super::Session;
use crate::daemon::Daemon;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Key {
    /// Each project has its own.
    Default(PathBuf),
    Named(String),
    /// One spec of a `test`, which no other command can address.
    Private(String),
    /// A project's session in one of the user's own browsers.
    Browser {
        project: PathBuf,
        id: String,
        name: String,
    },
}

impl Key {
    pub fn in_browser(project: &Path, id: &str) -> Self {
        Self::Browser { project: project.to_owned(), id: id.to_owned(), name: crate::extension::session_name(id) }
    }

    pub fn browser(&self) -> Option<&str> {
        if let Self::Browser { id, .. } = self { Some(id) } else { None }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Default(_) => DEFAULT_SESSION,
            Self::Named(name) | Self::Private(name) | Self::Browser { name, .. } => name,
        }
    }
}

enum Slot {
    Starting,
    Live(Arc<Session>, tokio::task::AbortHandle),
    BrowserExited,
}

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<Key, Slot>>);

/// Keeps a name for a session that is starting, and frees it if that fails.
pub struct Reservation<'a>(&'a Sessions, Key);

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.0.lock().retain(|key, slot| *key != self.1 || !matches!(slot, Slot::Starting));
    }
}

impl Sessions {
    pub fn reserve(&self, key: Key) -> Result<Reservation<'_>> {
        let mut slots = self.0.lock();
        if let Some(Slot::Starting | Slot::Live(..)) = slots.get(&key) {
            let message = format!("the session {} is already running", key.name());
            let others =
                if key.browser().is_some() { "reverie open <URL>" } else { "stop it first, or use another --session" };
            return Err(Error::refused(message, format!("reverie goto <URL> (or {others})")));
        }
        slots.insert(key.clone(), Slot::Starting);
        Ok(Reservation(self, key))
    }

    pub fn add(&self, daemon: &Arc<Daemon>, session: Session) -> Arc<Session> {
        let session = Arc::new(session);
        let (daemon, watched) = (daemon.clone(), session.clone());
        let mut slots = self.0.lock();
        let watcher = tokio::spawn(async move {
            tokio::select! {
                () = watched.browser.exited() => {}
                () = watched.keep_taking_frames() => {}
            }
            // Ending a session aborts this task.
            tokio::spawn(async move { daemon.sessions.end(&watched, StopReason::BrowserExited).await });
        });
        slots.insert(session.key.clone(), Slot::Live(session.clone(), watcher.abort_handle()));
        session
    }

    pub fn get(&self, key: &Key) -> Result<Arc<Session>> {
        let name = key.name();
        let message = match self.0.lock().get(key) {
            Some(Slot::Live(session, _)) => return Ok(session.clone()),
            _ if key.browser().is_some() => {
                let message = "this project has no session in the user's browser";
                return Err(Error::new(ErrorKind::NoSession, message, "reverie tabs (any page command opens one)"));
            }
            Some(Slot::Starting) => format!("the session {name} is still starting"),
            Some(Slot::BrowserExited) => format!("the session {name} ended when its browser exited"),
            None if matches!(key, Key::Default(_)) => "this project has no session running".to_owned(),
            None => format!("no session named {name} is running"),
        };
        Err(Error::new(ErrorKind::NoSession, message, "reverie start --url <URL>"))
    }

    pub fn has(&self, key: &Key) -> bool {
        self.0.lock().contains_key(key)
    }

    pub fn all(&self) -> Vec<Arc<Session>> {
        let live = |slot: &Slot| if let Slot::Live(session, _) = slot { Some(session.clone()) } else { None };
        let mut sessions: Vec<_> = self.0.lock().values().filter_map(live).collect();
        sessions.sort_by(|a, b| a.folder.cmp(&b.folder));
        sessions
    }

    pub async fn stop(&self, session: &Arc<Session>) -> Result<()> {
        if session.driving.stop_pilot() {
            session.driving.until_idle().await;
        }
        session.take_frame().await;
        self.end(session, StopReason::Requested).await
    }

    /// For a session that never reached its first page.
    pub async fn abort(&self, session: &Arc<Session>) -> Result<()> {
        self.end(session, StopReason::NeverStarted).await
    }

    pub async fn end(&self, session: &Arc<Session>, reason: StopReason) -> Result<()> {
        let is_private = matches!(session.key, Key::Private(_));
        {
            let mut slots = self.0.lock();
            match slots.get(&session.key) {
                Some(Slot::Live(live, watcher)) if Arc::ptr_eq(live, session) => watcher.abort(),
                _ => return Ok(()),
            }
            slots.remove(&session.key);
            if reason == StopReason::BrowserExited && !is_private {
                slots.insert(session.key.clone(), Slot::BrowserExited);
            }
        }
        let recorded = session.record_blocked(None).await.and(session.record(Stopped { reason }).await);
        // A `test` shares one browser among its specs, and closes it itself.
        if is_private || session.is_remote {
            session.window.close().await;
        }
        if !is_private {
            session.browser.close().await;
        }
        recorded.map(drop)
    }
}
