//! Memory as one ZIP: a manifest with checksums, the repos, and an event a line.

mod legacy;
mod members;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use members::Zip;
use reverie_core::event::{DecodeError, Entry, Event};
use reverie_core::memory::Archive;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// For the ZIP, and for each file in it once unpacked.
pub const MAX_BYTES: u64 = 256 << 20;
const MAX_LINE_BYTES: u64 = 1 << 20;
const FORMAT: &str = "reverie-memory";
const VERSION: u32 = 1;
const MANIFEST: &str = "manifest.json";
const REPOS: &str = "repos.json";
const EVENTS: &str = "events.jsonl";

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("it is damaged or not a memory export: {0}")]
    Invalid(String),
    #[error("{0} is over the limit of {1} MiB")]
    TooLarge(&'static str, u64),
    #[error("only a newer reverie can read it")]
    Newer,
    /// The fault is this machine's, and not the file's.
    #[error("it cannot be unpacked: {0}")]
    NoRoom(io::Error),
}

macro_rules! means_invalid {
    ($($error:ty),*) => {$(
        impl From<$error> for ArchiveError {
            fn from(error: $error) -> Self {
                Self::Invalid(error.to_string())
            }
        }
    )*};
}
means_invalid!(io::Error, serde_json::Error, zip::result::ZipError, rusqlite::Error, std::num::ParseIntError, String);

type Result<T, E = ArchiveError> = std::result::Result<T, E>;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: String,
    version: u32,
    exported_at: String,
    conclusions: usize,
    files: BTreeMap<String, Checksum>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Checksum {
    bytes: u64,
    blake3: String,
}

impl From<&blake3::Hasher> for Checksum {
    fn from(hasher: &blake3::Hasher) -> Self {
        Self { bytes: hasher.count(), blake3: hasher.finalize().to_string() }
    }
}

#[derive(Serialize, Deserialize)]
struct Line<Payload> {
    id: String,
    time_ms: i64,
    kind: String,
    version: u16,
    payload: Payload,
}

/// Fails for an archive that would be too large to read back.
pub fn write(archive: &Archive, file: &File, now: jiff::Timestamp) -> io::Result<()> {
    let (mut zip, mut files) = (ZipWriter::new(BufWriter::new(file)), BTreeMap::new());
    // Hexadecimal ids leave the higher levels little to gain.
    let options = SimpleFileOptions::default().compression_level(Some(2));
    let mut events = Vec::new();
    for Entry { id, time_ms, event } in &archive.entries {
        let (kind, version) = event.kind();
        let line = Line { id: format!("{id:032x}"), time_ms: *time_ms, kind: kind.to_owned(), version, payload: event };
        serde_json::to_writer(&mut events, &line)?;
        events.push(b'\n');
    }
    if events.len() as u64 > MAX_BYTES {
        return Err(io::Error::other(ArchiveError::TooLarge("the memory", MAX_BYTES >> 20)));
    }
    for (name, bytes) in [(REPOS, serde_json::to_vec_pretty(&archive.repos)?), (EVENTS, events)] {
        zip.start_file(name, options)?;
        zip.write_all(&bytes)?;
        files.insert(name.to_owned(), Checksum::from(&*blake3::Hasher::new().update(&bytes)));
    }
    let (exported_at, conclusions) = (format!("{now:.0}"), archive.conclusions().count());
    zip.start_file(MANIFEST, options)?;
    serde_json::to_writer_pretty(
        &mut zip,
        &Manifest { format: FORMAT.to_owned(), version: VERSION, exported_at, conclusions, files },
    )?;
    zip.finish()?.flush()
}

/// Reads reverie's own format, or a ZIP with a `brain.db`, which is unpacked in `scratch` meanwhile.
pub fn read(file: File, scratch: &Path) -> Result<Archive> {
    if file.metadata()?.len() > MAX_BYTES {
        return Err(ArchiveError::TooLarge("the file", MAX_BYTES >> 20));
    }
    let mut zip = Zip::open(file)?;
    let manifest: serde_json::Value = serde_json::from_slice(&zip.small_member(MANIFEST)?)?;
    let is_newer = |field: &str, known: u32| manifest[field].as_u64().is_some_and(|found| found > known.into());
    let archive = match &manifest["format"] {
        _ if is_newer("version", VERSION) || is_newer("format", 1) || is_newer("schema_version", 1) => {
            return Err(ArchiveError::Newer);
        }
        format if format == FORMAT => read_own(&mut zip, &serde_json::from_value(manifest)?)?,
        format if format == 1 => legacy::read(zip.member("brain.db", MAX_BYTES)?, scratch)?,
        _ => return Err(format!("{MANIFEST} names no known format").into()),
    };
    archive.check()?;
    Ok(archive)
}

fn read_own(zip: &mut Zip, manifest: &Manifest) -> Result<Archive> {
    let verify = |name: &str, hasher: &blake3::Hasher| match manifest.files.get(name) == Some(&hasher.into()) {
        true => Ok(()),
        false => Err(format!("{name} does not match its checksum")),
    };
    let repos = zip.small_member(REPOS)?;
    verify(REPOS, blake3::Hasher::new().update(&repos))?;
    let mut archive = Archive { repos: serde_json::from_slice(&repos)?, entries: Vec::new() };
    let (mut events, mut hasher, mut line) =
        (BufReader::new(zip.member(EVENTS, MAX_BYTES)?), blake3::Hasher::new(), Vec::new());
    while events.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 == MAX_LINE_BYTES {
            return Err(ArchiveError::TooLarge("an event", MAX_LINE_BYTES >> 20));
        }
        let at_line =
            |error: &dyn std::error::Error| format!("line {} of {EVENTS}: {error}", archive.entries.len() + 1);
        let Line::<&RawValue> { id, time_ms, kind, version, payload } =
            serde_json::from_slice(&line).map_err(|error| at_line(&error))?;
        let event = Event::decode(&kind, version, payload.get().as_bytes()).map_err(|error| match error {
            DecodeError::Unknown { .. } => ArchiveError::Newer,
            error => at_line(&error).into(),
        })?;
        archive.entries.push(Entry { id: u128::from_str_radix(&id, 16)?, time_ms, event });
        hasher.update(&line);
        line.clear();
    }
    verify(EVENTS, &hasher)?;
    Ok(archive)
}
