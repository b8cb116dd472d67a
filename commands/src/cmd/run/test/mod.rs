mod junit;
mod prepare;
pub mod recording;
mod suite;
mod watch;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use prepare::Prepared;
use reverie_core::plan::Verdict;
use reverie_core::{Error, Result};
use serde::{Deserialize, Serialize};
use suite::Suite;

use crate::cmd::page::parse_seconds;
use crate::command::Command;
use crate::daemon::Context;
use crate::runner::report::{RunReport, Try};
use crate::runner::{RunFlags, Runner};

/// Run Markdown specs to a verdict, each with fresh cookies
///
/// A step that the spec's recording has is replayed, and any other is read from its words. It exits 0 only if every
/// step ran and every check held, 1 if one failed, and 2 if a step was unclear.
///
/// Example: reverie test .reverie/specs/login.md --url http://localhost:3000
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// Specs, or folders of them [default: .reverie/specs]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// The page to start on, in place of the spec's `url:`. With no path, it only moves that page to another origin
    #[arg(long)]
    url: Option<String>,
    /// What decides where builtin is not sure. With builtin, no model is called [default: jev if it has a key]
    #[arg(long, value_enum)]
    engine: Option<crate::engines::Kind>,
    /// Write a recording beside each spec that passes, with whatever was healed
    #[arg(long, short, conflicts_with = "frozen")]
    update: bool,
    /// How many specs run at once, in one browser [default: 1]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Run only this share of the specs, such as 2/3
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Try a spec that fails up to this many more times; one that then passes is reported as flaky
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    retries: u8,
    /// The longest that a spec may take, in place of its `timeout:` [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    spec_timeout: Option<Duration>,
    /// Also write the results to this file, as JUnit XML; if the specs cannot be run, it says why
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Keep going, and run each spec again when it or one that it includes is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    flags: RunFlags,
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let parsed = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed.filter(|(index, count)| (1..=*count).contains(index)).ok_or("write it as 1/3, 2/3 or 3/3".to_owned())
}

impl Command for Args {
    type Reply = Suite;

    async fn run(self, cx: &Context) -> Result<Suite> {
        if let Some(spec) = self.junit.as_ref().filter(|path| prepare::is_markdown(path)) {
            let message = format!("--junit would write its report over {}", spec.display());
            return Err(Error::refused(message, "give it a file of its own, as in --junit results.xml"));
        }
        let outcome = match self.watch {
            true => watch::run(cx, &self).await,
            false => async { self.run_specs(cx, prepare::all(cx, &self)?).await }.await,
        };
        outcome.map_err(|error| self.reported(cx, error))
    }
}

impl Args {
    pub fn of_spec(spec: PathBuf, url: String, flags: RunFlags) -> Self {
        Self { specs: vec![spec], url: Some(url), flags, ..Self::default() }
    }

    /// Puts the error in the place of the last report, which CI would otherwise show as this run's.
    fn reported(&self, cx: &Context, error: Error) -> Error {
        let error = cx.present(error);
        match self.junit.iter().try_for_each(|path| junit::write_error(&error, &cx.caller.cwd.join(path))) {
            Err(unwritten) if unwritten.message != error.message => {
                Error { message: format!("{}; and {}", error.message, unwritten.message), ..error }
            }
            _ => error,
        }
    }

    async fn run_specs(&self, cx: &Context, specs: Vec<Prepared>) -> Result<Suite> {
        let (total, done, mut reports) = (specs.len(), AtomicUsize::new(0), Vec::new());
        if total > 0 {
            let runner = Runner::with_engine(cx, &self.flags, self.engine).await?;
            let label = || format!("[{}/{total}] ", done.load(Ordering::Relaxed));
            let run = async |(index, spec): (usize, Prepared)| {
                let report = self.run_spec(&runner, spec, &label).await?;
                done.fetch_add(1, Ordering::Relaxed);
                if !cx.caller.json {
                    cx.emit(report.clone()).await;
                }
                Ok::<_, Error>((index, report))
            };
            let waiting: Vec<_> = specs.into_iter().enumerate().map(run).collect();
            let running = stream::iter(waiting).buffer_unordered(self.jobs.unwrap_or(1).into());
            let outcome: Result<Vec<_>> = running.try_collect().await;
            runner.browser.close().await;
            reports = outcome?;
            reports.sort_by_key(|(index, _)| *index);
        }
        let mut suite = Suite::new(reports.into_iter().map(|(_, report)| report).collect());
        cx.redact(&mut suite);
        self.junit.iter().try_for_each(|path| junit::write(&suite, &cx.caller.cwd.join(path)))?;
        Ok(suite)
    }

    async fn run_spec(
        &self,
        runner: &Runner<'_>,
        mut spec: Prepared,
        label: &(dyn Fn() -> String + Sync),
    ) -> Result<RunReport> {
        let (cx, mut earlier_tries) = (runner.cx, Vec::new());
        loop {
            if cx.is_abandoned() {
                return Err(Error::failed("the test was interrupted", "reverie runs list"));
            }
            let report = RunReport { spec: Some(spec.path.clone()), ..runner.run(&spec.job, label).await? };
            // A step that is unclear would be so again.
            if matches!(report.result, Verdict::Fail | Verdict::Incomplete) && earlier_tries.len() < self.retries.into()
            {
                earlier_tries.push(Try { why: report.why(), run: report.run });
                spec.renew_unique(cx, self)?;
                continue;
            }
            let has_passed = report.result == Verdict::Pass;
            let recorded =
                if self.update && has_passed { recording::update(cx, &spec.path, &report.run)? } else { None };
            return Ok(RunReport { flaky: has_passed && !earlier_tries.is_empty(), earlier_tries, recorded, ..report });
        }
    }
}
