//! Carrying out one action: do it, settle, confirm, and report.

use std::collections::HashSet;

use reverie_core::page::{Action, Button, Control, Effect, Handle, Reading, Rect, Traffic};
use reverie_core::{Error, Result};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Page;
use crate::browser::history::Bookmark;
use crate::browser::state::Tab;
use crate::trouble::{Attempt, Trouble};

pub struct Outcome {
    pub effect: Result<Effect>,
    /// What `eval` or a raw command returned, or what a field made of the text that it was given.
    pub value: Value,
    /// False if it failed before anything reached the page.
    pub input_sent: bool,
    pub target_box: Option<Rect>,
    pub traffic: Traffic,
}

/// An action under way, with how things stood before it.
pub struct Doing<'w> {
    pub page: Page<'w>,
    pub began: Instant,
    /// It is done to the page as a person would, not to the tab.
    pub is_input: bool,
    pub url_before: String,
    pub top_before: Option<u32>,
    pub bookmark: Bookmark,
    pub activity_before: u64,
    pub frames_loading_before: HashSet<String>,
    pub popups_before: u32,
    pub tabs_before: u32,
    pub downloads_before: usize,
    pub expects_tab: bool,
    /// The document that got the input.
    pub document: Option<u32>,
    /// A field whose new value has been read back.
    pub confirmed: Option<Handle>,
    /// A checkbox that was clicked, and so should be among the changes.
    pub toggled: Option<Handle>,
    /// What changed, if the page was already seen to be at rest.
    pub final_reading: Option<Reading>,
    pub input_sent: bool,
    pub target_box: Option<Rect>,
    pub remarks: Vec<String>,
    pub value: Value,
}

impl Page<'_> {
    /// `targets` are the controls that the action needs: none, one, or for a drag two.
    pub async fn perform(&self, action: &Action, targets: &[Control]) -> Outcome {
        // A raw command reaches whatever is there, as a person's input does.
        let _aside = if matches!(action, Action::Cdp { .. }) { None } else { Some(self.let_input_through().await) };
        let sealed = self.seal(action).await;
        let mut doing = Doing::new(self.clone(), !action.is_navigation());
        let done = match doing.dispatch(action, targets).await {
            // A script's effects go unlisted, so that it cannot quietly change what a ref is taken to mean.
            Ok(()) if matches!(action, Action::Eval { .. } | Action::Cdp { .. }) => Ok(doing.happenings()),
            Ok(()) => doing.report().await,
            Err(trouble) => Err(trouble),
        };
        let effect = match done {
            Err(Trouble::Dialog(_)) if doing.input_sent => Ok(doing.happenings()),
            Err(Trouble::TabClosed) if doing.input_sent => doing.fall_back_to_current_tab().await,
            done => done,
        };
        let effect = doing.heed_policy(action, sealed, effect).await;
        let traffic = doing.page.tab(|tab| tab.traffic_since(doing.bookmark)).unwrap_or_default();
        let Doing { value, input_sent, target_box, .. } = doing;
        Outcome { effect: effect.map_err(Error::from), value, input_sent, target_box, traffic }
    }
}

impl<'w> Doing<'w> {
    pub fn new(page: Page<'w>, is_input: bool) -> Self {
        let (tabs_before, downloads_before) = page.window.with(|window| (window.tabs_opened, window.downloads.len()));
        let mut state = page.shared().state.lock();
        let mut closed = Tab::default();
        let tab = state.tabs.get_mut(&page.target).unwrap_or(&mut closed);
        tab.requests.begin_action(is_input);
        Self {
            began: Instant::now(),
            is_input,
            url_before: tab.url.clone(),
            top_before: tab.documents.get(&page.target).map(|top| top.id),
            bookmark: tab.history.bookmark(),
            activity_before: tab.requests.activity,
            frames_loading_before: tab.loading_frames.clone(),
            popups_before: tab.popups_asked,
            tabs_before,
            downloads_before,
            expects_tab: false,
            document: None,
            confirmed: None,
            toggled: None,
            final_reading: None,
            input_sent: false,
            target_box: None,
            remarks: Vec::new(),
            value: Value::Null,
            page,
        }
    }

    /// Goes on in another tab, all of which is news.
    pub fn move_to(&mut self, target: String) {
        let page = Page::new(self.page.window, target, self.page.patience);
        let (remarks, input_sent) = (std::mem::take(&mut self.remarks), self.input_sent);
        *self = Self {
            top_before: None,
            remarks,
            input_sent,
            downloads_before: self.downloads_before,
            ..Self::new(page, false)
        };
    }

    async fn dispatch(&mut self, action: &Action, targets: &[Control]) -> Attempt<()> {
        let target = |index: usize| {
            targets
                .get(index)
                .ok_or_else(|| Error::refused("the action needs a target", "give a ref, --label, --hint or --selector"))
        };
        match action {
            Action::Goto { url } => self.goto(url).await,
            Action::Back => self.go_through_history(-1).await,
            Action::Forward => self.go_through_history(1).await,
            Action::Reload => self.reload().await,
            Action::Click { button, count } => self.click(target(0)?, *button, *count).await,
            Action::Hover => self.hover(target(0)?).await,
            Action::Drag => self.drag(target(0)?, target(1)?).await,
            Action::Toggle { checked } => self.toggle(target(0)?, *checked).await,
            Action::Fill { text } => self.fill(target(0)?, text).await,
            Action::Type { text } => self.type_keys(target(0)?, text).await,
            Action::Select { options } => self.select(target(0)?, options).await,
            Action::Upload { files } => self.upload(target(0)?, files).await,
            Action::Press { key } => self.press(targets.first(), key).await,
            Action::Scroll { scroll } => self.scroll(targets.first(), *scroll).await,
            Action::Dialog { accept, text } => self.answer_dialog(*accept, text.clone()).await,
            Action::Eval { script } => self.evaluate(script).await,
            Action::Cdp { method, params } => self.raw_command(method, params).await,
            Action::Resize { width, height } => self.resize((*width, *height)).await,
            Action::OpenTab { url, isolated, background } => self.open_tab(url, *isolated, *background).await,
            Action::SwitchTab { tab } => self.switch_tab(*tab).await,
            Action::CloseTab => self.close_tab().await,
        }
    }

    /// For an action with no target of its own.
    pub async fn begin_in_top_document(&mut self) -> Attempt<()> {
        let top = self.page.top().await?;
        self.page.ask(&top, "beginAction", json!([]));
        self.input_sent = true;
        Ok(())
    }

    async fn toggle(&mut self, control: &Control, checked: bool) -> Attempt<()> {
        if control.is_checked() == Some(checked) {
            self.remarks.push(format!("it was already {}", if checked { "checked" } else { "unchecked" }));
            return Ok(());
        }
        self.click(control, Button::Left, 1).await?;
        match self.page.read_one(control.handle.document, Some(control.handle.node)).await {
            // From mixed, a click may lead either way.
            Ok(Some(after)) if control.mixed && !after.mixed && after.checked != Some(checked) => {
                Box::pin(self.toggle(&after, checked)).await
            }
            Ok(Some(after)) if after.is_checked() != Some(checked) => {
                Err(Error::failed(format!("{control} was clicked, but it did not change"), "reverie observe").into())
            }
            // It may have been drawn anew, or have submitted its form.
            Ok(_) | Err(Trouble::Stale) => Ok(()),
            Err(trouble) => Err(trouble),
        }
    }
}
