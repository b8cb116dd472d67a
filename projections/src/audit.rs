//! Which events are actions, refusals and changes of policy, so that the newest are found without a scan of the log.

use reverie_core::event::{Event, Recorded};
use serde::{Deserialize, Serialize};

use crate::table::{Table, key, ordinal};
use crate::{Result, Views};

const PER_CHUNK: usize = 128;

#[derive(Clone, Copy)]
pub enum Trail {
    All,
    Refusals,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Chunk {
    index: usize,
    seqs: Vec<u64>,
    /// The latest time in this chunk or any before it. Times are not in order, as a clock can be set back.
    latest_ms: i64,
}

impl Trail {
    fn name(self) -> &'static str {
        match self {
            Self::All => "audit",
            Self::Refusals => "refusals",
        }
    }

    fn has(self, event: &Event) -> bool {
        matches!((self, event), (_, Event::Denied(_)) | (Self::All, Event::Acted(_) | Event::Restricted(_)))
    }

    /// It sorts after every full chunk.
    fn open_key(self) -> String {
        key(&[self.name(), "open"])
    }
}

pub(crate) fn fold<'a>(table: &mut Table, events: impl Iterator<Item = &'a Recorded> + Clone) -> Result<()> {
    for trail in [Trail::All, Trail::Refusals] {
        let mut own = events.clone().filter(|recorded| trail.has(&recorded.event)).peekable();
        if own.peek().is_none() {
            continue;
        }
        let mut chunk: Chunk = table.take(&trail.open_key())?.unwrap_or_default();
        for recorded in own {
            if chunk.seqs.len() == PER_CHUNK {
                table.put(key(&[trail.name(), &ordinal(chunk.index)]), chunk.clone());
                chunk = Chunk { index: chunk.index + 1, seqs: Vec::new(), ..chunk };
            }
            chunk.seqs.push(recorded.seq);
            chunk.latest_ms = chunk.latest_ms.max(recorded.time_ms);
        }
        table.put(trail.open_key(), chunk);
    }
    Ok(())
}

impl Views {
    /// Up to `limit` sequence numbers below `before`, newest first. They stop where nothing further back is as late as
    /// `since_ms`, so a few may be earlier than that.
    pub fn audit_seqs(&self, trail: Trail, before: u64, since_ms: i64, limit: usize) -> Result<Vec<u64>> {
        let mut seqs = Vec::new();
        for chunk in self.table.scan::<Chunk>(&key(&[trail.name()])).rev() {
            let chunk = chunk?;
            if chunk.latest_ms < since_ms || seqs.len() >= limit {
                break;
            }
            seqs.extend(chunk.seqs.into_iter().rev().filter(|seq| *seq < before));
        }
        seqs.truncate(limit);
        Ok(seqs)
    }
}

#[cfg(test)]
mod tests {
    use reverie_core::event::{Denied, Paused, Restricted};

    use super::*;

    #[test]
    fn the_newest_are_found_across_chunks_and_earlier_days_are_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let mut views = Views::open(&folder.path().join("views")).unwrap();
        let recorded = |seq: u64| {
            let (method, what, host, tab, reason, by) = Default::default();
            let event = match seq {
                3 | 500 => Denied { method, what, host, tab, reason, by }.into(),
                _ if seq.is_multiple_of(2) => Restricted { rule: None, policy: Default::default() }.into(),
                _ => Paused { ms: 0 }.into(),
            };
            // The clock is set back at the very end.
            let time_ms = if seq > 1700 { 0 } else { seq as i64 };
            Recorded { seq, id: seq.into(), time_ms, stream: "s".into(), event }
        };
        let events: Vec<_> = (1..=2000).map(recorded).collect();
        events.chunks(7).chain([&events[..]]).for_each(|batch| views.apply(batch).unwrap());

        let seqs = |trail, before, since, limit| views.audit_seqs(trail, before, since, limit).unwrap();
        assert_eq!(seqs(Trail::Refusals, u64::MAX, 0, 10), [500, 3]);
        assert_eq!(seqs(Trail::All, u64::MAX, 0, usize::MAX).len(), 1001);
        assert_eq!(seqs(Trail::All, 1000, 0, 2), [998, 996]);
        let recent = seqs(Trail::All, u64::MAX, 1600, usize::MAX);
        assert!(recent.contains(&1600) && !recent.contains(&1200));
    }
}
