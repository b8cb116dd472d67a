mod prepare;
mod report;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prepare::Prepared;
use report::{Failure, SpecReport, TestReport};
use reverie_core::event::{Actor, Marked};
use reverie_core::page::Action;
use reverie_core::plan::{Status, Step, Verdict};
use reverie_core::variables::literal;
use reverie_core::{Error, Result};
use reverie_driver::{Browser, Picture, PictureFormat};
use reverie_pilot::builtin::{Halt, run_step};
use serde::{Deserialize, Serialize};

use crate::cmd::page::{parse_seconds, screenshot};
use crate::command::Command;
use crate::daemon::Context;
use crate::session::{BrowserArgs, Gate, Key, Opening, connect};

/// Run Markdown specs to a verdict, each with fresh cookies, and with no model
///
/// It exits 0 only if every step ran and every check held, 1 if one failed, and 2 if a step was unclear.
/// Example: reverie test .reverie/specs/login.md --url http://localhost:3000
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// Specs, or folders of them [default: .reverie/specs]
    #[arg(value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    /// The page to start on, in place of the spec's `url:`
    #[arg(long)]
    pub url: Option<String>,
    /// A value for ${NAME}, which otherwise comes from the environment; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// The longest wait for each action or check [default: 5, or 30 for a navigation]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

impl Command for Args {
    type Reply = TestReport;

    async fn run(self, cx: &Context) -> Result<TestReport> {
        if self.headed && !Opening::has_display(cx) {
            return Err(Error::refused("there is no display to show a window on", "leave out --headed"));
        }
        let specs = prepare::all(cx, &self)?;
        let browser = connect(cx, &Opening::new(cx, &self.browser, !self.headed)?).await?;
        let mut reports = Vec::new();
        let run_all = async {
            for spec in specs {
                let report = self.run_spec(cx, &browser, spec).await?;
                if !cx.caller.json {
                    cx.emit(report.clone()).await;
                }
                reports.push(report);
            }
            Ok(())
        };
        let outcome: Result<()> = run_all.await;
        browser.close().await;
        outcome.map(|()| TestReport::new(reports))
    }
}

impl Args {
    async fn run_spec(&self, cx: &Context, browser: &Arc<Browser>, spec: Prepared) -> Result<SpecReport> {
        let began = Instant::now();
        let opening = Opening::new(cx, &self.browser, !self.headed)?;
        spec.learn_secrets(&mut opening.redactor.lock());
        let key = Key::Private(opening.stream.clone());
        let session = opening.open(cx, browser.clone(), key, &spec.session_name, &spec.url).await?;
        let mut gate =
            Gate { timeout: self.timeout, variables: spec.variables, ..Gate::new(session.clone(), Actor::Builtin) };

        let work = async {
            session.load_plan(spec.plan.clone(), &gate.variables).await?;
            gate.act(literal(Action::Goto { url: spec.url.into() }), Vec::new()).await?;
            run_steps(&mut gate, &spec.plan.steps).await
        };
        let outcome = tokio::select! {
            outcome = work => Some(outcome),
            () = cx.interrupted() => None,
        };
        cx.daemon.sessions.stop(&session).await?;
        let outcome = outcome.ok_or_else(|| Error::failed("the test was interrupted", "reverie runs list"))?;
        let detail = session.run()?;
        let (failure, error) = outcome.map_or_else(|error| (None, Some(error)), |failure| (failure, None));
        Ok(SpecReport {
            spec: spec.path,
            run: detail.as_ref().map(|detail| detail.run.id.clone()).unwrap_or_default(),
            result: detail.as_ref().map_or(Verdict::Incomplete, |detail| detail.run.result),
            title: spec.plan.title,
            steps: detail.and_then(|detail| detail.plan).map(|plan| plan.steps).unwrap_or_default(),
            duration_ms: began.elapsed().as_millis() as u64,
            failure,
            error,
        })
    }
}

/// Stops at the first step that does not pass: later ones would act on a page that is not what they expect.
async fn run_steps(gate: &mut Gate, steps: &[String]) -> Result<Option<Failure>> {
    let (session, patience) = (gate.session.clone(), gate.patience());
    for (text, n) in steps.iter().zip(1..) {
        let step = Step::new(n, text);
        let mark = |status, note| session.record(Marked { step: n, status, note });
        mark(Status::Running, String::new()).await?;
        let outcome = if step.admin {
            Err(Halt::Unsure {
                reason: "an [admin] step is for a person, and was not run".to_owned(),
                candidates: Vec::new(),
            })
        } else {
            run_step(gate, text, patience).await
        };
        session.take_frame().await;
        let Err(halt) = outcome else {
            mark(Status::Pass, String::new()).await?;
            continue;
        };
        let screenshot = screenshot::save(gate, Picture { format: PictureFormat::Png, full: false }, None).await.ok();
        let url = gate.page().await.map(|page| page.url()).unwrap_or_default();
        let failure = Failure::new(step, halt, url, screenshot);
        mark(if failure.reason.is_some() { Status::Blocked } else { Status::Fail }, failure.summary()).await?;
        return Ok(Some(failure));
    }
    Ok(None)
}
