use std::collections::HashMap;
use std::fmt;

use reverie_core::Result;
use reverie_core::event::{Actor, Event, Recorded, Started};
use reverie_core::policy::{discreet, host_of};
use reverie_projections::audit::Trail;
use reverie_projections::timestamp;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Reply, lines};
use crate::daemon::{Context, now_ms};
use crate::session::policy::address_of;

/// A busy day is cut to its end.
const TODAY_AT_MOST: usize = 200;
const READ_AT_ONCE: usize = 4096;
const DAY_MS: i64 = 86_400_000;

/// Print what was done in browsers today, and what the site policy refused
///
/// It covers every project and session, and shows nothing that was typed and no query or token of an address.
///
/// Example: reverie audit --denied --last 20
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// Only what the site policy refused
    #[arg(long)]
    pub denied: bool,
    /// The last N entries, of any day [default: the last 200 of today]
    #[arg(long, value_name = "N")]
    pub last: Option<usize>,
}

#[derive(Serialize)]
pub struct Audit {
    /// Oldest first.
    entries: Vec<Entry>,
    /// There are earlier ones than these, within what was asked for.
    more: bool,
    #[serde(skip)]
    is_of_today: bool,
}

#[derive(Serialize)]
struct Entry {
    #[serde(rename = "ref")]
    seq: u64,
    t: String,
    session: String,
    /// The person's browser that it was done in. `None` for a session's own.
    browser: Option<String>,
    method: String,
    what: String,
    host: Option<String>,
    tab: Option<u32>,
    outcome: Outcome,
    reason: Option<String>,
    by: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Ok,
    Error,
    Denied,
}

impl Entry {
    /// `None` for an event that has been erased.
    fn new(Recorded { seq, time_ms, event, .. }: Recorded, started: &Started, utc_offset: i32) -> Option<Self> {
        let plain = Self {
            seq,
            t: timestamp(time_ms, utc_offset),
            session: started.session.clone(),
            browser: None,
            method: event.kind().0.to_owned(),
            what: String::new(),
            host: None,
            tab: None,
            outcome: Outcome::Ok,
            reason: None,
            by: Actor::Orchestrator.to_string(),
        };
        Some(match event {
            Event::Acted(acted) => {
                let (action, url) = (&acted.action, address_of(&acted.action, &acted.url));
                let targets = acted.targets.iter().map(|target| (target.role.as_str(), target.name.as_str()));
                Self {
                    method: discreet::method_of(action).to_owned(),
                    what: discreet::describe(action, targets, &url),
                    host: host_of(&url),
                    tab: Some(acted.tab),
                    outcome: if acted.error.is_some() { Outcome::Error } else { Outcome::Ok },
                    reason: acted.error.map(|message| discreet::failure(action, &message)),
                    by: acted.by.to_string(),
                    ..plain
                }
            }
            Event::Denied(denied) => Self {
                method: denied.method,
                what: denied.what,
                host: denied.host,
                tab: denied.tab,
                outcome: Outcome::Denied,
                reason: Some(denied.reason),
                by: denied.by.map_or("page".to_owned(), |by| by.to_string()),
                ..plain
            },
            Event::Restricted(change) => {
                Self { what: change.to_string(), host: change.rule.map(|rule| rule.pattern.into()), ..plain }
            }
            _ => return None,
        })
    }
}

impl Args {
    /// Newest first.
    fn entries(&self, cx: &Context, wanted: usize) -> Result<Vec<Entry>> {
        let (trail, utc_offset) = (if self.denied { Trail::Refusals } else { Trail::All }, cx.utc_offset());
        let midnight = |now: i64| now - (now + i64::from(utc_offset) * 1000).rem_euclid(DAY_MS);
        let since_ms = if self.last.is_some() { i64::MIN } else { midnight(now_ms()) };
        let (mut entries, mut before, mut sessions) = (Vec::new(), u64::MAX, HashMap::new());
        // Erased events give no entry, so one round may not be enough.
        let mut limit = wanted;
        while entries.len() < wanted {
            let mut seqs = cx.view(|views| views.audit_seqs(trail, before, since_ms, limit))?;
            let Some(oldest) = seqs.last() else { break };
            (before, limit) = (*oldest, limit.saturating_mul(4));
            for page in seqs.chunks_mut(READ_AT_ONCE) {
                page.reverse();
                for recorded in cx.daemon.journal.read(page)?.into_iter().rev().filter(|it| it.time_ms >= since_ms) {
                    if !sessions.contains_key(&recorded.stream) {
                        let session = cx.view(|views| views.session(&recorded.stream))?;
                        sessions.insert(recorded.stream.clone(), session.map_or_default(|it| it.started));
                    }
                    // What an imported trail tells of was not done here.
                    let started = Some(&sessions[&recorded.stream]).filter(|started| started.imported.is_none());
                    entries.extend(started.and_then(|started| Entry::new(recorded, started, utc_offset)));
                }
            }
        }
        Ok(entries)
    }
}

impl Command for Args {
    type Reply = Audit;

    async fn run(self, cx: &Context) -> Result<Audit> {
        for session in cx.daemon.sessions.all() {
            // An action that is under way records its own.
            if let Ok(_turn) = session.page_turn.try_lock() {
                session.record_blocked(None).await?;
            }
        }
        let count = self.last.unwrap_or(TODAY_AT_MOST);
        let mut entries = tokio::task::block_in_place(|| self.entries(cx, count.saturating_add(1)))?;
        let more = entries.len() > count;
        entries.truncate(count);
        entries.reverse();
        Ok(Audit { entries, more, is_of_today: self.last.is_none() })
    }
}

reverie_core::texts!(Audit { ; entries, more, is_of_today });

impl Reply for Audit {}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.more && self.is_of_today {
            writeln!(f, "there are earlier ones today; use --last N")?;
        }
        let time = if self.is_of_today { 11..19 } else { 0..19 };
        let line = |entry: &Entry| {
            let Entry { seq, t, session, what, by, .. } = entry;
            let outcome = match entry.outcome {
                Outcome::Ok => "ok",
                Outcome::Error => "error",
                Outcome::Denied => "DENIED",
            };
            let tab = entry.tab.map_or_default(|tab| format!(" tab {tab}"));
            let reason = entry.reason.as_ref().map_or_default(|reason| format!(": {reason}"));
            let (t, host) = (t.get(time.clone()).unwrap_or(t), entry.host.as_deref().unwrap_or("-"));
            format!("#{seq} {t} {outcome} {session}{tab} {host} {by} {what}{reason}")
        };
        let if_none = if self.is_of_today { "nothing today; use --last N for earlier days" } else { "nothing" };
        lines(f, self.entries.iter().map(line), if_none)
    }
}
