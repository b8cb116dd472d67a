//! The frames of a run: the page as each action found it, and as it left it.
//!
//! A frame is kept only if no action began while it was being taken. The frame after one action is also the frame before
//! the next, if the page's pose shows that nothing has changed since. So most actions cost one screenshot.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use reverie_core::Result;
use reverie_core::event::{Acted, Actor, FrameTaken};
use reverie_core::page::{Action, Control, Rect};
use reverie_driver::{Page, Picture, PictureFormat};
use tokio::sync::{Mutex, MutexGuard, watch};

use super::{Gate, Session};

/// A command's frame is taken once the session has been left alone this long, so that a script is never slowed.
const REST: Duration = Duration::from_millis(250);
/// The longest that an action waits for a frame.
const PATIENCE: Duration = Duration::from_secs(1);
/// A hung page must not hold up the navigation that would recover it.
const POSE_PATIENCE: Duration = Duration::from_millis(200);
const PICTURE: Picture = Picture { format: PictureFormat::Jpeg { quality: 55 }, full: false };

#[derive(Default)]
pub struct Camera {
    due: watch::Sender<Option<Due>>,
    /// Held while a frame is taken.
    latest: Mutex<Option<Shot>>,
    /// Held while one is stored, which the next action's input need not wait for.
    filing: Arc<Mutex<()>>,
    actions_begun: AtomicU64,
    is_sparing: AtomicBool,
}

/// An event that has no frame after it yet.
#[derive(Clone, Copy)]
struct Due {
    after: u64,
    tab: Option<u32>,
    is_action: bool,
    /// An engine goes on at once, and so leaves no rest to wait for.
    is_urgent: bool,
}

struct Shot {
    jpeg: Arc<[u8]>,
    stamp: String,
    actions_begun: u64,
}

/// The page as an action found it.
pub struct Before {
    jpeg: Arc<[u8]>,
    mark: Option<Rect>,
}

type Lens<'a> = MutexGuard<'a, Option<Shot>>;

impl Session {
    /// From now on no action waits for a frame, so they are taken only at a failure, at rest and at the end.
    pub fn spare_frames(&self) {
        self.camera.is_sparing.store(true, Ordering::Relaxed);
    }

    fn has_room_for_frames(&self) -> bool {
        self.frame_budget.is_none_or(|budget| self.journal.blobs.bytes() < budget)
    }

    /// Records how the page looks now, if an event is waiting for that.
    pub async fn take_frame(&self) {
        drop(self.take_due(self.camera.latest.lock().await).await);
        drop(self.camera.filing.lock().await);
    }

    pub(super) async fn keep_taking_frames(&self) {
        let mut due = self.camera.due.subscribe();
        while let Ok(is_urgent) = due.wait_for(Option::is_some).await.map(|due| due.is_some_and(|due| due.is_urgent)) {
            if is_urgent || tokio::time::timeout(REST, due.changed()).await.is_err() {
                let turn = self.page_turn.lock().await;
                let lens = self.camera.latest.lock().await;
                drop(turn);
                // A command that had the turn meanwhile has begun the rest anew.
                if is_urgent || !due.has_changed().unwrap_or(true) {
                    drop(self.take_due(lens).await);
                }
            }
        }
    }

    async fn take_due<'a>(&self, mut lens: Lens<'a>) -> Lens<'a> {
        let Some(due) = self.camera.due.send_replace(None).filter(|_| self.has_room_for_frames()) else { return lens };
        let actions_begun = self.camera.actions_begun.load(Ordering::SeqCst);
        let shoot = async {
            let page = self.window.page(due.tab, Duration::ZERO).await?;
            let stamp = page.strike_pose(None).await?.stamp;
            // Most checks leave the page as the action before them did.
            match lens.take().filter(|shot| shot.actions_begun == actions_begun && shot.stamp == stamp) {
                Some(same) => Result::<_>::Ok(same),
                None => Ok(Shot { jpeg: page.screenshot(PICTURE).await?.into(), stamp, actions_begun }),
            }
        };
        // A page behind a dialog, or a hung one, has no picture to give.
        let shot = shoot.await.ok();
        *lens = shot.filter(|_| self.camera.actions_begun.load(Ordering::SeqCst) == actions_begun);
        if let Some(jpeg) = lens.as_ref().map(|shot| shot.jpeg.clone()) {
            let (filing, journal, stream) =
                (self.camera.filing.clone().lock_owned().await, self.journal.clone(), self.stream.clone());
            tokio::spawn(async move {
                if let Ok(blob) = tokio::task::block_in_place(|| journal.blobs.put(&jpeg)) {
                    let frame = FrameTaken { after: due.after, blob, ..FrameTaken::default() };
                    let _ = journal.append(&stream, vec![frame.into()], &Default::default()).await;
                }
                drop(filing);
            });
        }
        lens
    }
}

