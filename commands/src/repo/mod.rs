//! The git checkout that a command runs in, and the evidence of which repo it is.

mod branches;
mod code;
mod named;
mod renamed;

use std::cell::OnceCell;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub use branches::BranchEnd;
pub use code::Excerpt;
use git2::{Commit, Oid, Repository};
pub use named::Finder;
use reverie_core::memory::{Site, Witness, remote_name};
use reverie_core::{Error, Result};

/// A clone of a clone is still the repo.
const MAX_CLONE_HOPS: usize = 4;

/// It remembers what it has read, so it lasts for one request.
pub struct Checkout {
    repository: Repository,
    pub root: PathBuf,
    pub branch: String,
    site: Site,
    remotes: OnceCell<Vec<String>>,
    seen: code::Seen,
}

fn git_dir_of(repository: &Repository) -> String {
    let shared = repository.commondir();
    shared.canonicalize().unwrap_or(shared.to_owned()).display().to_string()
}

/// An inode alone is soon used again.
fn marker_of(git_dir: &str) -> Option<String> {
    let folder = Path::new(git_dir).metadata().ok()?;
    Some(format!("{}@{}", folder.ino(), folder.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()))
}

/// The address of `origin`, or of the only remote.
fn origin_of(repository: &Repository) -> Option<String> {
    let only = || {
        let names = repository.remotes().ok().filter(|names| names.len() == 1)?;
        repository.find_remote(names.iter().next()?.ok()?).ok()
    };
    Some(repository.find_remote("origin").ok().or_else(only)?.url().ok()?.to_owned())
}

impl Checkout {
    pub fn require(cwd: &Path) -> Result<Self> {
        let root = cwd.ancestors().find(|folder| folder.join(".git").exists()).ok_or_else(|| {
            let message = format!("memory belongs to a git repo, and {} is not in one", cwd.display());
            Error::refused(message, "git init && reverie enable")
        })?;
        let unusable =
            |why: &str| Error::failed(format!("cannot use the repo at {}: {why}", root.display()), "git status");
        Self::of(Repository::open(root).map_err(|error| unusable(error.message()))?)
            .ok_or_else(|| unusable("it is bare"))
    }

    pub fn around(cwd: &Path) -> Option<Self> {
        Self::require(cwd).ok()
    }

    fn of(repository: Repository) -> Option<Self> {
        let (root, git_dir) = (repository.workdir()?.components().collect(), git_dir_of(&repository));
        let (branch, site) = (branches::current(&repository), Site { marker: marker_of(&git_dir), git_dir });
        Some(Self { repository, root, branch, site, remotes: OnceCell::new(), seen: code::Seen::default() })
    }

    /// Every working tree of these places that is still there.
    pub fn all_at(sites: &[Site]) -> Vec<Self> {
        let mut repositories = Vec::new();
        for main in sites.iter().filter(|site| stands(site)).filter_map(|site| Repository::open(&site.git_dir).ok()) {
            let names = main.worktrees().ok();
            let linked = names.iter().flat_map(|names| names.iter().flatten());
            let linked: Vec<_> = linked
                .filter_map(|name| Repository::open_from_worktree(&main.find_worktree(name).ok()?).ok())
                .collect();
            repositories.extend([main].into_iter().chain(linked));
        }
        repositories.into_iter().filter_map(Self::of).collect()
    }

    pub fn name(&self) -> String {
        let git_dir = self.site.git_dir.trim_end_matches("/.git").trim_end_matches(".git");
        git_dir.rsplit('/').next().unwrap_or_default().to_owned()
    }

    fn head(&self) -> Option<Commit<'_>> {
        self.repository.head().ok()?.peel_to_commit().ok()
    }

    /// HEAD, its first parent, and so on.
    fn history(&self) -> impl Iterator<Item = Commit<'_>> {
        std::iter::successors(self.head(), |commit| commit.parent(0).ok())
    }

    /// Walks the whole history, so it is asked for once and recorded.
    pub fn root_commit(&self) -> Option<String> {
        self.history().last().map(|root| root.id().to_string())
    }
}

/// A site that another machine reported has no marker, and may be anything here.
fn stands(site: &Site) -> bool {
    Path::new(&site.git_dir).is_dir() && marker_of(&site.git_dir) == site.marker
}

impl Witness for Checkout {
    fn site(&self) -> &Site {
        &self.site
    }

    fn remotes(&self) -> &[String] {
        self.remotes.get_or_init(|| {
            let (mut remotes, mut base, mut address) = (Vec::new(), self.root.clone(), origin_of(&self.repository));
            while let Some(origin) = address.take().filter(|_| remotes.len() < MAX_CLONE_HOPS) {
                if let Some(hosted) = remote_name(&origin) {
                    remotes.push(hosted);
                    break;
                }
                base = base.join(origin.trim_start_matches("file://"));
                match Repository::open(&base) {
                    Ok(local) => {
                        remotes.push(git_dir_of(&local));
                        address = origin_of(&local);
                    }
                    Err(_) => remotes.push(base.display().to_string()),
                }
            }
            remotes
        })
    }

    fn has_commit(&self, id: &str) -> bool {
        let exists = |full: Oid| self.repository.odb().is_ok_and(|odb| odb.exists_prefix(full, id.len()).is_ok());
        format!("{id:0<40}").parse().is_ok_and(exists)
    }

    fn fetches_from(&self, remote: &str) -> bool {
        let is_it = |name: &str| {
            self.repository
                .find_remote(name)
                .is_ok_and(|found| found.url().ok().and_then(remote_name).as_deref() == Some(remote))
        };
        self.repository.remotes().is_ok_and(|names| names.iter().flatten().any(is_it))
    }

    fn remotes_at(&self, site: &Site) -> Option<Vec<String>> {
        stands(site)
            .then(|| Some(Self::of(Repository::open(&site.git_dir).ok()?)?.remotes().to_vec()))
            .map(Option::unwrap_or_default)
    }
}
