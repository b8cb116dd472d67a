//! `kill -9` in the middle of each command that changes much at once, and of the recovery from that.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::seeded;
use crate::inspect::{column, files_holding, kill_9};
use crate::support::{Env, Owned};

/// Each kill is followed by a rebuild, so a log that only grew would make a long run quadratic.
const KILLS_PER_HOME: usize = 40;
const COMMANDS: [&str; 7] =
    ["capture", "forget", "reset", "import", "runs import-legacy", "runs delete", "log rebuild"];

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    conclusions: BTreeSet<String>,
    runs: BTreeSet<String>,
}

struct Trial {
    env: Env,
    state: State,
    daemon: Value,
    /// Of conclusions by their text, and of runs by their title.
    ids: BTreeMap<String, String>,
    /// The newest backup, and what importing it must bring back.
    backup: Option<(PathBuf, BTreeSet<String>)>,
    names: std::ops::RangeFrom<usize>,
}

impl Trial {
    fn new() -> Self {
        let (state, daemon, ids, backup) = Default::default();
        let mut trial = Self { env: crate::memory::repo(), state, daemon, ids, backup, names: 0.. };
        trial.look();
        trial
    }

    fn look(&mut self) {
        let [status, recall, runs] = &self.env.json("batch status 'recall --limit 100000' 'runs list'")["results"]
            .as_array()
            .and_then(|results| <[Value; 3]>::try_from(results.clone()).ok())
            .unwrap();
        let mut named = |list: &Value, name: &str| {
            let (names, ids) = (column(list, name), column(list, "id"));
            self.ids.extend(names.iter().cloned().zip(ids));
            let unique = BTreeSet::from_iter(names.clone());
            assert_eq!(unique.len(), names.len(), "something is there twice: {names:?}");
            unique
        };
        self.state = State { conclusions: named(&recall["conclusions"], "text"), runs: named(&runs["runs"], "title") };
        self.daemon = status["daemon"]["pid"].clone();
    }

    fn fresh_names(&mut self, count: usize) -> Vec<String> {
        self.names.by_ref().take(count).map(|n| format!("quokka{n}x")).collect()
    }

    /// Its command line and the state that it must leave, unless it has nothing to work on.
    fn prepare(&mut self, command: &str, dice: &mut fastrand::Rng) -> Option<(String, State)> {
        let mut after = self.state.clone();
        let arguments = match command {
            "capture" => {
                let texts = self.fresh_names(dice.usize(1..60));
                self.env.write(
                    "claims.jsonl",
                    String::from_iter(texts.iter().map(|text| format!("{}\n", json!({ "text": text })))),
                );
                after.conclusions.extend(texts);
                "--jsonl claims.jsonl".to_owned()
            }
            "forget" => self.ids[&after.conclusions.take(dice.choice(&self.state.conclusions)?)?].clone(),
            "reset" => std::mem::take(&mut after.conclusions).first().map(|_| "--yes".to_owned())?,
            "import" => {
                let (path, texts) = self.backup.as_ref().filter(|(_, texts)| !texts.is_subset(&after.conclusions))?;
                after.conclusions.extend(texts.clone());
                path.display().to_string()
            }
            "runs import-legacy" => {
                let titles = self.fresh_names(2);
                let plan = |title| format!("{}\n", json!({ "event": "plan", "title": title, "steps": ["One"] }));
                let trail = format!("old/s{}-20260101-120000/trail.jsonl", self.names.start);
                self.env.write(&trail, String::from_iter(titles.iter().map(plan)));
                after.runs.extend(titles);
                "--from old".to_owned()
            }
            "runs delete" => self.ids[&after.runs.take(dice.choice(&self.state.runs)?)?].clone(),
            _ => String::new(),
        };
        Some((format!("{command} {arguments}"), after))
    }