impl Gate {
    /// To be called with the page's turn held, just before the action.
    pub(super) async fn frame_before(&self, page: &Page<'_>, action: &Action, targets: &[Control]) -> Option<Before> {
        let (camera, is_command) = (&self.session.camera, self.by == Actor::Orchestrator);
        let is_hurried = camera.is_sparing.load(Ordering::Relaxed)
            || !self.session.has_room_for_frames()
            || (is_command && camera.due.borrow().is_some_and(|due| due.is_action && !due.is_urgent));
        let lens = match (is_command, is_hurried) {
            (_, true) => None,
            (true, _) => camera.latest.try_lock().ok(),
            _ => tokio::time::timeout(PATIENCE, camera.latest.lock()).await.inspect_err(|_| page.doubt_target()).ok(),
        };
        // These do not aim, and a pane that is about to be scrolled must not be scrolled to first.
        let target = targets.first().filter(|_| !matches!(action, Action::Scroll { .. } | Action::Upload { .. }));
        let before = match lens {
            Some(lens) => self.find_page(lens, page, target).await,
            None => None,
        };
        camera.due.send_replace(None);
        camera.actions_begun.fetch_add(1, Ordering::SeqCst);
        before
    }

    async fn find_page(&self, mut lens: Lens<'_>, page: &Page<'_>, target: Option<&Control>) -> Option<Before> {
        let camera = &self.session.camera;
        if camera.due.borrow().is_some_and(|due| due.is_urgent) {
            lens = self.session.take_due(lens).await;
            page.doubt_target();
        }
        let latest = lens.take().filter(|shot| shot.actions_begun == camera.actions_begun.load(Ordering::SeqCst));
        if latest.is_none() && target.is_none() {
            return None;
        }
        let handle = target.map(|target| target.handle);
        let patience = if target.is_some() { PATIENCE } else { POSE_PATIENCE };
        let pose = tokio::time::timeout(patience, page.strike_pose(handle)).await;
        let pose = pose.inspect_err(|_| page.doubt_target()).ok()?.ok()?;
        if let Some(shot) = latest.filter(|shot| shot.stamp == pose.stamp) {
            return Some(Before { jpeg: shot.jpeg, mark: pose.mark });
        }
        target?;
        page.doubt_target();
        let shoot = async { Some((page.screenshot(PICTURE).await.ok()?, page.strike_pose(handle).await.ok()?)) };
        let (jpeg, then) = tokio::time::timeout(PATIENCE, shoot).await.ok()??;
        // A target that moved meanwhile could be anywhere in the picture.
        Some(Before { jpeg: jpeg.into(), mark: pose.mark.filter(|mark| then.mark == Some(*mark)) })
    }

    /// The frame before goes into the same append, just ahead of its action.
    pub(super) async fn record_action(&self, before: Option<Before>, acted: Acted) -> Result<u64> {
        let session = &self.session;
        let lead = before.and_then(|Before { jpeg, mark }| {
            let blob = tokio::task::block_in_place(|| session.journal.blobs.put(&jpeg)).ok()?;
            Some(FrameTaken { after: 0, blob, leads: true, mark }.into())
        });
        drop(session.camera.filing.lock().await);
        let after = session.record_all(lead.into_iter().chain([acted.into()]).collect()).await?;
        let is_urgent = self.by != Actor::Orchestrator && !session.camera.is_sparing.load(Ordering::Relaxed);
        let due = Due { after, tab: self.tab, is_action: true, is_urgent };
        session.camera.due.send_replace(Some(due));
        Ok(after)
    }

    /// An engine's action keeps its own claim to a frame.
    pub(super) fn frame_check(&self, after: u64) {
        self.session.camera.due.send_modify(|due| {
            if !due.is_some_and(|due| due.is_urgent) {
                let is_action = due.is_some_and(|due| due.is_action);
                *due = Some(Due { after, tab: self.tab, is_action, is_urgent: false });
            }
        });
    }
}
