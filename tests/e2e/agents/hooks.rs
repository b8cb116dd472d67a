use std::io::Write;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::inspect::files_holding;
use crate::memory::repo;
use crate::support::{Env, Ran, eventually};

const REASON: &str = "`cents` must round and never truncate, because floats lose a cent.";
const HOOKS: [&str; 3] = ["session-start", "prompt", "stop"];

fn feed(command: &mut Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Ran { code: output.status.code().unwrap(), text }.exits(0)
}

impl Env {
    fn hook(&self, name: &str, input: &str) -> Ran {
        feed(&mut self.command(&format!("hook {name}")), input)
    }

    /// A busy machine may miss a hook's deadline, so this goes on until the hook has had its answer.
    fn hook_in_time(&self, name: &str, input: Value) -> Ran {
        let mut ran = None;
        eventually("the hook to be answered", || {
            ran = Some(self.hook(name, &input.to_string()));
            !std::fs::read_to_string(self.home().join("hooks/faults").join(name))
                .is_ok_and(|fault| fault.contains("in time"))
        });
        ran.unwrap()
    }

    /// What the agent is told.
    pub fn told(&self, name: &str, input: Value) -> String {
        let ran = self.hook_in_time(name, input);
        if ran.text.is_empty() {
            ran.text
        } else {
            ran.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
        }
    }

    pub fn stop_with(&self, reply: &str) {
        assert_eq!(self.hook_in_time("stop", json!({ "last_assistant_message": reply })).text, "");
    }
}

#[test]
fn an_exchange_is_captured_once_and_recalled_when_it_matters() {
    let env = repo();
    assert!(env.told("session-start", json!({})).contains("\"Remember:\""));
    let reply = format!(
        "Fixed the quokka bug. {REASON} `dollars` must be gone, because nothing here calls it.\n\nAll tests pass."
    );
    env.stop_with(&reply);
    env.stop_with(&reply);
    let conclusions = env.json("recall")["conclusions"].clone();
    assert_eq!(conclusions.as_array().unwrap().len(), 1);
    assert_eq!(conclusions[0]["files"], json!([{ "path": "money.py", "lines": [3, 3] }]));
    assert!(files_holding(&env.home(), "quokka").is_empty());

    let prompt = |words: &str| env.told("prompt", json!({ "prompt": words }));
    assert!(prompt("Can we truncate in cents instead?").contains(&format!("[unreviewed] {REASON}")));
    assert_eq!(prompt("Please update the README's badge"), "");
    env.write("money.py", "def other():\n    pass\n");
    assert!(prompt("Can we truncate in cents instead?").contains("STALE: money.py:3 changed"));
}

#[test]
fn what_was_recalled_or_rejected_is_not_captured_again() {
    let env = repo();
    let id = env.capture(&format!("'{REASON}'"));
    env.ok(&format!("review --decide {id}=reject"));
    env.stop_with(&format!(
        "Remember: {REASON}\n\n`cents` must always round, never truncate, since floats lose a cent."
    ));
    env.ok("review --list").has("no conclusion waits");
}

#[test]
fn an_undecided_repo_asks_once_and_keeps_nothing() {
    let env = Env::new();
    assert_eq!(env.told("session-start", json!({})), "");
    env.git("init");
    assert!(env.told("session-start", json!({})).contains("ask them once"));
    env.stop_with("Remember: Weights are in grams.");
    env.ok("kill");
    assert_eq!(env.told("session-start", json!({})) + &env.told("prompt", json!({ "prompt": "weights" })), "");
    env.ok("enable");
    assert!(env.recalled("").is_empty() && files_holding(&env.home(), "grams").is_empty());
}

#[test]
fn cursor_is_answered_in_its_own_shape() {
    let env = repo();
    let cursor = |name: &str, text: &str| {
        let input = json!({ "cursor_version": "3.1", "workspace_roots": [env.project], "text": text });
        feed(env.command(&format!("hook {name}")).current_dir(&env.root), &input.to_string()).text
    };
    cursor("stop", REASON);
    eventually("the conclusion", || cursor("session-start", "").starts_with("{\"additional_context\":"));
    assert_eq!(env.recalled(""), [REASON]);
}

