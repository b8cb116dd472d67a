//! Every command, MCP tool and request of the dashboard, in a small project and in a large one. `every.txt` is the table.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use crate::mcp::Server;
use crate::memory::{corpus, labelled, millis, repo_for};
use crate::replay::write_legacy_runs;
use crate::support::{Env, Owned, Person, Ran, eventually};
use crate::{SMALL_PAGE, middle};

const TABLE: &str = include_str!("every.txt");

const NOT_TIMED: [(&str, &str); 4] = [
    ("ask", "it waits for a person; `reply` is timed"),
    ("daemon", "it runs until it is ended; `status` after `kill` starts one"),
    ("model", "it is only the group of `model fetch`"),
    ("model fetch", "it downloads 91 MB"),
];

struct Size {
    /// Of the page's table, with three controls in each.
    rows: usize,
    conclusions: usize,
    /// Of the long run, with a check and some notes after each.
    clicks: usize,
    runs: usize,
}

const SIZES: [Size; 2] = [
    Size { rows: 3, conclusions: 1, clicks: 2, runs: 4 },
    Size { rows: 1000, conclusions: 10_000, clicks: 300, runs: 1000 },
];

const FORM: &str = r#"<h1>Shop</h1><p id=out></p>
    <label>Email <input></label> <label>Password <input type=password></label> <label>Photo <input type=file></label>
    <label>Size <select><option>Small<option>Large</select></label>
    <button onclick="out.textContent = 'Saved at ' + Date.now()">Save</button> <button onclick="confirm('Sure?')">Remove</button>
    <p id=card draggable=true>Card<p id=bin ondragover="event.preventDefault()">Bin</p>"#;

/// The fields are dropped in this order, so that the folder goes last.
struct Project {
    server: Option<Server>,
    asker: Option<Owned>,
    person: Option<Person>,
    dashboard: Url,
    values: BTreeMap<String, String>,
    env: Env,
}

impl Project {
    fn new(size: Size) -> Self {
        let env = repo_for(&corpus(&labelled(), size.conclusions));
        let names = (1..size.rows).map(|row| format!("Order {row}")).chain(["Zebra".to_owned()]);
        let row =
            |name| format!("<tr><td><input type=checkbox><td><a href=#>{name}</a><td>Paid<td><button>Edit</button>");
        let url = env.site.page("/", &format!("{FORM}<table>{}</table>", String::from_iter(names.map(row))));
        let counter = env.site.page("/counter", SMALL_PAGE);
        let click = |count| format!("click --label Add\ncheck --text {count}\n{}", "note 'Added one'\n".repeat(5));
        env.write("long.txt", String::from_iter((1..=size.clicks).map(click)));
        env.write("save.md", format!("---\nurl: {url}\n---\n# Saving\n## Steps\n1. Click Save. Expect 'Saved'.\n"));
        write_legacy_runs(&env, size.runs);
        let values = [("url", url), ("counter", counter), ("rows", size.rows.to_string())];
        let values = values.map(|(name, value)| (name.to_owned(), value)).into();
        Self { server: None, asker: None, person: None, dashboard: env.dashboard("ui").parse().unwrap(), values, env }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.env.command(line);
        command.envs([("REVERIE_UI_PORT", "0"), ("PIN", "4-8-15-16")]);
        if line.starts_with("hook ") {
            let claim = format!("Done.\n\nRemember: app.py has {} quirks.", self.values["n"]);
            let input = json!({ "prompt": "Why is the cache warmed first?", "last_assistant_message": claim });
            command.stdin(File::open(self.env.write("../input.json", input.to_string())).unwrap());
        }
        command
    }

