use std::process::Stdio;

use crate::inspect::{column, kill_9};
use crate::support::{Env, Owned, Ran, eventually, give_display};

#[test]
fn sessions_and_projects_have_their_own_cookies() {
    let env = Env::with_page("<p>Home");
    let other_project = env.root.join("other");
    std::fs::create_dir(&other_project).unwrap();
    let elsewhere = |line: &str| Ran::of(env.command(line).current_dir(&other_project));
    env.ok("eval 'document.cookie = \"who=first\"'");
    env.ok(&format!("--session second start --url {}", env.site.url("/headers")))
        .has("there is no display")
        .lacks("who=first");
    env.ok("goto /headers").has("who=first");
    env.run("start --url about:blank").exits(2).has("already running");

    elsewhere("observe").exits(4);
    elsewhere("--session second observe").exits(0);
    elsewhere("kill").exits(2).has("kill --force");
    Ran::of(env.command("status").env("REVERIE_SESSION", "second")).has("session: second");
}

#[test]
fn a_profile_keeps_its_cookies_and_is_used_by_one_session_at_a_time() {
    let env = Env::new();
    let start = format!("start --headless --profile kept --url {}", env.site.url("/headers"));
    env.ok(&start);
    env.ok("eval 'document.cookie = \"who=me; max-age=9999\"'");
    env.run(&format!("--session second {start}")).exits(2).has("is using that profile");
    env.ok("stop");
    env.ok(&start).has("who=me");
}

#[test]
fn a_session_with_a_display_has_a_window() {
    let env = Env::new();
    let mut start = env.command(&format!("--json start --voice off --url {}", env.site.url("/t/iframe-cross.html")));
    let _display = give_display(&mut start);
    assert_eq!(Ran::of(&mut start).exits(0).json()["headless"], false);
    env.ok("eval navigator.userAgent").lacks("Headless");
    env.ok("click --label Pay");
    env.site.saw(&["target"]);
    env.ok("screenshot");
    env.ok("stop");
}

#[test]
fn a_dead_browser_ends_its_session_and_no_other() {
    let env = Env::with_page("<p>Home");
    env.ok("--session second start --headless --url about:blank");
    kill_9(&env.json("status")["daemon"]["browsers"][0]["pid"]);
    eventually("the session to end", || env.run("observe").code == 4);
    env.run("observe").has("ended when its browser exited");
    env.ok("--session second observe");
    env.ok("start --headless --url about:blank");
    assert_eq!(column(&env.json("runs list")["runs"], "result"), ["incomplete", "running", "running"]);
}

#[test]
fn a_start_that_cannot_reach_its_page_leaves_no_session() {
    let env = Env::new();
    env.run(&format!("start --headless --url 127.0.0.1:{}", crate::support::free_port()))
        .exits(3)
        .has("ERR_CONNECTION_REFUSED");
    env.run("observe").exits(4);
}

#[test]
fn runs_are_ignored_by_git_with_or_without_init() {
    let env = Env::new();
    env.git("init");
    env.ok("start --headless --url about:blank");
    env.ok("screenshot").has(".reverie/runs/default-");
    assert_eq!(env.git("status --porcelain").text, "");
    env.ok("init");
    env.git("status --porcelain --untracked-files=all").has("specs/README.md").lacks("runs/");
    env.ok("init").has("already there");
}

#[test]
fn each_next_step_names_the_session_that_the_command_named() {
    let env = Env::new();
    let page = "<label>Name <input></label><button>Add</button>";
    let run = |line: &str| env.run(&format!("--session shop {line}"));
    let leads_to = |line: &str, next: &str| run(line).has(&format!("reverie --session shop {next}"));
    let start = format!("start --headless --url {}", env.site.page("/", page));
    run(&start).exits(0);
    leads_to(&start, "goto");
    leads_to("goal \"Type 'ada' into Name, then click Add\"", "suggest");
    leads_to("suggest", "accept");
    leads_to("reject", "suggest");
    leads_to("step --goal \"Type 'ada' into Name, then click Add\"", "step");

    leads_to("ask Ready? --timeout 0", "reply");
    let _asker = Owned(env.command("--session shop ask Ready?").stdout(Stdio::null()).spawn().unwrap());
    eventually("the question", || run("wait --timeout 1").text.contains("needs person"));
    leads_to("wait", "reply");
    run("reply").exits(0);

    run("plan --step '[admin] Seed the shop `true`' --step '[admin] Look in the till'").exits(0);
    leads_to("pilot", "wait");
    let waited = leads_to("wait", "exec").text;
    let next = waited.rsplit("next: reverie ").next().unwrap();
    env.run(next).exits(2).has(&format!("reverie {} --yes", next.trim()));
    env.ok(&format!("{next} --yes"));
    leads_to("mark 2 running", "checkpoints");
    let manual = run("checkpoints --json").json()["checkpoints"][1]["id"].take();
    leads_to(&format!("exec {} --yes", manual.as_str().unwrap()), "resolve");
}
