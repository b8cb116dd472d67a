//! Every command once, as a script meets it: with `--json`, from a shell's completion, and under other names.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Env, Owned, Ran, eventually};

/// Commands that the tour cannot run, each with the test that does.
const ELSEWHERE: [(&str, &str); 3] = [
    ("daemon", "the_daemon_runs_in_the_foreground_and_only_once"),
    ("mcp", "the_sdk_logs_in_and_replays_it"),
    ("model fetch", "model_fetch_keeps_only_the_files_that_it_expects"),
];

const SHOP: &str = r#"<h1>Shop</h1><p id=out></p>
    <label>Email <input></label> <label>Password <input type=password></label> <label>Photo <input type=file></label>
    <label>Size <select><option>Small<option>Large</select></label>
    <button onclick="out.textContent = 'Saved'; console.error('low stock')">Save</button>
    <button onclick="out.textContent = confirm('Sure?') ? 'Removed' : 'Kept'">Remove</button>
    <div id=card draggable=true>Card</div>
    <div id=bin ondragover="event.preventDefault()" ondrop="out.textContent = 'Dropped'">Bin</div>"#;
const CLAIM: &str = "Prices are kept in cents, because floats round wrongly";

struct Tour {
    env: Env,
    unvisited: BTreeSet<String>,
}

/// Each command and subcommand in the reference, which is generated from the help.
fn documented() -> BTreeSet<String> {
    let headings = include_str!("../../docs/commands.md").lines().filter_map(|line| line.strip_prefix("## `reverie "));
    headings.map(|heading| heading.trim_end_matches('`').to_owned()).collect()
}

impl Tour {
    /// The one JSON value that a command prints.
    #[track_caller]
    fn visit(&mut self, line: &str, code: i32) -> Value {
        self.unvisited.retain(|command| !format!("{line} ").starts_with(&format!("{command} ")));
        let output = self.env.command(&format!("{line} --json")).env("PIN", "4-8-15-16").output().unwrap();
        let [printed, remarks] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert_eq!(output.status.code(), Some(code), "{line}:\n{printed}{remarks}");
        serde_json::from_str(&printed).unwrap_or_else(|error| panic!("{line}: {error} in:\n{printed}"))
    }

    /// It succeeds with this at the pointer. Of a string, a part is enough.
    #[track_caller]
    fn gives(&mut self, line: &str, pointer: &str, expected: impl Into<Value>) -> Value {
        let (reply, expected) = (self.visit(line, 0), expected.into());
        let holds = match (reply.pointer(pointer), &expected) {
            (Some(Value::String(text)), Value::String(part)) => text.contains(part),
            (found, _) => found == Some(&expected),
        };
        assert!(holds, "{line}: {pointer} is not {expected} in {reply}");
        reply
    }

    #[track_caller]
    fn fails(&mut self, line: &str, code: i32, kind: &str, hint: &str) {
        let error = self.visit(line, code)["error"].take();
        assert!(error["kind"] == kind && error["message"].is_string(), "{line}: {error}");
        assert!(text(&error["hint"]).contains(hint), "{line}: {error}");
    }

