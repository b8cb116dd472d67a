use proptest::prelude::*;
use serde_json::Value;

use super::*;

fn vectors(section: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../../tests/fixtures/policy-vectors.json")).unwrap();
    all[section].as_array().filter(|cases| !cases.is_empty()).unwrap().clone()
}

fn assert_tiers(policy: &Policy, case: &Value) {
    for (url, tier) in case["tiers"].as_object().unwrap() {
        assert_eq!(policy.tier_of(url).to_string(), *tier, "{url} in {}", case["name"]);
    }
}

#[test]
fn patterns_have_one_spelling() {
    for case in vectors("patterns") {
        let parsed = case["text"].as_str().unwrap().parse::<Pattern>().ok().map(String::from);
        assert_eq!(parsed.as_deref(), case["pattern"].as_str(), "{}", case["text"]);
    }
}

#[test]
fn each_address_gets_its_tier_in_a_persons_browser() {
    for case in vectors("policies") {
        assert_tiers(&Policy::personal(&case["policy"]), &case);
    }
}

#[test]
fn tightening_reaches_the_rules_beneath() {
    for case in vectors("tightenings") {
        let mut policy = Policy::personal(&case["policy"]);
        let rule = Rule::deserialize(&case["tighten"]).unwrap();
        policy.tighten(&rule.pattern, rule.tier);
        assert_tiers(&policy, &case);
    }
}

#[test]
fn a_launched_browser_closes_its_own_pages_only_once_there_is_a_rule() {
    let mut policy = Policy::default();
    assert_eq!(policy.tier_of("chrome://history"), Tier::Full);
    policy.tighten(&"bank.test".parse().unwrap(), Tier::Read);
    assert_eq!(policy.tier_of("chrome://history"), Tier::Deny);
    assert_eq!(policy.tier_of("file:///tmp/page.html"), Tier::Full);
}

#[test]
fn a_cookie_is_shared_only_if_every_host_that_gets_it_is_full() {
    let mut policy = Policy::default();
    policy.tighten(&"pay.shop.test".parse().unwrap(), Tier::Read);
    let domains = ["shop.test", ".www.shop.test", ".shop.test", "pay.shop.test", ""];
    assert_eq!(domains.map(|domain| policy.shares_cookie(domain)), [true, true, false, false, false]);
}

#[test]
fn a_read_host_takes_writes_only_from_the_scripts_of_read_pages() {
    let mut policy = Policy::default();
    policy.tighten(&"*.bank.test".parse().unwrap(), Tier::Read);
    let takes =
        |method, is_form, sender| policy.admit_request(method, "https://api.bank.test/", is_form, sender).is_ok();
    assert!(takes("GET", true, "https://shop.test") && takes("POST", false, "https://bank.test"));
    assert!(!takes("POST", true, "https://bank.test"));
    assert!(!takes("DELETE", false, "https://shop.test") && !takes("POST", false, "null"));
}

#[test]
fn an_address_that_is_nested_without_end_has_no_host() {
    assert_eq!(host_of("view-source:blob:https://a.test/1").as_deref(), Some("a.test"));
    assert_eq!(host_of(&format!("{}https://a.test/", "blob:".repeat(50_000))), None);
}

/// Few enough names that patterns often nest.
fn host() -> impl Strategy<Value = String> {
    "([ab]\\.){0,3}(test|localhost)"
}

fn tier() -> impl Strategy<Value = Tier> {
    prop::sample::select(vec![Tier::Deny, Tier::Read, Tier::Full])
}

fn rule() -> impl Strategy<Value = Rule> {
    (host(), any::<bool>(), tier())
        .prop_map(|(host, is_wildcard, tier)| Rule { pattern: Pattern { host, is_wildcard }, tier })
}

fn policy() -> impl Strategy<Value = Policy> {
    (prop::option::of(tier()), prop::collection::vec(rule(), 0..8)).prop_map(|(default, rules)| Policy {
        default,
        rules,
        personal: false,
    })
}

proptest! {
    #[test]
    fn tightening_holds_every_covered_host_and_loosens_none(
        before in policy(), rule in rule(), hosts in prop::collection::vec(host(), 30),
    ) {
        let mut after = before.clone();
        after.tighten(&rule.pattern, rule.tier);
        for host in hosts {
            let url = format!("https://{host}/");
            let limit = if rule.pattern.covers_host(&host) { rule.tier } else { Tier::Full };
            prop_assert_eq!(after.tier_of(&url), before.tier_of(&url).min(limit), "{}", host);
        }
    }

    #[test]
    fn neither_of_two_policies_loosens_the_other(
        one in policy(), other in policy(), hosts in prop::collection::vec(host(), 30),
    ) {
        let both = one.and(&other);
        for url in hosts.iter().map(|host| format!("https://{host}/")) {
            let tighter = one.tier_of(&url).min(other.tier_of(&url));
            prop_assert!(both.tier_of(&url) <= tighter, "{}", url);
            prop_assert!(both.tier_of(&url) == tighter || one.default.is_none() || other.default.is_none(), "{}", url);
        }
    }
}
