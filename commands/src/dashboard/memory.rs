//! The review queue, search and history, through the handlers of `review` and `recall`.

use axum::extract::Query;
use axum::{Extension, Json};
use reverie_core::memory::{Decision, differences};
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Visit;
use super::routes::{Answer, arguments, reply_of};
use crate::cmd::memory::{recall, review};

#[derive(Deserialize)]
pub struct Wanted {
    #[serde(default)]
    q: String,
    limit: usize,
}

pub async fn queue(Extension(visit): Extension<Visit>, Query(wanted): Query<Wanted>) -> Answer {
    let args: review::Args = arguments(&["--list", &format!("--limit={}", wanted.limit)])?;
    Ok(Json(reply_of(&visit.context(), args).await?))
}

pub async fn search(Extension(visit): Extension<Visit>, Query(wanted): Query<Wanted>) -> Answer {
    let args: recall::Args = arguments(&[&format!("--limit={}", wanted.limit), "--", &wanted.q])?;
    Ok(Json(reply_of(&visit.context(), args).await?))
}

#[derive(Deserialize)]
pub struct Which {
    id: String,
}

/// Its full card, and every wording that it has had, each against the one before.
pub async fn conclusion(Extension(visit): Extension<Visit>, Query(Which { id }): Query<Which>) -> Answer {
    let cx = visit.context();
    let mut card = reply_of(&cx, arguments::<review::Args>(&["--list", "--", &id])?).await?["conclusions"][0].take();
    let mut events = reply_of(&cx, arguments::<recall::Args>(&[&format!("--history={id}")])?).await?["events"].take();
    card["diff"] = diff(&card["revises"]["text"], &card["text"]);
    let mut last = Value::Null;
    for event in events.as_array_mut().into_iter().flatten().filter(|event| event["text"].is_string()) {
        event["diff"] = diff(&std::mem::replace(&mut last, event["text"].clone()), &event["text"]);
    }
    Ok(Json(json!({ "card": card, "events": events })))
}

/// The old words and the new, each in spans of `[words, differs]`.
fn diff(old: &Value, new: &Value) -> Value {
    let sides = old.as_str().zip(new.as_str()).map(|(old, new)| differences(old, new));
    json!(
        sides.map(|sides| sides.map(|spans| Vec::from_iter(spans.into_iter().map(|span| (span.words, span.differs)))))
    )
}

#[derive(Deserialize)]
pub struct Verdict {
    id: String,
    /// That of the card which the person was looking at.
    version: usize,
    decision: Option<Decision>,
    /// New words for it.
    text: Option<String>,
}

pub async fn decide(Extension(visit): Extension<Visit>, Json(verdict): Json<Verdict>) -> Answer {
    let Verdict { id, version, decision, text } = verdict;
    let args = review::Args::of_card(id, version, decision, text);
    Ok(Json(reply_of(&visit.context(), args).await?))
}
