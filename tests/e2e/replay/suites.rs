use std::process::Stdio;

use crate::inspect::column;
use crate::support::{Env, Owned, Ran, eventually};

const LOGIN: &str = "<label>Name <input name=who></label><button onclick=\"hit('in'); out.innerText = 'Welcome'\">Log in</button><p id=out>";

fn spec(env: &Env, name: &str, body: &str) {
    env.write(&format!("specs/{name}.md"), format!("---\nurl: {}\n---\n# {name}\n## Steps\n{body}", env.site.url("/")));
}

#[test]
fn a_heal_is_reported_until_it_is_written_into_the_recording() {
    let env = Env::new();
    env.site.page("/", LOGIN);
    let steps = "1. Type 'ada' into Name.\n2. Click Log in. Check that the page shows 'Welcome'.";
    spec(&env, "login", steps);
    let recording = || std::fs::read_to_string(env.project.join("specs/login.recording.json")).unwrap();
    env.ok("test specs --update").has("recorded:");
    let first = recording();
    env.ok("test specs --update").has("2 steps replayed").lacks("recorded:");
    assert_eq!(recording(), first);

    env.site.page("/", &LOGIN.replace("Log in", "Sign in"));
    for _ in 0..2 {
        env.ok("test specs --timeout 1").has("healed:     button \"Log in\" is now button \"Sign in\"");
    }
    env.ok("events --run last").has("Sign in");
    env.run("test specs --timeout 1 --frozen").exits(1).has("would heal");
    Ran::of(env.command("test specs --timeout 1").env("CI", "1")).exits(1).has("would heal");
    assert_eq!(recording(), first);
    env.ok("test specs --timeout 1 --update");
    assert_eq!(recording(), first.replace("\"Log in\"", "\"Sign in\""));
    env.ok("test specs --frozen").lacks("healed");

    spec(&env, "login", &steps.replace("ada", "grace"));
    env.ok("test specs --frozen").has("1 step replayed");
    env.write("specs/login.recording.json", "<<<<<<< HEAD");
    env.run("test specs").exits(2).has("login.recording.json");
}

#[test]
fn a_suite_runs_in_parallel_and_in_shards_and_writes_junit() {
    let env = Env::new();
    env.site.page("/", "<script>document.write(document.cookie || 'Fresh'); document.cookie = 'seen=1'; reportError(Error('Boom')); fetch('/slow?status=503')</script>");
    for name in ["a", "b", "c"] {
        spec(&env, name, "1. Wait 1 second. Check that the page shows 'Fresh'.");
    }
    spec(&env, "d", "1. Check that the page shows '<b> & \u{1}'.");
    let ran = env.run("test specs --jobs 4 --junit out/junit.xml --timeout 1").exits(1);
    ran.has("4 specs: 3 passed, 1 failed").has("page error: ").has("Boom").has("503");
    let counts = "import xml.etree.ElementTree as t; r = t.parse('out/junit.xml'); print(len(r.findall('.//testcase')), len(r.findall('.//failure')))";
    Ran::of(env.program("python3", "-c").arg(counts)).exits(0).has("4 1");
    assert_eq!(column(&env.json("test specs --shard 1/2")["specs"], "title"), ["a", "c"]);
    env.run("test specs --shard 3/2").exits(2);
}

#[test]
fn a_suite_that_cannot_run_replaces_the_last_junit_report() {
    let env = Env::new();
    let errors = |part: &str| {
        let read = "import xml.etree.ElementTree as t; r = t.parse('junit.xml'); print(r.getroot().get('errors'), 'error:', r.find('.//error').get('message'))";
        Ran::of(env.program("python3", "-c").arg(read)).exits(0).has("1 error:").has(part);
    };
    env.write("junit.xml", "<testsuites errors='0'/>");
    spec(&env, "a<b", "1. Click Log in.");
    env.run("test specs --junit junit.xml").exits(2);
    errors("specs/a<b.md: the spec checks nothing");

    spec(&env, "a<b", "1. Check that the page shows 'Welcome'.");
    Ran::of(env.command("test specs --junit junit.xml").env("REVERIE_BROWSER", "no-such-browser")).exits(3);
    errors("no-such-browser");

    env.run("test --junit 'specs/a<b.md'").exits(2).has("--junit");
    assert!(std::fs::read_to_string(env.project.join("specs/a<b.md")).unwrap().contains("## Steps"));
}

