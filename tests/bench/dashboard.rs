//! How soon the dashboard paints a long history and a long run, and how soon a new event shows.

use crate::middle;
use crate::support::{Env, Viewer};

const RUNS: usize = 10_000;
const TESTS: usize = 500;
const EVENTS: usize = 5_000;
const ROUNDS: usize = 9;

/// Runs before the page's own scripts. `painted(holds)` gives the time just after the first frame in which that holds.
const STOPWATCH: &str = "
    window.painted = (holds) => new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (!holds()) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve({ sinceLoad: performance.now(), at: Date.now() })));
        });
        observer.observe(document, { childList: true, subtree: true });
    });
    window.firstPaint = painted(() => document.querySelector('a.name, .row'));";

/// From the start of the navigation, with nothing cached.
fn first_paint(viewer: &Viewer, url: &str) -> f64 {
    middle((0..ROUNDS).map(|_| {
        viewer.ok("goto about:blank");
        std::thread::sleep(std::time::Duration::from_millis(500));
        viewer.ok(&format!("goto '{url}'"));
        viewer.eval("firstPaint")["sinceLoad"].as_f64().unwrap()
    }))
}

pub fn run() {
    let env = Env::new();
    for n in 0..RUNS {
        let (test, status) = (n % TESTS, if n % 7 == 0 { "fail" } else { "pass" });
        let t = jiff::Timestamp::from_second(1_780_000_000 + n as i64 * 60).unwrap();
        let lines = [
            serde_json::json!({ "t": t.to_string(), "event": "start", "url": "http://localhost/" }),
            serde_json::json!({ "event": "plan", "title": format!("Test {test}"), "source": format!("suite{}/a.md", test % 20), "steps": ["Look"] }),
            serde_json::json!({ "event": "mark", "step": 1, "status": status }),
            serde_json::json!({ "event": "stop" }),
        ];
        env.write(&format!("old/run{n}-20260921-091500/trail.jsonl"), lines.map(|line| line.to_string()).join("\n"));
    }
    env.ok("runs import-legacy --from old");
    assert_eq!(env.json("runs list")["runs"].as_array().unwrap().len(), RUNS);

    let page = env.site.page("/", "<button onclick='console.log(++out.innerText)'>Add</button><p id=out>0");
    env.ok(&format!("start --headless --url {page}"));
    let clicks = std::fs::File::open(env.write("clicks", "click --label Add\n".repeat(EVENTS))).unwrap();
    crate::support::Ran::of(env.command("batch").stdin(clicks)).exits(0);
    assert!(env.json("events --run last")["events"].as_array().unwrap().len() >= EVENTS);

    let (list, run) = (env.dashboard("ui"), env.dashboard("watch"));
    let viewer = Viewer::at(&env, "about:blank");
    let script = serde_json::json!({ "source": STOPWATCH }).to_string();
    viewer.ok(&format!("cdp Page.addScriptToEvaluateOnNewDocument {}", shlex::try_quote(&script).unwrap()));
    println!("dashboard, first paint of 10,000 runs: {:.0} ms", first_paint(&viewer, &list));
    println!("dashboard, first paint of a run of 5,000 events: {:.0} ms", first_paint(&viewer, &run));

    let delay = middle((0..ROUNDS).map(|round| {
        viewer
            .eval(&format!("void (window.shown = painted(() => document.querySelector('[title=\"Note {round}\"]')))"));
        std::thread::sleep(std::time::Duration::from_millis(600));
        let began = jiff::Timestamp::now().as_millisecond();
        env.ok(&format!("note 'Note {round}'"));
        std::thread::sleep(std::time::Duration::from_millis(300));
        (viewer.eval("shown")["at"].as_i64().unwrap() - began) as f64
    }));
    println!("dashboard, from the start of a command to its event on the screen, in that run: {delay:.0} ms");
}
