use serde_json::json;

use super::sdk::Agent;
use crate::inspect::files_holding;
use crate::memory::repo;
use crate::support::{Django, Env, eventually};

const CLAIM: &str = "-1 is never a price, because `cents` rounds toward it";

#[test]
fn the_sdk_logs_in_and_replays_it() {
    let (env, password) = (Env::new(), "mcp-Passw0rd-1");
    let site = Django::start(password);
    env.write(".env", format!("ADMIN_PASSWORD={password}"));
    let mut agent = Agent::connect(&env, json!({}));
    agent.browse(&["observe"]).exits(1).has("next: start --url");
    agent.browse(&[&format!("start --url {}", site.url)]).exits(0).has("textbox \"Username");
    let login = ["fill --label Username --text root", "secret --env ADMIN_PASSWORD", "click --label 'Log in'"];
    agent.browse(&login).exits(0).has("Site administration").lacks(password);
    assert_eq!(site.sql("select count(*) from django_session"), json!([[1]]));
    agent.browse(&["check --text Nowhere --timeout 0.1", "click --label Users"]).exits(1).has("1 not run");

    let picture = &agent.send(json!({ "name": "screenshot", "arguments": {} }))["content"][0];
    assert!(picture["mimeType"] == "image/jpeg" && picture["data"].as_str().unwrap().starts_with("/9j/"));
    agent.browse(&["click --help"]).exits(0).has("--within");
    agent.browse(&["stop"]).exits(0);
    agent.call("specs", json!({ "command": "runs list" })).exits(0).has("mcp-sdk-");
    env.write(
        "home.md",
        format!("---\nurl: {}\n---\n# Home\n## Steps\n1. Check that the page shows 'Username'.\n", site.url),
    );
    agent.call("specs", json!({ "command": "test home.md" })).exits(0);
    agent.call("specs", json!({ "command": "replay last" })).exits(0);
    assert!(files_holding(&env.home(), password).is_empty());
}

#[test]
fn a_person_reviews_in_a_form_in_either_protocol() {
    for modern in [false, true] {
        let env = repo();
        let mut agent = Agent::connect(&env, json!({ "modern": modern, "forms": true }));
        agent.call("capture", json!({ "text": CLAIM, "files": ["money.py:3-4"] })).exits(0).has("on main");
        let id = env.json("recall")["conclusions"][0]["id"].as_str().unwrap().to_owned();
        let mut review = |form| agent.send(json!({ "name": "review", "arguments": {}, "form": form }));
        let shown = review(json!({ "action": "decline" }))["shown"].to_string();
        assert!(shown.contains(CLAIM) && shown.contains("return round"), "{shown}");
        env.ok("recall").has("[unreviewed]");
        review(json!({ "action": "accept", "content": { &id: "accept" } }));

        env.git("switch -c other");
        agent.call("recall", json!({ "query": "--price" })).exits(0).has(&format!("{id} [accepted] {CLAIM}"));
        agent.call("revise", json!({ "id": id, "text": "Prices are whole", "files": ["money.py"] })).exits(0);
        env.ok("review --list").has("on other");
        env.ok(&format!("recall --history {id}")).has("in a form");
    }
}

#[test]
fn the_agents_word_decides_nothing() {
    let env = repo();
    let id = env.capture("'Prices are in cents'");
    let mut agent = Agent::connect(&env, json!({}));
    agent.call("review", json!({})).exits(1).has("`reverie review` in a terminal");
    agent.call("review", json!({ "id": id, "decision": "accept" })).exits(1).has("unknown field");
    env.write("admin.md", "# A\n## Steps\n1. [admin] `touch ran`\n2. Check that the page shows 'x'.\n");
    let (decide, nested) = (format!("review --decide {id}=accept"), format!("batch 'review --decide {id}=accept'"));
    for command in
        [&decide, &nested, "test admin.md --allow-admin", "exec c1 --yes", "ui", "reset --yes", "reply yes", "secret"]
    {
        agent.browse(&[command]).exits(1).has("refused: command 1");
    }
    env.ok("recall").has("[unreviewed]");
    env.write(".reverie/config.toml", "[policy]\ndefault = 'deny'");
    let start = format!("start --url {}", env.site.page("/", "Closed"));
    agent.call("browser", json!({ "commands": [start], "repo_path": env.root })).exits(1).has("site policy");
    env.ok("disable");
    agent.call("enable", json!({ "on": true })).exits(1).has("turned off");
}

