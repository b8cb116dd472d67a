//! Runs reverie and agent-browser in turn on the same pages, and prints medians and their ratios.

mod agents;
mod dashboard;
mod every;
mod extension;
mod mcp;
mod memory;
mod miniwob;
mod policy;
mod replay;
mod scale;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod tools;

use std::process::Stdio;
use std::time::Duration;

use support::{Django, Env, Owned, Ran, eventually, free_port, test_app};
use tools::Tool;

const SMALL_PAGE: &str =
    "<h1>Shop</h1><label>Name <input></label><button onclick='out.innerText++'>Add</button><p id=out>0";
const LARGE_PAGES: [&str; 4] =
    ["library/stdtypes.html", "library/os.html", "reference/datamodel.html", "genindex-P.html"];
const PASSWORD: &str = "bench-Passw0rd";

/// Each control, with the text to fill in. The others are clicked.
const ADMIN_FLOW: [(&str, Option<&str>); 18] = [
    ("textbox \"Username", Some("root")),
    ("textbox \"Password", Some(PASSWORD)),
    ("button \"Log in\"", None),
    ("link \"Users\"", None),
    ("link \"Add user\"", None),
    ("textbox \"Username", Some("newcomer")),
    ("textbox \"Password:", Some(PASSWORD)),
    ("textbox \"Password confirmation", Some(PASSWORD)),
    ("button \"Save\"", None),
    ("link \"Users\"", None),
    ("textbox \"Search", Some("newcomer")),
    ("button \"Search\"", None),
    ("link \"newcomer\"", None),
    ("textbox \"Email address", Some("new@example.test")),
    ("button \"Save\"", None),
    ("link \"newcomer\"", None),
    ("link \"Delete\"", None),
    ("button \"Yes, I", None),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections: [(&str, fn()); 17] = [
        ("status", status),
        ("start", start),
        ("small", small),
        ("large", large),
        ("django", django),
        ("replay", replay::flow),
        ("history", replay::history),
        ("policy", policy::click),
        ("audit", policy::audit),
        ("memory", memory::run),
        ("agents", agents::run),
        ("dashboard", dashboard::run),
        ("extension", extension::run),
        ("every", every::run),
        ("scale", scale::run),
        ("leaks", scale::leaks),
        ("miniwob", miniwob::run),
    ];
    println!("{:<54}{:>10}{:>10}{:>8}", "", "reverie", "other", "ratio");
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|each| each == name) {
            section();
        }
    }
}

fn row(name: &str, [ours, theirs]: [f64; 2]) {
    println!("{name:<54}{ours:>10.1}{theirs:>10.1}{:>7.2}x", theirs / ours);
}

/// The median of each measure for both sides. They take turns, so that a busy moment falls on both.
fn medians<T, const N: usize>(sides: &[T; 2], rounds: usize, measure: impl Fn(&T) -> [f64; N]) -> [[f64; 2]; N] {
    let samples: Vec<_> = (0..rounds).map(|_| sides.each_ref().map(&measure)).collect();
    std::array::from_fn(|index| [0, 1].map(|side| middle(samples.iter().map(|round| round[side][index]))))
}

