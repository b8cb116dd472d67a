use crate::support::{Env, Viewer};

#[test]
fn the_queue_is_reviewed_by_keyboard_as_a_person() {
    let env = Env::new();
    env.git("init --initial-branch main");
    env.write("money.py", "def cents(price):\n    return round(price * 100)\n");
    env.git("add --all");
    env.git("commit -m First");
    env.ok("enable");
    let viewer = Viewer::at(&env, &format!("{}#/memory", env.dashboard("ui")));
    viewer.sees("Nothing waits for review");
    let first = env.capture("'Prices are kept in <b>cents</b>' --file money.py:1-2");
    let second = env.capture("'The build needs a network'");
    let shows = |words: &str| viewer.until(&format!("document.querySelector('h1')?.innerText.includes('{words}')"));
    shows("<b>cents</b>");
    viewer.sees("return round(price * 100)");
    viewer.sees("The build needs a network");
    viewer.ok("press a");
    shows("network");
    env.ok("recall").has(&format!("{first} [accepted]"));
    env.ok(&format!("recall --history {first}")).has("dashboard");

    // A decision is of the words that were on the screen.
    env.ok(&format!("review --edit '{second}=The build needs no network'"));
    viewer.ok("press a");
    viewer.sees("changed while it was on the screen");
    shows("no network");
    viewer.ok("press r");
    viewer.sees("Nothing waits for review");
    env.ok("recall").lacks(&second);
    viewer.ok("press u");
    shows("no network");
    viewer.ok("press e");
    viewer.ok("fill --label 'Its words' --text 'The build works offline'");
    viewer.ok("press Enter");
    shows("offline");
    viewer.ok("press g");
    viewer.sees("Nothing waits for review");
    env.ok("recall").has("[accepted, global] The build works offline");

    env.ok(&format!("revise {first} 'Prices are kept in pence' --file money.py:1-2"));
    shows("pence");
    assert_eq!(
        viewer.eval("['del', 'ins'].map((tag) => document.querySelector(tag).innerText).join()"),
        "<b>cents</b>,pence"
    );
    viewer.sees("Accepted on the dashboard");
    viewer.ok("press a");
    viewer.sees("Nothing waits for review");
    env.write("money.py", "def cents(price):\n    return int(price)\n");
    viewer.ok("fill --label 'Search memory' --text prices");
    viewer.sees("Stale:");
}

#[test]
fn new_words_never_replace_words_that_were_not_on_the_screen() {
    let env = crate::memory::repo();
    let id = env.capture("'The build needs a network'");
    let viewer = Viewer::at(&env, &format!("{}#/memory", env.dashboard("ui")));
    let shows = |words: &str| viewer.until(&format!("document.querySelector('h1')?.innerText.includes('{words}')"));
    shows("a network");
    viewer.ok("press e");
    viewer.ok("fill --label 'Its words' --text 'The build works offline'");
    env.ok(&format!("review --edit '{id}=The build needs a proxy'"));
    viewer.ok("press Enter");
    viewer.sees("changed while it was on the screen");
    env.ok("recall").has("a proxy").lacks("offline");
    assert_eq!(viewer.eval("document.querySelector('textarea').value"), "The build works offline");
    viewer.ok("press Escape");
    shows("a proxy");
}
