//! Sessions, and the runs in them: one for each plan, or one for a session with none.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use reverie_core::checkpoint::Checkpoint;
use reverie_core::event::{Defect, Event, Recorded, Started, StopReason};
use reverie_core::plan::{Plan, Verdict};
use reverie_core::run::run_id;
use serde::{Deserialize, Serialize};

use crate::codec::timestamp;
use crate::table::{Table, key, ordinal};
use crate::{Result, Views, streams};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub stream: String,
    pub started: Started,
    /// The index of its newest run.
    pub run: usize,
    has_plan: bool,
    events: usize,
}

/// What a list of runs shows. It is kept apart from [`RunDetail`] so that long lists stay quick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub result: Verdict,
    pub title: String,
    pub spec_id: Option<String>,
    pub source: Option<String>,
    pub session: String,
    pub started: String,
    pub ended: Option<String>,
    pub steps_done: usize,
    pub steps_total: usize,
    pub heals: usize,
    pub model_calls: usize,
    /// Of the calls whose price is known.
    pub cost_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunDetail {
    pub run: Run,
    pub stream: String,
    /// Its events lie in this range, which has no end while it is the session's newest run.
    pub seqs: RangeInclusive<u64>,
    pub plan: Option<Plan>,
    pub notes: Vec<String>,
    pub checkpoints: Vec<Checkpoint>,
    pub findings: Vec<Defect>,
    /// Whether every check passed, once there has been one. It is the verdict of a run with no plan.
    checks_passed: Option<bool>,
}

impl Session {
    pub fn folder(&self) -> PathBuf {
        self.started
            .trail_dir
            .as_ref()
            .map_or_else(|| crate::run_folder::root(Path::new(&self.started.project)), PathBuf::from)
            .join(&self.started.folder)
    }

    fn newest_key(&self) -> String {
        run_key("detail", &self.started.project, &run_id(&self.started.folder, self.run))
    }

    fn time(&self, event: &Recorded) -> String {
        timestamp(event.time_ms, self.started.utc_offset_seconds)
    }

    fn begin(event: &Recorded, started: &Started) -> (Self, RunDetail) {
        let session =
            Self { stream: event.stream.clone(), started: started.clone(), run: 0, has_plan: false, events: 0 };
        let first = session.open_run(event);
        (session, first)
    }

    fn open_run(&self, event: &Recorded) -> RunDetail {
        let run = Run {
            id: run_id(&self.started.folder, self.run),
            result: Verdict::Running,
            title: self.started.url.clone(),
            spec_id: None,
            source: None,
            session: self.started.session.clone(),
            started: self.time(event),
            ended: None,
            steps_done: 0,
            steps_total: 0,
            heals: 0,
            model_calls: 0,
            cost_usd: 0.0,
        };
        let (stream, seqs) = (self.stream.clone(), event.seq..=u64::MAX);
        RunDetail {
            run,
            stream,
            seqs,
            plan: None,
            notes: Vec::new(),
            checkpoints: Vec::new(),
            findings: Vec::new(),
            checks_passed: None,
        }
    }

    /// Changes the session's newest run. If the event begins another, that takes its place and it is returned.
    fn fold(&mut self, detail: &mut RunDetail, event: &Recorded) -> Option<RunDetail> {
        // A deleted run keeps its number, so that the later ones keep theirs.
        let is_plan = matches!(&event.event, Event::Gap(gap) if gap.was.as_deref() == Some("plan"))
            || matches!(event.event, Event::PlanLoaded(_));
        // What came before a session's first plan is that run's set-up, not a run of its own.
        let earlier = (is_plan && std::mem::replace(&mut self.has_plan, true)).then(|| {
            detail.close(self.time(event), false);
            detail.seqs = *detail.seqs.start()..=event.seq - 1;
            self.run += 1;
            std::mem::replace(detail, self.open_run(event))
        });
        let checkpoint =
            |detail: &RunDetail, id: &str| detail.checkpoints.iter().position(|checkpoint| checkpoint.id == id);
        match &event.event {
            Event::PlanLoaded(loaded) => {
                detail.plan = Some(Plan::new(loaded));
                detail.notes.extend(loaded.notes.iter().cloned());
            }
            Event::Marked(marked) => {
                detail
                    .findings
                    .retain(|found| found.step != marked.step || marked.status != reverie_core::plan::Status::Pending);
                detail.plan.iter_mut().for_each(|plan| plan.fold(marked))
            }
            Event::Defect(defect) => detail.findings.push((**defect).clone()),
            Event::Healed(_) => detail.run.heals += 1,
            Event::Called(called) => {
                detail.run.model_calls += 1;
                detail.run.cost_usd += called.cost_usd.unwrap_or_default();
            }
            Event::Noted(noted) => detail.notes.push(noted.text.clone()),
            Event::Checked(checked) => {
                detail.checks_passed = Some(checked.passed && detail.checks_passed != Some(false))
            }
            Event::Raised(raised) => detail.checkpoints.push(Checkpoint::new(raised, self.time(event))),
            Event::Begun(begun) => {
                checkpoint(detail, &begun.checkpoint).into_iter().for_each(|at| detail.checkpoints[at].begun = true)
            }
            Event::Resolved(resolved) => {
                if let Some(at) = checkpoint(detail, &resolved.checkpoint) {
                    (detail.checkpoints[at].status, detail.checkpoints[at].result) =
                        (resolved.status, Some((**resolved).clone()));
                }
            }
            Event::Stopped(stopped) => detail.close(self.time(event), stopped.reason != StopReason::Requested),
            _ => {}
        }
        detail.sum_up();
        earlier
    }
}

