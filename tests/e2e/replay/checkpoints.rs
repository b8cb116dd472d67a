use std::process::Stdio;

use crate::inspect::{column, kill_9};
use crate::support::{Env, Owned};

fn ids(env: &Env) -> Vec<String> {
    column(&env.json("checkpoints")["checkpoints"], "id")
}

#[test]
fn a_command_runs_only_when_confirmed_and_its_outcome_marks_the_step() {
    let env = Env::with_page("<p>Home");
    env.ok("plan --title Seed --step Seed --step Count --step Look");
    env.ok("checkpoint Seed --command 'touch seeded' --step 1");
    env.ok("checkpoint Count --command 'echo none; exit 3' --step 2");
    env.ok("checkpoint 'Ask the bank' --step 3");
    let ids = ids(&env);
    env.run(&format!("exec {}", ids[0])).exits(2).has("--yes");
    assert!(!env.project.join("seeded").exists());
    env.ok(&format!("exec {} --yes", ids[0]));
    assert!(env.project.join("seeded").exists());
    env.run(&format!("exec {} --yes", ids[0])).exits(2);
    env.run(&format!("exec {} --yes", ids[1])).exits(1).has("none");
    env.run(&format!("exec {} --yes", ids[2])).exits(2).has("resolve");
    env.ok(&format!("resolve {} skipped --note Closed", ids[2]));
    assert_eq!(column(&env.json("checkpoints")["checkpoints"], "status"), ["done", "failed", "skipped"]);
    env.ok("progress").has("1 pass").has("2 fail").has("3 skipped");
}

#[test]
fn a_checkpoint_wakes_wait_and_survives_a_crash() {
    let env = Env::with_page("<p>Home");
    let mut waiting = Owned(env.command("wait").stdout(Stdio::piped()).spawn().unwrap());
    env.ok("checkpoint Seed --command 'touch seeded'");
    let said = std::io::read_to_string(waiting.0.stdout.take().unwrap()).unwrap();
    assert!(said.contains("touch seeded") && said.contains("reverie exec"), "{said}");

    let before = ids(&env);
    kill_9(&env.json("status")["daemon"]["pid"]);
    assert_eq!(ids(&env), before);
    env.ok(&format!("exec {} --yes", before[0]));
    env.ok("checkpoints").has("done");
    env.ok("log rebuild");
    env.ok("checkpoints").has("done");
}
