//! Waiting for what an action set off, and for nothing else.

use std::time::Duration;

use futures_util::future::join;
use reverie_core::page::{Effect, Reading};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::act::Doing;
use super::{NAVIGATION_PATIENCE, Page, report};
use crate::browser::downloads::Progress;
use crate::browser::state::{Loading, State, Tab};
use crate::trouble::{Attempt, Trouble};
use crate::wire::Reply;

/// Debounces and staged reveals are shorter than this. Toasts that hide themselves are longer.
const SHORT_TIMER_MS: u32 = 500;
/// Before an absence counts, slower timers get their turn too.
const SLOW_TIMER_MS: u32 = 2000;
/// The longest wait for anything that may never end. A request that changes data gets the whole timeout.
const SETTLE_BUDGET: Duration = Duration::from_secs(2);
/// A tab that was asked for and has not opened by now was blocked.
const POPUP_OPENS_WITHIN: Duration = Duration::from_millis(500);
/// A page that changes on every look is animating itself.
const LOOKS_AT_CHANGES: u32 = 4;
/// Any longer, and a page might take it for a long press.
const LONGEST_PRESS: Duration = Duration::from_millis(200);
const TICK: Duration = Duration::from_millis(4);

#[derive(Clone, Copy, Default, Deserialize)]
struct Pulse {
    changed: bool,
    waiting: bool,
}

struct Pending {
    what: String,
    /// How long it is worth waiting for.
    budget: Duration,
}

