use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::inspect::{column, kill_9};
use crate::support::{Env, Owned};

#[test]
fn marks_add_up_to_a_result_and_each_plan_is_a_run() {
    let env = Env::with_page("<button>Pay</button>");
    env.run("mark 1 pass").exits(2).has("no plan");
    env.write("pay.md", "# PAY-01 Pay\n## Goal\nGet paid.\n## Steps\n1. Click Pay\n2. [admin] Count `./count.sh`");
    let loaded = env.json("spec pay.md");
    assert_eq!((&loaded["notes_loaded"], &loaded["test"]["steps"][1]["command"]), (&1.into(), &"./count.sh".into()));
    env.ok("click --label Pay --say 'Paying now'");
    env.ok("note 'Order 7'");
    env.ok("mark 1 pass --note Paid");
    env.run("mark 3 pass").exits(2).has("the plan has 2 steps");
    env.ok("progress").has("1 of 2 done").has("note: Goal: Get paid.").has("note: Order 7").has("STEP 1 PASS Paid");
    env.ok("history").has("orchestrator click button \"Pay\" (Paying now)");
    env.ok("mark 2 fail");

    env.ok("plan --title Second --step Look");
    env.ok("progress").lacks("Order 7");
    env.ok("stop");
    let runs = &env.json("runs list")["runs"];
    assert_eq!(
        (column(runs, "result"), column(runs, "title")),
        (vec!["fail".into(), "incomplete".into()], vec!["PAY-01 Pay".into(), "Second".into()])
    );
    env.ok(&format!("events --run {}", column(runs, "id")[0])).has("STEP 2 FAIL").lacks("Second");
    env.run("events --run nonsense").exits(2).has("runs list");
}

#[test]
fn a_reference_means_the_same_event_after_a_crash() {
    let env = Env::with_page("<p>Home");
    let first = env.json("note first")["ref"].clone();
    env.ok("note second");
    let before = env.json(&format!("events --since '#{first}'"));
    assert_eq!(column(&before["events"], "text"), ["second"]);
    let folder = std::path::PathBuf::from(env.json("status")["folder"].as_str().unwrap());
    kill_9(&env.json("status")["daemon"]["pid"]);
    assert_eq!(env.json(&format!("events --run last --since {first}"))["events"][0], before["events"][0]);
    env.ok("runs list").has("incomplete");
    assert!(std::fs::read_to_string(folder.join("run.json")).unwrap().contains("\"verdict\": \"incomplete\""));
}

#[test]
fn following_prints_each_event_as_it_happens_and_ends_with_the_session() {
    let env = Env::with_page("<p>Home");
    let mut follower = Owned(env.command("events --follow --json").stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(follower.0.stdout.take().unwrap()).lines();
    let mut next_kinds = || {
        column(&serde_json::from_str::<serde_json::Value>(&lines.next().unwrap().unwrap()).unwrap()["events"], "kind")
    };
    assert_eq!(next_kinds(), ["start", "act"]);
    env.ok("note hello");
    assert_eq!(next_kinds(), ["note"]);
    env.ok("stop");
    assert_eq!(next_kinds(), ["stop"]);
    assert!(follower.0.wait().unwrap().success());
    env.ok("events --all --follow --timeout 0.1").has("next: --since");
}
