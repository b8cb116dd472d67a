//! Which branch the work is on, and what has become of a branch.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use git2::{Commit, Repository};
use reverie_core::memory::Rename;
use serde::{Deserialize, Serialize};

use super::Checkout;

const HEADS: &str = "refs/heads/";
const TRUNKS: [&str; 7] = [
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "refs/heads/develop",
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BranchEnd {
    Merged,
    Deleted,
    MergedAndDeleted,
}

/// A line of a reflog. Reading the file is many times faster than having git2 parse each signature.
struct Logged<'a> {
    commit: &'a str,
    at_seconds: i64,
    message: &'a str,
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy_owned(fs::read(path).unwrap_or_default())
}

fn logged(reflog: &str) -> impl DoubleEndedIterator<Item = Logged<'_>> {
    reflog.lines().filter_map(|line| {
        let (fields, message) = line.split_once('\t')?;
        Some(Logged {
            commit: fields.split(' ').nth(1)?,
            at_seconds: fields.rsplit(' ').nth(1)?.parse().ok()?,
            message,
        })
    })
}

pub(super) fn current(repository: &Repository) -> String {
    let content = |file: &str| read(&repository.path().join(file)).trim().to_owned();
    let named_in = |file| Some(content(file).trim_start_matches("ref: ").strip_prefix(HEADS)?.to_owned());
    let bisected =
        || Some(content("BISECT_START")).filter(|name| repository.find_reference(&format!("{HEADS}{name}")).is_ok());
    // A rebase and a bisection detach HEAD, but the work is still that of the branch.
    let branch = ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"].into_iter().find_map(named_in);
    branch.or_else(bisected).unwrap_or_else(|| {
        // Named for where it was detached, so that a commit made there does not start a new memory.
        let (moves, head) = (content("logs/HEAD"), content("HEAD"));
        let began = logged(&moves).rfind(|line| line.message.starts_with("checkout: ")).or(logged(&moves).next());
        detached_at(began.map_or(head.as_str(), |line| line.commit))
    })
}

fn detached_at(commit: &str) -> String {
    format!("(detached at {commit:.7})")
}

fn gather_renames(folder: &Path, since: SystemTime, renames: &mut Vec<Rename>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(found) if found.is_dir() => gather_renames(&entry.path(), since, renames),
            Ok(found) if found.modified().is_ok_and(|modified| modified < since) => {}
            _ => renames.extend(logged(&read(&entry.path())).filter_map(|line| {
                let (from, to) =
                    line.message.strip_prefix("Branch: renamed refs/heads/")?.split_once(" to refs/heads/")?;
                Some(Rename { from: from.to_owned(), to: to.to_owned(), at_seconds: line.at_seconds })
            })),
        }
    }
}

impl Checkout {
    /// Oldest first, from the reflogs that have changed since then.
    pub fn renames(&self, since: SystemTime) -> Vec<Rename> {
        let mut renames = Vec::new();
        gather_renames(&self.repository.commondir().join("logs").join(HEADS), since, &mut renames);
        renames.extend(self.naming_of_detached(since));
        renames.sort_by_key(|rename| rename.at_seconds);
        renames
    }

    /// Making a branch on a detached HEAD gives that work a name.
    fn naming_of_detached(&self, since: SystemTime) -> Option<Rename> {
        let path = self.repository.path().join("logs/HEAD");
        let moves = path.metadata().ok()?.modified().is_ok_and(|modified| modified >= since).then(|| read(&path))?;
        let mut checkouts =
            logged(&moves).rev().filter_map(|line| Some((line.message.strip_prefix("checkout: moving from ")?, line)));
        let ((latest, named), (_, detached)) = (checkouts.next()?, checkouts.next()?);
        let to = latest.split_once(" to ").filter(|(from, _)| *from == named.commit)?.1;
        let reflog = read(&self.repository.commondir().join("logs").join(HEADS).join(to));
        let is_new = logged(&reflog).next().is_some_and(|first| {
            first.message == "branch: Created from HEAD"
                && first.at_seconds >= detached.at_seconds
                && first.commit == named.commit
        });
        is_new.then(|| Rename { from: detached_at(detached.commit), to: to.to_owned(), at_seconds: named.at_seconds })
    }

    pub(super) fn tip(&self, branch: &str) -> Option<Commit<'_>> {
        [HEADS, "refs/remotes/origin/"].iter().find_map(|prefix| self.commit_at(&format!("{prefix}{branch}")))
    }

    fn commit_at(&self, reference: &str) -> Option<Commit<'_>> {
        self.repository.find_reference(reference).ok()?.peel_to_commit().ok()
    }

    pub fn has_branch(&self, branch: &str) -> bool {
        self.branch == branch || self.tip(branch).is_some()
    }

    fn has_merged(&self, branch: &str) -> bool {
        let reflog = |reference: &str| read(&self.repository.commondir().join("logs").join(reference));
        if TRUNKS.iter().any(|trunk| trunk.strip_prefix(HEADS) == Some(branch)) {
            return false;
        }
        let merge = format!("merge {branch}:");
        let was_merged_here =
            || TRUNKS.iter().any(|trunk| logged(&reflog(trunk)).any(|line| line.message.starts_with(&merge)));
        let Some(tip) = self.tip(branch).map(|tip| tip.id()) else { return was_merged_here() };
        // A branch with no commit of its own is inside the trunk too, but has only just begun.
        let has_work = logged(&reflog(&format!("{HEADS}{branch}"))).any(|line| line.message.starts_with("commit"));
        let holds_tip =
            |trunk: Commit| trunk.id() == tip || self.repository.graph_descendant_of(trunk.id(), tip).unwrap_or(false);
        has_work && TRUNKS.iter().filter_map(|trunk| self.commit_at(trunk)).any(holds_tip)
    }

    /// `None` while work on the branch may go on in one of a repo's checkouts, or if there is none to ask.
    pub fn end_of(branch: &str, checkouts: &[Self]) -> Option<BranchEnd> {
        if checkouts.is_empty() || branch.starts_with('(') {
            return None;
        }
        let any = |test: fn(&Self, &str) -> bool| checkouts.iter().any(|checkout| test(checkout, branch));
        match (any(Self::has_merged), any(Self::has_branch)) {
            (true, true) => Some(BranchEnd::Merged),
            (true, false) => Some(BranchEnd::MergedAndDeleted),
            (false, false) => Some(BranchEnd::Deleted),
            (false, true) => None,
        }
    }
}
