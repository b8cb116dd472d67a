//! A log of a million events beside one of a thousand, and a long session beside a fresh one.

use std::time::Duration;

use reverie_store::{Draft, Log, Record};
use serde_json::{Value, json};

use crate::SMALL_PAGE;
use crate::memory::{median, millis, repo_for};
use crate::support::{Env, Ran};
use crate::tools::megabytes;

const RUNS_HERE: usize = 10;
/// By then the threads of the last command have ended.
const IDLE_AFTER: Duration = Duration::from_secs(12);

/// One real run of about 100 events and a conclusion, copied until the log has this many. All but ten copies are another project's.
fn grown_to(events: u64) -> Env {
    let env = repo_for(&[]);
    env.ok(&format!("start --headless --url {}", env.site.page("/", SMALL_PAGE)));
    for round in 0..30 {
        env.ok(&format!(
            "batch 'fill --label Name --text name{round}' 'click --label Add' 'check --text {}'",
            round + 1
        ));
    }
    env.ok("stop");
    env.ok("capture 'The first of many' --file app.py:7");
    env.ok("capture 'To be forgotten'");
    env.ok(&format!("forget {}", env.json("recall")["conclusions"][0]["id"].as_str().unwrap()));
    env.ok("kill");
    std::fs::create_dir_all(env.root.join("other/.reverie")).unwrap();

    let (mut log, _) = Log::open(&env.home().join("log")).unwrap();
    let mut model = log.reader().range(1..=u64::MAX).unwrap();
    model.retain(|record| {
        record.payload.is_some() && (record.kind == "capture" || !["memory", ""].contains(&&*record.stream))
    });
    for copy in 1.. {
        let of_copy = |Record { time_ms, stream, kind, version, payload, .. }: Record| {
            let (mut payload, is_run): (Value, _) =
                (serde_json::from_slice(&payload.unwrap()).unwrap(), kind != "capture");
            if kind == "start" {
                payload["folder"] = json!(format!("copy{copy}-20270101-120000"));
                payload["project"] = json!(if copy < RUNS_HERE { env.project.clone() } else { env.root.join("other") });
            } else if !is_run {
                payload["conclusion"] = json!(format!("{copy:012x}"));
                payload["text"] = json!(format!("Handler {copy} must run before the cache is warmed"));
            }
            let stream = if is_run { format!("{copy:032x}") } else { stream };
            Draft { id: None, time_ms, stream, kind, version, payload: payload.to_string().into_bytes() }
        };
        if log.append(vec![model.iter().cloned().map(of_copy).collect()]).unwrap().pop().unwrap().seq >= events {
            break;
        }
    }
    env
}

pub fn run() {
    let envs = [1_000, 1_000_000].map(grown_to);
    println!("{:<54}{:>10}{:>10}", "events in the log", "1,000", "1,000,000");
    let both = |name: &str, measure: &dyn Fn(&Env) -> f64| {
        println!("{name:<54}{:>10.1}{:>10.1}", measure(&envs[0]), measure(&envs[1]));
    };
    let once = |line: &'static str| move |env: &Env| millis(|| drop(env.ok(line)));
    let cold = |line: &'static str| {
        move |env: &Env| {
            let mut times = [(); 7].map(|()| (env.ok("kill"), once(line)(env)).1);
            times.sort_by(f64::total_cmp);
            times[3]
        }
    };
    let idle = |env: &Env| {
        let pid = env.json("status")["daemon"]["pid"].to_string();
        std::thread::sleep(IDLE_AFTER);
        megabytes(env, &pid)
    };
    both("start with no views, as after a crash (ms)", &once("events --all --limit 1"));
    both("idle daemon after that (MB)", &idle);
    both("clean start, to `runs list` (ms)", &cold("runs list"));
    both("clean start, to `status` (ms)", &cold("status"));
    both("idle daemon after that (MB)", &idle);
    both("clean start, to `recall` (ms)", &cold("recall handler"));
    both("events --since, the last 100 (ms)", &|env| {
        let since = env.json("status")["daemon"]["events"].as_u64().unwrap() - 100;
        median(|_| drop(env.ok(&format!("events --all --since {since}"))))
    });
    for line in ["events --run last", "runs list", "runs show last", "audit --last 50", "status", "recall handler"] {
        both(&format!("{line} (ms)"), &|env| median(|_| drop(env.ok(line))));
    }
    both("runs list in the project that has the rest (ms)", &|env| {
        median(|_| drop(Ran::of(env.command("runs list").current_dir(env.root.join("other"))).exits(0)))
    });
    both("idle daemon after all those (MB)", &idle);
    for line in ["runs delete copy1-20270101-120000~0", "forget 000000000001", "log verify", "log rebuild"] {
        both(&format!("{line} (ms)"), &once(line));
    }
}

/// Linux only, as it reads `/proc`.
pub fn leaks() {
    let env = Env::new();
    let (url, pid) = (env.site.page("/", SMALL_PAGE), env.json("status")["daemon"]["pid"].to_string());
    let report = |when: &str| {
        std::thread::sleep(IDLE_AFTER);
        let count = |folder: &str| std::fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().count();
        let listing = Ran::of(&mut env.program("ps", "-A -ww -o ppid,args")).text;
        let is_ours = |line: &&str| {
            line.trim_start().starts_with(&format!("{pid} ")) || line.contains(env.root.to_str().unwrap())
        };
        let processes = listing.lines().filter(is_ours).count();
        println!(
            "{when:<30}{:>6.1} MB, {} descriptors, {} threads, {processes} processes",
            megabytes(&env, &pid),
            count("fd"),
            count("task")
        );
    };
    let commands = [
        "observe",
        "click --label Add",
        "fill --label Name --text Ada",
        "check --text Shop",
        "text",
        "tabs",
        "eval 1",
        &format!("goto {url}"),
    ];
    report("before");
    for round in 1..=4 {
        std::thread::scope(|scope| {
            for session in 0..8 {
                let (env, url, commands) = (&env, &url, &commands);
                scope.spawn(move || {
                    let run = |line: &str| drop(env.ok(&format!("--session s{session} {line}")));
                    run(&format!("start --headless --url {url}"));
                    commands.iter().cycle().take(311).for_each(|line| run(line));
                    run("stop");
                });
            }
        });
        report(&format!("after {} commands", round * 8 * 313));
    }
}
