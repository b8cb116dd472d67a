//! A person's own Chromium, with the extension loaded. Grants are made by clicking in its popup.

mod connection;
mod direct;
mod fence;
#[allow(clippy::duplicate_mod, reason = "the one suite runs over both transports")]
#[path = "../hard_pages.rs"]
mod hard_pages;
mod popup;
mod tabs;

use crate::policy::hosts::Hosts;
use crate::support::{Env, Person};

/// The hard pages, here, are opened in a person's browser.
const IN_PERSONS_BROWSER: bool = true;

/// The person comes last, so that their browser closes before its folder goes.
fn at_their_browser() -> (Env, Person) {
    let env = Env::new();
    let person = Person::at(&env, "profile");
    (env, person)
}

/// Their browser, with these pages under every name and these rules set in the popup.
fn among_hosts(pages: &[(&str, &str)], rules: &[(&str, &str)]) -> (Hosts, Person) {
    let hosts = Hosts::serving(pages);
    let person = Person::at(&hosts.env, "profile");
    person.sets(rules);
    (hosts, person)
}

/// The id that `tabs` gives the tab with this in its address.
#[track_caller]
fn tab_at(env: &Env, part: &str) -> u64 {
    let listed = env.json("tabs");
    let found = listed["tabs"].as_array().unwrap().iter().find(|tab| tab["url"].as_str().unwrap().contains(part));
    found.unwrap_or_else(|| panic!("no tab is at {part} in {listed}"))["id"].as_u64().unwrap()
}
