//! Answering an agent's hooks. The agent is waiting, so all work happens on a thread that can be left behind.

pub mod faults;
mod input;
pub mod spool;
mod transcript;

use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use input::Input;
use reverie_core::{Error, Result};
use serde_json::json;

use crate::cli::Request;
use crate::client::{Client, print};
use crate::cmd::agent::brief::Brief;
use crate::cmd::agent::harvest::Harvest;
use crate::repo::Checkout;

/// It leaves time within a second to start, and to spool.
const PATIENCE: Duration = Duration::from_millis(700);

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Hook {
    /// Tell the agent how to mark a claim, and give it the newest conclusions
    SessionStart,
    /// Give it the conclusions that bear on the user's prompt
    Prompt,
    /// Capture what is lasting in its reply
    Stop,
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::Prompt => "prompt",
            Self::Stop => "stop",
        }
    }
}

/// Whether the command line is a hook's, however wrong the rest of it is.
pub fn is_called() -> bool {
    std::env::args_os()
        .skip(1)
        .find(|word| !word.as_encoded_bytes().starts_with(b"-"))
        .is_some_and(|word| word == "hook")
}

/// An exit code of 2 would erase the user's prompt, so a hook with a wrong flag does its work all the same.
pub fn despite(usage: &Error) -> u8 {
    let hook = std::env::args_os().skip(1).find_map(|word| Hook::from_str(word.to_str()?, true).ok());
    if let Ok(client) = Client::new(None, None, false) {
        let _ = print::part(&hook.and_then(|hook| answer(&client, hook)).unwrap_or_default());
        let error = Error { hint: "reverie install".to_owned(), ..usage.clone() };
        faults::note(&client.home, hook.unwrap_or(Hook::SessionStart).name(), &error);
    }
    0
}

/// `None` if it is not done by then, or has panicked.
fn by<T: Send + 'static>(deadline: Instant, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, outcome) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(work()).is_ok()).ok()?;
    outcome.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
}

/// What to print, if anything.
pub fn answer(client: &Client, hook: Hook) -> Option<String> {
    let deadline = Instant::now() + PATIENCE;
    let no_input = || Err(Error::refused("no input came in time", "reverie doctor"));
    let outcome = by(deadline, Input::read).unwrap_or_else(no_input).and_then(|input| {
        let mut client = client.clone();
        (client.caller.cwd, client.caller.json) = (input.folder(&client.caller)?, false);
        let is_cursor = input.is_cursor();
        let (brief, event) = match hook {
            Hook::Stop => return stop(client, input, deadline).map(|()| None),
            Hook::SessionStart => (Brief::Start, "SessionStart"),
            // Cursor runs Claude Code's hooks too, but takes no context from this one.
            Hook::Prompt if is_cursor => return Ok(None),
            Hook::Prompt => (Brief::Prompt(input.prompt()?), "UserPromptSubmit"),
        };
        let context = Some(send(client, Request::Brief(brief), deadline)?).filter(|context| !context.is_empty());
        Ok(context.map(|context| match is_cursor {
            true => json!({ "additional_context": context }).to_string(),
            false => {
                json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } }).to_string()
            }
        }))
    });
    match &outcome {
        Ok(_) => faults::clear(&client.home, hook.name()),
        Err(error) => faults::note(&client.home, hook.name(), error),
    }
    outcome.ok().flatten()
}

fn send(client: Client, request: Request, deadline: Instant) -> Result<String> {
    let late = || Err(Error::failed("the daemon did not answer in time", "reverie logs"));
    // An older daemon is not replaced from here: the process may end in the middle of that.
    let exchange = move || client.connect_or_start()?.exchange(&client.caller, request);
    by(deadline, exchange).unwrap_or_else(late).map(|output| output.body)
}

fn stop(client: Client, input: Input, deadline: Instant) -> Result<()> {
    let cwd = client.caller.cwd.clone();
    let look = move || {
        let Some(checkout) = Checkout::around(&cwd) else { return Ok(None) };
        Ok(input.reply()?.map(|reply| Harvest { reply, branch: checkout.branch }))
    };
    let slow = || Err(Error::failed("the repo or the transcript could not be read in time", "reverie doctor"));
    let Some(harvest) = by(deadline, look).unwrap_or_else(slow)? else { return Ok(()) };
    send(client.clone(), Request::Harvest(harvest.clone()), deadline)
        .map(drop)
        .or_else(|error| spool::add(&client, harvest).and(Err(error)))
}
