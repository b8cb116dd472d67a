//! A server's browser session ends with it, however it ends: the daemon sees that its lock is free.

use std::collections::HashMap;
use std::fs::{self, File};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use reverie_core::Result;
use reverie_core::run::{check_session_name, session_name_from};

use crate::daemon::Daemon;
use crate::files::{cannot, paths_in};
use crate::home::Home;
use crate::session::Key;

#[derive(Default)]
pub(super) struct Leases {
    /// What this server's sessions begin with.
    prefix: OnceLock<String>,
    held: Mutex<HashMap<String, File>>,
}

impl Leases {
    /// The name of this server's session, or of a further one of its own.
    pub(super) fn session(&self, home: &Home, agent: &str, further: Option<&str>) -> Result<String> {
        let prefix = self.prefix.get_or_init(|| {
            let agent: String = agent.chars().take(16).collect();
            format!("{}-{:06x}", session_name_from(&format!("mcp-{agent}")), fastrand::u32(..1 << 24))
        });
        let name = further.map_or(prefix.clone(), |further| format!("{prefix}-{further}"));
        check_session_name(&name)?;
        let (mut held, path) = (self.held.lock(), home.leases().join(&name));
        if !held.contains_key(&name) {
            home.create()?;
            // It is locked before it has its name, or the daemon could take it for one that was given up.
            let take = || {
                fs::create_dir_all(home.leases())?;
                let file = tempfile::NamedTempFile::new_in(&home.0)?;
                file.as_file().lock()?;
                Ok(file.persist(&path)?)
            };
            held.insert(name.clone(), take().map_err(cannot("write", &path))?);
        }
        Ok(name)
    }
}

pub async fn end_abandoned_sessions(daemon: Arc<Daemon>) {
    for path in paths_in(&daemon.home.leases()) {
        if !File::open(&path).is_ok_and(|lease| lease.try_lock().is_ok()) {
            continue;
        }
        let key = Key::Named(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        if let Ok(session) = daemon.sessions.get(&key) {
            let _ = daemon.sessions.stop(&session).await;
        }
        // A session that is still starting is ended next time.
        if daemon.sessions.reserve(key).is_ok() {
            let _ = fs::remove_file(path);
        }
    }
}
