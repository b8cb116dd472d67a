//! The dashboard: one server on loopback, with a space for each project that has asked for it.

mod access;
pub mod assets;
mod feed;
mod memory;
mod routes;
pub mod runs;
mod session;
mod space;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reverie_core::text::quoted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
pub use space::Space;
use tokio::sync::watch;

use crate::daemon::{Context, Daemon, report};
use crate::files;

const USUAL_PORT: u16 = 7788;
const TOKENS_KEPT: usize = 100;
/// An address that was printed keeps the daemon for this long, with no page open.
const KEPT_FOR: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Dashboard(Mutex<Option<Arc<Server>>>);

/// What the next daemon needs to answer at the same addresses. It has no token: an agent's browser can open a file.
#[derive(Serialize, Deserialize)]
struct Saved {
    port: u16,
    salt: String,
    token_hashes: Vec<String>,
    spaces: BTreeMap<String, Space>,
}

struct Server {
    port: u16,
    salt: String,
    token: String,
    /// That of this token, and then those of the tokens that earlier daemons printed.
    token_hashes: Vec<String>,
    spaces: Mutex<BTreeMap<String, Space>>,
    /// An open page renews it for as long as it is fed.
    last_used: Mutex<Instant>,
    is_stopped: watch::Sender<bool>,
}

fn saved_file(daemon: &Daemon) -> PathBuf {
    daemon.home.0.join("dashboard.json")
}

/// 256 bits, in hex.
fn random_token() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a random source");
    blake3::Hash::from_bytes(bytes).to_string()
}

fn hash_of(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}

impl Dashboard {
    /// Whether the daemon must stay for it.
    pub fn is_in_use(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|server| server.last_used.lock().elapsed() < KEPT_FOR)
    }

    /// Answers where the last daemon did, so that open pages reconnect. If the port is taken, the token dies with it.
    pub fn resume(daemon: &Arc<Daemon>) {
        let file = saved_file(daemon);
        let Some(saved) = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Saved>(&bytes).ok())
        else {
            return;
        };
        match TcpListener::bind((Ipv4Addr::LOCALHOST, saved.port)).and_then(|at| Server::start(daemon, at, saved)) {
            Ok(server) => {
                // Until a page comes back, it is no reason to stay.
                *server.last_used.lock() = Instant::now().checked_sub(KEPT_FOR).unwrap_or_else(Instant::now);
                *daemon.dashboard.0.lock() = Some(server);
            }
            Err(error) => {
                report(format_args!("the dashboard cannot have its port back: {error}"));
                let _ = std::fs::remove_file(file);
            }
        }
    }

    /// The address of a view, with the token. The server is started if need be.
    pub fn address(cx: &Context, space: Space, view: &str) -> Result<String> {
        let mut slot = cx.daemon.dashboard.0.lock();
        let server = match &*slot {
            Some(server) => server,
            None => slot.insert(Self::start(cx)?),
        };
        let (id, mut spaces) = (space.id(&server.salt), server.spaces.lock());
        spaces.retain(|_, each| each.cwd.is_dir());
        spaces.insert(id.clone(), space);
        let (salt, token_hashes) = (server.salt.clone(), server.token_hashes.clone());
        let saved = Saved { port: server.port, salt, token_hashes, spaces: spaces.clone() };
        files::write_private(&saved_file(&cx.daemon), &serde_json::to_vec(&saved).expect("paths are UTF-8"))?;
        *server.last_used.lock() = Instant::now();
        Ok(format!("http://127.0.0.1:{}/{id}/?token={}{view}", server.port, server.token))
    }

    fn start(cx: &Context) -> Result<Arc<Server>> {
        let port = match cx.settings()?.get("ui_port") {
            Some(text) => text.trim().parse().map_err(|_| {
                Error::refused(format!("REVERIE_UI_PORT is {}, which is no port", quoted(text)), "give 0 to 65535")
            })?,
            None => USUAL_PORT,
        };
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let start = |at: TcpListener| {
            let port = at.local_addr()?.port();
            Server::start(
                &cx.daemon,
                at,
                Saved { port, salt: random_token(), token_hashes: vec![], spaces: BTreeMap::new() },
            )
        };
        bind(port).or_else(|_| bind(0)).and_then(start).map_err(|error| {
            let hint = "if this runs in a sandbox, allow it to listen on 127.0.0.1";
            Error::failed(format!("the dashboard cannot listen: {error}"), hint)
        })
    }

    /// Closes the port and forgets the token. Returns whether it was serving.
    pub fn stop(daemon: &Daemon) -> bool {
        let mut slot = daemon.dashboard.0.lock();
        let _ = std::fs::remove_file(saved_file(daemon));
        slot.take().map(|server| server.is_stopped.send_replace(true)).is_some()
    }
}

impl Server {
    fn start(daemon: &Arc<Daemon>, listener: TcpListener, saved: Saved) -> std::io::Result<Arc<Self>> {
        use axum::serve::ListenerExt;

        listener.set_nonblocking(true)?;
        // A pushed event is small, and must not wait for company.
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
        let token = random_token();
        let server = Arc::new(Self {
            port: saved.port,
            salt: saved.salt,
            token_hashes: [hash_of(&token)].into_iter().chain(saved.token_hashes).take(TOKENS_KEPT).collect(),
            token,
            spaces: Mutex::new(saved.spaces),
            last_used: Mutex::new(Instant::now()),
            is_stopped: watch::Sender::new(false),
        });
        let site = access::Site { daemon: daemon.clone(), server: server.clone() };
        let serving = axum::serve(listener, routes::router(site.clone()));
        tokio::spawn(serving.with_graceful_shutdown(async move { site.closed().await }).into_future());
        Ok(server)
    }
}

/// Opens an address in the person's browser. It runs in the client, as the daemon has no display of its own.
pub fn show(url: &str) -> bool {
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    // With none, the library would start a text browser in this terminal.
    (cfg!(target_os = "macos") || has_display) && webbrowser::open(url).is_ok()
}
