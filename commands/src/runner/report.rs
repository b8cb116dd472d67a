//! What is said of one run of a spec or a recording.

use std::fmt;
use std::path::PathBuf;

use reverie_core::event::Healed;
use reverie_core::plan::{Status, Step, Verdict};
use reverie_core::text::{clip, counted, shell_word};
use reverie_core::{Error, texts};
use reverie_pilot::Halt;
use serde::Serialize;

use crate::client::print;
use crate::command::Reply;

#[derive(Clone, Default, Serialize)]
pub struct RunReport {
    /// `None` for a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<PathBuf>,
    pub run: String,
    pub result: Verdict,
    pub title: String,
    /// As the log has them, and so already redacted.
    pub steps: Vec<Step>,
    pub duration_ms: u64,
    /// How many steps came from a recording.
    pub replayed: usize,
    pub healed: usize,
    pub heals: Vec<Heal>,
    pub model_calls: usize,
    pub page_errors: Vec<String>,
    /// It passed, but not at the first try.
    pub flaky: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_tries: Vec<Try>,
    /// The recording, if it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub teardown_failures: Vec<Failure>,
    /// Why it could not be run to a verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Serialize)]
pub struct Heal {
    step: usize,
    #[serde(flatten)]
    healed: Healed,
}

#[derive(Clone, Serialize)]
pub struct Try {
    pub run: String,
    pub why: String,
}

/// A step that did not pass: either `expected` and `seen`, or a `reason` for stopping.
#[derive(Clone, Default, Serialize)]
pub struct Failure {
    step: usize,
    expected: Option<String>,
    seen: Option<String>,
    pub reason: Option<String>,
    candidates: Vec<String>,
    url: String,
    screenshot: Option<String>,
    /// It was replayed, and not read from its words.
    from_recording: bool,
}

texts!(RunReport {
    title, heals, page_errors, earlier_tries, failure, teardown_failures, error;
    spec, run, result, steps, duration_ms, replayed, healed, model_calls, flaky, recorded
});
texts!(Heal { healed; step });
texts!(Try { why; run });
texts!(Failure { expected, seen, reason, candidates, url; step, screenshot, from_recording });

impl From<(usize, Healed)> for Heal {
    fn from((step, healed): (usize, Healed)) -> Self {
        Self { step, healed }
    }
}

impl Failure {
    pub fn new(step: &Step, halt: Halt, url: String, screenshot: Option<String>, from_recording: bool) -> Self {
        let common = Self { step: step.n, url, screenshot, from_recording, ..Self::default() };
        match halt {
            Halt::Failed { expected, seen, candidates } => {
                Self { expected: Some(expected), seen: Some(seen), candidates, ..common }
            }
            Halt::Unsure { reason, candidates } => Self { reason: Some(reason), candidates, ..common },
        }
    }

    pub fn summary(&self) -> String {
        let (expected, seen) = (self.expected.as_deref().unwrap_or_default(), self.seen.as_deref().unwrap_or_default());
        self.reason.clone().unwrap_or_else(|| format!("expected {expected}; seen {seen}"))
    }
}

pub fn exit_code_of(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Pass => 0,
        Verdict::Fail => 1,
        Verdict::Blocked => 2,
        Verdict::Incomplete | Verdict::Running | Verdict::Done => 3,
    }
}

impl RunReport {
    /// Why it did not pass, on one line.
    pub fn why(&self) -> String {
        let failure = self.failure.iter().chain(&self.teardown_failures).next();
        let why = failure.map(|failure| format!("step {}: {}", failure.step, failure.summary()));
        why.or(self.error.as_ref().map(|error| error.message.clone())).unwrap_or_default()
    }

