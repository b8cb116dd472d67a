//! What becomes of a new claim, given those that are known.

use std::collections::HashMap;

use serde::Serialize;

use super::wording::gist;
use super::{Captured, Citation, Conclusion, ConclusionId, Memory, Repeated, State};
use crate::event::Event;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Captured,
    /// It repeats a candidate.
    Merged,
    AlreadyAccepted,
    /// It repeats words that a review has changed.
    Reworded,
    /// It repeats a claim that was rejected, and stays out.
    Rejected,
}

fn same_code(a: &Citation, b: &Citation) -> bool {
    (&a.path, &a.hash) == (&b.path, &b.hash)
}

impl Captured {
    pub(super) fn into_repeat_of(self, conclusion: &str) -> Repeated {
        Repeated { conclusion: conclusion.to_owned(), branch: self.branch, files: self.files, global: self.global }
    }

    fn adds_to(&self, known: &Conclusion) -> bool {
        !known.is_on(&self.branch) || (self.global && !known.now.global) || self.cites_more_than(known)
    }

    fn cites_more_than(&self, known: &Conclusion) -> bool {
        self.files.iter().any(|new| !known.files.iter().any(|old| same_code(old, new)))
    }
}

impl Memory {
    /// Conclusions that have, or had, these words and that bear on this repo. What is served comes first, then a rejection.
    pub(super) fn twins(&self, text: &str, repo: Option<usize>) -> impl Iterator<Item = usize> {
        let alike = self.by_gist.get(&gist(text)).into_iter().flatten().copied();
        let alike: Vec<_> = alike.filter(|at| self.conclusions[*at].bears_on(repo)).collect();
        [State::Accepted, State::Rejected, State::Captured]
            .into_iter()
            .flat_map(move |state| alike.clone().into_iter().filter(move |at| self.conclusions[*at].now.state == state))
    }

    /// For each claim, the conclusion that it became or repeats; and the events to append.
    pub fn capture(&self, claims: Vec<Captured>) -> (Vec<(ConclusionId, Outcome)>, Vec<Event>) {
        let (mut outcomes, mut events) = (Vec::new(), Vec::new());
        let mut in_batch: HashMap<u128, ConclusionId> = HashMap::new();
        for claim in claims {
            let twin = self.twins(&claim.text, self.repo(&claim.repo)).next();
            outcomes.push(match twin {
                Some(twin) => self.repeat(claim, twin, &mut events),
                None => {
                    let id = in_batch.entry(gist(&claim.text)).or_insert_with(|| claim.conclusion.clone()).clone();
                    let is_first = id == claim.conclusion;
                    events.push(if is_first { claim.into() } else { claim.into_repeat_of(&id).into() });
                    (id, if is_first { Outcome::Captured } else { Outcome::Merged })
                }
            });
        }
        (outcomes, events)
    }

    fn repeat(&self, claim: Captured, twin: usize, events: &mut Vec<Event>) -> (ConclusionId, Outcome) {
        let twin = &self.conclusions[twin];
        let was_reworded = gist(&claim.text) != gist(&twin.now.text);
        if twin.is_candidate() && claim.adds_to(twin) {
            events.push(claim.into_repeat_of(&twin.id).into());
        }
        let outcome = match twin.now.state {
            State::Rejected => Outcome::Rejected,
            _ if was_reworded => Outcome::Reworded,
            State::Accepted => Outcome::AlreadyAccepted,
            State::Captured | State::Retired => Outcome::Merged,
        };
        (twin.id.clone(), outcome)
    }

    /// Proposes `claim` in the place of a conclusion. The same words with other code renew its citation.
    pub fn revise(&self, at: usize, claim: Captured) -> Result<(ConclusionId, Outcome, Vec<Event>)> {
        let old = &self.conclusions[self.current(at)];
        if !old.is_live() {
            let message = format!("{} is {}, so there is nothing to revise", old.id, old.now.state);
            return Err(Error::refused(message, "reverie capture TEXT"));
        }
        let repo = self.repo(&claim.repo);
        if repo != Some(old.repo) && !(old.now.global && old.now.state == State::Accepted) {
            let message = format!("{} belongs to the repo {}", old.id, self.repos[old.repo].name);
            return Err(Error::refused(message, "run this in a checkout of that repo"));
        }
        let keeps_words = gist(&claim.text) == gist(&old.now.text);
        if keeps_words && claim.text == old.now.text && !claim.cites_more_than(old) {
            let message = format!("{} has these words and cites this code already", old.id);
            return Err(Error::refused(message, "give the claim as it should now read"));
        }
        let (kind, revises) = (claim.kind.or(old.kind.clone()), Some(old.id.clone()));
        let (claim, family) = (Captured { kind, revises, global: old.now.global, ..claim }, self.family(at));
        let was_proposed = |twin: &usize| {
            let conclusion = &self.conclusions[*twin];
            family.contains(twin) && conclusion.id != old.id && (conclusion.is_candidate() || !keeps_words)
        };
        let (twin, mut events) = (self.twins(&claim.text, repo).find(was_proposed), Vec::new());
        Ok(match twin {
            Some(twin) => {
                let (id, outcome) = self.repeat(claim, twin, &mut events);
                (id, outcome, events)
            }
            None => (claim.conclusion.clone(), Outcome::Captured, vec![claim.into()]),
        })
    }
}
