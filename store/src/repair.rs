//! Rewriting a damaged log from the records that can still be trusted.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use crate::error::At;
use crate::record::{self, CHAIN_BYTES, Chain, Frame};
use crate::segment::{self, Segment};
use crate::{Log, Record, Result, StoreError, acknowledged, erasure, files};

/// The kind of the record that holds the place of one that could not be saved.
pub const LOST_KIND: &str = "lost";

#[derive(Debug, Default)]
pub struct Repair {
    pub saved: u64,
    pub lost: Vec<u64>,
}

/// Replaces the log in `folder`, and moves the original to `keep_at`. Every saved record keeps its number.
pub fn repair(folder: &Path, keep_at: &Path) -> Result<Repair> {
    let segments = Segment::list(folder)?;
    let (mut erased, mut link) = (BTreeSet::new(), [0; CHAIN_BYTES]);
    for segment in &segments {
        let bytes = segment.read()?;
        if let Err(newer @ StoreError::NewerFormat { .. }) = segment.start(&bytes) {
            return Err(newer);
        }
        erased.extend(salvage(&bytes, &mut link).iter().flat_map(erasure::named_by));
    }

    // The new log is made where the original will lie, and the two change places only once it is whole.
    DirBuilder::new().mode(0o700).create(keep_at).at(keep_at)?;
    let report = copy(&segments, &erased, acknowledged::read(folder), keep_at)
        .inspect_err(|_| drop(fs::remove_dir_all(keep_at)))?;
    files::exchange(folder, keep_at).at(folder)?;
    Ok(report)
}

fn copy(segments: &[Segment], erased: &BTreeSet<u64>, acknowledged: Option<u64>, to: &Path) -> Result<Repair> {
    let (mut log, _) = Log::open(to)?;
    let (mut report, mut link, mut time_ms) = (Repair::default(), [0; CHAIN_BYTES], 0);
    for (index, segment) in segments.iter().enumerate() {
        let bytes = segment.read()?;
        let mut frames = salvage(&bytes, &mut link);
        // Half of an append that nobody was promised must not become history.
        let is_unfinished = |frame: &mut Frame| {
            frame.envelope.continues && acknowledged.is_some_and(|newest| frame.envelope.seq > newest)
        };
        while index + 1 == segments.len() && frames.pop_if(is_unfinished).is_some() {}

        let mut records = Vec::new();
        for mut record in frames.iter().map(Frame::to_record) {
            let is_erased = erased.contains(&record.seq);
            if record.seq >= report.next_seq() && (record.payload.is_some() || is_erased) {
                time_ms = record.time_ms;
                records.extend(report.lose_before(record.seq, time_ms));
                record.payload.take_if(|_| is_erased);
                records.push((record, false));
                report.saved += 1;
            }
        }
        records.extend(report.lose_before(frames.last().map_or(0, |last| last.envelope.seq + 1), time_ms));
        log.write(&records)?;
    }
    // A number that was given out is never given to another event.
    let newest = acknowledged.unwrap_or(0).max(segments.last().map_or(0, |last| last.first_seq.saturating_sub(1)));
    log.write(&report.lose_before(newest + 1, time_ms))?;
    Ok(report)
}

impl Repair {
    fn next_seq(&self) -> u64 {
        self.saved + self.lost.len() as u64 + 1
    }

    /// The records that hold the places up to `seq`.
    fn lose_before(&mut self, seq: u64, time_ms: i64) -> Vec<(Record, bool)> {
        let lost = self.next_seq()..seq;
        self.lost.extend(lost.clone());
        lost.map(|seq| (placeholder(seq, time_ms), false)).collect()
    }
}

/// Every record whose envelope is vouched for by its own link or the next, wherever it starts.
/// `recomputed` is the link that the record before should have had, which serves when its stored copy was hit.
fn salvage<'a>(bytes: &'a [u8], recomputed: &mut Chain) -> Vec<Frame<'a>> {
    let (mut frames, mut offset, mut doubted) = (Vec::new(), segment::HEADER_BYTES, None);
    while offset < bytes.len() {
        let Ok(frame) = Frame::parse(&bytes[offset..]) else {
            offset += 1;
            continue;
        };
        let link = frame.link_from(bytes[..offset].last_chunk().expect("a link precedes each record"));
        let follows_recomputed = frame.link_from(recomputed) == *frame.chain;
        frames.extend(doubted.take().filter(|_| follows_recomputed));
        offset += frame.len;
        if follows_recomputed || link == *frame.chain {
            *recomputed = *frame.chain;
            frames.push(frame);
        } else {
            (*recomputed, doubted) = (link, Some(frame));
        }
    }
    frames
}

fn placeholder(seq: u64, time_ms: i64) -> Record {
    let id = u128::from_le_bytes(record::random_bytes());
    Record { seq, id, time_ms, stream: String::new(), kind: LOST_KIND.into(), version: 1, payload: Some(b"{}".into()) }
}
