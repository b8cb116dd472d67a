use std::cell::Cell;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use serde_json::value::RawValue;

use super::prelude::*;
use crate::cli::{Request, usage_error};
use crate::client::print;
use crate::command::lines;
use crate::files;
use crate::protocol::{Caller, Output};

const MAX_SCRIPT_BYTES: u64 = 16 << 20;
const MAX_LINES: usize = 100_000;
const MAX_DEPTH: usize = 4;

thread_local! {
    /// How many batches are being parsed around this one.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Run several commands in one call, and stop at the first that fails
///
/// Example: reverie batch "fill --label Email --text ada@example.test" "click --label 'Log in'" "check --text Welcome"
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Each command as one argument [default: one a line, from standard input]
    commands: Vec<String>,
    /// Read them from a file
    #[arg(long, conflicts_with = "commands")]
    file: Option<PathBuf>,
    #[arg(skip)]
    requests: Vec<Request>,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
pub struct Line {
    #[command(subcommand)]
    pub request: Request,
}

#[derive(Serialize)]
pub struct Batch {
    /// Each command's own reply, already redacted.
    #[serde(serialize_with = "as_json")]
    results: Vec<Output>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    not_run: usize,
}

fn as_json<S: serde::Serializer>(outputs: &[Output], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(outputs.iter().map(|output| serde_json::from_str::<&RawValue>(&output.body).ok()))
}

/// The words of one command, without the program's name.
pub fn words_of(command: &str) -> Result<Vec<String>> {
    let words = shlex::split(command).ok_or_else(|| Error::refused("a quote is not closed", "close it"))?;
    Ok(words.strip_prefix(&["reverie".to_owned()]).unwrap_or(&words).to_vec())
}

impl Args {
    /// Every line is parsed and vetted before any runs, so a typo does not leave a form half done.
    pub fn parse(commands: &[String], caller: &Caller, vet: impl Fn(&ArgMatches) -> Result<()>) -> Result<Self> {
        let (mut grammar, mut requests) = (Line::command(), Vec::new());
        for (command, number) in commands.iter().zip(1..) {
            let mut add = || {
                let words = words_of(command)?;
                if !words.is_empty() {
                    let matches = grammar.try_get_matches_from_mut(words).map_err(|usage| usage_error(&usage))?;
                    vet(&matches)?;
                    let mut request = Line::from_arg_matches(&matches).map_err(|usage| usage_error(&usage))?.request;
                    request.prepare(caller)?;
                    requests.push(request);
                }
                Ok(())
            };
            add().map_err(|error: Error| Error { message: format!("command {number}: {}", error.message), ..error })?;
        }
        if requests.is_empty() {
            return Err(Error::refused("the batch has no commands", "give each command as one quoted argument"));
        }
        Ok(Self { commands: vec![], file: None, requests })
    }
}

impl Command for Args {
    type Reply = Batch;

    fn prepare(&mut self, caller: &Caller) -> Result<()> {
        if self.commands.is_empty() {
            let script = files::read_input(self.file.as_deref().unwrap_or(Path::new("-")), MAX_SCRIPT_BYTES)?;
            if script.lines().nth(MAX_LINES).is_some() {
                return Err(Error::refused(format!("the batch is over the limit of {MAX_LINES} lines"), "split it"));
            }
            self.commands.extend(script.lines().map(str::to_owned));
        }
        let depth = DEPTH.get();
        if depth == MAX_DEPTH {
            let message = format!("batches are nested over the limit of {MAX_DEPTH} deep");
            return Err(Error::refused(message, "check that the file does not name itself"));
        }
        DEPTH.set(depth + 1);
        let parsed = Self::parse(&self.commands, caller, |_| Ok(()));
        DEPTH.set(depth);
        *self = parsed?;
        Ok(())
    }

    async fn run(self, cx: &Context) -> Result<Batch> {
        let mut batch = Batch { results: Vec::new(), error: None, not_run: self.requests.len() };
        for request in self.requests {
            batch.not_run -= 1;
            match request.run(cx).await {
                Ok(output) => batch.results.push(output),
                Err(error) => batch.error = Some(cx.present(error)),
            }
            if batch.exit_code() != 0 {
                break;
            }
        }
        Ok(batch)
    }
}

texts!(Batch { ; results, error, not_run });

impl Reply for Batch {
    fn exit_code(&self) -> u8 {
        self.error
            .as_ref()
            .map(|error| error.kind as u8)
            .or(self.results.last().map(|last| last.exit_code))
            .unwrap_or(0)
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = self.results.len() + usize::from(self.error.is_some());
        let stopped = (self.exit_code() != 0 && number + self.not_run > 1)
            .then(|| format!("stopped at command {number}; {} not run", self.not_run));
        let bodies = self.results.iter().map(|output| output.body.clone());
        lines(f, bodies.chain(self.error.iter().map(print::describe)).chain(stopped), "")
    }
}
