//! Typed rows in sled, with writes gathered so that a row touched many times is stored once.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

pub struct Table {
    pub db: sled::Db,
    /// `None` is a removal.
    pending: HashMap<String, Option<Vec<u8>>>,
}

/// Parts are joined by NUL, which no path or name contains, so one prefix never matches another's rows.
pub fn key(parts: &[&str]) -> String {
    parts.iter().flat_map(|part| [*part, "\0"]).collect()
}

/// A number that sorts as text.
pub fn ordinal(number: usize) -> String {
    format!("{number:010}")
}

impl Table {
    pub fn new(db: sled::Db) -> Self {
        Self { db, pending: HashMap::new() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let row = match self.pending.get(key) {
            Some(pending) => pending.as_deref().map(serde_json::from_slice),
            None => self.db.get(key)?.as_deref().map(serde_json::from_slice),
        };
        Ok(row.transpose()?)
    }

    /// Stored rows in key order. Folding never scans, so nothing is pending.
    pub fn scan<T: DeserializeOwned>(&self, prefix: &str) -> impl DoubleEndedIterator<Item = Result<T>> + use<T> {
        self.db.scan_prefix(prefix).values().map(|row| Ok(serde_json::from_slice(&row?)?))
    }

    pub fn put(&mut self, key: String, row: &impl Serialize) {
        self.pending.insert(key, Some(serde_json::to_vec(row).expect("a row serializes")));
    }

    pub fn remove(&mut self, key: String) {
        self.pending.insert(key, None);
    }

    pub fn store(&mut self) -> Result<()> {
        for (key, row) in self.pending.drain() {
            match row {
                Some(row) => self.db.insert(key, row)?,
                None => self.db.remove(key)?,
            };
        }
        Ok(())
    }
}
