//! Reading records by sequence number, beside the writer.

use std::collections::BTreeSet;
use std::fs::File;
use std::ops::{Range, RangeInclusive};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};

use crate::error::At;
use crate::outline::Outline;
use crate::record::{CHAIN_BYTES, Frame};
use crate::segment::{self, Segment};
use crate::{Record, Result, erasure};

/// A cheap handle that sees every record acknowledged so far.
#[derive(Clone)]
pub struct Reader(Arc<Shared>);

struct Shared {
    segments: RwLock<Vec<Indexed>>,
    /// Loaded when the first blank payload is met. Held while blanking, so a half-blank payload is never judged.
    erased: Mutex<Option<BTreeSet<u64>>>,
    outlines: OnceLock<PathBuf>,
}

struct Indexed {
    segment: Segment,
    /// Where each record starts, then where the last one ends. Empty until a sealed segment is first read.
    bounds: Vec<u32>,
}

impl Reader {
    pub(crate) fn new(segments: Vec<Segment>, bounds_of_last: Vec<u32>) -> Self {
        let mut segments: Vec<_> = segments.into_iter().map(|segment| Indexed { segment, bounds: vec![] }).collect();
        segments.last_mut().expect("a log has a segment").bounds = bounds_of_last;
        Self(Arc::new(Shared { segments: RwLock::new(segments), erased: Mutex::new(None), outlines: OnceLock::new() }))
    }

    /// From now on, reading a few records of a long log does not walk their segments. The folder may be deleted at any time.
    pub fn keep_outlines_in(&self, folder: PathBuf) {
        let _ = self.0.outlines.set(folder);
    }

    /// The newest sequence number, or 0 for an empty log.
    pub fn last_seq(&self) -> u64 {
        let segments = self.0.segments.read();
        let last = segments.last().expect("a log has a segment");
        last.segment.first_seq + last.bounds.len() as u64 - 2
    }

    /// The records in `seqs` that exist, each checked against the chain.
    pub fn range(&self, seqs: RangeInclusive<u64>) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        self.read(seqs, &mut None, &mut records).map(|()| records)
    }

    /// `open` is the segment that was last read, by its first number.
    fn read(&self, seqs: RangeInclusive<u64>, open: &mut Option<(u64, File)>, records: &mut Vec<Record>) -> Result<()> {
        let (mut next, last) = (1.max(*seqs.start()), self.last_seq().min(*seqs.end()));
        while next <= last {
            let (segment, span) = self.locate(next, last)?;
            // The bytes before a record are always the link it continues.
            let mut bytes = vec![0; CHAIN_BYTES + span.len()];
            let (_, file) = match open {
                Some(same) if same.0 == segment.first_seq => same,
                _ => open.insert((segment.first_seq, File::open(&segment.path).at(&segment.path)?)),
            };
            file.read_exact_at(&mut bytes, (span.start - CHAIN_BYTES) as u64).at(&segment.path)?;
            let mut at = 0;
            while at < span.len() {
                let damage = |problem| segment.damage(span.start + at, next, problem);
                let (previous, rest) = bytes[at..].split_first_chunk().expect("a link precedes each record");
                let frame = segment::checked(rest, next, previous).map_err(|flaw| damage(flaw.problem()))?;
                let record = frame.to_record();
                if record.payload.is_none() && !self.was_erased(next)? {
                    return Err(damage(erasure::UNEXPLAINED));
                }
                records.push(record);
                at += frame.len;
                next += 1;
            }
        }
        Ok(())
    }

    /// The records with these sequence numbers, which must ascend.
    pub fn pick(&self, seqs: &[u64]) -> Result<Vec<Record>> {
        let (mut records, mut open) = (Vec::with_capacity(seqs.len()), None);
        for stretch in seqs.chunk_by(|a, b| a + 1 == *b) {
            self.read(stretch[0]..=stretch[stretch.len() - 1], &mut open, &mut records)?;
        }
        Ok(records)
    }

    /// The segment that holds `first`, and the bytes from it up to `last` or the segment's end.
    fn locate(&self, first: u64, last: u64) -> Result<(Segment, Range<usize>)> {
        loop {
            let segments = self.0.segments.read();
            let Some(index) = segments.partition_point(|each| each.segment.first_seq <= first).checked_sub(1) else {
                return Err(segments[0].segment.damage(0, first, "the segment before this one is missing"));
            };
            let Indexed { segment, bounds } = &segments[index];
            if !bounds.is_empty() {
                let (start, count) = ((first - segment.first_seq) as usize, bounds.len() - 1);
                if start >= count {
                    return Err(segment.damage(bounds[count] as usize, first, "events are missing from here on"));
                }
                let end = count.min((last - segment.first_seq) as usize + 1);
                return Ok((segment.clone(), bounds[start] as usize..bounds[end] as usize));
            }
            let segment = segment.clone();
            drop(segments);
            let bounds = self.outline(&segment, true)?.bounds;
            self.0.segments.write()[index].bounds = bounds;
        }
    }

    fn outline(&self, segment: &Segment, is_full: bool) -> Result<Outline> {
        Outline::of(segment, self.0.outlines.get().filter(|_| is_full).map(PathBuf::as_path))
    }

    fn was_erased(&self, seq: u64) -> Result<bool> {
        let mut erased = self.0.erased.lock();
        if erased.is_none() {
            let segments: Vec<_> = self.0.segments.read().iter().map(|each| each.segment.clone()).collect();
            let mut named = BTreeSet::new();
            for (segment, count) in segments.iter().zip(1..) {
                named.extend(self.outline(segment, count < segments.len())?.erased);
            }
            *erased = Some(named);
        }
        Ok(erased.as_ref().is_some_and(|erased| erased.contains(&seq)))
    }

    /// Overwrites the salt and payload of each record with zeros. Doing it twice is harmless.
    pub(crate) fn blank(&self, seqs: &[u64]) -> Result<()> {
        let mut erased = self.0.erased.lock();
        if let Some(erased) = erased.as_mut() {
            erased.extend(seqs);
        }
        let mut touched: Vec<(Segment, File)> = Vec::new();
        for &seq in seqs {
            let (segment, span) = self.locate(seq, seq)?;
            if touched.last().is_none_or(|(last, _)| last.first_seq != segment.first_seq) {
                let file = File::options().read(true).write(true).open(&segment.path).at(&segment.path)?;
                touched.push((segment, file));
            }
            let (segment, file) = touched.last().expect("just pushed");
            let mut bytes = vec![0; span.len()];
            file.read_exact_at(&mut bytes, span.start as u64).at(&segment.path)?;
            let body = Frame::parse(&bytes).map_err(|flaw| segment.damage(span.start, seq, flaw.problem()))?.body_range;
            file.write_all_at(&vec![0; body.len()], (span.start + body.start) as u64).at(&segment.path)?;
        }
        touched.iter().try_for_each(|(segment, file)| file.sync_data().at(&segment.path))
    }

    pub(crate) fn add_segment(&self, segment: Segment) {
        self.0.segments.write().push(Indexed { segment, bounds: vec![segment::HEADER_BYTES as u32] });
    }

    pub(crate) fn publish(&self, record_ends: Vec<u32>) {
        self.0.segments.write().last_mut().expect("a log has a segment").bounds.extend(record_ends);
    }
}
