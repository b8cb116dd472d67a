//! The one rewrite the log allows: blanking payloads, on the authority of a record that names them.

use std::collections::BTreeSet;

use crate::Result;
use crate::record::Frame;
use crate::segment::Segment;

/// The kind of the record that lists erased sequence numbers, as a JSON array.
pub const ERASE_KIND: &str = "erase";

pub(crate) const UNEXPLAINED: &str = "the payload does not match its hash, and no erasure names it";

pub(crate) fn payload_naming(seqs: &[u64]) -> Vec<u8> {
    serde_json::to_vec(seqs).expect("numbers serialize")
}

/// The sequence numbers that this record erases.
pub(crate) fn named_by(frame: &Frame) -> Vec<u64> {
    let payload = (frame.envelope.kind == ERASE_KIND).then(|| frame.payload()).flatten();
    payload.and_then(|payload| serde_json::from_slice(payload).ok()).unwrap_or_default()
}

pub(crate) fn all_named(segments: &[Segment]) -> Result<BTreeSet<u64>> {
    let mut erased = BTreeSet::new();
    for segment in segments {
        segment.walk(&segment.read()?, |_, frame| {
            erased.extend(named_by(&frame));
            Ok(())
        })?;
    }
    Ok(erased)
}
