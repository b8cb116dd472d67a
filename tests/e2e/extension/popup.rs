//! Where access is granted, and what holds until it is.

use serde_json::{Value, json};

use super::fence::BUTTON;
use super::{among_hosts, at_their_browser};

#[test]
fn a_site_is_closed_until_the_popup_grants_it_and_the_shell_can_only_tighten() {
    let (hosts, person) = among_hosts(&[("/", BUTTON)], &[]);
    hosts.ok("policy").has("loopback is full");
    hosts.refused("open http://shop.test:{port}/");
    hosts.run("policy allow shop.test").exits(2).has("popup");
    hosts.ok("policy readonly other.test").has("deny other.test");
    hosts.saw_nothing("shop");

    person.open(&hosts.fill("http://shop.test:{port}/"));
    let popup = person.popup();
    popup.until("host.textContent === 'shop.test' && link.textContent === 'Connected as b1'");
    popup.click("#here [value=full]");
    popup.until("document.querySelector('#here [value=full]').ariaPressed === 'true'");
    hosts.ok("switch shop.test");
    hosts.ok("click --label Press");
    hosts.awaits("shop", "GET /pressed");

    hosts.ok("policy readonly '*.test' --browser b1").has("read shop.test").has("deny *.test");
    popup.until("document.querySelector('#here [value=read]').ariaPressed === 'true'");
    hosts.take("shop");
    hosts.refused("click --label Press");
    // It is the browser that keeps it.
    drop(person);
    hosts.ok("kill");
    let person = crate::support::Person::at(&hosts.env, "profile");
    hosts.ok("policy").has("read shop.test");
    hosts.saw_nothing("shop");

    let popup = person.popup();
    popup.click("[aria-label='Remove shop.test']");
    popup.until("!rules.textContent.includes('shop.test')");
    hosts.refused("open http://shop.test:{port}/");
}

#[test]
fn a_granted_page_gets_its_assets_from_a_host_with_no_rule_but_not_as_the_person() {
    let page = "<script src=http://cdn.shop.test:{port}/app.js></script><script>fetch('http://api.shop.test:{port}/')</script>";
    let (hosts, person) = among_hosts(&[("/", page), ("/app.js", "document.write('Drawn')")], &[("shop.test", "full")]);
    let site = &hosts.env.site;
    let cdn = site.url("/cookie").replace("127.0.0.1", "cdn.shop.test");
    person.open(&cdn).eval("document.cookie = 'login=theirs'");
    hosts.ok("open http://shop.test:{port}/").has("Drawn").has("blocked requests to api.shop.test");
    hosts.saw_nothing("api");
    site.hits();
    hosts.ok(&format!("eval 'new Image().src = \"{cdn}\"'"));
    site.saw(&["none"]);
    person.open(&cdn);
    site.saw(&["login=theirs"]);
}

#[test]
fn an_unreadable_policy_refuses_all_until_the_person_starts_afresh() {
    let (hosts, person) = among_hosts(&[("/", BUTTON)], &[]);
    hosts.ok("open {a}/");
    let popup = person.popup();
    popup.eval("chrome.storage.local.set({ policy: { default: 'full', rules: [{ pattern: 'a', tier: 'most' }] } })");
    popup.until("!unreadable.hidden");
    hosts.take("a.");
    hosts.refused("click --label Press").has("unreadable");
    hosts.refused("open {a}/");
    hosts.saw_nothing("a.");
    popup.close();
    person.sets(&[("*", "full")]);
    hosts.ok("open {a}/");
}

#[test]
fn the_extension_matches_hosts_as_core_does() {
    let (_env, person) = at_their_browser();
    let text = std::fs::read_to_string(crate::support::in_repo("tests/fixtures/policy-vectors.json")).unwrap();
    let (vectors, popup): (Value, _) = (serde_json::from_str(&text).unwrap(), person.popup());
    let answer = |call: String| popup.eval(&format!("import('../policy/match.js').then(it => {call})"));
    let cases = |name: &str| vectors[name].as_array().unwrap().iter();
    for case in cases("patterns") {
        assert_eq!(answer(format!("[it.parsePattern({})]", case["text"])), json!([case["pattern"]]), "{case}");
    }
    for case in cases("policies").chain(cases("tightenings")) {
        let mut policy = format!("it.readPolicy({}) ?? {{default: 'deny', rules: []}}", case["policy"]);
        if let Some(rule) = case.get("tighten") {
            policy = format!("it.tighten({policy}, {rule})");
        }
        for (url, tier) in case["tiers"].as_object().unwrap() {
            assert_eq!(answer(format!("it.tierOf({policy}, {})", json!(url))), *tier, "{url} in {}", case["name"]);
        }
    }
}
