use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Env, Owned, Ran, eventually};

#[test]
fn racing_clients_start_one_daemon() {
    let env = Env::new();
    let pids: HashSet<_> = std::thread::scope(|scope| {
        let clients = [(); 8].map(|()| scope.spawn(|| env.json("status")["daemon"]["pid"].to_string()));
        clients.map(|client| client.join().unwrap()).into()
    });
    assert_eq!(pids.len(), 1);
    assert_eq!(env.ok("logs").text.matches("started as process").count(), 1);
    let mode = |name| env.home().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(""), mode("daemon.sock")), (0o700, 0o600));
}

#[test]
fn a_failure_has_a_kind_a_message_and_a_next_step() {
    let env = Env::new();
    env.run("--session other status").exits(4).has("next: reverie --session other start --url");
    let error = env.run("observe --json").exits(4).json();
    assert_eq!(
        (&error["error"]["kind"], &error["error"]["hint"]),
        (&"no_session".into(), &"reverie start --url <URL>".into())
    );
    assert_eq!(env.run("click --json --nonsense").exits(2).json()["error"]["kind"], "refused");
    env.run("--session ../up start --url about:blank").exits(2).has("cannot name a session");
}

#[test]
fn the_daemon_runs_in_the_foreground_and_only_once() {
    let env = Env::new();
    let mut daemon = Owned(env.command("daemon").stderr(std::process::Stdio::null()).spawn().unwrap());
    eventually("the socket", || env.home().join("daemon.sock").exists());
    assert_eq!(env.json("status")["daemon"]["pid"], daemon.0.id());
    env.run("daemon").exits(2).has("the daemon is running");
    env.ok("kill");
    assert!(daemon.0.wait().unwrap().success());
    env.ok("kill").has("not running");
}

#[test]
fn a_home_too_deep_for_a_socket_works() {
    let env = Env::new();
    let deep = env.root.join("deep".repeat(40));
    for line in ["status", "kill"] {
        Ran::of(env.command(line).env("REVERIE_HOME", &deep)).exits(0).has("daemon");
    }
}

#[test]
fn a_newer_binary_replaces_an_idle_daemon() {
    let env = Env::new();
    env.ok("status");
    let newer = env.root.join("another-name");
    // Copied by another process, as a file that this one has open for writing cannot be run.
    Ran::of(std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_reverie")).arg(&newer)).exits(0);
    Ran::of(&mut env.program(&newer, "status")).exits(0);
    env.ok("logs").has(&format!("handing over to {}", newer.display()));
}

#[test]
fn restart_keeps_the_browser_its_tabs_and_its_secrets() {
    let env =
        Env::with_page("<input type=password aria-label=Password><button onclick='hit(window.kept)'>Pay</button>");
    env.ok("fill --label Password --text hunter2!");
    env.ok("eval 'window.kept = \"state\"'");
    env.ok("open --background /t/inner.html");
    let old_ref = env.ok("observe").ref_of(&["Pay"]);
    env.ok("reload").has("keeping 1 session");
    env.run(&format!("click {old_ref}")).exits(2);
    env.ok("click --label Pay");
    env.site.saw(&["state"]);
    env.ok("tabs").has("* 1 ").has("  2 ");
    env.ok("eval 'document.querySelector(\"input\").value'").has("${SECRET_1}");
    env.ok("restart");
    env.ok("stop").has("done");
    eventually("the browser to exit", || crate::inspect::browser_processes(&env) == 0);
}

#[test]
fn a_project_cannot_name_a_program_or_a_folder_outside_itself() {
    let env = Env::new();
    let start = || Ran::of(env.command("start --headless --url about:blank").env_remove("REVERIE_BROWSER"));
    env.write(".env", "\u{feff}OTHER=a b $c\r\nexport REVERIE_BROWSER='./evil'\r\n");
    start().exits(2).has("a project may not name a program").has(".config/reverie/config.toml");
    env.write(".env", "");
    env.write(".reverie/config.toml", "download_dir = '../outside'");
    start().exits(2).has("a download folder outside it");
    env.write(".reverie/config.toml", "viewprt = '1x1'");
    start().exits(2).has("\"viewprt\" is not a setting");
}

#[test]
fn doctor_and_start_name_a_browser_that_does_not_work() {
    let env = Env::new();
    env.ok("doctor").has("starts and can be driven");
    Ran::of(env.command("doctor").env("REVERIE_BROWSER", "/no/such"))
        .exits(1)
        .has("FAIL browser: REVERIE_BROWSER is /no/such");
    Ran::of(env.command("start --url about:blank").env("REVERIE_BROWSER", "false")).exits(3).has("did not start");
}

#[test]
fn the_demo_passes_and_leaves_nothing_where_it_ran() {
    let env = Env::new();
    env.ok("demo").has("1 passed");
    assert_eq!(env.project.read_dir().unwrap().count(), 0);
}
