use std::path::PathBuf;

use reverie_core::event::{Captured, Event};
use reverie_core::memory::check_text;
use reverie_core::text::counted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{enable, known_repo, record};
use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::files;
use crate::protocol::Caller;
use crate::repo::Checkout;

const MAX_JSONL_BYTES: u64 = 64 << 20;

/// Record a conclusion. It is served on this branch at once, and on every branch when a person accepts it
///
/// Example: reverie capture 'Prices are kept in cents, because floats round wrongly' --file src/money.rs:10-24
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// One claim that makes sense by itself
    #[arg(required_unless_present = "jsonl")]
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

#[derive(Serialize, Deserialize)]
struct Claim {
    text: String,
    files: Option<Vec<String>>,
    kind: Option<String>,
    #[serde(default)]
    line: Option<usize>,
}

impl Command for Args {
    type Reply = Done;

    fn prepare(&mut self, _: &Caller) -> Result<()> {
        let Some(path) = &self.jsonl else {
            let (text, files) = (self.text.take().unwrap_or_default(), Some(std::mem::take(&mut self.files)));
            self.claims.push(Claim { text, files, kind: None, line: None });
            return Ok(());
        };
        for (text, line) in
            files::read_input(path, MAX_JSONL_BYTES)?.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty())
        {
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
        let checkout = Checkout::require(&cx.caller.cwd)?;
        let repo = known_repo(cx, &checkout)?
            .ok_or_else(|| Error::refused("memory is not on for this repo", "reverie enable"))?;
        let mut events = Vec::from_iter(enable::news_of(&repo, &checkout).map(Event::from));
        let mut ids = Vec::new();
        for Claim { text, files, kind, line } in self.claims {
            let at_line = |error: Error| match line {
                Some(line) => Error { message: format!("line {line}: {}", error.message), ..error },
                None => error,
            };
            let cited = files.unwrap_or_default().into_iter().map(|file| checkout.cite(&cx.caller.cwd, &file));
            let captured = Captured {
                conclusion: format!("{:014x}", fastrand::u64(..1 << 56)),
                repo: repo.id.clone(),
                branch: checkout.branch.clone(),
                text: check_text(&text).map_err(at_line)?.to_owned(),
                kind: kind.or(self.kind.clone()),
                files: cited.collect::<Result<_>>().map_err(at_line)?,
                global: self.global,
            };
            ids.push(captured.conclusion.clone());
            events.push(captured.into());
        }
        let (seq, branch) = (record(cx, events).await?, checkout.branch);
        Ok(match self.jsonl {
            None => Done::new(
                format!("captured {} on {branch}", ids[0]),
                json!({ "id": ids[0], "branch": branch, "ref": seq }),
            ),
            Some(_) => Done::new(
                format!("captured {} on {branch}", counted(ids.len(), "conclusion")),
                json!({ "ids": ids, "branch": branch }),
            ),
        })
    }
}
