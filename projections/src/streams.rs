//! Which events belong to each session, in chunks, so that reading a run never scans the log.

use std::ops::RangeInclusive;

use crate::table::{Table, key, ordinal};
use crate::{Result, Views};

const PER_CHUNK: usize = 64;

fn chunk_key(stream: &str, index: usize) -> String {
    key(&["stream", stream, &ordinal(index)])
}

/// `position` counts the stream's earlier events.
pub(crate) fn add(table: &mut Table, stream: &str, position: usize, seq: u64) -> Result<()> {
    let key = chunk_key(stream, position / PER_CHUNK);
    let mut chunk: Vec<u64> = table.get(&key)?.unwrap_or_default();
    chunk.push(seq);
    table.put(key, &chunk);
    Ok(())
}

impl Views {
    /// The sequence numbers of a stream's events within `range`, ascending.
    pub fn seqs_of(&self, stream: &str, range: RangeInclusive<u64>) -> Result<Vec<u64>> {
        let mut seqs = Vec::new();
        // Most readers want the end of a stream.
        for chunk in self.table.scan::<Vec<u64>>(&key(&["stream", stream])).rev() {
            let chunk = chunk?;
            seqs.extend(chunk.iter().rev().filter(|seq| range.contains(seq)));
            if chunk[0] <= *range.start() {
                break;
            }
        }
        seqs.reverse();
        Ok(seqs)
    }
}
