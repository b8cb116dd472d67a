//! What one address of the dashboard shows: a project, or folders of runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reverie_core::Result;
use reverie_core::memory::Channel;
use serde::{Deserialize, Serialize};

use crate::daemon::{Context, Daemon};
use crate::protocol::Caller;
use crate::shelf::{RootFlags, Shelf};

/// All that is kept of the caller's environment: where the settings are. A key is never among it.
const KEPT: [&str; 5] = ["HOME", "XDG_CONFIG_HOME", "TZ", "REVERIE_MODEL_DIR", "REVERIE_ENV_FILE"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Space {
    pub cwd: PathBuf,
    pub roots: RootFlags,
    env: BTreeMap<String, String>,
}

impl Space {
    /// Refuses a root that cannot be read.
    pub fn new(cx: &Context, roots: &RootFlags) -> Result<Self> {
        Ok(Self { roots: roots.resolved(cx)?, ..Self::of_project(cx, cx.project()) })
    }

    pub fn of_project(cx: &Context, project: &Path) -> Self {
        let env = KEPT.iter().filter_map(|name| Some((name.to_string(), cx.caller.var(name)?.to_owned())));
        Self { cwd: project.to_owned(), roots: RootFlags::default(), env: env.collect() }
    }

    /// A browser sends a cookie to every port of a host. So the cookie is kept to this path, which cannot be guessed.
    pub(super) fn id(&self, salt: &str) -> String {
        let named = serde_json::to_vec(&(salt, &self.cwd, &self.roots)).expect("paths are UTF-8");
        blake3::hash(&named).to_hex()[..20].to_owned()
    }

    /// As if a person had run a command there.
    pub(super) fn context(&self, daemon: &Arc<Daemon>) -> Context {
        let caller = Caller {
            cwd: self.cwd.clone(),
            env: self.env.clone(),
            session: None,
            browser: None,
            json: true,
            has_terminal: false,
            is_confined: false,
            person: Some(Channel::Dashboard),
        };
        Context::new(daemon.clone(), caller, tokio::sync::mpsc::channel(1).0)
    }

    pub(super) fn shelf<'a>(&self, cx: &'a Context) -> Result<Shelf<'a>> {
        Shelf::new(cx, &self.roots)
    }
}
