//! The caller's side: one connection, one request, and no async runtime to start.

mod connection;
pub mod print;
mod spawn;

use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

pub use connection::{Connection, Listener};
use reverie_core::{Error, Result};
pub use spawn::daemon_command;

use crate::cli::Request;
use crate::cmd::admin::restart;
use crate::files::cannot;
use crate::home::Home;
use crate::protocol::{self, Caller, Output};

const START_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Client {
    pub home: Home,
    pub caller: Caller,
}

impl Client {
    pub fn new(session: Option<String>, browser: Option<String>, json: bool) -> Result<Self> {
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let cwd = std::env::current_dir().map_err(cannot("use", Path::new("the working directory")))?;
        if cwd.to_str().is_none() {
            return Err(Error::refused("the working directory's path is not UTF-8", "rename it, or work from another"));
        }
        let env = std::env::vars_os().filter_map(as_text).collect();
        let has_terminal = std::io::stdin().is_terminal();
        let caller = Caller { cwd, env, session, browser, json, has_terminal, person: None, is_confined: false };
        Ok(Self { home: Home::locate(&caller)?, caller })
    }

    pub fn call(&self, mut request: Request) -> Result<Output> {
        request.prepare(&self.caller)?;
        self.connect()?.exchange(&self.caller, request)
    }

    /// To a daemon that is started or replaced first if need be.
    pub fn connect(&self) -> Result<Connection> {
        let connection = self.connect_or_start()?;
        if connection.greeting.built >= protocol::build_time() {
            return Ok(connection);
        }
        drop(connection);
        // A busy daemon declines, and serves this request as it is.
        let _ = restart::replace_daemon(self, true);
        self.connect_or_start()
    }

    /// For a command that runs here, and needs the daemon's answer as a value.
    pub fn ask<T: serde::de::DeserializeOwned>(&self, request: Request) -> Result<T> {
        let output = Self { caller: Caller { json: true, ..self.caller.clone() }, ..self.clone() }.call(request)?;
        serde_json::from_str(&output.body)
            .map_err(|error| Error::failed(format!("the daemon's reply is unreadable: {error}"), "reverie restart"))
    }

    pub fn connect_or_start(&self) -> Result<Connection> {
        if let Some(connection) = Connection::open(&self.home)? {
            return Ok(connection);
        }
        let _only_starter = self.home.hold_start_lock()?;
        let deadline = Instant::now() + START_PATIENCE;
        while Instant::now() < deadline {
            match Connection::open(&self.home)? {
                Some(connection) => return Ok(connection),
                None => spawn::daemon(&self.home)?,
            }
        }
        Err(Error::failed("the daemon keeps exiting", "reverie logs"))
    }
}