fn middle(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn millis((ran, took): (Ran, Duration)) -> f64 {
    ran.exits(0);
    took.as_secs_f64() * 1000.0
}

fn status() {
    let env = Env::new();
    env.git("init");
    env.git("commit --allow-empty -m First");
    env.ok("enable");
    for (name, setup) in
        [("status, in a repo", "status"), ("status, with a session too", "start --headless --url about:blank")]
    {
        env.ok(setup);
        std::thread::sleep(Duration::from_secs(2));
        let [[version, status]] = medians(&["--version", "status"], 301, |line| {
            let (mut command, began) = (env.command(line), std::time::Instant::now());
            [millis((Ran::of(&mut command), began.elapsed()))]
        });
        println!("{name}: {status:.2} ms, {:.2}x the {version:.2} ms of --version", status / version);
    }
}

fn start() {
    let [times] = medians(&Tool::both(), 7, |tool| {
        let took = millis(tool.start(&tool.env.site.page("/", SMALL_PAGE)));
        tool.quit();
        std::thread::sleep(Duration::from_millis(500));
        [took]
    });
    row("start to first page, no daemon (ms)", times);
}

fn small() {
    let tools = Tool::both();
    tools.iter().for_each(|tool| drop(tool.start(&tool.env.site.page("/", SMALL_PAGE)).0.exits(0)));
    std::thread::sleep(Duration::from_secs(2));
    let [look, click, fill] = medians(&tools, 61, |tool| {
        // Otherwise each command would pay for drawing what the one before it did.
        let rested = || std::thread::sleep(Duration::from_millis(50));
        rested();
        let seen = tool.look();
        let [button, field] =
            ["button \"Add\"", "textbox \"Name"].map(|control| tool.ref_in(&seen.0.text, control).unwrap());
        rested();
        let click = millis(tool.click(&button));
        rested();
        [millis(seen), click, millis(tool.fill(&field, &fastrand::u32(..).to_string()))]
    });
    row("small page: look (ms)", look);
    row("small page: click (ms)", click);
    row("small page: fill (ms)", fill);
}

fn large() {
    let (tools, port) = (Tool::both(), free_port());
    let docs = std::env::var("PYTHON_DOCS").expect("scripts/bench sets PYTHON_DOCS");
    let mut serve =
        tools[0].env.program(test_app("python/bin/python"), &format!("-m http.server {port} --bind 127.0.0.1 -d"));
    let _server = Owned(serve.arg(docs).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the docs", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    tools.iter().for_each(|tool| drop(tool.start("about:blank")));
    for page in LARGE_PAGES {
        let url = format!("http://127.0.0.1:{port}/{page}");
        let [open, time, size, again] = medians(&tools, 5, |tool| {
            let open = millis(tool.run(&format!("goto {url}"), &format!("open {url}")));
            std::thread::sleep(Duration::from_millis(700));
            let seen = tool.look();
            let size = seen.0.text.len() as f64 / 1000.0;
            let change = "eval 'document.body.append(Date.now())'";
            millis(tool.run(change, change));
            std::thread::sleep(Duration::from_millis(700));
            [open, millis(seen), size, millis(tool.look())]
        });
        row(&format!("{page}: open (ms)"), open);
        row(&format!("{page}: look (ms)"), time);
        row(&format!("{page}: look after a change (ms)"), again);
        row(&format!("{page}: look (KB)"), size);
    }
    row("daemon memory after those (MB)", tools.each_ref().map(Tool::daemon_megabytes));
}

fn django() {
    let [time, commands, size] = medians(&Tool::both(), 5, |tool| {
        let site = Django::start(PASSWORD);
        // Starting is measured by itself.
        tool.start("about:blank").0.exits(0);
        std::thread::sleep(Duration::from_secs(1));
        let mut totals = [0.0; 3];
        let mut count = |(ran, took): (Ran, Duration)| {
            totals =
                [totals[0] + took.as_secs_f64() * 1000.0, totals[1] + 1.0, totals[2] + ran.text.len() as f64 / 1000.0];
            ran
        };
        // A tool looks only when nothing that it has printed since the page changed has the next control.
        let mut known = count(tool.run(&format!("goto {}", site.url), &format!("open {}", site.url))).exits(0).text;
        for (control, text) in ADMIN_FLOW {
            let name = control.split('"').nth(1).unwrap();
            eventually(control, || {
                let Some(id) = tool.ref_in(&known, control) else {
                    known = count(tool.run(&format!("observe --grep '{name}'"), "snapshot -i")).text + &known;
                    return false;
                };
                // A look that was taken before the next page arrived gives refs that fail, and costs another look.
                let ran = count(text.map_or_else(|| tool.click(&id), |text| tool.fill(&id, text)));
                known = if text.is_some() && ran.code == 0 { format!("{known}{}", ran.text) } else { ran.text };
                ran.code == 0
            });
        }
        if !known.contains("deleted successfully") {
            count(tool.run("check --text 'deleted successfully'", "wait --text 'deleted successfully'")).exits(0);
        }
        assert_eq!(
            site.sql("select action_flag from django_admin_log order by id"),
            serde_json::json!([[1], [2], [3]])
        );
        tool.quit();
        totals
    });
    row("Django admin: whole flow (ms)", time);
    row("Django admin: commands", commands);
    row("Django admin: output (KB)", size);
}
