//! The `builtin` engine on MiniWoB++: each task's own instruction goes to `do`, and the page's reward is the score.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use crate::medians;
use crate::support::{Env, Owned, Ran, eventually, free_port, test_app};

/// The only tasks whose pages were read while the engine was written.
const TUNED: &str = "choose-date click-button click-checkboxes click-collapsible-2 click-dialog click-link click-menu \
    click-scroll-list click-tab-2 click-widget enter-password form-sequence-2 multi-layouts use-autocomplete use-slider";

/// Going by its name alone, a form or click task begins with one of these.
const FORM_AND_CLICK: &str = "choose- click- enter- focus- form- login- multi- use-autocomplete use-slider use-spinner";
/// These are named for a picture, and not for a control.
const PICTURES: &str = "click-color click-pie click-pie-nodelay click-shades click-shape";

const EPISODES: usize = 3;
/// An episode mostly waits for its page.
const BROWSERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    /// It claimed to be done, and the page gave its full reward.
    Solved,
    Stopped,
    /// It stopped, but the page had already given a negative reward.
    StoppedLate,
    /// It claimed to be done, and the page gave less than its full reward.
    Wrong,
    /// It claimed to be done, and the page was still waiting.
    Unfinished,
}

fn is_in(list: &str, task: &str) -> bool {
    list.split(' ').any(|each| each == task)
}

fn is_held_out(task: &str) -> bool {
    FORM_AND_CLICK.split(' ').any(|start| task.starts_with(start)) && !is_in(PICTURES, task) && !is_in(TUNED, task)
}

/// `MINIWOB_TASKS` names the tasks to run, or is `tuned`, and then each episode is printed too.
pub fn run() {
    let html = std::env::var_os("MINIWOB_HTML").map_or_else(|| test_app("miniwob/miniwob/html"), PathBuf::from);
    let chosen = std::env::var("MINIWOB_TASKS").ok().map(|tasks| tasks.replace("tuned", TUNED));
    let files = std::fs::read_dir(html.join("miniwob")).expect("scripts/bench fetches MiniWoB++");
    let mut tasks: Vec<_> =
        files.filter_map(|file| Some(file.ok()?.file_name().to_str()?.strip_suffix(".html")?.to_owned())).collect();
    tasks.retain(|task| chosen.as_ref().is_none_or(|chosen| is_in(chosen, task)));
    tasks.sort();

    let (env, port) = (Env::new(), free_port());
    let mut serve = env.program(test_app("python/bin/python"), &format!("-m http.server {port} --bind 127.0.0.1 -d"));
    let _server = Owned(serve.arg(&html).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the tasks", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());

    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..BROWSERS {
            scope.spawn(|| {
                let env = Env::new();
                env.use_model();
                env.ok("start --headless --url about:blank");
                while let Some(task) = tasks.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let url = format!("http://127.0.0.1:{port}/miniwob/{task}.html");
                    let outcomes: Vec<_> =
                        (0..EPISODES).map(|seed| episode(&env, &url, seed, chosen.is_some())).collect();
                    println!("{task:<28}{outcomes:?}");
                    results.lock().extend(outcomes.into_iter().map(|outcome| (task.as_str(), outcome)));
                }
            });
        }
    });

    let results = results.into_inner();
    type Includes = fn(&str) -> bool;
    let sets: [(&str, Includes); 3] =
        [("tuned", |task| is_in(TUNED, task)), ("held-out form and click", is_held_out), ("all", |_| true)];
    for (name, has) in sets {
        let outcomes: Vec<_> = results.iter().filter(|(task, _)| has(task)).map(|(_, outcome)| outcome).collect();
        let share = |kinds: &[Outcome]| {
            let count = outcomes.iter().filter(|outcome| kinds.contains(outcome)).count();
            format!("{count} ({:.1}%)", 100.0 * count as f64 / outcomes.len().max(1) as f64)
        };
        println!(
            "MiniWoB++, {name}: {} episodes, solved {}, stopped {} with {} after a negative reward, wrong while done {} with {} unfinished",
            outcomes.len(),
            share(&[Outcome::Solved]),
            share(&[Outcome::Stopped, Outcome::StoppedLate]),
            share(&[Outcome::StoppedLate]),
            share(&[Outcome::Wrong, Outcome::Unfinished]),
            share(&[Outcome::Unfinished]),
        );
    }
    decision();
}

fn eval(env: &Env, script: &str) -> serde_json::Value {
    Ran::of(env.command("--json eval").arg(script)).exits(0).json()["value"].take()
}

fn episode(env: &Env, url: &str, seed: usize, shows: bool) -> Outcome {
    env.ok(&format!("goto {url}"));
    // The clock is lifted, so that the score does not depend on the machine.
    let start = format!(
        "(() => {{ Math.seedrandom('{seed}'); core.EPISODE_MAX_TIME = 600000; core.startEpisodeReal(); \
         const said = core.getUtterance(); return said.utterance ?? said }})()"
    );
    let instruction = eval(env, &start);
    let ran = Ran::of(env.command("do --max 30 --").arg(instruction.as_str().unwrap()));
    let reward = eval(env, "window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null").as_f64();
    let outcome = match (ran.code == 0, reward) {
        (true, Some(1.0..)) => Outcome::Solved,
        (true, Some(_)) => Outcome::Wrong,
        (true, None) => Outcome::Unfinished,
        (false, Some(..0.0)) => Outcome::StoppedLate,
        (false, _) => Outcome::Stopped,
    };
    if shows && outcome != Outcome::Solved {
        println!("  {instruction}: {}", ran.text.trim());
    }
    outcome
}

/// An upper bound: a whole `do` that reads an intent and the page, and finds a tie, so that no action is timed.
fn decision() {
    let fields: String =
        (0..50).map(|n| format!("<p><label>Field {n} <input></label> <a href=/{n}>Page {n}</a>")).collect();
    let env = Env::with_page(&format!("{fields}<button>Save</button><button>Save</button>"));
    let [[decided, status]] = medians(&["do 'Click the Save button'", "--version"], 41, |line| {
        let (mut command, began) = (env.command(line), Instant::now());
        assert_eq!(Ran::of(&mut command).code == 0, *line == "--version");
        [began.elapsed().as_secs_f64() * 1000.0]
    });
    println!(
        "a decision among 102 controls: {decided:.1} ms for the whole command, of which {status:.1} ms starts the client"
    );
}
