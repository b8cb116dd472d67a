use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::{Env, Ran, eventually};

/// Sends requests to the test's own dashboard, with whatever headers it is told to.
struct Door {
    host: String,
    space: String,
    token: String,
}

impl Door {
    fn new(address: &str) -> Self {
        let url = url::Url::parse(address).unwrap();
        let token = url.query().unwrap().strip_prefix("token=").unwrap().to_owned();
        Self { host: url.authority().to_owned(), space: url.path().to_owned(), token }
    }

    /// The code is the HTTP status.
    fn send(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Ran {
        let own_host = format!("Host: {}", self.host);
        let host = headers.iter().all(|header| !header.starts_with("Host")).then_some(own_host.as_str());
        let headers: String = headers.iter().copied().chain(host).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let ending = format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", body.len());
        write!(stream, "{method} {}{path} HTTP/1.1\r\n{headers}{ending}\r\n\r\n{body}", self.space).unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        let text = String::from_utf8_lossy(&reply).into_owned();
        Ran { code: text[9..12].parse().unwrap(), text }
    }

    fn cookie(&self) -> String {
        format!("Cookie: reverie_token={}", self.token)
    }

    fn get(&self, path: &str) -> Ran {
        self.send("GET", path, &[&self.cookie()], "")
    }

    fn post(&self, path: &str, body: &str) -> Ran {
        self.send("POST", path, &[&self.cookie(), &format!("Origin: http://{}", self.host)], body)
    }
}

#[test]
fn only_its_own_host_and_origin_get_in_and_only_with_the_token() {
    let env = Env::new();
    let door = Door::new(&env.dashboard("ui"));
    let (cookie, with_token) = (door.cookie(), format!("?token={}", door.token));
    for path in ["", "api/runs", "api/feed", "assets/app.js", "frame", "?token=", "?token=wrong"] {
        door.send("GET", path, &[], "").exits(401).has("reverie ui");
        door.send("GET", path, &["Cookie: reverie_token=wrong"], "").exits(401);
    }
    let traded = door.send("GET", &with_token, &[], "").exits(303).has(&format!("location: {}\r\n", door.space));
    traded.has(&format!("reverie_token={}; Path={};", door.token, door.space)).has("HttpOnly");
    door.get("").exits(200).has("default-src 'none'; script-src 'self'").has("frame-ancestors 'none'");

    let foreign_host = format!("Host: {}", door.host.replace("127.0.0.1", "rebound.example"));
    door.send("GET", &with_token, &[&foreign_host], "").exits(403).lacks("set-cookie");
    let another_port = format!("Origin: {}", env.site.url(""));
    for header in
        [&foreign_host, &another_port, "Origin: https://a.example", "Origin: null", "Sec-Fetch-Site: same-site"]
    {
        door.send("GET", "api/runs", &[&cookie, header], "").exits(403);
        door.send("POST", "api/review", &[&cookie, header], "{}").exits(403);
    }
    door.send("POST", "api/review", &[&cookie], "{}").exits(403);
}

#[test]
fn no_file_outside_a_run_is_served() {
    let env = Env::new();
    let jpeg = |words: &str| [b"\xff\xd8", words.as_bytes()].concat();
    let private = env.write("private.jpg", jpeg("private"));
    env.write("ci/a-20260101-000000/trail.jsonl", r#"{"event": "start", "url": "about:blank"}"#);
    let own = env.write("ci/a-20260101-000000/frames/1.jpg", jpeg("own"));
    env.write("frames/1.jpg", jpeg("private"));
    std::os::unix::fs::symlink(&private, own.with_file_name("link.jpg")).unwrap();
    let door = Door::new(&env.dashboard("ui --root ci"));
    door.get("frame?folder=a-20260101-000000&blob=frames/1.jpg").exits(200).has("own");
    for blob in ["frames/link.jpg", "frames/../../../private.jpg", "frames/../trail.jsonl", private.to_str().unwrap()] {
        door.get(&format!("frame?folder=a-20260101-000000&blob={blob}")).exits(404);
    }
    door.get("frame?folder=..&blob=frames/1.jpg").exits(404);
    door.get("assets/..%2F..%2FCargo.toml").exits(404);
}

#[test]
fn a_checkpoint_is_shown_and_never_run() {
    let env = Env::with_page("<h1>Shop</h1>");
    env.write("seed.md", "# Seed\n\n## Steps\n1. [admin] Seed the shop `touch seeded`\n");
    env.ok("spec seed.md");
    env.run("pilot --foreground").exits(2);
    let door = Door::new(&env.dashboard("ui"));
    let run = door.get("api/run?id=last").exits(200).has("touch seeded");
    let stream = run.text.split("\"stream\":\"").nth(1).unwrap().split('"').next().unwrap();
    door.post("api/session", &format!(r#"{{"stream": "{stream}", "button": "exec"}}"#)).exits(422);
    door.post("api/session", &format!(r#"{{"stream": "{stream}", "button": "accept", "shown": ""}}"#)).exits(409);
    door.post("api/exec", "{}").exits(404);
    assert!(!env.project.join("seeded").exists());
}

#[test]
fn the_address_outlives_the_daemon_until_it_is_stopped() {
    let env = Env::new();
    let address = env.dashboard("ui");
    let door = Door::new(&address);
    env.ok("kill");
    env.ok("runs");
    door.get("api/runs").exits(200);
    let (page, token) = address.split_once("?token=").unwrap();
    assert!(env.dashboard("ui").starts_with(page));
    door.get("api/runs").exits(200);
    assert!(crate::inspect::files_holding(&env.home(), &token[..64]).is_empty());

    env.ok("ui --stop").has("has stopped");
    eventually("the port to close", || TcpStream::connect(&door.host).is_err());
    let next = Door::new(&env.dashboard("ui"));
    next.send("GET", "api/runs", &[&door.cookie()], "").exits(401);
    env.run("ui --print-only --root missing").exits(2).has("cannot read runs in missing");
    env.run("watch --print-only").exits(4);
}
