use std::io::{Cursor, Read, Write};
use std::path::Path;

use serde_json::Value;

use super::terminal::Terminal;
use super::{NOTHING, repo};
use crate::inspect::files_holding;
use crate::support::Env;

pub fn write_zip(path: &Path, members: &[(&str, &[u8])]) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

fn member(path: &Path, name: &str) -> String {
    let (mut zip, mut text) = (zip::ZipArchive::new(Cursor::new(std::fs::read(path).unwrap())).unwrap(), String::new());
    zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// A conclusion in each state.
fn with_history() -> Env {
    let env = repo();
    let old = env.accepted("'The pool allows 10' --file money.py:3-4");
    let new =
        env.json(&format!("revise {old} 'The pool allows 20' --file money.py"))["id"].as_str().unwrap().to_owned();
    let (rejected, edited) = (env.capture("'The pool never blocks'"), env.capture("'The pool is lazy' --kind pattern"));
    env.ok(&format!("review --decide {new}=accept --decide {rejected}=reject --edit '{edited}=The pool opens lazily'"));
    env.ok(&format!("retire {}", env.accepted("'The pool is shared'")));
    env
}

fn answers(env: &Env) -> Vec<Value> {
    ["recall", "recall pool", "review --list"].map(|line| env.json(line)).into()
}

#[test]
fn export_reset_and_import_give_the_same_answers() {
    let env = with_history();
    env.ok(&format!("start --headless --url {}", env.site.page("/", "Hello")));
    env.ok("stop");
    let (before, runs) = (answers(&env), env.json("runs list"));
    env.ok("export ../all.zip").has("exported 5 conclusions");
    env.run("export ../all.zip").exits(2).has("exists already");
    env.run("reset").exits(2).has("next: reverie reset --yes");

    let restore = env.json("reset --yes")["restore"].as_str().unwrap().replace("reverie ", "");
    assert_eq!((env.recalled(""), env.json("runs list")), (vec![], runs));
    assert!(files_holding(&env.home().join("log"), "The pool").is_empty());
    env.ok(&restore).has("imported 5 conclusions");
    assert_eq!(answers(&env), before);

    Terminal::run(&mut env.command("reset")).shows(&["Type reset"]).press("reset\n").shows(&["erased 5", "to restore"]);
    env.ok("import ../all.zip");
    let events = env.json("status")["daemon"]["events"].clone();
    env.ok("import ../all.zip").has("imported 0 conclusions, 5 here already");
    assert_eq!(env.json("status")["daemon"]["events"], events);
    env.ok("kill");
    assert_eq!(answers(&env), before);
    env.ok("capture 'The pool never blocks'").has("rejected");
    env.ok("log verify");
}

#[test]
fn reset_erases_nothing_without_a_backup() {
    let env = with_history();
    let before = answers(&env);
    std::fs::write(env.home().join("backups"), "in the way").unwrap();
    env.run("reset --yes").exits(3).has("nothing was erased");
    assert_eq!(answers(&env), before);
}

#[test]
fn a_teammates_clone_finds_one_repos_export() {
    let env = repo();
    env.accepted("'For the team' --file money.py:4");
    env.git("init ../private");
    env.run_in("../private", "enable");
    env.run_in("../private", "capture Private");
    let zip = env.root.join("team.zip");
    env.ok(&format!("export {} --repo", zip.display()));
    let contents = member(&zip, "events.jsonl") + &member(&zip, "repos.json");
    assert!(!contents.contains("Private") && !contents.contains(env.root.to_str().unwrap()), "{contents}");

    for enables_first in [true, false] {
        let teammate = Env::new();
        teammate.git(&format!("clone {} .", env.project.display()));
        teammate.ok(if enables_first { "enable" } else { "status" });
        teammate.run_in("..", &format!("import {}", zip.display())).exits(0);
        teammate.ok("recall team").has("For the team (money.py:4)").lacks("STALE");
        assert_eq!(teammate.json("repos")["repos"].as_array().unwrap().len(), 1);
    }
    env.ok("reset --repo --yes").has("erased 1 conclusion");
    assert_eq!((env.recalled(""), env.recalled_in("../private")), (vec![], vec!["Private".to_owned()]));
}

#[test]
fn forget_leaves_no_trace_but_in_the_files_that_it_names() {
    let env = repo();
    env.use_model();
    env.capture("'Logs rotate daily'");
    let old = env.accepted("'The quokka vault opens at dawn'");
    let new = env.json(&format!("revise {old} 'The quokka vault opens at dusk' --file money.py"))["id"].clone();
    assert_eq!(env.recalled("quokka").len(), 2);
    env.ok("export ../before.zip");
    let backup = env.json("reset --yes")["backup"].clone();
    env.ok("import ../before.zip");
    env.recalled("quokka");
    let vectors = || {
        std::fs::read_dir(env.home().join("vectors"))
            .unwrap()
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    let three_vectors = vectors();

    let forgotten = env.json(&format!("forget {old}"));
    assert_eq!(forgotten["forgotten"], serde_json::json!([old, new]));
    assert_eq!(forgotten["backups"], serde_json::json!([env.root.join("before.zip"), backup]));
    assert_eq!((vectors() * 3, files_holding(&env.home(), "quokka")), (three_vectors, vec![]));
    env.ok("import ../before.zip").has("2 left out as forgotten");
    env.ok("kill");
    assert_eq!((env.recalled("quokka"), env.recalled("logs").len()), (vec![], 1));
    env.ok("events --all").lacks("quokka");
    env.ok("log verify");
}

#[test]
fn a_damaged_or_oversized_zip_is_refused_whole() {
    let (source, env) = (with_history(), repo());
    let (good, bad) = (source.root.join("good.zip"), env.project.join("bad.zip"));
    source.ok("export ../good.zip");
    let [manifest, repos, events] = ["manifest.json", "repos.json", "events.jsonl"].map(|name| member(&good, name));
    let refuses = |why: &str| drop(env.run("import bad.zip").exits(2).has(why));
    let with = |manifest: &str, events: &str| {
        write_zip(
            &bad,
            &[
                ("manifest.json", manifest.as_bytes()),
                ("repos.json", repos.as_bytes()),
                ("events.jsonl", events.as_bytes()),
            ],
        );
    };
    with(&manifest, &events.replace("allows 20", "allows 99"));
    refuses("events.jsonl does not match its checksum");
    with(&manifest.replace("\"version\": 1", "\"version\": 2"), &events);
    refuses("next: upgrade reverie");
    write_zip(&bad, &[("manifest.json", manifest.as_bytes())]);
    refuses("it has no repos.json");
    let bytes = std::fs::read(&good).unwrap();
    std::fs::write(&bad, &bytes[..bytes.len() / 2]).unwrap();
    refuses("damaged");
    // The size that a member unpacks to stands 22 bytes before its name in the central directory.
    let (mut lying, name) = (bytes.clone(), bytes.windows(12).rposition(|name| name == b"events.jsonl").unwrap());
    lying[name - 22..name - 18].copy_from_slice(&(1u32 << 30).to_le_bytes());
    std::fs::write(&bad, lying).unwrap();
    refuses("events.jsonl is over the limit of 256 MiB");
    std::fs::File::create(&bad).unwrap().set_len(1 << 30).unwrap();
    refuses("over the limit");
    assert_eq!(super::texts(&env.json("review --list")), NOTHING);
}

#[test]
fn forget_takes_the_same_words_under_other_ids_too() {
    let (env, teammate) = (repo(), Env::new());
    teammate.git(&format!("clone {} .", env.project.display()));
    teammate.ok("enable");
    teammate.capture("'The quokka is the key'");
    let import = format!("import {}", teammate.json("export --repo")["path"].as_str().unwrap());
    env.ok(&format!("retire {}", env.capture("'The quokka is the key'")));
    let id = env.capture("'The quokka is the key'");
    env.ok(&import);
    env.ok(&format!("forget {id}")).has("still in").has("reverie-export-");
    env.ok(&import).has("1 left out as forgotten");
    assert!(files_holding(&env.home(), "quokka").is_empty());

    let id = env.capture("Later");
    let restore = env.json("reset --yes")["restore"].as_str().unwrap().replace("reverie ", "");
    env.ok(&format!("forget {id}")).has("pre-reset-");
    env.ok(&restore).has("1 left out as forgotten");
}
