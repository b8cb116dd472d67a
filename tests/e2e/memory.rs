use crate::inspect::column;
use crate::support::{Env, Ran};

fn repo() -> Env {
    let env = Env::new();
    env.git("init --initial-branch main");
    env.write("money.py", "import math\n\ndef cents(price):\n    return round(price * 100)\n");
    env.git("add .");
    env.git("commit -m First");
    env
}

fn recalled(env: &Env, query: &str) -> Vec<String> {
    column(&env.json(&format!("recall {query}"))["conclusions"], "state")
}

fn capture(env: &Env, arguments: &str) -> String {
    env.json(&format!("capture {arguments}"))["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_conclusion_holds_on_its_branch_and_everywhere_once_accepted() {
    let env = repo();
    env.run("capture Early").exits(2).has("next: reverie enable");
    env.ok("enable");
    env.git("checkout -b fix/rounding");
    let id = capture(&env, "'Prices are kept in cents, because floats round wrongly'");
    assert_eq!(recalled(&env, "price"), ["captured"]);
    assert!(recalled(&env, "unrelated words").is_empty());

    env.git("checkout -b feature/export main");
    assert!(recalled(&env, "price").is_empty());
    env.ok("review --list").has("on fix/rounding");
    env.ok(&format!("review --decide {id}=accept"));
    assert_eq!(recalled(&env, "price"), ["accepted"]);
    env.ok("recall").has("unconfirmed");
    env.ok("status").has("on feature/export; memory has 1 accepted, 0 to review");
    assert_eq!(env.git("status --porcelain --ignored").text, "");

    env.git("clone . ../clone");
    Ran::of(env.command("recall").current_dir(env.root.join("clone"))).has("Prices");
    env.git("init ../unrelated");
    Ran::of(env.command("recall").current_dir(env.root.join("unrelated"))).lacks("Prices");
}

#[test]
fn decisions_and_bulk_captures_are_all_or_none() {
    let env = repo();
    env.ok("enable");
    env.write("bad.jsonl", "{\"text\": \"One\"}\n{\"text\": \"\"}\n");
    env.run("capture --jsonl bad.jsonl").exits(2).has("line 2");
    env.write("good.jsonl", "\u{feff}{\"text\": \"One\"}\r\n\r\n{\"text\": \"Two\", \"files\": [\"money.py\"]}");
    let ids = env.json("capture --jsonl good.jsonl")["ids"].clone();
    let (one, two) = (ids[0].as_str().unwrap(), ids[1].as_str().unwrap());
    env.run(&format!("review --decide {one}=reject --decide unknown=accept")).exits(2);
    assert_eq!(recalled(&env, "").len(), 2);
    env.ok(&format!("review --decide {one}=reject --decide {two}=skip"));
    assert_eq!(column(&env.json("review --list")["conclusions"], "text"), ["Two"]);
}

#[test]
fn a_conclusion_goes_stale_with_the_lines_it_cites() {
    let env = repo();
    env.ok("enable");
    capture(&env, "'Rounding happens once' --file money.py:3-4");
    env.write("money.py", "def cents(price):\n    return round(price * 100)\n");
    env.ok("recall").lacks("STALE");
    env.write("money.py", "def cents(price):\n    return int(price * 100)\n");
    env.ok("recall").has("STALE: money.py:3-4 changed");
}

#[test]
fn a_credential_in_a_conclusion_is_never_stored() {
    let env = repo();
    env.ok("enable");
    capture(&env, "'Staging is at postgres://app:Zq9secret@db/app'");
    env.ok("recall").has("app:[redacted]@db");
    assert!(crate::inspect::files_holding(&env.root, "Zq9").is_empty());
}
