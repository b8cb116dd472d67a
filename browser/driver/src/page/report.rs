//! Saying what a page holds, or what changed on it, in few bytes.

use reverie_core::Result;
use reverie_core::page::{Control, Effect, Item, Query};
use reverie_core::text::clip;
use serde_json::json;

use super::Page;
use super::act::Doing;
use crate::browser::downloads::Progress;
use crate::trouble::Attempt;

const REPORT_BYTES: usize = 1250;
const REPORT_TEXT_BYTES: usize = 320;
const REPORT_CONTROLS: usize = 40;

pub fn changes() -> Query {
    Query { text: true, limit: REPORT_CONTROLS, changes: true, remember: true, ..Query::default() }
}

pub struct Observation {
    pub url: String,
    pub title: String,
    pub items: Vec<Item>,
    pub omitted: usize,
    pub text: String,
    /// Frames that did not answer.
    pub unread: Vec<String>,
}

impl Page<'_> {
    /// Shows the controls that the query finds, as far as they fit in `max_bytes`.
    pub async fn observe(&self, query: Query, max_bytes: usize) -> Result<Observation> {
        let reading = self.read_page(&Query { remember: true, ..query }).await?;
        self.keep_baseline()?;
        let found = reading.controls.len();
        let items = self.show(reading.controls, max_bytes);
        let omitted = reading.omitted + found - items.len();
        Ok(Observation {
            url: reading.url,
            title: reading.title,
            items,
            omitted,
            text: reading.text,
            unread: reading.unread,
        })
    }

    /// The last reading is being shown, so later changes are measured from it.
    fn keep_baseline(&self) -> Attempt<()> {
        for document in self.tab(|tab| tab.documents.values().cloned().collect::<Vec<_>>())? {
            self.ask(&document, "keepBaseline", json!([]));
        }
        Ok(())
    }

    /// Gives refs to the best-ranked controls that fit, and puts them in the order a person would meet them.
    fn show(&self, mut controls: Vec<Control>, max_bytes: usize) -> Vec<Item> {
        const REF_BYTES: usize = 6;
        let mut used = 0;
        let fitting = controls.iter().take_while(|control| {
            used += control.to_item(None).to_string().len() + REF_BYTES;
            used <= max_bytes
        });
        controls.truncate(fitting.count());
        controls.sort_by_key(|control| (!control.in_modal, control.offscreen, control.handle.document, control.order));
        self.window.refs.lock().show(&controls)
    }
}

impl Doing<'_> {
    /// What the browser itself saw happen.
    pub fn happenings(&mut self) -> Effect {
        let mut effect = Effect { remarks: std::mem::take(&mut self.remarks), ..Effect::default() };
        let mut state = self.page.shared().state.lock();
        let opened = state.tabs_of(self.page.window.id).into_iter();
        let others = opened.filter(|(target, tab)| tab.opened_after(self.tabs_before) && **target != self.page.target);
        effect.tabs = others.map(|(_, tab)| format!("{} {}", tab.number, clip(&tab.shown_url(), 200))).collect();
        if let Some(tab) = state.tabs.get_mut(&self.page.target) {
            let is_new_page = tab.documents.get(&self.page.target).map(|top| top.id) != self.top_before;
            effect.page_changed = is_new_page || tab.url != self.url_before;
            effect.http_status = tab.http_status.filter(|_| is_new_page);
            (effect.url, effect.dialog) = (tab.shown_url(), tab.dialog.clone());
            effect.errors = tab.errors_since(self.bookmark);
            effect.errors.extend(tab.load_error.clone().filter(|_| is_new_page && tab.http_status.is_none()));
            effect.remarks.extend(tab.answered_dialogs.drain(..).map(|dialog| format!("answered the {dialog}")));
            let further = std::mem::take(&mut tab.further_dialogs);
            effect.remarks.extend((further > 0).then(|| format!("answered {further} more")));
        }
        let downloads =
            state.windows.get_mut(&self.page.window.id).into_iter().flat_map(|window| &mut window.downloads);
        for download in downloads.filter(|download| !download.was_reported && download.progress != Progress::Running) {
            download.was_reported = true;
            match &download.progress {
                Progress::Saved(path) => effect.downloads.push(path.display().to_string()),
                _ => effect.errors.push(format!("the download of {} failed", download.name)),
            }
        }
        effect
    }

    /// The happenings, and what is new on the page.
    pub async fn report(&mut self) -> Attempt<Effect> {
        if let Err(denial) = self.page.permit_reading() {
            self.remarks.push(denial.error.message);
            return Ok(Effect { page_changed: false, ..self.happenings() });
        }
        let mut reading = match self.final_reading.take() {
            Some(reading) => reading,
            None => self.page.given(self.page.patience).read_page(&changes()).await?,
        };
        self.page.keep_baseline()?;
        let mut effect = Effect { title: reading.title, removed: reading.removed, ..self.happenings() };
        effect.remarks.extend(reading.complaint.take());
        let is_listed = |handle| reading.controls.iter().any(|control| control.handle == handle);
        if self.toggled.is_some_and(|handle| !is_listed(handle))
            && reading.omitted + reading.removed == 0
            && !effect.page_changed
        {
            effect.remarks.push("its checked state did not change".to_owned());
        }
        // That a field now holds what was just put in it is no news.
        reading.controls.retain(|control| Some(control.handle) != self.confirmed || control.invalid);

        let mut text_bytes = 0;
        let fits = |line: &&str| {
            text_bytes += line.len() + 8;
            text_bytes <= REPORT_TEXT_BYTES
        };
        effect.new_text = reading.text.lines().take_while(fits).map(str::to_owned).collect();
        let found = reading.controls.len();
        effect.items = self.page.show(reading.controls, REPORT_BYTES.saturating_sub(effect.to_string().len()));
        effect.omitted = reading.omitted + found - effect.items.len();
        Ok(effect)
    }
}
