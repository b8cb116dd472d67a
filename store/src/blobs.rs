//! Large values, such as frames, kept beside the log and named by their blake3 hash.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::{Result, files};

#[derive(Clone)]
pub struct Blobs {
    folder: PathBuf,
}

impl Blobs {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// Stores the bytes durably, so an event may name the hash as soon as this returns.
    pub fn put(&self, bytes: &[u8]) -> Result<String> {
        let hash = blake3::hash(bytes).to_string();
        let path = self.folder.join(&hash);
        if !path.exists() {
            files::create_durably(&path, bytes)?;
        }
        Ok(hash)
    }

    /// One that is not there is no error.
    pub fn remove(&self, hash: &str) -> Result<()> {
        match blake3::Hash::from_hex(hash).map(|hash| fs::remove_file(self.folder.join(hash.to_string()))) {
            Ok(Err(error)) if error.kind() != ErrorKind::NotFound => Err(error).at(&self.folder),
            _ => Ok(()),
        }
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
