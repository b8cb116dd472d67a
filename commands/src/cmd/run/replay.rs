use std::path::{Path, PathBuf};
use std::time::Duration;

use reverie_core::event::PlanLoaded;
use reverie_core::page::{Action, Subject};
use reverie_core::plan::{Status, Step};
use reverie_core::recording::{Move, Origin, substitute};
use reverie_core::text::{Texts, clip, quoted};
use reverie_core::variables::{UNIQUE, Variables, names_in, names_within};
use reverie_core::{Error, Result};
use reverie_driver::resolve_url;
use serde::{Deserialize, Serialize};

use super::test::recording::uploads;
use crate::command::Command;
use crate::daemon::Context;
use crate::files;
use crate::runner::report::RunReport;
use crate::runner::variables::Given;
use crate::runner::{How, Job, RunFlags, Runner, start_page};
use crate::shelf::{Retold, RootFlags, Shelf};

/// Each wait has its own deadline, and the run was as long as it was.
const TIME_LIMIT: Duration = Duration::from_secs(86_400);

/// Do a recorded run again in a fresh browser context, whoever drove it, with no model
///
/// Each action waits for what it led to before. Secrets are taken from the variables that they were recorded as.
/// With --browser it runs in a new tab of your own browser, with your logins.
///
/// Example: reverie replay last --url https://staging.example.test --set ada=grace
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    pub run: String,
    /// Another origin. With a path, it is the start page too
    #[arg(long)]
    pub url: Option<String>,
    /// Use NEW wherever OLD was typed, chosen or checked for, or named a target; repeatable
    #[arg(long = "set", value_name = "OLD=NEW", value_parser = parse_swap)]
    pub swaps: Vec<(String, String)>,
    #[command(flatten)]
    pub roots: RootFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

pub fn parse_swap(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .filter(|(old, _)| !old.is_empty())
        .map(|(old, new)| (old.to_owned(), new.to_owned()))
        .ok_or("write it as OLD=NEW".to_owned())
}

/// A field may be left empty, but a target or a check for text may not.
fn is_blanked(each: &Move, swap: &(String, String)) -> bool {
    let blanks = |mut each: Move| {
        match &mut each {
            Move::Act(deed) => deed.action = Action::Hover,
            Move::Check { that, .. } => that.retain(|condition| !matches!(condition.subject, Subject::Value { .. })),
            _ => {}
        }
        let mut count = 0;
        each.each_text(&mut |text| count += usize::from(text.trim().is_empty()));
        count
    };
    let mut changed = each.clone();
    substitute(&mut changed, std::slice::from_ref(swap));
    blanks(changed) > blanks(each.clone())
}

impl Command for Args {
    type Reply = RunReport;

    async fn run(self, cx: &Context) -> Result<RunReport> {
        let job = self.job(cx)?;
        let runner = Runner::start(cx, &self.flags).await?;
        let report = runner.run(&job, &String::new).await;
        runner.browser.close().await;
        report
    }
}

