//! Whose each frame of a tab is, and so which tier it has.

use std::collections::HashMap;

use reverie_core::policy::{Denial, Policy, Tier, host_of};
use reverie_core::text::clip;
use serde::Deserialize;

use super::requests::Requests;
use super::state::Tab;
use crate::wire::Notice;

/// It is kept with no rule too, since one may come at any time.
#[derive(Default)]
pub struct Sites {
    /// Its window's.
    pub policy: Policy,
    /// A person is using the tab, so none of its requests is blocked.
    pub is_left_alone: bool,
    /// The address of the frame that opened the tab's dialog.
    pub of_dialog: String,
    /// The site that opened the tab, until it has a page of its own. That site's script can write in the blank one.
    pub of_opener: Option<String>,
    /// By id. The top frame is not among them.
    frames: HashMap<String, Frame>,
}

#[derive(Default)]
struct Frame {
    parent: String,
    /// `None` for one such as `about:blank` or `data:`, which is its parent's.
    host: Option<String>,
    /// The session and id of the page's own script context.
    context: (String, i64),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    id: serde_json::Value,
    url: String,
    origin: String,
    parent_id: String,
    frame_id: String,
    parent_frame_id: String,
    reason: String,
    r#type: String,
    is_default: bool,
    #[serde(alias = "context")]
    frame: Option<Box<Fields>>,
    aux_data: Option<Box<Fields>>,
}

impl Sites {
    /// The frame's document has gone, and with it the frames and the requests that it had.
    fn forget_within(&mut self, frame: &str, requests: &mut Requests) {
        requests.forget_frame(frame);
        let children: Vec<_> = self.frames.extract_if(|_, child| child.parent == frame).collect();
        children.iter().for_each(|(child, _)| self.forget_within(child, requests));
    }
}

pub fn fold(tab: &mut Tab, top_frame: &str, notice: &Notice) -> Option<()> {
    let sites = &mut tab.sites;
    match notice.method {
        "Page.frameAttached" => {
            let Fields { frame_id, parent_frame_id, .. } = notice.parse()?;
            sites.frames.entry(frame_id).or_default().parent = parent_frame_id;
        }
        "Page.frameDetached" => {
            let gone = notice.parse::<Fields>().filter(|fields| fields.reason != "swap")?.frame_id;
            sites.forget_within(&gone, &mut tab.requests);
            sites.frames.remove(&gone);
        }
        "Page.frameNavigated" => {
            let Fields { frame, r#type: kind, .. } = notice.parse()?;
            let Fields { id, url, parent_id, .. } = *frame?;
            // A page that comes back from the cache has announced its frames already.
            if kind != "BackForwardCacheRestore" {
                sites.forget_within(id.as_str()?, &mut tab.requests);
            }
            if id == top_frame {
                sites.of_opener.take_if(|_| !url.starts_with("about:"));
            } else {
                let frame = sites.frames.entry(id.as_str()?.to_owned()).or_default();
                (frame.parent, frame.host) = (parent_id, host_of(&url));
            }
        }
        // Of frames that were there before we attached, this is all the news.
        "Runtime.executionContextCreated" => {
            let Fields { id, origin, aux_data, .. } = *notice.parse::<Fields>()?.frame?;
            let frame_id = aux_data.filter(|about| about.is_default)?.frame_id;
            if frame_id != top_frame {
                let new = || Frame { parent: top_frame.to_owned(), ..Frame::default() };
                let frame = sites.frames.entry(frame_id).or_insert_with(new);
                frame.host = frame.host.take().or(host_of(&origin));
                frame.context = (notice.session.to_owned(), id.as_i64()?);
            }
        }
        _ => {}
    }
    Some(())
}

fn address_of(host: &str) -> String {
    format!("http://{host}/")
}

impl Tab {
    /// A short address that has the tier of the top frame.
    pub fn site(&self) -> String {
        let is_blank = self.url.is_empty() || self.url.starts_with("about:");
        let url = self.sites.of_opener.as_ref().filter(|_| is_blank).unwrap_or(&self.url);
        host_of(url).map_or_else(|| clip(url, 60), |host| address_of(&host))
    }

    pub fn site_of(&self, frame: &str) -> String {
        let frames = &self.sites.frames;
        let outwards = std::iter::successors(frames.get(frame), |frame| frames.get(&frame.parent));
        outwards.take(frames.len()).find_map(|frame| frame.host.as_deref()).map_or_else(|| self.site(), address_of)
    }

    pub fn site_of_context(&self, session: &str, id: i64) -> String {
        let found = self.sites.frames.iter().find(|(_, frame)| frame.context.0 == session && frame.context.1 == id);
        self.site_of(found.map_or("", |(frame, _)| frame))
    }

    /// Whether a frame, or with `None` the top one, has the tier.
    pub fn admit(&self, frame: Option<&str>, needed: Tier) -> Result<(), Denial> {
        if self.sites.policy.is_open() {
            return Ok(());
        }
        let (site, place) = match frame.filter(|frame| self.sites.frames.contains_key(*frame)) {
            Some(frame) => (self.site_of(frame), format!("in a frame of tab {}", self.number)),
            None => (self.site(), format!("in tab {}", self.number)),
        };
        self.sites.policy.admit_page(&site, needed, &place)
    }

    pub fn admit_every_frame(&self, needed: Tier) -> Result<(), Denial> {
        self.admit(None, needed)?;
        self.sites.frames.keys().try_for_each(|frame| self.admit(Some(frame), needed))
    }

    pub fn is_denied(&self) -> bool {
        self.admit(None, Tier::Read).is_err()
    }

    /// Empty if the tab is denied.
    pub fn shown_url(&self) -> String {
        if self.is_denied() { String::new() } else { self.url.clone() }
    }

    /// A denied page's dialog still blocks its tab, but what it says is not told.
    pub fn withhold_dialog(&mut self) {
        if self.sites.policy.tier_of(&self.sites.of_dialog) == Tier::Deny || self.is_denied() {
            for dialog in self.dialog.iter_mut().chain(&mut self.answered_dialogs) {
                (dialog.message, dialog.default_text) = Default::default();
            }
        }
    }
}
