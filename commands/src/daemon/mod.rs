//! The process that owns the log and every session.

mod context;
pub mod handover;
pub mod journal;
mod serve;

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use context::Context;
use journal::Journal;
use reverie_core::event::{StopReason, Stopped};
use reverie_core::redact::Redactor;
use reverie_core::{Error, Result};
use tokio::net::UnixListener;
use tokio::sync::watch;

use crate::client::Connection;
use crate::dashboard::Dashboard;
use crate::extension::Browsers;
use crate::files::{cannot, paths_in};
use crate::home::Home;
use crate::memory::Memories;
use crate::protocol::Greeting;
use crate::session::Sessions;
use crate::shelf::TrailCache;

/// Long enough for a daemon that is exiting to close its browsers.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

pub struct Daemon {
    pub home: Home,
    pub journal: Arc<Journal>,
    pub sessions: Sessions,
    pub greeting: Greeting,
    /// How many clients are connected.
    pub clients: watch::Sender<usize>,
    pub ending: watch::Sender<Option<Ending>>,
    pub memories: Memories,
    pub trails: TrailCache,
    pub dashboard: Dashboard,
    pub browsers: Browsers,
    /// Held while a checkpoint or an import is decided on and recorded.
    pub runs_turn: tokio::sync::Mutex<()>,
    _writer_lock: File,
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    Exit,
    /// Become this program, and keep the browsers.
    HandOver(PathBuf),
}

/// Writes a line to the daemon's own log, which never holds page text.
pub fn report(message: impl std::fmt::Display) {
    use std::io::Write;
    // A full disk must not end the daemon.
    let _ = writeln!(std::io::stderr(), "{:.0} {message}", jiff::Timestamp::now());
}

pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// Waits to become the only writer of the log.
pub fn lock_log(home: &Home) -> Result<File> {
    let (lock, deadline) = (home.writer_lock()?, Instant::now() + LOCK_PATIENCE);
    while lock.try_lock().is_err() {
        if let Some(running) = Connection::open(home)? {
            return Err(Error::refused(
                format!("the daemon is running, as process {}", running.greeting.pid),
                "reverie kill",
            ));
        }
        if Instant::now() > deadline {
            return Err(Error::failed(
                format!("another process holds the log in {}", home.0.display()),
                "reverie logs",
            ));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(lock)
}

impl Daemon {
    /// Recovers from however the last daemon ended, and begins to listen.
    pub async fn start(
        home: Home,
        inherited: Vec<(handover::Inherited, std::os::fd::OwnedFd)>,
    ) -> Result<(Arc<Self>, UnixListener)> {
        let writer_lock = lock_log(&home)?;
        let daemon = Arc::new(Self {
            journal: Journal::open(&home)?,
            sessions: Sessions::default(),
            greeting: Greeting { pid: std::process::id(), started_ms: now_ms(), built: crate::protocol::build_time() },
            clients: watch::Sender::new(0),
            ending: watch::Sender::new(None),
            memories: Memories::default(),
            trails: TrailCache::default(),
            dashboard: Dashboard::default(),
            browsers: Browsers::default(),
            runs_turn: tokio::sync::Mutex::default(),
            _writer_lock: writer_lock,
            home,
        });
        handover::resume(&daemon, inherited).await;
        daemon.close_orphans().await?;

        let socket = daemon.home.socket();
        let _ = fs::remove_file(&socket);
        let listener = UnixListener::bind(&socket).map_err(|error| {
            let message = format!("cannot listen on {}: {error}", socket.display());
            Error::failed(message, "if this runs in a sandbox, allow it Unix sockets or run reverie outside it")
        })?;
        fs::set_permissions(&socket, Permissions::from_mode(0o600)).map_err(cannot("protect", &socket))?;
        Dashboard::resume(&daemon);
        report(format_args!("started as process {}", daemon.greeting.pid));
        Ok((daemon, listener))
    }

    /// Ends the sessions that the last daemon left open, and clears away their browsers' folders.
    async fn close_orphans(&self) -> Result<()> {
        let live: Vec<_> = self.sessions.all().iter().map(|session| session.stream.clone()).collect();
        for stream in self.journal.view(|views| views.open_streams())? {
            if !live.contains(&stream) {
                let stopped = Stopped { reason: StopReason::DaemonDied };
                self.journal.append(&stream, vec![stopped.into()], &Redactor::default()).await?;
            }
        }
        let folders = paths_in(&self.home.scratch());
        let stale: Vec<_> = folders.filter(|folder| !live.iter().any(|stream| folder.ends_with(stream))).collect();
        std::thread::spawn(|| stale.into_iter().for_each(|folder| drop(fs::remove_dir_all(folder))));
        Ok(())
    }
}