impl RunDetail {
    fn close(&mut self, time: String, crashed: bool) {
        self.run.ended = Some(time);
        self.run.result = match self.checks_passed {
            _ if crashed => Verdict::Incomplete,
            Some(true) => Verdict::Pass,
            Some(false) => Verdict::Fail,
            None => Verdict::Done,
        };
        self.sum_up();
    }

    fn sum_up(&mut self) {
        let (Some(plan), run) = (&mut self.plan, &mut self.run) else { return };
        // A checkpoint may be resolved after its session has ended.
        if run.ended.is_some() {
            plan.close();
        }
        (run.title, run.spec_id, run.source) = (plan.title.clone(), plan.spec_id.clone(), plan.source.clone());
        (run.result, run.steps_done, run.steps_total) = (plan.result, plan.steps_done(), plan.steps.len());
    }

    fn put(self, table: &mut Table, project: &str) {
        table.put(run_key("run", project, &self.run.id), self.run.clone());
        table.put(run_key("detail", project, &self.run.id), self);
    }
}

fn run_key(table: &str, project: &str, id: &str) -> String {
    let (folder, index) = id.rsplit_once('~').unwrap_or((id, ""));
    key(&[table, project, folder, &ordinal(index.parse().unwrap_or(usize::MAX))])
}

/// The runs of one session's events, without the views. The first event must be its start.
pub fn runs_of(events: &[Recorded]) -> Vec<RunDetail> {
    let Some(first @ Recorded { event: Event::Started(started), .. }) = events.first() else { return vec![] };
    let (mut session, mut newest) = Session::begin(first, started);
    let mut runs: Vec<_> = events.iter().filter_map(|event| session.fold(&mut newest, event)).collect();
    runs.push(newest);
    runs
}

pub(crate) fn fold(table: &mut Table, event: &Recorded) -> Result<()> {
    let (session_key, open_key) = (key(&["session", &event.stream]), || key(&["open", &event.stream]));
    let (mut session, first) = match (&event.event, table.take::<Session>(&session_key)?) {
        (Event::Started(started), _) => {
            let (session, first) = Session::begin(event, started);
            (session, Some(first))
        }
        (_, Some(session)) => (session, None),
        (_, None) => return Ok(()),
    };
    let project = session.started.project.clone();
    match &event.event {
        Event::Started(_) => table.put(open_key(), event.stream.clone()),
        Event::Stopped(_) => table.remove(open_key()),
        Event::Deleted(deleted) => {
            ["run", "detail"].into_iter().for_each(|name| table.remove(run_key(name, &project, &deleted.run)))
        }
        _ => {}
    }
    // Most events change no run, and are not worth reading one for.
    if !matches!(event.event, Event::Acted(_) | Event::FrameTaken(_) | Event::Legacy(_) | Event::Deleted(_))
        && let Some(mut detail) = first.map_or_else(|| table.take(&session.newest_key()), |first| Ok(Some(first)))?
    {
        session.fold(&mut detail, event).into_iter().for_each(|earlier| earlier.put(table, &project));
        if *detail.seqs.start() == event.seq && session.started.imported.is_none() {
            table.put(key(&["last", &project]), detail.run.id.clone());
        }
        detail.put(table, &project);
    }
    streams::add(table, &event.stream, session.events, event.seq)?;
    session.events += 1;
    table.put(session_key, session);
    Ok(())
}

impl Views {
    pub fn session(&self, stream: &str) -> Result<Option<Session>> {
        self.table.get(&key(&["session", stream]))
    }

    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.table.scan(&key(&["session"])).collect()
    }

    /// The streams of sessions with no `stop` event.
    pub fn open_streams(&self) -> Result<Vec<String>> {
        self.table.scan(&key(&["open"])).collect()
    }

    pub fn newest_run_of(&self, session: &Session) -> Result<Option<RunDetail>> {
        self.table.get(&session.newest_key())
    }

    /// By folder name, then by index.
    pub fn runs(&self, project: &str) -> Result<Vec<Run>> {
        self.table.scan(&key(&["run", project])).collect()
    }

    /// Finds a run by its id, by the part before `~` (that session's newest run), or by `last`.
    pub fn run(&self, project: &str, name: &str) -> Result<Option<RunDetail>> {
        if name != "last" {
            return match name.contains('~') {
                true => self.table.get(&run_key("detail", project, name)),
                false => self.table.scan(&key(&["detail", project, name])).next_back().transpose(),
            };
        }
        let by_id = |id: Option<String>| id.map_or(Ok(None), |id| self.run(project, &id));
        match by_id(self.table.get(&key(&["last", project]))?)? {
            // It has been deleted, or all of them were imported.
            None => by_id(self.runs(project)?.into_iter().max_by(|a, b| a.started.cmp(&b.started)).map(|run| run.id)),
            found => Ok(found),
        }
    }
}
