//! The one way to a model: mask, send, and record what it cost.

use reverie_core::event::Stop;
use reverie_core::text::Texts;
use reverie_core::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{Driver, Pause};
use crate::Page;
use crate::models::{Answer, Chat, Endpoint};

const TRIES_AT_AN_ANSWER: usize = 3;

impl<P: Page> Driver<'_, P> {
    pub fn may_go_on(&self) -> Result<(), Pause> {
        if *self.interruption.borrow() {
            Err(Pause::new(Stop::Interrupted, "it was told to stop"))
        } else if Instant::now() >= self.deadline {
            Err(Pause::new(Stop::Budget, "its time ran out"))
        } else {
            Ok(())
        }
    }

    /// A template with its variables filled in, but for secrets.
    pub fn masked<T: Texts + Clone>(&self, template: &T) -> T {
        let mut shown = self.page.variables().expand(template);
        self.page.redact(&mut shown);
        shown
    }

    pub(super) async fn call(&mut self, endpoint: &Endpoint, request: &Value) -> Result<Result<Value>, Pause> {
        self.may_go_on()?;
        let mut interruption = self.interruption.clone();
        let answer = tokio::select! {
            answer = endpoint.post(request) => Some(answer),
            () = sleep_until(self.deadline) => None,
            true = async { interruption.wait_for(|stop| *stop).await.is_ok() } => None,
        };
        self.calls += 1;
        let Some(Answer { body, call }) = answer else { return self.may_go_on().map(|()| Ok(Value::Null)) };
        self.page.record(call.into()).await?;
        Ok(body)
    }

    /// Asks again, saying what was wrong, while the answer is not of the right shape or `read` turns it down.
    pub async fn chat<A: DeserializeOwned, T>(
        &mut self,
        chat: &Chat,
        (system, mut context, jpeg): (&str, Value, Option<Vec<u8>>),
        read: impl Fn(A) -> Result<T, String>,
    ) -> Result<T, Pause> {
        for _ in 0..TRIES_AT_AN_ANSWER {
            self.page.redact(&mut context);
            let body = self.call(&chat.endpoint, &chat.request(system, &context, jpeg.as_deref())).await??;
            match Chat::said(&body).and_then(&read) {
                Ok(answer) => return Ok(answer),
                Err(fault) => context["your_last_answer_was_invalid"] = fault.into(),
            }
        }
        let message =
            format!("{} gave no valid answer: {}", chat.endpoint.model, context["your_last_answer_was_invalid"]);
        Err(Error::failed(reverie_core::text::clip(&message, 300), "try again, or set another model").into())
    }
}
