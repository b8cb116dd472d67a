//! The site policy in a person's browser. `a` is full, `b` is denied and `c` is read-only.

use super::{among_hosts, tab_at};
use crate::support::eventually;

pub const RULES: [(&str, &str); 2] = [("b.localhost", "deny"), ("c.localhost", "read")];
pub const BUTTON: &str = "<title>Secret</title><input aria-label=Note onkeydown=fetch('/typed')>\
    <button style='width:200px;height:100px' onclick=fetch('/pressed')>Press</button>";
const WAYS_OUT: &str = "<a id=link href={b}/>Link</a> <a href={a}/to?{b}/>Redirect</a> \
    <a id=tab href={b}/ target=_blank>Tab</a> <a href={a}/to?{b}/ target=_blank rel=noreferrer>Detour</a> \
    <button onclick=\"window.open('{b}/')\">Window</button> <button onclick=\"window.open().location = '{b}/'\">Blank</button> \
    <form action={b}/ method=post><button>Form</button></form> <form action={c}/ method=post><button>Post</button></form> \
    <button onclick=history.back()>Return</button>";

#[test]
fn no_click_redirect_or_popup_of_the_agents_loads_a_denied_host() {
    let refresh = "<meta http-equiv=refresh content='0;url={b}/'>";
    let (hosts, person) = among_hosts(&[("/", WAYS_OUT), ("/refresh", refresh)], &RULES);
    hosts.refused("open {b}/").has("popup");
    hosts.ok("open {a}/");
    for label in ["Link", "Redirect", "Form"] {
        hosts.refused(&format!("click --label {label}")).has("denies b.localhost");
    }
    for popup in ["Tab", "Detour", "Window", "Blank", "Link --button middle"] {
        hosts.refused(&format!("click --label {popup}")).has("denies b.localhost");
        eventually("the popup to be closed", || person.urls().len() == 2);
        hosts.saw_nothing("b.");
    }
    hosts.refused("click --label Post").has("c.localhost");
    hosts.refused("goto {a}/to?{b}/");
    hosts.ok("observe").has("Redirect");
    hosts.run("goto {a}/refresh");
    hosts.saw_nothing("b.");
    hosts.saw_nothing("c.");
    hosts.ok("audit --denied").has("b.localhost").has("c.localhost");
}

#[test]
fn no_other_way_to_a_new_tab_passes_for_the_persons() {
    let page = "<a href={b}/>Link</a> <form action={b}/ target=_blank><button>Form</button></form> \
        <button onclick=\"open('{b}/', '', 'popup,noopener')\">Window</button> \
        <button onclick=\"open('{b}/', '', 'noopener'); location = '/?next'\">Flee</button>";
    let (hosts, person) = among_hosts(&[("/", page)], &RULES);
    person.open(&hosts.fill("{a}/"));
    let keys = ["Control", "Shift"].map(|held| format!("press {held}+Enter --label Link"));
    for deed in keys.into_iter().chain(["Form", "Window", "Flee"].map(|label| format!("click --label {label}"))) {
        hosts.refused(&deed).has("denies b.localhost");
        eventually("the popup to be closed", || person.urls().len() == 2);
        hosts.saw_nothing("b.");
    }
}

#[test]
fn a_popup_of_the_agents_is_fenced_as_its_opener_is() {
    let (hosts, _person) = among_hosts(&[("/", "<a href=/next target=_blank>Next</a>"), ("/next", WAYS_OUT)], &RULES);
    hosts.ok("open {a}/");
    hosts.ok("click --label Next").has("new tab 2").has("/next");
    hosts.refused("click --label Link --tab 2");
    hosts.refused("click --label Detour --tab 2");
    hosts.saw_nothing("b.");
}

