//! Sessions, and the runs in them: one for each plan, or one for a session with none.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use reverie_core::event::{Event, Recorded, Started, StopReason};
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
    pub actions: usize,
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunDetail {
    pub run: Run,
    pub stream: String,
    /// Its events lie in this range, which has no end while it is the session's newest run.
    pub seqs: RangeInclusive<u64>,
    pub plan: Option<Plan>,
    pub notes: Vec<String>,
    /// Whether every check passed, once there has been one. It is the verdict of a run with no plan.
    checks_passed: Option<bool>,
}

impl Session {
    pub fn folder(&self) -> PathBuf {
        crate::run_folder::root(Path::new(&self.started.project)).join(&self.started.folder)
    }

    fn run_key(&self, table: &str) -> String {
        key(&[table, &self.started.project, &self.started.folder, &ordinal(self.run)])
    }

    fn time(&self, event: &Recorded) -> String {
        timestamp(event.time_ms, self.started.utc_offset_seconds)
    }

    fn open_run(&self, table: &mut Table, event: &Recorded) {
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
        };
        table.put(key(&["last", &self.started.project]), &run.id);
        let (stream, seqs) = (self.stream.clone(), event.seq..=u64::MAX);
        self.put_run(table, RunDetail { run, stream, seqs, plan: None, notes: Vec::new(), checks_passed: None });
    }

    fn change_run(&self, table: &mut Table, change: impl FnOnce(&mut RunDetail)) -> Result<()> {
        if let Some(mut detail) = table.get(&self.run_key("detail"))? {
            change(&mut detail);
            self.put_run(table, detail);
        }
        Ok(())
    }

    fn put_run(&self, table: &mut Table, mut detail: RunDetail) {
        if let Some(plan) = &detail.plan {
            let Plan { title, spec_id, source, result, steps } = plan.clone();
            let (steps_done, steps_total) = (plan.steps_done(), steps.len());
            detail.run = Run { title, spec_id, source, result, steps_done, steps_total, ..detail.run };
        }
        table.put(self.run_key("run"), &detail.run);
        table.put(self.run_key("detail"), &detail);
    }
}

impl RunDetail {
    fn close(&mut self, time: String, crashed: bool) {
        self.run.ended = Some(time);
        self.plan.iter_mut().for_each(Plan::close);
        self.run.result = match self.checks_passed {
            _ if crashed => Verdict::Incomplete,
            Some(true) => Verdict::Pass,
            Some(false) => Verdict::Fail,
            None => Verdict::Done,
        };
    }
}

pub(crate) fn fold(table: &mut Table, event: &Recorded) -> Result<()> {
    let (session_key, open_key) = (key(&["session", &event.stream]), key(&["open", &event.stream]));
    let mut session = if let Event::Started(started) = &event.event {
        let (stream, started) = (event.stream.clone(), (**started).clone());
        Session { stream, started, actions: 0, run: 0, has_plan: false, events: 0 }
    } else if let Some(session) = table.get(&session_key)? {
        session
    } else {
        return Ok(());
    };
    match &event.event {
        Event::Started(_) => {
            table.put(open_key, &event.stream);
            session.open_run(table, event);
        }
        Event::PlanLoaded(loaded) => {
            // What came before a session's first plan is that run's set-up, not a run of its own.
            if std::mem::replace(&mut session.has_plan, true) {
                session.change_run(table, |detail| {
                    detail.close(session.time(event), false);
                    detail.seqs = *detail.seqs.start()..=event.seq - 1;
                })?;
                session.run += 1;
                session.open_run(table, event);
            }
            session.change_run(table, |detail| {
                detail.plan = Some(Plan::new(loaded));
                detail.notes.extend(loaded.notes.iter().cloned());
            })?;
        }
        Event::Marked(marked) => {
            session.change_run(table, |detail| detail.plan.iter_mut().for_each(|plan| plan.fold(marked)))?
        }
        Event::Noted(noted) => {
            table.update(session.run_key("detail"), |detail: &mut RunDetail| detail.notes.push(noted.text.clone()))?
        }
        Event::Checked(checked) if !session.has_plan => session.change_run(table, |detail| {
            detail.checks_passed = Some(checked.passed && detail.checks_passed != Some(false));
        })?,
        Event::Acted(_) => session.actions += 1,
        Event::Stopped(stopped) => {
            table.remove(open_key);
            session.change_run(table, |detail| {
                detail.close(session.time(event), stopped.reason != StopReason::Requested)
            })?;
        }
        _ => {}
    }
    streams::add(table, &event.stream, session.events, event.seq)?;
    session.events += 1;
    table.put(session_key, &session);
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
        self.table.get(&session.run_key("detail"))
    }

    /// By folder name, then by index.
    pub fn runs(&self, project: &str) -> Result<Vec<Run>> {
        self.table.scan(&key(&["run", project])).collect()
    }

    /// Finds a run by its id, by the part before `~` (that session's newest run), or by `last`.
    pub fn run(&self, project: &str, name: &str) -> Result<Option<RunDetail>> {
        let last = if name == "last" { self.table.get::<String>(&key(&["last", project]))? } else { None };
        let name = last.as_deref().unwrap_or(name);
        match name.rsplit_once('~').map(|(folder, index)| (folder, index.parse())) {
            Some((folder, Ok(index))) => self.table.get(&key(&["detail", project, folder, &ordinal(index)])),
            _ => self.table.scan(&key(&["detail", project, name])).next_back().transpose(),
        }
    }
}
