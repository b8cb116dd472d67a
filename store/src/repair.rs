//! Rewriting a damaged log from the records that can still be trusted.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::error::At;
use crate::record::{self, CHAIN_BYTES, Frame};
use crate::segment::{self, Segment};
use crate::{Log, Record, Result, StoreError, erasure, files};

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
    let mut erased = BTreeSet::new();
    for segment in &segments {
        let bytes = segment.read()?;
        if let Err(newer @ StoreError::NewerFormat { .. }) = segment.start(&bytes) {
            return Err(newer);
        }
        erased.extend(salvage(&bytes).iter().flat_map(erasure::named_by));
    }

    let parent = folder.parent().expect("the log is inside a folder");
    let staging = tempfile::tempdir_in(parent).at(parent)?;
    let (mut log, _) = Log::open(staging.path())?;
    let (mut report, mut next_seq) = (Repair::default(), 1);
    for segment in &segments {
        let mut records = Vec::new();
        for frame in salvage(&segment.read()?) {
            let record = frame.to_record();
            if record.seq < next_seq {
                continue;
            }
            let readable = record.payload.is_some() || erased.contains(&record.seq);
            for seq in next_seq..record.seq + u64::from(!readable) {
                records.push((placeholder(seq, record.time_ms), false));
                report.lost.push(seq);
            }
            next_seq = record.seq + 1;
            if readable {
                records.push((record, false));
                report.saved += 1;
            }
        }
        log.write(&records)?;
    }
    fs::rename(folder, keep_at).at(keep_at)?;
    fs::rename(staging.keep(), folder).at(folder)?;
    files::sync_folder(parent).at(parent)?;
    Ok(report)
}

/// Every record whose envelope is vouched for by its own link, wherever it starts.
fn salvage(bytes: &[u8]) -> Vec<Frame<'_>> {
    let (mut frames, mut offset) = (Vec::new(), segment::HEADER_BYTES);
    // If only the stored link of a record was hit, the next record still follows the link it should have had.
    let mut recomputed = [0; CHAIN_BYTES];
    while offset < bytes.len() {
        let Ok(frame) = Frame::parse(&bytes[offset..]) else {
            offset += 1;
            continue;
        };
        let link = frame.link_from(bytes[..offset].last_chunk().expect("a link precedes each record"));
        let vouched = link == *frame.chain || frame.link_from(&recomputed) == *frame.chain;
        (recomputed, offset) = (link, offset + frame.len);
        if vouched {
            frames.push(frame);
        }
    }
    frames
}

fn placeholder(seq: u64, time_ms: i64) -> Record {
    let id = u128::from_le_bytes(record::random_bytes());
    Record { seq, id, time_ms, stream: String::new(), kind: LOST_KIND.into(), version: 1, payload: Some(b"{}".into()) }
}
