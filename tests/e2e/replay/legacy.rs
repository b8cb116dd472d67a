//! Run folders of the Python edition. The fixture is synthetic: it was written to that format, and no tool recorded it.

use crate::inspect::{column, files_holding};
use crate::support::{Env, Ran, in_repo};

const IDS: [&str; 4] = [
    "basket-20260921-091500~0",
    "checkout-20260922-140230~0",
    "default-20260918-163005~1",
    "night-shift-20260923-024710~0",
];

fn with_old_runs() -> Env {
    let env = Env::new();
    Ran::of(env.program("cp", "-R").arg(in_repo("tests/fixtures/legacy-runs/artifacts")).arg(".")).exits(0);
    env
}

fn lists_and_prunes(env: &Env) {
    let runs = &env.json("runs list")["runs"];
    assert_eq!(column(runs, "id"), IDS);
    assert_eq!(column(runs, "result"), ["pass", "fail", "pass", "incomplete"]);
    assert_eq!(column(runs, "title")[2], "TEA-04 Search finds oolong");
    env.ok("runs prune").has(IDS[1]).has(IDS[3]).lacks("default");
    assert_eq!(column(&env.json("runs list")["runs"], "id"), [IDS[0], IDS[2]]);
    env.ok(&format!("walkthrough {}", IDS[0])).has("basket");
}

#[test]
fn old_runs_list_and_prune_where_they_are() {
    lists_and_prunes(&with_old_runs());
}

#[test]
fn old_runs_list_and_prune_the_same_once_imported() {
    let env = with_old_runs();
    let (copied, old) = (with_old_runs(), "artifacts/agent-sessions/basket-20260921-091500");
    copied.ok("runs import-legacy --copy").has("copied 4 runs");
    copied.ok("runs import-legacy --copy").has("copied 0 runs");
    env.ok("runs import-legacy --map-source /srv/old-shop/specs/=specs/").has("1 line could not be read");
    assert!(copied.project.join(old).exists() && !env.project.join(old).exists());
    env.ok("log rebuild");
    lists_and_prunes(&env);

    let runs = env.project.join(".reverie/runs");
    let summary = std::fs::read_to_string(runs.join("default-20260918-163005/run.json")).unwrap();
    assert!(summary.contains("\"TEA-04\"") && summary.contains("\"pass\""), "{summary}");
    assert!(env.json(&format!("runs show {}", IDS[0]))["summary"]["source"].as_str().unwrap().starts_with("specs/"));
    let trail = in_repo("tests/fixtures/legacy-runs/artifacts/agent-sessions/night-shift-20260923-024710/trail.jsonl");
    let trail = std::fs::read_to_string(trail).unwrap();
    assert!(!files_holding(&runs, &trail).is_empty());
}
