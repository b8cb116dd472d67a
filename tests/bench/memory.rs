//! Recall at three sizes, beside the reference MCP memory server.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Env, Owned, in_repo, test_app};
use crate::tools::megabytes;

const ROUNDS: usize = 41;

/// Halves of the labelled conclusions, joined at random, each about a name of its own.
fn corpus(labelled: &[Value], size: usize) -> Vec<String> {
    let words: Vec<Vec<_>> = labelled.iter().map(|each| each["text"].as_str().unwrap().split(' ').collect()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let claim = |number| {
        let [first, second] = [(); 2].map(|()| &words[random.usize(..words.len())]);
        format!("In handler_{number}: {} {}", first[..first.len() / 2].join(" "), second[second.len() / 2..].join(" "))
    };
    (0..size).map(claim).collect()
}

fn millis(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

fn median(mut work: impl FnMut(usize)) -> f64 {
    let mut times: Vec<_> = (0..ROUNDS).map(|round| millis(|| work(round))).collect();
    times.sort_by(f64::total_cmp);
    times[ROUNDS / 2]
}

/// It is timed as a call to a server that is already running, where reverie is timed as a whole process.
struct Peer(Owned, BufReader<ChildStdout>);

impl Peer {
    fn start(env: &Env) -> Self {
        let mut command = env.program(test_app("peer/node_modules/.bin/mcp-server-memory"), "");
        command.env("MEMORY_FILE_PATH", env.root.join("peer.jsonl")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut peer = Self(Owned(child), replies);
        let client = json!({ "name": "bench", "version": "1" });
        peer.ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
        peer
    }

    fn ask(&mut self, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.0.0.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
        let mut reply = String::new();
        self.1.read_line(&mut reply).unwrap();
        assert!(reply.contains("\"result\"") && !reply.contains("\"isError\":true"), "{reply}");
    }

    fn remember(&mut self, texts: &[String]) {
        let entities: Vec<_> =
            texts.iter().map(|text| json!({ "name": text, "entityType": "note", "observations": [] })).collect();
        self.ask("tools/call", json!({ "name": "create_entities", "arguments": { "entities": entities } }));
    }
}

pub fn run() {
    let lines = std::fs::read_to_string(in_repo("tests/fixtures/search/conclusions.jsonl")).unwrap();
    let labelled: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let query = |round: usize| labelled[round % labelled.len()]["queries"][0].as_str().unwrap();
    let sizes = std::env::var("SIZES").unwrap_or("1000 10000 100000".to_owned());
    for size in sizes.split(' ').map(|size| size.parse().unwrap()) {
        let (env, texts) = (Env::new(), corpus(&labelled, size));
        let say = |name: &str, value: f64| println!("{:<54}{value:>10.1}", format!("{size}: {name}"));
        let recall = |round| env.json(&format!("recall {}", shlex::try_quote(query(round)).unwrap()));
        env.git("init");
        env.write("app.py", "pass\n".repeat(300));
        env.git("add .");
        env.git("commit -m First");
        env.ok("enable");
        env.write(
            "all.jsonl",
            texts
                .iter()
                .map(|text| format!("{}\n", json!({ "text": text, "files": ["app.py:7"] })))
                .collect::<String>(),
        );
        say("capture them all (ms)", millis(|| drop(env.ok("capture --jsonl all.jsonl"))));
        let mut peer = Peer::start(&env);
        texts.chunks(10_000).for_each(|texts| peer.remember(texts));
        let scan = median(|round| {
            peer.ask("tools/call", json!({ "name": "search_nodes", "arguments": { "query": query(round) } }))
        });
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

        env.use_model();
        let embed = || {
            while !recall(0)["pending"].is_null() {
                std::thread::sleep(Duration::from_secs(2));
            }
        };
        say("embed them all (s)", millis(embed) / 1000.0);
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
