//! Cuts and flipped bits, in the log and in all that lies beside it.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::seeded;
use crate::crashes::{answers, with_history};
use crate::inspect::{column, kill_9};
use crate::support::Env;

const SEGMENT: &str = "0000000000000001.seg";
/// More than the last two records.
const TAIL_BYTES: usize = 500;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.is_file() && path.metadata().unwrap().len() > 0);
    files.sort();
    files
}

/// In a byte that is in use, as most of sled's file is zeros.
fn flip_a_bit(path: &Path, dice: &mut fastrand::Rng) {
    let bytes = fs::read(path).unwrap();
    let at = dice.choice(Vec::from_iter((0..bytes.len()).filter(|at| bytes[*at] != 0))).unwrap();
    println!("flipping byte {at} of {}", path.display());
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .write_all_at(&[bytes[at] ^ (1 << dice.u8(..8))], at as u64)
        .unwrap();
}

/// A log to damage again and again.
struct Victim {
    env: Env,
    events: Vec<Value>,
    segment: PathBuf,
    bytes: Vec<u8>,
    acknowledged: Vec<u8>,
}

impl Victim {
    fn new() -> Self {
        let env = with_history();
        env.ok("capture 'The last word'");
        let events = env.json("events --all")["events"].as_array().unwrap().clone();
        // With no sealed views to compare it with, the log must tell of its damage by itself.
        kill_9(&env.json("status")["daemon"]["pid"]);
        let [bytes, acknowledged] =
            [SEGMENT, "acknowledged"].map(|name| fs::read(env.home().join("log").join(name)).unwrap());
        Self { segment: env.home().join("log").join(SEGMENT), env, events, bytes, acknowledged }
    }

    /// Returns the references of the events that the repair lost.
    fn survive(&self, damage: impl FnOnce(&Path)) -> Vec<Value> {
        let env = &self.env;
        fs::write(&self.segment, &self.bytes).unwrap();
        fs::write(self.segment.with_file_name("acknowledged"), &self.acknowledged).unwrap();
        damage(&self.segment);
        let damaged = fs::read(&self.segment).unwrap();
        for line in ["log verify", "recall"] {
            env.run(line).exits(3).has("the log is damaged at event #").has("next: reverie log repair");
        }
        let repair = env.json("log repair");
        let (original, lost) = (Path::new(repair["original"].as_str().unwrap()), repair["lost"].as_array().unwrap());
        assert_eq!(fs::read(original.join(SEGMENT)).unwrap(), damaged);
        fs::remove_dir_all(original).unwrap();

        let events = &env.json("events --all")["events"];
        for (index, was) in self.events.iter().enumerate() {
            match lost.contains(&was["ref"]) {
                true => assert_eq!(events[index]["kind"], "gap"),
                false => assert_eq!(events[index], *was),
            }
        }
        env.ok("batch recall 'runs list' 'review --list'");
        env.ok("kill");
        lost.clone()
    }
}

#[test]
fn a_cut_in_what_was_acknowledged_is_reported_and_repaired() {
    let ((mut dice, rounds), victim) = (seeded(6), Victim::new());
    let mut cuts = Vec::from_iter(victim.bytes.len() - TAIL_BYTES..victim.bytes.len());
    dice.shuffle(&mut cuts);
    for cut in cuts.into_iter().take(rounds) {
        println!("cutting at byte {cut}");
        let lost = victim.survive(|segment| fs::write(segment, &victim.bytes[..cut]).unwrap());
        assert!(lost.len() <= 4 && lost.last() == victim.events.last().map(|last| &last["ref"]), "{lost:?}");
    }
}

#[test]
fn a_flipped_bit_in_the_log_is_reported_and_costs_one_event_at_most() {
    let ((mut dice, rounds), victim) = (seeded(10), Victim::new());
    for _ in 0..rounds {
        assert!(victim.survive(|segment| flip_a_bit(segment, &mut dice)).len() <= 1);
    }
}

#[test]
fn a_flipped_bit_in_sled_changes_no_answer() {
    let ((mut dice, rounds), env) = (seeded(6), with_history());
    let (before, db) = (answers(&env), env.home().join("sled/db"));
    let has_content = |file: &std::path::PathBuf| fs::read(file).unwrap().iter().any(|byte| *byte != 0);
    for round in 0..rounds {
        if round % 2 == 0 {
            // A daemon that has just started has read little, and will meet the damage as it answers.
            // One that distrusted its views has made new ones, which are not on the disk yet.
            crate::support::eventually("a start from sealed views", || {
                env.ok("kill");
                env.ok("status");
                has_content(&db)
            });
            flip_a_bit(&db, &mut dice);
        } else {
            env.ok("kill");
            let files = Vec::from_iter(files_in(&env.home().join("sled")).into_iter().filter(has_content));
            flip_a_bit(&dice.choice(files).unwrap(), &mut dice);
        }
        assert_eq!(answers(&env), before);
    }
}

#[test]
fn a_flipped_bit_in_the_vectors_changes_no_answer() {
    let ((mut dice, rounds), env) = (seeded(1), crate::memory::repo());
    env.use_model();
    for text in ["'Prices are whole cents'", "'Logs rotate daily'", "'The pool allows ten connections'"] {
        env.capture(text);
    }
    let search = || env.json("recall 'cost in dollars'");
    let before = search();
    assert_eq!(column(&before["conclusions"], "text")[0], "Prices are whole cents");
    // Each round loads the model again.
    for _ in 0..rounds.div_ceil(20) {
        env.ok("kill");
        flip_a_bit(&files_in(&env.home().join("vectors"))[0], &mut dice);
        assert_eq!(search(), before);
    }
}

#[test]
fn a_flipped_bit_in_a_frame_is_reported_and_never_shown() {
    let ((mut dice, _), env) = (seeded(1), with_history());
    let (before, blob) = (answers(&env), files_in(&env.home().join("blobs")).remove(0));
    flip_a_bit(&blob, &mut dice);
    let damaged = fs::read(&blob).unwrap();
    env.run("log verify").exits(3).has("damage has hit 1 frame").has("next: reverie log repair");
    let runs = env.project.join(".reverie/runs");
    fs::remove_dir_all(&runs).unwrap();
    env.ok("log rebuild");
    let folder = runs.join(before[0]["runs"][0]["id"].as_str().unwrap().trim_end_matches("~0"));
    assert!(files_in(&folder.join("frames")).iter().all(|frame| fs::read(frame).unwrap() != damaged));

    assert_eq!(fs::read(env.json("log repair")["frames"][0].as_str().unwrap()).unwrap(), damaged);
    env.ok("log verify");
    assert_eq!(answers(&env), before);
}
