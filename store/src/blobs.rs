//! Large values, such as frames, kept beside the log and named by their blake3 hash.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::At;
use crate::{Result, files};

const SET_ASIDE: &str = "damaged";

#[derive(Clone)]
pub struct Blobs {
    folder: PathBuf,
    /// Counted when first asked for.
    bytes: Arc<Mutex<Option<u64>>>,
}

impl Blobs {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), bytes: Arc::default() }
    }

    /// How much they hold together.
    pub fn bytes(&self) -> u64 {
        let files = || fs::read_dir(&self.folder).into_iter().flatten().flatten();
        *self.bytes.lock().get_or_insert_with(|| files().flat_map(|file| file.metadata()).map(|file| file.len()).sum())
    }

    /// Stores the bytes durably, so an event may name the hash as soon as this returns.
    pub fn put(&self, bytes: &[u8]) -> Result<String> {
        let hash = blake3::hash(bytes).to_string();
        let path = self.folder.join(&hash);
        // One that was damaged is made good.
        if !fs::read(&path).is_ok_and(|stored| stored == bytes) {
            files::create_durably(&path, bytes)?;
            self.bytes.lock().iter_mut().for_each(|held| *held += bytes.len() as u64);
        }
        Ok(hash)
    }

    /// One that is not there is no error.
    pub fn remove(&self, hash: &str) -> Result<()> {
        let Ok(path) = blake3::Hash::from_hex(hash).map(|hash| self.folder.join(hash.to_string())) else {
            return Ok(());
        };
        let removed = [path.with_extension(SET_ASIDE), path].iter().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error).at(path),
            _ => Ok(()),
        });
        *self.bytes.lock() = None;
        removed
    }

    /// The files that no longer match their names.
    pub fn damaged(&self) -> Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).at(&self.folder)?,
        };
        let is_damaged = |entry: &fs::DirEntry| {
            blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()).is_ok_and(|hash| {
                match fs::read(entry.path()) {
                    Ok(bytes) => blake3::hash(&bytes) != hash,
                    Err(error) => error.kind() != ErrorKind::NotFound,
                }
            })
        };
        Ok(entries.into_iter().filter(is_damaged).map(|entry| entry.path()).collect())
    }

    /// Takes the damaged ones out of use, and returns where they now lie.
    pub fn set_damaged_aside(&self) -> Result<Vec<PathBuf>> {
        let set_aside = |path: PathBuf| {
            let aside = path.with_extension(SET_ASIDE);
            fs::rename(&path, &aside).at(&path).map(|()| aside)
        };
        self.damaged()?.into_iter().map(set_aside).collect()
    }

    pub fn get(&self, hash: &str) -> Result<Vec<u8>> {
        let invalid = |problem| io::Error::new(ErrorKind::InvalidData, problem);
        let hash = blake3::Hash::from_hex(hash).map_err(|_| invalid("not the name of a blob")).at(&self.folder)?;
        let path = self.folder.join(hash.to_string());
        let bytes = fs::read(&path).at(&path)?;
        if blake3::hash(&bytes) != hash {
            return Err(invalid("the blob does not match its hash")).at(&path);
        }
        Ok(bytes)
    }
}
