//! Where each record of a segment begins. Finding that takes a walk of the whole file, so for a full segment it is kept.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::record::CHAIN_BYTES;
use crate::segment::Segment;
use crate::{Result, erasure};

#[derive(Default, bincode::Encode, bincode::Decode)]
pub struct Outline {
    /// Where each record starts, then where the last one ends.
    pub bounds: Vec<u32>,
    /// What its records erase, in it or before it.
    pub erased: Vec<u64>,
}

const ENCODING: bincode::config::Configuration<bincode::config::LittleEndian, bincode::config::Fixint> =
    bincode::config::standard().with_fixed_int_encoding();

/// The chain's last link stands for every record before it, so this fits one outline of one segment.
fn seal(segment: &Segment, encoded: &[u8]) -> io::Result<blake3::Hash> {
    let (file, mut link) = (File::open(&segment.path)?, [0; CHAIN_BYTES]);
    let length = file.metadata()?.len();
    file.read_exact_at(&mut link, length.saturating_sub(CHAIN_BYTES as u64))?;
    Ok(blake3::Hasher::new().update(&length.to_le_bytes()).update(&link).update(encoded).finalize())
}

impl Outline {
    /// A copy in `cache` that is missing, stale or damaged is made again.
    pub fn of(segment: &Segment, cache: Option<&Path>) -> Result<Self> {
        let path = cache.map(|folder| folder.join(segment.first_seq.to_string()));
        if let Some(kept) = path.as_ref().and_then(|path| Self::read(segment, path)) {
            return Ok(kept);
        }
        let mut outline = Self::default();
        let end = segment.walk(&segment.read()?, |offset, frame| {
            outline.bounds.push(offset as u32);
            outline.erased.extend(erasure::named_by(&frame));
            Ok(())
        })?;
        outline.bounds.push(end.offset as u32);
        let _ = path.map(|path| outline.write(segment, &path));
        Ok(outline)
    }

    fn read(segment: &Segment, path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (kept_seal, encoded) = bytes.split_first_chunk::<32>()?;
        (seal(segment, encoded).ok()? == *kept_seal).then_some(())?;
        Some(bincode::decode_from_slice(encoded, ENCODING).ok()?.0)
    }

    fn write(&self, segment: &Segment, path: &Path) -> io::Result<()> {
        let encoded = bincode::encode_to_vec(self, ENCODING).expect("numbers encode");
        fs::create_dir_all(path.parent().expect("it is in the cache"))?;
        fs::write(path, [seal(segment, &encoded)?.as_bytes(), &encoded[..]].concat())
    }
}
