mod changes;
mod checkpoints;
mod django;
mod history;
mod legacy;
mod steps;
mod suites;

use crate::support::Env;

/// Drives a new session by these commands, and returns the id of its run.
#[track_caller]
fn record(env: &Env, url: &str, commands: &[&str]) -> String {
    env.ok(&format!("start --headless --url {url}"));
    commands.iter().for_each(|command| drop(env.ok(command)));
    env.ok("stop");
    last_run(env)
}

fn last_run(env: &Env) -> String {
    env.json("runs show last")["run"].as_str().unwrap().to_owned()
}
