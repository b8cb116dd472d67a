//! The steps of one run, from its first page to its teardown.

use std::time::Duration;

use reverie_core::checkpoint::{self, Begun, Checkpoint, Raised};
use reverie_core::event::{Actor, Marked};
use reverie_core::page::Action;
use reverie_core::plan::{Status, Step};
use reverie_core::text::{clip, one_line, quoted};
use reverie_core::variables::{literal, names_within};
use reverie_core::{Error, Result};
use reverie_driver::{Picture, PictureFormat};
use reverie_pilot::drive::Pause;
use reverie_pilot::pilot::Logbook;
use reverie_pilot::replay::{Progress, Replay};
use reverie_pilot::{Halt, Page};
use tokio::time::{Instant, timeout_at};

use super::report::{Failure, RunReport};
use super::{How, Job, Runner, variables};
use crate::cmd::page::screenshot;
use crate::engines::{keep_lessons, lessons_for};
use crate::session::Gate;
use crate::shell::Shell;

/// The teardown has this long, however little of the spec's own time is left.
const TEARDOWN_PATIENCE: Duration = Duration::from_secs(60);
const OPERATIONS_PER_STEP: usize = 30;
const MAX_PAGE_ERRORS: usize = 10;

pub(super) struct Work<'a> {
    pub runner: &'a Runner<'a>,
    pub job: &'a Job,
    pub label: &'a (dyn Fn() -> String + Sync),
    pub gate: Gate,
    pub replay: Replay,
    pub report: RunReport,
}

