use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::inspect::{browser_processes, column, kill_9};
use crate::support::{Env, eventually};

const KILLS: usize = 50;
const CLIENTS: usize = 8;

#[test]
fn fifty_kills_during_writes_lose_nothing_that_was_acknowledged() {
    let env = Env::new();
    env.git("init");
    env.ok("enable");
    let page = env.site.page("/", "<button>Pay</button>");
    let acknowledged = Mutex::new(BTreeMap::new());
    for round in 0..KILLS {
        // Each round begins with the command that follows a kill.
        env.ok(&format!("start --headless --url {page}"));
        let pid = env.json("status")["daemon"]["pid"].clone();
        let (is_killed, goal) = (AtomicBool::new(false), acknowledged.lock().len() + CLIENTS + round % 7);
        std::thread::scope(|scope| {
            for client in 0..CLIENTS {
                let (env, is_killed, acknowledged) = (&env, &is_killed, &acknowledged);
                scope.spawn(move || {
                    for n in (0..).take_while(|_| !is_killed.load(Ordering::SeqCst)) {
                        let text = format!("{round}-{client}-{n}");
                        let ran =
                            env.run(&format!("--json {} {text}", if client % 2 == 0 { "note" } else { "capture" }));
                        if ran.code == 0 {
                            assert_eq!(acknowledged.lock().insert(ran.json()["ref"].to_string(), text), None);
                        }
                    }
                });
            }
            eventually("some writes", || acknowledged.lock().len() >= goal);
            kill_9(&pid);
            is_killed.store(true, Ordering::SeqCst);
        });
        eventually("the browser to exit", || browser_processes(&env) == 0);
    }

    let events = &env.json("events --all")["events"];
    let (refs, texts) = (column(events, "ref"), column(events, "text"));
    for (seq, text) in acknowledged.into_inner() {
        let found: Vec<_> = refs.iter().zip(&texts).filter(|(_, each)| **each == text).map(|(seq, _)| seq).collect();
        assert_eq!(found, [&seq], "{text}");
    }
    env.ok("log verify");
    assert_eq!(column(&env.json("runs list")["runs"], "result"), ["incomplete"; KILLS]);
}

pub fn with_history() -> Env {
    let env = Env::with_page("<button>Pay</button>");
    env.git("init");
    for line in [
        "enable",
        "capture 'Cents, not floats'",
        "plan --step One --step Two",
        "mark 1 pass",
        "click --label Pay",
        "stop",
    ] {
        env.ok(line);
    }
    env
}

pub fn answers(env: &Env) -> Vec<serde_json::Value> {
    ["runs list", "events --all", "events --run last", "progress --run last", "recall", "review --list"]
        .map(|line| env.json(line))
        .into()
}

#[test]
fn deleting_the_views_or_the_run_folder_changes_no_answer() {
    let env = with_history();
    let (before, runs) = (answers(&env), env.project.join(".reverie/runs"));
    std::fs::remove_dir_all(env.home().join("sled")).unwrap();
    assert_eq!(answers(&env), before);
    env.ok("kill");
    let _ = std::fs::remove_dir_all(env.home().join("sled"));
    assert_eq!(answers(&env), before);

    let folder = runs.join(before[0]["runs"][0]["id"].as_str().unwrap().trim_end_matches("~0"));
    let files = || ["trail.jsonl", "run.json"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
    let written_live = files();
    std::fs::remove_dir_all(&runs).unwrap();
    env.ok("log rebuild");
    assert_eq!((answers(&env), files()), (before, written_live));
    assert!(folder.join("frames").read_dir().unwrap().count() > 0);
}

fn edit_log(env: &Env, edit: impl FnOnce(&mut Vec<u8>)) {
    env.ok("kill");
    let segment = env.home().join("log/0000000000000001.seg");
    let mut bytes = std::fs::read(&segment).unwrap();
    edit(&mut bytes);
    std::fs::write(segment, bytes).unwrap();
}

#[test]
fn a_torn_tail_is_set_aside_and_status_says_so() {
    let env = with_history();
    let before = answers(&env);
    edit_log(&env, |bytes| bytes.extend_from_within(44..90));
    env.ok("status").has("a torn write of 46 bytes");
    assert_eq!(answers(&env), before);
}

#[test]
fn damage_is_named_and_repair_saves_the_rest() {
    let env = with_history();
    let captured = env.json("capture 'Cents, not floats'")["ref"].clone();
    edit_log(&env, |bytes| {
        let at = bytes.windows(5).position(|each| each == b"Cents").unwrap();
        bytes[at] ^= 1;
    });
    for line in ["log verify", "status"] {
        env.run(line).exits(3).has(&format!("damaged at event #{captured} (byte ")).has("next: reverie log repair");
    }
    env.ok("log repair").has(&format!("lost 1 event: #{captured}"));
    env.ok("events --all").has("(lost to damage)").has("STEP 1 PASS");
}
