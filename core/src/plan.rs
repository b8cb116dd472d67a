//! A list of steps, and the verdict that their marks add up to.

use std::fmt;

use regex::regex;
use serde::{Deserialize, Serialize};

use crate::event::{Marked, PlanLoaded};
use crate::text::{counted, one_line};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub title: String,
    pub spec_id: Option<String>,
    pub source: Option<String>,
    pub result: Verdict,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub n: usize,
    pub title: String,
    pub status: Status,
    pub note: String,
    /// Work for a terminal, which the session never does by itself.
    pub admin: bool,
    pub command: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Running,
    Pass,
    Fail,
    Blocked,
    Skipped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Running,
    Pass,
    Fail,
    Blocked,
    /// The run ended, or crashed, with steps still open.
    Incomplete,
    /// A session with no plan that was stopped: there was nothing to pass.
    Done,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Status {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }
}

const ADMIN: &str = "[admin]";

pub(crate) fn is_admin(step: &str) -> bool {
    step.get(..ADMIN.len()).is_some_and(|start| start.eq_ignore_ascii_case(ADMIN))
}

impl Step {
    pub fn new(n: usize, text: &str) -> Self {
        let admin = is_admin(text);
        let (title, command) = if admin {
            let spans = || text[ADMIN.len()..].split('`');
            (spans().step_by(2).collect(), spans().nth(1).map(str::to_owned))
        } else {
            // Inside quotes, these marks are part of what is typed.
            let marks = regex!(r#"(\B'[^']*'\B|"[^"]*")|\*\*|`"#);
            (marks.replace_all(text, "$1").into_owned(), None)
        };
        Self { n, title: one_line(&title), status: Status::Pending, note: String::new(), admin, command }
    }
}

impl Plan {
    pub fn new(loaded: &PlanLoaded) -> Self {
        Self {
            title: loaded.title.clone(),
            spec_id: loaded.spec_id.clone(),
            source: loaded.source.clone(),
            result: Verdict::Running,
            steps: loaded.steps.iter().zip(1..).map(|(text, n)| Step::new(n, text)).collect(),
        }
    }

    pub fn decide_mark(&self, step: usize, status: Status, note: String) -> Result<Marked> {
        if !(1..=self.steps.len()).contains(&step) {
            let message = format!("there is no step {step}: the plan has {}", counted(self.steps.len(), "step"));
            return Err(Error::refused(message, "reverie progress"));
        }
        Ok(Marked { step, status, note })
    }

    pub fn fold(&mut self, marked: &Marked) {
        if let Some(step) = marked.step.checked_sub(1).and_then(|index| self.steps.get_mut(index)) {
            (step.status, step.note) = (marked.status, marked.note.clone());
        }
        let any = |test: fn(Status) -> bool| self.steps.iter().any(|step| test(step.status));
        self.result = if any(|status| status == Status::Fail) {
            Verdict::Fail
        } else if any(Status::is_open) {
            Verdict::Running
        } else if any(|status| status == Status::Blocked) {
            Verdict::Blocked
        } else {
            Verdict::Pass
        };
    }

    /// No more marks will come.
    pub fn close(&mut self) {
        if self.result == Verdict::Running {
            let blocked = self.steps.iter().any(|step| step.status == Status::Blocked);
            self.result = if blocked { Verdict::Blocked } else { Verdict::Incomplete };
        }
    }

    pub fn steps_done(&self) -> usize {
        self.steps.iter().filter(|step| !step.status.is_open()).count()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>3} {:<7} {}{}", self.n, self.status, if self.admin { "[admin] " } else { "" }, self.title)?;
        if self.note.is_empty() { Ok(()) } else { write!(f, " ({})", one_line(&self.note)) }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}, {} of {} done", self.title, self.result, self.steps_done(), self.steps.len())?;
        self.steps.iter().try_for_each(|step| write!(f, "\n{step}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Status::*;
    use super::*;

    fn marked(statuses: &[Status]) -> Plan {
        let steps = vec!["Step".to_owned(); statuses.len()];
        let mut plan = Plan::new(&PlanLoaded { steps, ..PlanLoaded::default() });
        for (status, step) in statuses.iter().zip(1..) {
            plan.fold(&plan.decide_mark(step, *status, String::new()).unwrap());
        }
        plan
    }

    #[test]
    fn marks_add_up_to_a_verdict() {
        assert_eq!(marked(&[Fail, Pending]).result, Verdict::Fail);
        assert_eq!(marked(&[Blocked, Pending]).result, Verdict::Running);
        assert_eq!(marked(&[Blocked, Pass]).result, Verdict::Blocked);
        assert_eq!(marked(&[Skipped, Pass]).result, Verdict::Pass);
    }

    #[test]
    fn a_plan_closed_with_open_steps_is_incomplete() {
        let mut plan = marked(&[Pass, Running]);
        plan.close();
        assert_eq!(plan.result, Verdict::Incomplete);
    }

    #[test]
    fn an_admin_step_takes_its_first_code_span_as_the_command() {
        let step = Step::new(1, "[Admin] Count the rows. `./count.sh` `other`");
        assert_eq!((step.admin, &*step.title, step.command.as_deref()), (true, "Count the rows.", Some("./count.sh")));
    }
}
