//! Becoming a newer program in place, so that browsers and their logins carry on.

use std::collections::HashMap;
use std::io::Write;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use reverie_core::Error;
use reverie_core::redact::Redactor;
use reverie_driver::{Browser, Handover};
use serde::{Deserialize, Serialize};

use super::{Daemon, report};
use crate::client::daemon_command;
use crate::session::{Identity, Session};

/// One session, as it is passed on. It holds secrets, so it goes through a socket and never a file.
#[derive(Serialize, Deserialize)]
pub struct Inherited {
    identity: Identity,
    secrets: Vec<(String, String)>,
    browser: Handover,
}

/// Keeps the pipes of browsers that are being handed over, and closes every other inherited descriptor.
/// It must be the first thing that the daemon does.
pub fn receive(is_resuming: bool) -> Vec<(Inherited, OwnedFd)> {
    let sessions: Vec<Inherited> = match is_resuming.then(|| serde_json::from_reader(std::io::stdin().lock())) {
        Some(Err(error)) => {
            report(format_args!("cannot read the sessions that were handed over: {error}"));
            Vec::new()
        }
        sessions => sessions.and_then(Result::ok).unwrap_or_default(),
    };
    let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers: Vec<RawFd> = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // The listing had a descriptor of its own, which is closed by now.
    let is_inherited = |fd: &RawFd| *fd > 2 && Path::new(&format!("/dev/fd/{fd}")).exists();
    // SAFETY: each is open, and as this program has no file open yet, nothing else owns it.
    #[allow(unsafe_code)]
    let own = |fd| (fd, unsafe { OwnedFd::from_raw_fd(fd) });
    let mut open: HashMap<_, _> = numbers.into_iter().filter(is_inherited).map(own).collect();
    let with_pipe = |session: Inherited| open.remove(&session.browser.pipe).map(|pipe| (session, pipe));
    sessions.into_iter().filter_map(with_pipe).collect()
}

pub(super) async fn resume(daemon: &Arc<Daemon>, inherited: Vec<(Inherited, OwnedFd)>) {
    for (Inherited { identity, secrets, browser }, pipe) in inherited {
        let mut redactor = Redactor::default();
        secrets.iter().for_each(|(name, value)| drop(redactor.learn(Some(name), value)));
        match Browser::take_over(browser, pipe).await {
            Ok((browser, window)) => {
                let (redactor, journal) = (Arc::new(Mutex::new(redactor)), daemon.journal.clone());
                daemon.sessions.add(daemon, Session::new(identity, Arc::new(browser), window, redactor, journal));
            }
            Err(error) => report(error),
        }
    }
}

/// Returns only if it failed.
pub(super) async fn become_program(daemon: &Daemon, program: &Path) -> Error {
    let mut inherited = Vec::new();
    for session in daemon.sessions.all() {
        match session.browser.hand_over(&session.window).await {
            Ok(browser) => {
                let secrets = session.redactor.lock().secrets().to_vec();
                inherited.push(Inherited { identity: session.identity.clone(), secrets, browser });
            }
            Err(error) => report(error),
        }
    }
    daemon.journal.close();
    report(format_args!("handing over to {}", program.display()));
    let message = serde_json::to_vec(&inherited).expect("sessions serialize");
    let exec = || {
        let (mut ours, theirs) = UnixStream::pair()?;
        // Nobody reads until after the exec, so all of it must fit in the socket's buffer.
        rustix::net::sockopt::set_socket_send_buffer_size(&ours, message.len().max(1 << 16) * 2)?;
        ours.set_nonblocking(true)?;
        ours.write_all(&message)?;
        Err::<(), _>(daemon_command(program, &daemon.home).arg("--resume").stdin(OwnedFd::from(theirs)).exec())
    };
    let error: std::io::Error = exec().expect_err("exec does not return");
    Error::failed(format!("cannot hand over to {}: {error}", program.display()), "reverie status")
}
