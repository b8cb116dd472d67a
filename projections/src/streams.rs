//! Which events belong to each session and to memory, in chunks, so that reading them never scans the log.

use std::ops::RangeInclusive;

use reverie_core::event::{MEMORY_STREAM, Recorded};

use crate::table::{Table, key, ordinal};
use crate::{Result, Views};

const PER_CHUNK: usize = 64;

fn chunk_key(stream: &str, index: usize) -> String {
    key(&["stream", stream, &ordinal(index)])
}

/// `position` counts the stream's earlier events.
pub(crate) fn add(table: &mut Table, stream: &str, position: usize, seq: u64) -> Result<()> {
    let key = chunk_key(stream, position / PER_CHUNK);
    let mut chunk: Vec<u64> = table.take(&key)?.unwrap_or_default();
    chunk.push(seq);
    table.put(key, chunk);
    Ok(())
}

/// Sled cannot be made to erase anything, so this is all that it knows of memory.
pub(crate) fn fold_memory(table: &mut Table, event: &Recorded) -> Result<()> {
    if event.stream != MEMORY_STREAM {
        return Ok(());
    }
    let count_key = key(&["length", MEMORY_STREAM]);
    let position: usize = table.get(&count_key)?.unwrap_or_default();
    table.put(count_key, position + 1);
    add(table, MEMORY_STREAM, position, event.seq)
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
