use std::process::Stdio;

use super::hosts::Hosts;
use crate::support::{Owned, eventually, free_port};

const HOME: (&str, &str) = ("/", "<a href={b}/away>Away</a><iframe src={c}/inner></iframe>");

#[test]
fn the_shell_only_tightens_and_its_rules_last_for_the_session_through_a_restart() {
    let hosts = Hosts::open(&[HOME, ("/inner", "<button onclick=\"fetch('/pressed')\">Inner</button>")]);
    hosts.ok("policy deny b.localhost");
    hosts.ok("policy readonly b.localhost").has("deny b.localhost");
    hosts.ok("policy readonly c.localhost");
    hosts.refused("policy allow b.localhost").has("popup").has("config.toml");
    hosts.refused("policy allow '*'").has("popup");
    hosts.run("policy deny 'b.*'").exits(2).has("is not a host");
    hosts.ok("events").has("policy deny b.localhost").has("policy read c.localhost").has("DENIED policy allow");

    hosts.take("c.");
    hosts.ok("restart");
    hosts.refused("click --label Away");
    hosts.refused("click --label Inner");
    hosts.saw_nothing("b.");
    hosts.saw_nothing("c.");

    hosts.ok("stop");
    hosts.run("policy deny b.localhost").exits(4).has("config.toml");
    hosts.ok("start --headless --url {b}/");
}

#[test]
fn a_project_adds_to_the_users_rules_and_cannot_loosen_them() {
    let hosts = Hosts::serving(&[HOME]);
    hosts.env.write("../.config/reverie/config.toml", "\u{feff}[Policy]\r\nDeny = \"B.localhost\"\r\n");
    hosts.env.write(".reverie/config.toml", "[policy]\ndefault = 'deny'\nfull = ['a.localhost', 'b.localhost']");
    hosts.ok("policy").has("default deny").has("deny b.localhost").has("full a.localhost").has("no session");
    hosts.refused("start --headless --url {b}/");
    hosts.ok("start --headless --url {a}/");
    hosts.refused("click --label Away");
    hosts.ok("eval 'new Promise((done) => new WebSocket(\"{c}/socket\").onclose = done).then(() => new WebSocket(\"/own\"))'");
    hosts.awaits("a.", "GET /own");
    hosts.saw_nothing("b.");
    hosts.saw_nothing("c.");
}

#[test]
fn a_policy_that_cannot_be_read_opens_nothing() {
    let hosts = Hosts::serving(&[HOME]);
    for broken in ["[policy]\ndenny = ['b.localhost']", "[policy]\ndeny = ['*']", "policy = 'deny'", "[policy"] {
        hosts.env.write(".reverie/config.toml", broken);
        hosts.run("start --headless --url {a}/").exits(2).has("config.toml");
    }
    hosts.saw_nothing("");
}

#[test]
fn standing_rules_hold_for_test_replay_do_and_the_pilot() {
    let hosts = Hosts::serving(&[HOME, ("/away", "<h1>Arrived</h1>")]);
    hosts.env.write(
        "away.md",
        hosts.fill("---\nurl: {a}/\n---\n# Away\n## Steps\n1. Click Away. Check that the page shows 'Arrived'.\n"),
    );
    hosts.ok("test away.md");
    let run = hosts.env.json("runs list")["runs"][0]["id"].as_str().unwrap().to_owned();
    assert_eq!(hosts.take("b."), ["GET /away"]);

    hosts.env.write(".reverie/config.toml", "policy.deny = ['b.localhost']");
    hosts.ok("start --headless --url {a}/");
    hosts.ok("spec away.md");
    for line in ["test away.md", &format!("replay {run}"), "do 'Click Away'"] {
        assert_ne!(hosts.run(line).has("the site policy denies b.localhost").code, 0, "{line}");
    }
    hosts.ok("pilot");
    hosts.run("wait").has("the site policy denies b.localhost");
    hosts.saw_nothing("b.");
}

#[test]
fn in_a_shared_browser_only_the_sessions_own_tabs_are_held() {
    let (hosts, port) = (Hosts::serving(&[HOME]), free_port());
    let flags = format!(
        "--headless --no-sandbox --disable-background-networking --disable-component-update \
         --remote-debugging-port={port} --user-data-dir=profile about:blank"
    );
    let mut chromium = hosts.env.program(hosts.env.browser(), &flags);
    let _chromium = Owned(chromium.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the browser to listen", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    hosts.ok(&format!("start --cdp {port} --url {{a}}/"));
    hosts.ok("policy deny b.localhost");
    hosts.refused("click --label Away");
    hosts.saw_nothing("b.");
    hosts.ok(&format!("--session other start --cdp {port} --url {{b}}/theirs"));
    assert_eq!(hosts.take("b."), ["GET /theirs"]);
}
