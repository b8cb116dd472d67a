//! Memory's ZIP files on disk: writing one, reading one, and finding those that hold a conclusion.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use reverie_core::event::Entry;
use reverie_core::memory::{Archive, ConclusionId};
use reverie_core::{Error, Result};
use reverie_projections::archive::{self, ArchiveError};

use super::Desk;
use crate::daemon::Context;
use crate::files::{cannot, paths_in};
use crate::home::Home;

/// A name in `folder` that has the time in it, and is free.
pub fn new_path(folder: &Path, prefix: &str) -> PathBuf {
    let stem = format!("{prefix}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let names = [format!("{stem}.zip")].into_iter().chain((2..).map(|copy| format!("{stem}-{copy}.zip")));
    names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_err()).expect("names never run out")
}

impl Desk {
    /// All of memory, or that of one repo.
    pub fn archive(&self, cx: &Context, only: Option<usize>) -> Result<Archive> {
        let conclusions = self.memory.select(|conclusion| only.is_none_or(|repo| conclusion.repo == repo));
        let events = cx.daemon.journal.read(&self.memory.seqs_of(&conclusions))?;
        Ok(Archive { repos: self.memory.repos_to_export(only), entries: events.into_iter().map(Entry::from).collect() })
    }
}

/// The file is whole and on disk, or absent. It never replaces another, and only the user can read it.
pub fn write(archive: &Archive, path: &Path) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        let file = tempfile::NamedTempFile::new_in(folder).map_err(|error| std::io::Error::from(error.kind()))?;
        archive::write(archive, file.as_file(), jiff::Timestamp::now())?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(|error: std::io::Error| match error.kind() {
        ErrorKind::AlreadyExists => Error::refused(format!("{} exists already", path.display()), "give another name"),
        _ => cannot("write", path)(error),
    })
}

pub fn read(path: &Path, home: &Home) -> Result<Archive> {
    let refuse = |problem: &dyn std::fmt::Display, hint| {
        Error::refused(format!("cannot import {}: {problem}", path.display()), hint)
    };
    // Opening a pipe would never end.
    if !path.metadata().map_err(cannot("read", path))?.is_file() {
        return Err(refuse(&"it is not a file", "name a ZIP that `reverie export` wrote"));
    }
    archive::read(File::open(path).map_err(cannot("read", path))?, &home.scratch()).map_err(|error| match error {
        ArchiveError::Invalid(_) => refuse(&error, "export it again; nothing was imported"),
        ArchiveError::TooLarge(..) => refuse(&error, "export each repo by itself, with `reverie export --repo`"),
        ArchiveError::Newer => refuse(&error, "upgrade reverie"),
        ArchiveError::NoRoom(cause) => cannot("unpack it in", &home.scratch())(cause),
    })
}

/// Removes what a daemon that died during a backup had written of it, which no reader could search.
pub fn remove_unfinished_backups(home: &Home) {
    let is_unfinished =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"));
    paths_in(&home.backups()).filter(is_unfinished).for_each(|path| drop(fs::remove_file(path)));
}

/// The backups, the exports that are still where they were, and the pieces of log set aside by a recovery.
pub fn holding(ids: &[ConclusionId], texts: &[String], archives: Vec<PathBuf>, home: &Home) -> Vec<PathBuf> {
    let in_zip = |path: &PathBuf| read(path, home).is_ok_and(|archive| archive.holds(ids, texts));
    let in_log = |path: &PathBuf| {
        let bytes = fs::read(path).unwrap_or_default();
        ids.iter().any(|id| String::from_utf8_lossy(&bytes).contains(&format!("\"conclusion\":\"{id}\"")))
    };
    let mut zips: Vec<_> = paths_in(&home.backups()).chain(archives).collect();
    zips.sort();
    zips.dedup();
    let damaged: Vec<_> = paths_in(&home.0).filter(|path| Home::is_damaged_log(path)).collect();
    let torn: Vec<_> = damaged.iter().chain([&home.log()]).map(|log| log.join("torn")).collect();
    let set_aside = damaged.iter().chain(&torn).flat_map(|folder| paths_in(folder));
    zips.into_iter().filter(in_zip).chain(set_aside.filter(in_log)).collect()
}
