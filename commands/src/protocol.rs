//! What crosses the daemon's socket, one JSON value a line.
//!
//! The daemon speaks first, with a [`Greeting`]. Until a client has read that, it can retry without doing anything twice.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use reverie_core::memory::Channel;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::cli::Request;
use crate::files::cannot;

#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub pid: u32,
    pub started_ms: i64,
    /// See [`build_time`].
    pub built: u128,
}

#[derive(Serialize, Deserialize)]
pub struct Envelope {
    pub caller: Caller,
    pub request: Request,
}

/// The daemon has no environment or working directory of its own, so each request brings them.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(Default))]
pub struct Caller {
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    pub session: Option<String>,
    /// The user's own browser that `--browser` names.
    #[serde(default)]
    pub browser: Option<String>,
    pub json: bool,
    pub has_terminal: bool,
    /// How a person made this request, if by another way than a terminal.
    #[serde(default)]
    pub person: Option<Channel>,
    /// It is an agent with only the MCP tools, so a session that it opens is [confined](crate::confinement).
    #[serde(default)]
    pub is_confined: bool,
}

impl Caller {
    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn config_home(&self) -> Option<PathBuf> {
        self.var("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(Path::new(self.var("HOME")?).join(".config")))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Frame {
    /// Output that cannot wait for the end.
    Part(String),
    /// What is going on now, for a terminal to show until the next.
    Progress(String),
    Done(Output),
    Failed(Error),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Output {
    pub body: String,
    pub exit_code: u8,
}

/// Asked once: after an upgrade has replaced the file, the system no longer tells a running server its path.
pub fn program() -> Result<&'static PathBuf> {
    static PROGRAM: LazyLock<Result<PathBuf>> =
        LazyLock::new(|| std::env::current_exe().map_err(cannot("find", Path::new("the reverie program"))));
    PROGRAM.as_ref().map_err(Error::clone)
}

/// The path for other programs to keep. A package manager's link outlives the versioned file that it points at.
pub fn lasting_program(caller: &Caller) -> Result<PathBuf> {
    let linked = which::which_in("reverie", caller.var("PATH"), &caller.cwd).ok();
    linked.filter(|link| is_program(link)).map_or_else(|| program().cloned(), Ok)
}

/// Whether that path starts this program, from any folder.
pub fn is_program(path: &Path) -> bool {
    let running = program().ok().and_then(|running| running.canonicalize().ok());
    path.is_absolute() && path.canonicalize().is_ok_and(|real| Some(real) == running)
}

/// When this program's file was written, which tells a newer binary from the daemon that it should replace.
pub fn build_time() -> u128 {
    let modified = std::env::current_exe().and_then(|program| program.metadata()?.modified());
    modified.ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).unwrap_or_default().as_nanos()
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("a message serializes");
    line.push(b'\n');
    line
}
