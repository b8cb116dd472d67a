//! What `install` found and made, which `uninstall` needs to put things back exactly. It copies no settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::agent::Place;
use super::jsonc::Empties;
use crate::files;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub places: BTreeSet<Place>,
    pub programs: BTreeSet<String>,
    /// Files and folders that did not exist.
    pub made: BTreeSet<PathBuf>,
    pub empties: BTreeMap<PathBuf, Empties>,
}

impl Receipt {
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        serde_json::from_str(&files::read_text(path, 1 << 20)?).map_err(|error| {
            let message = format!("{} is damaged: {error}", path.display());
            Error::refused(message, "delete it; without it, uninstall may leave empty files and folders")
        })
    }

    pub fn will_make(&mut self, path: &Path) {
        self.made.extend(path.ancestors().take_while(|path| !path.exists()).map(Path::to_owned));
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        self.will_make(path);
        self.empties.retain(|_, empties| !empties.is_empty());
        let bytes = serde_json::to_vec_pretty(self);
        files::write_private(path, &bytes.map_err(|error| files::cannot("write", path)(error.into()))?)
    }

    /// Those that are empty now, innermost first.
    pub fn remove_made_folders(&mut self) {
        self.made.iter().rev().for_each(|folder| drop(std::fs::remove_dir(folder)));
        self.made.retain(|path| path.exists());
    }
}
