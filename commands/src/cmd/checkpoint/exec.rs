use std::time::Duration;

use reverie_core::checkpoint::{Begun, Status, judge};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Holder, Told, resolve};
use crate::cli::Request;
use crate::client::{Client, print};
use crate::cmd::page::parse_seconds;
use crate::command::Command;
use crate::daemon::Context;
use crate::protocol::Output;
use crate::shell::Shell;

/// Run a pending checkpoint's command in this terminal, once you have seen it, and record the outcome
///
/// It exits 1 if the command fails, or does not print what a title such as "…; expect 1." asks for.
///
/// Example: reverie exec 7c0897 --timeout 120
#[derive(clap::Args)]
pub struct Args {
    /// Its id, from `checkpoints`
    id: String,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// When to stop the command, which is then recorded as exit 124
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = parse_seconds)]
    timeout: Duration,
}

/// Asks the daemon whether the command may be run, and with `for_real` records that it is about to be.
#[derive(Serialize, Deserialize)]
pub struct Begin {
    id: String,
    for_real: bool,
}

impl Command for Begin {
    type Reply = Told;

    async fn run(self, cx: &Context) -> Result<Told> {
        Holder::change(cx, &self.id, |checkpoint| {
            checkpoint.runnable()?;
            Ok(Vec::from_iter(self.for_real.then(|| Begun { checkpoint: checkpoint.id.clone() }.into())))
        })
        .await
    }
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let begin = |for_real| client.ask::<Told>(Request::Begin(Begin { id: self.id.clone(), for_real }));
        let (checkpoint, caller) = (begin(false)?.checkpoint, &client.caller);
        let command = checkpoint.runnable()?;
        let agrees = || print::ask(&format!("{checkpoint}\nRun it? [y/N]")).starts_with(['y', 'Y']);
        if !(self.yes || caller.has_terminal && agrees()) {
            return Err(Error::refused(
                format!("running this was not confirmed: {command}"),
                caller.aim(&format!("reverie exec {} --yes", checkpoint.id)),
            ));
        }
        begin(true)?;
        let shell = Shell {
            cwd: &caller.cwd,
            env: &caller.env,
            timeout: self.timeout,
            is_shown: !caller.json,
            has_terminal: caller.has_terminal,
        };
        let (exit_code, output) = shell.run(command)?;
        let (status, note) = judge(&checkpoint.title, exit_code, &output);
        let told = client.call(Request::Resolve(resolve::Args {
            id: self.id,
            status,
            note,
            exit_code: Some(exit_code),
            output,
        }))?;
        Ok(Output { exit_code: u8::from(status != Status::Done), ..told })
    }
}
