//! What `test` says of each spec, and of them all.

use std::fmt;
use std::path::PathBuf;

use reverie_core::plan::{Status, Step, Verdict};
use reverie_core::text::{clip, counted};
use reverie_core::{Error, texts};
use reverie_pilot::builtin::Halt;
use serde::Serialize;

use crate::client::print;
use crate::command::Reply;

#[derive(Serialize)]
pub struct TestReport {
    result: Verdict,
    specs: Vec<SpecReport>,
}

#[derive(Clone, Serialize)]
pub struct SpecReport {
    pub spec: PathBuf,
    pub run: String,
    pub result: Verdict,
    pub title: String,
    /// As the log has them, and so already redacted.
    pub steps: Vec<Step>,
    pub duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Why it could not be run to a verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

/// The step that ended a spec: either `expected` and `seen`, or a `reason` for stopping.
#[derive(Clone, Default, Serialize)]
pub struct Failure {
    step: usize,
    expected: Option<String>,
    seen: Option<String>,
    pub reason: Option<String>,
    candidates: Vec<String>,
    url: String,
    screenshot: Option<String>,
    #[serde(skip)]
    is_admin: bool,
}

texts!(TestReport { specs; result });
texts!(SpecReport { title, failure, error; spec, run, result, steps, duration_ms });
texts!(Failure { expected, seen, reason, candidates, url; step, screenshot, is_admin });

impl Failure {
    pub fn new(step: Step, halt: Halt, url: String, screenshot: Option<String>) -> Self {
        let common = Self { step: step.n, is_admin: step.admin, url, screenshot, ..Self::default() };
        match halt {
            Halt::Failed { expected, seen } => Self { expected: Some(expected), seen: Some(seen), ..common },
            Halt::Unsure { reason, candidates } => Self { reason: Some(reason), candidates, ..common },
        }
    }

    pub fn summary(&self) -> String {
        let (expected, seen) = (self.expected.as_deref().unwrap_or_default(), self.seen.as_deref().unwrap_or_default());
        self.reason.clone().unwrap_or_else(|| format!("expected {expected}; seen {seen}"))
    }
}

impl TestReport {
    pub fn new(specs: Vec<SpecReport>) -> Self {
        let worst = [Verdict::Fail, Verdict::Incomplete, Verdict::Blocked];
        let result = worst.into_iter().find(|verdict| specs.iter().any(|spec| spec.result == *verdict));
        Self { result: result.unwrap_or(Verdict::Pass), specs }
    }
}

impl Reply for TestReport {
    fn exit_code(&self) -> u8 {
        match self.result {
            Verdict::Pass => 0,
            Verdict::Fail => 1,
            Verdict::Blocked => 2,
            Verdict::Incomplete | Verdict::Running | Verdict::Done => 3,
        }
    }
}

/// Each spec was printed as it finished.
impl fmt::Display for TestReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = |verdict| self.specs.iter().filter(|spec| spec.result == verdict).count();
        write!(f, "{}: {} passed", counted(self.specs.len(), "spec"), count(Verdict::Pass))?;
        let others = [(Verdict::Fail, "failed"), (Verdict::Blocked, "stopped"), (Verdict::Incomplete, "incomplete")];
        others
            .into_iter()
            .filter(|(verdict, _)| count(*verdict) > 0)
            .try_for_each(|(verdict, word)| write!(f, ", {} {word}", count(verdict)))
    }
}

impl Reply for SpecReport {}

impl fmt::Display for SpecReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (verdict, seconds) = (self.result.to_string().to_uppercase(), self.duration_ms as f64 / 1000.0);
        write!(f, "{verdict} {} ({}, {seconds:.1} s, run {})", self.title, self.spec.display(), self.run)?;
        for step in self.steps.iter().filter(|step| step.status != Status::Pending) {
            let title = if step.status == Status::Pass { clip(&step.title, 100) } else { step.title.clone() };
            write!(f, "\n{}", Step { note: String::new(), title, ..step.clone() })?;
        }
        self.error.iter().try_for_each(|error| write!(f, "\n{}", print::describe(error)))?;
        let Some(failure) = &self.failure else { return Ok(()) };
        let next = match failure.reason {
            Some(_) if failure.is_admin => format!("work through it by hand: reverie spec {}", self.spec.display()),
            Some(_) => {
                format!(
                    "reword step {} like: Click 'Save' in the row of 'Bob'. Type 'x' into Name. Check that the page shows 'y'.",
                    failure.step
                )
            }
            None => format!("reverie events --run {}", self.run),
        };
        let mut fields = vec![("expected", &failure.expected), ("seen", &failure.seen), ("stopped", &failure.reason)];
        let candidates: Vec<_> = failure.candidates.iter().cloned().map(Some).collect();
        fields.extend(candidates.iter().map(|candidate| ("candidate", candidate)));
        let (url, next) = (Some(failure.url.clone()), Some(next));
        fields.extend([("page", &url), ("screenshot", &failure.screenshot), ("next", &next)]);
        for (name, value) in fields.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
            write!(f, "\n    {:<12}{value}", format!("{name}:"))?;
        }
        match self.steps.len() - failure.step.min(self.steps.len()) {
            0 => Ok(()),
            rest => write!(f, "\n    {} not run", counted(rest, "later step")),
        }
    }
}
