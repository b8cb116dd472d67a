//! The search model, and the data folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use super::{ALL, User};
use crate::support::{Owned, Ran, eventually, free_port, test_app};

fn with_memory() -> User {
    let user = User::new();
    user.env.git("init --initial-branch main");
    user.env.git("commit --allow-empty -m First");
    user.ok("enable");
    user.ok("capture 'Prices are kept in cents, because floats round wrongly'");
    user
}

/// The hub is a static server here, with the real files.
#[test]
fn install_fetches_the_model_and_a_failed_download_is_told_but_undoes_nothing() {
    let (user, port) = (with_memory(), free_port());
    let hub = user.path("hub/Xenova/all-MiniLM-L6-v2/resolve");
    fs::create_dir_all(&hub).unwrap();
    let mut serve =
        user.env.program(test_app("python/bin/python"), &format!("-m http.server {port} --bind 127.0.0.1 -d ../hub"));
    let _server = Owned(serve.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the hub", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    let install =
        || Ran::of(user.command("install --yes --only claude").env("HF_ENDPOINT", format!("http://127.0.0.1:{port}")));

    install().exits(0).has("warning: cannot download").has("reverie model fetch").has("connected: Claude Code");
    assert!(user.read(".claude.json").contains("reverie"));
    symlink(test_app("model"), hub.join("main")).unwrap();
    install().exits(0).has("the search model is in");
    install().exits(0).lacks("model");
    user.ok("recall money");
    user.ok("uninstall --yes --delete-data").lacks("kept");
    assert!(!user.env.home().exists());
}

#[test]
fn memory_is_kept_unless_asked_and_then_is_exported_first() {
    let user = with_memory();
    user.ok(ALL);
    user.ok("uninstall --yes").has("memory is kept");
    user.run("uninstall --delete-data").exits(2).has("export memory to");
    user.ok("uninstall --delete-data --dry-run");
    user.env.ok("demo");
    user.ok("recall").has("in cents");

    let reply = Ran::of(user.command("uninstall --delete-data --yes --json").current_dir(user.path("data/log")));
    let reply = reply.exits(0).json();
    assert_eq!(reply["kept"], serde_json::json!([]));
    assert!(!user.env.home().exists());
    let export = std::path::Path::new(reply["export"].as_str().unwrap());
    assert_eq!(export.parent().unwrap(), user.env.root);
    user.ok(&format!("import {}", export.display()));
    user.ok("recall").has("in cents");
}

#[test]
fn a_shared_data_folder_loses_only_what_is_reveries() {
    let user = with_memory();
    user.ok("reset --yes");
    let theirs =
        ["notes.txt", "log/app.log", "models/llama.gguf", "backups/db.zip", "demo/index.html", "hooks/pre-push"];
    theirs.iter().for_each(|path| user.write(&format!("data/{path}"), "mine"));
    user.ok("uninstall --delete-data --yes").has("notes.txt, which may not be reverie's");
    let left = user.snapshot().into_keys().filter(|path| path.starts_with(user.env.home()) && !path.is_dir());
    let mut expected = theirs.map(|path| user.env.home().join(path));
    expected.sort();
    assert_eq!(left.collect::<Vec<_>>(), expected);
}

#[test]
fn nothing_is_removed_if_the_export_fails() {
    let user = with_memory();
    user.ok(ALL);
    user.ok("kill");
    let segment = user.path("data/log/0000000000000001.seg");
    let mut bytes = fs::read(&segment).unwrap();
    bytes[100] ^= 1;
    fs::write(&segment, &bytes).unwrap();
    fs::remove_dir_all(user.path("data/sled")).unwrap();
    user.run("uninstall --delete-data --yes").exits(3).has("nothing was removed");
    assert_eq!(fs::read(&segment).unwrap(), bytes);
    assert!(user.read(".claude.json").contains("reverie"));
}
