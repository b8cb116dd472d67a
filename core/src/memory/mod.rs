//! Repos and their conclusions, folded from the memory stream.

mod capture;
mod citation;
mod conclusion;
mod events;
mod merge;
pub mod reply;
mod repo;
mod wording;

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use capture::Outcome;
pub use citation::{Citation, Lines, Source};
pub use conclusion::{Conclusion, Standing, State, Trace, Viewpoint};
pub use events::*;
pub use merge::{Archive, Tally};
pub use repo::{Rename, Repo, Site, Witness, identify, remote_name};
pub use wording::{MAX_CONCLUSION_CHARS, Span, clean, differences};

use crate::event::{Event, Recorded};
use crate::text::{clip, quoted};
use crate::{Error, Result};

pub type RepoId = String;
pub type ConclusionId = String;

/// The id of a repo or a conclusion, from a random number or a digest.
pub fn id_from(number: u128) -> String {
    format!("{:012x}", number as u64 >> 16)
}

/// Of one repo's conclusions.
#[derive(Debug, Default, serde::Serialize)]
pub struct Counts {
    pub accepted: usize,
    pub awaiting_review: usize,
    pub captured_on_branch: usize,
    pub unconfirmed: usize,
}

/// Conclusions are named by their place in `conclusions`, which holds until something is erased and all is folded again.
#[derive(Debug, Default, PartialEq)]
pub struct Memory {
    pub repos: Vec<Repo>,
    /// Oldest first.
    pub conclusions: Vec<Conclusion>,
    /// Each conclusion as it arrives, and again when its words or files change. An index follows this.
    pub rewordings: Vec<usize>,
    /// The ZIP files that were written or read.
    pub archives: BTreeSet<String>,
    by_id: HashMap<ConclusionId, usize>,
    /// By every wording that each has had.
    by_gist: HashMap<u128, Vec<usize>>,
    /// All revisions, by the conclusion that they go back to.
    revisions: HashMap<usize, Vec<usize>>,
    /// By the id of each repeat, which is that of the capture if an import made it.
    repeats: HashMap<u128, usize>,
    /// The ids of imported events that were reconciled and not applied.
    seen: HashSet<u128>,
    forgotten: HashSet<ConclusionId>,
}

impl Memory {
    /// Memory is off in a repo that it has never heard of, and in one where nobody has decided.
    pub fn is_on(&self, repo: Option<usize>) -> bool {
        repo.is_some_and(|at| self.repos[at].enabled == Some(true))
    }

    /// An event about a conclusion that was erased or lost changes nothing.
    pub fn fold(&mut self, recorded: &Recorded) {
        match &recorded.event {
            Event::Repo(news) => self.repo_entry(&news.id).learn(news),
            Event::Enabled(enabled) => self.repo_entry(&enabled.repo).enabled = Some(true),
            Event::Disabled(disabled) => self.repo_entry(&disabled.repo).enabled = Some(false),
            Event::Captured(captured) if !self.by_id.contains_key(&captured.conclusion) => {
                self.add(captured, recorded.time_ms);
            }
            Event::Reconciled(reconciled) => self.seen.extend(merge::seen_ids(reconciled)),
            Event::Forgotten(forgotten) => {
                self.forgotten.extend(forgotten.conclusions.iter().chain(&forgotten.repeats).cloned())
            }
            Event::Exported(exported) => drop(self.archives.insert(exported.path.clone())),
            Event::Imported(imported) => drop(self.archives.insert(imported.path.clone())),
            _ => {}
        }
        let Some(&at) = recorded.event.conclusion().and_then(|id| self.by_id.get(id)) else { return };
        self.conclusions[at].fold(recorded);
        if let Event::Repeated(_) = recorded.event {
            self.repeats.insert(recorded.id, at);
        }
        match &recorded.event {
            Event::Moved(_) => {}
            Event::Reviewed(reviewed) if reviewed.decision != Decision::Undo => {}
            _ => self.reworded(at),
        }
        self.elect(at);
    }

