//! One connection to a browser, and what its events have told us.

pub(crate) mod attach;
pub(crate) mod block;
pub(crate) mod downloads;
mod events;
pub(crate) mod handover;
pub(crate) mod history;
pub(crate) mod intercept;
pub(crate) mod requests;
pub(crate) mod screencast;
mod sites;
pub(crate) mod state;
pub(crate) mod workers;

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::Command;
use parking_lot::Mutex;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, timeout, timeout_at};

use crate::launch::{Launch, Process};
use crate::transport::Transport;
use crate::trouble::{Attempt, Trouble};
use crate::wire::{Answer, ROOT, Wire};
use crate::{Window, cdp};
pub(crate) use attach::viewport;
use state::State;

/// For what the browser process answers by itself. Starting up on a busy machine is the slow case.
const BROWSER_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WindowOptions {
    /// Use the profile's own cookies, not a new jar that never touches the disk.
    pub use_profile: bool,
    pub download_dir: PathBuf,
    pub viewport: Option<(u32, u32)>,
    pub locale: Option<String>,
    pub time_zone: Option<String>,
    pub proxy: Option<String>,
    pub proxy_auth: Option<(String, String)>,
    pub accept_invalid_certs: bool,
    /// The only origin that is sent `basic_auth` and `headers`.
    pub origin: String,
    pub basic_auth: Option<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// Accept or dismiss native dialogs as they open, instead of leaving them for a command.
    pub answer_dialogs: Option<bool>,
    /// For a window in a person's own browser.
    #[serde(default)]
    pub guest: Option<crate::Guest>,
}

pub(crate) struct Shared {
    pub wire: Wire,
    pub state: Mutex<State>,
    changed: Notify,
}

impl Shared {
    /// Waits until the state gives an answer, or returns `None` at the deadline.
    pub async fn until<T>(&self, deadline: Instant, mut ask: impl FnMut(&mut State) -> Option<T>) -> Option<T> {
        loop {
            let mut changed = pin!(self.changed.notified());
            changed.as_mut().enable();
            if let Some(answer) = ask(&mut self.state.lock()) {
                return Some(answer);
            }
            timeout_at(deadline, changed).await.ok()?;
        }
    }

    /// Returns at the next event, or after `longest`. Some states pass with time alone.
    pub async fn next_change(&self, longest: Duration) {
        let _ = timeout(longest, self.changed.notified()).await;
    }

    pub async fn call(&self, command: &impl Command) -> Attempt<Answer> {
        timeout(BROWSER_PATIENCE, self.wire.send(ROOT, command)).await.unwrap_or(Err(Trouble::Unresponsive))
    }
}

pub struct Browser {
    pub(crate) shared: Arc<Shared>,
    process: Mutex<Option<Process>>,
    pump: tokio::task::AbortHandle,
}

impl Browser {
    pub async fn launch(launch: &Launch) -> Result<Self> {
        let cannot_start = |why: String| {
            let hint = "check that it starts by itself, or set REVERIE_BROWSER to another Chromium or Chrome";
            Error::failed(format!("{} did not start{why}", launch.program.display()), hint)
        };
        let spawned = launch.spawn().and_then(|process| Ok((process.transport()?, process)));
        let (transport, process) = spawned.map_err(|error| cannot_start(format!(": {error}")))?;
        let browser = Self::over(transport, Some(process), State::default(), 1);
        if attach::to_every_tab(&browser.shared).await.is_err() {
            let last_words = browser.process.lock().as_ref().map_or_default(Process::last_words);
            browser.close().await;
            return Err(cannot_start(last_words));
        }
        Ok(browser)
    }

    /// Connects to a browser's WebSocket. Its other tabs are left alone, and closing only disconnects.
    pub async fn connect(url: &str) -> Result<Self> {
        let transport = timeout(Duration::from_secs(10), Transport::connect(url)).await;
        let state = State { is_remote: true, ..State::default() };
        let browser = Self::over(transport.unwrap_or(Err(Trouble::Unresponsive.into()))?, None, state, 1);
        attach::to_every_tab(&browser.shared).await?;
        Ok(browser)
    }

    /// Speaks to a person's own browser through the extension's host. Many sessions share it, so closing does nothing.
    pub fn relayed(host: std::os::unix::net::UnixStream) -> std::io::Result<Self> {
        let state = State { is_remote: true, is_personal: true, ..State::default() };
        // A reply to the host's last client may still be on its way.
        let first_call = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        Ok(Self::over(Transport::pipe(host)?, None, state, first_call.into()))
    }

    fn over(transport: Transport, process: Option<Process>, state: State, first_call: u64) -> Self {
        let (sender, outgoing) = mpsc::unbounded_channel();
        let state = Mutex::new(state);
        let shared = Arc::new(Shared { wire: Wire::new(sender, first_call), state, changed: Notify::new() });
        let pumped = shared.clone();
        let pump = tokio::spawn(async move {
            // Events are folded in the order they arrive, so a reply is never seen before the events that preceded it.
            let deliver = |message: &[u8]| {
                if let Some(notice) = pumped.wire.receive(message) {
                    events::fold(&pumped.wire, &mut pumped.state.lock(), &notice);
                    pumped.changed.notify_waiters();
                }
            };
            transport.pump(outgoing, deliver).await;
            disconnect(&pumped);
        });
        Self { shared, process: Mutex::new(process), pump: pump.abort_handle() }
    }

    pub async fn open_window(&self, options: WindowOptions) -> Result<Window> {
        Ok(match options.guest.clone() {
            Some(guest) => Window::open_as_guest(self.shared.clone(), options, guest).await?,
            None => Window::open(self.shared.clone(), options).await?,
        })
    }

    pub fn is_connected(&self) -> bool {
        !self.shared.state.lock().is_closed
    }

    pub fn pid(&self) -> Option<i32> {
        self.process.lock().as_ref().map(|process| process.identity.pid)
    }

    /// Returns when the connection ends, for whatever reason.
    pub async fn exited(&self) {
        let far_off = || Instant::now() + Duration::from_secs(86_400);
        while self.shared.until(far_off(), |state| state.is_closed.then_some(())).await.is_none() {}
    }

    pub async fn close(&self) {
        if self.shared.state.lock().is_personal {
            return;
        }
        let process = self.process.lock().take();
        if let Some(process) = process {
            drop(self.shared.wire.send(ROOT, &cdp::browser::CloseParams::default()));
            process.end().await;
        }
        self.pump.abort();
        disconnect(&self.shared);
    }
}

impl Drop for Browser {
    /// A command that is abandoned halfway must not leave a browser behind.
    fn drop(&mut self) {
        self.pump.abort();
        if let (Some(process), Ok(runtime)) = (self.process.get_mut().take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(process.end());
        }
    }
}

fn disconnect(shared: &Shared) {
    shared.state.lock().is_closed = true;
    shared.wire.close();
    shared.changed.notify_waiters();
}
