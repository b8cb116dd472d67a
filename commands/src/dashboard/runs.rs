//! Lists of runs, one run, and its frames.

use std::collections::{BTreeMap, HashSet};

use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use reverie_core::checkpoint::Checkpoint;
use reverie_core::event::Defect;
use reverie_core::plan::{Step, Verdict};
use reverie_projections::Run;
use reverie_projections::history::{self, Entry, Test};
use reverie_projections::timeline::Row;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::block_in_place;

use super::access::Visit;
use super::routes::Answer;
use crate::shelf::Stored;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    q: String,
    suite: Option<String>,
    /// The title of one test.
    test: Option<String>,
    show: Show,
    limit: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Show {
    #[default]
    All,
    Failed,
    Passed,
    Running,
    Flaky,
    Healed,
    Hidden,
}

impl Show {
    fn has_run(self, run: &Run) -> bool {
        match self {
            Self::Failed => matches!(run.result, Verdict::Fail | Verdict::Blocked | Verdict::Incomplete),
            Self::Passed => run.result == Verdict::Pass,
            Self::Running => run.result == Verdict::Running,
            Self::Healed => run.heals > 0,
            Self::All | Self::Flaky | Self::Hidden => true,
        }
    }

    fn has_test(self, test: &Test) -> bool {
        match self {
            Self::Flaky => test.flaky,
            Self::Healed => test.heals > 0,
            _ => self.has_run(test.latest.run),
        }
    }
}

/// The first `limit` tests and runs that pass the filter, newest first, and how many there are of everything.
pub(super) async fn list(Extension(visit): Extension<Visit>, Query(filter): Query<Filter>) -> Answer {
    let cx = visit.context();
    let next = *cx.daemon.journal.newest.borrow();
    block_in_place(|| {
        let listed = visit.space.shelf(&cx)?.list()?;
        let mut runs: Vec<_> = listed.iter().map(|each| Entry::new(&each.run, each.hidden)).collect();
        let hidden = runs.iter().filter(|entry| entry.hidden).count();
        runs.retain(|entry| entry.hidden == (filter.show == Show::Hidden));
        let mut tests = history::tests(&mut runs);
        let mut suites = BTreeMap::<&str, (usize, usize)>::new();
        for test in &tests {
            let (all, failed) = suites.entry(test.latest.suite).or_default();
            (*all, *failed) = (*all + 1, *failed + usize::from(Show::Failed.has_test(test)));
        }

        let query = filter.q.to_lowercase();
        let words: Vec<_> = query.split_whitespace().collect();
        let is_asked_for = |entry: &Entry| {
            filter.suite.as_ref().is_none_or(|suite| suite == entry.suite)
                && filter.test.as_ref().is_none_or(|title| *title == entry.run.title)
        };
        let key = |entry: &Entry| (entry.suite.to_owned(), entry.run.title.clone());
        runs.retain(|entry| is_asked_for(entry) && entry.mentions(&words));
        // A test is found by any of its runs, as a search may be for an old run's id.
        let found: HashSet<_> = runs.iter().map(key).collect();
        tests.retain(|test| found.contains(&key(&test.latest)));
        let count = |show: Show| tests.iter().filter(|test| show.has_test(test)).count();
        let counts = json!({
            "all": tests.len(), "failed": count(Show::Failed), "passed": count(Show::Passed), "hidden": hidden,
            "running": count(Show::Running), "flaky": count(Show::Flaky), "healed": count(Show::Healed),
        });
        let flaky: HashSet<_> = tests.iter().filter(|test| test.flaky).map(|test| key(&test.latest)).collect();
        tests.retain(|test| filter.test.is_some() || filter.show.has_test(test));
        runs.retain(|entry| {
            filter.show.has_run(entry.run) && (filter.show != Show::Flaky || flaky.contains(&key(entry)))
        });

        let suite = |(name, (tests, failed))| json!({ "name": name, "tests": tests, "failed": failed });
        Ok(Json(json!({
            "suites": suites.into_iter().map(suite).collect::<Vec<_>>(),
            "counts": counts,
            "tests": tests[..tests.len().min(filter.limit)],
            "runs": runs[..runs.len().min(filter.limit)],
            "total": { "tests": tests.len(), "runs": runs.len() },
            "next": next,
        })))
    })
}

/// A run as its view has it, on the dashboard and in a report.
#[derive(Serialize)]
pub struct Viewed {
    run: serde_json::Value,
    folder: String,
    /// `None` for a run that is read from its folder.
    stream: Option<String>,
    steps: Vec<Step>,
    notes: Vec<String>,
    findings: Vec<Defect>,
    checkpoints: Vec<Checkpoint>,
    rows: Vec<Row>,
}

impl Viewed {
    pub fn new(stored: &Stored) -> Self {
        let detail = stored.detail.clone();
        let mut run = json!(Entry::new(&detail.run, false));
        run["source"] = json!(detail.run.source.as_ref().and_then(|path| path.rsplit('/').next()));
        Self {
            run,
            folder: stored.started.folder.clone(),
            stream: stored.is_in_log.then_some(detail.stream),
            steps: detail.plan.map_or_default(|plan| plan.steps),
            notes: detail.notes,
            findings: detail.findings,
            checkpoints: detail.checkpoints,
            rows: stored.events.iter().map(Row::new).collect(),
        }
    }
}

#[derive(Deserialize)]
pub struct Which {
    id: String,
    /// The page has the events up to this one.
    #[serde(default)]
    since: u64,
}

pub(super) async fn one(Extension(visit): Extension<Visit>, Query(which): Query<Which>) -> Answer<Json<Viewed>> {
    let cx = visit.context();
    block_in_place(|| Ok(Json(Viewed::new(&visit.space.shelf(&cx)?.open_after(&which.id, which.since)?))))
}

#[derive(Deserialize)]
pub struct FrameOf {
    folder: String,
    blob: String,
}

pub(super) async fn frame(Extension(visit): Extension<Visit>, Query(of): Query<FrameOf>) -> Answer<Response> {
    let cx = visit.context();
    Ok(match block_in_place(|| visit.space.shelf(&cx).map(|shelf| shelf.frame(&of.folder, &of.blob)))? {
        Some(jpeg) => ([(header::CONTENT_TYPE, "image/jpeg")], jpeg).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    })
}