#[test]
fn the_user_is_asked_once_and_nothing_is_kept_before_a_yes() {
    let env = Env::new();
    env.git("init");
    let mut agent = Agent::connect(&env, json!({ "forms": true }));
    agent.call("capture", json!({ "text": CLAIM })).exits(1).has("ask them once");
    Agent::connect(&env, json!({})).call("recall", json!({})).exits(0).lacks("ask them once");
    assert!(files_holding(&env.home(), "never a price").is_empty());
    for (action, state) in [("cancel", "undecided"), ("decline", "disabled"), ("accept", "enabled")] {
        agent.send(
            json!({ "name": "enable", "arguments": { "on": true }, "form": { "action": action, "content": {} } }),
        );
        assert_eq!(env.json("status")["repo"]["state"], state);
    }
}

#[test]
fn the_repo_comes_from_the_call_or_the_clients_root() {
    let (env, other) = (repo(), repo());
    let root = other.project.to_str().unwrap();
    env.capture("'Of the first repo'");
    let mut agent = Agent::connect(&env, json!({ "root": root }));
    agent.call("recall", json!({})).lacks("first repo");
    agent.call("recall", json!({ "repo_path": env.project })).has("first repo");
    agent.call("recall", json!({ "repo_path": "nowhere" })).exits(1).has("not a folder");
}

#[test]
fn two_agents_have_browsers_of_their_own_which_end_with_them() {
    let env = Env::new();
    let mut agents = ["one", "two"].map(|name| {
        let mut agent = Agent::connect(&env, json!({}));
        let url = env.site.page(&format!("/{name}"), &format!("<h1>Page {name}</h1>"));
        agent.browse(&[&format!("start --url {url}"), &format!("eval 'document.cookie += \"{name}=1\"'")]).exits(0);
        agent
    });
    agents[0].browse(&["text", "eval document.cookie"]).has("Page one").has("one=1").lacks("two");
    let [first, _second] = agents;
    drop(first);
    eventually("one browser to end", || env.json("status")["daemon"]["browsers"].as_array().unwrap().len() == 1);
}

#[test]
fn the_list_of_tools_is_short() {
    let listed = Agent::connect(&Env::new(), json!({})).send(json!({}));
    assert_eq!(listed["tools"].as_array().unwrap().len(), 8);
    println!("{} bytes", listed.to_string().len());
    assert!(listed.to_string().len() < 10_000);
    assert!(listed["tools"].as_array().unwrap().iter().all(|tool| tool["description"].as_str().unwrap().len() < 2048));
}

#[test]
fn an_agent_reaches_no_file_but_the_projects_ordinary_ones() {
    let env = repo();
    let secrets = env.write(".env", "PW=hunter2Zq9x");
    env.write("../outside.txt", "mine");
    std::os::unix::fs::symlink(&secrets, env.project.join("link.txt")).unwrap();
    for (link, nowhere) in [("out.png", "../new.png"), (".in.png", "unwritten.png"), ("loop.png", "loop.png")] {
        std::os::unix::fs::symlink(nowhere, env.project.join(link)).unwrap();
    }
    let (mut agent, url) =
        (Agent::connect(&env, json!({})), env.site.page("/", "<input type=file id=f aria-label=Photo>"));
    agent.browse(&[&format!("start --url {url} --download-dir ../.config/reverie")]).exits(1).has("a person must");
    agent.browse(&[&format!("start --url file://{}", secrets.display())]).exits(1).has("closed to an agent");
    agent
        .browse(&[&format!("start --url {url}"), "upload --selector #f --file money.py", "screenshot new.png"])
        .exits(0);
    let page = secrets.display();
    for command in [
        &format!("goto file://{page}"),
        &format!("open view-source:file://{page}"),
        "goto chrome://settings",
        "upload --label Photo --file .env",
        "upload --label Photo --file link.txt",
        "do \"Upload '.env' to Photo\"",
        "route '*' --file .env",
        "plan --file .git/config",
        "screenshot ../outside.txt",
        "screenshot missing/../../new.png",
        "state save money.py",
        "runs report last --out money.py --force",
        "cdp Browser.getVersion",
    ] {
        agent.browse(&[command]).exits(1).lacks("hunter2");
    }
    for link in ["out.png", ".in.png", "loop.png"] {
        agent.browse(&[&format!("screenshot {link}")]).exits(1).has("closed to an agent");
    }
    agent.browse(&["eval f.files[0].name"]).has("money.py");
    assert_eq!(std::fs::read_to_string(env.root.join("outside.txt")).unwrap(), "mine");
    assert!(files_holding(&env.home(), "hunter2").is_empty() && !env.root.join("new.png").exists());
    env.git("diff --exit-code");
}
