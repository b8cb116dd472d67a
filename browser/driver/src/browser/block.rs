//! Stopping the requests that the site policy forbids, before they leave the browser.

use reverie_core::policy::{Denial, Policy, Rule, Tier};
use serde_json::json;

use super::intercept::{self, Paused};
use super::state::{State, Tab, WindowState};
use crate::cdp::network::{ErrorReason, ResourceType};
use crate::cdp::{fetch, target};
use crate::wire::{ROOT, Reply, Wire};

/// A page that tries host after host must not fill the memory, or the log.
const MAX_UNRECORDED: usize = 64;

/// Something that the policy stopped, and that has yet to be recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocked {
    pub kind: BlockedKind,
    /// `None` for a worker that belongs to no one tab.
    pub tab: Option<u32>,
    pub denial: Denial,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockedKind {
    /// The action that is under way.
    Action,
    /// A tab's next page.
    Load,
    /// A frame, or anything else that a page asked for.
    Request,
}

impl WindowState {
    pub fn note_blocked(&mut self, kind: BlockedKind, tab: Option<u32>, denial: Denial) {
        let blocked = Blocked { kind, tab, denial };
        let has_room = kind == BlockedKind::Action
            || self.blocked.iter().filter(|earlier| earlier.kind == kind).count() < MAX_UNRECORDED;
        if has_room && !self.blocked.contains(&blocked) {
            self.blocked.push(blocked);
        }
    }
}

impl Tab {
    pub fn blocks_requests(&self) -> bool {
        !self.sites.is_left_alone && !self.sites.policy.is_open()
    }
}

/// Whether workers and WebSockets are watched too. In a person's browser they are not the agent's alone.
pub fn reaches_workers(policy: &Policy) -> bool {
    !policy.is_open() && !policy.personal
}

/// Fails a tab's paused request, or passes it on to the routes.
pub fn answer(wire: &Wire, session: &str, window: &mut WindowState, (target, tab): (&str, &Tab), paused: Paused) {
    let policy = &tab.sites.policy;
    if policy.is_open() {
        return intercept::answer(wire, session, window, paused, true);
    }
    let frame_site = tab.site_of(&paused.frame_id);
    let Some(denial) = judge(policy, &paused, &frame_site).filter(|_| tab.blocks_requests()) else {
        // A made-up page or script would run as the site that it is served to.
        let is_full = |url: &str| policy.tier_of(url) == Tier::Full;
        let may_mock = is_full(&paused.request.url) && (paused.is_document() || is_full(&frame_site));
        return intercept::answer(wire, session, window, paused, may_mock);
    };
    stop(wire, session, window, (target, tab), paused, denial);
}

/// A tab that the browser opens itself, as for a middle click, asks for its page before it can be set up.
/// So pages are paused for the whole browser too.
pub fn pause_every_page() -> fetch::EnableParams {
    let pages = fetch::RequestPattern { resource_type: Some(ResourceType::Document), ..Default::default() };
    fetch::EnableParams { patterns: Some(vec![pages]), handle_auth_requests: None }
}

/// Frames, and tabs that are not ours, are let through.
pub fn answer_page(wire: &Wire, state: &mut State, paused: Paused) {
    if let Some((target, tab)) = state.tabs.get_key_value(&paused.frame_id).filter(|(_, tab)| tab.blocks_requests())
        && let Some(window) = state.windows.get_mut(&tab.window)
        && let Some(denial) = judge(&tab.sites.policy, &paused, "")
    {
        return stop(wire, ROOT, window, (target, tab), paused, denial);
    }
    wire.send(ROOT, &fetch::ContinueRequestParams::new(paused.request_id));
}

fn stop(
    wire: &Wire,
    session: &str,
    window: &mut WindowState,
    (target, tab): (&str, &Tab),
    paused: Paused,
    denial: Denial,
) {
    let is_page = paused.is_document() && paused.frame_id == target;
    window.note_blocked(if is_page { BlockedKind::Load } else { BlockedKind::Request }, Some(tab.number), denial);
    fail(wire, session, paused);
    // It was opened for that page alone. One that reverie opened begins at `about:blank`.
    if is_page && (tab.url.is_empty() || (tab.opener.is_some() && tab.url == "about:blank")) {
        wire.send(ROOT, &target::CloseTargetParams::new(target.to_owned()));
    }
}

pub fn answer_worker(wire: &Wire, session: &str, window: &mut WindowState, site: &str, paused: Paused) {
    match judge(&window.policy, &paused, site) {
        Some(denial) => {
            window.note_blocked(BlockedKind::Request, None, denial);
            fail(wire, session, paused);
        }
        None => drop(wire.send(session, &fetch::ContinueRequestParams::new(paused.request_id))),
    }
}

fn judge(policy: &Policy, paused: &Paused, asker: &str) -> Option<Denial> {
    let request = &paused.request;
    // The browser's own viewers, as for a PDF, load their parts from addresses that no page can use.
    if !request.url.starts_with("http") && !request.url.starts_with("file:") {
        return None;
    }
    // The header holds even for a request that outlives its page.
    let sender = request.headers.get("Origin").map_or(asker, String::as_str);
    policy.admit_request(&request.method, &request.url, paused.is_document(), sender).err()
}

fn fail(wire: &Wire, session: &str, paused: Paused) {
    // An aborted navigation leaves the page as it was, where any other failure puts an error page in its place.
    let reason = if paused.is_document() { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
    wire.send(session, &fetch::FailRequestParams::new(paused.request_id, reason));
}

/// A WebSocket is never paused, but the browser can be told that some hosts are offline to it.
pub fn cut_sockets(wire: &Wire, session: &str, policy: &Policy) -> Reply {
    let condition = |(pattern, is_denied): (String, bool)| json!({ "urlPattern": pattern, "offline": is_denied, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
    let conditions: Vec<_> = url_patterns(policy, "ws").map(condition).collect();
    wire.send_raw(session, "Network.emulateNetworkConditionsByRule", &json!({ "matchedNetworkConditions": conditions }))
}

/// For a worker whose requests can no longer be paused. It refuses them itself, and so they go unrecorded.
pub fn forbid_requests(wire: &Wire, session: &str, policy: &Policy) -> Reply {
    let rule = |(pattern, is_denied): (String, bool)| json!({ "urlPattern": pattern, "block": is_denied });
    let rules: Vec<_> = url_patterns(policy, "http").map(rule).collect();
    wire.send_raw(session, "Network.setBlockedURLs", &json!({ "urlPatterns": rules }))
}

/// The policy in the browser's own pattern syntax, each with whether it is denied. The first that fits decides.
fn url_patterns<'a>(policy: &'a Policy, scheme: &'a str) -> impl Iterator<Item = (String, bool)> + 'a {
    let of_rule = |rule: &Rule| {
        let hosts = rule.pattern.to_string().replace("*.", "{*.}?").replace(':', "\\:");
        let trailing_dots = if hosts.starts_with('[') { "" } else { "{.}*" };
        (hosts + trailing_dots, rule.tier)
    };
    let rest = ("*".to_owned(), policy.default.unwrap_or(Tier::Deny));
    let all = policy.by_precedence().into_iter().map(of_rule).chain([rest]);
    all.map(move |(hosts, tier)| (format!("{scheme}{{s}}?://{hosts}:*/*"), tier == Tier::Deny))
}