#[test]
fn bad_input_exits_0_says_nothing_and_shows_in_status() {
    let env = repo();
    for (input, fault) in [
        ("", "is empty"),
        ("{\"prompt\": ", "not a JSON object"),
        ("[]", "not a JSON object"),
        ("{\"cwd\": \"/no/where\"}", "not there"),
    ] {
        for name in HOOKS {
            assert_eq!(env.hook(name, input).text, "");
            let status = env.ok("status").text;
            assert!(
                status.lines().any(|line| line.contains(&format!("`hook {name}` failed")) && line.contains(fault)),
                "{status}"
            );
        }
    }
    for line in ["", "nonsense", "prompt --frobnicate"] {
        assert_eq!(env.hook(line, "{\"prompt\": \"hello\"}").text, "");
    }
    env.hook(
        "stop --frobnicate",
        "\u{feff}{\"last_assistant_message\": \"\\ud83d\\nRemember: Weights are in grams.\"}\r\n",
    );
    env.ok("status").has("--frobnicate");
    assert_eq!(env.recalled(""), ["Weights are in grams."]);

    let mut silent = env.command("hook prompt").stdin(Stdio::piped()).spawn().unwrap();
    let _open = silent.stdin.take();
    assert!(silent.wait().unwrap().success());
    HOOKS.iter().for_each(|name| drop(env.hook_in_time(name, json!({ "prompt": "hello" }))));
    env.ok("status").lacks("notice");
}

#[test]
fn a_transcript_may_be_missing_or_half_written() {
    let env = repo();
    let stop = || env.hook_in_time("stop", json!({ "transcript_path": env.project.join("t.jsonl") }));
    stop();
    env.ok("status").has("t.jsonl");
    let said = |role: &str, text: &str| json!({ "type": role, "message": { "role": role, "content": [{ "type": "text", "text": text }] } });
    let earlier = [said("assistant", "Remember: An earlier turn."), said("user", "Remember: The user's words.")];
    env.write("t.jsonl", format!("{}\n{}\n{}\n{{\"type\": \"assis", earlier[0], earlier[1], said("assistant", REASON)));
    stop();
    assert_eq!(env.recalled(""), [REASON]);
}

#[test]
fn a_stuck_daemon_loses_no_capture_and_the_spool_has_no_secret() {
    let env = repo();
    env.git("switch -c work");
    env.write("lock.py", "pass\n");
    env.commit("Lock");
    let daemon = Pid::from_raw(env.json("status")["daemon"]["pid"].as_i64().unwrap() as i32).unwrap();
    kill_process(daemon, Signal::STOP).unwrap();
    let reply = "Small talk.\n\nRemember: Staging takes password=hunter2222 only.\n\nlock.py must stay, because cron loads the file.";
    let input = json!({ "prompt": "hello", "last_assistant_message": reply }).to_string();
    HOOKS.iter().for_each(|name| assert_eq!(env.hook(name, &input).text, ""));
    kill_process(daemon, Signal::KILL).unwrap();
    assert_eq!(files_holding(&env.home(), "Staging takes").len(), 1);
    assert!(files_holding(&env.home(), "hunter2222").is_empty() && files_holding(&env.home(), "Small talk").is_empty());

    env.git("switch main");
    env.ok("status").has("did not answer in time").has("2 to review (0 on this branch)");
    assert_eq!(std::fs::read_dir(env.home().join("hooks/spool")).unwrap().count(), 0);
}

#[test]
fn a_damaged_log_loses_no_capture() {
    let env = repo();
    (0..3).for_each(|n| drop(env.capture(&format!("'Claim number {n}'"))));
    env.ok("kill");
    let segment = files_holding(&env.home().join("log"), "Claim number 1").remove(0);
    let mut bytes = std::fs::read(&segment).unwrap();
    let at = bytes.windows(8).position(|window| window == b"number 1").unwrap();
    bytes[at] ^= 1;
    std::fs::write(segment, bytes).unwrap();
    let input = json!({ "prompt": "claim", "last_assistant_message": REASON }).to_string();
    HOOKS.iter().for_each(|name| assert_eq!(env.hook(name, &input).text, ""));
    env.run("status").has("log repair");
    env.ok("kill");
    env.run("log repair");
    assert!(env.recalled("").contains(&REASON.to_owned()));
}

#[test]
fn among_thousands_each_conclusion_is_whole_and_all_fit_the_limit() {
    let env = repo();
    let claim = |n: usize| {
        format!("{}\n", json!({ "text": format!("Ledger shard {n} {} ends here.", "预算 ".repeat(n % 500)) }))
    };
    env.write("many.jsonl", (0..5000).map(claim).collect::<String>());
    env.ok("capture --jsonl many.jsonl");
    for told in [env.told("session-start", json!({})), env.told("prompt", json!({ "prompt": "ledger shard 4999" }))] {
        let cards: Vec<_> = told.lines().filter(|line| line.starts_with("- ")).collect();
        assert!(
            told.len() <= 7000 && told.contains("shard 4999") && cards.iter().all(|card| card.ends_with("ends here.")),
            "{told}"
        );
    }
}
