//! Seeded faults, in a few rounds here and in many under `scripts/faults`.

#[cfg(target_os = "linux")]
mod clock;
mod damage;
#[cfg(target_os = "linux")]
mod full_disk;
mod kills;
#[cfg(target_os = "linux")]
mod limits;

use std::path::Path;
use std::process::Command;

use crate::inspect::column;
use crate::support::{Env, Owned, eventually};

/// The dice, and how many rounds to play.
fn seeded(quick_rounds: usize) -> (fastrand::Rng, usize) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (seed, rounds) = (number("FAULT_SEED").unwrap_or(1), number("FAULT_ROUNDS").unwrap_or(quick_rounds as u64));
    // The test runner shows this when the test fails.
    println!("FAULT_SEED={seed} FAULT_ROUNDS={rounds}");
    (fastrand::Rng::with_seed(seed), rounds as usize)
}

/// For a daemon that needs more of an environment than a client would pass on.
fn start_daemon(env: &Env, command: &mut Command) -> Owned {
    env.ok("kill");
    let daemon = Owned(command.spawn().unwrap());
    eventually("the daemon", || env.home().join("daemon.sock").exists());
    daemon
}

/// The run's folder has each of its events once.
#[track_caller]
fn assert_trail_is_whole(env: &Env, folder: &Path) {
    let logged = column(&env.json(&format!("events --run {}", folder.file_name().unwrap().display()))["events"], "ref");
    eventually("the trail to match the log", || {
        let trail = std::fs::read_to_string(folder.join("trail.jsonl")).unwrap_or_default();
        let lines = trail.lines().map(|line| serde_json::from_str(line).unwrap_or(serde_json::Value::Null));
        // `events` leaves the frames out.
        column(&lines.filter(|line| line["kind"] != "frame").collect(), "ref") == logged
    });
}
