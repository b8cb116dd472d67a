use super::run_spec;
use crate::support::{Env, Ran, Viewer};

const MARKUP: &str = "<img src=x onerror=window.ran=1> </script><script>window.ran=1</script>";
const HAS_MARKUP: &str = "!!(window.ran || document.querySelector('img[src=x]'))";

#[test]
fn a_failed_run_opens_on_its_failure_and_is_scrubbed_by_keys() {
    let env = Env::new();
    let viewer = Viewer::at(&env, &env.dashboard("ui"));
    viewer.sees("No runs yet");
    assert_eq!(viewer.eval("location.search + document.cookie"), "");
    assert_eq!(run_spec(&env, "shop/add.md", &format!("Add {MARKUP}"), "2 items"), 1);
    viewer.sees("1 failed");
    viewer.sees(MARKUP);
    assert_eq!(viewer.eval(HAS_MARKUP), false);

    viewer.ok("press j");
    viewer.ok("press Enter");
    viewer.sees("Step 2 failed");
    viewer.ok("text --selector .banner").has("Expected").has("2 items").has("Seen");
    viewer.ok("text --selector .detail").has("2 items");
    viewer.until("document.querySelector('.view img')?.naturalWidth");
    viewer.ok("press ArrowLeft");
    viewer.ok("text --selector .detail").has("Add").has("built-in engine").has("stock is low").has("500 GET");
    viewer.until("location.hash.includes('at=')");
    viewer.ok("nav reload");
    viewer.sees("stock is low");
    assert_eq!(viewer.eval(HAS_MARKUP), false);

    viewer.ok("press Home");
    viewer.ok("press n");
    viewer.sees("stock is low");
    viewer.ok("click --label Slides");
    viewer.sees("Overview");
    viewer.ok("press End");
    viewer.sees("Step 2 failed");
}

#[test]
fn tests_are_searched_filtered_and_shown_with_their_history() {
    let env = Env::new();
    for total in ["1 item", "2 items", "1 item"] {
        run_spec(&env, "shop/add.md", "Add to the basket", total);
    }
    run_spec(&env, "account/name.md", "Give a name", "1 item");
    run_spec(&env, "fixtures/seed.md", "Seed the shop", "1 item");
    let viewer = Viewer::at(&env, &env.dashboard("ui"));
    viewer.sees("Give a name");
    viewer.ok("text").lacks("Seed the shop");
    let titles = "[...document.querySelectorAll('a.name')].map((link) => link.text).join()";
    viewer.ok("fill --label 'Search runs' --text NAME");
    viewer.until(&format!("{titles} === 'Give a name' && location.hash.includes('q=NAME')"));
    viewer.ok("fill --label 'Search runs' --text ''");
    viewer.sees("Add to the basket");
    viewer.ok("click --selector '[data-key=Flaky]'");
    viewer.until(&format!("{titles} === 'Add to the basket'"));
    viewer.ok("click --label 'History of Add to the basket'");
    viewer.sees("2 of the last 3");
    viewer.sees("2 changes of verdict");
}

#[test]
fn a_run_that_is_copied_into_a_root_appears_with_its_frames() {
    let env = Env::new();
    run_spec(&env, "shop/add.md", "From another machine", "1 item");
    env.write("ci/.keep", "");
    let viewer = Viewer::at(&env, &env.dashboard("ui --root ci"));
    viewer.sees("No runs yet");
    Ran::of(&mut env.program("cp", "-R .reverie/runs/. ci")).exits(0);
    viewer.sees("From another machine");
    viewer.ok("click --label 'From another machine' --timeout 30");
    viewer.sees("Timeline");
    viewer.ok("press ArrowRight");
    viewer.until("document.querySelector('.view .target') && document.querySelector('.view img').naturalWidth");
}

#[test]
fn a_report_is_the_same_view_in_one_file() {
    let env = Env::new();
    run_spec(&env, "shop/add.md", &format!("Add {MARKUP} {{data}}"), "2 items");
    env.write("notes.html", "mine");
    env.run("runs report last --out notes.html").exits(2).has("--force");
    env.ok("runs report last --out out/report.html");
    env.ok("runs report last --out out/report.html").has("frames");
    let report = std::fs::read_to_string(env.project.join("out/report.html")).unwrap();
    assert!(!report.contains(env.root.to_str().unwrap()));
    env.ok("runs delete last");

    let viewer = Viewer::at(&env, &format!("file://{}/out/report.html", env.project.display()));
    viewer.sees("Step 2 failed");
    viewer.sees(MARKUP);
    viewer.ok("press ArrowLeft");
    viewer.sees("stock is low");
    viewer.until("document.querySelector('.view .target') && document.querySelector('.view img').naturalWidth");
    assert_eq!(viewer.eval(HAS_MARKUP), false);
    assert_eq!(viewer.eval("performance.getEntriesByType('resource').length"), 0);
    viewer.ok("console").lacks("error");
}

#[test]
fn what_a_model_decided_found_and_cost_is_shown() {
    let env = Env::new();
    let trail = [
        r#"{"event": "plan", "title": "Pay", "steps": ["Pay"]}"#,
        r#"{"kind": "call", "model": "m", "ms": 9, "tries": 1, "input_tokens": 5, "output_tokens": 1, "cost_usd": 0.0125}"#,
        r#"{"kind": "heal", "from": "Pay", "to": "Pay now"}"#,
        r#"{"kind": "suggest", "what": "click Pay now", "layer": "decision", "confidence": 0.72, "reason": "the only one"}"#,
        r#"{"event": "act", "kind": "click", "label": "Pay now", "by": "decision"}"#,
        r#"{"kind": "finding", "step": 1, "what": "The total is wrong", "expected": "9.50", "actual": "9.05"}"#,
        r#"{"event": "mark", "step": 1, "status": "pass"}"#,
        r#"{"event": "stop"}"#,
    ];
    env.write("ci/pay-20260101-000000/trail.jsonl", trail.join("\r\n"));
    let viewer = Viewer::at(&env, &format!("{}#/run/last", env.dashboard("ui --root ci")));
    viewer.sees("No frame after this action");
    viewer.ok("text").has("1 call, $0.0125").has("1 heal").has("decision model").has("72%").has("The total is wrong");
}

#[test]
fn the_demo_ends_with_the_address_of_its_runs() {
    let env = Env::new();
    let demo = Ran::of(env.command("demo").env("REVERIE_UI_PORT", "0")).exits(0);
    Viewer::at(&env, demo.text.split_whitespace().last().unwrap()).sees("Keep a reading list");
}
