use std::fmt;

use reverie_core::Result;
use reverie_core::text::clip;
use reverie_projections::EventLine;
use reverie_projections::search::Meaning;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply, lines};
use crate::daemon::Context;
use crate::memory::card::Card;
use crate::memory::meaning::{self, Backlog, MAX_AWAITED};
use crate::memory::model::Model;
use crate::memory::{self, Cards, Desk, Place};

const SEARCH_LIMIT: usize = 10;
const LIST_LIMIT: usize = 50;
const MAX_QUERY_CHARS: usize = 4000;

/// Search, or list, the conclusions that hold on this repo and branch
///
/// Each is checked against your working tree, and marked STALE if the code that it cites has changed.
///
/// Example: reverie recall 'why are prices in cents' --limit 5
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A question, or any words, names or paths; it has no syntax [default: list them, newest first]
    #[arg(allow_hyphen_values = true)]
    query: Option<String>,
    #[arg(hide = true)]
    more_words: Vec<String>,
    /// The most to print [default: 10 for a search; 50 for a list, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Show every wording of one conclusion, and all that was decided about it
    #[arg(long, value_name = "ID", conflicts_with_all = ["query", "limit"])]
    history: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Recalled {
    conclusions: Vec<Card>,
    omitted: usize,
    /// Whether memory is on in this repo.
    enabled: bool,
    /// `fused` or `keyword`.
    #[serde(skip_serializing_if = "Option::is_none")]
    search: Option<&'static str>,
    /// How many were searched by their words alone, as they have no vector yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pending: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model_error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventLine>,
}

enum Step {
    Answer(Recalled),
    EmbedFirst(Backlog),
}

impl Command for Args {
    type Reply = Recalled;

    async fn run(self, cx: &Context) -> Result<Recalled> {
        let query =
            clip(format!("{} {}", self.query.unwrap_or_default(), self.more_words.join(" ")).trim(), MAX_QUERY_CHARS);
        match &self.history {
            Some(id) => memory::turn(cx, |desk| history(cx, desk, id)),
            None if query.is_empty() => memory::turn(cx, |desk| {
                list(cx, desk, self.limit.unwrap_or(if cx.caller.json { usize::MAX } else { LIST_LIMIT }))
            }),
            None => tokio::task::block_in_place(|| search(cx, &query, self.limit.unwrap_or(SEARCH_LIMIT))),
        }
    }
}

fn list(cx: &Context, desk: &mut Desk, limit: usize) -> Result<Recalled> {
    let place = desk.place(cx)?;
    let served = desk.memory.served_at(Place::viewpoint(place.as_ref()));
    Ok(Recalled::of(desk, place.as_ref(), served.iter().rev().take(limit).copied().collect(), served.len()))
}

fn history(cx: &Context, desk: &mut Desk, id: &str) -> Result<Recalled> {
    let (place, family) = (desk.place(cx)?, desk.memory.family(desk.memory.find(id)?));
    let (recorded, offset) = (cx.daemon.journal.read(&desk.memory.seqs_of(&family))?, cx.utc_offset());
    let events = recorded.iter().map(|each| EventLine::new(each, offset)).collect();
    Ok(Recalled { events, ..Recalled::of(desk, place.as_ref(), family, 0) })
}

/// The model runs outside any turn, so that it holds up no other request.
fn search(cx: &Context, query: &str, limit: usize) -> Result<Recalled> {
    let understand = || {
        let Some(model) = meaning::model(cx)? else { return Ok(None) };
        Ok(model.understand(query)?.map(|meaning| (model, meaning)))
    };
    cx.settings()?.model_dir()?;
    let is_empty = memory::turn(cx, |desk| Ok(desk.memory.conclusions.is_empty()))?;
    let understood: Result<_> = if is_empty { Ok(None) } else { understand() };
    let model_error = understood.as_ref().err().map(|error| format!("{}; next: {}", error.message, error.hint));
    let (understood, mut may_wait) = (understood.unwrap_or_default(), true);
    loop {
        let by = understood.as_ref().map(|(model, meaning)| (&**model, meaning));
        match (memory::turn(cx, |desk| rank(cx, desk, query, by, limit, may_wait))?, by) {
            (Step::EmbedFirst(backlog), Some((model, _))) => cx.daemon.memories.embed(model, &backlog)?,
            (Step::EmbedFirst(_), None) => {}
            (Step::Answer(recalled), _) => {
                if recalled.pending.is_some() {
                    meaning::fill_in_background(cx, 0);
                }
                return Ok(Recalled { model_error, ..recalled });
            }
        }
        may_wait = false;
    }
}

fn rank(
    cx: &Context,
    desk: &mut Desk,
    query: &str,
    by: Option<(&Model, &Meaning)>,
    limit: usize,
    may_wait: bool,
) -> Result<Step> {
    let place = desk.place(cx)?;
    let served = desk.memory.served_at(Place::viewpoint(place.as_ref()));
    let unembedded = by.map_or_default(|(model, _)| desk.unembedded(model, &served));
    if may_wait && (1..=MAX_AWAITED).contains(&unembedded.len()) {
        return Ok(Step::EmbedFirst(meaning::backlog(&desk.memory, &unembedded)));
    }
    let (best, count) = desk.index().0.rank(query, by.map(|(_, meaning)| meaning), &served, limit);
    let (search, pending) =
        (Some(if by.is_some() { "fused" } else { "keyword" }), Some(unembedded.len()).filter(|count| *count > 0));
    Ok(Step::Answer(Recalled { search, pending, ..Recalled::of(desk, place.as_ref(), best, count) }))
}

impl Recalled {
    fn of(desk: &Desk, place: Option<&Place>, shown: Vec<usize>, count: usize) -> Self {
        let (cards, repo) = (Cards::new(&desk.memory, place), Place::viewpoint(place).repo);
        Self {
            omitted: count.saturating_sub(shown.len()),
            conclusions: shown.into_iter().map(|at| cards.for_recall(at)).collect(),
            enabled: desk.memory.is_on(repo),
            ..Self::default()
        }
    }
}

reverie_core::texts!(Recalled { ; conclusions, omitted, enabled, search, pending, model_error, events });

impl Reply for Recalled {}

impl fmt::Display for Recalled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let nothing = if self.enabled {
            "no conclusions"
        } else {
            "no conclusions; turn memory on in a git repo with `reverie enable`"
        };
        lines(f, &self.conclusions, nothing)?;
        for event in &self.events {
            write!(
                f,
                "\n#{} {} {}",
                event.seq,
                event.t.get(..16).unwrap_or_default().replace('T', " "),
                event.summary
            )?;
        }
        if self.omitted > 0 {
            write!(f, "\n+{} more; use --limit N", self.omitted)?;
        }
        if let Some(pending) = self.pending {
            write!(f, "\nnote: {pending} are still being embedded, and were searched by keyword only")?;
        }
        self.model_error.iter().try_for_each(|error| write!(f, "\nnote: searched by keyword only, as {error}"))
    }
}
