//! Finding Chromium, starting it, and making sure that it ends.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use reverie_core::{Error, Result};
use rustix::process::{Pid, Signal, WaitOptions, geteuid, kill_process_group, waitpid};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::transport::Transport;

const PROGRAMS: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "brave",
    "brave-browser",
    "microsoft-edge",
];
const MAC_APPS: [&str; 4] = ["Chromium", "Google Chrome", "Brave Browser", "Microsoft Edge"];

/// Chromium would otherwise go round a proxy for loopback addresses.
pub(crate) const PROXY_EVERYTHING: &str = "<-loopback>";

const FLAGS: &[&str] = &[
    // No port is opened, and Chromium exits when the daemon's end of the pipe closes, however the daemon died.
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-breakpad",
    "--metrics-recording-only",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-prompt-on-repost",
    "--disable-back-forward-cache",
    // Otherwise input that arrives before a new page's first frame is dropped.
    "--allow-pre-commit-input",
    "--disable-features=Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,NetworkTimeServiceQuerying,\
     PaintHolding,HttpsUpgrades,ProcessPerSiteUpToMainFrameThreshold,Prerender2,DeferRendererTasksAfterInput",
];

/// The browser that `named` names, or else the first well-known one on `path` or among macOS applications.
pub fn find_browser(named: Option<&str>, path: Option<&str>, home: Option<&str>, cwd: &Path) -> Result<PathBuf> {
    let find = |program: &str| which::which_in(program, path, cwd).ok();
    if let Some(named) = named {
        let missing = || format!("REVERIE_BROWSER is {named}, which is not a program that can be run");
        return find(named)
            .ok_or_else(|| Error::failed(missing(), "set it to the path of Chromium or Chrome, or unset it"));
    }
    let folders = ["/Applications".to_owned()].into_iter().chain(home.map(|home| format!("{home}/Applications")));
    let apps = folders.flat_map(|folder| MAC_APPS.map(|app| format!("{folder}/{app}.app/Contents/MacOS/{app}")));
    PROGRAMS.map(str::to_owned).into_iter().chain(apps).find_map(|program| find(&program)).ok_or_else(|| {
        Error::failed("no Chromium or Chrome was found", "install Chromium, or set REVERIE_BROWSER to its path")
    })
}

pub struct Launch {
    pub program: PathBuf,
    pub headless: bool,
    /// A folder for this browser alone, which is removed when it closes.
    pub scratch: PathBuf,
    /// A profile to keep, in place of a new one in `scratch`.
    pub profile: Option<PathBuf>,
    pub proxy: Option<String>,
    pub environment: BTreeMap<String, String>,
}

pub struct Process {
    pub identity: Identity,
    /// A second handle on our end of the pipe, to pass to the program that replaces this one.
    pub pipe: UnixStream,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub pid: i32,
    scratch: PathBuf,
    keeps_profile: bool,
}

/// A page's speculation rules are fetched where the site policy cannot stop them, and no flag turns that off.
fn forbid_preloading(profile: &Path) -> io::Result<()> {
    const NEVER: u8 = 2;
    let path = profile.join("Default/Preferences");
    let kept = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut preferences = kept.filter(Value::is_object).unwrap_or_default();
    if preferences["net"]["network_prediction_options"] == NEVER {
        return Ok(());
    }
    preferences["net"]["network_prediction_options"] = NEVER.into();
    fs::DirBuilder::new().recursive(true).mode(0o700).create(profile.join("Default"))?;
    fs::write(path.with_extension("new"), preferences.to_string())?;
    fs::rename(path.with_extension("new"), path)
}

impl Launch {
    pub(crate) fn spawn(&self) -> io::Result<Process> {
        fs::create_dir_all(&self.scratch)?;
        let (ours, theirs) = UnixStream::pair()?;
        let profile = self.profile.clone().unwrap_or_else(|| self.scratch.join("profile"));
        forbid_preloading(&profile)?;
        let mut command = Command::new(&self.program);
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
        if let Some(proxy) = &self.proxy {
            command.arg(format!("--proxy-server={proxy}")).arg(format!("--proxy-bypass-list={PROXY_EVERYTHING}"));
        }
        if self.headless {
            command.args(["--headless", "--mute-audio", "--hide-scrollbars", "--disable-gpu"]);
        }
        // Chromium refuses to start as root with its sandbox on.
        if geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        let pipe = |child_fd| Ok(FdMapping { parent_fd: OwnedFd::from(theirs.try_clone()?), child_fd });
        command.fd_mappings([3, 4].map(pipe).into_iter().collect::<io::Result<_>>()?).map_err(io::Error::other)?;
        command.env_clear().envs(&self.environment).process_group(0);
        // A crash dump holds whatever was typed, so it goes where it will be deleted.
        command.env("BREAKPAD_DUMP_LOCATION", self.scratch.join("crashes"));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(self.scratch.join("stderr"))?);
        let pid = Pid::from_child(&command.spawn()?).as_raw_pid();
        let identity = Identity { pid, scratch: self.scratch.clone(), keeps_profile: self.profile.is_some() };
        Ok(Process { identity, pipe: ours })
    }
}

impl Process {
    pub fn transport(&self) -> io::Result<Transport> {
        Transport::pipe(self.pipe.try_clone()?)
    }

    pub fn last_words(&self) -> String {
        let output = fs::read_to_string(self.identity.scratch.join("stderr")).unwrap_or_default();
        let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(3)..]
            .iter()
            .map(|line| format!("\n  {}", reverie_core::text::clip(line, 300)))
            .collect()
    }

    /// Waits for a browser that was asked to close, and kills whatever is left of it.
    pub async fn end(self) {
        let Identity { pid, scratch, keeps_profile } = self.identity;
        drop(self.pipe);
        let Some(pid) = Pid::from_raw(pid) else { return };
        // A kept profile needs time to write its cookies.
        let deadline = Instant::now() + Duration::from_secs(if keeps_profile { 10 } else { 2 });
        while matches!(waitpid(Some(pid), WaitOptions::NOHANG), Ok(None)) {
            if Instant::now() > deadline {
                let _ = kill_process_group(pid, Signal::KILL);
            }
            sleep(Duration::from_millis(5)).await;
        }
        let _ = kill_process_group(pid, Signal::KILL);
        let _ = tokio::task::spawn_blocking(|| fs::remove_dir_all(scratch)).await;
    }
}
