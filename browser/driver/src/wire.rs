//! Pairs protocol requests with their replies. It knows nothing of pages.

use std::collections::HashMap;
use std::pin::Pin;
use std::task::{Context, Poll};

use chromiumoxide::Command;
use parking_lot::Mutex;
use reverie_core::Error;
use reverie_core::text::parse_json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use crate::trouble::{Attempt, Trouble};

/// The session of the browser itself.
pub const ROOT: &str = "";

pub struct Wire {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Mutex<Calls>,
}

struct Calls {
    next_id: u64,
    /// `None` once the connection is closed.
    waiting: Option<HashMap<u64, Waiting>>,
}

struct Waiting {
    session: String,
    answer: oneshot::Sender<Attempt<Answer>>,
}

/// The request is already on its way when this is returned, so several can be in flight at once.
pub struct Reply(oneshot::Receiver<Attempt<Answer>>);

impl Future for Reply {
    type Output = Attempt<Answer>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(cx).map(|answer| answer.unwrap_or(Err(Trouble::BrowserGone)))
    }
}

pub struct Answer(Box<RawValue>);

impl Answer {
    pub fn parse<T: DeserializeOwned>(&self) -> Attempt<T> {
        parse(self.0.get())
    }
}

pub struct Notice<'a> {
    pub session: &'a str,
    pub method: &'a str,
    pub params: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, P> {
    id: u64,
    method: &'a str,
    params: &'a P,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    result: Option<Box<RawValue>>,
    error: Option<Refusal>,
}

#[derive(Default, Deserialize)]
struct Refusal {
    message: String,
    /// Only the extension gives one, with a message that is already in the user's terms.
    hint: Option<String>,
}

impl From<Refusal> for Trouble {
    fn from(Refusal { message, hint }: Refusal) -> Self {
        match hint {
            Some(hint) => Error::refused(message, hint).into(),
            None => Self::from_protocol(message),
        }
    }
}

impl Wire {
    pub fn new(outgoing: mpsc::UnboundedSender<String>, first_id: u64) -> Self {
        Self { outgoing, calls: Mutex::new(Calls { next_id: first_id, waiting: Some(HashMap::new()) }) }
    }

    pub fn send(&self, session: &str, command: &impl Command) -> Reply {
        self.send_raw(session, &command.identifier(), command)
    }

    pub fn send_raw(&self, session: &str, method: &str, params: &impl Serialize) -> Reply {
        let (answer, reply) = oneshot::channel();
        let mut calls = self.calls.lock();
        let id = calls.next_id;
        calls.next_id += 1;
        if let Some(waiting) = &mut calls.waiting {
            waiting.insert(id, Waiting { session: session.to_owned(), answer });
            let message = serde_json::to_string(&Outgoing { id, method, params, session_id: session });
            // If the transport has gone, `close` is about to fail this call.
            let _ = self.outgoing.send(message.expect("a command serializes"));
        }
        Reply(reply)
    }

    /// Completes the call that a message answers, or returns the event that it is.
    pub fn receive<'a>(&self, message: &'a [u8]) -> Option<Notice<'a>> {
        let Incoming { id, method, session_id, params, result, error } = serde_json::from_slice(message).ok()?;
        let Some(id) = id else {
            return Some(Notice { session: session_id.unwrap_or(ROOT), method: method?, params: params?.get() });
        };
        let waiting = self.calls.lock().waiting.as_mut()?.remove(&id)?;
        let _ = waiting.answer.send(result.map(Answer).ok_or_else(|| error.unwrap_or_default().into()));
        None
    }

    /// A session that has detached never answers.
    pub fn abandon(&self, session: &str) {
        if let Some(waiting) = &mut self.calls.lock().waiting {
            for (_, call) in waiting.extract_if(|_, call| call.session == session) {
                let _ = call.answer.send(Err(Trouble::Stale));
            }
        }
    }

    pub fn next_id(&self) -> u64 {
        self.calls.lock().next_id
    }

    pub fn close(&self) {
        self.calls.lock().waiting = None;
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Attempt<T> {
    parse_json(json).map_err(|error| Trouble::Protocol(format!("a reply that cannot be read ({error})")))
}
