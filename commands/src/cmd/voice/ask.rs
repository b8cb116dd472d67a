use std::time::Duration;

use reverie_core::event::{Answered, Asked};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::cmd::page::parse_seconds;
use crate::command::{Command, Reply};
use crate::daemon::Context;
use crate::narration::CONTINUE;

/// Show a question in the window and wait for a person to answer it
///
/// `reply` answers it from a terminal. With no answer in time, it exits with 2.
///
/// Example: reverie ask 'Is this the right order?' --choices Yes,No
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// What to ask
    question: String,
    /// The buttons, separated by commas
    #[arg(long, default_value = CONTINUE)]
    choices: String,
    /// Offer no box for free text
    #[arg(long)]
    no_text: bool,
    /// How long to wait
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = parse_seconds)]
    timeout: Duration,
}

impl Command for Args {
    type Reply = Answered;

    async fn run(self, cx: &Context) -> Result<Answered> {
        let choices = self.choices.split(',').map(str::trim).filter(|choice| !choice.is_empty());
        let asked = Asked { question: self.question, choices: choices.map(str::to_owned).collect() };
        if asked.question.trim().is_empty() || asked.choices.is_empty() {
            let hint = "reverie ask 'Is this the right order?' --choices Yes,No";
            return Err(Error::refused("a question needs words and at least one choice", hint));
        }
        let answered = cx.page_session()?.ask(cx, asked, !self.no_text, self.timeout).await?;
        if answered.choice.is_none() {
            let hint = "ask again with a longer --timeout, and answer in the window or with `reverie reply`";
            return Err(Error::refused("nobody answered in time", hint));
        }
        Ok(answered)
    }
}

impl Reply for Answered {}
