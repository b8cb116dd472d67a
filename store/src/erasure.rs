//! The one rewrite the log allows: blanking payloads, on the authority of a record that names them.

use crate::record::Frame;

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
