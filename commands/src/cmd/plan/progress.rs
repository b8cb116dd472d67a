use std::fmt;

use reverie_core::Result;
use reverie_core::checkpoint::Checkpoint;
use reverie_core::plan::{Plan, Verdict};
use reverie_core::text::{clip, one_line};
use reverie_projections::EventLine;
use serde::{Deserialize, Serialize};

use crate::cmd::run::events::Source;
use crate::command::{Command, Reply};
use crate::daemon::Context;

const EVENTS_SHOWN: usize = 8;

/// Show the plan, its notes and the last events on one screen
///
/// Example: reverie progress --run last
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A past run, by id or `last`, in place of the session's
    #[arg(long)]
    run: Option<String>,
}

#[derive(Serialize)]
pub struct Progress {
    run: String,
    result: Verdict,
    test: Option<Plan>,
    notes: Vec<String>,
    checkpoints: Vec<Checkpoint>,
    findings: Vec<reverie_core::event::Defect>,
    piloting: bool,
    events: Vec<EventLine>,
}

impl Command for Args {
    type Reply = Progress;

    async fn run(self, cx: &Context) -> Result<Progress> {
        let detail = cx.run(self.run.as_deref())?;
        let events = Source::of_run(&detail).latest(cx, EVENTS_SHOWN)?.events;
        Ok(Progress {
            run: detail.run.id,
            result: detail.run.result,
            test: detail.plan,
            notes: detail.notes,
            checkpoints: detail.checkpoints,
            findings: detail.findings,
            piloting: self.run.is_none() && cx.session()?.driving.pilot.lock().is_some(),
            events,
        })
    }
}

reverie_core::texts!(Progress { ; run, result, test, notes, checkpoints, findings, piloting, events });

impl Reply for Progress {}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "run {}: {}", self.run, self.result)?;
        if self.piloting {
            f.write_str(", and the pilot is working")?;
        }
        self.test.iter().try_for_each(|plan| write!(f, "\n{plan}"))?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n{finding}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {}", clip(&one_line(note), 200)))?;
        self.checkpoints
            .iter()
            .filter(|each| each.result.is_none())
            .try_for_each(|each| write!(f, "\ncheckpoint {each}"))?;
        self.events.iter().try_for_each(|event| write!(f, "\n{event}"))
    }
}
