//! What `test` says of all its specs together.

use std::fmt;

use reverie_core::plan::Verdict;
use reverie_core::text::counted;
use serde::Serialize;

use crate::command::Reply;
use crate::runner::report::{RunReport, exit_code_of};

#[derive(Serialize)]
pub struct Suite {
    result: Verdict,
    healed: usize,
    flaky: usize,
    model_calls: usize,
    pub specs: Vec<RunReport>,
}

reverie_core::texts!(Suite { specs; result, healed, flaky, model_calls });

impl Suite {
    pub fn new(specs: Vec<RunReport>) -> Self {
        let worst = [Verdict::Fail, Verdict::Incomplete, Verdict::Blocked];
        let result = worst.into_iter().find(|verdict| specs.iter().any(|spec| spec.result == *verdict));
        let sum = |count: fn(&RunReport) -> usize| specs.iter().map(count).sum();
        let (healed, flaky, model_calls) =
            (sum(|spec| spec.healed), sum(|spec| spec.flaky.into()), sum(|spec| spec.model_calls));
        Self { result: result.unwrap_or(Verdict::Pass), healed, flaky, model_calls, specs }
    }
}

impl Reply for Suite {
    fn exit_code(&self) -> u8 {
        exit_code_of(self.result)
    }
}

/// Each spec was printed as it finished.
impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = |verdict| self.specs.iter().filter(|spec| spec.result == verdict).count();
        write!(f, "{}: {} passed", counted(self.specs.len(), "spec"), count(Verdict::Pass) - self.flaky)?;
        let others = [
            (self.flaky, "flaky"),
            (count(Verdict::Fail), "failed"),
            (count(Verdict::Blocked), "stopped"),
            (count(Verdict::Incomplete), "incomplete"),
            (self.healed, "healed"),
        ];
        others.into_iter().filter(|(count, _)| *count > 0).try_for_each(|(count, word)| write!(f, ", {count} {word}"))
    }
}
