//! The results as JUnit XML, with a test case for each spec.

use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use reverie_core::plan::Verdict;
use reverie_core::{Error, Result};

use super::suite::Suite;
use crate::client::print;
use crate::files;

pub fn write(suite: &Suite, path: &Path) -> Result<()> {
    let mut cases = Vec::new();
    for spec in &suite.specs {
        let mut status = match spec.result {
            Verdict::Pass => TestCaseStatus::success(),
            Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
            _ => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        status.set_message(spec.why()).set_description(spec.to_string());
        for earlier in &spec.earlier_tries {
            let mut rerun = TestRerun::new(NonSuccessKind::Failure);
            rerun.set_message(earlier.why.as_str());
            status.add_rerun(rerun);
        }
        let (mut case, time) = (TestCase::new(spec.title.as_str(), status), Duration::from_millis(spec.duration_ms));
        case.set_classname(spec.spec.iter().map(|path| path.to_string_lossy()).collect::<String>())
            .set_time(time)
            .set_system_out(spec.to_string());
        cases.push(case);
    }
    save(cases, path)
}

/// For a suite that was refused or cut short: one case, which is an error.
pub fn write_error(error: &Error, path: &Path) -> Result<()> {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(error.message.as_str()).set_description(print::describe(error));
    let mut case = TestCase::new("reverie test", status);
    case.set_classname("reverie").set_time(Duration::ZERO);
    save(vec![case], path)
}

fn save(all: Vec<TestCase>, path: &Path) -> Result<()> {
    let (mut report, mut cases) = (Report::new("reverie"), TestSuite::new("specs"));
    let total = all.iter().filter_map(|case| case.time).sum();
    cases.set_time(total).add_test_cases(all);
    report.set_time(total).add_test_suite(cases);
    files::replace(path, &report.to_string().expect("a report serializes"))
}
