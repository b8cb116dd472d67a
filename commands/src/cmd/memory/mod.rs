//! Commands for conclusions.

pub mod capture;
pub mod enable;
pub mod recall;
pub mod review;

use std::fmt;

use reverie_core::Result;
use reverie_core::event::{Event, MEMORY_STREAM};
use reverie_core::memory::{Conclusion, State};
use reverie_core::redact::Redactor;
use reverie_core::text::one_line;
use reverie_projections::Repo;
use serde::Serialize;

use crate::daemon::Context;
use crate::repo::Checkout;

/// The repo that this checkout is, if memory is on there.
pub fn known_repo(cx: &Context, checkout: &Checkout) -> Result<Option<Repo>> {
    Ok(checkout.identify(cx.view(|views| views.repos())?))
}

/// One decision is one atomic append. Passwords typed in this project's sessions are masked too.
async fn record(cx: &Context, mut events: Vec<Event>) -> Result<u64> {
    for session in cx.daemon.sessions.all().iter().filter(|session| session.project == *cx.project()) {
        session.redactor.lock().redact(&mut events);
    }
    cx.daemon.journal.append(MEMORY_STREAM, events, &Redactor::default()).await
}

/// A conclusion, with whether the code that it cites has changed in the caller's working tree.
#[derive(Serialize)]
pub struct Card {
    #[serde(flatten)]
    conclusion: Conclusion,
    stale: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stale_reasons: Vec<String>,
}

/// Where the caller is.
struct Place {
    checkout: Checkout,
    repo: Repo,
}

impl Place {
    fn of(cx: &Context) -> Result<Option<Self>> {
        let Some(checkout) = Checkout::around(&cx.caller.cwd) else { return Ok(None) };
        Ok(known_repo(cx, &checkout)?.map(|repo| Self { checkout, repo }))
    }
}

impl Card {
    /// Only a conclusion of the caller's own repo can be held against the caller's files.
    fn new(conclusion: Conclusion, place: Option<&Place>) -> Self {
        let checkout = place.filter(|place| place.repo.id == conclusion.repo).map(|place| &place.checkout);
        let stale_reasons: Vec<_> = conclusion.files.iter().filter_map(|file| checkout?.staleness(file)).collect();
        Self { stale: !stale_reasons.is_empty(), stale_reasons, conclusion }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Conclusion { id, text, state, branch, files, unconfirmed, .. } = &self.conclusion;
        let standing = match state {
            State::Accepted if *unconfirmed => "accepted with no terminal, unconfirmed".to_owned(),
            State::Accepted => "accepted".to_owned(),
            State::Captured => format!("unreviewed, on {branch}"),
            State::Rejected => "rejected".to_owned(),
        };
        write!(f, "{id} [{standing}] {}", one_line(text))?;
        files.iter().try_for_each(|file| write!(f, " ({file})"))?;
        self.stale_reasons.iter().try_for_each(|reason| write!(f, " STALE: {reason}"))
    }
}