#[test]
fn back_does_not_return_to_a_denied_host() {
    let (hosts, person) = among_hosts(&[("/", WAYS_OUT)], &RULES);
    let tab = person.open(&hosts.fill("{b}/private"));
    // A page that holds a lock is not kept in the back-forward cache, so going back would ask its server.
    tab.eval("new Promise(held => navigator.locks.request('lock', () => new Promise(() => held())))");
    tab.go(&hosts.fill("{a}/"));
    hosts.take("b.");
    hosts.refused("back").lacks("b.localhost");
    hosts.run("click --label Return").lacks("private");
    hosts.saw_nothing("b.");
}

#[test]
fn a_denied_hosts_own_service_worker_does_not_get_round_it() {
    let worker = "onfetch = event => event.respondWith(fetch(event.request))";
    let (hosts, person) = among_hosts(&[("/", WAYS_OUT), ("/worker.js", worker), ("/app", "")], &RULES);
    let tab = person.open(&hosts.fill("{b}/app"));
    tab.eval("navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(Boolean)");
    hosts.take("b.");
    hosts.ok("open {a}/");
    hosts.ok(
        "eval 'await navigator.serviceWorker.register(\"/worker.js\"); (await navigator.serviceWorker.ready).scope'",
    );
    hosts.refused("click --label Link");
    hosts.saw_nothing("b.");
}

#[test]
fn no_spelling_of_a_host_or_page_of_the_browsers_own_gets_through() {
    let long = format!("{0}.{0}.a.b.c.d.test", "long".repeat(15));
    let rules =
        [("*", "full"), ("*.bank.test", "deny"), ("xn--bcher-kva.test", "deny"), (&long, "read"), ("[::1]", "deny")];
    let (hosts, person) = among_hosts(&[("/", "<a>Go</a>")], &rules);
    hosts.ok("open http://shop.test:{port}/");
    for host in ["BANK.test", "bank.test.", "pay.bank.test", "shop.test@bank.test", "bücher.test", "BÜCHER.test."] {
        let url = format!("http://{host}:{{port}}/");
        hosts.refused(&format!("goto {url}"));
        hosts.ok(&format!("eval 'document.querySelector(\"a\").href = \"{url}\"; 0'"));
        hosts.refused("click --label Go");
        hosts.run(&format!("eval 'new Image().src = \"{url}\"; open(\"{url}\"); 0'"));
    }
    ["bank", "pay", "xn--"].into_iter().for_each(|host| hosts.saw_nothing(host));

    let file = format!("file://{}", hosts.env.write("note.html", "<title>Private</title>").display());
    for url in [&file, "chrome://version"] {
        hosts.refused(&format!("goto {url}"));
        person.open(url);
    }
    person.popup();
    let listed = hosts.ok("tabs").lacks("Private").lacks("note.html").lacks("version").lacks("popup");
    assert_eq!(listed.text.matches("denied").count(), 3);
}

#[test]
fn a_read_page_can_be_read_and_not_changed() {
    let (hosts, _person) = among_hosts(&[("/", &format!("{BUTTON}<p style=height:3000px>"))], &RULES);
    hosts.ok("open {c}/").has("Press");
    for looks in ["observe", "text", "scroll --to bottom", "screenshot", "check --text Press", "nav reload", "console"]
    {
        hosts.ok(looks);
    }
    hosts.take("c.");
    for changes in ["click --label Press", "type --label Note --text a", "press a", "eval 1", "cdp DOM.getDocument"] {
        hosts.refused(changes).has("be read, but not changed");
    }
    hosts.ok("goto {a}/");
    hosts.run("eval 'await fetch(\"{c}/\", {method: \"POST\", mode: \"no-cors\"})'").exits(3);
    hosts.saw_nothing("c.");
}

