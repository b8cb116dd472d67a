//! Running a list of steps in a fresh browser context, for `test` and `replay` alike.

pub mod report;
pub mod uploads;
pub mod variables;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use report::{Failure, RunReport};
use reverie_core::checkpoint::{self, Begun, Checkpoint, Raised};
use reverie_core::event::{Actor, Marked, PlanLoaded, Setup};
use reverie_core::page::Action;
use reverie_core::plan::{Status, Step, Verdict};
use reverie_core::recording::{Move, Origin};
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::text::clip;
use reverie_core::variables::{Variables, literal, names_within};
use reverie_core::{Error, Result};
use reverie_driver::{Browser, Picture, PictureFormat, resolve_url};
use reverie_pilot::drive::{Pause, Stack};
use reverie_pilot::pilot::{Logbook, Pilot};
use reverie_pilot::replay::{Progress, Replay};
use reverie_pilot::{Halt, Page};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use crate::cmd::page::{parse_seconds, screenshot};
use crate::daemon::Context;
use crate::engines::{Choice, Engines, Kind, keep_lessons, lessons_for};
use crate::session::{BrowserArgs, Gate, Key, Opening, connect, learn_from_plan};
use crate::shell::Shell;

/// The teardown has this long, however little of the spec's own time is left.
const TEARDOWN_PATIENCE: Duration = Duration::from_secs(60);
const OPERATIONS_PER_STEP: usize = 30;
const MAX_PAGE_ERRORS: usize = 10;

#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct RunFlags {
    /// A value for ${NAME}, which otherwise comes from the environment; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// Fail where a reworded label would be healed [default when $CI is set]
    #[arg(long)]
    frozen: bool,
    /// Heal even though $CI is set
    #[arg(long, conflicts_with = "frozen")]
    heal: bool,
    /// Run the commands of [admin] steps, with no question
    #[arg(long)]
    pub allow_admin: bool,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// Take frames of a failure and of the end, and not of every action, which is faster
    #[arg(long)]
    #[serde(default)]
    few_frames: bool,
    /// The longest wait for each action or check [default: 5, or 30 for a navigation]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

/// How a step is carried out.
#[derive(Clone)]
pub enum How {
    /// From its words.
    Decide,
    Replay(Vec<Move>),
    /// The recorded run did this much of it, and went no further.
    ReplayAndStop(Vec<Move>),
    Skip,
}

impl How {
    pub fn moves(&self) -> &[Move] {
        match self {
            Self::Replay(moves) | Self::ReplayAndStop(moves) => moves,
            Self::Decide | Self::Skip => &[],
        }
    }
}

/// The page that `--url` means. One with no path of its own keeps that of the page that it replaces.
pub fn start_page(given: &str, own: &str) -> Result<url::Url> {
    let (url, path) = (resolve_url(given, "")?, Origin::of(own).relative(own));
    if url.has_host() && &url[url::Position::BeforePath..] == "/" && path.starts_with('/') {
        resolve_url(&path, url.as_str())
    } else {
        Ok(url)
    }
}

/// A variable that is named like a secret is masked from the start, wherever it is typed. So is a password that a step spells out.
pub fn learn_secrets(redactor: &mut Redactor, plan: &PlanLoaded, variables: &Variables) {
    for (name, value) in variables.0.iter().filter(|(name, _)| is_secret_name(name)) {
        redactor.learn(Some(name), value);
    }
    learn_from_plan(redactor, plan, variables);
}

#[derive(Clone)]
pub struct Job {
    pub session_name: String,
    pub plan: PlanLoaded,
    /// One for each step of the plan.
    pub how: Vec<How>,
    pub url: url::Url,
    pub variables: Variables,
    pub setup: Setup,
    pub files_from: PathBuf,
    pub time_limit: Duration,
    pub is_updating: bool,
}

pub struct Runner<'a> {
    pub cx: &'a Context,
    flags: &'a RunFlags,
    pub browser: Arc<Browser>,
    engine: Kind,
    stack: Stack,
    pilot: Pilot,
}

impl<'a> Runner<'a> {
    /// For steps that are all recorded.
    pub async fn start(cx: &'a Context, flags: &'a RunFlags) -> Result<Self> {
        Self::with_engine(cx, flags, Some(Kind::Builtin)).await
    }