#[test]
fn saved_text_shared_steps_and_a_teardown_that_always_runs() {
    let env = Env::new();
    let order = "<button onclick=\"out.innerText = 'Order A' + Date.now() + ' is open'\">Begin</button>\
        <label>Number <input onchange=\"hit(out.innerText.includes(this.value + ' is'))\"></label><button onclick=hit('clean')>Clean up</button>";
    env.site.page("/", &format!("{order}{LOGIN}"));
    env.write("specs/shared/login.md", "# Log in\n## Steps\n1. Type 'u${UNIQUE}' into Name and click Log in.");
    let steps = "1. Include 'shared/login.md'\n2. Click Begin. Save the word after 'Order' as ORDER.\n\
        3. Type '${ORDER}' into Number and press Tab. Check that the page shows '${ORDER} is open'.\n## Teardown\n1. Click Clean up.";
    spec(&env, "order", steps);
    for flags in ["--update", "--frozen"] {
        env.ok(&format!("test specs {flags}")).has("1 spec: 1 passed");
        env.site.saw(&["in", "true", "clean"]);
    }
    env.ok("replay last");
    env.site.saw(&["in", "true", "clean"]);

    spec(&env, "order", &steps.replace("is open'", "is shut'"));
    env.run("test specs --timeout 0.5").exits(1);
    env.site.saw(&["in", "true", "clean"]);
    spec(&env, "order", &steps.replace("Click Begin.", "Wait 50 seconds."));
    env.run("test specs --spec-timeout 8").exits(1).has("to end within 8s");
    env.site.saw(&["in", "clean"]);

    env.run(&format!("test specs --url http://127.0.0.1:{}", crate::support::free_port())).exits(3).lacks("Clean up");

    env.write("specs/shared/login.md", "## Steps\n1. Include '../order.md'");
    env.run("test specs").exits(2).has("order.md");
}

#[test]
fn a_spec_that_passes_on_a_retry_is_flaky() {
    let env = Env::new();
    env.site.page("/", LOGIN);
    spec(
        &env,
        "once",
        "1. [admin] Fail the first time `test -e tried || ! touch tried`\n2. Check that the page shows 'Name'.",
    );
    env.run("test specs").exits(2).has("--allow-admin");
    assert!(!env.project.join("tried").exists());
    env.ok("test specs --allow-admin --retries 2").has("FLAKY").has("0 passed, 1 flaky");
    assert_eq!(column(&env.json("runs list")["runs"], "result"), ["blocked", "fail", "pass"]);
}

#[test]
fn watching_runs_a_spec_again_when_it_is_saved() {
    let env = Env::new();
    env.site.page("/", "<button onclick=hit(1)>One</button><button onclick=hit(2)>Two</button>");
    let clicks = |name: &str| format!("1. Click {name}. Check that the page shows 'One'.");
    spec(&env, "a", &clicks("One"));
    spec(&env, "b", &clicks("One"));
    let _watcher = Owned(env.command("test specs --watch").stdout(Stdio::null()).spawn().unwrap());
    let passed =
        |count| eventually("the runs", || column(&env.json("runs list")["runs"], "result") == vec!["pass"; count]);
    passed(2);
    env.site.saw(&["1", "1"]);
    spec(&env, "b", &clicks("Two"));
    passed(3);
    env.site.saw(&["2"]);
}

#[test]
fn an_update_does_not_move_a_step_to_another_row() {
    let env = Env::new();
    let page = "<table><tr><td>Ann<td><button>Delete</button><tr><td>Bob<td><button onclick=hit('Bob')>Delete</button></table>";
    env.site.page("/", page);
    spec(&env, "row", "1. Click Delete in the row of 'Bob'. Check that the page shows 'Ann'.");
    env.ok("test specs --update");
    env.site.page("/", &page.replace("<td>Bob", "<td>Bob Smith"));
    env.run("test specs --update --timeout 1").exits(1);
    env.site.saw(&["Bob"]);
}
