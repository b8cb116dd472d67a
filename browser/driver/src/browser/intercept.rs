//! Answering paused requests: mocked routes, and credentials that go to one origin only.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::{Deserialize, Serialize};

use super::WindowOptions;
use super::state::{Tab, WindowState};
use crate::cdp::fetch::{self, AuthChallengeResponseResponse, HeaderEntry};
use crate::cdp::network::ErrorReason;
use crate::wire::{Reply, Wire};

/// A made-up answer to every request whose URL fits a pattern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// Text that the URL contains, in which `*` stands for anything.
    pub pattern: String,
    /// `None` fails the request.
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Route {
    pub fn fits(pattern: &str, url: &str) -> bool {
        pattern.split('*').try_fold(url, |rest, part| rest.split_once(part).map(|(_, after)| after)).is_some()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Paused {
    pub request_id: String,
    pub request: Request,
    pub frame_id: String,
    resource_type: String,
    auth_challenge: Challenge,
}

impl Paused {
    /// It is a tab's or a frame's next page.
    pub fn is_document(&self) -> bool {
        self.resource_type == "Document"
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Challenge {
    source: String,
}

/// Pausing costs every request a round trip, so it is done only for a reason.
pub fn is_needed(window: &WindowState, tab: &Tab) -> bool {
    let options = &window.options;
    tab.blocks_requests()
        || !window.routes.is_empty()
        || !options.headers.is_empty()
        || options.basic_auth.is_some()
        || options.proxy_auth.is_some()
}

pub fn enable(wire: &Wire, session: &str) -> Reply {
    wire.send(session, &fetch::EnableParams { patterns: None, handle_auth_requests: Some(true) })
}

pub fn serve_blank(wire: &Wire, session: &str, paused: Paused) {
    let response_headers = Some(vec![HeaderEntry::new("Content-Type", "text/html")]);
    let empty = fetch::FulfillRequestParams::new(paused.request_id, 200);
    wire.send(session, &fetch::FulfillRequestParams { response_headers, body: Some(String::new().into()), ..empty });
}

pub fn answer_challenge(wire: &Wire, session: &str, window: &WindowState, paused: Paused) {
    // Basic auth went out with the request, so a server's challenge means that it was wrong.
    let credentials = window.options.proxy_auth.clone().filter(|_| paused.auth_challenge.source == "Proxy");
    let response = match credentials {
        Some(_) => AuthChallengeResponseResponse::ProvideCredentials,
        None => AuthChallengeResponseResponse::CancelAuth,
    };
    let (username, password) = credentials.unzip();
    let response = fetch::AuthChallengeResponse { response, username, password };
    wire.send(session, &fetch::ContinueWithAuthParams::new(paused.request_id, response));
}

pub fn answer(wire: &Wire, session: &str, window: &WindowState, paused: Paused, may_mock: bool) {
    let Paused { request_id: id, request, .. } = paused;
    match window.routes.iter().rev().find(|route| may_mock && Route::fits(&route.pattern, &request.url)) {
        Some(route @ Route { status: Some(status), .. }) => wire.send(session, &mock(id, &request, route, *status)),
        Some(_) => wire.send(session, &fetch::FailRequestParams::new(id, ErrorReason::Failed)),
        None => {
            let headers = with_credentials(request, &window.options);
            wire.send(session, &fetch::ContinueRequestParams { headers, ..fetch::ContinueRequestParams::new(id) })
        }
    };
}

/// A mock of another origin's API is no use if the page may not call it, so all that the page asks for is allowed.
fn mock(id: String, request: &Request, route: &Route, status: u16) -> fetch::FulfillRequestParams {
    let asked = |name| request.headers.get(name).map(String::as_str);
    let (origin, method) = (asked("Origin"), asked("Access-Control-Request-Method"));
    let permissions = [
        ("Origin", origin),
        ("Credentials", origin.and(Some("true"))),
        ("Methods", method),
        ("Headers", asked("Access-Control-Request-Headers")),
    ];
    let allow = |(what, value): (&str, Option<&str>)| Some((format!("Access-Control-Allow-{what}"), value?.to_owned()));
    let response_headers = Some(overridden(permissions.into_iter().filter_map(allow), &route.headers));
    // The browser asks leave first, and sends the request itself only if that succeeds.
    let (status, body) = if method.is_some() { (204, &[][..]) } else { (status, &route.body[..]) };
    let body = Some(BASE64_STANDARD.encode(body).into());
    fetch::FulfillRequestParams { response_headers, body, ..fetch::FulfillRequestParams::new(id, status) }
}

/// `None` leaves the request's headers as they are.
fn with_credentials(request: Request, options: &WindowOptions) -> Option<Vec<HeaderEntry>> {
    let is_trusted =
        url::Url::parse(&request.url).is_ok_and(|url| url.origin().ascii_serialization() == options.origin);
    let has_own_login = request.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
    let basic = options.basic_auth.as_ref().filter(|_| !has_own_login).map(|(user, password)| {
        ("Authorization".to_owned(), format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
    });
    let added: Vec<_> = options.headers.iter().cloned().chain(basic).collect();
    (is_trusted && !added.is_empty()).then(|| overridden(request.headers.into_iter(), &added))
}

fn overridden(headers: impl Iterator<Item = (String, String)>, by: &[(String, String)]) -> Vec<HeaderEntry> {
    let kept = headers.filter(|(name, _)| by.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name)));
    kept.chain(by.iter().cloned()).map(|(name, value)| HeaderEntry::new(name, value)).collect()
}
