//! Taking in the memory of another machine, or of an earlier day.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::conclusion::is_decision;
use super::repo::share;
use super::wording::gist;
use super::{Citation, Conclusion, ConclusionId, MAX_CONCLUSION_CHARS, Memory, Reconciled, Repo, RepoId, State};
use crate::event::{Entry, Event, Recorded};
use crate::redact::mask_in_prose;
use crate::text::{Texts, clip, digest, quoted};

/// Other programs set no limit on a conclusion, and one long one should not bar all the rest.
const MAX_IMPORTED_BYTES: usize = 16 * MAX_CONCLUSION_CHARS;

/// What an export holds.
#[derive(Debug, Default, PartialEq)]
pub struct Archive {
    pub repos: Vec<Repo>,
    /// Events about conclusions, oldest first.
    pub entries: Vec<Entry>,
}

/// How many of an archive's conclusions met each fate.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub added: usize,
    /// Those of the added that wait for review.
    pub candidates: usize,
    /// Those of the added that are served in every repo.
    pub global: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub conflicts: usize,
    pub forgotten: usize,
}

pub(super) fn seen_ids(reconciled: &Reconciled) -> impl Iterator<Item = u128> {
    reconciled.seen.iter().filter_map(|id| u128::from_str_radix(id, 16).ok())
}

