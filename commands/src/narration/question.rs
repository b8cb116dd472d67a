//! A question, from when it is asked until the window, `reply` or the clock settles it.

use std::time::Duration;

use reverie_core::event::{Answered, Asked};
use reverie_core::text::{fold, shell_word};
use reverie_core::{Error, ErrorKind, Result};
use reverie_driver::{Choice, Question};
use tokio::sync::oneshot;

use super::Narrator;
use crate::daemon::Context;
use crate::session::Session;

pub const CONTINUE: &str = "Continue";

pub struct Pending {
    /// Redacted, as it is shown.
    pub asked: Asked,
    /// As the asker wrote them.
    choices: Vec<String>,
    allows_text: bool,
    settled: oneshot::Sender<Result<Answered>>,
}

/// No question outlives its asker.
struct Open<'n>(&'n Narrator);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.pending.lock().take();
    }
}

impl Session {
    /// Waits for a person. The answer has no choice if none came in time, or if the caller left.
    pub async fn ask(&self, cx: &Context, mut asked: Asked, allows_text: bool, timeout: Duration) -> Result<Answered> {
        let Ok(_turn) = self.narrator.ask_turn.try_lock() else {
            return Err(Error::refused("another question is waiting for its answer", "reverie reply <CHOICE>"));
        };
        let (id, choices) = (self.record(asked.clone()).await?, asked.choices.clone());
        self.redactor.lock().redact(&mut asked);
        self.narrator.speaker().speak(self.line(&asked.question));
        let question = Question { id, text: asked.question.clone(), choices: asked.choices.clone(), allows_text };
        let (settled, mut outcome) = oneshot::channel();
        *self.narrator.pending.lock() = Some(Pending { asked, choices, allows_text, settled });
        let _open = Open(&self.narrator);

        let ended =
            || Error::new(ErrorKind::NoSession, "the session ended with no answer", "reverie start --url <URL>");
        let choice = tokio::select! {
            replied = &mut outcome => return replied.map_err(|_| ended())?,
            choice = self.window.ask(&question), if !self.headless => Some(choice),
            () = tokio::time::sleep(timeout) => None,
            () = cx.interrupted() => None,
            () = self.browser.exited() => return Err(ended()),
        };
        // A reply may have come at the same moment. Whoever takes the question settles it.
        let pending = self.narrator.pending.lock().take();
        match pending {
            Some(pending) => self.settle(pending, choice).await,
            None => outcome.await.map_err(|_| ended())?,
        }
    }

    /// Answers the open question. With no `choice`, it takes the only one, or else Continue.
    pub async fn reply(&self, choice: Option<&str>, text: String) -> Result<Answered> {
        let (pending, choice) = {
            let mut slot = self.narrator.pending.lock();
            let none = || Error::refused("no question is waiting for an answer", "reverie ask '<QUESTION>'");
            let choice = slot.as_ref().ok_or_else(none)?.accept(choice, text)?;
            (slot.take().ok_or_else(none)?, choice)
        };
        self.settle(pending, Some(choice)).await
    }

    async fn settle(&self, pending: Pending, choice: Option<Choice>) -> Result<Answered> {
        let answered = Answered {
            choice: choice.as_ref().and_then(|chosen| pending.choices.get(chosen.choice).cloned()),
            text: choice.map_or_default(|chosen| chosen.text),
        };
        let recorded = self.record(answered.clone()).await.map(|_| answered);
        let _ = pending.settled.send(recorded.clone());
        recorded
    }
}

impl Pending {
    fn accept(&self, choice: Option<&str>, text: String) -> Result<Choice> {
        let words: Vec<_> = self.asked.choices.iter().map(|choice| shell_word(choice)).collect();
        let refuse = |problem: &str| Error::refused(problem, format!("reverie reply {}", words.join(" | ")));
        if !self.allows_text && !text.is_empty() {
            return Err(refuse("the question takes no text"));
        }
        let wanted = match (choice, &self.choices[..]) {
            (Some(choice), _) => choice,
            (None, [only]) => only,
            (None, _) => CONTINUE,
        };
        let exact = self.choices.iter().position(|choice| choice == wanted);
        let found = exact.or_else(|| self.choices.iter().position(|choice| fold(choice) == fold(wanted)));
        Ok(Choice { choice: found.ok_or_else(|| refuse("the answer must be one of the question's choices"))?, text })
    }
}
