//! Accepting clients until there is a reason to end.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use reverie_core::{Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::time::{Instant, interval, timeout};

use super::{Context, Daemon, Ending, handover, report};
use crate::protocol::{Envelope, Frame, line};

/// With no session and no client for this long, the daemon exits.
const IDLE: Duration = Duration::from_secs(300);
/// Nobody starts or stops a session in their own browser, so it keeps the daemon only this long after the last command.
const IDLE_IN_USERS_BROWSER: Duration = Duration::from_secs(1800);
const MAX_REQUEST_BYTES: u64 = 256 << 20;
/// How long commands in flight get to finish when the daemon ends.
const GRACE: Duration = Duration::from_secs(3);

impl Daemon {
    pub async fn serve(self: Arc<Self>, listener: UnixListener) -> Result<()> {
        let on = |kind| signal(kind).expect("signals can be handled");
        let (mut terminate, mut interrupt) = (on(SignalKind::terminate()), on(SignalKind::interrupt()));
        let (mut endings, mut ticks, mut last_used) =
            (self.ending.subscribe(), interval(Duration::from_secs(2)), Instant::now());
        let ending = loop {
            tokio::select! {
                accepted = listener.accept() => match accepted {
                    Ok((stream, _)) => {
                        last_used = Instant::now();
                        self.clients.send_modify(|clients| *clients += 1);
                        let daemon = self.clone();
                        tokio::spawn(async move {
                            let _ = daemon.clone().converse(stream).await;
                            daemon.clients.send_modify(|clients| *clients -= 1);
                        });
                    }
                    Err(error) => {
                        report(format_args!("cannot accept a client: {error}"));
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                },
                _ = endings.changed() => break endings.borrow().clone().unwrap_or(Ending::Exit),
                _ = terminate.recv() => break Ending::Exit,
                _ = interrupt.recv() => break Ending::Exit,
                _ = ticks.tick() => {
                    tokio::spawn(crate::mcp::lease::end_abandoned_sessions(self.clone()));
                    // What other threads freed is otherwise given back only by the next command.
                    if *self.clients.borrow() == 0 {
                        mimalloc::collect(true);
                    }
                    let sessions = self.sessions.all();
                    let is_kept = sessions.iter().any(|it| it.key.browser().is_none() || it.driving.pilot.lock().is_some());
                    if is_kept || self.dashboard.is_in_use() || *self.clients.borrow() > 0 {
                        last_used = Instant::now();
                    }
                    let idle = if sessions.is_empty() { IDLE } else { IDLE_IN_USERS_BROWSER };
                    // With its socket deleted, nobody could ever reach it again.
                    if last_used.elapsed() > idle || !self.home.socket().exists() {
                        break Ending::Exit;
                    }
                }
            }
        };
        self.ending.send_replace(Some(ending.clone()));
        let _ = std::fs::remove_file(self.home.socket());
        drop(listener);
        // The user's own browser loses nothing by it: the next command opens a session there, in the same tab.
        let mut stopped = self.sessions.all();
        stopped.retain(|session| ending == Ending::Exit || session.key.browser().is_some());
        futures_util::future::join_all(stopped.iter().map(|session| self.sessions.stop(session))).await;
        let _ = timeout(GRACE, self.clients.subscribe().wait_for(|clients| *clients == 0)).await;
        if let Ending::HandOver(program) = ending {
            return Err(handover::become_program(&self, &program).await);
        }
        self.journal.close();
        report("stopped");
        Ok(())
    }

    async fn converse(self: Arc<Self>, mut stream: UnixStream) -> std::io::Result<()> {
        // The socket outlasts the reply to `kill` by a moment, and a greeting then would pass for a daemon that runs on.
        if self.ending.borrow().is_some() || stream.peer_cred()?.uid() != rustix::process::geteuid().as_raw() {
            return Ok(());
        }
        let (reader, mut writer) = stream.split();
        writer.write_all(&line(&self.greeting)).await?;
        let (mut reader, mut request) = (BufReader::new(reader.take(MAX_REQUEST_BYTES)), Vec::new());
        if reader.read_until(b'\n', &mut request).await? == 0 {
            return Ok(());
        }
        let Ok(Envelope { caller, request }) = serde_json::from_slice(&request) else {
            let error = Error::failed(
                "the running daemon is another version of reverie, and cannot read this request",
                "reverie restart",
            );
            return writer.write_all(&line(&Frame::Failed(error))).await;
        };

        let (parts, mut outbox) = mpsc::channel(16);
        let cx = Context::new(self, caller, parts);
        // The command runs to its end even if the client leaves, so that whatever it did is recorded.
        let run = AssertUnwindSafe(request.run(&cx)).catch_unwind();
        let relay = async {
            loop {
                tokio::select! {
                    Some(part) = outbox.recv() => drop(writer.write_all(&line(&part)).await),
                    _ = reader.read_u8(), if !cx.is_abandoned() => cx.abandon(),
                    else => break,
                }
            }
        };
        let outcome = tokio::select! {
            outcome = run => outcome.ok(),
            () = relay => None,
        };
        while let Ok(part) = outbox.try_recv() {
            writer.write_all(&line(&part)).await?;
        }
        let outcome = outcome.unwrap_or_else(|| Err(Error::failed("reverie hit a fault of its own", "reverie logs")));
        writer.write_all(&line(&outcome.map_or_else(|error| Frame::Failed(cx.present(error)), Frame::Done))).await
    }
}
