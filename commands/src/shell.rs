//! Running a checkpoint's command.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reverie_core::Result;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::files::cannot;

/// As `timeout` has it.
const TIMED_OUT: i32 = 124;
const KEPT_BYTES: usize = 64 << 10;

pub struct Shell<'a> {
    pub cwd: &'a Path,
    /// A spec's variables are given here and never pasted into the command, so a page's text cannot become one.
    pub env: &'a BTreeMap<String, String>,
    pub timeout: Duration,
    /// Its output is shown as it comes, on standard error.
    pub is_shown: bool,
    /// It may ask the person questions, and gets their Ctrl-C.
    pub has_terminal: bool,
}

impl Shell<'_> {
    /// The exit code, and the end of what it printed.
    pub fn run(&self, command: &str) -> Result<(i32, String)> {
        self.try_run(command).map_err(cannot("run", Path::new("sh")))
    }

    fn try_run(&self, command: &str) -> io::Result<(i32, String)> {
        let (mut printed, writer) = io::pipe()?;
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", command])
            .current_dir(self.cwd)
            .env_clear()
            .envs(self.env)
            .stdout(writer.try_clone()?)
            .stderr(writer);
        if !self.has_terminal {
            shell.stdin(Stdio::null()).process_group(0);
        }
        let (mut child, deadline) = (shell.spawn()?, Instant::now() + self.timeout);
        drop(shell);
        let (output, (reading, has_ended), is_shown) =
            (Arc::new(Mutex::new(Vec::new())), mpsc::channel::<()>(), self.is_shown);
        let kept = output.clone();
        std::thread::spawn(move || {
            let (_reading, mut chunk) = (reading, [0; 8192]);
            while let Ok(count @ 1..) = printed.read(&mut chunk) {
                let _ = is_shown.then(|| io::stderr().write_all(&chunk[..count]));
                let mut kept = kept.lock();
                kept.extend_from_slice(&chunk[..count]);
                let excess = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
            }
        });
        let code = loop {
            if let Some(status) = child.try_wait()? {
                break status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
            }
            if Instant::now() >= deadline {
                let _ = (!self.has_terminal).then(|| kill_process_group(Pid::from_child(&child), Signal::KILL));
                child.kill().and_then(|()| child.wait())?;
                break TIMED_OUT;
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        // A server that it left running keeps the pipe open.
        let _ = has_ended.recv_timeout(Duration::from_millis(200));
        Ok((code, String::from_utf8_lossy(&output.lock()).into_owned()))
    }
}
