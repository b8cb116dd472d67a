//! Following a file through the renames that git sees.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use git2::{Commit, Delta, Diff, DiffFindOptions, DiffOptions, Oid};
use parking_lot::Mutex;
use reverie_core::memory::Citation;

use super::Checkout;

/// How far back a file that is gone is looked for, besides the commit at which it was cited.
const MAX_COMMITS: usize = 500;
const MAX_REMEMBERED: usize = 10_000;

/// HEAD, and the commit and path of a citation.
type Question = (Oid, Option<String>, String);

/// History never changes, and walking it is the one slow part of a recall.
static FOLLOWED: LazyLock<Mutex<HashMap<Question, Option<String>>>> = LazyLock::new(Mutex::default);

/// Each old path, with its new one.
fn renames_in(diff: Result<Diff, git2::Error>) -> HashMap<String, String> {
    let Ok(mut diff) = diff else { return HashMap::new() };
    let _ = diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true)));
    let text = |path: Option<&Path>| Some(path?.to_str()?.to_owned());
    let renamed = diff.deltas().filter(|delta| delta.status() == Delta::Renamed);
    renamed.filter_map(|delta| text(delta.old_file().path()).zip(text(delta.new_file().path()))).collect()
}

fn has(commit: &Commit, path: &str) -> bool {
    commit.tree().is_ok_and(|tree| tree.get_path(Path::new(path)).is_ok())
}

impl Checkout {
    /// The present name of a cited file that is no longer where it was.
    pub(super) fn renamed(&self, citation: &Citation) -> Option<String> {
        let head = self.head()?;
        let question = (head.id(), citation.commit.clone(), citation.path.clone());
        let remembered = FOLLOWED.lock().get(&question).cloned();
        let committed = remembered.unwrap_or_else(|| {
            let answer = self
                .through_history(&citation.path)
                .or_else(|| self.between(&self.cited_commit(citation)?, &head, &citation.path));
            let mut followed = FOLLOWED.lock();
            if followed.len() >= MAX_REMEMBERED {
                followed.clear();
            }
            followed.insert(question, answer.clone());
            answer
        })?;
        if self.root.join(&committed).exists() {
            return Some(committed);
        }
        let uncommitted = self.seen.renames.get_or_init(|| {
            let mut options = DiffOptions::new();
            options.include_untracked(true).recurse_untracked_dirs(true);
            renames_in(self.repository.diff_tree_to_workdir_with_index(head.tree().ok().as_ref(), Some(&mut options)))
        });
        uncommitted.get(&committed).cloned()
    }

    pub(super) fn cited_commit(&self, citation: &Citation) -> Option<Commit<'_>> {
        self.repository.find_commit(citation.commit.as_ref()?.parse().ok()?).ok()
    }

    /// A commit at a time, so that a file which was renamed and later rewritten is still followed.
    fn through_history(&self, path: &str) -> Option<String> {
        let mut lacking = Vec::new();
        let mut older = self.history().take(MAX_COMMITS).find_map(|commit| match has(&commit, path) {
            true => Some(commit),
            false => {
                lacking.push(commit);
                None
            }
        })?;
        let mut path = path.to_owned();
        for newer in lacking.into_iter().rev() {
            if !has(&newer, &path) {
                path = self.between(&older, &newer, &path)?;
            }
            older = newer;
        }
        Some(path)
    }

    fn between(&self, old: &Commit, new: &Commit, path: &str) -> Option<String> {
        let (old_tree, new_tree) = (old.tree().ok().filter(|_| has(old, path))?, new.tree().ok()?);
        renames_in(self.repository.diff_tree_to_tree(Some(&old_tree), Some(&new_tree), None)).remove(path)
    }
}
