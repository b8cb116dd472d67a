mod draw;
pub mod terminal;

use std::collections::HashMap;
use std::fmt;

use reverie_core::event::Event;
use reverie_core::memory::{Conclusion, ConclusionId, Decision, State};
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply, lines};
use crate::daemon::Context;
use crate::memory::card::Card;
use crate::memory::{self, Cards, Desk, meaning};

/// How many cards come with their code and similar conclusions.
const FULL_CARDS: usize = 20;
const LIST_LIMIT: usize = 200;
/// A card is not worth a longer wait than it takes to embed this many.
const MAX_AWAITED: usize = 256;

/// Accept, reject, skip or edit the conclusions that wait in every repo and branch
///
/// In a terminal it shows a card at a time, and saves each key at once. With no terminal it prints the cards.
/// A decision made with no terminal is labelled so, and stays listed until a person confirms it.
///
/// Example: reverie review --repo
#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct Args {
    /// Only this conclusion, whatever its state
    id: Option<String>,
    /// Print what is waiting
    #[arg(long)]
    list: bool,
    /// accept, reject, skip or undo; global or local accepts it for every repo or only its own. Repeatable, and all or none are made
    #[arg(long, value_name = "ID=DECISION", value_parser = parse_decision)]
    decide: Vec<(String, Decision)>,
    /// Reword a conclusion that waits; repeatable
    #[arg(long, value_name = "ID=TEXT", value_parser = parse_edit)]
    edit: Vec<(String, String)>,
    /// Only this repo's
    #[arg(long)]
    repo: bool,
    /// Only those of branches with this name
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The most to print [default: 200, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Only the ids are wanted.
    #[arg(skip)]
    is_bare: bool,
    /// The `version` of the card that the person is looking at.
    #[arg(skip)]
    shown: Option<usize>,
}

fn parse_decision(text: &str) -> Result<(String, Decision), String> {
    let parsed = text
        .split_once('=')
        .and_then(|(id, decision)| Some((id.to_owned(), crate::cli::by_name(decision.trim()).ok()?)));
    parsed.ok_or("write it as ID=accept, or with reject, skip, undo, global or local".to_owned())
}

fn parse_edit(text: &str) -> Result<(String, String), String> {
    text.split_once('=').map(|(id, text)| (id.to_owned(), text.to_owned())).ok_or("write it as ID=TEXT".to_owned())
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    decided: Vec<Decided>,
    /// Candidates, and then what was accepted with no terminal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conclusions: Option<Vec<Card>>,
    /// What was rejected or retired with no terminal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed_unconfirmed: Vec<ConclusionId>,
    pub omitted: usize,
}

#[derive(Serialize, Deserialize)]
struct Decided {
    id: ConclusionId,
    decision: String,
    state: State,
    /// False if it was so already.
    changed: bool,
}

impl Command for Args {
    type Reply = Review;

    async fn run(self, cx: &Context) -> Result<Review> {
        let decided = memory::turn(cx, |desk| self.apply(cx, desk))?;
        if !self.list && !decided.is_empty() {
            return Ok(Review { decided, ..Review::default() });
        }
        let is_full = !self.is_bare && (cx.caller.json || !self.list);
        if is_full {
            // Without the model, similar conclusions are found by their words.
            let _ = tokio::task::block_in_place(|| embed_neighbours(cx));
        }
        memory::turn(cx, |desk| Ok(Review { decided, ..self.cards(cx, desk, is_full)? }))
    }
}

fn embed_neighbours(cx: &Context) -> Result<()> {
    let is_empty = memory::turn(cx, |desk| Ok(desk.memory.conclusions.is_empty()))?;
    let Some(model) = (!is_empty).then(|| meaning::model(cx)).transpose()?.flatten() else { return Ok(()) };
    let backlog = memory::turn(cx, |desk| {
        let all = desk.memory.select(|conclusion| conclusion.superseded_by.is_none());
        let unembedded = desk.unembedded(&model, &all);
        Ok(meaning::backlog(&desk.memory, if unembedded.len() <= MAX_AWAITED { &unembedded } else { &[] }))
    })?;
    cx.daemon.memories.embed(&model, &backlog)
}

impl Args {
    /// A decision on a card, or new words for it. They hold only if the conclusion is still as the person saw it.
    pub fn of_card(id: String, version: usize, decision: Option<Decision>, text: Option<String>) -> Self {
        Self {
            decide: Vec::from_iter(decision.map(|decision| (id.clone(), decision))),
            edit: Vec::from_iter(text.map(|text| (id, text))),
            shown: Some(version),
            ..Self::default()
        }
    }

