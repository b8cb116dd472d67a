use std::path::PathBuf;

use reverie_core::memory::{Captured, ConclusionId, Outcome, id_from};
use reverie_core::text::{clip, counted, one_line};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::files;
use crate::memory::{self, Desk, meaning};
use crate::protocol::Caller;
use crate::repo::Checkout;

const MAX_FILES: usize = 32;
const MAX_KIND_CHARS: usize = 40;
const MAX_JSONL_BYTES: u64 = 64 << 20;
const MAX_CLAIMS: usize = 200_000;

/// Record a conclusion. It is served on this branch at once, and on every branch when a person accepts it
///
/// A repeat is merged, a rejected claim stays out, and secrets are masked.
///
/// Example: reverie capture 'Prices are kept in cents, because floats round wrongly' --file src/money.rs:10-24
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// One claim that makes sense by itself
    #[arg(required_unless_present = "jsonl", allow_hyphen_values = true)]
    text: Option<String>,
    /// Code that it rests on; repeatable
    #[arg(long = "file", value_name = "PATH[:LINES]")]
    files: Vec<String>,
    /// A label such as decision or constraint
    #[arg(long)]
    kind: Option<String>,
    /// Once accepted, serve it in every repo
    #[arg(long)]
    global: bool,
    /// Record many, all or none: one {"text", "files"?, "kind"?} a line; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["text", "files"])]
    jsonl: Option<PathBuf>,
    #[arg(skip)]
    claims: Vec<Claim>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    pub files: Option<Vec<String>>,
    pub kind: Option<String>,
    #[serde(default)]
    pub line: Option<usize>,
}

impl Claim {
    /// Checks it, masks its secrets and fingerprints its files.
    pub fn ground(self, cx: &Context, checkout: &Checkout, repo: &str) -> Result<Captured> {
        if self.text.starts_with('-') && !self.text.contains(char::is_whitespace) {
            return Err(Error::refused(
                "a flag that is not known stands where the conclusion should",
                "run the command with --help",
            ));
        }
        let files = self.files.unwrap_or_default();
        if files.len() > MAX_FILES {
            let message = format!("the conclusion cites {} files, and the limit is {MAX_FILES}", files.len());
            return Err(Error::refused(message, "cite the few that it rests on"));
        }
        Ok(Captured {
            conclusion: id_from(fastrand::u128(..)),
            repo: repo.to_owned(),
            branch: checkout.branch.clone(),
            text: memory::words_to_keep(cx, self.text)?,
            kind: self
                .kind
                .and_then(|kind| memory::words_to_keep(cx, kind).ok())
                .map(|kind| clip(&one_line(&kind), MAX_KIND_CHARS)),
            files: files.iter().map(|file| checkout.cite(&cx.caller.cwd, file)).collect::<Result<_>>()?,
            ..Captured::default()
        })
    }
}

/// Says what became of one claim. `news` is for when it was new.
pub fn tell(desk: &Desk, id: &ConclusionId, outcome: Outcome, branch: &str, news: String) -> Result<Done> {
    let conclusion = &desk.memory.conclusions[desk.memory.find(id)?];
    let text = match outcome {
        Outcome::Captured => news,
        Outcome::Merged => format!("merged into {id}, which says the same and waits for review"),
        Outcome::AlreadyAccepted => format!("already accepted, as {id}"),
        Outcome::Reworded => {
            format!("not captured: a review reworded this, as {id}: {}", one_line(&conclusion.now.text))
        }
        Outcome::Rejected => format!("not captured: this was rejected in review, as {id}"),
    };
    let (state, seq) = (conclusion.now.state, conclusion.events[0].seq);
    Ok(Done::new(text, json!({ "id": id, "outcome": outcome, "state": state, "branch": branch, "ref": seq })))
}

impl Command for Args {
    type Reply = Done;

    fn prepare(&mut self, _: &Caller) -> Result<()> {
        let Some(path) = &self.jsonl else {
            let (text, files) = (self.text.take().unwrap_or_default(), Some(std::mem::take(&mut self.files)));
            self.claims.push(Claim { text, files, kind: None, line: None });
            return Ok(());
        };
        let source = files::read_input(path, MAX_JSONL_BYTES)?;
        let lines = source.lines().flat_map(|line| line.split('\r'));
        for (text, line) in lines.zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
            if self.claims.len() == MAX_CLAIMS {
                let message = format!("{} is over the limit of {MAX_CLAIMS} conclusions", path.display());
                return Err(Error::refused(message, "split it"));
            }
            let claim: Claim = serde_json::from_str(text).map_err(|error| {
                let cause = error.to_string().replace("at line 1 ", "at ");
                Error::refused(
                    format!("line {line} of {}: {cause}", path.display()),
                    "write each line as {\"text\": \"...\"}",
                )
            })?;
            self.claims.push(Claim { line: Some(line), ..claim });
        }
        if self.claims.is_empty() {
            return Err(Error::refused(
                format!("{} has no conclusions", path.display()),
                "write each line as {\"text\": \"...\"}",
            ));
        }
        Ok(())
    }

    async fn run(self, cx: &Context) -> Result<Done> {
        let count = self.claims.len();
        let done = memory::turn(cx, |desk| {
            let (checkout, repo) = desk.enabled_place(cx)?;
            let ground = |claim: Claim| {
                let (line, kind) = (claim.line, claim.kind.or(self.kind.clone()));
                let captured = Claim { kind, ..claim }.ground(cx, &checkout, &desk.memory.repos[repo].id);
                captured.map(|captured| Captured { global: self.global, ..captured }).map_err(|error| match line {
                    Some(line) => Error { message: format!("line {line}: {}", error.message), ..error },
                    None => error,
                })
            };
            let (outcomes, events) = desk.memory.capture(self.claims.into_iter().map(ground).collect::<Result<_>>()?);
            desk.record(cx, events)?;
            let branch = &checkout.branch;
            if let (None, [(id, outcome)]) = (&self.jsonl, &outcomes[..]) {
                return tell(desk, id, *outcome, branch, format!("captured {id} on {branch}"));
            }
            let (ids, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
            let of = |outcome| outcomes.iter().filter(|each| **each == outcome).count();
            let others = [
                (Outcome::Merged, "merged"),
                (Outcome::AlreadyAccepted, "already accepted"),
                (Outcome::Reworded, "reworded before"),
                (Outcome::Rejected, "rejected before"),
            ];
            let others: String = others
                .iter()
                .filter(|(outcome, _)| of(*outcome) > 0)
                .map(|(outcome, what)| format!(", {} {what}", of(*outcome)))
                .collect();
            let text = format!("captured {} on {branch}{others}", counted(of(Outcome::Captured), "conclusion"));
            Ok(Done::new(text, json!({ "ids": ids, "outcomes": outcomes, "branch": branch })))
        })?;
        meaning::fill_in_background(cx, count);
        Ok(done)
    }
}
