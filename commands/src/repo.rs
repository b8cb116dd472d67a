//! The git checkout that a command runs in, and which known repo it is.

use std::fs;
use std::path::{Path, PathBuf};

use git2::{Oid, Repository};
use reverie_core::memory::Citation;
use reverie_core::{Error, Result};
use reverie_projections::Repo;

use crate::files;

const MAX_CITED_BYTES: u64 = 8 << 20;
const DETACHED: &str = "(detached)";

pub struct Checkout {
    repository: Repository,
    pub root: PathBuf,
    pub branch: String,
}

impl Checkout {
    pub fn around(cwd: &Path) -> Option<Self> {
        let repository = Repository::open(cwd.ancestors().find(|folder| folder.join(".git").exists())?).ok()?;
        let root = repository.workdir()?.components().collect();
        // During a rebase HEAD is detached, but the work is still that of the branch being rebased.
        let named_in = |file: &str| {
            let content = fs::read_to_string(repository.path().join(file)).ok()?;
            Some(content.trim().trim_start_matches("ref: ").strip_prefix("refs/heads/")?.to_owned())
        };
        let branch = ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"].into_iter().find_map(named_in);
        Some(Self { branch: branch.unwrap_or(DETACHED.to_owned()), repository, root })
    }

    pub fn require(cwd: &Path) -> Result<Self> {
        let message = || format!("memory belongs to a git repo, and {} is not in one", cwd.display());
        Self::around(cwd).ok_or_else(|| Error::refused(message(), "git init && reverie enable"))
    }

    pub fn git_dir(&self) -> String {
        let shared = self.repository.commondir();
        shared.canonicalize().unwrap_or(shared.to_owned()).display().to_string()
    }

    /// Walks the whole history, so it is asked for once and recorded.
    pub fn root_commit(&self) -> Option<String> {
        let head = self.repository.head().ok()?.peel_to_commit().ok()?;
        std::iter::successors(Some(head), |commit| commit.parent(0).ok()).last().map(|root| root.id().to_string())
    }

    /// A repo is known by its first commit, or by its place for as long as it has none.
    pub fn identify(&self, known: Vec<Repo>) -> Option<Repo> {
        let git_dir = self.git_dir();
        let has_commit =
            |id: &str| id.parse::<Oid>().is_ok_and(|id| self.repository.odb().is_ok_and(|odb| odb.exists(id)));
        let (here, elsewhere): (Vec<_>, Vec<_>) = known.into_iter().partition(|repo| repo.git_dirs.contains(&git_dir));
        let same_place = here.into_iter().find(|repo| repo.root_commit.as_deref().is_none_or(has_commit));
        same_place.or_else(|| elsewhere.into_iter().find(|repo| repo.root_commit.as_deref().is_some_and(has_commit)))
    }

    /// Fingerprints `PATH[:LINES]`, where the path is relative to `cwd`.
    pub fn cite(&self, cwd: &Path, argument: &str) -> Result<Citation> {
        let (typed, lines) = Citation::split(argument);
        let path = cwd.join(typed).canonicalize().map_err(files::cannot("cite", Path::new(typed)))?;
        let outside = |_| Error::refused(format!("{typed} is outside the repo"), "cite a file of this repo");
        let relative = path.strip_prefix(&self.root).map_err(outside)?.display().to_string();
        Citation::new(relative, lines, &files::read_text(&path, MAX_CITED_BYTES)?)
    }

    pub fn staleness(&self, citation: &Citation) -> Option<String> {
        citation.staleness(files::read_text(&self.root.join(&citation.path), MAX_CITED_BYTES).ok().as_deref())
    }
}
