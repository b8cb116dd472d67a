//! Which runs have been hidden from lists, or shown again.

use std::collections::HashMap;

use reverie_core::event::{Event, Recorded};

use crate::table::{Table, key};
use crate::{Result, Views};

pub(crate) fn fold(table: &mut Table, event: &Recorded) {
    if let Event::Hidden(change) = &event.event {
        change.runs.iter().for_each(|run| table.put(key(&["hidden", &change.root, run]), (run.clone(), change.hidden)));
    }
}

impl Views {
    /// For each run of a project or folder that was ever hidden or shown again, whether it is hidden now.
    pub fn hidden(&self, root: &str) -> Result<HashMap<String, bool>> {
        self.table.scan(&key(&["hidden", root])).collect()
    }
}
