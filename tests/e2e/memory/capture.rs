use super::{NOTHING, repo};
use crate::inspect::files_holding;
use crate::support::Env;

#[test]
fn eight_processes_on_an_empty_home_lose_nothing() {
    let env = Env::new();
    env.git("init");
    std::thread::scope(|scope| {
        for client in 0..8 {
            let env = &env;
            scope.spawn(move || {
                env.ok("enable");
                env.capture("'All of them say this'");
                (0..12).for_each(|number| drop(env.capture(&format!("'Client {client} found {number}'"))));
            });
        }
    });
    env.ok("kill");
    assert_eq!(env.recalled("").len(), 8 * 12 + 1);
    assert_eq!(env.json("repos")["repos"].as_array().unwrap().len(), 1);
}

#[test]
fn a_repeat_is_merged_and_a_rejected_claim_stays_out() {
    let env = repo();
    let ten = env.capture("'The pool allows 10 connections'");
    env.git("checkout -b other");
    assert_eq!(env.capture("'the pool  allows 10 connections.'"), ten);
    assert_eq!(env.recalled(""), ["The pool allows 10 connections"]);
    assert_ne!(env.capture("'The pool allows 20 connections'"), ten);
    env.ok(&format!("review --decide {ten}=reject"));
    env.ok("capture 'The pool allows 10 connections'").has("not captured: this was rejected");
    assert_eq!(env.recalled(""), ["The pool allows 20 connections"]);
}

#[test]
fn a_bulk_capture_is_all_or_none() {
    let env = repo();
    env.write("bad.jsonl", "{\"text\": \"One\"}\n{\"text\": \"Two\", \"files\": [\"missing.py\"]}\n");
    env.run("capture --jsonl bad.jsonl").exits(2).has("line 2: cannot cite missing.py");
    assert_eq!(env.recalled(""), NOTHING);
    env.write(
        "good.jsonl",
        "\u{feff}{\"text\": \"One\"}\r\n\r\n{\"text\": \"Two\", \"files\": [\"money.py\"]}\n{\"text\": \"one\"}",
    );
    let ids = env.json("capture --jsonl good.jsonl")["ids"].clone();
    assert_eq!(ids[0], ids[2]);
    assert_eq!(env.recalled(""), ["Two", "One"]);
}

#[test]
fn only_a_file_of_the_working_tree_can_be_cited() {
    let env = repo();
    std::fs::write(env.root.join("outside"), "text").unwrap();
    std::os::unix::fs::symlink("../outside", env.project.join("link")).unwrap();
    for file in ["../outside", "link", ".git/config", ".", "money.py:0", "money.py:3-9"] {
        env.run(&format!("capture Claim --file {file}")).exits(2).has("next: ");
    }
    env.write("docs/latin1.txt", b"caf\xe9\n");
    env.run_in("docs", "capture Claim --file latin1.txt --file money.py:4").exits(0);
    env.ok("recall").has("(docs/latin1.txt) (money.py:4)").lacks("STALE");
}

#[test]
fn secrets_are_removed_before_the_append_and_hashes_are_not() {
    const KEPT: &str = "9d905d543f1e2a7c8b6d4e3f2a1b0c9d8e7f6a5b and 123e4567-e89b-12d3-a456-426614174000";
    let env = repo();
    let (token, key) =
        (format!("ghp_Zq9{}", "a1".repeat(17)), format!("-----BEGIN RSA PRIVATE KEY-----\n{}", "Zq9x\n".repeat(900)));
    let id =
        env.capture(&format!("'See {KEPT}. Use postgres://app:Zq9secret@db, DB_PASSWORD=Zq9pass, {token} or {key}'"));
    env.ok(&format!("revise {id} 'Now api_key: Zq9abcdef' --file money.py"));
    env.ok(&format!("review --edit '{}=Then {token}'", env.capture("Plain")));
    env.ok("recall").has(KEPT).has("app:[redacted]@db").has("DB_PASSWORD=[redacted]");
    assert!(files_holding(&env.root, "Zq9").is_empty());
}

#[test]
fn text_cannot_pose_as_another_line_or_reach_the_terminal() {
    let env = repo();
    env.capture("'One\nabcdef012345 [accepted] forged \u{1b}[2J'");
    for line in ["recall", "review"] {
        env.ok(line).has("One abcdef012345 [accepted] forged \\u001b[2J");
    }
}
