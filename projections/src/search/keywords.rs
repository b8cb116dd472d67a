//! BM25 over the words of each conclusion and the paths that it cites.

use std::collections::HashMap;

use reverie_core::memory::Conclusion;

use super::terms::Terms;

const K1: f32 = 1.2;
const B: f32 = 0.75;

#[derive(Default)]
pub struct Keywords {
    terms: Terms,
    /// For each term: a wording, and how often it has the term.
    postings: HashMap<String, Vec<(u32, u32)>>,
    /// The conclusion of each wording. An edit adds a wording and leaves the old one unused.
    owners: Vec<u32>,
    /// For each conclusion: its present wording, and how many terms that has.
    present: Vec<(u32, u32)>,
}

/// How one conclusion meets a query.
#[derive(Clone, Copy, Default)]
pub struct Hit {
    pub score: f32,
    /// The part of the query's terms that it has, with rare ones counting for more.
    pub coverage: f32,
    /// How many of the query's terms it has.
    pub shared: u32,
    /// The part of its own terms that the query has.
    pub covered: f32,
}

impl Keywords {
    pub fn put(&mut self, at: usize, conclusion: &Conclusion) {
        let mut terms = self.terms.of_text(&conclusion.now.text);
        conclusion.files.iter().for_each(|file| terms.extend(self.terms.of_text(&file.path)));
        let wording = self.owners.len() as u32;
        self.owners.push(at as u32);
        self.present.resize(self.present.len().max(at + 1), (0, 0));
        self.present[at] = (wording, terms.len() as u32);
        for term in terms {
            let postings = self.postings.entry(term).or_default();
            match postings.last_mut() {
                Some((last, count)) if *last == wording => *count += 1,
                _ => postings.push((wording, 1)),
            }
        }
    }

    /// One for each of `among`. Only those count towards how rare a term is, so another repo cannot change a ranking.
    pub fn hits(&self, query: &str, among: &[usize]) -> Vec<Hit> {
        const ABSENT: u32 = u32::MAX;
        let mut places = vec![ABSENT; self.owners.len()];
        among.iter().zip(0..).for_each(|(at, place)| places[self.present[*at].0 as usize] = place);
        let count = among.len() as f32;
        let mean_length = among.iter().map(|at| u64::from(self.present[*at].1)).sum::<u64>() as f32 / count;
        let (mut hits, mut all_rarity) = (vec![Hit::default(); among.len()], 0.0);
        for term in Terms::default().of_query(query) {
            let postings = self.postings.get(&term).into_iter().flatten();
            let holders: Vec<_> = postings.filter(|(wording, _)| places[*wording as usize] != ABSENT).collect();
            let rarity = (1.0 + (count - holders.len() as f32 + 0.5) / (holders.len() as f32 + 0.5)).ln();
            all_rarity += rarity;
            for &(wording, times) in holders {
                let length = self.present[self.owners[wording as usize] as usize].1 as f32;
                let (hit, times) = (&mut hits[places[wording as usize] as usize], times as f32);
                hit.score += rarity * times * (K1 + 1.0) / (times + K1 * (1.0 - B + B * length / mean_length));
                hit.coverage += rarity;
                hit.shared += 1;
                hit.covered += times / length;
            }
        }
        hits.iter_mut().filter(|hit| hit.score > 0.0).for_each(|hit| hit.coverage /= all_rarity);
        hits
    }
}
