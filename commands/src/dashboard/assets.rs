//! The front end, which is served as it was written, and the report that holds it in one file.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::json;

use super::runs::Viewed;

pub const PAGE: &str = include_str!("../../dashboard/index.html");
const REPORT: &str = include_str!("../../dashboard/report.html");

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../dashboard/", $name)))),*] };
}

/// What shows one run. In a report these modules become one, in this order, so no two may declare the same name.
const VIEWER: &[(&str, &str)] = files![
    "base.css",
    "icons.css",
    "run.css",
    "dom.js",
    "format.js",
    "speech.js",
    "story.js",
    "strip.js",
    "stage.js",
    "moment.js",
    "plan.js",
    "viewer.js",
    "report.js"
];
const REST: &[(&str, &str)] = files![
    "icon.svg",
    "lists.css",
    "memory.css",
    "deck.css",
    "api.js",
    "app.js",
    "runs.js",
    "tables.js",
    "run.js",
    "live.js",
    "deck.js",
    "memory.js",
    "card.js",
    "audit.js"
];

/// Its media type and text.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let (_, text) = VIEWER.iter().chain(REST).find(|(each, _)| *each == name)?;
    let kind = match name.rsplit('.').next()? {
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    Some((kind, text))
}

/// A page that needs nothing else. `frames` has each blob's JPEG in base64.
pub fn report(viewed: &Viewed, frames: &BTreeMap<&str, String>) -> String {
    let all =
        |ending| VIEWER.iter().filter(|(name, _)| name.ends_with(ending)).map(|(_, text)| *text).collect::<String>();
    let script = Regex::new(r"(?m)^import [^;]*;$").expect("a valid pattern").replace_all(&all(".js"), "").into_owned();
    // With no `<` in it, nothing that a page or a plan said can end its element.
    let data = json!({ "viewed": viewed, "frames": frames }).to_string().replace('<', "\\u003c");
    let page = REPORT.replace("{nonce}", &super::random_token());
    page.replace("{style}", &all(".css")).replace("{script}", &script).replace("{data}", &data)
}
