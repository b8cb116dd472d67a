//! Recall at three sizes, beside the reference MCP memory server.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::mcp::Server;
use crate::support::{Env, in_repo};
use crate::tools::megabytes;

const ROUNDS: usize = 41;

/// Halves of the labelled conclusions, joined at random, each about a name of its own.
pub fn corpus(labelled: &[Value], size: usize) -> Vec<String> {
    let words: Vec<Vec<_>> = labelled.iter().map(|each| each["text"].as_str().unwrap().split(' ').collect()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let claim = |number| {
        let [first, second] = [(); 2].map(|()| &words[random.usize(..words.len())]);
        format!("In handler_{number}: {} {}", first[..first.len() / 2].join(" "), second[second.len() / 2..].join(" "))
    };
    (0..size).map(claim).collect()
}

pub fn millis(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn median(mut work: impl FnMut(usize)) -> f64 {
    crate::middle((0..ROUNDS).map(|round| millis(|| work(round))))
}

pub fn labelled() -> Vec<Value> {
    let lines = std::fs::read_to_string(in_repo("tests/fixtures/search/conclusions.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A repo with memory on, and these as `all.jsonl` in it.
pub fn repo_for(texts: &[String]) -> Env {
    let env = Env::new();
    env.git("init");
    env.write("app.py", "pass\n".repeat(300));
    env.git("add .");
    env.git("commit -m First");
    env.ok("enable");
    env.write(
        "all.jsonl",
        texts.iter().map(|text| format!("{}\n", json!({ "text": text, "files": ["app.py:7"] }))).collect::<String>(),
    );
    env
}

pub fn embed_all(env: &Env) {
    env.use_model();
    while !env.json("recall anything")["pending"].is_null() {
        std::thread::sleep(Duration::from_secs(2));
    }
}

/// The peer is timed as a call to a server that is already running, where reverie is timed as a whole process.
pub fn run() {
    let labelled = labelled();
    let query = |round: usize| labelled[round % labelled.len()]["queries"][0].as_str().unwrap();
    let sizes = std::env::var("SIZES").unwrap_or("1000 10000 100000".to_owned());
    for size in sizes.split(' ').map(|size| size.parse().unwrap()) {
        let texts = corpus(&labelled, size);
        let env = repo_for(&texts);
        let say = |name: &str, value: f64| println!("{:<54}{value:>10.1}", format!("{size}: {name}"));
        let recall = |round| env.json(&format!("recall {}", shlex::try_quote(query(round)).unwrap()));
        say("capture them all (ms)", millis(|| drop(env.ok("capture --jsonl all.jsonl"))));
        let mut peer = Server::reference_memory(&env);
        texts.chunks(10_000).for_each(|texts| peer.remember(texts));
        let scan = median(|round| peer.call("search_nodes", json!({ "query": query(round) })));
        let capture = median(|round| drop(env.ok(&format!("capture 'One more, number {round}'"))));
        crate::row(
            &format!("{size}: capture one (ms)"),
            [capture, median(|round| peer.remember(&[format!("One more, number {round}")]))],
        );

        env.ok("kill");
        say("keyword recall, no daemon (ms)", millis(|| drop(recall(0))));
        crate::row(&format!("{size}: keyword recall (ms)"), [median(|round| drop(recall(round))), scan]);
        say("status (ms)", median(|_| drop(env.ok("status"))));
        say("daemon with no model (MB)", megabytes(&env, &env.json("status")["daemon"]["pid"].to_string()));

        say("embed them all (s)", millis(|| embed_all(&env)) / 1000.0);
        std::thread::sleep(Duration::from_secs(1));
        crate::row(
            &format!("{size}: fused recall (ms)"),
            [median(|round| assert_eq!(recall(round)["search"], "fused")), scan],
        );
        say("daemon with the model (MB)", megabytes(&env, &env.json("status")["daemon"]["pid"].to_string()));
        env.ok("kill");
        say("fused recall, no daemon (ms)", millis(|| drop(recall(0))));
        for (name, line) in
            [("review", "review"), ("export", "export all.zip"), ("reset", "reset --yes"), ("import", "import all.zip")]
        {
            say(&format!("{name} (ms)"), millis(|| drop(env.ok(line))));
        }
    }
}
