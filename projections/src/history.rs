//! Runs gathered into tests and suites, and what a test's latest runs say about it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use reverie_core::plan::Verdict;
use serde::Serialize;

use crate::Run;

/// How many of a test's runs its figures rest on.
const RECENT: usize = 20;
const NO_SUITE: &str = "Ad hoc";

/// A run, with what is worked out from it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Entry<'a> {
    #[serde(flatten)]
    pub run: &'a Run,
    pub suite: &'a str,
    pub started_ms: i64,
    pub duration_ms: Option<i64>,
    pub hidden: bool,
}

/// The runs that share a suite and a title.
#[derive(Debug, Serialize)]
pub struct Test<'a> {
    pub latest: Entry<'a>,
    pub runs: usize,
    /// Newest first. The figures below are of these.
    pub recent: Vec<Verdict>,
    /// How often a pass and a failure followed one another.
    pub flips: usize,
    /// One flip is a break or a fix. It takes two to come and go.
    pub flaky: bool,
    pub median_ms: Option<i64>,
    pub heals: usize,
    pub model_calls: usize,
    pub cost_usd: f64,
}

impl<'a> Entry<'a> {
    /// Finished runs that only set data up count as hidden.
    pub fn new(run: &'a Run, hidden: bool) -> Self {
        let folder = run.source.as_deref().and_then(|source| Path::new(source).parent()?.file_name()?.to_str());
        let millis = |time: &str| time.parse().ok().map(jiff::Timestamp::as_millisecond);
        let (suite, started_ms) = (folder.unwrap_or(NO_SUITE), millis(&run.started).unwrap_or_default());
        let is_fixture = suite == "fixtures" || ["FIXTURE", "FX-"].iter().any(|start| run.title.starts_with(start));
        let duration_ms = run.ended.as_deref().and_then(millis).map(|ended| ended - started_ms);
        Self { run, suite, started_ms, duration_ms, hidden: hidden || (is_fixture && run.ended.is_some()) }
    }

    /// `words` are in lower case, and all of them must be there.
    pub fn mentions(&self, words: &[&str]) -> bool {
        let Run { id, title, spec_id, .. } = self.run;
        words.is_empty() || {
            let all = format!("{title} {id} {} {}", self.suite, spec_id.as_deref().unwrap_or_default()).to_lowercase();
            words.iter().all(|word| all.contains(word))
        }
    }
}

/// Sorts the entries newest first, and returns their tests in that order.
pub fn tests<'a>(entries: &mut [Entry<'a>]) -> Vec<Test<'a>> {
    entries.sort_by_key(|entry| Reverse((entry.started_ms, &entry.run.id)));
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<&Entry>>::new());
    for entry in entries.iter() {
        let place = *places.entry((entry.suite, &entry.run.title)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(entry);
    }
    groups.iter().map(|runs| Test::of(runs)).collect()
}

impl<'a> Test<'a> {
    fn of(runs: &[&Entry<'a>]) -> Self {
        let latest = &runs[..runs.len().min(RECENT)];
        let recent: Vec<_> = latest.iter().map(|entry| entry.run.result).collect();
        let judged: Vec<_> = recent.iter().filter(|result| matches!(result, Verdict::Pass | Verdict::Fail)).collect();
        let flips = judged.array_windows().filter(|[before, after]| before != after).count();
        let mut durations: Vec<_> = latest.iter().filter_map(|entry| entry.duration_ms).collect();
        durations.sort_unstable();
        Self {
            latest: *runs[0],
            runs: runs.len(),
            recent,
            flips,
            flaky: flips >= 2,
            median_ms: durations.get(durations.len() / 2).copied(),
            heals: latest.iter().map(|entry| entry.run.heals).sum(),
            model_calls: latest.iter().map(|entry| entry.run.model_calls).sum(),
            cost_usd: latest.iter().map(|entry| entry.run.cost_usd).sum(),
        }
    }
}
