//! The cache of one model's embeddings, by the digest of their text. It outlives a rebuild, and may be deleted.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use reverie_core::text::digest;

pub const DIMENSIONS: usize = 384;
/// A text's digest, its vector, and a checksum of both.
const RECORD_BYTES: usize = 16 + DIMENSIONS + 4;

/// A direction, in a byte a dimension. That moves a cosine by about 0.001.
#[derive(Clone)]
pub struct Vector {
    parts: [i8; DIMENSIONS],
    inverse_length: f32,
}

fn dot(a: &[i8; DIMENSIONS], b: &[i8; DIMENSIONS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| i32::from(i16::from(*a) * i16::from(*b))).sum::<i32>() as f32
}

impl Vector {
    pub fn new(exact: &[f32; DIMENSIONS]) -> Self {
        let largest = exact.iter().fold(f32::MIN_POSITIVE, |largest, part| part.abs().max(largest));
        Self::of_parts(exact.map(|part| (part / largest * 127.0).round() as i8))
    }

    fn of_parts(parts: [i8; DIMENSIONS]) -> Self {
        Self { inverse_length: dot(&parts, &parts).max(1.0).sqrt().recip(), parts }
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.parts, &other.parts) * self.inverse_length * other.inverse_length
    }
}

pub struct Vectors {
    pub path: PathBuf,
    pub all: Vec<Vector>,
    slots: HashMap<u128, u32>,
}

fn checksum(content: &[u8]) -> [u8; 4] {
    (digest(content) as u32).to_le_bytes()
}

/// Visits each record that is whole, with its digest.
fn read(path: &Path, mut visit: impl FnMut(u128, &[u8; RECORD_BYTES]) -> io::Result<()>) -> io::Result<()> {
    let (mut file, mut record) = (BufReader::with_capacity(1 << 16, File::open(path)?), [0; RECORD_BYTES]);
    loop {
        match file.read_exact(&mut record) {
            Err(end) if end.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            read => read?,
        }
        if record.ends_with(&checksum(&record[..RECORD_BYTES - 4])) {
            visit(u128::from_le_bytes(*record.first_chunk().expect("a record is longer")), &record)?;
        }
    }
}

impl Vectors {
    /// What cannot be read is embedded again.
    pub fn open(path: PathBuf) -> Self {
        let (mut all, mut slots) = (Vec::new(), HashMap::new());
        let _ = read(&path, |key, record| {
            slots.insert(key, all.len() as u32);
            all.push(Vector::of_parts(std::array::from_fn(|index| record[16 + index] as i8)));
            Ok(())
        });
        Self { path, all, slots }
    }

    pub fn slot(&self, text: &str) -> Option<u32> {
        self.slots.get(&digest(text)).copied()
    }

    /// They can be used even if saving them fails.
    pub fn add(&mut self, embedded: Vec<(&str, Vector)>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (text, vector) in embedded {
            if self.slot(text).is_none() {
                let start = bytes.len();
                bytes.extend(digest(text).to_le_bytes().into_iter().chain(vector.parts.map(|part| part as u8)));
                bytes.extend(checksum(&bytes[start..]));
                self.slots.insert(digest(text), self.all.len() as u32);
                self.all.push(vector);
            }
        }
        let mut file = File::options().create(true).append(true).open(&self.path)?;
        // After a write that was cut short, every later record would be out of step.
        let length = file.metadata()?.len();
        file.set_len(length - length % RECORD_BYTES as u64)?;
        file.write_all(&bytes)
    }

    /// Leaves only the vectors of these texts, in the caches of all models. Much of a text can be told from its vector.
    pub fn purge<'a>(folder: &Path, keep: impl Iterator<Item = &'a str>) -> io::Result<()> {
        let keep: HashSet<_> = keep.map(digest).collect();
        for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
            let kept = tempfile::NamedTempFile::new_in(folder)?;
            let mut writer = BufWriter::new(kept.as_file());
            read(&entry.path(), |key, record| if keep.contains(&key) { writer.write_all(record) } else { Ok(()) })?;
            writer.into_inner()?;
            kept.persist(entry.path())?;
        }
        File::open(folder)?.sync_all()
    }
}