    fn page(&mut self) {
        self.fails("observe", 4, "no_session", "reverie start");
        self.gives(&format!("start --headless --url {}", self.env.site.url("/")), "/engine", "builtin");
        let status = self.gives("status", "/download_dir", "downloads");
        assert!(status["daemon"]["pid"].is_u64() && status["title"] == "Test" && status["url"].is_string(), "{status}");
        let seen = self.gives("observe --grep remove", "/items/0/label", "Remove");
        assert!(seen["items"][0]["role"] == "button" && seen["omitted"].is_u64(), "{seen}");
        self.gives(&format!("click {}", text(&seen["items"][0]["id"])), "/dialog/message", "Sure?");
        self.gives("dialog accept", "/did", "accept");
        self.gives("wait --text Removed", "/passed", true);
        self.gives("fill --label Email --text ada", "/did", "ada");
        self.gives("type --label Email --text @example.test", "/did", "@example.test");
        self.gives("check --field Email --value ada@example.test", "/passed", true);
        assert_eq!(self.visit("check --text Sold --timeout 0", 1)["passed"], false);
        self.gives("secret --env PIN", "/did", "${PIN}");
        self.gives("select --label Size --option Large", "/did", "Large");
        self.gives("upload --label Photo --file money.rs", "/items/0/value", "money.rs");
        self.gives("act --label Save", "/new_text/0", "Saved");
        self.gives("press Tab", "/did", "press Tab");
        self.gives("hover --label Save", "/did", "hover button");
        self.gives("scroll --to bottom", "/did", "bottom");
        self.gives("drag '#card' '#bin'", "/new_text/0", "Dropped");
        self.gives("text --selector h1", "/text", "Shop");
        self.gives("screenshot shop.png", "/path", "shop.png");
        self.gives("console --level error", "/messages/0/text", "low stock");
        self.gives("network", "/requests/0/status", 200);
        self.gives("route /stock --status 503", "/routes/0/pattern", "/stock");
        self.gives("eval \"fetch('/stock').then(reply => reply.status)\" --await", "/value", 503);
        self.gives("resize --width 800 --height 600", "/did", "800x600");
        self.gives("cdp Page.getLayoutMetrics", "/value/cssLayoutViewport/clientWidth", 800);
        self.gives("state save login.json", "/path", "login.json");
        self.gives("batch 'eval 1' 'eval 2'", "/results/1/value", 2);
    }

    fn tabs(&mut self) {
        let inbox = self.env.site.page("/inbox", "<h1>Inbox</h1>");
        self.gives("goto /inbox", "/url", "/inbox");
        self.gives("back", "/items/0/label", "Shop");
        self.gives("nav reload", "/http_status", 200);
        self.gives(&format!("open {inbox}"), "/url", "/inbox");
        self.gives(&format!("tab new {inbox}"), "/remarks/0", "opened tab 3");
        self.gives("close", "/did", "close");
        self.gives("switch 1", "/items/0/label", "Shop");
        self.gives("tabs", "/tabs/1/current", false);
        self.gives("tidy-tabs", "/closed", 1);
        self.gives("policy deny bank.example", "/rules/0/pattern", "bank.example");
        self.fails("policy allow bank.example", 2, "refused", "popup");
        self.gives("audit", "/entries/0/method", "goto");
        self.gives("restart", "/sessions", 1);
    }

    fn delegating(&mut self) {
        self.gives("do 'Click Save' --until-text Saved", "/status", "done");
        self.gives("goal \"Type 'grace' into Email\"", "/ok", true);
        self.gives("suggest", "/what", "grace");
        assert!(self.visit("reject", 0)["ref"].is_u64());
        self.fails("accept", 2, "refused", "reverie suggest");
        self.gives("suggest --goal \"Type 'joan' into Email\"", "/layer", "builtin");
        self.gives("accept", "/steps/0/what", "joan");
        for command in ["auto", "step", "run"] {
            self.gives(&format!("{command} --goal \"Type '{command}' into Email\""), "/steps/0/what", command);
        }
        self.gives("key status", "/typesafe", "not set");
    }

    fn narration(&mut self) {
        self.gives("audio --bluetooth on", "/bluetooth", true);
        self.gives("say Hello", "/spoken", false);
        self.gives("recap", "/recap", "checks passed");
        self.fails("ask Ready? --timeout 0", 2, "refused", "reverie reply");
        let _asker = Owned(self.env.command("ask Which? --choices Left,Right").stdout(Stdio::null()).spawn().unwrap());
        eventually("the question", || self.env.json("wait --timeout 1")["needs"] == "person");
        self.gives("reply Right", "/choice", "Right");
    }

