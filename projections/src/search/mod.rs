//! Ranking conclusions by their words and their meaning together.

mod keywords;
mod terms;
mod vectors;

use std::io;
use std::path::Path;

use keywords::{Hit, Keywords};
use reverie_core::memory::Memory;
pub use vectors::{DIMENSIONS, Vector, Vectors};

/// See [`related_among`]. The model finds all words that it does not know a little alike.
const RELATED_IF_UNFAMILIAR: f32 = 0.55;
/// Below this cosine, a shared word is a coincidence, unless it is much of the query.
const COINCIDENCE: f32 = 0.18;
const MUCH_OF_QUERY: f32 = 0.4;
const SIMILAR_COSINE: f32 = 0.65;
const SIMILAR_COVERAGE: f32 = 0.4;
const MOST_OF_PROMPT: f32 = 0.5;
const MUCH_OF_EITHER: f32 = 0.2;
const ABOVE_SEARCH: f32 = 0.08;
/// Words of nearly any request to a coding agent, which say nothing of its subject.
const PROMPT_FILLER: &str = "add again ahead all bug change changes check code commit continue done explain file files fix go good help \
    just know let look looks make need new next now ok okay one out please push run see show some sure tell test tests thank thanks \
    think try up update use want way work works write yes";

/// What the model makes of a query.
pub struct Meaning {
    pub vector: Vector,
    /// False if it had to spell most of the words out.
    pub is_familiar: bool,
}

/// Held in RAM and never stored, but for the vectors. It takes `Memory`'s places for its own.
#[derive(Default)]
pub struct Index {
    keywords: Keywords,
    /// How many of memory's rewordings are in it.
    followed: usize,
    vectors: Option<Vectors>,
    /// For each conclusion, its place among the vectors.
    slots: Vec<Option<u32>>,
}

/// The cosine from which a conclusion is about the query, though it shares no word. Among more, chance comes closer.
fn related_among(count: usize) -> f32 {
    (0.18 + 0.04 * (count as f32).log10()).clamp(0.25, 0.34)
}

/// Scales to the range from 0 to 1.
fn scaler(values: impl Iterator<Item = f32>) -> impl Fn(f32) -> f32 {
    let (least, most) = values.fold((f32::MAX, f32::MIN), |(least, most), value| (value.min(least), value.max(most)));
    move |value| if most > least { (value - least) / (most - least) } else { 1.0 }
}

/// The best `limit` of the scored. Of equals, the newer comes first.
fn best(mut scored: Vec<(f32, usize)>, limit: usize) -> Vec<usize> {
    let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1));
    if limit < scored.len() {
        scored.select_nth_unstable_by(limit, order);
        scored.truncate(limit);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(_, at)| at).collect()
}

impl Index {
    pub fn follow(&mut self, memory: &Memory) {
        self.slots.resize(memory.conclusions.len(), None);
        for &at in &memory.rewordings[self.followed..] {
            self.keywords.put(at, &memory.conclusions[at]);
            self.slots[at] = None;
        }
        self.followed = memory.rewordings.len();
    }

    /// Those of `among` that have no vector in this cache, which is the one in use from now on.
    pub fn unembedded(&mut self, memory: &Memory, cache: &Path, among: &[usize]) -> Vec<usize> {
        if self.vectors.take_if(|vectors| vectors.path != cache).is_some() {
            self.slots.fill(None);
        }
        let vectors = self.vectors.get_or_insert_with(|| Vectors::open(cache.to_owned()));
        let mut lacks = |at: usize| {
            self.slots[at] = self.slots[at].or_else(|| vectors.slot(&memory.conclusions[at].now.text));
            self.slots[at].is_none()
        };
        among.iter().copied().filter(|at| lacks(*at)).collect()
    }

    pub fn add_vectors(&mut self, cache: &Path, embedded: Vec<(&str, Vector)>) -> io::Result<()> {
        self.vectors.as_mut().filter(|vectors| vectors.path == cache).map_or(Ok(()), |vectors| vectors.add(embedded))
    }

    fn vector(&self, at: usize) -> Option<&Vector> {
        Some(&self.vectors.as_ref()?.all[self.slots[at]? as usize])
    }