    fn repo_entry(&mut self, id: &str) -> &mut Repo {
        let at = self.repo(id).unwrap_or_else(|| {
            self.repos.push(Repo { id: id.to_owned(), ..Repo::default() });
            self.repos.len() - 1
        });
        &mut self.repos[at]
    }

    fn add(&mut self, captured: &Captured, time_ms: i64) {
        self.repo_entry(&captured.repo);
        let (at, repo) = (self.conclusions.len(), self.repo(&captured.repo).expect("just entered"));
        let revises = captured.revises.as_ref().and_then(|id| self.by_id.get(id)).copied();
        self.conclusions.push(Conclusion::new(captured, repo, revises, time_ms));
        self.by_id.insert(captured.conclusion.clone(), at);
        if revises.is_some() {
            self.revisions.entry(self.original(at)).or_default().push(at);
        }
    }

    fn reworded(&mut self, at: usize) {
        self.rewordings.push(at);
        let alike = self.by_gist.entry(wording::gist(&self.conclusions[at].now.text)).or_default();
        if !alike.contains(&at) {
            alike.push(at);
        }
    }

    /// Settles which of a conclusion and its revisions is the one that counts.
    fn elect(&mut self, at: usize) {
        let family = self.family(at);
        let accepted_at = |member: &usize| self.conclusions[*member].now.accepted_at;
        let current = family.iter().copied().filter(|member| accepted_at(member).is_some()).max_by_key(accepted_at);
        let replaced: HashSet<_> = current.into_iter().flat_map(|current| self.lineage(current)).collect();
        for member in family {
            let conclusion = &mut self.conclusions[member];
            let gives_way = conclusion.now.accepted_at.is_some() || replaced.contains(&member);
            conclusion.superseded_by = current.filter(|current| gives_way && *current != member);
        }
    }

