//! What every command is: typed arguments in, one typed reply out.

use std::fmt;

use reverie_core::Result;
use reverie_core::text::Texts;
use serde::Serialize;

use crate::daemon::Context;
use crate::protocol::{Caller, Output};

pub trait Command: Send + Sized {
    type Reply: Reply;

    /// Runs in the client first, for what only it can reach: the terminal and standard input.
    fn prepare(&mut self, _caller: &Caller) -> Result<()> {
        Ok(())
    }

    fn run(self, cx: &Context) -> impl Future<Output = Result<Self::Reply>> + Send;
}

/// One value that is both the text and the `--json` output. [`Texts`] lets the redactor through it.
pub trait Reply: Serialize + fmt::Display + Texts {
    fn exit_code(&self) -> u8 {
        0
    }

    fn render(&self, json: bool) -> Output {
        let body = if json { serde_json::to_string(self).expect("a reply serializes") } else { self.to_string() };
        Output { body, exit_code: self.exit_code() }
    }
}

/// Each item on a line, or `if_none`.
pub fn lines(f: &mut fmt::Formatter, items: impl IntoIterator<Item: fmt::Display>, if_none: &str) -> fmt::Result {
    let mut items = items.into_iter();
    match items.next() {
        Some(first) => write!(f, "{first}").and_then(|()| items.try_for_each(|item| write!(f, "\n{item}"))),
        None => f.write_str(if_none),
    }
}

/// For a command whose whole answer is a sentence and a few facts, none of them from a page.
#[derive(Serialize)]
pub struct Done {
    #[serde(skip)]
    text: String,
    #[serde(flatten)]
    facts: serde_json::Value,
}

impl Done {
    pub fn new(text: impl Into<String>, facts: serde_json::Value) -> Self {
        Self { text: text.into(), facts }
    }
}

reverie_core::texts!(Done { ; text, facts });

impl Reply for Done {}

impl fmt::Display for Done {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// For a command whose flags choose between two replies.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Either<A, B> {
    One(A),
    Other(B),
}

impl<A: Reply, B: Reply> Reply for Either<A, B> {
    fn exit_code(&self) -> u8 {
        match self {
            Self::One(reply) => reply.exit_code(),
            Self::Other(reply) => reply.exit_code(),
        }
    }
}

impl<A: Texts, B: Texts> Texts for Either<A, B> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::One(reply) => reply.each_text(visit),
            Self::Other(reply) => reply.each_text(visit),
        }
    }
}

impl<A: fmt::Display, B: fmt::Display> fmt::Display for Either<A, B> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::One(reply) => reply.fmt(f),
            Self::Other(reply) => reply.fmt(f),
        }
    }
}
