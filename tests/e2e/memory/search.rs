use std::process::Stdio;

use serde_json::Value;

use super::{NOTHING, repo};
use crate::support::{Env, Owned, Ran, eventually, free_port, in_repo, test_app};

const LABELLED: &str = "tests/fixtures/search/conclusions.jsonl";

/// The mean recall at 1, 3 and 10 over the model-labelled queries.
fn recall_at(env: &Env) -> [f64; 3] {
    let lines = std::fs::read_to_string(in_repo(LABELLED)).unwrap();
    let mut ranks = Vec::new();
    for labelled in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        for query in labelled["queries"].as_array().unwrap() {
            let found = env.recalled(&shlex::try_quote(query.as_str().unwrap()).unwrap());
            ranks.push(found.iter().position(|text| labelled["text"] == **text).unwrap_or(usize::MAX));
        }
    }
    [1, 3, 10].map(|limit| ranks.iter().filter(|rank| **rank < limit).count() as f64 / ranks.len() as f64)
}

#[test]
fn meaning_finds_what_keywords_miss_and_nothing_for_an_unrelated_query() {
    let env = repo();
    env.ok(&format!("capture --jsonl {}", in_repo(LABELLED).display()));
    env.ok("status").has("search: by keyword only").has("reverie model fetch");
    let by_keyword = recall_at(&env);
    env.use_model();
    assert_eq!(env.json("status")["search"]["model_loaded"], false);
    let fused = recall_at(&env);
    println!("recall at 1, 3 and 10: {by_keyword:.3?} by keyword, {fused:.3?} fused");
    assert!(fused[2] >= 0.85 && fused[0] > by_keyword[0] && fused[2] > by_keyword[2]);
    for query in std::fs::read_to_string(in_repo("tests/fixtures/search/unrelated.txt")).unwrap().lines() {
        assert_eq!(env.recalled(&shlex::try_quote(query).unwrap()), NOTHING, "{query}");
    }

    env.capture("'Thumbnails are cropped square'");
    assert_eq!(env.recalled("'shape of small preview pictures'")[0], "Thumbnails are cropped square");
}

#[test]
fn names_paths_and_unspaced_scripts_are_found_and_no_query_is_an_error() {
    let env = repo();
    env.capture("'parseHttpHeader keeps duplicates' --file money.py");
    env.capture("用户缓存在登录后失效");
    for query in ["parse_http_header", "'http headers'", "money.py", "duplicate"] {
        assert_eq!(env.recalled(query), ["parseHttpHeader keeps duplicates"]);
    }
    assert_eq!(env.recalled("缓存失效"), ["用户缓存在登录后失效"]);
    for query in ["'\"unclosed'", "'a AND (b OR'", "'*'", "'text:x^2~'", "'\\'", "'--force flag'", &"x".repeat(100_000)]
    {
        assert_eq!(env.recalled(query), NOTHING);
    }
}

#[test]
fn a_damaged_model_leaves_keyword_search_and_says_so() {
    let env = repo();
    env.capture("'Logs rotate daily'");
    env.write("broken/model.onnx", "not a model");
    env.write("broken/tokenizer.json", "{}");
    Ran::of(env.command("recall logs").env("REVERIE_MODEL_DIR", "broken"))
        .exits(0)
        .has("Logs rotate")
        .has("cannot be used");
    env.write(".env", "REVERIE_MODEL_DIR=broken");
    env.run("recall logs").exits(2).has("a project may not name a model");
}

/// The hub is a static server here, with the real files.
#[test]
fn model_fetch_keeps_only_the_files_that_it_expects() {
    let (env, port) = (repo(), free_port());
    let (hub, files) = (env.root.join("hub"), env.root.join("hub/Xenova/all-MiniLM-L6-v2/resolve/main"));
    std::fs::create_dir_all(&files).unwrap();
    let mut serve = env.program(test_app("python/bin/python"), &format!("-m http.server {port} --bind 127.0.0.1 -d"));
    let _server = Owned(serve.arg(hub).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the hub", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    let fetch = || Ran::of(env.command("model fetch --json").env("HF_ENDPOINT", format!("http://127.0.0.1:{port}")));

    fetch().exits(3).has("404");
    std::fs::write(files.join("tokenizer.json"), "a portal's login page").unwrap();
    fetch().exits(3).has("not the file that was expected");
    env.ok("status").has("by keyword only");
    std::fs::copy(test_app("model/tokenizer.json"), files.join("tokenizer.json")).unwrap();
    std::os::unix::fs::symlink(test_app("model/onnx"), files.join("onnx")).unwrap();
    fetch().exits(0);
    assert_eq!(fetch().json()["downloaded_bytes"], 0);
    env.ok("status").has("by keyword and meaning");
}