    /// The conclusion, the one that it revises, and so on.
    fn lineage(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.conclusions[*at].revises)
    }

    /// The conclusion that it goes back to through any revisions.
    pub fn original(&self, at: usize) -> usize {
        self.lineage(at).last().unwrap_or(at)
    }

    /// The original and all of its revisions, oldest first.
    pub fn family(&self, at: usize) -> Vec<usize> {
        let original = self.original(at);
        [original].into_iter().chain(self.revisions.get(&original).into_iter().flatten().copied()).collect()
    }

    pub fn repo(&self, id: &str) -> Option<usize> {
        self.repos.iter().position(|repo| repo.id == id)
    }

    pub fn find(&self, id: &str) -> Result<usize> {
        let id = id.trim().to_lowercase();
        self.by_id.get(&id).copied().ok_or_else(|| {
            let was = if self.forgotten.contains(&id) { ": it was forgotten" } else { "" };
            let message = format!("there is no conclusion {}{was}", quoted(&clip(&id, 60)));
            Error::refused(message, "reverie recall (or: reverie review --list)")
        })
    }

    /// The revision that has replaced it, or else itself.
    pub fn current(&self, at: usize) -> usize {
        self.conclusions[at].superseded_by.unwrap_or(at)
    }

    /// What a candidate would replace if it were accepted, or what an accepted revision did replace.
    pub fn predecessor(&self, at: usize) -> Option<usize> {
        let revised = self.conclusions[at].revises?;
        Some(Some(self.current(revised)).filter(|current| *current != at).unwrap_or(revised))
    }

    /// The revisions of it that wait for review.
    pub fn proposals(&self, at: usize) -> impl Iterator<Item = usize> {
        let is_proposal =
            move |member: &usize| self.conclusions[*member].is_candidate() && self.predecessor(*member) == Some(at);
        self.family(at).into_iter().filter(is_proposal)
    }

    /// Oldest first. A repo in which memory is off is served nothing.
    pub fn served_at(&self, view: Viewpoint) -> Vec<usize> {
        if view.repo.is_some_and(|repo| self.repos[repo].enabled == Some(false)) {
            return vec![];
        }
        self.select(|conclusion| conclusion.is_served_at(view))
    }

    /// What a claim of this repo may repeat or contradict.
    pub fn neighbours(&self, repo: usize) -> Vec<usize> {
        self.select(|conclusion| conclusion.bears_on(Some(repo)) && conclusion.now.state != State::Retired)
    }

    pub fn counts(&self, view: Viewpoint) -> Counts {
        let mut counts = Counts::default();
        for conclusion in self.conclusions.iter().filter(|conclusion| Some(conclusion.repo) == view.repo) {
            let is_candidate = conclusion.is_candidate();
            counts.accepted += usize::from(conclusion.is_live() && !is_candidate);
            counts.awaiting_review += usize::from(is_candidate);
            counts.captured_on_branch += usize::from(is_candidate && conclusion.is_on(view.branch));
            counts.unconfirmed += usize::from(conclusion.needs_confirming());
        }
        counts
    }

    pub fn select(&self, test: impl Fn(&Conclusion) -> bool) -> Vec<usize> {
        (0..self.conclusions.len()).filter(|at| test(&self.conclusions[*at])).collect()
    }

    /// Every wording of the claim, and every other conclusion of its repo that has had one of them.
    pub fn forgotten_with(&self, at: usize) -> Vec<usize> {
        let (own, conclusion) = (self.wordings_of(at), &self.conclusions[at]);
        let alike = self.sharing_words_with(&own).filter(|twin| self.conclusions[*twin].repo == conclusion.repo);
        let others =
            alike.filter(|twin| self.original(*twin) != self.original(at)).flat_map(|twin| self.wordings_of(twin));
        BTreeSet::from_iter(own.iter().copied().chain(others)).into_iter().collect()
    }

    /// A revision that was never accepted is not yet a wording of the original.
    fn wordings_of(&self, at: usize) -> Vec<usize> {
        let (conclusion, mut family) = (&self.conclusions[at], self.family(at));
        if conclusion.now.accepted_at.is_none() && conclusion.superseded_by.is_none() {
            family.retain(|member| self.lineage(*member).any(|earlier| earlier == at));
        }
        family
    }

    pub fn sharing_words_with(&self, conclusions: &[usize]) -> impl Iterator<Item = usize> {
        let alike = self.by_gist.values().filter(|alike| alike.iter().any(|at| conclusions.contains(at)));
        alike.flatten().copied().filter(|at| !conclusions.contains(at))
    }

    pub fn forget(&self, conclusions: &[usize]) -> Forgotten {
        let repeats =
            self.repeats.iter().filter(|(_, at)| conclusions.contains(at)).map(|(id, _)| format!("{id:032x}"));
        Forgotten {
            conclusions: conclusions.iter().map(|at| self.conclusions[*at].id.clone()).collect(),
            repeats: repeats.collect(),
        }
    }

    /// The sequence numbers of these conclusions' events, ascending.
    pub fn seqs_of(&self, conclusions: &[usize]) -> Vec<u64> {
        let mut seqs: Vec<_> =
            conclusions.iter().flat_map(|at| &self.conclusions[*at].events).map(|trace| trace.seq).collect();
        seqs.sort_unstable();
        seqs
    }

    /// Takes a repo's candidates along with their branch. `renames` are in the order that they happened.
    pub fn follow(&self, repo: usize, renames: &[Rename], now_ms: i64) -> Vec<Event> {
        let mut moves = Vec::new();
        for conclusion in self.conclusions.iter().filter(|each| each.repo == repo && each.now.state == State::Captured)
        {
            for (from, since_ms) in &conclusion.branches {
                // A time that is still to come was read before the clock was set back, and so before these renames.
                let later = renames.iter().filter(|rename| since_ms / 1000 <= rename.at_seconds || *since_ms > now_ms);
                let to = later.fold(from, |name, rename| if rename.from == *name { &rename.to } else { name });
                if to != from {
                    moves.push(Moved { conclusion: conclusion.id.clone(), from: from.clone(), to: to.clone() }.into());
                }
            }
        }
        moves
    }
}
