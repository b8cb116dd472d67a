//! What an agent waits for: the MCP server's start and calls, and the hooks.

use std::fs::File;

use serde_json::{Value, json};

use crate::mcp::Server;
use crate::memory::{corpus, embed_all, labelled, median, millis, repo_for};
use crate::support::Ran;
use crate::{SMALL_PAGE, row};

pub fn run() {
    let labelled = labelled();
    let texts = corpus(&labelled, 10_000);
    let env = repo_for(&texts);
    env.ok("capture --jsonl all.jsonl");
    let say = |name: &str, value: f64| println!("{name:<54}{value:>10.1}");
    let query = |round: usize| labelled[round % labelled.len()]["queries"][0].as_str().unwrap();
    let start = || Server::start(&mut env.command("mcp"));
    row(
        "mcp: spawn to the answer to initialize (ms)",
        [median(|_| drop(start())), median(|_| drop(Server::reference_memory(&env)))],
    );
    let (mut ours, mut peer) = (start(), Server::reference_memory(&env));
    row(
        "mcp: the list of tools (bytes)",
        [&mut ours, &mut peer].map(|server| server.ask("tools/list", json!({})).len() as f64),
    );
    peer.remember(&texts);
    let scan = median(|round| peer.call("search_nodes", json!({ "query": query(round) })));
    let capture = median(|round| ours.call("capture", json!({ "text": format!("One more, number {round}") })));
    row("mcp, 10000: capture (ms)", [capture, median(|round| peer.remember(&[format!("One more, number {round}")]))]);

    let hook = |name: &str, input: Value| {
        let input = File::open(env.write("../input.json", input.to_string())).unwrap();
        Ran::of(env.command(&format!("hook {name}")).stdin(input)).exits(0)
    };
    let long = |round: usize| (round..round + 40).map(query).collect::<Vec<_>>().join(" ");
    for mode in ["keyword", "fused"] {
        if mode == "fused" {
            embed_all(&env);
        }
        row(
            &format!("mcp, 10000: {mode} recall (ms)"),
            [median(|round| ours.call("recall", json!({ "query": query(round) }))), scan],
        );
        say(
            &format!("hook prompt, 10000, {mode} (ms)"),
            median(|round| drop(hook("prompt", json!({ "prompt": query(round) })))),
        );
        say(
            &format!("hook prompt of 400 words, 10000, {mode} (ms)"),
            median(|round| drop(hook("prompt", json!({ "prompt": long(round) })))),
        );
        env.ok("status").lacks("notice");
        env.ok("kill");
        say(
            &format!("hook prompt, 10000, {mode}, no daemon (ms)"),
            millis(|| drop(hook("prompt", json!({ "prompt": texts[0] })).has("handler_0"))),
        );
    }
    say("hook session-start, 10000 (ms)", median(|_| drop(hook("session-start", json!({})))));
    let reply = |round| json!({ "last_assistant_message": format!("Done.\n\nRemember: app.py has {round} quirks.") });
    say("hook stop with a claim, 10000 (ms)", median(|round| drop(hook("stop", reply(round)))));

    ours.call("browser", json!({ "commands": [format!("start --headless --url {}", env.site.page("/", SMALL_PAGE))] }));
    for command in ["observe", "click --label Add"] {
        say(
            &format!("mcp, small page: {command} (ms)"),
            median(|_| ours.call("browser", json!({ "commands": [command] }))),
        );
    }
}
