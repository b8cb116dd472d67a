//! What version 1 stored, frozen in `fixtures/format-1`. Every later build must open it, so those files never change.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reverie_core::event::Event;
use serde_json::{Value, json};

use crate::inspect::column;
use crate::support::{Env, Ran, in_repo};

fn frozen(path: &str) -> PathBuf {
    in_repo("tests/fixtures/format-1").join(path)
}

impl Env {
    /// Copies what is in a frozen folder.
    fn thaw(&self, folder: &str, to: PathBuf) {
        std::fs::create_dir_all(&to).unwrap();
        Ran::of(self.program("cp", "-R").arg(frozen(folder).join(".")).arg(to)).exits(0);
    }
}

fn with_log(folder: &str) -> Env {
    let env = Env::new();
    env.thaw(folder, env.home().join("log"));
    env
}

/// The places in `stored` whose values `read` lacks.
fn lacking(read: &Value, stored: &Value, place: String) -> Vec<String> {
    match stored {
        _ if read == stored => vec![],
        Value::Object(fields) if read.is_object() => {
            fields.iter().flat_map(|(name, value)| lacking(&read[name], value, format!("{place}/{name}"))).collect()
        }
        Value::Array(items) if read.is_array() => {
            items.iter().zip(0..).flat_map(|(item, at)| lacking(&read[at], item, format!("{place}/{at}"))).collect()
        }
        _ => vec![place],
    }
}

#[test]
fn every_kind_of_event_is_frozen_and_reads_back_whole() {
    let mut kinds = BTreeSet::from(["gap".to_owned()]);
    for folder in ["log", "runs-log"] {
        let env = with_log(folder);
        let (log, _) = reverie_store::Log::open(&env.home().join("log")).unwrap();
        for record in log.reader().range(1..=u64::MAX).unwrap() {
            let Some(payload) = record.payload.filter(|_| record.kind != reverie_store::ERASE_KIND) else { continue };
            let decode = |payload: &Value| Event::decode(&record.kind, record.version, payload.to_string().as_bytes());
            let stored: Value = serde_json::from_slice(&payload).unwrap();
            let read = json!(decode(&stored).unwrap());
            // A default may go unwritten. But a field that can be spoilt unnoticed has been dropped or renamed.
            for place in lacking(&read, &stored, String::new()) {
                let mut spoilt = stored.clone();
                *spoilt.pointer_mut(&place).unwrap() = json!([[[1]]]);
                assert!(read.pointer(&place).is_none() && decode(&spoilt).is_err(), "{place} is lost from {stored}");
            }
            kinds.insert(record.kind);
        }
    }
    let unfrozen: Vec<_> = Event::KINDS.iter().filter(|kind| !kinds.contains(**kind)).collect();
    assert!(unfrozen.is_empty(), "add a log that has {unfrozen:?}");
}

#[test]
fn the_first_format_still_opens() {
    let env = with_log("log");
    env.ok("log verify");
    env.ok("events --all").has("builtin click button \"Delete\" in \"Walden\"").has("STEP 3 PASS");
    env.ok("review --list").has("Prices are kept in whole cents (money.py:1)").has("for a minute CONFLICT");

    let env = with_log("runs-log");
    env.ok("log verify");
    env.ok("events --all").has("HEALED").has("No price is shown").has("(erased)");
    env.ok("audit --denied --last 5").has("bank.localhost");
}

#[test]
fn an_export_of_the_first_format_still_imports() {
    let env = Env::new();
    env.ok(&format!("import {}", frozen("export.zip").display())).has("imported 3 conclusions");
    env.ok("review --list").has("Prices are kept in whole cents (money.py:1)");
}

#[test]
fn recordings_of_the_first_format_still_replay() {
    let env = Env::new();
    let replay = |spec: &str, page: PathBuf| {
        let url = env.site.page("/", &std::fs::read_to_string(page).unwrap());
        env.ok(&format!("test {} --frozen --url {url}", frozen(spec).display()))
    };
    replay("people.md", in_repo("tests/sites/changes/people.html")).has("3 steps replayed");
    env.site.saw(&["edit Bob", "save Bob Bobby", "delete Ann"]);
    replay("tea.md", frozen("tea.html")).has("2 steps replayed");
}

#[test]
fn a_run_folder_of_the_first_format_still_opens_replays_and_imports() {
    let env = Env::new();
    env.thaw("runs", env.project.join("copied"));
    let runs = env.json("runs list --root copied")["runs"].clone();
    assert_eq!([column(&runs, "title"), column(&runs, "result")], [["Order tea"], ["pass"]]);
    let (id, page) = (&column(&runs, "id")[0], std::fs::read_to_string(frozen("tea.html")).unwrap());
    env.ok(&format!("replay {id} --root copied --url {}", env.site.page("/", &page.replace("Log in", "Sign in"))));
    env.ok(&format!("runs report {id} --root copied --out run.html"));
    assert!(std::fs::read_to_string(env.project.join("run.html")).unwrap().contains("/9j/"));
    env.ok("runs import-legacy --from copied");
    env.ok(&format!("events --run {id}")).has("saved \"17\" as ORDER");
}
