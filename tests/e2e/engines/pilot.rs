use serde_json::{Value, json};

use super::{DONE, Line, Model, SHOP, context_of, session};
use crate::inspect::column;
use crate::support::{Env, Ran};

fn says(operations: impl IntoIterator<Item = Value>) -> Vec<Line> {
    operations.into_iter().map(Line::Says).collect()
}

fn pending(env: &Env) -> String {
    column(&env.json("checkpoints")["checkpoints"], "id").pop().unwrap()
}

/// With a chat model for the pilot alone.
fn piloted(chat: &Model, more: &str) -> Env {
    let env = session(SHOP, None, None);
    env.write(".env", format!("REVERIE_PILOT_BASE_URL={}\nREVERIE_PILOT_STUCK=6\n{more}", chat.url));
    env
}

#[test]
fn with_no_model_it_runs_what_it_can_and_leaves_the_rest_to_its_user() {
    let env = Env::with_page(SHOP);
    env.ok("plan --step 'Choose `Large` in Size and click Add tea' --step 'Make it a generous cup' --step '[admin] Seed `touch seeded`' --step 'Click Pay now' --step \"Check that the page shows 'Paid'\"");
    env.ok("pilot");
    env.ok("wait").has("needs admin").has("Step 2 needs you").has("next: reverie resolve");
    env.ok(&format!("resolve {} done", pending(&env)));
    env.run("pilot --foreground").exits(2).has("reverie exec");
    assert!(!env.project.join("seeded").exists());
    env.ok(&format!("exec {} --yes", pending(&env)));
    env.run("pilot --foreground --max 0").exits(2).has("budget");
    env.ok("pilot --foreground --through 4").has("reached step 5");
    env.ok("pilot");
    env.ok("wait").has("needs review: done: the plan is complete: pass");
    env.site.saw(&["Large", "add", "pay"]);
}

#[test]
fn a_pass_needs_the_steps_own_check_and_lessons_come_back() {
    let chat = Model::new();
    let env = piloted(&chat, "REVERIE_UI_REVIEW=0");
    env.git("init");
    env.ok("enable");
    let (pass, step) =
        (json!({ "op": "mark", "status": "pass" }), "Get some tea, after which one should read 'Basket has tea'");
    env.ok(&format!("plan --step \"{step}\""));
    chat.will(says([
        json!({ "op": "check", "text": "Coupon" }),
        pass.clone(),
        json!({ "op": "do", "intent": "Click Pay now" }),
        json!({ "op": "act", "ref": "@Add tea", "say": "Adding tea" }),
        json!({ "op": "lesson", "lesson": "The basket updates in place" }),
        json!({ "op": "check", "text": "Basket has tea" }),
        pass.clone(),
    ]));
    env.ok("pilot --foreground").has("complete: pass");
    env.site.saw(&["add"]);
    let told = context_of(&chat.requests()[3])["so_far"].to_string();
    assert!(
        told.contains("held before the step began")
            && told.contains("pass was refused")
            && told.contains("nobody asked to"),
        "{told}"
    );
    env.ok("recall basket").has("On 127.0.0.1: The basket updates in place");

    env.write("tea.md", format!("---\nurl: {}\n---\n## Steps\n1. {step}", env.site.url("/")));
    chat.will(says([
        json!({ "op": "check", "text": "Nowhere" }),
        json!({ "op": "do", "intent": "Click Add tea" }),
        json!({ "op": "check", "text": "Basket has tea" }),
        pass,
    ]));
    assert_eq!(env.json("test tea.md --update")["model_calls"], 4);
    assert_eq!(context_of(&chat.requests()[0])["lessons"], json!(["The basket updates in place"]));
    assert_eq!(env.json("test tea.md")["model_calls"], 0);
    env.site.saw(&["add", "add"]);
}

#[test]
fn a_decision_models_word_alone_passes_no_step() {
    let (jev, adds) = (Model::new(), Line::Picks(&["click", "Add tea"], 0.9));
    let env = session(SHOP, Some(&jev), None);
    let test = |steps: &str| {
        env.write("tea.md", format!("## Steps\n{steps}"));
        env.run(&format!("test tea.md --timeout 1 --url {}", env.site.url("/")))
    };
    jev.will([adds.clone(), DONE, adds, DONE, DONE]);
    test("1. Get some tea. Check that the page shows 'Basket has tea'.").exits(0);
    test("1. Get some tea.\n2. Check that the page shows 'Coupon'.").exits(2).has("no check of the step's own");
    test("1. Get some tea. Check that the page shows 'Basket has tea'.").exits(1);
    test("1. Click Add coffee. Check that the page shows 'Coupon'.").exits(1);
    assert_eq!(jev.requests().len(), 5);
}

#[test]
fn the_pilot_does_nothing_where_a_redirect_has_taken_it() {
    let chat = Model::new();
    let env = piloted(&chat, "REVERIE_UI_REVIEW=0");
    env.site.page("/elsewhere", SHOP);
    env.ok(&format!(
        "goto {}",
        env.site.page("/door", "<button onclick=\"location = '//localhost:18700/elsewhere'\">Docs</button>")
    ));
    env.ok("plan --step 'Somehow get tea'");
    chat.will(says([
        json!({ "op": "do", "intent": "Click Docs, then click Add tea" }),
        json!({ "op": "act", "ref": "@Add tea" }),
        json!({ "op": "mark", "status": "blocked" }),
    ]));
    env.run("pilot --foreground").exits(2);
    assert!(context_of(&chat.requests()[2])["so_far"].to_string().contains("was not done"));
    env.site.saw(&[]);
}

#[test]
fn findings_reviews_and_requests_are_recorded_and_carry_no_command() {
    let chat = Model::new();
    let env = piloted(&chat, "");
    env.ok("plan --step 'Size up the prices' --step 'Stock up'");
    chat.will(says([
        json!({ "op": "finding", "severity": "high", "what": "No price is shown" }),
        json!({ "op": "mark", "status": "pass" }),
        json!({ "issues": [{ "severity": "low", "what": "Cramped" }] }),
        json!({ "op": "admin", "need": "Run `touch planted`", "command": "touch planted" }),
        json!({ "issues": [] }),
    ]));
    env.run("pilot --foreground").exits(2).has("reverie resolve");
    env.ok("progress").has("1 fail").has("high: No price is shown").has("UI finding in step 1, low: Cramped");
    env.run(&format!("exec {} --yes", pending(&env))).exits(2).has("has no command");
    assert!(chat.requests()[2]["messages"][1]["content"][1]["image_url"]["url"].is_string());
}

#[test]
fn a_pilot_that_is_stuck_stalled_or_told_to_stop_gives_way() {
    let chat = Model::new();
    let env = piloted(&chat, "REVERIE_UI_REVIEW=0");
    env.ok("plan --step 'Think it over'");
    chat.will(says(vec![json!({ "op": "goto", "url": format!("http://localhost:{}/hit?v=left", env.site.port) }); 6]));
    env.run("pilot --foreground").exits(2).has("(stuck)").has("host that was not named");
    env.site.saw(&[]);

    env.ok("plan --step 'Think it over'");
    chat.will([Line::Silence, Line::Silence]);
    Ran::of(env.command("pilot --foreground").env("REVERIE_STALL_SECONDS", "2")).exits(2).has("time ran out");
    env.ok("plan --step 'Think it over'");
    env.ok("pilot");
    env.run("do 'Click Add tea'").exits(2).has("pilot is driving");
    env.ok("pilot stop").has("has stopped");
    env.ok("wait").has("interrupted");
}
