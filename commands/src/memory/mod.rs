//! The daemon's memory: folded from the log when first asked for, and used by one request at a time.

pub mod archives;
pub mod card;
mod cards;
pub mod meaning;
pub mod model;
mod place;

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

pub use cards::Cards;
use parking_lot::{Mutex, ReentrantMutex};
pub use place::Place;
use reverie_core::Result;
use reverie_core::event::{Entry, Event, MEMORY_STREAM};
use reverie_core::memory::{Channel, Memory, clean};
use reverie_core::redact::Redactor;
use reverie_projections::read_ahead;
use reverie_projections::search::{Index, Vectors};
use tokio::runtime::Handle;

use crate::daemon::Context;
use crate::files::cannot;

const EVENTS_PER_READ: usize = 512;

#[derive(Default)]
pub struct Memories {
    desk: Mutex<Desk>,
    model: Mutex<Option<Arc<model::Model>>>,
    is_filling: AtomicBool,
    draining: ReentrantMutex<Cell<bool>>,
}

#[derive(Default)]
pub struct Desk {
    pub memory: Memory,
    index: Index,
    applied: u64,
    /// When the reflogs of each git folder were last read.
    scanned: HashMap<String, SystemTime>,
}

/// Runs `work` alone with a memory that is level with the log, so what it decides is still true when it is recorded.
pub fn turn<T>(cx: &Context, work: impl FnOnce(&mut Desk) -> Result<T>) -> Result<T> {
    tokio::task::block_in_place(|| {
        // Draining takes turns of its own, which pass straight through.
        let draining = cx.daemon.memories.draining.lock();
        if !draining.replace(true) {
            crate::hooks::spool::drain(cx);
            draining.set(false);
        }
        drop(draining);
        let mut desk = cx.daemon.memories.desk.lock();
        desk.catch_up(cx)?;
        work(&mut desk)
    })
}

pub fn channel(cx: &Context) -> Channel {
    cx.caller.person.unwrap_or(if cx.caller.has_terminal { Channel::Terminal } else { Channel::NoTerminal })
}

/// A conclusion's text as it will be kept.
pub fn words_to_keep(cx: &Context, text: String) -> Result<String> {
    clean(&without_secrets(cx, text))
}

/// With the passwords that were typed in this project's sessions masked.
pub fn without_secrets(cx: &Context, mut text: String) -> String {
    for session in cx.daemon.sessions.all().iter().filter(|session| session.project == *cx.project()) {
        session.redactor.lock().redact(&mut text);
    }
    text
}

impl Memories {
    /// The next turn folds the log again.
    pub fn drop_all(&self) {
        *self.desk.lock() = Desk::default();
    }
}

impl Desk {
    fn catch_up(&mut self, cx: &Context) -> Result<()> {
        let (seqs, journal) =
            (cx.view(|views| views.seqs_of(MEMORY_STREAM, self.applied + 1..=u64::MAX))?, &cx.daemon.journal);
        read_ahead(
            seqs.chunks(EVENTS_PER_READ),
            |seqs| journal.read(seqs),
            |events| {
                for recorded in &events {
                    self.memory.fold(recorded);
                    self.applied = recorded.seq;
                }
                Ok(())
            },
        )
    }

    /// Only a search pays for the index.
    pub fn index(&mut self) -> (&mut Index, &Memory) {
        self.index.follow(&self.memory);
        (&mut self.index, &self.memory)
    }

    /// One decision is one atomic append.
    pub fn record(&mut self, cx: &Context, events: Vec<Event>) -> Result<()> {
        if !events.is_empty() {
            Handle::current().block_on(cx.daemon.journal.append(MEMORY_STREAM, events, &Redactor::default()))?;
        }
        self.catch_up(cx)
    }

    /// The same, for events that keep the id and time that they had in another log.
    pub fn restore(&mut self, cx: &Context, entries: Vec<Entry>) -> Result<()> {
        Handle::current().block_on(cx.daemon.journal.restore(MEMORY_STREAM, entries))?;
        self.catch_up(cx)
    }

    /// Removes every trace of these conclusions, and records `why` in the same append. All places in memory change.
    pub fn erase(&mut self, cx: &Context, conclusions: &[usize], why: Event) -> Result<()> {
        let mut is_kept = vec![true; self.memory.conclusions.len()];
        conclusions.iter().for_each(|at| is_kept[*at] = false);
        let kept = self.memory.conclusions.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
        // The cache goes first: after a crash in between, a vector is missing and not left behind.
        let vectors = cx.daemon.home.vectors();
        if vectors.exists() {
            Vectors::purge(&vectors, kept.map(|(conclusion, _)| conclusion.now.text.as_str()))
                .map_err(cannot("rewrite", &vectors))?;
        }
        archives::remove_unfinished_backups(&cx.daemon.home);
        let seqs = std::mem::take(self).memory.seqs_of(conclusions);
        Handle::current().block_on(cx.daemon.journal.erase(seqs, MEMORY_STREAM, why))?;
        self.catch_up(cx)
    }
}
