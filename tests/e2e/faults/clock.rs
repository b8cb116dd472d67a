//! A clock that is set back under a running daemon, by libfaketime.

use std::fs;
use std::process::Command;

use super::{seeded, start_daemon};
use crate::inspect::column;
use crate::support::{Env, Owned, Ran};

struct Clock<'a> {
    env: &'a Env,
    _daemon: Owned,
}

impl<'a> Clock<'a> {
    fn of_daemon(env: &'a Env, setting: &str) -> Self {
        let library = Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
        let library = String::from_utf8(library.expect("faketime is missing: run scripts/test once").stdout).unwrap();
        let (mut daemon, file) = (env.command("daemon"), env.root.join("clock"));
        fs::write(&file, setting).unwrap();
        daemon.env("LD_PRELOAD", library.trim()).env("FAKETIME_TIMESTAMP_FILE", file);
        daemon.envs(["FAKETIME_NO_CACHE", "DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"].map(|name| (name, "1")));
        Self { env, _daemon: start_daemon(env, daemon.stderr(std::process::Stdio::null())) }
    }

    fn set(&self, setting: &str) {
        let draft = self.env.root.join("clock.new");
        fs::write(&draft, setting).and_then(|()| fs::rename(&draft, self.env.root.join("clock"))).unwrap();
    }
}

#[test]
fn the_later_decision_wins_whatever_the_clock_said() {
    let ((mut dice, rounds), env) = (seeded(4), crate::memory::repo());
    let clock = Clock::of_daemon(&env, "+0");
    let mut id = env.accepted("'The pool allows 0'");
    for round in 1..=rounds.min(100) {
        clock.set(&format!("-{}", round as u64 * 1_000_000 + dice.u64(..1_000_000)));
        let text = format!("The pool allows {round}");
        id = env.json(&format!("revise {id} '{text}' --file money.py"))["id"].as_str().unwrap().to_owned();
        env.ok(&format!("review --decide {id}=accept"));
        assert_eq!(env.recalled(""), [text]);
    }
    let (before, times) = (env.json("recall"), column(&env.json("events --all")["events"], "t"));
    assert!(times.last() < times.first(), "the clock was not set back: {times:?}");
    env.ok(&env.json("reset --yes")["restore"].as_str().unwrap().replace("reverie ", ""));
    env.ok("log rebuild");
    assert_eq!(env.json("recall"), before);
    env.ok("log verify");
}

#[test]
fn a_candidate_follows_a_branch_that_is_renamed_after_the_clock_was_set_back() {
    let env = crate::memory::repo();
    env.git("switch --create fix");
    let clock = Clock::of_daemon(&env, "+1d");
    env.capture("'Made tomorrow'");
    clock.set("+0");
    env.git("branch --move fixed");
    assert_eq!(env.recalled(""), ["Made tomorrow"]);
}

#[test]
fn runs_keep_their_own_ids_and_last_is_the_latest() {
    let env = Env::new();
    let (clock, page) = (Clock::of_daemon(&env, "2031-05-05 12:00:00"), env.site.page("/", "<button>Pay</button>"));
    let mut ids = Vec::new();
    for setting in ["2031-05-05 12:00:00", "2031-05-05 12:00:00", "2021-01-01 00:00:00"] {
        clock.set(setting);
        ids.push(env.json(&format!("start --headless --url {page}"))["run"].as_str().unwrap().to_owned());
        clock.set("2020-01-01 00:00:00");
        env.ok("batch 'click --label Pay' 'check --text Pay' stop");
        env.ok("runs show last").has(&format!("{}: pass", ids[ids.len() - 1]));
        // The id stays taken though its folder is gone.
        Ran::of(&mut env.program("rm", "-r .reverie/runs")).exits(0);
    }
    ids.sort();
    assert_eq!(column(&env.json("runs list")["runs"], "id"), ids);
}
