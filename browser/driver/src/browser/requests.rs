//! Which of a tab's requests are worth waiting for. Polls and streams are not: they never end.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::state::{Loading, Tab};

/// A request that a page has repeated this often with no action in between is a poll.
const POLL_REPEATS: u32 = 3;
/// A GET that no input caused, and that is still open after this long, is a long poll.
const LONG_POLL: Duration = Duration::from_millis(4500);
/// A body that nobody reads never finishes, and neither does a stream.
const BODY_SILENCE: Duration = Duration::from_millis(250);
const MAX_KINDS: usize = 1000;

#[derive(Default)]
pub struct Requests {
    open: HashMap<String, Request>,
    /// How often each kind of request was made since the last action.
    repeats: HashMap<u64, u32>,
    input_is_live: bool,
    /// Counts every start and end, so that a waiter can tell that nothing happened in between.
    pub activity: u64,
}

pub struct Request {
    pub method: String,
    pub url: String,
    pub started: Instant,
    frame: String,
    kind: u64,
    /// It changes what the page shows, unlike an image or a beacon.
    matters: bool,
    is_poll: bool,
    caused_by_input: bool,
    last_data: Option<Instant>,
    line: u64,
}

impl Request {
    fn is_background(&self) -> bool {
        let is_long_poll = self.method == "GET" && !self.caused_by_input && self.started.elapsed() > LONG_POLL;
        self.is_poll || is_long_poll || self.last_data.is_some_and(|at| at.elapsed() > BODY_SILENCE)
    }
}

impl Requests {
    pub fn begin_action(&mut self, is_input: bool) {
        self.repeats.retain(|_, count| *count >= POLL_REPEATS);
        self.input_is_live = is_input;
    }

    pub fn forget_page(&mut self) {
        self.open.retain(|_, request| request.last_data.is_some() && !request.matters);
        self.repeats.clear();
        self.input_is_live = false;
    }

    /// A frame in another process never reports the end of the requests that its last document left open.
    pub fn forget_frame(&mut self, frame: &str) {
        self.open.retain(|_, request| request.frame != frame || !request.matters);
    }

    pub fn awaited(&self) -> impl Iterator<Item = &Request> {
        self.open.values().filter(|request| request.matters && !request.is_background())
    }

    fn start(&mut self, id: String, frame: String, sent: Sent, matters: bool, line: u64) {
        // Counters and times differ between the requests of one poll.
        let mut hasher = DefaultHasher::new();
        let text = [&sent.method, &sent.url, &sent.post_data].into_iter().flat_map(|part| part.chars());
        text.filter(|c| !c.is_ascii_digit()).for_each(|c| c.hash(&mut hasher));
        let kind = hasher.finish();
        let is_held_open =
            |other: &Request| other.kind == kind && !other.caused_by_input && other.started.elapsed() > BODY_SILENCE;
        let joins_long_poll = sent.method == "GET" && self.open.values().any(is_held_open);
        let is_poll = joins_long_poll || self.repeats.get(&kind).is_some_and(|count| *count >= POLL_REPEATS);
        let Sent { method, url, .. } = sent;
        let (started, caused_by_input) = (Instant::now(), self.input_is_live);
        self.activity += u64::from(matters && !is_poll);
        self.open.insert(
            id,
            Request { method, url, started, frame, kind, matters, is_poll, caused_by_input, last_data: None, line },
        );
    }

    fn end(&mut self, id: &str) -> Option<Request> {
        let request = self.open.remove(id)?;
        self.activity += u64::from(request.matters && !request.is_poll);
        if self.repeats.len() >= MAX_KINDS {
            self.repeats.clear();
        }
        // Requests made side by side are a page loading several things, not one thing again and again.
        if request.matters
            && !self.open.values().any(|other| {
                other.kind == request.kind && other.started.duration_since(request.started) < Duration::from_millis(50)
            })
        {
            let was_long_poll = !request.caused_by_input && request.started.elapsed() > LONG_POLL;
            *self.repeats.entry(request.kind).or_default() += if was_long_poll { POLL_REPEATS } else { 1 };
        }
        Some(request)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fields {
    request_id: String,
    loader_id: String,
    frame_id: String,
    r#type: String,
    request: Sent,
    response: Option<Response>,
    redirect_response: Option<Response>,
    error_text: String,
    canceled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sent {
    method: String,
    url: String,
    post_data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    status: u16,
    mime_type: String,
}

pub fn fold(tab: &mut Tab, top_frame: &str, event: &str, fields: Fields) -> Option<()> {
    let Fields { request_id: id, r#type: kind, request, .. } = fields;
    let is_page = kind == "Document" && fields.frame_id == top_frame;
    match event {
        "requestWillBeSent" if request.url.starts_with("http") => {
            if let (Some(redirect), Some(earlier)) = (fields.redirect_response, tab.requests.open.remove(&id)) {
                tab.history.request(earlier.line)?.status = Some(redirect.status);
            }
            if is_page {
                (tab.loading, tab.http_status) = (Loading::Fetching(request.url.clone()), None);
            }
            // A worker's script has no loader, and its end is reported to the worker alone.
            let matters = matches!(&*kind, "XHR" | "Fetch" | "Script" | "Stylesheet") && !fields.loader_id.is_empty();
            // A tab's next page is no part of the one that it leaves.
            let site = if is_page { String::new() } else { tab.site_of(&fields.frame_id) };
            let line = tab.history.add_request(&request.method, &request.url, &kind, is_page, site);
            tab.requests.start(id, fields.frame_id, request, matters, line);
        }
        "responseReceived" => {
            let (request, response) = (tab.requests.open.get_mut(&id)?, fields.response?);
            request.last_data = Some(Instant::now());
            request.is_poll |= response.mime_type == "text/event-stream";
            if is_page {
                tab.http_status = Some(response.status);
            }
            tab.history.request(request.line)?.status = Some(response.status);
        }
        "dataReceived" => tab.requests.open.get_mut(&id)?.last_data = Some(Instant::now()),
        "loadingFinished" => drop(tab.requests.end(&id)),
        "loadingFailed" => {
            let line = tab.history.request(tab.requests.end(&id)?.line)?;
            if line.is_page && !fields.canceled {
                tab.load_error = Some(fields.error_text.clone());
            }
            // A download, or a reply with no content, leaves the old page where it is.
            if line.is_page && fields.canceled && matches!(&tab.loading, Loading::Fetching(url) if *url == line.url) {
                tab.loading = Loading::Idle;
            }
            if line.is_page && fields.canceled && line.status == Some(200) {
                tab.expects_download = Some(Instant::now());
            }
            line.error = (!fields.canceled).then_some(fields.error_text);
        }
        _ => {}
    }
    Some(())
}