fn is_id(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Archive {
    /// Says why, if it holds something that could not have been recorded here.
    pub fn check(&self) -> Result<(), String> {
        if !self.repos.iter().all(|repo| is_id(&repo.id)) {
            return Err("a repo has no valid id".to_owned());
        }
        let repos: HashSet<_> = self.repos.iter().map(|repo| &repo.id).collect();
        let (mut captured, mut ids) = (HashSet::new(), HashSet::new());
        let is_text = |text: &str| !text.trim().is_empty() && text.len() <= MAX_IMPORTED_BYTES;
        for (Entry { id, event, .. }, number) in self.entries.iter().zip(1..) {
            let is_sound = match event {
                Event::Captured(new) => {
                    (is_id(&new.conclusion) && is_text(&new.text) && repos.contains(&new.repo))
                        && new.files.iter().all(Citation::is_sound)
                        && captured.insert(&new.conclusion)
                }
                Event::Repeated(repeated) => repeated.files.iter().all(Citation::is_sound),
                Event::Edited(edited) => is_text(&edited.text),
                _ => true,
            };
            if !(is_sound && ids.insert(id) && event.conclusion().is_some_and(|id| captured.contains(id))) {
                return Err(format!("event {number}, of kind {}, is not a valid part of a memory", event.kind().0));
            }
        }
        Ok(())
    }

    pub fn conclusions(&self) -> impl Iterator<Item = &ConclusionId> {
        self.entries
            .iter()
            .filter(|entry| matches!(entry.event, Event::Captured(_)))
            .filter_map(|entry| entry.event.conclusion())
    }

    /// Whether it has one of these conclusions, or one of these texts under any id.
    pub fn holds(&self, ids: &[ConclusionId], texts: &[String]) -> bool {
        let (memory, gists) = (self.folded(), texts.iter().map(|text| gist(text)));
        ids.iter().any(|id| memory.by_id.contains_key(id))
            || gists.into_iter().any(|gist| memory.by_gist.contains_key(&gist))
    }

    fn folded(&self) -> Memory {
        let mut memory = Memory::default();
        for (Entry { id, time_ms, event }, seq) in self.entries.iter().cloned().zip(1..) {
            memory.fold(&Recorded { seq, id, time_ms, stream: String::new(), event });
        }
        memory
    }
}

/// What is done with one of an archive's conclusions.
enum Fate {
    Drop,
    /// Its new events are appended, as those of the conclusion with this id.
    Append(ConclusionId),
    /// Both sides have decided since they parted, so its decisions are noted and not applied.
    Reconcile(Reconciled),
}

impl Memory {
    /// The repos of an export: all as they are, or one as a teammate may have it.
    pub fn repos_to_export(&self, only: Option<usize>) -> Vec<Repo> {
        only.map_or_else(|| self.repos.clone(), |repo| vec![self.repos[repo].portable()])
    }

    /// Which repo here an archive's repo is. `is_clone` asks whether a known repo's checkouts are clones of the other.
    fn counterpart(
        &self,
        theirs: &Repo,
        here: Option<usize>,
        is_clone: &impl Fn(&Repo, &Repo) -> bool,
    ) -> Option<usize> {
        let same_history = |ours: &Repo| {
            let are_hosted = [ours, theirs].iter().all(|repo| repo.hosted_remotes().next().is_some());
            (share(&ours.commits, &theirs.commits) && !are_hosted) || is_clone(ours, theirs)
        };
        let same_place = |ours: &Repo| {
            ours.sites.iter().any(|site| theirs.sites.iter().any(|other| other.git_dir == site.git_dir))
                && (theirs.commits.is_empty()
                    || theirs.sites.iter().all(|site| site.marker.is_none())
                    || same_history(ours))
        };
        let tests: [&dyn Fn(&Repo) -> bool; 4] =
            [&|ours| ours.id == theirs.id, &|ours| share(&ours.remotes, &theirs.remotes), &same_place, &same_history];
        tests.into_iter().find_map(|test| here.into_iter().chain(0..self.repos.len()).find(|at| test(&self.repos[*at])))
    }

    /// The events to append so that this memory has all that the archive has, and none of it twice.
    pub fn merge(
        &self,
        mut archive: Archive,
        here: Option<usize>,
        is_clone: impl Fn(&Repo, &Repo) -> bool,
        now_ms: i64,
    ) -> (Vec<Entry>, Tally) {
        archive.entries.iter_mut().for_each(|entry| entry.event.each_text(&mut |text| *text = mask_in_prose(text)));
        let mut merged = Vec::new();
        let fresh = |event: Event| {
            let id = digest(format!("{now_ms} {}", serde_json::to_string(&event).expect("an event serializes")));
            Entry { id, time_ms: now_ms, event }
        };
        let mut repo_ids: HashMap<RepoId, RepoId> = HashMap::new();
        for theirs in &archive.repos {
            let unknown = Repo { id: theirs.id.clone(), ..Repo::default() };
            let ours = self.counterpart(theirs, here, &is_clone).map_or(&unknown, |at| &self.repos[at]);
            merged.extend(ours.news(theirs).map(|news| fresh(news.into())));
            repo_ids.insert(theirs.id.clone(), ours.id.clone());
        }

        let (other, mut tally) = (archive.folded(), Tally::default());
        let mut fates: Vec<Fate> = Vec::new();
        for theirs in &other.conclusions {
            let repo = self.repo(&repo_ids[&other.repos[theirs.repo].id]);
            let revised = theirs.revises.map(|at| &fates[at]);
            let was_forgotten = [theirs.id.clone(), format!("{:032x}", theirs.events[0].id)]
                .iter()
                .any(|id| self.forgotten.contains(id));
            fates.push(if was_forgotten || matches!(revised, Some(Fate::Drop)) {
                tally.forgotten += 1;
                Fate::Drop
            } else if let Some(ours) = self.same_as(theirs, &other, repo) {
                self.meet(ours, theirs, &other, &mut tally)
            } else {
                tally.added += 1;
                tally.global += usize::from(theirs.is_served_at(Default::default()));
                tally.candidates += usize::from(theirs.is_candidate());
                Fate::Append(theirs.id.clone())
            });
        }

        let known: HashSet<_> = self.conclusions.iter().flat_map(|each| &each.events).map(|trace| trace.id).collect();
        let id_here = |id: &ConclusionId| match &fates[*other.by_id.get(id)?] {
            Fate::Append(id) | Fate::Reconcile(Reconciled { conclusion: id, .. }) => Some(id.clone()),
            Fate::Drop => None,
        };
        for mut entry in
            archive.entries.into_iter().filter(|entry| !known.contains(&entry.id) && !self.seen.contains(&entry.id))
        {
            let their_id = entry.event.conclusion().expect("the archive was checked").clone();
            let is_noted = matches!(fates[other.by_id[&their_id]], Fate::Reconcile(_)) && is_decision(&entry.event);
            let Some(id) = id_here(&their_id).filter(|_| !is_noted) else { continue };
            match &mut entry.event {
                Event::Captured(twin) if self.by_id.contains_key(&id) => {
                    entry.event = twin.clone().into_repeat_of(&id).into()
                }
                Event::Captured(captured) => {
                    captured.repo = repo_ids[&captured.repo].clone();
                    captured.revises = captured.revises.as_ref().and_then(id_here);
                }
                event => event.set_conclusion(id),
            }
            merged.push(entry);
        }
        merged.extend(fates.into_iter().filter_map(|fate| match fate {
            Fate::Reconcile(reconciled) => Some(fresh(reconciled.into())),
            _ => None,
        }));
        (merged, tally)
    }

    /// The conclusion here that is theirs: by its id, or because both sides captured the same words.
    fn same_as(&self, theirs: &Conclusion, other: &Memory, repo: Option<usize>) -> Option<&Conclusion> {
        let by_words = || {
            let alike = self.by_gist.get(&gist(&theirs.now.text))?.iter().copied();
            // One that the archive has under its own id is, to the archive, a different conclusion.
            let mut alike = alike.filter(|at| !other.by_id.contains_key(&self.conclusions[*at].id));
            let is_original = theirs.revises.is_none();
            alike.find(|at| {
                Some(self.conclusions[*at].repo) == repo && is_original && self.conclusions[*at].revises.is_none()
            })
        };
        let by_capture = || self.repeats.get(&theirs.events[0].id).copied();
        self.by_id.get(&theirs.id).copied().or_else(by_capture).or_else(by_words).map(|at| &self.conclusions[at])
    }

    fn meet(&self, ours: &Conclusion, theirs: &Conclusion, other: &Memory, tally: &mut Tally) -> Fate {
        let has = |conclusion: &Conclusion, memory: &Memory, id: u128| {
            conclusion.events.iter().any(|trace| trace.id == id) || memory.seen.contains(&id)
        };
        let new: Vec<_> = theirs.events.iter().filter(|trace| !has(ours, self, trace.id)).collect();
        let seen: Vec<_> = new.iter().filter(|trace| trace.decides).map(|trace| format!("{:032x}", trace.id)).collect();
        let we_went_on = ours.events.iter().any(|trace| trace.decides && !has(theirs, other, trace.id));
        let (now, instead) = (&ours.now, &theirs.now);
        let agree = (now.state, now.global) == (instead.state, instead.global)
            && (now.state != State::Accepted || gist(&now.text) == gist(&instead.text));
        let parted = we_went_on && !seen.is_empty();
        *match (parted && !agree, new.is_empty()) {
            (true, _) => &mut tally.conflicts,
            (_, true) => &mut tally.unchanged,
            _ => &mut tally.updated,
        } += 1;
        if !parted {
            return Fate::Append(ours.id.clone());
        }
        let conflict = (!agree).then(|| {
            let wording = if now.text == instead.text {
                String::new()
            } else {
                format!(" as {}", quoted(&clip(&instead.text, 300)))
            };
            let reach = |global| if global { " for every repo" } else { "" };
            format!(
                "{}{} here, but {}{}{wording} in an import",
                now.state,
                reach(now.global),
                instead.state,
                reach(instead.global)
            )
        });
        Fate::Reconcile(Reconciled { conclusion: ours.id.clone(), seen, conflict })
    }
}
