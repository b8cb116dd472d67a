//! A segment file: `magic | format | previous chain`, then records. Its name is its first sequence number.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::record::{CHAIN_BYTES, Chain, Flaw, Frame};
use crate::{Damage, Result, StoreError, files};

const MAGIC: &[u8; 8] = b"REVERIE\n";
const FORMAT: u32 = 1;
pub const HEADER_BYTES: usize = MAGIC.len() + 4 + CHAIN_BYTES;

#[derive(Clone, Debug)]
pub struct Segment {
    pub path: PathBuf,
    pub first_seq: u64,
}

/// The place after the last record that was read.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    pub offset: usize,
    pub next_seq: u64,
    pub chain: Chain,
}

impl Segment {
    pub fn list(folder: &Path) -> Result<Vec<Self>> {
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.at(folder)?,
        };
        let mut segments = Vec::new();
        for entry in entries {
            let path = entry.at(folder)?.path();
            let first_seq = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".seg")?.parse().ok());
            segments.extend(first_seq.map(|first_seq| Self { path, first_seq }));
        }
        segments.sort_by_key(|segment| segment.first_seq);
        Ok(segments)
    }

    pub fn create(folder: &Path, first_seq: u64, previous: &Chain) -> Result<Self> {
        let path = folder.join(format!("{first_seq:016}.seg"));
        files::create_durably(&path, &[MAGIC.as_slice(), &FORMAT.to_le_bytes(), previous].concat())?;
        Ok(Self { path, first_seq })
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        fs::read(&self.path).at(&self.path)
    }

    pub fn damage(&self, offset: usize, seq: u64, problem: &'static str) -> StoreError {
        Damage { path: self.path.clone(), offset, seq, problem }.into()
    }

    pub fn start(&self, bytes: &[u8]) -> Result<Cursor> {
        let broken = || self.damage(0, self.first_seq, "the file does not begin like a segment");
        let (found, rest) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(broken)?;
        match u32::from_le_bytes(*found) {
            FORMAT => {}
            // No later format takes a number that one flipped bit makes of this one.
            found if (found ^ FORMAT).is_power_of_two() => return Err(broken()),
            found => return Err(StoreError::NewerFormat { path: self.path.clone(), found, known: FORMAT }),
        }
        Ok(Cursor { offset: HEADER_BYTES, next_seq: self.first_seq, chain: *rest.first_chunk().ok_or_else(broken)? })
    }

    /// Visits every record of every whole append, with its offset, and returns the place after the last.
    /// Bytes beyond that place are a write that never finished; anything else that is wrong is an error.
    pub fn walk<'a>(&self, bytes: &'a [u8], mut visit: impl FnMut(usize, Frame<'a>) -> Result<()>) -> Result<Cursor> {
        let mut committed = self.start(bytes)?;
        let mut cursor = committed;
        let mut open_append = Vec::new();
        while cursor.offset < bytes.len() {
            let rest = &bytes[cursor.offset..];
            let frame = match checked(rest, cursor.next_seq, &cursor.chain) {
                Ok(frame) => frame,
                Err(Flaw::Broken(problem)) if !ends_unwritten(rest) => {
                    return Err(self.damage(cursor.offset, cursor.next_seq, problem));
                }
                Err(_) => break,
            };
            let (offset, continues) = (cursor.offset, frame.envelope.continues);
            cursor = Cursor { offset: offset + frame.len, next_seq: cursor.next_seq + 1, chain: *frame.chain };
            open_append.push((offset, frame));
            if !continues {
                committed = cursor;
                open_append.drain(..).try_for_each(|(offset, frame)| visit(offset, frame))?;
            }
        }
        Ok(committed)
    }
}

/// The record at the start of `bytes`, if it is the one that follows `previous`.
pub fn checked<'a>(bytes: &'a [u8], seq: u64, previous: &Chain) -> Result<Frame<'a>, Flaw> {
    let frame = Frame::parse(bytes)?;
    if frame.link_from(previous) != *frame.chain {
        return Err(Flaw::Broken("the record does not continue the hash chain"));
    }
    if frame.envelope.seq != seq {
        return Err(Flaw::Broken("the record is out of sequence"));
    }
    Ok(frame)
}

/// After a power cut some file systems keep a file's new length but not its new bytes, which read as zeros.
fn ends_unwritten(rest: &[u8]) -> bool {
    // A real chain link ends in this many zeros once in 2^64 times.
    const CERTAINLY_UNWRITTEN: usize = 8;
    let written = rest.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    rest.len() - written >= CERTAINLY_UNWRITTEN && matches!(Frame::parse(&rest[..written]), Err(Flaw::CutShort))
}