impl Args {
    /// Whatever would stop the replay halfway is refused here, before anything is done.
    fn job(&self, cx: &Context) -> Result<Job> {
        let stored = Shelf::new(cx, &self.roots)?.open(&self.run)?;
        let (id, given) = (&stored.detail.run.id, Given::parse(&self.flags.variables)?);
        let Retold { start, mut steps, teardown } = stored.retell()?;
        let files_from = stored
            .detail
            .run
            .source
            .as_ref()
            .map_or(cx.caller.cwd.clone(), |source| Path::new(source).with_file_name(""));
        let mut variables = Variables::default();
        names_in(&start).try_for_each(|name| given.require(cx, name, &mut variables))?;
        let start = variables.expand(&start);
        let url = self.url.as_ref().map_or_else(|| resolve_url(&start, ""), |url| start_page(url, &start))?;
        self.adapt(&mut steps, &Origin::of(&start), &Origin::of(url.as_str()))?;

        let (mut saved, mut how) = (Vec::new(), Vec::new());
        for (step, n) in steps.iter().zip(1..) {
            let at_step = |error: Error| Error {
                message: format!(
                    "{id} cannot be replayed: step {n}, {}: {}",
                    quoted(&clip(&step.text, 80)),
                    error.message
                ),
                ..error
            };
            for each in &step.moves {
                names_within(each)
                    .iter()
                    .filter(|name| !saved.contains(*name))
                    .try_for_each(|name| given.require(cx, name, &mut variables))
                    .map_err(at_step)?;
                saved.extend(if let Move::Save { name, .. } = each { Some(name.clone()) } else { None });
            }
            uploads(&step.moves)
                .try_for_each(|file| files::readable(&files_from, variables.expand(file).as_ref()).map(drop))
                .map_err(at_step)?;
            let Step { admin, command, .. } = Step::new(n, &step.text);
            let is_raw = step.moves.iter().filter_map(Move::deed).any(|deed| matches!(deed.action, Action::Cdp { .. }))
                && stored.started.imported.is_some();
            let runs_command = admin && step.status != Status::Skipped;
            if runs_command && command.as_ref().is_none_or(|command| command.contains(reverie_core::redact::MASK)) {
                return Err(at_step(Error::refused(
                    "a person saw to it, and no whole command was kept",
                    "export it as a spec, and give the step one",
                )));
            }
            if (runs_command || is_raw) && !self.flags.allow_admin {
                return Err(at_step(Error::refused(
                    "it runs a command",
                    format!("read it, then: reverie replay {id} --allow-admin"),
                )));
            }
            for name in names_in(&step.text)
                .filter(|name| (admin || *name == UNIQUE) && !saved.iter().any(|saved| saved == name))
            {
                given.value(cx, name)?.map_or(Ok(()), |_| given.require(cx, name, &mut variables))?;
            }
            how.push(match step.is_whole {
                _ if runs_command => How::Decide,
                true if step.moves.is_empty() => How::Skip,
                true => How::Replay(step.moves.clone()),
                false => How::ReplayAndStop(step.moves.clone()),
            });
        }
        if how.iter().all(|how| how.moves().is_empty()) {
            return Err(Error::refused(
                format!("{id} did nothing on a page, so there is nothing to replay"),
                "reverie runs list",
            ));
        }
        let (setup, run) = (stored.started.setup, stored.detail.run);
        if let Some(state) = setup
            .state
            .as_ref()
            .map(PathBuf::from)
            .filter(|state| self.flags.browser.state.is_none() && !state.exists())
        {
            return Err(Error::refused(
                format!("the run started with {}, which is gone", state.display()),
                "give it another with --state FILE",
            ));
        }
        let title = if run.title.starts_with("Replay of ") { run.title } else { format!("Replay of {}", run.id) };
        let steps = steps.into_iter().map(|step| step.text).collect();
        let plan = PlanLoaded {
            title,
            spec_id: run.spec_id,
            source: run.source,
            steps,
            notes: vec![format!("Replays {}", run.id)],
            teardown,
        };
        Ok(Job {
            session_name: "replay".to_owned(),
            plan,
            how,
            url,
            variables,
            setup,
            files_from,
            time_limit: TIME_LIMIT,
            is_updating: false,
        })
    }

    fn adapt(&self, steps: &mut [crate::shelf::RetoldStep], then: &Origin, now: &Origin) -> Result<()> {
        let changes = |swap: &(String, String)| {
            // To tell whether the old value is there even when the new one is the same.
            let probe = [(swap.0.clone(), format!("{}x", swap.0))];
            steps.iter().flat_map(|step| &step.moves).any(|each| {
                let mut changed = each.clone();
                substitute(&mut changed, &probe);
                changed != *each
            })
        };
        if let Some((old, _)) = self.swaps.iter().find(|swap| !changes(swap)) {
            return Err(Error::refused(
                format!("the run has no {} to replace", quoted(old)),
                "give --set a whole value as it was typed, or --var for a variable",
            ));
        }
        for (at, swap) in self.swaps.iter().enumerate() {
            let old = quoted(&swap.0);
            if self.swaps[..at].iter().any(|earlier| earlier.0 == swap.0) {
                return Err(Error::refused(format!("--set replaces {old} twice"), "give each OLD one NEW"));
            }
            if let Some(n) = steps.iter().position(|step| step.moves.iter().any(|each| is_blanked(each, swap))) {
                return Err(Error::refused(
                    format!(
                        "with nothing in place of {old}, step {} has no text to check or to find its control by",
                        n + 1
                    ),
                    "give --set a NEW, or export the run as a spec and edit that",
                ));
            }
        }
        let host = |origin: &Origin| origin.0.split_once("://").map_or_default(|(_, host)| host.to_owned());
        let moved = [(then.0.clone(), now.0.clone()), (host(then), host(now))];
        for step in steps {
            for each in &mut step.moves {
                substitute(each, &self.swaps);
                // Only a script or a check still spells the origin out.
                if each.deed().is_none_or(|deed| matches!(deed.action, Action::Eval { .. } | Action::Cdp { .. })) {
                    each.each_text(&mut |text| *text = reverie_core::variables::swap_words(text, &moved, false));
                }
            }
            step.reword(&self.swaps);
        }
        Ok(())
    }
}