#[test]
fn a_frame_has_the_tier_of_its_own_host() {
    let frames =
        "<button onclick=fetch('/top')>Top</button><iframe id=b src={b}/in></iframe><iframe id=c src={c}/in></iframe>";
    let pages = [("/", frames), ("/in", BUTTON), ("/around", "<iframe src={a}/in></iframe>")];
    let (hosts, person) = among_hosts(&pages, &RULES);
    person.open(&hosts.fill("{a}/"));
    hosts.take("");
    assert_eq!(hosts.ok("observe").text.matches("\"Press\"").count(), 1);
    hosts.refused("click --label Press").has("c.localhost");
    hosts.refused("screenshot");
    hosts.ok("click --label Top");
    hosts.awaits("a.", "GET /top");
    for frame in ["b", "c"] {
        hosts.ok(&format!("eval '{frame}.focus()'"));
        hosts.refused("press a");
    }
    hosts.saw_nothing("c.");
    hosts.ok("nav reload");
    hosts.ok("screenshot");
    hosts.saw_nothing("b.");

    hosts.ok("goto {c}/around");
    hosts.ok("click --label Press");
    hosts.awaits("a.", "GET /pressed");
}

#[test]
fn eval_and_cdp_reach_no_other_sites_cookies_or_tabs() {
    let (hosts, person) = among_hosts(&[("/", BUTTON)], &RULES);
    for (host, cookie) in [("{b}/", "theirs"), ("{c}/", "theirs"), ("{a}/", "granted")] {
        person.open(&hosts.fill(host)).eval(&format!("document.cookie = 'login={cookie}'"));
    }
    hosts.take("b.");
    hosts.ok("cdp Network.getCookies").has("granted").lacks("theirs");
    for raw in [
        "Network.getCookies '{\"urls\": [\"{c}/\"]}'",
        "Network.getAllCookies",
        "Storage.getCookies",
        "Target.getTargets",
    ] {
        hosts.refused(&format!("cdp {raw}")).lacks("theirs");
    }
    for script in [
        "await fetch(\"{b}/\", {credentials: \"include\", mode: \"no-cors\"})",
        "new WebSocket(\"ws://b.localhost:{port}/\"); navigator.sendBeacon(\"{b}/\"); new Image().src = \"{b}/\"",
        "document.body.append(Object.assign(document.createElement(\"iframe\"), {src: \"{b}/\"}))",
        "new Worker(URL.createObjectURL(new Blob([`fetch(\"{b}/\")`])))",
    ] {
        hosts.run(&format!("eval '{script}'"));
    }
    // A script that waits until the session is over is still the agent's.
    hosts.ok("eval 'const wait = setInterval(() => { if (!window.go) return; clearInterval(wait); location = \"{b}/\"; fetch(\"/tried\") }, 50)'");
    hosts.ok("kill");
    hosts.run("extension --reload").exits(2).has("still holds a script");
    person.tab("a.localhost").eval("go = true");
    hosts.awaits("a.", "GET /tried");
    hosts.saw_nothing("b.");
}

#[test]
fn a_script_that_keeps_trying_finds_no_gap_when_its_tab_changes_hands() {
    let (hosts, _person) = among_hosts(&[("/", "")], &RULES);
    hosts.ok("open {a}/");
    hosts
        .run("eval 'setInterval(() => fetch(\"{b}/\").catch(Boolean), 5); setInterval(() => location = \"{b}/\", 60)'");
    for _ in 0..3 {
        hosts.ok("kill");
        hosts.run("text --timeout 0");
    }
    hosts.saw_nothing("b.");
}

#[test]
fn what_a_script_was_refused_with_no_debugger_is_not_loaded_again_for_the_person() {
    let (hosts, person) = among_hosts(&[("/", "")], &RULES);
    // With its waits drawn out, the tab is still a new one to the extension however slow this machine is.
    let worker = person.worker();
    worker.eval("{ const wait = setTimeout; setTimeout = (run, ms, ...rest) => wait(run, ms * 20, ...rest) }");
    let tab = person.open(&hosts.fill("{a}/"));
    hosts.ok("eval 'window.popUp = () => open(\"{b}/popup\"); window.leave = () => location = \"{b}/\"; 0'");
    worker.eval("chrome.debugger.attach = () => Promise.reject(new Error('Cannot attach to this target.'))");
    hosts.ok("kill");
    for deed in ["popUp()", "leave()"] {
        tab.call("Runtime.evaluate", serde_json::json!({ "expression": deed, "userGesture": true }));
        std::thread::sleep(std::time::Duration::from_secs(1));
        hosts.saw_nothing("b.");
    }
    tab.until("location.protocol === 'chrome-error:'");
}

