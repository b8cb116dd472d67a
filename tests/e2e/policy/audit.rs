use serde_json::json;

use super::hosts::Hosts;
use crate::inspect::column;
use crate::support::{Ran, eventually};

const FORM: &str = "<input aria-label=Note maxlength=9><input type=password aria-label=Password>
    <button onclick=\"setTimeout(() => fetch('{b}/late?code=hush'), 1500)\">Later</button>";

#[test]
fn the_audit_lists_actions_and_refusals_with_nothing_that_was_typed() {
    let hosts = Hosts::open(&[("/", FORM)]);
    hosts.ok("goto '/reset/Hush4Token9/done?code=hush#hush'");
    hosts.ok("goto /");
    hosts.ok("fill --label Password --text hush-hush");
    hosts.run("fill --label Note --text hush-is-too-long").exits(3);
    hosts.ok("press h");
    hosts.ok("eval '\"hush\"'");
    hosts.ok("policy deny b.localhost");
    hosts.refused("goto '{b}/in?code=hush'");
    hosts.ok("click --label Later");
    eventually("the page's own request to be listed", || hosts.ok("audit --denied").text.contains("request"));
    hosts.ok("policy readonly a.localhost");
    hosts.refused("fill --label Password --text hush-again");

    for line in ["audit", "--json audit"] {
        hosts.ok(line).has("/reset/…/done").lacks("ush").lacks("SECRET").lacks("chars").lacks("press h");
    }
    let all = hosts.env.json("audit")["entries"].clone();
    let methods = "goto goto goto fill fill press eval policy goto click request policy fill";
    assert_eq!(column(&all, "method").join(" "), methods);
    assert_eq!(column(&all, "outcome").join(" "), "ok ok ok ok error ok ok ok denied ok denied ok denied");

    let last = hosts.env.json("audit --denied --last 1");
    let entry = &last["entries"][0];
    let expected = json!({
        "ref": entry["ref"], "t": entry["t"], "session": "default", "browser": null, "method": "fill",
        "what": "fill textbox \"Password\"", "host": "a.localhost", "tab": 1, "outcome": "denied",
        "reason": "the site policy lets a.localhost be read, but not changed", "by": "orchestrator",
    });
    assert_eq!(last, json!({ "entries": [expected], "more": true }));

    hosts.ok("log rebuild");
    assert_eq!(hosts.env.json("audit")["entries"], all);
    hosts.ok("stop");
    hosts.ok("runs delete last");
    hosts.ok("audit --last 5").has("nothing");
}

#[test]
fn the_audit_is_of_today_unless_a_count_is_given() {
    let hosts = Hosts::open(&[]);
    // In this zone midnight is a moment away, and then the first action was yesterday's.
    let turn = jiff::Timestamp::now().as_second() + 2;
    let behind = turn.rem_euclid(86_400);
    let zone = format!("XXX{}:{:02}:{:02}", behind / 3600, behind / 60 % 60, behind % 60);
    eventually("midnight", || jiff::Timestamp::now().as_second() >= turn);
    hosts.ok("goto /today");
    let audit = |flags: &str| Ran::of(hosts.env.command(&format!("--json audit {flags}")).env("TZ", &zone)).json();
    assert_eq!(column(&audit("")["entries"], "what"), [hosts.fill("goto {a}/today")]);
    assert_eq!(column(&audit("--last 9")["entries"], "method"), ["goto", "goto"]);
}
