//! Work for a terminal that a run waits on, and never does by itself.

use std::fmt;

use regex::regex;
use serde::{Deserialize, Serialize};

use crate::event::{Event, Marked};
use crate::plan::{Status as StepStatus, Step};
use crate::redact::{MASK, Redactor};
use crate::text::{ELLIPSIS, clip, fold, has_words, occurrences, one_line, quoted};
use crate::{Error, Result};

const MAX_TITLE_CHARS: usize = 300;
const MAX_OUTPUT_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raised {
    pub checkpoint: String,
    pub title: String,
    pub command: Option<String>,
    pub step: Option<usize>,
    /// `plan` or `orchestrator`.
    pub source: String,
}

/// Its command is about to run, so that it never runs twice unnoticed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Begun {
    pub checkpoint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    pub checkpoint: String,
    pub status: Status,
    pub exit_code: Option<i32>,
    /// The end of what the command printed.
    pub output: String,
    pub note: String,
}

crate::texts!(Raised { title, command; checkpoint, step, source });
crate::texts!(Begun { ; checkpoint });
crate::texts!(Resolved { output, note; checkpoint, status, exit_code });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Done,
    Failed,
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub id: String,
    pub title: String,
    pub command: Option<String>,
    pub step: Option<usize>,
    pub source: String,
    pub status: Status,
    pub created: String,
    /// Its command was started, and may have had its effect.
    pub begun: bool,
    pub result: Option<Resolved>,
}

impl Raised {
    pub fn of_step(id: u32, step: &Step) -> Self {
        Self::new(id, &step.title, step.command.clone(), Some(step.n), "plan")
    }

    pub fn new(id: u32, title: &str, command: Option<String>, step: Option<usize>, source: &str) -> Self {
        let (checkpoint, title) = (format!("{:06x}", id >> 8), clip(&one_line(title), MAX_TITLE_CHARS));
        Self {
            checkpoint,
            title,
            command: command.filter(|command| !command.trim().is_empty()),
            step,
            source: source.to_owned(),
        }
    }
}

impl Checkpoint {
    pub fn new(raised: &Raised, created: String) -> Self {
        let Raised { checkpoint: id, title, command, step, source } = raised.clone();
        Self { id, title, command, step, source, status: Status::Pending, created, begun: false, result: None }
    }

    fn check_pending(&self) -> Result<()> {
        match self.status {
            Status::Pending => Ok(()),
            status => {
                Err(Error::refused(format!("the checkpoint {} is {status} already", self.id), "reverie checkpoints"))
            }
        }
    }

    /// The command, if it may be run now.
    pub fn runnable(&self) -> Result<&str> {
        self.check_pending()?;
        let problem = match &self.command {
            None => "has no command",
            Some(_) if self.begun => "was started before, and may have had its effect",
            Some(command) if command.contains(MASK) || command.contains("${SECRET_") => {
                "had a secret in its command, which was not kept"
            }
            Some(command) => return Ok(command),
        };
        Err(Error::refused(
            format!("the checkpoint {} {problem}", self.id),
            format!("see to it yourself, then: reverie resolve {} done", self.id),
        ))
    }

    /// The words after `reverie` that settle it.
    pub fn next_command(&self) -> String {
        if self.runnable().is_ok() { format!("exec {}", self.id) } else { format!("resolve {} done", self.id) }
    }

    /// The outcome, and the mark that it gives its step.
    pub fn resolve(&self, status: Status, exit_code: Option<i32>, output: &str, note: String) -> Result<Vec<Event>> {
        self.check_pending()?;
        let step_status = match status {
            Status::Done => StepStatus::Pass,
            Status::Failed => StepStatus::Fail,
            Status::Skipped => StepStatus::Skipped,
            Status::Pending => return Err(Error::refused("pending is no outcome", "give done, failed or skipped")),
        };
        let output = end_of(output);
        let mark = self.step.map(|step| Marked { step, status: step_status, note: note.clone() }.into());
        Ok([Resolved { checkpoint: self.id.clone(), status, exit_code, output, note }.into()]
            .into_iter()
            .chain(mark)
            .collect())
    }
}

/// A private key is known by its first line, so what has a credential's shape is masked before the cut.
fn end_of(output: &str) -> String {
    let mut output = output.to_owned();
    if output.chars().count() > MAX_OUTPUT_CHARS {
        Redactor::default().redact(&mut output);
    }
    match output.char_indices().nth_back(MAX_OUTPUT_CHARS) {
        Some((at, cut)) => format!("{ELLIPSIS}{}", &output[at + cut.len_utf8()..]),
        None => output,
    }
}

/// A command fails by its exit code, or by not printing what a title such as "…; expect 1." asks for.
pub fn judge(title: &str, exit_code: i32, output: &str) -> (Status, String) {
    let expectation = regex!(r#"(?i-u)\bexpect (?u:([0-9]+)|['‘"“](.+)['’"”])[. ]*$"#);
    let expected = expectation.captures(title).and_then(|found| Some(fold(found.iter().flatten().last()?.as_str())));
    // Under a count of 0, a database prints "(1 row)".
    let is_count = expected.as_ref().is_some_and(|wanted| wanted.parse::<u64>().is_ok())
        && regex!(r"(?m)^[ |]*[0-9]+[ |\r]*$").is_match(output);
    let footer = regex!(r"(?m)^(\(1 row\)|1 row in set.*)");
    let printed = fold(&if is_count { footer.replace_all(output, "") } else { output.into() });
    let is_there = |wanted: &String| has_words(&printed, wanted) && occurrences(&printed, wanted).next().is_some();
    match expected.filter(|wanted| exit_code == 0 && !is_there(wanted)) {
        Some(wanted) => (Status::Failed, format!("exit 0, but it did not print {}", quoted(&wanted))),
        None => (if exit_code == 0 { Status::Done } else { Status::Failed }, format!("exit {exit_code}")),
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.id, self.status)?;
        self.step.iter().try_for_each(|step| write!(f, " (step {step})"))?;
        write!(f, " {}", one_line(&self.title))?;
        self.command.iter().try_for_each(|command| write!(f, "\n  $ {}", command.replace('\n', "\n  > ")))?;
        self.result
            .iter()
            .filter(|result| !result.note.is_empty())
            .try_for_each(|result| write!(f, "\n  {}", one_line(&result.note)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_is_not_what_was_expected() {
        assert_eq!(judge("Count the rows; expect 1.", 0, "").0, Status::Failed);
        assert_eq!(judge("Count the rows; expect 1.", 0, "1\n").0, Status::Done);
        assert_eq!(judge("Clear the rows", 0, "").0, Status::Done);
        for (printed, status) in
            [(" count\n---\n 0\n(1 row)", Status::Failed), (" name\n---\n Ada\n(1 row)", Status::Done)]
        {
            assert_eq!(judge("Look; expect 1.", 0, printed).0, status, "{printed}");
        }
    }

    #[test]
    fn cutting_a_long_output_lays_no_secret_bare() {
        let key =
            format!("-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----", "AAAA\n".repeat(MAX_OUTPUT_CHARS));
        assert_eq!(end_of(&key), MASK);

        let (mut redactor, rest) = (Redactor::default(), ".".repeat(MAX_OUTPUT_CHARS - "-horse".len()));
        redactor.learn(Some("PASSWORD"), "correct-horse");
        let mut kept = end_of(&format!("correct-horse{rest}"));
        redactor.redact(&mut kept);
        assert_eq!(kept, format!("…${{PASSWORD}}{rest}"));
    }
}