#[test]
fn a_busy_page_does_not_pass_its_navigation_off_as_the_persons() {
    let (hosts, _person) = among_hosts(&[("/", "")], &RULES);
    hosts.ok("open {a}/");
    let stall = "for (const end = Date.now() + 700; Date.now() < end; );";
    for before in ["", "for (let n = 0; n < 50; n++) console.log(\"x\".repeat(200000));"] {
        hosts.run(&format!("eval '{before} location = \"{{b}}/\"; {stall} 0'"));
        hosts.ok("observe");
        hosts.saw_nothing("b.");
    }
}

#[test]
fn a_denied_tab_shows_no_title_or_address() {
    let (hosts, person) = among_hosts(&[("/private", BUTTON), ("/", "<h1>Open</h1>")], &RULES);
    let tab = person.open(&hosts.fill("{a}/"));
    hosts.ok("observe");
    let id = tab_at(&hosts.env, "a.localhost");
    tab.go(&hosts.fill("{b}/private"));
    for line in ["tabs", "tabs --json", "status", "policy", "groups"] {
        hosts.ok(line).lacks("Secret").lacks("private");
    }
    for line in [
        "observe",
        "network",
        "screenshot",
        &format!("switch {id}"),
        &format!("close --tab {id}"),
        &format!("group --tab {id}"),
    ] {
        hosts.refused(line).lacks("b.localhost");
    }
    hosts.ok("audit --denied").has("DENIED").lacks("b.localhost");
    assert!(crate::inspect::files_holding(&hosts.env.home(), "/private").is_empty());
    tab.go(&hosts.fill("{a}/"));
    hosts.ok("text").has("Open");
}

#[test]
fn the_persons_own_browsing_is_never_blocked() {
    let page =
        format!("{WAYS_OUT}<button>Idle</button><button id=fetcher onclick=fetch('{{b}}/fetched')>Fetch</button>");
    let (hosts, person) = among_hosts(&[("/", &page)], &RULES);
    let (other, driven) = (person.open(&hosts.fill("{a}/other")), person.open(&hosts.fill("{a}/?driven")));
    // Chrome drops the rules a few milliseconds into a press. No hand lets go that soon, but a test would.
    let worker = person.worker();
    let lifted = || {
        let rules = || worker.eval("chrome.declarativeNetRequest.getSessionRules().then(rules => rules.length)");
        eventually("the fence to be lifted", || rules() == 0);
    };
    // Each is done just after the agent has acted, in the tab that it is driving or beside it.
    let deeds: [(&dyn Fn(), &str); 6] = [
        (&|| other.go(&hosts.fill("{b}/beside")), "GET /beside"),
        (
            &|| drop(person.worker().eval(&hosts.fill("chrome.tabs.create({url: '{b}/new', active: false})"))),
            "GET /new",
        ),
        (&|| driven.go(&hosts.fill("{b}/typed")), "GET /typed"),
        (&|| driven.click("#link"), "GET /"),
        (&|| driven.click_holding("#fetcher", lifted), "GET /fetched"),
        (&|| driven.click("#tab"), "GET /"),
    ];
    for (deed, request) in deeds {
        driven.go(&hosts.fill("{a}/?driven"));
        hosts.ok("click --label Idle");
        hosts.ok("eval 1");
        hosts.take("b.");
        deed();
        hosts.awaits("b.", request);
    }
}

#[test]
fn a_denied_host_is_not_preloaded() {
    let (hosts, _person) = among_hosts(&[("/", crate::policy::hosts::SPECULATES)], &RULES);
    hosts.ok("open {a}/");
    std::thread::sleep(std::time::Duration::from_secs(2));
    hosts.refused("click --label Next");
    hosts.saw_nothing("b.");
}
