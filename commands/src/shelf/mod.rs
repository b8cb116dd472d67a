//! Where runs are read from: the log, and folders that it does not know.

mod frames;
mod retell;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use frames::frame_in;
use parking_lot::Mutex;
pub use retell::{Retold, RetoldStep};
use reverie_core::event::{Event, Hidden, Recorded, Started};
use reverie_core::recording::Folded;
use reverie_core::redact::Redactor;
use reverie_core::text::quoted;
use reverie_core::{Error, Result};
use reverie_projections::run_folder::{self, TRAIL};
use reverie_projections::{Run, RunDetail, runs_of, trail};
use serde::{Deserialize, Serialize};

use crate::daemon::Context;
use crate::files::cannot;

/// Where the Python edition kept a project's runs.
pub const LEGACY_ROOT: &str = "artifacts/agent-sessions";

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct RootFlags {
    /// Read runs from this folder, in place of the project's; repeatable
    #[arg(long = "root", value_name = "DIR", global = true)]
    pub roots: Vec<PathBuf>,
}

impl RootFlags {
    /// With whole paths, of folders that can be read.
    pub fn resolved(&self, cx: &Context) -> Result<Self> {
        Ok(Self { roots: self.roots.iter().map(|named| folder_of_runs(cx, named)).collect::<Result<_>>()? })
    }
}

/// The whole path of a folder that the caller names, if it can be read.
pub fn folder_of_runs(cx: &Context, named: &Path) -> Result<PathBuf> {
    let folder = cx.caller.cwd.join(named).canonicalize();
    folder.and_then(|folder| folder.read_dir().map(|_| folder)).map_err(cannot("read runs in", named))
}

/// The runs of each trail that has been read, for as long as its size and time stay the same.
#[derive(Default)]
pub struct TrailCache(Mutex<HashMap<PathBuf, (Stamp, Vec<Run>)>>);

type Stamp = (u64, SystemTime);

/// A project, which has runs in the log and in two folders; or one folder.
struct Root {
    name: String,
    is_project: bool,
    folders: Vec<PathBuf>,
}

pub struct Shelf<'a> {
    cx: &'a Context,
    roots: Vec<Root>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub run: Run,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    #[serde(skip)]
    root: usize,
    /// `None` for one in the log.
    #[serde(skip)]
    folder: Option<PathBuf>,
}

/// One run, whole.
pub struct Stored {
    pub detail: RunDetail,
    pub started: Started,
    pub events: Vec<Recorded>,
    pub folder: PathBuf,
    pub is_in_log: bool,
}

impl Stored {
    pub fn folded(&self) -> Folded {
        Folded::new(&self.events, self.detail.plan.as_ref(), &self.started.url)
    }
}

fn folder_of(id: &str) -> &str {
    id.rsplit_once('~').map_or(id, |(folder, _)| folder)
}

impl Root {
    fn of_project(project: &Path) -> Self {
        Self {
            name: project.display().to_string(),
            is_project: true,
            folders: vec![run_folder::root(project), project.join(LEGACY_ROOT)],
        }
    }
}

impl<'a> Shelf<'a> {
    pub fn of_project(cx: &'a Context) -> Self {
        Self { cx, roots: vec![Root::of_project(cx.project())] }
    }

    pub fn new(cx: &'a Context, flags: &RootFlags) -> Result<Self> {
        let root = |folder: PathBuf| {
            // A project's own folder goes with its log, which knows what is live and what is hidden.
            let project =
                folder.ancestors().nth(2).filter(|project| Root::of_project(project).folders.contains(&folder));
            let is_project = project.is_some_and(|project| run_folder::root(project) == folder);
            Root { name: project.unwrap_or(&folder).display().to_string(), is_project, folders: vec![folder] }
        };
        let roots: Vec<_> = flags.resolved(cx)?.roots.into_iter().map(root).collect();
        Ok(if roots.is_empty() { Self::of_project(cx) } else { Self { cx, roots } })
    }

    /// Each folder of runs, and whether it is one that the log writes to.
    pub fn folders(&self) -> Vec<(PathBuf, bool)> {
        let of_root = |root: &Root| {
            let is_logged = |folder: &PathBuf| *folder == run_folder::root(Path::new(&root.name));
            Vec::from_iter(root.folders.iter().map(|folder| (folder.clone(), is_logged(folder))))
        };
        self.roots.iter().flat_map(of_root).collect()
    }

