//! Running a list of steps in a fresh browser context, for `test` and `replay` alike.

pub mod report;
pub mod uploads;
pub mod variables;
mod work;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use report::RunReport;
use reverie_core::event::{Actor, PlanLoaded, Setup};
use reverie_core::plan::Verdict;
use reverie_core::recording::{Move, Origin};
use reverie_core::redact::{Redactor, is_secret_name};
use reverie_core::variables::Variables;
use reverie_core::{Error, Result};
use reverie_driver::{Browser, resolve_url};
use reverie_pilot::drive::Stack;
use reverie_pilot::pilot::Pilot;
use reverie_pilot::replay::Replay;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use work::Work;

use crate::cmd::page::parse_seconds;
use crate::daemon::Context;
use crate::engines::{Choice, Engines, Kind};
use crate::session::{BrowserArgs, Gate, Key, Opening, connect, learn_from_plan};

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
        // Some services set it to their name.
        let is_ci = cx.caller.var("CI").is_some_and(|text| crate::settings::parse_switch("CI", text).unwrap_or(true));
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
        report.run = detail.as_ref().map_or_default(|detail| detail.run.id.clone());
        report.result = detail.as_ref().map_or(Verdict::Incomplete, |detail| detail.run.result);
        report.steps = detail.and_then(|detail| detail.plan).map_or_default(|plan| plan.steps);
        report.healed = report.heals.len();
        Ok(RunReport { title: job.plan.title.clone(), duration_ms: began.elapsed().as_millis() as u64, ..report })
    }
}
