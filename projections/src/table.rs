//! Typed rows in sled, with writes gathered so that a row touched many times is stored once.

use std::any::Any;
use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

const ONE_TYPE: &str = "a key has one type of row";

pub struct Table {
    pub db: sled::Db,
    /// `None` is a removal.
    pending: HashMap<String, Option<Box<dyn Row>>>,
}

/// It becomes JSON only when it is stored.
trait Row: Any + Send + Sync {
    fn json(&self) -> Vec<u8>;
}

impl<T: Serialize + Any + Send + Sync> Row for T {
    fn json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a row serializes")
    }
}

/// Parts are joined by NUL, which no path or name contains, so one prefix never matches another's rows.
pub fn key(parts: &[&str]) -> String {
    let mut key = String::with_capacity(parts.iter().map(|part| part.len() + 1).sum());
    key.extend(parts.iter().flat_map(|part| [*part, "\0"]));
    key
}

/// A number that sorts as text.
pub fn ordinal(number: usize) -> String {
    format!("{number:010}")
}

impl Table {
    pub fn new(db: sled::Db) -> Self {
        Self { db, pending: HashMap::new() }
    }

    pub fn get<T: DeserializeOwned + Clone + Any>(&self, key: &str) -> Result<Option<T>> {
        let typed = |row: &dyn Row| (row as &dyn Any).downcast_ref::<T>().expect(ONE_TYPE).clone();
        match self.pending.get(key) {
            Some(pending) => Ok(pending.as_deref().map(typed)),
            None => Ok(self.db.get(key)?.as_deref().map(serde_json::from_slice).transpose()?),
        }
    }

    /// Spares a copy of a row that is to be changed, and so must be put back.
    pub fn take<T: DeserializeOwned + Clone + Any>(&mut self, key: &str) -> Result<Option<T>> {
        match self.pending.get_mut(key).and_then(Option::take) {
            Some(row) => Ok(Some(*(row as Box<dyn Any>).downcast().expect(ONE_TYPE))),
            None => self.get(key),
        }
    }

    /// Stored rows in key order. Folding never scans, so nothing is pending.
    pub fn scan<T: DeserializeOwned>(&self, prefix: &str) -> impl DoubleEndedIterator<Item = Result<T>> + use<T> {
        self.db.scan_prefix(prefix).values().map(|row| Ok(serde_json::from_slice(&row?)?))
    }

    pub fn put(&mut self, key: String, row: impl Serialize + Any + Send + Sync) {
        self.pending.insert(key, Some(Box::new(row)));
    }

    pub fn remove(&mut self, key: String) {
        self.pending.insert(key, None);
    }

    pub fn store(&mut self) -> Result<()> {
        for (key, row) in self.pending.drain() {
            match row {
                Some(row) => self.db.insert(key, row.json())?,
                None => self.db.remove(key)?,
            };
        }
        Ok(())
    }
}
