//! Replay beside `@playwright/test` on one flow, and the list of a long history.

use std::time::Instant;

use crate::support::{Django, Env, Ran, playwright};
use crate::{PASSWORD, medians, millis, row};

pub fn timed(command: &mut std::process::Command) -> f64 {
    let began = Instant::now();
    millis((Ran::of(command), began.elapsed()))
}

/// Each side starts from nothing, with no daemon and no browser, as in CI.
pub fn flow() {
    let (env, django) = (Env::new(), Django::start(PASSWORD));
    env.write(".env", format!("ADMIN_PASSWORD={PASSWORD}"));
    django.drive(&env);
    env.ok("runs export last --out users.md");
    env.ok("runs export last --format playwright");
    let [times] = medians(&[true, false], 9, |is_reverie| {
        env.ok("kill");
        std::thread::sleep(std::time::Duration::from_millis(500));
        let mut command = if *is_reverie { env.command("test users.md --frozen") } else { playwright(&env) };
        [timed(command.env("ADMIN_PASSWORD", PASSWORD))]
    });
    assert_eq!(django.sql("select count(*) from django_admin_log"), serde_json::json!([[3 * 19]]));
    row("Django admin: replay, against Playwright (ms)", times);
}

/// Copies of a trail of the Python edition, under `old/`.
pub fn write_legacy_runs(env: &Env, count: usize) {
    let trail = crate::support::in_repo(
        "tests/fixtures/legacy-runs/artifacts/agent-sessions/basket-20260921-091500/trail.jsonl",
    );
    let trail = std::fs::read(trail).unwrap();
    (0..count).for_each(|n| drop(env.write(&format!("old/run{n}-20260921-091500/trail.jsonl"), &trail)));
}

pub fn history() {
    let env = Env::new();
    write_legacy_runs(&env, 10_000);
    println!("import of 10,000 runs: {:.0} ms", timed(&mut env.command("runs import-legacy --from old")));
    assert_eq!(env.json("runs list --all")["runs"].as_array().unwrap().len(), 10_000);
    let [[text, json]] = medians(&["runs list", "runs list --all --json"], 21, |line| [timed(&mut env.command(line))]);
    println!("runs list over 10,000 runs: {text:.1} ms, and {json:.1} ms for all as JSON");
}
