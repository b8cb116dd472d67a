//! The number of the newest acknowledged record. The chain cannot tell that its own end is gone, and this can.
//!
//! It is written after each sync and is never synced itself, so a power cut can leave it behind the log but not ahead.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

pub(crate) const FILE: &str = "acknowledged";
pub(crate) const MISSING: &str = "the log ends here, and later events were acknowledged";

fn encode(seq: u64) -> Vec<u8> {
    [&seq.to_le_bytes(), &blake3::hash(&seq.to_le_bytes()).as_bytes()[..8]].concat()
}

/// `None` if the file is missing or damaged, which costs only this check until the next write.
pub(crate) fn read(folder: &Path) -> Option<u64> {
    let bytes = fs::read(folder.join(FILE)).ok()?;
    bytes.first_chunk().map(|seq| u64::from_le_bytes(*seq)).filter(|seq| bytes.starts_with(&encode(*seq)))
}

pub(crate) struct Acknowledged(Option<File>);

impl Acknowledged {
    pub fn open(folder: &Path) -> Self {
        Self(File::options().write(true).create(true).truncate(false).mode(0o600).open(folder.join(FILE)).ok())
    }

    /// The record is durable whatever happens here, so a failure is not the caller's.
    pub fn raise_to(&self, seq: u64) {
        let _ = self.0.as_ref().map(|file| file.write_all_at(&encode(seq), 0));
    }
}
