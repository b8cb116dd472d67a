//! The results as JUnit XML, with a test case for each spec.

use std::path::Path;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use reverie_core::Result;
use reverie_core::plan::Verdict;

use super::suite::Suite;
use crate::files;

pub fn write(suite: &Suite, path: &Path) -> Result<()> {
    let (mut report, mut cases, mut total) = (Report::new("reverie"), TestSuite::new("specs"), Duration::ZERO);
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
        cases.add_test_case(case);
        total += time;
    }
    cases.set_time(total);
    report.set_time(total).add_test_suite(cases);
    files::replace(path, &report.to_string().expect("a report serializes"))
}