    fn require_as_shown(&self, id: &str, conclusion: &Conclusion) -> Result<()> {
        if self.shown.is_some_and(|shown| shown != conclusion.events.len()) {
            let message = format!("{id} changed while it was on the screen; read it again");
            return Err(Error::refused(message, format!("reverie review {id}")));
        }
        Ok(())
    }

    fn apply(&self, cx: &Context, desk: &mut Desk) -> Result<Vec<Decided>> {
        let (channel, mut events, mut made, mut earlier) =
            (memory::channel(cx), Vec::<Event>::new(), Vec::new(), HashMap::new());
        for (id, text) in &self.edit {
            let at = desk.memory.find(id)?;
            self.require_as_shown(id, &desk.memory.conclusions[at])?;
            let edited = desk.memory.conclusions[at].edit(&memory::words_to_keep(cx, text.clone())?, channel)?;
            made.push((at, "edit".to_owned(), edited.is_some()));
            events.extend(edited.map(Event::from));
        }
        for (id, decision) in &self.decide {
            let at = desk.memory.find(id)?;
            match earlier.insert(at, decision) {
                Some(same) if same == decision => continue,
                Some(_) => return Err(Error::refused(format!("{id} is given two different decisions"), "give it one")),
                None => {}
            }
            self.require_as_shown(id, &desk.memory.conclusions[at])?;
            let reviewed = desk.memory.conclusions[at].decide(*decision, channel)?;
            made.push((at, decision.to_string(), reviewed.is_some()));
            events.extend(reviewed.map(Event::from));
        }
        desk.record(cx, events)?;
        let decided = |(at, decision, changed): (usize, String, bool)| {
            let Conclusion { id, now, .. } = &desk.memory.conclusions[at];
            Decided { id: id.clone(), decision, state: now.state, changed }
        };
        Ok(made.into_iter().map(decided).collect())
    }

    fn cards(&self, cx: &Context, desk: &mut Desk, is_full: bool) -> Result<Review> {
        let place = desk.place(cx)?;
        desk.settle_all(cx)?;
        let only = self.repo.then(|| desk.known_repo(cx)).transpose()?;
        let waiting = |test: fn(&Conclusion) -> bool| {
            desk.memory.select(|each| {
                test(each)
                    && only.is_none_or(|repo| each.repo == repo)
                    && self.branch.as_ref().is_none_or(|branch| each.is_on(branch))
            })
        };
        let (queue, removed) = match &self.id {
            Some(id) => (vec![desk.memory.find(id)?], vec![]),
            None => (
                [waiting(Conclusion::is_candidate), waiting(|each| each.needs_confirming() && each.is_live())].concat(),
                waiting(|each| each.needs_confirming() && !each.is_live()),
            ),
        };
        let (index, memory) = match is_full && !queue.is_empty() {
            true => {
                let (index, memory) = desk.index();
                (Some(&*index), memory)
            }
            false => (None, &desk.memory),
        };
        let (mut cards, id_of) = (Cards::new(memory, place.as_ref()), |at: &usize| memory.conclusions[*at].id.clone());
        let card = |(position, at): (usize, &usize)| match self.is_bare {
            true => Card { id: id_of(at), ..Card::default() },
            false => cards.for_review(*at, index.filter(|_| position < FULL_CARDS)),
        };
        let limit = self.limit.unwrap_or(if cx.caller.json { usize::MAX } else { LIST_LIMIT });
        Ok(Review {
            conclusions: Some(queue.iter().take(limit).enumerate().map(card).collect()),
            removed_unconfirmed: removed.iter().map(id_of).collect(),
            omitted: queue.len().saturating_sub(limit),
            decided: vec![],
        })
    }
}

reverie_core::texts!(Review { ; decided, conclusions, removed_unconfirmed, omitted });

impl Reply for Review {}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decided = |Decided { id, decision, state, changed }: &Decided| match (decision.as_str(), changed) {
            (_, false) => format!("{id}: no change; it is {state}"),
            ("undo" | "skip" | "edit", _) => format!("{id}: {decision}; it is {state}"),
            ("global", _) => format!("{id}: {state} for every repo"),
            _ => format!("{id}: {state}"),
        };
        let mut all: Vec<_> = self.decided.iter().map(decided).collect();
        if let Some(cards) = &self.conclusions {
            all.extend(cards.iter().map(Card::for_review));
            all.extend((self.omitted > 0).then(|| format!("+{} more; use --limit N", self.omitted)));
            let removed = self.removed_unconfirmed.len();
            all.extend((removed > 0).then(|| {
                format!("{removed} rejected or retired with no terminal; confirm with `reverie review` in one")
            }));
            let next = "next: reverie review --decide <ID>=accept (or reject, or skip)";
            all.push(
                if cards.is_empty() && self.omitted == 0 { "no conclusion waits for review" } else { next }.to_owned(),
            );
        }
        lines(f, all, "")
    }
}
