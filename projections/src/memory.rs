//! Repos and their conclusions.

use std::collections::BTreeMap;

use reverie_core::event::{Event, Recorded, RepoEnabled};
use reverie_core::memory::{Conclusion, RepoId, State};
use serde::{Deserialize, Serialize};

use crate::table::{Table, key};
use crate::{Result, Views};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repo {
    pub id: RepoId,
    /// Every checkout it was seen in.
    pub git_dirs: Vec<String>,
    pub root_commit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub accepted: usize,
    /// Conclusions that wait for review, by branch.
    pub captured: BTreeMap<String, usize>,
}

pub(crate) fn fold(table: &mut Table, event: &Recorded) -> Result<()> {
    match &event.event {
        Event::RepoEnabled(enabled) => {
            let RepoEnabled { repo: id, git_dir, root_commit } = (**enabled).clone();
            let mut repo: Repo = table.get(&key(&["repo", &id]))?.unwrap_or_default();
            if !repo.git_dirs.contains(&git_dir) {
                repo.git_dirs.push(git_dir);
            }
            table.put(key(&["repo", &id]), &Repo { id, root_commit: root_commit.or(repo.root_commit), ..repo });
        }
        Event::Captured(captured) => put(table, &Conclusion::new(captured, event.seq))?,
        Event::Reviewed(reviewed) => {
            if let Some(mut conclusion) = table.get::<Conclusion>(&key(&["conclusion", &reviewed.conclusion]))? {
                count(table, &conclusion, -1)?;
                conclusion.fold(reviewed);
                put(table, &conclusion)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn put(table: &mut Table, conclusion: &Conclusion) -> Result<()> {
    table.put(key(&["conclusion", &conclusion.id]), conclusion);
    count(table, conclusion, 1)
}

fn count(table: &mut Table, conclusion: &Conclusion, change: isize) -> Result<()> {
    let key = key(&["counts", &conclusion.repo]);
    let mut counts: Counts = table.get(&key)?.unwrap_or_default();
    let count = match conclusion.state {
        State::Captured => counts.captured.entry(conclusion.branch.clone()).or_default(),
        State::Accepted => &mut counts.accepted,
        State::Rejected => return Ok(()),
    };
    *count = count.saturating_add_signed(change);
    counts.captured.retain(|_, count| *count > 0);
    table.put(key, &counts);
    Ok(())
}

impl Views {
    pub fn repos(&self) -> Result<Vec<Repo>> {
        self.table.scan(&key(&["repo"])).collect()
    }

    pub fn counts(&self, repo: &str) -> Result<Counts> {
        Ok(self.table.get(&key(&["counts", repo]))?.unwrap_or_default())
    }

    pub fn conclusion(&self, id: &str) -> Result<Option<Conclusion>> {
        self.table.get(&key(&["conclusion", id]))
    }

    /// Of every repo and state, oldest first.
    pub fn conclusions(&self) -> Result<Vec<Conclusion>> {
        let mut conclusions: Vec<Conclusion> = self.table.scan(&key(&["conclusion"])).collect::<Result<_>>()?;
        conclusions.sort_by_key(|conclusion| conclusion.seq);
        Ok(conclusions)
    }
}
