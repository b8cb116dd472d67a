//! Reading the members of a ZIP that may be a bomb.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;

use zip::ZipArchive;

use super::{ArchiveError, Result};

const MAX_SMALL_FILE_BYTES: u64 = 4 << 20;
/// The list of members is held in memory, at many times its size.
const MAX_DIRECTORY_BYTES: u64 = 4 << 20;

pub struct Zip(ZipArchive<Rationed>);

/// A file of which only so many bytes may be read.
struct Rationed(BufReader<File>, Rc<Cell<u64>>);

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let left = self.1.get().checked_sub(count as u64);
        self.1.set(left.ok_or_else(|| io::Error::other("its list of members is missing or too long"))?);
        Ok(count)
    }
}

impl Seek for Rationed {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Zip {
    pub fn open(file: File) -> Result<Self> {
        let ration = Rc::new(Cell::new(MAX_DIRECTORY_BYTES));
        let zip = ZipArchive::new(Rationed(BufReader::new(file), ration.clone()))?;
        ration.set(u64::MAX);
        Ok(Self(zip))
    }

    /// A ZIP may lie about a size, so the reader stops at the one that it gave.
    pub fn member(&mut self, name: &'static str, limit: u64) -> Result<impl Read> {
        self.0.index_for_name(name).ok_or_else(|| format!("it has no {name}"))?;
        let member = self.0.by_name(name)?;
        match member.size() {
            size if size > limit => Err(ArchiveError::TooLarge(name, limit >> 20)),
            size => Ok(member.take(size + 1)),
        }
    }

    pub fn small_member(&mut self, name: &'static str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.member(name, MAX_SMALL_FILE_BYTES)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
