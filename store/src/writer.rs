//! The one writer: opening with recovery, and durable appends.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::acknowledged::{self, Acknowledged};
use crate::error::At;
use crate::record::{self, MAX_PAYLOAD_BYTES};
use crate::segment::{self, Cursor, Segment};
use crate::{Draft, ERASE_KIND, Reader, Record, Result, StoreError, erasure, files};

/// Opening checks the last segment whole, so this bounds the time to start.
const SEGMENT_BYTES: usize = 4 << 20;

/// The caller makes sure that one folder has one `Log` at a time.
pub struct Log {
    folder: PathBuf,
    segment: Segment,
    file: File,
    end: Cursor,
    reader: Reader,
    acknowledged: Acknowledged,
    pub(crate) segment_bytes: usize,
    /// A failed write may have left bytes after `end`.
    has_debris: bool,
    /// An erasure that is recorded but not yet carried out. Nothing is appended after it until it is.
    to_blank: Vec<u64>,
}

/// The bytes of an append that never finished, and so was never acknowledged.
#[derive(Clone, Debug)]
pub struct TornTail {
    pub bytes: usize,
    pub saved_to: PathBuf,
}

impl Log {
    pub fn open(folder: &Path) -> Result<(Self, Option<TornTail>)> {
        let mut segments = Segment::list(folder)?;
        if segments.is_empty() {
            segments.push(Segment::create(folder, 1, &[0; 32])?);
        }
        let segment = segments[segments.len() - 1].clone();
        let bytes = segment.read()?;
        let (mut bounds, mut blanks, mut erased, mut to_blank) = (vec![], vec![], vec![], vec![]);
        let end = segment.walk(&bytes, |offset, frame| {
            bounds.push(offset as u32);
            if frame.payload().is_none() {
                blanks.push((offset, frame.envelope.seq));
            }
            to_blank = erasure::named_by(&frame);
            erased.extend_from_slice(&to_blank);
            Ok(())
        })?;
        bounds.push(end.offset as u32);
        erased.sort_unstable();
        if let Some(&(offset, seq)) = blanks.iter().find(|(_, seq)| erased.binary_search(seq).is_err()) {
            return Err(segment.damage(offset, seq, erasure::UNEXPLAINED));
        }
        if acknowledged::read(folder).is_some_and(|newest| newest >= end.next_seq) {
            return Err(segment.damage(end.offset, end.next_seq, acknowledged::MISSING));
        }

        let torn = set_aside(folder, &bytes[end.offset..], end.next_seq)?;
        let mut log = Self {
            folder: folder.to_owned(),
            file: open_for_writing(&segment)?,
            segment,
            end,
            reader: Reader::new(segments, bounds),
            acknowledged: Acknowledged::open(folder),
            segment_bytes: SEGMENT_BYTES,
            has_debris: torn.is_some(),
            to_blank,
        };
        log.finish_interrupted_work()?;
        // The last writer may have died between its write and its sync, and readers are about to see those records.
        log.file.sync_data().at(&log.segment.path)?;
        log.acknowledged.raise_to(end.next_seq - 1);
        Ok((log, torn))
    }

    pub fn reader(&self) -> Reader {
        self.reader.clone()
    }

    /// Writes several atomic appends with one sync. On an error, none of them is in the log.
    pub fn append(&mut self, appends: Vec<Vec<Draft>>) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for drafts in appends {
            let count = drafts.len();
            for (index, Draft { id, time_ms, stream, kind, version, payload }) in drafts.into_iter().enumerate() {
                if payload.len() > MAX_PAYLOAD_BYTES {
                    return Err(StoreError::TooLarge { bytes: payload.len() });
                }
                let seq = self.end.next_seq + records.len() as u64;
                let id = id.unwrap_or_else(|| u128::from_le_bytes(record::random_bytes()));
                let record = Record { seq, id, time_ms, stream, kind, version, payload: Some(payload) };
                records.push((record, index + 1 < count));
            }
        }
        self.write(&records)?;
        Ok(records.into_iter().map(|(record, _)| record).collect())
    }

    /// Blanks the payloads of these records for good. `drafts` go into one append with the record that says so.
    pub fn erase(&mut self, seqs: &[u64], mut drafts: Vec<Draft>, time_ms: i64) -> Result<()> {
        if let Some(&unknown) = seqs.iter().find(|seq| !(1..self.end.next_seq).contains(seq)) {
            return Err(StoreError::NoSuchRecord(unknown));
        }
        let payload = erasure::payload_naming(seqs);
        // It comes last, as that is where opening looks for an erasure that was cut short.
        drafts.push(Draft { id: None, time_ms, stream: String::new(), kind: ERASE_KIND.into(), version: 1, payload });
        self.append(vec![drafts])?;
        self.to_blank = seqs.to_vec();
        self.finish_interrupted_work()
    }

    /// Each record comes with whether its atomic append continues after it.
    pub(crate) fn write(&mut self, records: &[(Record, bool)]) -> Result<()> {
        self.finish_interrupted_work()?;
        if self.end.offset >= self.segment_bytes {
            let segment = Segment::create(&self.folder, self.end.next_seq, &self.end.chain)?;
            self.file = open_for_writing(&segment)?;
            self.end.offset = segment::HEADER_BYTES;
            self.reader.add_segment(segment.clone());
            self.segment = segment;
        }
        let (mut bytes, mut ends, mut chain) = (Vec::new(), Vec::new(), self.end.chain);
        for (record, continues) in records {
            chain = record::encode(record, *continues, &chain, &mut bytes);
            ends.push((self.end.offset + bytes.len()) as u32);
        }
        // The caller treats success as a promise, so the bytes must reach the disk first.
        let written = self.file.write_all_at(&bytes, self.end.offset as u64).and_then(|()| self.file.sync_data());
        if written.is_err() {
            self.has_debris = true;
            // If this fails too, the next write tries again before it adds anything.
            let _ = self.finish_interrupted_work();
        }
        written.at(&self.segment.path)?;
        let next_seq = self.end.next_seq + records.len() as u64;
        self.end = Cursor { offset: self.end.offset + bytes.len(), next_seq, chain };
        self.acknowledged.raise_to(next_seq - 1);
        self.reader.publish(ends);
        Ok(())
    }

    fn finish_interrupted_work(&mut self) -> Result<()> {
        if self.has_debris {
            self.file.set_len(self.end.offset as u64).and_then(|()| self.file.sync_data()).at(&self.segment.path)?;
            self.has_debris = false;
        }
        if !self.to_blank.is_empty() {
            self.reader.blank(&self.to_blank)?;
            self.to_blank.clear();
        }
        Ok(())
    }
}

fn open_for_writing(segment: &Segment) -> Result<File> {
    File::options().write(true).open(&segment.path).at(&segment.path)
}

fn set_aside(folder: &Path, tail: &[u8], seq: u64) -> Result<Option<TornTail>> {
    if tail.is_empty() {
        return Ok(None);
    }
    let saved_to = folder.join("torn").join(format!("{seq}-{}.bin", &blake3::hash(tail).to_hex()[..8]));
    files::create_durably(&saved_to, tail)?;
    Ok(Some(TornTail { bytes: tail.len(), saved_to }))
}