    /// One line of the table, and how long it took.
    fn follow(&mut self, line: &str, round: usize) -> f64 {
        self.values.insert("n".to_owned(), round.to_string());
        let line =
            self.values.iter().fold(line.to_owned(), |line, (name, value)| line.replace(&format!("{{{name}}}"), value));
        let (names, line) = line.split_once(" <- ").unwrap_or(("", line.trim_start_matches("- ")));
        if line.starts_with("tool ") && self.server.is_none() {
            self.server = Some(Server::start(&mut self.command("mcp")));
        }
        let (mut printed, words) = (String::new(), Vec::from_iter(line.splitn(3, ' ')));
        let mut command = self.command(line.trim_start_matches("& "));
        let took = millis(|| match words[..] {
            ["mcp"] => drop(Server::start(&mut command)),
            ["tool", name, json] => self.server.as_mut().unwrap().call(name, json.parse().unwrap()),
            ["GET", path] => printed = request(&self.dashboard, "GET", path, ""),
            ["POST", path, json] => printed = request(&self.dashboard, "POST", path, json),
            ["person"] => self.person = Some(Person::at(&self.env, "profile")),
            ["&", ..] => {
                self.asker = Some(Owned(command.stdout(Stdio::null()).spawn().unwrap()));
                eventually("the question", || self.env.json("wait --timeout 1")["needs"] == "person");
            }
            _ => {
                let ran = Ran::of(&mut command);
                assert_eq!(ran.code, 0, "{line}:\n{}", ran.text);
                printed = ran.text;
            }
        });
        for name in names.split_whitespace() {
            let found = Regex::new(&format!(r#""{name}":"?([^",}}]+)"#)).unwrap().captures(&printed);
            self.values.insert(name.to_owned(), found.unwrap_or_else(|| panic!("{line} gave no {name}"))[1].to_owned());
        }
        // A hook exits 0 whatever happens, and leaves its fault for `status` to tell.
        if words[0] == "hook" {
            self.env.ok("status").lacks("notice");
        }
        took
    }
}

/// The whole reply, or a feed's as far as its first message.
fn request(dashboard: &Url, method: &str, path: &str, body: &str) -> String {
    let (host, cookie) = (dashboard.authority(), format!("reverie_{}", dashboard.query().unwrap()));
    let target = &dashboard.join(path).unwrap()[url::Position::BeforePath..];
    let message = format!(
        "{method} {target} HTTP/1.0\r\nHost: {host}\r\nOrigin: http://{host}\r\nCookie: {cookie}\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut stream, mut reply) = (TcpStream::connect(host).unwrap(), String::new());
    stream.write_all(message.as_bytes()).unwrap();
    for line in BufReader::new(stream).split(b'\n').map(Result::unwrap) {
        reply += &String::from_utf8_lossy(&line);
        if line.starts_with(b"data:") {
            break;
        }
    }
    assert!(reply.starts_with("HTTP/1.0 200"), "{method} {path}: {reply}");
    reply
}

fn is_timed(line: &str) -> bool {
    !(line.starts_with(['-', '&']) || line.contains(" <- ") || line == "person")
}

/// Fails unless the table times all that the reference, the MCP server and the dashboard's router have.
fn require_all(lines: &[&str]) {
    let all = |pattern: &str, text: &str| {
        let found = Vec::from_iter(Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()));
        assert!(!found.is_empty(), "nothing matches {pattern}");
        found
    };
    let commands = all("(?m)^## `reverie (.+)`", include_str!("../../docs/commands.md"));
    let routes = all(r#"route\("/\{space\}/([a-z/]*[a-z])"#, include_str!("../../commands/src/dashboard/routes.rs"));
    let env = Env::new();
    let listed: Value = Server::start(&mut env.command("mcp")).ask("tools/list", json!({})).parse().unwrap();
    let tools = listed["result"]["tools"].as_array().unwrap().iter();
    let tools = tools.map(|tool| format!("tool {}", tool["name"].as_str().unwrap()));
    let is_covered = |name: &String| {
        let times_it = |line: &&str| {
            let rest = line.trim_start_matches("GET ").trim_start_matches("POST ").strip_prefix(name);
            is_timed(line) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '?', '/']))
        };
        lines.iter().any(times_it) || NOT_TIMED.iter().any(|(command, _)| command == name)
    };
    let missing = Vec::from_iter(commands.into_iter().chain(routes).chain(tools).filter(|name| !is_covered(name)));
    assert!(missing.is_empty(), "time these in every.txt, or give a reason in NOT_TIMED: {missing:?}");
}

pub fn run() {
    let lines = Vec::from_iter(TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')));
    require_all(&lines);
    let mut projects = SIZES.map(Project::new);
    for group in lines.chunk_by(|_, next| !next.starts_with('[')) {
        let ((rounds, title), lines) = (group[0][1..].split_once("] ").unwrap(), &group[1..]);
        let mut times = vec![[vec![], vec![]]; lines.len()];
        // The two take turns by the round, so that one's page is not still drawing while the other is timed.
        for round in 0..rounds.parse().unwrap() {
            for (side, project) in projects.iter_mut().enumerate() {
                lines.iter().zip(&mut times).for_each(|(line, times)| times[side].push(project.follow(line, round)));
            }
        }
        println!("{:<54}{:>10}{:>10}", format!("# {title}"), "small ms", "large ms");
        for (line, times) in lines.iter().zip(times).filter(|(line, _)| is_timed(line)) {
            let [small, large] = times.map(middle);
            println!("{line:<54.54}{small:>10.1}{large:>10.1}");
        }
    }
    NOT_TIMED.iter().for_each(|(command, reason)| println!("# {command} is not timed: {reason}"));
}
