use std::collections::HashMap;
use std::fmt;

use reverie_core::event::{Event, Reviewed};
use reverie_core::memory::{Channel, Decision, State};
use reverie_core::text::quoted;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Card, Place, record};
use crate::command::{Command, Reply, lines};
use crate::daemon::Context;

/// List the conclusions that wait for review in every repo, or decide on them
///
/// A decision made with no terminal is labelled so, and stays listed until a person confirms it.
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// List what is waiting, as also happens with no flag
    #[arg(long)]
    list: bool,
    /// ID=accept, ID=reject or ID=skip; repeatable, and all or none are made
    #[arg(long, value_name = "ID=DECISION", value_parser = parse_decision)]
    decide: Vec<(String, Decision)>,
}

fn parse_decision(text: &str) -> Result<(String, Decision), String> {
    let parsed =
        text.split_once('=').and_then(|(id, decision)| Some((id.to_lowercase(), crate::cli::by_name(decision).ok()?)));
    parsed.ok_or("write it as ID=accept, ID=reject or ID=skip".to_owned())
}

#[derive(Default, Serialize)]
pub struct Review {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    decided: Vec<Reviewed>,
    /// Waiting for a first decision.
    conclusions: Vec<Card>,
    /// Accepted with no terminal.
    unconfirmed: Vec<Card>,
    #[serde(skip)]
    shows_list: bool,
}

impl Command for Args {
    type Reply = Review;

    async fn run(self, cx: &Context) -> Result<Review> {
        let mut review = Review { shows_list: self.list || self.decide.is_empty(), ..Review::default() };
        if !self.decide.is_empty() {
            review.decided = decide(cx, self.decide).await?;
        }
        if review.shows_list {
            let place = Place::of(cx)?;
            for conclusion in cx.view(|views| views.conclusions())? {
                match conclusion.state {
                    State::Captured => review.conclusions.push(Card::new(conclusion, place.as_ref())),
                    State::Accepted if conclusion.unconfirmed => {
                        review.unconfirmed.push(Card::new(conclusion, place.as_ref()))
                    }
                    State::Accepted | State::Rejected => {}
                }
            }
        }
        Ok(review)
    }
}

async fn decide(cx: &Context, decisions: Vec<(String, Decision)>) -> Result<Vec<Reviewed>> {
    let channel = if cx.caller.has_terminal { Channel::Terminal } else { Channel::NoTerminal };
    let _turn = cx.daemon.memory_turn.lock().await;
    let (mut decided, mut earlier) = (Vec::new(), HashMap::new());
    for (id, decision) in decisions {
        if earlier.insert(id.clone(), decision).is_some_and(|earlier| earlier != decision) {
            return Err(Error::refused(format!("{id} is given two different decisions"), "give it one"));
        }
        let unknown = || Error::refused(format!("there is no conclusion {}", quoted(&id)), "reverie review --list");
        decided.push(cx.view(|views| views.conclusion(&id))?.ok_or_else(unknown)?.decide(decision, channel)?);
    }
    record(cx, decided.iter().cloned().map(Event::from).collect()).await?;
    Ok(decided)
}

reverie_core::texts!(Review { ; decided, conclusions, unconfirmed, shows_list });

impl Reply for Review {}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decided =
            self.decided.iter().map(|Reviewed { conclusion, decision, .. }| format!("{conclusion}: {decision}"));
        let waiting: Vec<_> = self.conclusions.iter().chain(&self.unconfirmed).map(Card::to_string).collect();
        let closing = if waiting.is_empty() {
            "nothing waits for review"
        } else {
            "next: reverie review --decide <ID>=accept (or reject, or skip)"
        };
        lines(f, decided.chain(waiting).chain(self.shows_list.then(|| closing.to_owned())), "")
    }
}
