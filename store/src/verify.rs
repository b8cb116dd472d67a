//! Checking the whole log, without changing it and without needing the writer.

use std::collections::BTreeMap;
use std::path::Path;

use crate::record::Chain;
use crate::segment::Segment;
use crate::{Damage, Result, acknowledged, erasure};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Verified {
    pub records: u64,
    pub erased: u64,
    pub segments: usize,
    pub bytes: u64,
    /// Bytes at the very end that belong to an append which has not finished.
    pub unfinished_bytes: usize,
    /// The newest link of the chain, which vouches for everything before it.
    pub head: Chain,
}

pub fn verify(folder: &Path) -> Result<Verified> {
    // Read first, as a writer may go on meanwhile.
    let acknowledged = acknowledged::read(folder).unwrap_or(0);
    let segments = Segment::list(folder)?;
    let mut report = Verified { segments: segments.len(), ..Verified::default() };
    let (mut blanks, mut end_offset) = (BTreeMap::new(), 0);
    for (index, segment) in segments.iter().enumerate() {
        let bytes = segment.read()?;
        let start = segment.start(&bytes)?;
        if start.next_seq != report.records + 1 {
            return Err(segment.damage(0, report.records + 1, "events before this segment are missing"));
        }
        if start.chain != report.head {
            return Err(segment.damage(0, start.next_seq, "the segment does not continue the one before it"));
        }
        let end = segment.walk(&bytes, |offset, frame| {
            if frame.payload().is_none() {
                blanks.insert(frame.envelope.seq, (segment, offset));
            }
            report.erased += erasure::named_by(&frame).iter().filter_map(|seq| blanks.remove(seq)).count() as u64;
            Ok(())
        })?;
        report.unfinished_bytes = bytes.len() - end.offset;
        if report.unfinished_bytes > 0 && index + 1 < segments.len() {
            return Err(segment.damage(end.offset, end.next_seq, "a sealed segment is cut short"));
        }
        (report.records, report.head, end_offset) = (end.next_seq - 1, end.chain, end.offset);
        report.bytes += end.offset as u64;
    }
    if let Some((seq, (segment, offset))) = blanks.pop_first() {
        return Err(segment.damage(offset, seq, erasure::UNEXPLAINED));
    }
    if report.records < acknowledged {
        let path = segments.last().map_or(folder, |last| &last.path).to_owned();
        return Err(Damage { path, offset: end_offset, seq: report.records + 1, problem: acknowledged::MISSING }.into());
    }
    Ok(report)
}
