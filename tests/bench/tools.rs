//! The two programs under test, behind the few verbs that the benchmark needs.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::support::{Env, Ran, test_app};

pub struct Tool {
    pub env: Env,
    /// The path of agent-browser's native binary, or `None` for reverie.
    peer: Option<PathBuf>,
}

impl Tool {
    /// Reverie, then agent-browser.
    pub fn both() -> [Self; 2] {
        let (system, libc) = if cfg!(target_os = "macos") { ("darwin", "") } else { ("linux", "-gnu") };
        let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        // Its npm launcher would add Node's start-up time to every command.
        let peer =
            test_app(&format!("peer/node_modules/@agent-browser/cli-{system}-{processor}{libc}/bin/agent-browser"));
        std::fs::set_permissions(&peer, std::fs::Permissions::from_mode(0o755)).unwrap();
        [None, Some(peer)].map(|peer| Self { env: Env::new(), peer })
    }

    /// Runs whichever of the two lines is this tool's, and times the whole process.
    pub fn run(&self, reverie: &str, peer: &str) -> (Ran, Duration) {
        let mut command = match &self.peer {
            Some(program) => self.env.program(program, peer),
            None => self.env.command(reverie),
        };
        command.env("AGENT_BROWSER_EXECUTABLE_PATH", self.env.browser());
        let began = Instant::now();
        let ran = Ran::of(&mut command);
        (ran, began.elapsed())
    }

    pub fn start(&self, url: &str) -> (Ran, Duration) {
        self.run(&format!("start --headless --url {url}"), &format!("open {url}"))
    }

    pub fn look(&self) -> (Ran, Duration) {
        self.run("observe", "snapshot -i")
    }

    pub fn click(&self, id: &str) -> (Ran, Duration) {
        self.run(&format!("click {id}"), &format!("click @{id}"))
    }

    pub fn fill(&self, id: &str, text: &str) -> (Ran, Duration) {
        self.run(&format!("fill {id} --text {text}"), &format!("fill @{id} {text}"))
    }

    /// Ends its browser and its daemon.
    pub fn quit(&self) {
        self.run("kill --force", "close");
    }

    /// The ref of the control with this role and name. Both print `role "name"`.
    pub fn ref_in(&self, output: &str, control: &str) -> Option<String> {
        let line = output.lines().find(|line| line.to_lowercase().contains(&control.to_lowercase()))?;
        let rest = if self.peer.is_some() { line.split_once("ref=")?.1 } else { line };
        rest.split([' ', ']', ',']).next().map(str::to_owned)
    }

    pub fn daemon_megabytes(&self) -> f64 {
        let pid = match self.peer {
            Some(_) => std::fs::read_to_string(self.env.root.join(".agent-browser/default.pid")).unwrap(),
            None => self.env.json("status")["daemon"]["pid"].to_string(),
        };
        megabytes(&self.env, &pid)
    }
}

/// A process's resident memory.
pub fn megabytes(env: &Env, pid: &str) -> f64 {
    Ran::of(&mut env.program("ps", &format!("-o rss= -p {pid}"))).text.trim().parse::<f64>().unwrap() / 1024.0
}

impl Drop for Tool {
    fn drop(&mut self) {
        self.quit();
    }
}
