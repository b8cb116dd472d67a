//! Finding and running the programs that make sound, as the caller would.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use reverie_core::text::{clip, one_line};
use reverie_core::{Error, Result};
use rustix::fs::{Access, access};
use tokio::io::AsyncWriteExt;

use crate::files::cannot;
use crate::protocol::Caller;

/// A program and its flags.
pub type Invocation = &'static [&'static str];

pub const MPV: Invocation = &["mpv", "--really-quiet", "--no-video", "-"];
/// Each plays a WAV file from standard input.
pub const PLAYERS: &[Invocation] = &[&["pw-play", "-"], &["paplay"], MPV];

#[derive(Clone)]
pub struct Program {
    path: PathBuf,
    flags: Invocation,
    env: BTreeMap<String, String>,
}

impl Program {
    /// The first of these that is on the caller's `PATH`.
    pub fn find(caller: &Caller, candidates: &[Invocation]) -> Result<Self> {
        let find = |candidate: &Invocation| {
            // A relative folder would let a project supply the program.
            let folders = std::env::split_paths(caller.var("PATH")?).filter(|folder| folder.is_absolute());
            let mut paths = folders.map(|folder| folder.join(candidate[0]));
            let path = paths.find(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok())?;
            Some(Self { path, flags: &candidate[1..], env: caller.env.clone() })
        };
        candidates.iter().find_map(find).ok_or_else(|| {
            let names = candidates.iter().map(|candidate| candidate[0]).collect::<Vec<_>>().join(" or ");
            Error::refused(format!("this needs {names} on PATH"), "install it, or start with another --voice")
        })
    }

    /// Runs it to its end. Dropping the future kills it.
    pub async fn run(&self, arguments: &[&str], input: &[u8]) -> Result<()> {
        let mut command = tokio::process::Command::new(&self.path);
        command.args(self.flags).args(arguments).env_clear().envs(&self.env).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(cannot("run", &self.path))?;
        let mut stdin = child.stdin.take().expect("it was piped");
        // If it stops reading early, its exit status says why.
        let (_, output) = tokio::join!(async move { stdin.write_all(input).await }, child.wait_with_output());
        let output = output.map_err(cannot("run", &self.path))?;
        if output.status.success() {
            return Ok(());
        }
        let complaint = clip(&one_line(&String::from_utf8_lossy(&output.stderr)), 200);
        let message = format!("{} ended with {}: {complaint}", self.path.display(), output.status);
        Err(Error::failed(message, "check the sound output"))
    }
}
