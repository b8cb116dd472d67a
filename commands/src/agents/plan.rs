//! The changes that an install or an uninstall comes to, and making them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use reverie_core::{Error, Result};
use rustix::fs::Access;
use serde::Serialize;

use super::agent::{Agent, Folders, Part, Place};
use super::entries::Edited;
use super::jsonc::Empties;
use super::launch::Launch;
use super::receipt::Receipt;
use crate::client::Client;
use crate::files::{self, cannot, real_path};

/// Claude Code keeps its history in the same file as its servers.
const MAX_FILE_BYTES: u64 = 256 << 20;
const BOM: &str = "\u{feff}";

pub struct Plan<'a> {
    folders: Folders<'a>,
    launch: Launch,
    receipt: Receipt,
    receipt_path: PathBuf,
    /// By real path, as two agents may share a file through a link.
    files: BTreeMap<PathBuf, Rewrite>,
    pub changes: Vec<Change>,
}

/// `None` is no file.
struct Rewrite {
    before: Option<String>,
    after: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Change {
    pub action: Action,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Add,
    Update,
    Remove,
}

impl<'a> Plan<'a> {
    pub fn new(client: &'a Client, mut launch: Launch) -> Result<Self> {
        let folders = Folders::of(&client.caller)?;
        let receipt_path = real_path(&folders.config().join("reverie/installed.json"));
        let receipt = Receipt::load(&receipt_path)?;
        launch.earlier_programs.clone_from(&receipt.programs);
        Ok(Self { folders, launch, receipt, receipt_path, files: BTreeMap::new(), changes: vec![] })
    }

    /// Whether the file holds an entry of ours.
    fn holds(&self, place: &Place) -> Result<bool> {
        let text = read(&place.path)?.unwrap_or_default();
        let text = text.trim_start_matches(BOM);
        Ok(place.remove(text, &self.launch, &mut Empties::new()).map_err(unusable(place))? != text)
    }

    /// The skill does not count, as agents share it.
    pub fn is_installed(&self, agent: Agent) -> bool {
        let holds = |place: &Place| place.part != Part::Skill && self.holds(place).unwrap_or(false);
        self.receipt.places.iter().any(|place| place.agent == agent) || self.folders.places(agent).iter().any(holds)
    }

    pub fn install(mut self, agents: &[Agent]) -> Result<Self> {
        for &agent in agents {
            let (servers, others): (Vec<_>, Vec<_>) =
                self.folders.places(agent).into_iter().partition(|place| place.part == Part::Server);
            let holding = servers.iter().map(|place| self.holds(place)).collect::<Result<Vec<_>>>()?;
            let server = (servers.iter().zip(holding).find_map(|(place, holds)| holds.then_some(place)))
                .or_else(|| servers.iter().find(|place| place.path.exists() && !place.path.ends_with("config.json")))
                .or_else(|| servers.iter().find(|place| place.path.ends_with("opencode.json")))
                .unwrap_or(&servers[0]);
            for place in [server.clone()].into_iter().chain(others) {
                let action = if self.holds(&place)? { Action::Update } else { Action::Add };
                self.edit(&place, action, Place::add)?;
                self.receipt.places.insert(place);
            }
        }
        self.receipt.programs.insert(self.launch.program.clone());
        Ok(self)
    }

    /// Also from where an earlier install wrote, under other variables.
    pub fn uninstall(mut self, agents: &[Agent]) -> Result<Self> {
        let staying = Agent::ALL.into_iter().filter(|agent| !agents.contains(agent) && self.is_installed(*agent));
        let in_use: Vec<_> =
            staying.flat_map(|agent| self.folders.places(agent)).map(|place| real_path(&place.path)).collect();
        let mut places = self.receipt.places.clone();
        places.extend(agents.iter().flat_map(|agent| self.folders.places(*agent)));
        for place in places.iter().filter(|place| agents.contains(&place.agent)) {
            if !in_use.contains(&real_path(&place.path)) {
                self.edit(place, Action::Remove, Place::remove)?;
            }
            self.receipt.places.remove(place);
        }
        Ok(self)
    }

