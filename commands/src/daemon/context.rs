//! What one request can reach: the daemon, and the caller's project, settings and session.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use reverie_core::redact::Redactor;
use reverie_core::run::{DEFAULT_SESSION, check_session_name};
use reverie_core::text::Texts;
use reverie_core::{Error, Result};
use reverie_projections::{RunDetail, ViewError, Views};
use tokio::sync::{mpsc, watch};

use super::Daemon;
use crate::command::Reply;
use crate::protocol::{Caller, Frame, Output};
use crate::session::{Key, Session};
use crate::settings::Settings;
use crate::{extension, project};

pub struct Context {
    pub daemon: Arc<Daemon>,
    pub caller: Caller,
    project: OnceLock<PathBuf>,
    settings: OnceLock<Result<Settings>>,
    /// Those of every session that the request has touched. All of its output passes through them.
    redactors: Mutex<Vec<Arc<Mutex<Redactor>>>>,
    parts: mpsc::Sender<Frame>,
    abandoned: watch::Sender<bool>,
}

impl Context {
    pub(super) fn new(daemon: Arc<Daemon>, caller: Caller, parts: mpsc::Sender<Frame>) -> Self {
        let (project, settings, redactors, abandoned) = Default::default();
        Self { daemon, caller, project, settings, redactors, parts, abandoned }
    }

    /// For work that no client is listening to.
    pub fn in_background(daemon: &Arc<Daemon>, caller: Caller) -> Self {
        Self::new(daemon.clone(), caller, mpsc::channel(1).0)
    }

    pub fn project(&self) -> &PathBuf {
        self.project.get_or_init(|| project::root(&self.caller.cwd))
    }

    pub fn settings(&self) -> Result<&Settings> {
        self.settings.get_or_init(|| Settings::load(&self.caller, self.project())).as_ref().map_err(Error::clone)
    }

    pub fn view<T>(&self, read: impl Fn(&Views) -> Result<T, ViewError>) -> Result<T> {
        self.daemon.journal.view(read)
    }

    /// The session that a flag or a setting names, if one does.
    pub fn named_session(&self) -> Result<Option<&str>> {
        match &self.caller.session {
            Some(name) => Ok(Some(name)),
            None => Ok(self.settings()?.get("session")),
        }
    }

    /// Whether a session is named, and no flag names a browser over the setting's head.
    pub fn names_session(&self) -> Result<bool> {
        Ok(self.caller.browser.is_none() && self.named_session()?.is_some())
    }

    pub fn named_browser(&self) -> Result<Option<String>> {
        if self.caller.browser.is_some() && self.caller.session.is_some() {
            return Err(Error::refused("--session and --browser name two places", "leave one of them out"));
        }
        Ok(self.caller.browser.as_ref().map(|id| id.trim().to_lowercase()))
    }

    /// The session that is named, or the project's `default`.
    pub fn session_key(&self) -> Result<Key> {
        if let Some(id) = self.named_browser()? {
            return Ok(Key::in_browser(self.project(), &id));
        }
        let name = self.named_session()?.unwrap_or(DEFAULT_SESSION);
        check_session_name(name)?;
        Ok(if name == DEFAULT_SESSION { Key::Default(self.project().clone()) } else { Key::Named(name.to_owned()) })
    }

    /// As [`Self::session_key`], but a project that has never started a session gets the one connected browser.
    pub fn key_in_use(&self) -> Result<Key> {
        let key = self.session_key()?;
        let is_open = matches!(key, Key::Default(_)) && !self.daemon.sessions.has(&key) && !self.names_session()?;
        let fallback = if is_open { extension::fallback(self)? } else { None };
        Ok(fallback.map_or(key, |id| Key::in_browser(self.project(), &id)))
    }

    pub fn session(&self) -> Result<Arc<Session>> {
        let session = self.daemon.sessions.get(&self.key_in_use()?)?;
        self.redact_with(session.redactor.clone());
        Ok(session)
    }

