//! Making cards: holding each conclusion against the code and the branches that it came from.

use std::collections::HashMap;

use reverie_core::memory::{Conclusion, Memory, State};
use reverie_projections::search::Index;

use super::Place;
use super::card::{Card, Other};
use crate::repo::{BranchEnd, Checkout};

const MAX_SIMILAR: usize = 3;

/// It lasts for one request, and asks git each question once.
pub struct Cards<'a> {
    memory: &'a Memory,
    place: Option<&'a Place>,
    checkouts: HashMap<usize, Vec<Checkout>>,
    ends: HashMap<(usize, &'a str), Option<BranchEnd>>,
}

impl<'a> Cards<'a> {
    pub fn new(memory: &'a Memory, place: Option<&'a Place>) -> Self {
        Self { memory, place, checkouts: HashMap::new(), ends: HashMap::new() }
    }

    /// Only a conclusion of the caller's own repo can be held against the caller's files.
    pub fn for_recall(&self, at: usize) -> Card {
        let (conclusion, mut card) = (&self.memory.conclusions[at], self.plain(at));
        if let Some(checkout) = self.callers(conclusion) {
            check(&mut card, conclusion, checkout, false);
        }
        if self.place.is_some_and(|place| conclusion.is_on(&place.checkout.branch)) {
            card.branch = Place::viewpoint(self.place).branch.to_owned();
        }
        card
    }

    /// It is held against its own branch, wherever that is checked out. With an index, the card is a full one.
    pub fn for_review(&mut self, at: usize, index: Option<&Index>) -> Card {
        let (memory, mut card) = (self.memory, self.plain(at));
        let (conclusion, callers) = (&memory.conclusions[at], self.callers(&memory.conclusions[at]));
        let checkouts = self
            .checkouts
            .entry(conclusion.repo)
            .or_insert_with(|| Checkout::all_at(&memory.repos[conclusion.repo].sites));
        let mut end_of = |name: &'a str| {
            *self.ends.entry((conclusion.repo, name)).or_insert_with(|| Checkout::end_of(name, checkouts))
        };
        let mut branches = conclusion.branches.iter().map(|(name, _)| name.as_str());
        let branch = branches.find(|name| end_of(name).is_none()).unwrap_or(&conclusion.branches[0].0);
        (card.branch, card.branch_state) = (branch.to_owned(), end_of(branch));

        let all = || callers.into_iter().chain(checkouts.iter());
        let on_branch = all().find(|checkout| checkout.branch == branch);
        let at_tip = |checkout: &Checkout| {
            conclusion.files.iter().map(|file| checkout.on_branch(file, branch)).collect::<Option<Vec<_>>>()
        };
        let is_elsewhere = on_branch.is_none() && card.branch_state.is_none() && card.state == State::Captured;
        match (is_elsewhere.then(|| all().find_map(at_tip)).flatten(), on_branch.or(all().next())) {
            (Some(code), _) => card.code = if index.is_some() { code } else { vec![] },
            (None, Some(checkout)) => check(&mut card, conclusion, checkout, index.is_some()),
            (None, None) => {}
        }
        if let Some(index) = index {
            card.similar = index
                .similar(memory, at, &memory.neighbours(conclusion.repo), MAX_SIMILAR)
                .into_iter()
                .map(|at| self.other(at))
                .collect();
        }
        card
    }

    fn callers(&self, conclusion: &Conclusion) -> Option<&'a Checkout> {
        self.place.filter(|place| place.repo == Some(conclusion.repo)).map(|place| &place.checkout)
    }

    fn other(&self, at: usize) -> Other {
        let Conclusion { id, now, .. } = &self.memory.conclusions[at];
        Other { id: id.clone(), text: now.text.clone(), state: now.state }
    }

    fn plain(&self, at: usize) -> Card {
        let (memory, conclusion) = (self.memory, &self.memory.conclusions[at]);
        let (now, id_of) = (&conclusion.now, |at: usize| memory.conclusions[at].id.clone());
        let is_open = conclusion.is_candidate() || conclusion.needs_confirming();
        Card {
            id: conclusion.id.clone(),
            text: now.text.clone(),
            state: now.state,
            files: conclusion.files.iter().map(|file| file.clone().into()).collect(),
            kind: conclusion.kind.clone(),
            repo: memory.repos[conclusion.repo].name.clone(),
            branch: conclusion.branches[0].0.clone(),
            global: now.global,
            unconfirmed: conclusion.needs_confirming(),
            version: conclusion.events.len(),
            conflict: now.conflict.clone(),
            revises: memory.predecessor(at).filter(|_| is_open).map(|old| self.other(old)),
            superseded_by: conclusion.superseded_by.map(id_of),
            proposed_revisions: memory.proposals(at).map(id_of).collect(),
            ..Card::default()
        }
    }
}

fn check(card: &mut Card, conclusion: &Conclusion, checkout: &Checkout, shows_code: bool) {
    for (cited, citation) in card.files.iter_mut().zip(&conclusion.files) {
        match checkout.locate(citation) {
            Ok(found) => *cited = found.into(),
            Err(reason) => card.stale_reasons.push(reason),
        }
        if shows_code {
            card.code.extend(checkout.excerpts(citation));
        }
    }
    card.stale = !card.stale_reasons.is_empty();
}