    fn edit(
        &mut self,
        place: &Place,
        action: Action,
        edit: fn(&Place, &str, &Launch, &mut Empties) -> Edited,
    ) -> Result<()> {
        let path = real_path(&place.path);
        if !self.files.contains_key(&path) {
            let before = read(&path)?;
            self.files.insert(path.clone(), Rewrite { after: before.clone(), before });
        }
        let file = self.files.get_mut(&path).expect("it was just read");
        let whole = file.after.as_deref().unwrap_or_default();
        let (bom, text) = whole.split_at(whole.len() - whole.trim_start_matches(BOM).len());
        let empties = self.receipt.empties.entry(path.clone()).or_default();
        let edited = edit(place, text, &self.launch, empties).map_err(unusable(place))?;
        if edited == text {
            return Ok(());
        }
        if action == Action::Remove {
            empties.clear();
        }
        let is_ours = place.is_whole_file() || self.receipt.made.contains(&path);
        file.after = (!edited.is_empty() || !is_ours).then(|| format!("{bom}{edited}"));
        self.changes.push(Change { action, place: place.clone() });
        Ok(())
    }

    pub fn apply(mut self) -> Result<()> {
        self.files.retain(|_, file| file.before != file.after);
        self.files.keys().try_for_each(|path| check_writable(path))?;
        // What is about to be made is recorded first, and what was removed is forgotten last, so a stop halfway loses neither.
        if self.changes.iter().all(|change| change.action != Action::Remove) && !self.receipt.places.is_empty() {
            self.files.keys().for_each(|path| self.receipt.will_make(path));
            self.receipt.save(&self.receipt_path)?;
        }
        for (path, Rewrite { before, after }) in &self.files {
            if read(path)? != *before {
                return Err(Error::failed(format!("{} changed just now", path.display()), "run this again"));
            }
            match (before, after) {
                (_, None) => fs::remove_file(path).map_err(cannot("remove", path))?,
                (None, Some(text)) => files::write_private(path, text.as_bytes())?,
                (Some(_), Some(text)) => files::replace(path, text)?,
            }
        }
        if self.receipt.places.is_empty() && self.receipt_path.exists() {
            fs::remove_file(&self.receipt_path).map_err(cannot("remove", &self.receipt_path))?;
        }
        self.receipt.remove_made_folders();
        if self.receipt.places.is_empty() { Ok(()) } else { self.receipt.save(&self.receipt_path) }
    }
}

fn unusable(place: &Place) -> impl FnOnce(String) -> Error {
    move |cause| {
        let message = format!("cannot edit {}: {cause}", place.path.display());
        Error::refused(
            message,
            format!("mend that file, or leave {} out with --only; nothing was changed", place.agent),
        )
    }
}

/// With its byte order mark, if it has one.
pub fn read(path: &Path) -> Result<Option<String>> {
    if !path.try_exists().map_err(cannot("read", path))? {
        return Ok(None);
    }
    files::read_verbatim(path, MAX_FILE_BYTES).map(Some)
}

/// Replacing a file would get round its being read-only, which is how some tools mark the files that they manage.
fn check_writable(path: &Path) -> Result<()> {
    let folder = path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(path);
    let is_read_only = path.metadata().is_ok_and(|file| file.permissions().readonly());
    if is_read_only || rustix::fs::access(folder, Access::WRITE_OK).is_err() {
        let hint = "make it writable, or leave its agent out with --only; nothing was changed";
        return Err(Error::refused(format!("{} is read-only", path.display()), hint));
    }
    Ok(())
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Place { agent, part, path } = &self.place;
        let (verb, preposition) = match self.action {
            Action::Add => ("add", "to"),
            Action::Update => ("update", "in"),
            Action::Remove => ("remove", "from"),
        };
        let preposition = if self.place.is_whole_file() { "at" } else { preposition };
        write!(f, "{agent}: {verb} the {part} {preposition} {}", path.display())
    }
}
