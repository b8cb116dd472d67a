//! The sled database of views: opening it only when it can be trusted, and keeping it level with the log.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reverie_core::event::Recorded;
use reverie_store::Reader;
use serde::{Deserialize, Serialize};

use crate::table::Table;
use crate::{Result, audit, decode, hidden, read_ahead, runs, streams};

/// Raise this when a row changes shape or meaning. Old views are then rebuilt.
const LAYOUT: u32 = 6;
const SEAL: &str = "sealed";
const APPLIED: &str = "applied";
const EVENTS_PER_BATCH: u64 = 1024;
const CACHE_BYTES: u64 = 4 << 20;
const RELEASED_WITHIN: Duration = Duration::from_secs(2);

pub struct Views {
    pub(crate) table: Table,
    applied: Applied,
    folder: PathBuf,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Applied {
    seq: u64,
    id: u128,
}

impl Views {
    /// The views as they were sealed, or empty ones. Sled neither survives a crash nor notices flipped bits.
    pub fn open(folder: &Path) -> Result<Self> {
        let seal = fs::read_to_string(folder.join(SEAL)).ok();
        if seal.is_none() || seal != checksum(folder).ok() {
            return Self::empty(folder);
        }
        fs::remove_file(folder.join(SEAL))?;
        Self::load(folder).or_else(|_| Self::empty(folder))
    }

    pub fn empty(folder: &Path) -> Result<Self> {
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Self::load(folder),
        }
    }

    fn load(folder: &Path) -> Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let table =
            Table::new(sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).flush_every_ms(None).open()?);
        Ok(Self { applied: table.get(APPLIED)?.unwrap_or_default(), table, folder: folder.to_owned() })
    }

    /// Closes the database so that the next `open` may trust it.
    pub fn seal(self) -> Result<()> {
        let Self { mut table, applied, folder } = self;
        table.put(APPLIED.to_owned(), applied);
        table.store()?;
        table.db.flush()?;
        drop(table);
        await_release(&folder)?;
        Ok(fs::write(folder.join(SEAL), checksum(&folder)?)?)
    }

    pub fn applied(&self) -> u64 {
        self.applied.seq
    }

    /// False if the log was cut back or replaced since these views were folded.
    pub fn came_from(&self, log: &Reader) -> Result<bool> {
        let Applied { seq, id } = self.applied;
        Ok(seq == 0 || log.range(seq..=seq)?.first().is_some_and(|record| record.id == id))
    }

    pub fn catch_up(&mut self, log: &Reader) -> Result<()> {
        let read = |first: u64| {
            log.range(first..=first + EVENTS_PER_BATCH - 1)?.into_iter().map(decode).collect::<Result<Vec<_>>>()
        };
        while self.applied.seq < log.last_seq() {
            let firsts = (self.applied.seq + 1..=log.last_seq()).step_by(EVENTS_PER_BATCH as usize);
            read_ahead(firsts, read, |batch| self.apply(&batch))?;
        }
        Ok(())
    }

    /// Events that were applied before are passed over.
    pub fn apply(&mut self, events: &[Recorded]) -> Result<()> {
        audit::fold(&mut self.table, events.iter().filter(|event| event.seq > self.applied.seq))?;
        for event in events {
            if event.seq > self.applied.seq {
                runs::fold(&mut self.table, event)?;
                hidden::fold(&mut self.table, event);
                streams::fold_memory(&mut self.table, event)?;
                self.applied = Applied { seq: event.seq, id: event.id };
            }
        }
        self.table.store()
    }
}

/// Sled's threads can outlive its handle. Until they end, they may change its file and they hold its lock.
fn await_release(folder: &Path) -> io::Result<()> {
    let (file, began) = (fs::File::open(folder.join("db"))?, Instant::now());
    while file.try_lock().is_err() && began.elapsed() < RELEASED_WITHIN {
        std::thread::sleep(Duration::from_millis(1));
    }
    // Closing alone would leave the lock with a child that was being started just now.
    file.unlock()
}

fn checksum(folder: &Path) -> io::Result<String> {
    fn add(hasher: &mut blake3::Hasher, folder: &Path) -> io::Result<()> {
        let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        for path in paths.iter().filter(|path| !path.ends_with(SEAL)) {
            if path.is_dir() {
                add(hasher, path)?;
            } else {
                hasher.update_mmap_rayon(path)?;
            }
        }
        Ok(())
    }
    let mut hasher = blake3::Hasher::new();
    add(&mut hasher, folder)?;
    Ok(format!("{LAYOUT} {}", hasher.finalize()))
}
