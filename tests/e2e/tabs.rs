use crate::inspect::column;
use crate::support::{Env, Ran};

#[test]
fn history_goes_back_and_forward_and_not_past_its_ends() {
    let env = Env::with_page("<a href=/t/inner.html>Next</a><a href=#part>Part</a>");
    env.run("back").exits(2).has("no page to go back to");
    env.ok("click --label Part").has("/#part");
    env.ok("click --label Next");
    env.ok("back").has("/#part").has("link \"Next\"");
    env.ok("nav forward").has("button \"Pay\"");
    env.run("nav forward").exits(2);
}

#[test]
fn tabs_open_switch_and_close() {
    let env = Env::with_page("<button onclick=hit('first')>Pay</button>");
    env.ok("eval 'document.cookie = \"who=me\"'");
    let first = env.ok("observe").ref_of(&["Pay"]);
    env.ok("open /headers --background").has("who=me");
    env.ok("tab new /headers --isolated").lacks("who=me");
    assert_eq!(column(&env.json("tabs")["tabs"], "current"), ["false", "false", "true"]);
    env.run(&format!("click {first}")).exits(2);
    env.ok(&format!("click {first} --tab 1"));
    env.ok("tab close").has("now in tab 2");
    env.ok("focus --tab 1").has("button \"Pay\"");
    env.ok("tidy-tabs").has("closed 1 tab");
    env.run("close").exits(2).has("only tab");
    env.site.saw(&["first"]);
}

#[test]
fn a_tab_that_a_link_opens_has_only_its_own_errors() {
    let env = Env::with_page("<a href=/other target=_blank>Other</a>");
    env.site.page("/other", "<script>throw new Error('its own')</script>");
    env.ok("click --label Other");
    env.ok("switch");
    assert_eq!(env.ok("console").has("its own").text.matches("Uncaught").count(), 1);
}

#[test]
fn a_popup_that_closes_itself_returns_to_its_opener() {
    let env = Env::with_page("<button onclick=\"window.open('/login')\">Log in</button><p id=out>");
    env.site.page("/login", "<button onclick=\"opener.out.innerText = 'Allowed'; window.close()\">Allow</button>");
    env.ok("click --label 'Log in'").has("new tab 2");
    env.ok("switch").has("button \"Allow\"");
    env.ok("click --label Allow").has("now in tab 1").has("Allowed");
}

#[test]
fn dialogs_are_answered_by_rule_only_when_one_is_set() {
    let env = Env::new();
    let mut start = env.command(&format!("start --headless --url {}", env.site.url("/t/dialogs.html")));
    Ran::of(start.env("REVERIE_DIALOGS", "accept")).exits(0);
    env.ok("click --label Confirm").has("answered the confirm dialog \"Sure?\"");
    env.site.saw(&["confirm:true"]);
}

#[test]
fn downloads_never_overwrite_and_a_scripts_own_file_is_caught() {
    let env = Env::new();
    let page = env.site.page("/", "<button onclick=\"Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['x'])), download: 'a.txt'}).click()\">Save</button>");
    env.ok(&format!("start --headless --download-dir saved --url {page}"));
    env.ok("click --label Save").has("saved/a.txt");
    env.ok("click --label Save").has("saved/a-2.txt");
}

#[test]
fn dialogs_that_are_answered_by_the_dozen_are_counted_and_not_listed() {
    let env = Env::new();
    let page = env.site.page("/", "<button onclick='for (let n = 1; n <= 30; n++) alert(n)'>Go</button>");
    Ran::of(env.command(&format!("start --headless --url {page}")).env("REVERIE_DIALOGS", "accept")).exits(0);
    env.ok("click --label Go --timeout 30").has("dialog \"10\"").lacks("dialog \"11\"").has("answered 20 more");
    env.ok("press Tab").lacks("answered");
}