    /// Whether the command was acknowledged.
    fn kill_during(&self, line: &str, delay: Duration) -> bool {
        let client = self.env.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(delay);
        kill_9(&self.daemon);
        let output = client.wait_with_output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || complaint.contains("the daemon went away"), "{line}: {complaint}");
        output.status.success()
    }

    /// One that is dying still takes a connection, but never greets.
    fn has_daemon(&self) -> bool {
        UnixStream::connect(self.env.home().join("daemon.sock")).and_then(|mut to| to.read_exact(&mut [0])).is_ok()
    }

    fn backups(&self) -> BTreeSet<PathBuf> {
        let files = self.env.home().join("backups").read_dir().into_iter().flatten();
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "zip")).collect()
    }

    /// What a command that took effect promised besides its answers.
    fn follow_up(&mut self, command: &str, before: &State, older_backups: &BTreeSet<PathBuf>) {
        let gone =
            before.conclusions.difference(&self.state.conclusions).chain(before.runs.difference(&self.state.runs));
        for text in gone.take(1) {
            let mut holders = [self.env.home(), self.env.project.join(".reverie")]
                .map(|folder| files_holding(&folder, text))
                .concat();
            // A write that a kill cut short is kept, and `forget` names it.
            holders.retain(|path| !path.starts_with(self.env.home().join("log/torn")));
            assert!(holders.is_empty(), "{text} is still in {holders:?}");
            if command == "reset" {
                let backup = self.backups().difference(older_backups).next().expect("a reset has a backup").clone();
                self.backup = Some((backup, before.conclusions.clone()));
            } else if let Some((_, texts)) = &mut self.backup {
                texts.remove(text);
            }
        }
    }
}

#[test]
fn a_command_that_is_killed_happens_whole_or_not_at_all() {
    let (mut dice, rounds) = seeded(42);
    // Each command's delay homes in on the moment of its answer, which is just after its writes.
    let mut delays = BTreeMap::from(COMMANDS.map(|command| (command, Duration::from_millis(40))));
    let (mut trial, mut outcomes) = (Trial::new(), BTreeMap::<_, usize>::new());
    let mut round = 0;
    while round < rounds {
        let (command, (line, after)) = std::iter::repeat(())
            .find_map(|()| {
                dice.choice(COMMANDS).and_then(|command| Some((command, trial.prepare(command, &mut dice)?)))
            })
            .unwrap();
        let (before, backups, delay) = (trial.state.clone(), trial.backups(), delays[command]);
        let is_acknowledged = trial.kill_during(&line, delay.mul_f64(0.5 + dice.f64() / 2.0));
        // If the kill came before the client had connected, it started another daemon, and the round does not count.
        let was_early = is_acknowledged && trial.has_daemon();
        round += usize::from(!was_early);
        delays.insert(command, delay.mul_f64(if is_acknowledged && !was_early { 0.7 } else { 1.15 }));
        if !was_early && dice.u8(..4) == 0 {
            let _killed_as_it_recovers = Owned(trial.env.command("daemon").stderr(Stdio::null()).spawn().unwrap());
            std::thread::sleep(Duration::from_millis(dice.u64(..60)));
        }

        trial.look();
        let outcome = match (is_acknowledged, &trial.state) {
            (true, state) if *state == after => "acknowledged",
            (false, state) if *state == before => "changed nothing",
            (false, state) if *state == after => "took effect unacknowledged",
            (_, state) => panic!("round {round}: `{line}` ({is_acknowledged}) made {state:?} of {before:?}"),
        };
        *outcomes.entry((command, outcome)).or_default() += usize::from(!was_early);
        trial.env.ok("log verify");
        trial.follow_up(command, &before, &backups);
        if command == "runs import-legacy" && !is_acknowledged {
            trial.env.ok(&line);
            trial.look();
            assert_eq!(trial.state, after, "round {round}: a second import must finish the first");
        }
        if !was_early && round % KILLS_PER_HOME == 0 {
            trial = Trial::new();
        }
    }
    outcomes.iter().for_each(|((command, outcome), count)| println!("{command}: {count} {outcome}"));
}
