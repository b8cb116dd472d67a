//! Answering paused requests: mocked routes, and credentials that go to one origin only.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::{Deserialize, Serialize};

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
    let (Paused { request_id: id, request, .. }, options) = (paused, &window.options);
    let entries = |headers: &[(String, String)]| {
        headers.iter().map(|(name, value)| HeaderEntry::new(name, value)).collect::<Vec<_>>()
    };
    if let Some(route) = window.routes.iter().rev().find(|route| may_mock && Route::fits(&route.pattern, &request.url))
    {
        let Some(status) = route.status else {
            return drop(wire.send(session, &fetch::FailRequestParams::new(id, ErrorReason::Failed)));
        };
        let mut headers = entries(&route.headers);
        // A mock of another origin's API is no use if the page may not read it.
        if let Some(origin) = request.headers.get("Origin") {
            let allowed = request.headers.get("Access-Control-Request-Headers").map_or("*", String::as_str);
            let permissions =
                [("Origin", origin.as_str()), ("Credentials", "true"), ("Headers", allowed), ("Methods", "*")];
            headers.extend(
                permissions.map(|(what, value)| HeaderEntry::new(format!("Access-Control-Allow-{what}"), value)),
            );
        }
        let body = Some(BASE64_STANDARD.encode(&route.body).into());
        let fulfil = fetch::FulfillRequestParams {
            response_headers: Some(headers),
            body,
            ..fetch::FulfillRequestParams::new(id, status)
        };
        wire.send(session, &fulfil);
    } else {
        let is_trusted =
            url::Url::parse(&request.url).is_ok_and(|url| url.origin().ascii_serialization() == options.origin);
        let basic = options.basic_auth.iter().map(|(user, password)| {
            ("Authorization".to_owned(), format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
        });
        let has_own_login = request.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let added: Vec<_> = options.headers.iter().cloned().chain(basic.filter(|_| !has_own_login)).collect();
        let is_kept = |(name, _): &(String, String)| added.iter().all(|(added, _)| !added.eq_ignore_ascii_case(name));
        let all: Vec<_> = request.headers.into_iter().filter(is_kept).chain(added.clone()).collect();
        let headers = (is_trusted && !added.is_empty()).then(|| entries(&all));
        wire.send(session, &fetch::ContinueRequestParams { headers, ..fetch::ContinueRequestParams::new(id) });
    }
}