    /// For a command that needs a page. In the user's browser, the first such command opens the session.
    pub fn page_session(&self) -> Result<Arc<Session>> {
        let key = self.key_in_use()?;
        let running = self.daemon.sessions.get(&key);
        let session = match key.browser() {
            Some(id) if !running.as_ref().is_ok_and(|session| session.browser.is_connected()) => {
                let open = extension::open_session(self, id);
                tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(open))?
            }
            _ => running?,
        };
        self.redact_with(session.redactor.clone());
        Ok(session)
    }

    pub fn redact_with(&self, redactor: Arc<Mutex<Redactor>>) {
        let mut redactors = self.redactors.lock();
        if !redactors.iter().any(|known| Arc::ptr_eq(known, &redactor)) {
            redactors.push(redactor);
        }
    }

    /// A past run of this project, or else the session's current one.
    pub fn run(&self, name: Option<&str>) -> Result<RunDetail> {
        let found = match name {
            Some(name) => self.view(|views| views.run(&self.project().to_string_lossy(), name))?,
            None => self.session()?.run()?,
        };
        let name = reverie_core::text::quoted(name.unwrap_or_default());
        found.ok_or_else(|| Error::refused(format!("this project has no run {name}"), "reverie runs list"))
    }

    /// In seconds east of UTC, where the caller is.
    pub fn utc_offset(&self) -> i32 {
        let named = self.caller.var("TZ").map(|name| name.trim_start_matches(':'));
        let zone =
            named.and_then(|name| jiff::tz::TimeZone::get(name).or_else(|_| jiff::tz::TimeZone::posix(name)).ok());
        zone.unwrap_or_else(jiff::tz::TimeZone::system).to_offset(jiff::Timestamp::now()).seconds()
    }

    pub fn redact(&self, value: &mut impl Texts) {
        match &self.redactors.lock()[..] {
            [] => Redactor::default().redact(value),
            redactors => redactors.iter().for_each(|redactor| redactor.lock().redact(value)),
        }
    }

    pub fn render(&self, mut reply: impl Reply) -> Output {
        self.redact(&mut reply);
        reply.render(self.caller.json)
    }

    /// Redacts an error, and makes its hint a command for the same session.
    pub fn present(&self, mut error: Error) -> Error {
        self.redact(&mut error);
        Error { hint: self.caller.aim(&error.hint), ..error }
    }

    /// Prints a reply now, ahead of the command's last.
    pub async fn emit(&self, reply: impl Reply) {
        let _ = self.parts.send(Frame::Part(self.render(reply).body)).await;
    }

    pub fn show_progress(&self, mut text: String) {
        self.redact(&mut text);
        let _ = self.parts.try_send(Frame::Progress(text));
    }

    /// For work that outlives the request, with the same caller.
    pub fn detached(&self) -> Self {
        Self::in_background(&self.daemon, self.caller.clone())
    }

    /// Names are matched by their words alone if it is missing or unusable, which `doctor` reports.
    pub fn meaning_model(&self) -> Option<Arc<crate::memory::model::Model>> {
        tokio::task::block_in_place(|| crate::memory::meaning::model(self)).ok().flatten()
    }

    pub fn abandonment(&self) -> watch::Receiver<bool> {
        self.abandoned.subscribe()
    }

    pub fn abandon(&self) {
        self.abandoned.send_replace(true);
    }

    pub fn is_abandoned(&self) -> bool {
        *self.abandoned.borrow()
    }

    /// Returns when the client has gone or the daemon is ending. Long commands stop there.
    pub async fn interrupted(&self) {
        let (mut abandoned, mut ending) = (self.abandoned.subscribe(), self.daemon.ending.subscribe());
        tokio::select! {
            _ = abandoned.wait_for(|abandoned| *abandoned) => {}
            _ = ending.wait_for(Option::is_some) => {}
        }
    }
}
