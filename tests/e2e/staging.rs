use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Env, Owned, Ran, eventually, free_port, test_app};

#[test]
fn settings_shape_the_browser_and_credentials_go_to_one_origin() {
    let env = Env::new();
    env.write(
        ".reverie/config.toml",
        "viewport = '900x700'\nlocale = 'fr-FR'\ntimezone = 'Asia/Tokyo'\nheaders = ['X-Stage: blue']",
    );
    let ran =
        env.ok(&format!("start --headless --locale de-DE --basic-auth ada:hunter2 --url {}", env.site.url("/headers")));
    ran.has("Basic ").has("blue").has("de-DE");
    env.ok("eval '[innerWidth, navigator.language, new Date(0).getHours(), 1.5.toLocaleString()].join(\" \")'")
        .has("900 de-DE 9 1,5");
    env.ok(&format!("goto http://localhost:{}/headers", env.site.port)).lacks("Basic").lacks("blue");
    env.run("--session b start --url about:blank --timezone Mars/Base").exits(2).has("is not a time zone");
}

#[test]
fn requests_go_through_the_proxy() {
    let env = Env::new();
    env.site.page("/proxied", "<h1>Through</h1>");
    env.ok(&format!(
        "start --headless --proxy 127.0.0.1:{} --url http://127.0.0.1:{}/proxied",
        env.site.port,
        free_port()
    ))
    .has("Through");
}

#[test]
fn a_self_signed_certificate_is_trusted_only_on_request() {
    let (env, port) = (Env::new(), free_port());
    Ran::of(&mut env.program("openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"))
        .exits(0);
    let script = format!(
        "import http.server as h, ssl; s = h.ThreadingHTTPServer(('127.0.0.1', {port}), h.SimpleHTTPRequestHandler); \
         c = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); c.load_cert_chain('cert', 'key'); \
         s.socket = c.wrap_socket(s.socket, server_side=True, do_handshake_on_connect=False); s.serve_forever()"
    );
    let _server =
        Owned(env.program(test_app("python/bin/python"), "-c").arg(script).stderr(Stdio::null()).spawn().unwrap());
    eventually("the server", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    env.run(&format!("start --headless --url https://127.0.0.1:{port}/")).exits(3).has("--insecure");
    env.ok(&format!("start --headless --insecure --url https://127.0.0.1:{port}/")).has("link \"cert\"");
}

#[test]
fn a_saved_state_logs_a_new_session_in() {
    let env = Env::with_page(
        "<script>document.write([document.cookie, localStorage.a, sessionStorage.b].join('|'))</script>",
    );
    let other_origin = format!("http://localhost:{}/", env.site.port);
    env.ok(&format!("goto {other_origin}"));
    env.ok("eval 'localStorage.a = \"other\"'");
    env.ok(&format!("goto {}", env.site.url("/")));
    env.ok("eval 'document.cookie = \"who=me\"; localStorage.a = 1; sessionStorage.b = 2'");
    env.ok("state save login.json");
    assert_eq!(env.project.join("login.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    env.ok("stop");
    env.ok(&format!("start --headless --state login.json --url {}", env.site.url("/"))).has("who=me|1|2");
    env.run("back").exits(2);
    env.ok(&format!("goto {other_origin}")).has("|other|");
}

#[test]
fn a_route_answers_in_the_servers_place_until_it_is_cleared() {
    let env = Env::with_page(
        "<button onclick=\"fetch('/slow').then(r => r.text(), () => 'Offline').then(text => out.innerText = text)\">Load</button><p id=out>",
    );
    env.ok("route '*/slow' --status 201 --body Mocked");
    env.ok("click --label Load").has("Mocked");
    env.ok("route /slow --abort");
    env.ok("click --label Load").has("Offline");
    env.ok("route --clear").has("no routes");
    env.ok("click --label Load").has("Arrived");
}

#[test]
fn a_remote_browser_is_driven_and_left_running() {
    let (env, port) = (Env::new(), free_port());
    let variable = |name| std::env::var(name).ok();
    let program = reverie_driver::find_browser(
        variable("REVERIE_BROWSER").as_deref(),
        variable("PATH").as_deref(),
        None,
        &env.root,
    );
    let mut remote = Command::new(program.unwrap());
    remote.args([
        "--headless",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
        "about:blank",
    ]);
    remote
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .env("HOME", &env.root)
        .stderr(Stdio::null());
    remote.args([format!("--remote-debugging-port={port}"), format!("--user-data-dir={}/remote", env.root.display())]);
    let mut remote = Owned(remote.spawn().unwrap());
    eventually("the browser", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    for _ in 0..2 {
        env.ok(&format!(
            "start --voice off --cdp http://127.0.0.1:{port} --url {}",
            env.site.url("/t/iframe-cross.html")
        ));
        assert_eq!(env.json("tabs")["tabs"].as_array().unwrap().len(), 1);
        env.ok("click --label Pay");
        env.ok("stop");
    }
    env.site.saw(&["target", "target"]);
    assert!(remote.0.try_wait().unwrap().is_none());
}

#[test]
fn every_switch_is_read_alike() {
    let env = Env::with_page("<button>Add</button>");
    env.ok("plan --step 'Click Add'");
    let start = "--session other start --headless --voice espeak --url about:blank";
    for (name, line) in [
        ("REVERIE_INSECURE", start),
        ("REVERIE_BLUETOOTH_AUDIO", start),
        ("REVERIE_ESCALATION", "do 'Click Add'"),
        ("REVERIE_PILOT_VISION", "pilot --foreground"),
        ("REVERIE_UI_REVIEW", "pilot --foreground"),
    ] {
        Ran::of(env.command(line).env(name, "of")).exits(2).has(&format!("{name} is \"of\", which is neither"));
    }
    for value in ["OFF", " No ", "0", "False", "ON", "yes", "1", "True"] {
        Ran::of(env.command("do 'Click Add'").env("REVERIE_ESCALATION", value)).exits(0);
    }
}

#[test]
fn a_route_answers_another_origin_whatever_its_status_and_method() {
    let env = Env::with_page("");
    let url = format!("http://localhost:{}/api", env.site.port);
    for (route, options, status) in [
        ("--status 404", "{method: 'POST', headers: {'content-type': 'application/json'}}", 404),
        ("--status 201", "{method: 'PUT', credentials: 'include'}", 201),
        ("--header 'access-control-allow-origin: *'", "{}", 200),
    ] {
        env.ok(&format!("route /api {route}"));
        assert_eq!(env.json(&format!("eval \"(await fetch('{url}', {options})).status\""))["value"], status);
    }
}