impl Doing<'_> {
    /// Most input sets nothing off. So a small page is read at once, and a pulse behind that says if the reading stands.
    pub async fn read_if_at_rest(&self) -> Option<Reading> {
        let alone = |tab: &mut Tab| {
            let top = tab.documents.get(&self.page.target).filter(|top| top.object.is_some())?;
            (tab.is_quick_to_read && tab.documents.len() == 1 && Some(top.id) == self.top_before).then(|| top.clone())
        };
        let is_untouched = || {
            let is_same = |tab: &mut Tab| tab.navigation().is_none() && tab.requests.activity == self.activity_before;
            self.page.tab(is_same).unwrap_or(false)
                && self.pending(&self.page.shared().state.lock(), self.began).is_empty()
        };
        let (top, query) = (self.page.tab(alone).ok()?.filter(|_| is_untouched())?, report::changes());
        let pulse = self.page.pulse([top.id].into_iter(), SHORT_TIMER_MS);
        let (reading, pulse) = join(self.page.read_document(top, &query), pulse).await;
        let is_quiet = pulse.is_ok_and(|pulse| !pulse.changed && !pulse.waiting);
        reading.ok().filter(|_| is_quiet && is_untouched() && self.page.tab(alone).is_ok_and(|top| top.is_some()))
    }

    pub async fn settle(&mut self) -> Attempt<()> {
        if self.final_reading.is_some() {
            return Ok(());
        }
        let (mut since, mut document) = (Instant::now(), self.top_before);
        let mut seen_activity = self.activity_before;
        let mut looks = 0;
        loop {
            let patience = if self.page.tab(|tab| tab.navigation().is_some())? {
                self.navigation_patience()
            } else {
                self.page.patience
            };
            let top = self.page.given(patience).top().await?;
            if document.replace(top.id) != Some(top.id) {
                (since, looks) = (Instant::now(), 0);
            }
            let pending = self.pending(&self.page.shared().state.lock(), since);
            if pending.iter().any(|pending| since.elapsed() < pending.budget) {
                self.page.shared().next_change(TICK * 5).await;
                continue;
            }
            let activity = self.page.tab(|tab| tab.requests.activity)?;
            if std::mem::replace(&mut seen_activity, activity) != activity && since.elapsed() < SETTLE_BUDGET {
                // The page hears of a response a moment after we do.
                tokio::time::sleep(TICK).await;
            }

            let documents = [Some(top.id), self.document.filter(|id| *id != top.id)].into_iter().flatten();
            let pulse = match self.page.given(patience).pulse(documents, SHORT_TIMER_MS).await {
                Err(Trouble::StillLoading(_)) => continue,
                pulse => pulse?,
            };
            looks += u32::from(pulse.changed);
            let (moved_on, activity_now) = self
                .page
                .tab(|tab| (tab.navigation().is_some() || tab.document(top.id).is_none(), tab.requests.activity))?;
            let is_quiet = !pulse.waiting && (!pulse.changed || looks > LOOKS_AT_CHANGES) && activity_now == activity;
            let has_new_work =
                self.pending(&self.page.shared().state.lock(), since).iter().any(|each| since.elapsed() < each.budget);
            let is_over_budget = since.elapsed() > SETTLE_BUDGET || self.began.elapsed() > NAVIGATION_PATIENCE;
            if !moved_on && !has_new_work && (is_quiet || is_over_budget)
                || self.began.elapsed() > NAVIGATION_PATIENCE * 2
            {
                self.remarks.extend(
                    pending.iter().take(2).map(|pending| format!("{} {}", Effect::STILL_WAITING, pending.what)),
                );
                return Ok(());
            }
            if pulse.waiting {
                tokio::time::sleep(TICK).await;
            }
        }
    }

    /// A press takes the focus from a field, which may save itself then. The release waits for that, as a person's would.
    pub async fn let_field_save(&self, press: &mut Vec<Reply>) -> Attempt<()> {
        if !self.page.tab(|tab| std::mem::take(&mut tab.has_fresh_edit))? {
            return Ok(());
        }
        self.all_answered(std::mem::take(press)).await?;
        let pressed = Instant::now();
        loop {
            let is_asking = self.page.tab(|tab| tab.requests.awaited().any(|request| request.started >= self.began))?;
            let pulse = self.page.pulse(self.document.into_iter(), LONGEST_PRESS.as_millis() as u32).await;
            let is_busy = pulse.is_ok_and(|pulse| is_asking || pulse.waiting || pulse.changed);
            if !is_busy || pressed.elapsed() > LONGEST_PRESS {
                return Ok(());
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// A navigation that a click began gets as long as one that `goto` began.
    fn navigation_patience(&self) -> Duration {
        if self.is_input { self.page.patience.max(NAVIGATION_PATIENCE) } else { self.page.patience }
    }

    fn pending(&self, state: &State, since: Instant) -> Vec<Pending> {
        let (Some(tab), Some(window)) = (state.tabs.get(&self.page.target), state.windows.get(&self.page.window.id))
        else {
            return Vec::new();
        };
        let briefly = |what: &str| Pending { what: what.to_owned(), budget: SETTLE_BUDGET };
        let mut pending = Vec::new();
        for request in tab.requests.awaited().filter(|request| request.started >= self.began) {
            let budget = if request.method == "GET" || !self.is_input {
                SETTLE_BUDGET
            } else {
                self.page.patience.max(SETTLE_BUDGET)
            };
            pending.push(Pending {
                what: format!("{} {}", request.method, reverie_core::text::clip(&request.url, 120)),
                budget,
            });
        }
        let is_new_page = tab.documents.get(&self.page.target).map(|top| top.id) != self.top_before;
        if is_new_page && tab.loading == Loading::Resources {
            pending.push(briefly("the page's images and frames"));
        } else if !tab.loading_frames.is_subset(&self.frames_loading_before) && !is_new_page {
            pending.push(briefly("a frame to load"));
        }
        let running =
            window.downloads.iter().skip(self.downloads_before).filter(|each| each.progress == Progress::Running);
        pending.extend(
            running.map(|each| Pending { what: format!("the download of {}", each.name), budget: self.page.patience }),
        );
        // A link that leaves the page where it is, or a script's own file, becomes a download a moment later.
        if tab.expects_download.is_some_and(|at| at >= self.began && at.elapsed() < POPUP_OPENS_WITHIN)
            && window.downloads.len() == self.downloads_before
        {
            pending.push(briefly("a download"));
        }

        let popups: Vec<_> =
            state.tabs_of(tab.window).into_iter().filter(|(_, each)| each.opened_after(self.tabs_before)).collect();
        // The extension hears of a tab only once it is drawn, and must then attach to it.
        let is_late = since.elapsed() > POPUP_OPENS_WITHIN * if state.is_personal { 3 } else { 1 };
        let is_blank = |popup: &Tab| popup.url.is_empty() || popup.url == "about:blank";
        let is_loading = |(target, popup): &(&String, &Tab)| {
            **target != self.page.target && (popup.navigation().is_some() || (is_blank(popup) && !is_late))
        };
        let is_expected =
            (tab.popups_asked > self.popups_before || self.expects_tab) && window.tabs_opened == self.tabs_before;
        if popups.iter().any(is_loading) || (is_expected && !is_late) {
            pending.push(briefly("a new tab to load"));
        }
        pending
    }
}

impl Page<'_> {
    async fn pulse(&self, documents: impl Iterator<Item = u32>, longest_timer_ms: u32) -> Attempt<Pulse> {
        let documents = documents.filter_map(|id| self.document(id).ok());
        let replies: Vec<_> =
            documents.map(|document| self.ask(&document, "pulse", json!([longest_timer_ms]))).collect();
        let mut all = Pulse::default();
        for reply in replies {
            let pulse = match self.hear(reply).await {
                Err(Trouble::Stale) => Pulse { changed: true, waiting: false },
                pulse => pulse?,
            };
            all = Pulse { changed: all.changed || pulse.changed, waiting: all.waiting || pulse.waiting };
        }
        Ok(all)
    }

    /// Waits until nothing is under way that could still change the page, or for as long as there is time.
    pub async fn wait_until_settled(&self) -> reverie_core::Result<()> {
        for attempt in 0.. {
            if self.unrest(false).await?.is_none() || self.is_out_of_time() {
                break;
            }
            self.back_off(attempt).await;
        }
        Ok(())
    }

    /// Why the page may be about to change. On a last look only the network counts, as some scripts never rest.
    pub(super) async fn unrest(&self, is_last_look: bool) -> Attempt<Option<String>> {
        let top = match self.top().await {
            Err(Trouble::Dialog(dialog)) => return Ok(Some(format!("its {dialog} is open"))),
            top => top?,
        };
        let (request, is_loading, documents) = self.tab(|tab| {
            let request = tab
                .requests
                .awaited()
                .next()
                .map(|request| format!("{} {} is still open", request.method, request.url));
            let shown = tab.documents.values().filter(|each| each.id == top.id || each.owner.is_some());
            (request, tab.loading == Loading::Resources, shown.map(|each| each.id).collect::<Vec<_>>())
        })?;
        if request.is_some() || is_last_look {
            return Ok(request);
        }
        let is_busy = is_loading || self.pulse(documents.into_iter(), SLOW_TIMER_MS).await?.waiting;
        Ok(is_busy.then(|| "it is still loading or has a timer running".to_owned()))
    }
}