impl Work<'_> {
    pub async fn all(&mut self, began: Instant) -> Result<()> {
        let (job, cx, session) = (self.job, self.runner.cx, self.gate.session.clone());
        session.load_plan(job.plan.clone(), &self.gate.variables).await?;
        // A recording has a password that the spec spells out only by the name that it has just been given.
        self.gate.add_secrets_to_variables();
        let own_steps = job.plan.steps.len() - job.plan.teardown;
        let mut has_page = false;
        let steps = async {
            self.gate.act(literal(Action::Goto { url: job.url.to_string() }), Vec::new()).await?;
            has_page = true;
            // Later steps would act on a page that is not what they expect.
            for n in 1..=own_steps {
                self.report.failure = self.step(n, began + job.time_limit).await?;
                if self.report.failure.is_some() {
                    break;
                }
            }
            Ok(())
        };
        let outcome = tokio::select! {
            outcome = steps => outcome,
            () = cx.interrupted() => Err(Error::failed("the run was interrupted", "reverie runs list")),
        };
        let deadline = Instant::now() + TEARDOWN_PATIENCE;
        // With no page, a step could only fail, and would hide why.
        let can_run = |n: &usize| has_page || Step::new(*n, &job.plan.steps[n - 1]).admin;
        for n in (own_steps + 1..=job.plan.steps.len()).filter(can_run) {
            self.gate.turn_to(None, None);
            if self.gate.situation().await?.dialog.is_some() {
                self.gate.act(Action::Dialog { accept: false, text: None }, Vec::new()).await?;
            }
            let failure = self.step(n, deadline).await?;
            self.report.teardown_failures.extend(failure);
        }
        outcome
    }

    async fn step(&mut self, n: usize, deadline: Instant) -> Result<Option<Failure>> {
        let (job, session) = (self.job, self.gate.session.clone());
        let (text, how) = (&job.plan.steps[n - 1], &job.how[n - 1]);
        let step = Step::new(n, text);
        let mark = |status, note| session.record(Marked { step: n, status, note });
        // A teardown may be about something that the spec stopped short of making.
        let unsaved = names_within(text)
            .into_iter()
            .find(|name| self.is_saved_before(n, name) && !self.gate.variables.0.contains_key(name));
        if unsaved.is_some() || matches!(how, How::Skip) {
            return mark(Status::Skipped, unsaved.map_or_default(|name| format!("{name} was never saved")))
                .await
                .map(|_| None);
        }
        self.runner.cx.show_progress(format!(
            "{}{}: step {n} of {}, {}",
            (self.label)(),
            job.session_name,
            job.plan.steps.len(),
            clip(&step.title, 80)
        ));
        mark(Status::Running, String::new()).await?;
        let late =
            || Halt::failed(format!("the spec to end within {:?}", job.time_limit), "this step was still running");
        let outcome = match (step.admin, how) {
            (true, How::Decide) => self.admin(&step, deadline).await?,
            _ => timeout_at(deadline, self.carry_out(n, text, how)).await.unwrap_or_else(|_| Err(late())),
        };
        self.gate.turn_to(None, None);
        let Err(halt) = outcome else { return mark(Status::Pass, String::new()).await.map(|_| None) };
        session.take_frame().await;
        let screenshot =
            screenshot::save(&self.gate, Picture { format: PictureFormat::Png, full: false }, None).await.ok();
        let url = self.gate.page().await.map_or_default(|page| page.url());
        let failure = Failure::new(&step, halt, url, screenshot, !matches!(how, How::Decide));
        mark(if failure.reason.is_some() { Status::Blocked } else { Status::Fail }, failure.summary()).await?;
        Ok(Some(failure))
    }

    fn is_saved_before(&self, n: usize, name: &str) -> bool {
        let mut earlier = self.job.plan.steps[..n - 1].iter().filter_map(|text| reverie_pilot::step::parse(text).ok());
        earlier.any(|clauses| variables::saved_in(&clauses).any(|saved| saved == name))
    }

    async fn carry_out(&mut self, n: usize, text: &str, how: &How) -> Result<(), Halt> {
        if let How::Replay(moves) | How::ReplayAndStop(moves) = how {
            let mut progress = Progress::default();
            self.gate.by = Actor::Replay;
            let outcome = self.replay.run_step(&mut self.gate, moves, &mut progress).await;
            self.report.heals.extend(progress.heals.into_iter().map(|healed| (n, healed).into()));
            // The spec's words may still fit where its recording no longer does.
            if outcome.is_ok()
                || progress.has_begun
                || !self.job.is_updating
                || reverie_pilot::step::parse(text).is_err()
            {
                self.report.replayed += 1;
                let is_whole = matches!(how, How::Replay(_));
                return outcome.and(if is_whole {
                    Ok(())
                } else {
                    Err(Halt::unsure("the recorded run did not get to the end of this step"))
                });
            }
        }
        self.decide(n, text).await.unwrap_or_else(|error| Err(Halt::unsure(error.message)))
    }

    async fn decide(&mut self, n: usize, text: &str) -> Result<Result<(), Halt>> {
        let (Runner { cx, stack, pilot, .. }, url) = (self.runner, self.job.url.as_str());
        let lessons = if pilot.chat.is_some() { lessons_for(cx, url)? } else { Vec::new() };
        let (plan, notes) = (self.job.plan.steps.clone(), self.job.plan.notes.clone());
        let mut book = Logbook { plan, notes, lessons, operations_left: OPERATIONS_PER_STEP, ..Logbook::default() };
        let mut driver = self.gate.driver(cx, stack, self.job.time_limit);
        // A teardown runs even after an interruption.
        driver.interruption = tokio::sync::watch::channel(false).1;
        let outcome = pilot.work(&mut driver, n, text, &mut book).await;
        self.report.model_calls += driver.calls;
        keep_lessons(cx, url, book.learnt)?;
        Ok(outcome.map_err(Pause::into_halt))
    }

    async fn admin(&mut self, step: &Step, deadline: Instant) -> Result<Result<(), Halt>> {
        let (session, raised) = (self.gate.session.clone(), Raised::of_step(fastrand::u32(..), step));
        session.record(raised.clone()).await?;
        let command = match (raised.command.clone(), self.runner.flags.allow_admin) {
            (Some(command), true) => command,
            (Some(_), false) => return Ok(Err(Halt::unsure("an [admin] step runs only with --allow-admin"))),
            (None, _) => return Ok(Err(Halt::unsure("an [admin] step with no command is for a person"))),
        };
        session.record(Begun { checkpoint: raised.checkpoint.clone() }).await?;
        let (cwd, mut env) = (self.runner.cx.caller.cwd.clone(), self.runner.cx.caller.env.clone());
        env.extend(self.gate.variables.0.clone());
        let timeout = deadline.saturating_duration_since(Instant::now());
        let run = move || Shell { cwd: &cwd, env: &env, timeout, is_shown: false, has_terminal: false }.run(&command);
        let (exit_code, output) = tokio::task::spawn_blocking(run).await.expect("running a command does not panic")?;
        let (status, note) = checkpoint::judge(&step.title, exit_code, &output);
        // The step is marked by whoever called this, as any other is.
        let checkpoint = Checkpoint { step: None, ..Checkpoint::new(&raised, String::new()) };
        session.record_all(checkpoint.resolve(status, Some(exit_code), &output, note.clone())?).await?;
        let last_lines: Vec<_> = output.trim().lines().rev().take(3).collect();
        let seen =
            format!("{note}: {}", quoted(&clip(&last_lines.into_iter().rev().collect::<Vec<_>>().join(" "), 300)));
        Ok(if status == checkpoint::Status::Done { Ok(()) } else { Err(Halt::failed(&step.title, seen)) })
    }

    /// Uncaught exceptions and 5xx replies, in every tab that is still open. They are reported, and fail nothing.
    pub async fn page_errors(&self) -> Vec<String> {
        let (window, mut errors) = (&self.gate.session.window, Vec::new());
        for tab in window.tabs().await {
            let Ok(page) = window.page(Some(tab.id), Duration::ZERO).await else { continue };
            let thrown =
                page.console().unwrap_or_default().into_iter().filter(|line| line.uncaught).map(|line| line.text);
            let failed = page
                .network()
                .unwrap_or_default()
                .into_iter()
                .filter(|line| line.status >= Some(500))
                .map(|line| line.to_string());
            for error in thrown.chain(failed).map(|error| clip(&one_line(&error), 200)) {
                if errors.len() < MAX_PAGE_ERRORS && !errors.contains(&error) {
                    errors.push(error);
                }
            }
        }
        errors
    }
}
