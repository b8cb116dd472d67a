use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use reverie_core::Result;
use reverie_core::event::Event;
use reverie_projections::{EventLine, RunDetail};
use serde::{Deserialize, Serialize};

use crate::cmd::page::parse_seconds;
use crate::command::{Command, Reply, lines};
use crate::daemon::Context;

const LATEST: usize = 40;
/// Long listings are read and sent this many at a time.
const PAGE: usize = 2000;

/// Print events, each with a reference such as #12 that never changes
///
/// With no flag, it prints the session's latest 40.
///
/// Example: reverie events --since 12 --follow
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Everything after this reference
    #[arg(long, value_name = "REF", value_parser = parse_ref)]
    since: Option<u64>,
    /// Keep printing events as they happen, until the pilot pauses or the session ends
    #[arg(long, short)]
    follow: bool,
    /// How long to follow
    #[arg(long, value_name = "SECONDS", default_value = "1800", value_parser = parse_seconds)]
    timeout: Duration,
    /// All of a run, by id or `last`; needs no session
    #[arg(long, conflicts_with = "all")]
    run: Option<String>,
    /// The whole log, memory included; needs no session
    #[arg(long)]
    all: bool,
    /// Print at most this many
    #[arg(long, value_name = "N", conflicts_with = "follow")]
    limit: Option<usize>,
}

pub fn parse_ref(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.trim_start_matches('#').parse()
}

/// A stretch of one session's stream, or of the whole log.
pub struct Source {
    stream: Option<String>,
    seqs: RangeInclusive<u64>,
}

#[derive(Serialize)]
pub struct Events {
    pub events: Vec<EventLine>,
    /// What to give `--since` to go on from here.
    next: u64,
    /// Whether the pilot is working, if these are a live session's events.
    #[serde(skip_serializing_if = "Option::is_none")]
    piloting: Option<bool>,
    #[serde(skip)]
    is_part: bool,
}

impl Source {
    pub fn of_run(detail: &RunDetail) -> Self {
        Self { stream: Some(detail.stream.clone()), seqs: detail.seqs.clone() }
    }

    /// Up to `limit` sequence numbers after `since`, from the start or from the end.
    fn seqs(&self, cx: &Context, since: u64, limit: usize, from_end: bool) -> Result<Vec<u64>> {
        let range = since.saturating_add(1).max(*self.seqs.start())
            ..=(*self.seqs.end()).min(*cx.daemon.journal.newest.borrow());
        let seqs: Box<dyn DoubleEndedIterator<Item = u64>> = match &self.stream {
            Some(stream) => Box::new(cx.view(|views| views.seqs_of(stream, range.clone()))?.into_iter()),
            None => Box::new(range),
        };
        let mut seqs: Vec<_> = if from_end { seqs.rev().take(limit).collect() } else { seqs.take(limit).collect() };
        seqs.sort_unstable();
        Ok(seqs)
    }

    fn read(&self, cx: &Context, seqs: &[u64], since: u64) -> Result<Events> {
        let offset = cx.utc_offset();
        let mut events = Vec::new();
        for page in seqs.chunks(PAGE) {
            // Frames are for pictures of a run, and only clutter its story.
            let recorded = cx.daemon.journal.read(page)?.into_iter();
            let told = recorded.filter(|each| self.stream.is_none() || !matches!(each.event, Event::FrameTaken(_)));
            events.extend(told.map(|each| EventLine::new(&each, offset)));
        }
        Ok(Events { events, next: seqs.last().copied().unwrap_or(since), piloting: None, is_part: false })
    }

    pub fn after(&self, cx: &Context, since: u64, limit: usize) -> Result<Events> {
        self.read(cx, &self.seqs(cx, since, limit, false)?, since)
    }

    pub fn latest(&self, cx: &Context, count: usize) -> Result<Events> {
        // An event has no more than two frames.
        let mut latest = self.read(cx, &self.seqs(cx, 0, count.saturating_mul(3), true)?, 0)?;
        latest.events.drain(..latest.events.len().saturating_sub(count));
        Ok(latest)
    }

    fn has_ended(&self, cx: &Context) -> Result<bool> {
        let Some(stream) = &self.stream else { return Ok(false) };
        Ok(*self.seqs.end() < u64::MAX || !cx.view(|views| views.open_streams())?.contains(stream))
    }
}

impl Command for Args {
    type Reply = Events;

    async fn run(self, cx: &Context) -> Result<Events> {
        let session = cx.session().ok().filter(|_| self.run.is_none() && !self.all);
        let events = self.list_or_follow(cx).await?;
        Ok(Events { piloting: session.map(|session| session.driving.pilot.lock().is_some()), ..events })
    }
}

impl Args {
    async fn list_or_follow(self, cx: &Context) -> Result<Events> {
        let source = match &self.run {
            Some(run) => Source::of_run(&cx.run(Some(run))?),
            None if self.all => Source { stream: None, seqs: 1..=u64::MAX },
            None => Source { stream: Some(cx.session()?.stream.clone()), seqs: 1..=u64::MAX },
        };
        let since = self.since.or((self.run.is_some() || (self.all && !self.follow)).then_some(0));
        let first = || match since {
            Some(since) => source.after(cx, since, if self.follow { PAGE } else { self.limit.unwrap_or(usize::MAX) }),
            None => source.latest(cx, self.limit.unwrap_or(LATEST)),
        };
        if !self.follow {
            return tokio::task::block_in_place(first);
        }

        let (mut newest, deadline) = (cx.daemon.journal.newest.subscribe(), tokio::time::Instant::now() + self.timeout);
        let piloted = cx.session().ok().filter(|session| {
            let is_piloting = session.driving.pilot.lock().is_some();
            let has_paused = session.driving.need.lock().is_some();
            // A quick pilot has paused before anyone can follow it.
            source.stream.as_ref() == Some(&session.stream)
                && (is_piloting || (has_paused && cx.run(None).is_ok_and(|run| run.plan.is_some())))
        });
        let mut batch = first()?;
        loop {
            let next = batch.next;
            if !batch.events.is_empty() {
                cx.emit(Events { is_part: true, ..batch }).await;
            }
            let folded = *newest.borrow_and_update();
            // Asked before reading, so that a session's last event is printed before following ends.
            let has_ended = source.has_ended(cx)? && cx.view(|views| Ok(views.applied()))? <= folded;
            batch = source.after(cx, next, PAGE)?;
            if batch.next == next {
                tokio::select! {
                    _ = newest.changed(), if !has_ended => {}
                    () = async { if let Some(session) = &piloted { session.driving.until_idle().await } }, if piloted.is_some() => return source.after(cx, next, usize::MAX),
                    () = std::future::ready(()), if has_ended => return Ok(batch),
                    () = tokio::time::sleep_until(deadline) => return Ok(batch),
                    () = cx.interrupted() => return Ok(batch),
                }
            } else if tokio::time::Instant::now() >= deadline {
                return Ok(batch);
            }
        }
    }
}

reverie_core::texts!(Events { ; events, next, piloting, is_part });

impl Reply for Events {}

impl fmt::Display for Events {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let closing = (!self.is_part).then(|| format!("next: --since {}", self.next));
        let pilot = self.piloting.map(|is_on| format!("pilot: {}", if is_on { "working" } else { "idle" }));
        lines(f, self.events.iter().map(EventLine::to_string).chain(pilot).chain(closing), "")
    }
}