    fn measure(&self, text: &str, vector: Option<&Vector>, among: &[usize]) -> Vec<(usize, Hit, Option<f32>)> {
        let cosine = |at| Some(vector?.cosine(self.vector(at)?));
        among.iter().zip(self.keywords.hits(text, among)).map(|(at, hit)| (*at, hit, cosine(*at))).collect()
    }

    /// The best of those that bear on the query, and how many do. Words and meaning count half each.
    pub fn rank(&self, query: &str, meaning: Option<&Meaning>, among: &[usize], limit: usize) -> (Vec<usize>, usize) {
        let measured = self.measure(query, meaning.map(|meaning| &meaning.vector), among);
        let by_words = scaler(measured.iter().map(|(_, hit, _)| hit.score));
        let by_meaning = scaler(measured.iter().filter_map(|(_, _, cosine)| *cosine));
        let related = if meaning.is_some_and(|meaning| meaning.is_familiar) {
            related_among(among.len())
        } else {
            RELATED_IF_UNFAMILIAR
        };
        let score = |&(at, hit, cosine): &(usize, Hit, Option<f32>)| {
            let is_hit =
                hit.score > 0.0 && (hit.coverage >= MUCH_OF_QUERY || cosine.is_none_or(|cosine| cosine >= COINCIDENCE));
            // With no vector yet, its words speak for both halves.
            let fused = || by_words(hit.score) + cosine.map_or(by_words(hit.score), &by_meaning);
            (is_hit || cosine.is_some_and(|cosine| cosine >= related)).then(|| (fused(), at))
        };
        let scored: Vec<_> = measured.iter().filter_map(score).collect();
        let count = scored.len();
        (best(scored, limit), count)
    }

    /// Those that a prompt is plainly about. Nobody asked for them, so the bar is higher than a search's.
    pub fn relevant(&self, prompt: &str, meaning: Option<&Meaning>, among: &[usize], limit: usize) -> Vec<usize> {
        let is_filler = |word: &&str| {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            PROMPT_FILLER.split(' ').any(|filler| word.eq_ignore_ascii_case(filler))
        };
        let subject = prompt.split_whitespace().filter(|word| !is_filler(word)).collect::<Vec<_>>().join(" ");
        let vector = meaning.filter(|meaning| meaning.is_familiar).map(|meaning| &meaning.vector);
        let bar = related_among(among.len());
        let score = |(at, hit, cosine): (usize, Hit, Option<f32>)| {
            let shares_much =
                hit.coverage >= MOST_OF_PROMPT || (hit.shared >= 2 && hit.coverage.max(hit.covered) >= MUCH_OF_EITHER);
            let is_relevant = match cosine {
                Some(cosine) if shares_much => cosine >= COINCIDENCE,
                Some(cosine) => cosine >= bar + if hit.shared > 0 { ABOVE_SEARCH } else { 2.0 * ABOVE_SEARCH },
                None => shares_much,
            };
            is_relevant.then(|| (hit.coverage + cosine.unwrap_or(hit.coverage), at))
        };
        let mut scored: Vec<_> = self.measure(&subject, vector, among).into_iter().filter_map(score).collect();
        let top = scored.iter().map(|(score, _)| *score).fold(0.0, f32::max);
        scored.retain(|(score, _)| *score >= top / 2.0);
        best(scored, limit)
    }

    /// Those of `among` that a reviewer should see beside this one.
    pub fn similar(&self, memory: &Memory, at: usize, among: &[usize], limit: usize) -> Vec<usize> {
        let measured = self.measure(&memory.conclusions[at].now.text, self.vector(at), among);
        let family = memory.family(at);
        let score = |(other, hit, cosine): (usize, Hit, Option<f32>)| {
            let is_near = hit.coverage >= SIMILAR_COVERAGE
                || (hit.score > 0.0 && cosine.is_some_and(|cosine| cosine >= SIMILAR_COSINE));
            (is_near && !family.contains(&other)).then(|| (hit.coverage + cosine.unwrap_or(hit.coverage), other))
        };
        best(measured.into_iter().filter_map(score).collect(), limit)
    }
}
