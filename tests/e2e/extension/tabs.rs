//! Working among a person's tabs.

use super::{at_their_browser, tab_at};

const FORM: &str = "<label>Name <input id=n></label><button onclick=\"hit(n.value + document.cookie); this.after('Saved')\">Save</button>\
    <a href=/help target=_blank>Help</a>";

#[test]
fn a_tab_of_the_persons_is_closed_only_by_name() {
    let (env, person) = at_their_browser();
    let [theirs, own, spare] = ["/theirs", "/own", "/spare"].map(|path| env.site.page(path, "<h1>Page</h1>"));
    person.open(&theirs);
    env.ok("observe").has("/theirs");
    let id = tab_at(&env, "/theirs");
    env.run("close").exits(2).has(&format!("reverie close --tab {id}"));
    env.run("tab close").exits(2);
    env.ok(&format!("open {spare} --background")).has("tab 1");
    env.ok(&format!("open {own}")).has("tab 2");
    env.ok("tidy-tabs").has("closed 1 tab");
    env.ok("close");
    // Nothing stands in for the tab that was closed.
    env.run("press Enter").exits(2).has("has been closed");
    env.ok("switch theirs");
    env.ok("stop");
    env.ok("kill");
    assert!(person.urls().contains(&theirs) && !person.urls().contains(&own) && !person.urls().contains(&spare));
    env.ok(&format!("close --tab {id}"));
    assert_eq!(person.urls(), ["about:blank"]);
}

#[test]
fn tabs_are_grouped_and_ungrouped() {
    let (env, person) = at_their_browser();
    person.open(&env.site.page("/theirs", ""));
    env.ok(&format!("open {}", env.site.page("/own", "")));
    let theirs = tab_at(&env, "/theirs");
    env.ok("groups").has("no tab groups");
    let id = env.json("group --tab 1 --title Research --color Blue")["id"].take();
    env.ok(&format!("group --group g{id} --tab {theirs}")).has("\"Research\" blue, 2 tabs");
    env.ok("tabs").has(&format!(" g{id}"));
    env.run(&format!("group --group {id}")).exits(2).has("nothing");
    env.run("group --group 1 --title X").exits(2).has("there is no group 1");
    env.run("group --tab 99").exits(2).has("there is no tab 99");
    env.ok(&format!("group --group {id} --title Done --collapse"));
    env.ok("groups").has(&format!("b1 group {id} \"Done\" blue, 2 tabs, collapsed"));
    env.ok("ungroup --tab 1").has("1 tab");
    env.ok(&format!("ungroup --group {id}")).has("1 tab");
    assert_eq!(env.json("groups")["groups"], serde_json::json!([]));
    assert_eq!(person.urls().len(), 3);
}

#[test]
fn a_flow_in_a_logged_in_tab_is_recorded_and_replayed_in_a_tab_of_its_own() {
    let (env, person) = at_their_browser();
    env.site.page("/help", "<button onclick=\"hit('helped')\">Thanks</button>");
    let tab = person.open(&env.site.page("/", FORM));
    tab.eval("document.cookie = 'login=yes'");
    env.ok("do 'Fill \"Name\" with \"Ada\" and click \"Save\"'");
    env.ok("check --text Saved");
    env.ok("click --label Help").has("new tab 1");
    env.ok("switch 1");
    env.ok("click --label Thanks");
    env.ok("stop");
    env.site.saw(&["Adalogin=yes", "helped"]);

    let (run, open) = (env.json("runs list")["runs"][0]["id"].as_str().unwrap().to_owned(), person.urls().len());
    env.ok(&format!("replay {run} --browser b1 --set Ada=Grace"));
    env.site.saw(&["Gracelogin=yes", "helped"]);
    assert_eq!((person.urls().len(), tab.eval("n.value")), (open, "Ada".into()));
    env.ok(&format!("replay {run}"));
    env.site.saw(&["Ada", "helped"]);
}

#[test]
fn every_other_page_command_works_or_says_why_not() {
    let (env, person) = at_their_browser();
    let page = "<title>Desk</title><textarea aria-label=Notes></textarea><p draggable=true id=a>Card</p>\
        <p id=b ondragover='return false' ondrop=\"hit('dropped')\">Bin</p><script>console.log('ready')</script>";
    env.ok(&format!("start --browser b1 --url {}", env.site.page("/", page)));
    env.ok("type --label Notes --text ab");
    env.ok("press Backspace");
    env.ok("check --field Notes --value a");
    env.ok("drag '#a' '#b'");
    env.site.saw(&["dropped"]);
    env.ok("text").has("Card");
    env.ok("console").has("ready");
    env.ok("network").has("/t/hit.js");
    env.ok("screenshot --full --out page.png");
    assert!(std::fs::read(env.project.join("page.png")).unwrap().starts_with(b"\x89PNG"));
    env.ok("resize --width 500 --height 400");
    env.ok("eval innerWidth").has("500");
    env.ok("cdp Page.getLayoutMetrics").has("cssContentSize");

    env.ok("eval 'await new Promise(done => new Worker(URL.createObjectURL(new Blob([`postMessage(41 + 1)`]))).onmessage = event => done(event.data))'").has("42");

    // More than Chrome takes from a host in one message.
    env.write("big.txt", "é\"".repeat(600_000));
    env.ok("route /big --file big.txt");
    env.ok("eval '(await (await fetch(\"/big\")).text()).length'").has("1200000");
    env.ok(&format!("goto {}", env.site.page("/next", "<button onclick=\"hit('next')\">Next</button>")));
    env.ok("back").has("Notes");
    env.ok("nav forward");
    env.ok("click --label Next");
    env.site.saw(&["next"]);
    env.ok("nav reload").has("Next");

    env.run("open /next --isolated").exits(2).has("cookies of its own");
    env.run("state save login.json").exits(2).has("stay in it");
    env.ok("stop");
    env.run("start --browser b1 --url about:blank --download-dir saved").exits(2).has("--download-dir cannot apply");
    env.run("start --browser b1 --url about:blank --insecure").exits(2).has("--insecure cannot apply");
    assert_eq!(person.urls().len(), 2);
    env.ok("observe").has("Next");
}