    pub async fn with_engine(cx: &'a Context, flags: &'a RunFlags, engine: Option<Kind>) -> Result<Self> {
        if flags.headed && !Opening::has_display(cx) {
            return Err(Error::refused("there is no display to show a window on", "leave out --headed"));
        }
        // `--engine builtin` is the way to be sure that no model is called.
        let (engines, is_alone) = (Engines(cx.settings()?), engine == Some(Kind::Builtin));
        let (engine, stack, pilot) = match is_alone {
            true => Default::default(),
            false => {
                let kind = engines.kind(engine)?;
                (kind, engines.stack(kind, Choice::Stack)?, engines.pilot()?)
            }
        };
        Ok(Self {
            browser: connect(cx, &Opening::new(cx, &flags.browser, !flags.headed)?).await?,
            cx,
            flags,
            engine,
            stack,
            pilot,
        })
    }

    /// `label` begins each line of progress.
    pub async fn run(&self, job: &Job, label: &(dyn Fn() -> String + Sync)) -> Result<RunReport> {
        let (cx, began) = (self.cx, Instant::now());
        let mut opening = Opening::new(cx, &self.flags.browser.or(&job.setup), !self.flags.headed)?;
        opening.engine = self.engine;
        learn_secrets(&mut opening.redactor.lock(), &job.plan, &job.variables);
        let key = Key::Private(opening.stream.clone());
        let session = opening.open(cx, self.browser.clone(), key, &job.session_name, &job.url).await?;
        if self.flags.few_frames {
            session.spare_frames();
        }
        let (variables, files_from) = (job.variables.clone(), job.files_from.clone());
        let gate =
            Gate { timeout: self.flags.timeout, variables, files_from, ..Gate::new(session.clone(), Actor::Builtin) };
        let is_ci = cx.caller.var("CI").is_some_and(|value| !["0", "false"].contains(&value.to_lowercase().as_str()));
        let is_frozen = self.flags.frozen || (is_ci && !self.flags.heal && !job.is_updating);
        let replay = Replay {
            origin: Origin::of(job.url.as_str()),
            patience: gate.patience(),
            is_frozen,
            is_updating: job.is_updating,
        };
        let mut work = Work { runner: self, job, label, gate, replay, report: RunReport::default() };

        let outcome = work.all(began).await;
        let mut report = RunReport { page_errors: work.page_errors().await, error: outcome.err(), ..work.report };
        cx.daemon.sessions.stop(&session).await?;
        let detail = session.run()?;
        report.run = detail.as_ref().map(|detail| detail.run.id.clone()).unwrap_or_default();
        report.result = detail.as_ref().map_or(Verdict::Incomplete, |detail| detail.run.result);
        report.steps = detail.and_then(|detail| detail.plan).map(|plan| plan.steps).unwrap_or_default();
        report.healed = report.heals.len();
        Ok(RunReport { title: job.plan.title.clone(), duration_ms: began.elapsed().as_millis() as u64, ..report })
    }
}

struct Work<'a> {
    runner: &'a Runner<'a>,
    job: &'a Job,
    label: &'a (dyn Fn() -> String + Sync),
    gate: Gate,
    replay: Replay,
    report: RunReport,
}

impl Work<'_> {
    async fn all(&mut self, began: Instant) -> Result<()> {
        let (job, cx, session) = (self.job, self.runner.cx, self.gate.session.clone());
        session.load_plan(job.plan.clone(), &self.gate.variables).await?;
        // A recording has a password that the spec spells out only by the name that it has just been given.
        self.gate.add_secrets_to_variables();
        let own_steps = job.plan.steps.len() - job.plan.teardown;
        let steps = async {
            self.gate.act(literal(Action::Goto { url: job.url.to_string() }), Vec::new()).await?;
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
        for n in own_steps + 1..=job.plan.steps.len() {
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
            return mark(Status::Skipped, unsaved.map(|name| format!("{name} was never saved")).unwrap_or_default())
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
        let url = self.gate.page().await.map(|page| page.url()).unwrap_or_default();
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
        let seen = format!(
            "{note}: {}",
            reverie_core::text::quoted(&clip(&last_lines.into_iter().rev().collect::<Vec<_>>().join(" "), 300))
        );
        Ok(if status == checkpoint::Status::Done { Ok(()) } else { Err(Halt::failed(&step.title, seen)) })
    }

    /// Uncaught exceptions and 5xx replies, in every tab that is still open. They are reported, and fail nothing.
    async fn page_errors(&self) -> Vec<String> {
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
            for error in thrown.chain(failed).map(|error| clip(&reverie_core::text::one_line(&error), 200)) {
                if errors.len() < MAX_PAGE_ERRORS && !errors.contains(&error) {
                    errors.push(error);
                }
            }
        }
        errors
    }
}