    /// Root by root, then by folder name and number. Hidden ones are among them.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let mut all = Vec::new();
        for (at, root) in self.roots.iter().enumerate() {
            let logged = if root.is_project { self.cx.view(|views| views.runs(&root.name))? } else { Vec::new() };
            let mut known: HashSet<_> = logged.iter().map(|run| folder_of(&run.id).to_owned()).collect();
            let mut runs: Vec<_> =
                logged.into_iter().map(|run| Listed { run, hidden: false, root: at, folder: None }).collect();
            for parent in &root.folders {
                let names = fs::read_dir(parent)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter_map(|entry| entry.file_name().into_string().ok());
                let folders: Vec<_> =
                    names.filter(|name| known.insert(name.clone())).map(|name| parent.join(name)).collect();
                for (folder, found) in self.summaries(folders) {
                    runs.extend(found.into_iter().map(|run| Listed {
                        run,
                        hidden: false,
                        root: at,
                        folder: Some(folder.clone()),
                    }));
                }
            }
            let mut hidden: HashMap<_, _> =
                root.folders.iter().flat_map(|folder| trail::hidden_in(folder)).map(|id| (id, true)).collect();
            hidden.extend(self.cx.view(|views| views.hidden(&root.name))?);
            runs.iter_mut().for_each(|listed| listed.hidden = hidden.get(&listed.run.id) == Some(&true));
            runs.sort_by(|a, b| folder_of(&a.run.id).cmp(folder_of(&b.run.id)));
            all.append(&mut runs);
        }
        Ok(all)
    }

    /// The runs in each of these folders that has a trail.
    fn summaries(&self, folders: Vec<PathBuf>) -> Vec<(PathBuf, Vec<Run>)> {
        let (cache, offset) = (&self.cx.daemon.trails.0, self.cx.utc_offset());
        let summary = |folder: &PathBuf| {
            let file = folder.join(TRAIL).metadata().ok()?;
            let stamp = (file.len(), file.modified().ok()?);
            let cached = cache.lock().get(folder).filter(|(then, _)| *then == stamp).map(|(_, runs)| runs.clone());
            let runs = cached.or_else(|| {
                let mut events = trail::read(folder, offset).ok()?.events;
                let listed =
                    events.iter_mut().filter(|each| matches!(each.event, Event::Started(_) | Event::PlanLoaded(_)));
                listed.for_each(|each| Redactor::default().redact(&mut each.event));
                let runs: Vec<_> = runs_of(&events).into_iter().map(|detail| detail.run).collect();
                cache.lock().insert(folder.clone(), (stamp, runs.clone()));
                Some(runs)
            });
            Some((folder.clone(), runs?))
        };
        let share = folders.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from)).max(256);
        std::thread::scope(|scope| {
            let workers: Vec<_> = folders
                .chunks(share)
                .map(|share| scope.spawn(|| share.iter().filter_map(summary).collect::<Vec<_>>()))
                .collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("reading a trail does not panic")).collect()
        })
    }

    /// By its id, by the part before `~`, or by `last`.
    pub fn pick<'l>(&self, all: &'l [Listed], name: &str) -> Result<&'l Listed> {
        let last = self
            .roots
            .iter()
            .find(|root| root.is_project && name == "last")
            .map(|root| self.cx.view(|views| views.run(&root.name, name)));
        let last = last.transpose()?.flatten().map(|detail| detail.run.id);
        let found = match last.as_deref().unwrap_or(name) {
            "last" => all.iter().max_by_key(|listed| &listed.run.started),
            name => all
                .iter()
                .find(|listed| listed.run.id == name)
                .or_else(|| all.iter().rfind(|listed| folder_of(&listed.run.id) == name)),
        };
        found.ok_or_else(|| Error::refused(format!("there is no run {} here", quoted(name)), "reverie runs list"))
    }

    pub fn open(&self, name: &str) -> Result<Stored> {
        self.open_after(name, 0)
    }

    /// With only the events after `since`.
    pub fn open_after(&self, name: &str, since: u64) -> Result<Stored> {
        let cx = self.cx;
        for root in self.roots.iter().filter(|root| root.is_project) {
            let Some(detail) = cx.view(|views| views.run(&root.name, name))? else { continue };
            let session = cx.view(|views| views.session(&detail.stream))?.expect("a run has its session");
            let seqs = since.saturating_add(1).max(*detail.seqs.start())..=*detail.seqs.end();
            let events = cx.daemon.journal.read(&cx.view(|views| views.seqs_of(&detail.stream, seqs.clone()))?)?;
            return Ok(Stored { detail, folder: session.folder(), started: session.started, events, is_in_log: true });
        }
        let all = self.list()?;
        // A trail that cannot be read is not listed, and asking for it by name says why.
        let unreadable = || {
            let folders = self.roots.iter().flat_map(|root| &root.folders).map(|parent| parent.join(folder_of(name)));
            folders
                .filter(|folder| folder.join(TRAIL).is_file())
                .find_map(|folder| trail::read(&folder, 0).map_err(cannot("read", &folder.join(TRAIL))).err())
        };
        let Listed { run, folder, .. } = self.pick(&all, name).map_err(|unknown| unreadable().unwrap_or(unknown))?;
        let folder = folder.clone().expect("a run in the log was found there");
        let mut trail = trail::read(&folder, cx.utc_offset()).map_err(cannot("read", &folder))?;
        trail.events.iter_mut().for_each(|each| Redactor::default().redact(&mut each.event));
        let changed =
            || Error::failed(format!("{} changed while it was being read", folder.display()), "run this again");
        let (started, detail) = (
            trail.started().clone(),
            runs_of(&trail.events).into_iter().find(|each| each.run.id == run.id).ok_or_else(changed)?,
        );
        trail.events.retain(|each| detail.seqs.contains(&each.seq) && (since == 0 || each.seq > since));
        Ok(Stored { detail, started, events: trail.events, folder, is_in_log: false })
    }

    /// The events that hide these runs, or show them again.
    pub fn hiding(&self, runs: &[&Listed], hidden: bool) -> Vec<Event> {
        let mut by_root: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        runs.iter()
            .filter(|listed| listed.hidden != hidden)
            .for_each(|listed| by_root.entry(listed.root).or_default().push(listed.run.id.clone()));
        by_root
            .into_iter()
            .map(|(root, runs)| Hidden { root: self.roots[root].name.clone(), runs, hidden }.into())
            .collect()
    }
}