    fn plans(&mut self) {
        self.gives("plan --step Look", "/test/steps/0/title", "Look");
        self.gives("mark 1 pass", "/test/result", "pass");
        let raised = self.gives("checkpoint Seed --command 'echo seeded'", "/checkpoint/status", "pending");
        self.gives(&format!("exec {} --yes", text(&raised["checkpoint"]["id"])), "/checkpoint/status", "done");
        let raised = self.visit("checkpoint Tidy", 0);
        self.gives(&format!("resolve {} skipped", text(&raised["checkpoint"]["id"])), "/checkpoint/status", "skipped");
        self.gives("checkpoints", "/checkpoints/1/title", "Tidy");
        self.gives("spec save.md", "/test/title", "Saving");
        let noted = self.visit("note 'The order is 1042'", 0)["ref"].take();
        let events = self.gives("events --limit 1", "/events/0/kind", "note");
        assert_eq!([&events["events"][0]["ref"], &events["next"]], [&noted, &noted]);
        self.gives("pilot --foreground", "/status", "done");
        self.gives("progress", "/notes/0", "1042");
        self.gives("history", "/history/0/kind", "act");
        self.gives("ui --print-only", "/url", "token=");
        self.gives("watch --print-only", "/url", "/watch/");
        self.gives("stop", "/result", "pass");
    }

    fn runs(&mut self) {
        let tested = text(&self.gives("test save.md", "/result", "pass")["specs"][0]["run"]);
        let replay = self.gives("replay last", "/result", "pass");
        assert_eq!([&replay["healed"], &replay["model_calls"]], [0, 0]);
        let replayed = text(&replay["run"]);
        let listed = self.gives("runs list", "/runs/0/id", "default-");
        assert!(listed["runs"][0]["result"].is_string() && listed["runs"][0]["title"].is_string(), "{listed}");
        self.gives("runs show last", "/run", &*replayed);
        self.gives(&format!("runs diff {tested} last"), "/same", true);
        self.gives("runs export last --format playwright", "/path", ".spec.");
        self.gives("runs report last --out report.html", "/run", &*replayed);
        self.gives("walkthrough last", "/markdown", "Click **Save**");
        self.gives(&format!("runs hide {tested}"), "/hidden/0", &*tested);
        self.gives(&format!("runs unhide {tested}"), "/unhidden/0", &*tested);
        self.gives("runs prune", "/hidden", json!([]));
        self.gives("runs delete last", "/deleted/0", &*replayed);
        self.gives("runs import-legacy", "/imported", json!([]));
        self.gives("demo", "/replay/result", "pass");
    }

    fn memory(&mut self) {
        self.gives("enable", "/enabled", true);
        let id = text(&self.gives(&format!("capture '{CLAIM}' --file money.rs"), "/state", "captured")["id"]);
        self.gives("review --list", "/conclusions/0/text", CLAIM);
        self.gives(&format!("review --decide {id}=accept"), "/decided/0/changed", true);
        let found = self.gives("recall cents", "/conclusions/0/state", "accepted");
        assert!(found["conclusions"][0]["id"] == id && found["conclusions"][0]["stale"] == false, "{found}");
        self.gives("repos", "/repos/0/accepted", 1);
        self.gives("export memory.zip", "/conclusions", 1);
        self.gives("reset --yes", "/erased", 1);
        self.gives("import memory.zip", "/added", 1);
        self.gives(&format!("revise {id} 'Prices are kept in pence' --file money.rs:1"), "/state", "captured");
        self.gives(&format!("retire {id}"), "/state", "retired");
        self.gives(&format!("forget {id}"), "/forgotten/0", &*id);
        self.gives("disable", "/enabled", false);
    }

