use std::process::Stdio;
use std::time::{Duration, Instant};

use super::{DONE, Line, Model, SHOP, session};
use crate::inspect::files_holding;
use crate::support::{Env, Owned, Ran, eventually, free_port, test_app};

const ADD: Line = Line::Picks(&["click", "Add tea"], 0.9);

#[test]
fn the_real_laya_server_takes_our_questions_and_its_guess_runs_nothing() {
    let (env, port) = (Env::new(), free_port());
    let mut serve = env.program(test_app("python/bin/laya-serve"), &format!("--host 127.0.0.1 --port {port}"));
    serve.envs([("LAYA_SERVE_BACKEND", "fake"), ("LAYA_SERVE_API_KEY", "local-key")]);
    let _server = Owned(serve.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("laya-serve", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    env.write(".env", format!("LAYA_BASE_URL=http://127.0.0.1:{port}"));
    env.ok(&format!(
        "start --headless --engine laya --goal 'I want tea, if you have any' --url {}",
        env.site.page("/", SHOP)
    ));
    env.run("auto --engine laya").exits(3).has("HTTP 401");
    env.write(".env", format!("LAYA_BASE_URL=http://127.0.0.1:{port}\nLAYA_API_KEY=local-key"));
    env.run("auto").exits(2).has("low_confidence").has("confidence=0.00");
    env.site.saw(&[]);
}

#[test]
fn faults_that_pass_are_retried_and_others_run_nothing() {
    let jev = Model::new();
    let env = session(SHOP, Some(&jev), None);
    let faults = [
        Line::Raw(429, "slow down"),
        Line::Raw(529, ""),
        Line::Raw(200, r#"{"error": {"code": 502}}"#),
        Line::Raw(200, "{\"answ"),
        Line::Silence,
    ];
    for fault in faults {
        let (began, waits) = (Instant::now(), matches!(fault, Line::Raw(429 | 529, _)));
        jev.will([fault, ADD, DONE]);
        env.ok("auto --engine jev --goal 'Get some tea'");
        assert!(!waits || began.elapsed() >= Duration::from_secs(1));
        env.site.saw(&["add"]);
    }
    env.ok("events").has("called jev-latest").has("1000 tokens, $0.00004");

    let unoffered = r#"{"answers": {"operation": {"choice": "click"}, "click": {"choice": "c99"}}}"#;
    for (lines, message) in [
        (vec![Line::Raw(529, ""); 3], "HTTP 529"),
        (vec![Line::Raw(401, "bad test-key")], "bad [key]"),
        (vec![Line::Raw(200, unoffered)], "invalid answer"),
    ] {
        jev.will(lines);
        env.run("auto --engine jev --goal 'Get some tea'").exits(3).has(message);
    }
    jev.will([Line::Silence]);
    env.run("do 'I would like tea, if there is any left' --timeout 1")
        .exits(2)
        .has("budget")
        .has("next: reverie do --continue");
    env.site.saw(&[]);
}

#[test]
fn a_large_page_is_shortlisted_and_shrunk_if_it_is_still_too_long() {
    let jev = Model::new();
    let page: String = (0..600).map(|n| format!("<p><a href=#{n}>Item {n}</a>")).chain([SHOP.to_owned()]).collect();
    let env = session(&page, Some(&jev), None);
    jev.will([Line::Raw(400, r#"{"detail": {"error_type": "max_tokens_exceeded"}}"#), ADD, DONE]);
    env.ok("auto --engine jev --goal 'Get some tea'");
    env.site.saw(&["add"]);
    let offered: Vec<_> = jev
        .requests()
        .iter()
        .map(|request| request["questions"]["click"]["criteria"].as_object().unwrap().len())
        .collect();
    assert!(offered[0] <= 255 && offered[1] < offered[0], "{offered:?}");
}

#[test]
fn a_key_is_tried_saved_and_never_sent_where_a_project_says() {
    let (env, jev) = (Env::new(), Model::new());
    let set = |key: &str| {
        let input = std::fs::File::open(env.write("../key", format!("{key}\n"))).unwrap();
        Ran::of(env.command("key set typesafe").env("TYPESAFE_BASE_URL", &jev.url).stdin(input))
    };
    env.run("start --headless --url about:blank --engine jev").exits(2).has("reverie key set");
    jev.will([Line::Raw(401, ""), DONE]);
    set("wrong").exits(2).has("not saved");
    set("my-own-key").exits(0);
    assert_eq!(jev.requests()[1]["authorization"], "Bearer my-own-key");
    env.ok("key status").has("typesafe: saved").lacks("my-own-key");
    assert!(files_holding(&env.home(), "my-own-key").is_empty());

    env.write(".env", format!("TYPESAFE_BASE_URL={}", jev.url));
    env.run("start --headless --url about:blank").exits(2).has("where your key is sent");
    env.ok("key clear");
    assert_eq!(env.json("start --headless --url about:blank")["engine"], "builtin");
}
