use std::io::Write;
use std::path::Path;

use reverie_core::Result;

use crate::client::Client;
use crate::daemon::{Daemon, handover, report};
use crate::files::cannot;
use crate::protocol::{Output, line};

/// Run the daemon in the foreground. Other commands start it by themselves
///
/// Example: reverie daemon
#[derive(clap::Args)]
pub struct Args {
    /// Leave the terminal, and say on standard output whether it started.
    #[arg(long, hide = true)]
    detached: bool,
    /// Take over the sessions described on standard input.
    #[arg(long, hide = true)]
    resume: bool,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        // The descriptors of whoever started us are closed here, or a pipe of theirs would stay open as long as we do.
        let inherited = handover::receive(self.resume);
        if self.detached {
            let _ = rustix::process::setsid();
        }
        // Left to its delay, the allocator keeps freed memory for as long as the daemon is idle.
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(cannot("start", Path::new("the daemon")))?;
        let outcome = runtime.block_on(async {
            let started = Daemon::start(client.home.clone(), inherited).await;
            if self.detached {
                let _ = std::io::stdout().write_all(&line(&started.as_ref().map(drop)));
            }
            let (daemon, listener) = started.inspect_err(|error| report(error))?;
            // On a worker, an accepted client is served with no switch of threads.
            tokio::spawn(daemon.serve(listener)).await.expect("serving does not panic")
        });
        runtime.shutdown_background();
        outcome.map(|()| Output::default())
    }
}
