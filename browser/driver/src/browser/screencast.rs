//! The moving picture of a window's current tab. The browser sends it only while a [`Screencast`] is held.

use std::sync::Arc;
use std::time::Duration;

use reverie_core::policy::Tier;
use serde::Deserialize;
use tokio::sync::watch;

use super::state::Tab;
use crate::Window;
use crate::cdp::page::{ScreencastFrameAckParams, StartScreencastFormat, StartScreencastParams, StopScreencastParams};
use crate::wire::Wire;

const QUALITY: i64 = 60;
/// How soon it follows a switch of tabs.
const FOLLOWS_WITHIN: Duration = Duration::from_millis(200);

/// A JPEG in base64, as the browser sends it. There is none of a page that the site policy denies.
type Latest = Option<Arc<str>>;

/// A tab's newest picture. Its receivers are the viewers.
pub type Cast = watch::Sender<Latest>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    data: String,
    session_id: i64,
}

pub fn fold(wire: &Wire, tab: &Tab, sent: Sent) {
    wire.send(&tab.session, &ScreencastFrameAckParams::new(sent.session_id));
    tab.cast.send_replace(tab.admit_every_frame(Tier::Read).ok().map(|()| sent.data.into()));
}

pub struct Screencast<'w> {
    window: &'w Window,
    viewed: Option<(String, watch::Receiver<Latest>)>,
}

impl Window {
    pub fn screencast(&self) -> Screencast<'_> {
        Screencast { window: self, viewed: None }
    }
}

impl Screencast<'_> {
    /// Waits for a newer picture. Those that came in between are passed over.
    pub async fn next_picture(&mut self) -> Latest {
        loop {
            let current = self.window.with(|window| window.current.clone());
            if current.as_ref() != self.viewed.as_ref().map(|(target, _)| target) {
                self.leave();
                self.viewed = current.and_then(|target| self.join(target));
            }
            let newer = async {
                let (_, pictures) = self.viewed.as_mut()?;
                pictures.changed().await.ok()?;
                Some(pictures.borrow_and_update().clone())
            };
            tokio::select! {
                Some(picture) = newer => return picture,
                () = tokio::time::sleep(FOLLOWS_WITHIN) => {}
            }
        }
    }

    fn join(&self, target: String) -> Option<(String, watch::Receiver<Latest>)> {
        let state = self.window.shared.state.lock();
        let tab = state.tabs.get(&target)?;
        let is_first = tab.cast.receiver_count() == 0;
        if is_first {
            tab.cast.send_replace(None);
            let (format, quality) = (Some(StartScreencastFormat::Jpeg), Some(QUALITY));
            self.window
                .shared
                .wire
                .send(&tab.session, &StartScreencastParams { format, quality, ..Default::default() });
        }
        let mut pictures = tab.cast.subscribe();
        // A page at rest sends nothing more, so a later viewer starts from what the first has.
        if tab.cast.borrow().is_some() && tab.admit_every_frame(Tier::Read).is_ok() {
            pictures.mark_changed();
        }
        Some((target, pictures))
    }

    fn leave(&mut self) {
        let state = self.window.shared.state.lock();
        let target = self.viewed.take().map(|(target, _)| target);
        if let Some(tab) = target.and_then(|target| state.tabs.get(&target)).filter(|tab| tab.cast.is_closed()) {
            self.window.shared.wire.send(&tab.session, &StopScreencastParams::default());
        }
    }
}

impl Drop for Screencast<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}
