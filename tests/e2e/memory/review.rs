use super::terminal::Terminal;
use super::{MONEY, NOTHING, repo, texts};
use crate::inspect::column;

#[test]
fn several_decisions_are_made_together_or_not_at_all() {
    let env = repo();
    let (one, two) = (env.capture("One"), env.capture("Two"));
    env.run(&format!("review --decide {one}=reject --decide unknown=accept")).exits(2).has("no conclusion \"unknown\"");
    env.run(&format!("review --decide {one}=reject --decide {one}=accept")).exits(2);
    assert_eq!(env.recalled("").len(), 2);
    env.ok(&format!("review --decide {one}=reject --decide {}=SKIP", two.to_uppercase()));
    assert_eq!(texts(&env.json("review --list")), ["Two"]);
}

#[test]
fn with_no_terminal_a_card_has_the_code_and_what_differs() {
    let env = repo();
    env.accepted("'The pool allows 10 connections'");
    env.capture("'Logs rotate daily'");
    env.git("checkout -b pool");
    env.write("pool.py", "import db\nLIMIT = 20\n");
    env.commit("Pool");
    let id = env.capture("'The pool allows 20 connections' --file pool.py:2");
    env.git("checkout main");
    let card = env.run_in("..", &format!("review {id}")).exits(0).has("similar to").has("differs: [-10-] {+20+}");
    card.has("pool.py:2, on pool\n      2 | LIMIT = 20").lacks("STALE").lacks("Logs");
}

#[test]
fn each_key_is_saved_at_once_and_can_be_undone() {
    let env = repo();
    ["Apples --file money.py:3-4", "Boats", "Clouds", "Dunes"].iter().for_each(|claim| drop(env.capture(claim)));
    env.git("init ../other");
    env.run_in("../other", "enable");
    env.run_in("../other", "capture Elms");
    let mut review = Terminal::run(env.command("review").env("EDITOR", "echo Rain >"));
    review.shows(&["1 of 5", "in project on main", "Apples", "return round(price * 100)"]);
    review.press("r").shows(&["2 of 5", "Boats"]);
    assert_eq!(env.recalled(""), ["Dunes", "Clouds", "Boats"]);
    review.press("u").shows(&["1 of 5", "Apples"]);
    review.press("ar").shows(&["3 of 5", "Clouds"]);
    review.press("e").shows(&["3 of 5", "Rain"]);
    review.press("as").shows(&["5 of 5", "in other on", "Elms"]);
    review.press("g").shows(&["That was the last"]);
    review.press("q").shows(&["3 accepted, 1 rejected or retired, 1 left for later"]);

    env.git("checkout -b later");
    assert_eq!(env.recalled(""), ["Elms", "Rain", "Apples"]);
    env.ok("recall").lacks("unconfirmed");
    assert_eq!(texts(&env.json("review --list")), ["Dunes"]);
}

#[test]
fn a_decision_with_no_terminal_waits_for_a_person_to_confirm_it() {
    let env = repo();
    let (kept, out) = (env.accepted("Kept"), env.capture("Out"));
    env.ok(&format!("review --decide {out}=reject"));
    env.ok("recall").has("[accepted with no terminal, unconfirmed] Kept");
    env.ok("review --list").has("Kept").has("1 rejected or retired with no terminal");
    let mut review = Terminal::run(&mut env.command("review"));
    review.shows(&["1 of 2", "Kept"]).press("a").shows(&["Out"]).press("rq").shows(&["1 accepted, 1 rejected"]);
    env.ok("recall").has("[accepted] Kept");
    assert_eq!(env.ok("review --list").text, "no conclusion waits for review\n");
    for decision in [format!("{kept}=reject"), format!("{out}=accept")] {
        env.run(&format!("review --decide {decision}")).exits(2).has("in a terminal");
    }
}

#[test]
fn a_revision_changes_nothing_until_it_is_accepted_and_history_is_kept() {
    let env = repo();
    let old = env.accepted("'Prices are rounded to cents' --file money.py:4");
    env.git("checkout -b truncate");
    env.write("money.py", MONEY.replace("round", "int"));
    env.run(&format!("revise {old} 'Prices are cut to cents'")).exits(2).has("--file");
    env.run(&format!("revise {old} 'Prices are cut to cents' --file gone.py")).exits(2).has("gone.py");
    let new = env.json(&format!("revise {old} 'Prices are cut to cents' --file money.py:4"))["id"]
        .as_str()
        .unwrap()
        .to_owned();
    env.commit("Truncate");
    env.git("checkout main");
    assert_eq!(env.recalled(""), ["Prices are rounded to cents"]);
    env.ok("review").has(&format!("replaces {old} [accepted] Prices are rounded")).has("[-rounded-] {+cut+}");

    let mut review = Terminal::run(&mut env.command(&format!("review {new}")));
    review.shows(&["return int(price * 100)"]);
    assert!(review.screen().lines().any(|line| line.contains("are rounded") && line.contains("are cut")));
    review.press("aq").shows(&["1 accepted"]);
    assert_eq!(env.recalled("prices"), ["Prices are cut to cents"]);
    env.ok(&format!("retire {old}")).has(&new);
    assert_eq!(env.recalled(""), NOTHING);
    let history = env.json(&format!("recall --history {old}"));
    assert_eq!(texts(&history), ["Prices are rounded to cents", "Prices are cut to cents"]);
    assert_eq!(column(&history["events"], "decision"), ["null", "accept", "null", "accept", "retire"]);
}

#[test]
fn a_key_does_not_accept_words_that_were_not_on_the_screen() {
    let env = repo();
    let id = env.capture("Shown");
    let mut review = Terminal::run(&mut env.command("review"));
    review.shows(&["Shown"]);
    env.ok(&format!("review --edit {id}=Swapped"));
    review.press("a").shows(&["Swapped", "changed while it was on the screen"]);
    env.ok("recall").has("[unreviewed] Swapped");
}

#[test]
fn undo_does_not_take_back_what_was_decided_elsewhere() {
    let env = repo();
    let id = env.capture("Shown");
    let mut review = Terminal::run(&mut env.command("review"));
    review.shows(&["Shown"]);
    review.press("r").shows(&["That was the last"]);
    let mut other = Terminal::run(&mut env.command(&format!("review {id}")));
    other.shows(&["Shown"]);
    other.press("aq").shows(&["1 accepted"]);
    review.press("u").shows(&["changed while it was on the screen"]);
    env.ok("recall").has("[accepted] Shown");
}

#[test]
fn an_edit_does_not_replace_words_that_were_not_on_the_screen() {
    let env = repo();
    let id = env.capture("Shown");
    let mut review = Terminal::run(env.command("review").env("EDITOR", "echo again >>"));
    review.shows(&["Shown"]);
    env.ok(&format!("review --edit {id}=Swapped"));
    review.press("e").shows(&["Swapped", "changed while it was on the screen", "e has your words"]);
    assert_eq!(env.recalled(""), ["Swapped"]);
    review.press("e").shows(&["edit; it is"]);
    assert_eq!(Vec::from_iter(env.recalled("")[0].split_whitespace()), ["Shown", "again", "again"]);
}