    fn next_step(&self, failure: &Failure, step: &Step) -> String {
        let spec = self.spec.as_ref().map(|spec| shell_word(&spec.to_string_lossy()));
        match (spec, &failure.reason) {
            (Some(spec), Some(_)) if step.admin && step.command.is_some() => {
                format!("read its command, then: reverie test {spec} --allow-admin")
            }
            (Some(spec), Some(_)) if step.admin => format!("work through it by hand: reverie spec {spec}"),
            (Some(_), Some(reason)) if reason.ends_with(" controls") => format!(
                "say which in step {}: the Save button, Save in the dialog, Save in the row of 'Bob', or the second Save button",
                step.n
            ),
            (Some(_), Some(reason)) if reason.starts_with("cannot tell what") && !failure.candidates.is_empty() => {
                format!("if step {} means a candidate, give its whole name in quotes", step.n)
            }
            (Some(_), Some(_)) => format!(
                "reword step {} like: Click 'Save' in the row of 'Bob'. Type 'x' into Name. Check that the page shows 'y'.",
                step.n
            ),
            (Some(spec), None) if failure.from_recording => {
                format!("reverie runs show {}; if the app is right: reverie test {spec} --update", self.run)
            }
            _ => format!("reverie events --run {}", self.run),
        }
    }

    fn write_failure(&self, f: &mut fmt::Formatter, failure: &Failure, step: &Step) -> fmt::Result {
        let mut fields = vec![
            ("expected", failure.expected.clone()),
            ("seen", failure.seen.clone()),
            ("stopped", failure.reason.clone()),
        ];
        fields.extend(failure.candidates.iter().map(|candidate| ("candidate", Some(candidate.clone()))));
        fields.extend([
            ("page", Some(failure.url.clone())),
            ("screenshot", failure.screenshot.clone()),
            ("next", Some(self.next_step(failure, step))),
        ]);
        fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .try_for_each(|(name, value)| write!(f, "\n    {:<12}{value}", format!("{name}:")))
    }
}

impl Reply for RunReport {
    fn exit_code(&self) -> u8 {
        exit_code_of(self.result)
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verdict = if self.flaky { "FLAKY".to_owned() } else { self.result.to_string().to_uppercase() };
        let spec = self.spec.as_ref().map_or_default(|spec| format!("{}, ", spec.display()));
        let replayed =
            if self.replayed > 0 { format!(", {} replayed", counted(self.replayed, "step")) } else { String::new() };
        write!(
            f,
            "{verdict} {} ({spec}{:.1} s{replayed}, run {})",
            self.title,
            self.duration_ms as f64 / 1000.0,
            self.run
        )?;
        for step in self.steps.iter().filter(|step| step.status != Status::Pending) {
            let title = if step.status == Status::Pass { clip(&step.title, 100) } else { step.title.clone() };
            let note = if step.status == Status::Skipped { step.note.clone() } else { String::new() };
            write!(f, "\n{}", Step { note, title, ..step.clone() })?;
            for Heal { healed, .. } in self.heals.iter().filter(|heal| heal.step == step.n) {
                write!(f, "\n    healed:     {} is now {}", healed.from, healed.to)?;
            }
            let mut failures =
                self.failure.iter().chain(&self.teardown_failures).filter(|failure| failure.step == step.n);
            failures.try_for_each(|failure| self.write_failure(f, failure, step))?;
        }
        let not_run = self.steps.iter().filter(|step| step.status == Status::Pending).count();
        if not_run > 0 && self.failure.is_some() {
            write!(f, "\n    {} not run", counted(not_run, "later step"))?;
        }
        self.error.iter().try_for_each(|error| write!(f, "\n{}", print::describe(error)))?;
        self.page_errors.iter().try_for_each(|error| write!(f, "\n    page error: {error}"))?;
        self.earlier_tries.iter().try_for_each(|Try { run, why }| write!(f, "\n    before:     run {run}, {why}"))?;
        match (&self.recorded, &self.spec) {
            (Some(path), _) => write!(f, "\n    recorded:   {}", path.display()),
            (None, Some(_)) if self.healed > 0 => write!(f, "\n    to keep what was healed, run it with --update"),
            _ => Ok(()),
        }
    }
}