    fn upkeep(&mut self) {
        self.gives("install --only cursor --yes --no-model", "/agents/0", "cursor");
        assert_eq!(self.visit("hook prompt", 0), json!({}));
        self.gives("extension", "/path", "unpacked");
        self.gives("allow abcdefghijklmnopabcdefghijklmnop", "/id", "abcdefghijklmnop");
        // With a browser connected, `tabs_are_grouped_and_ungrouped` runs these four.
        self.gives("browsers", "/browsers", json!([]));
        self.gives("groups", "/groups", json!([]));
        self.fails("group --tab 1", 4, "no_session", "reverie extension");
        self.fails("ungroup --tab 1", 4, "no_session", "reverie extension");
        self.gives("doctor", "/ok", true);
        self.gives("uninstall --yes", "/changes/0/action", "remove");
        self.gives("completions zsh", "/script", "#compdef reverie");
        self.gives("logs", "/lines/0", "started");
        let events = self.gives("log verify", "/ok", true)["events"].take();
        self.gives("log rebuild", "/events", events);
        self.gives("log repair", "/repaired", false);
        self.gives("kill", "/stopped", true);
        self.gives("help runs show", "/text", "Example: reverie runs show");
        self.gives("--version", "/text", env!("CARGO_PKG_VERSION"));
        self.fails("runs show", 2, "refused", "reverie runs show --help");
        self.fails("clack", 2, "refused", "reverie --help");
    }
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

#[test]
fn every_command_prints_one_json_value() {
    let env = Env::new();
    let url = env.site.page("/", SHOP);
    env.write("save.md", format!("---\nurl: {url}\n---\n# Saving\n\n## Steps\n1. Click Save. Expect 'Saved'.\n"));
    env.write("money.rs", "pub type Cents = i64;\n");
    for line in ["init", "add .", "commit -m Start"] {
        env.git(line);
    }
    let mut tour = Tour { env, unvisited: documented() };
    tour.gives("init", "/path", ".reverie");
    tour.page();
    tour.tabs();
    tour.delegating();
    tour.narration();
    tour.plans();
    tour.runs();
    tour.memory();
    tour.upkeep();

    // `model` is only the group of `model fetch`.
    tour.unvisited.remove("model");
    assert_eq!(Vec::from_iter(tour.unvisited), ELSEWHERE.map(|(command, _)| command), "add the others to the tour");
}

#[test]
fn following_ends_with_the_pilot_even_if_that_was_quicker() {
    let env = Env::with_page(SHOP);
    env.ok("plan --step \"Click Save. Expect 'Saved'.\"");
    env.ok("pilot");
    eventually("the pilot to end", || env.json("progress")["piloting"] == false);
    let mut follower = Owned(env.command("events --follow").stdout(Stdio::piped()).spawn().unwrap());
    eventually("following to end", || follower.0.try_wait().unwrap().is_some());
    let printed = std::io::read_to_string(follower.0.stdout.take().unwrap()).unwrap();
    assert!(printed.contains("the plan is complete") && printed.contains("pilot: idle\nnext: --since"), "{printed}");
}

/// The program under another name, in a folder of its own.
fn linked_as(env: &Env, name: &str) -> PathBuf {
    let link = env.root.join(name);
    symlink(env!("CARGO_BIN_EXE_reverie"), &link).unwrap();
    link
}

#[test]
fn bash_completes_commands_flags_and_values() {
    // Bash calls the function that `complete` names with the program, the word at the cursor and the one before it.
    const PRESS_TAB: &str = r#"eval "$("$0" completions bash)"
        COMP_WORDS=("${0##*/}" "$@") COMP_CWORD=$#
        [[ $(complete -p "${0##*/}") =~ -F\ ([^ ]+) ]]
        "${BASH_REMATCH[1]}" "${0##*/}" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[*]}""#;
    let env = Env::new();
    for name in ["reverie", "laya-agent"] {
        let link = linked_as(&env, name);
        for (typed, offered) in [
            ("scre", "screenshot"),
            ("snap", "snapshot"),
            ("nati", ""),
            ("--vers", "--version"),
            ("click --sel", "--selector"),
            ("start --engine b", "builtin"),
            ("tidy-tabs --js", "--json"),
            ("runs imp", "import-legacy"),
            ("runs import-legacy --ma", "--map-source"),
        ] {
            let ran = Ran::of(env.program("bash", "-c").arg(PRESS_TAB).arg(&link).args(typed.split(' '))).exits(0);
            assert_eq!(ran.text.trim(), offered, "{name} {typed}");
        }
    }
}

#[test]
fn it_works_under_other_names() {
    let env = Env::new();
    let [laya, reins] = ["laya-agent", "reins"].map(|name| linked_as(&env, name));
    let run = |program, line: &str| Ran::of(&mut env.program(program, line)).exits(0);
    let url = env.site.page("/", "<button onclick=\"hit('saved')\">Save</button>");
    run(&laya, &format!("--session shop start --headless --url {url}"));
    let save = run(&reins, "snapshot --session shop").ref_of(&["Save"]);
    run(&reins, &format!("click --ref {save} --session shop"));
    env.site.saw(&["saved"]);
    run(&reins, "help click").has("Usage: reins click");
    run(&laya, "reload");
    env.ok("--session shop history").has("Save");
}
