//! What is drawn over the page for the person at the window. See `page/overlay.js` and `page/question.js`.

use std::time::Duration;

use reverie_core::Result;
use reverie_core::page::Handle;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Page;
use crate::trouble::Attempt;
use crate::wire::Reply;
use crate::{Picture, Window};

/// How soon a question is posed again on a page that could not show it.
const RETRY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Overlay {
    is_used: bool,
    is_asking: bool,
    /// How many actions and screenshots are under way.
    actions: u32,
    pictures: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// Tells it from the window's earlier questions.
    pub id: u64,
    pub text: String,
    pub choices: Vec<String>,
    pub allows_text: bool,
}

#[derive(Deserialize)]
pub struct Choice {
    /// An index of [`Question::choices`].
    pub choice: usize,
    pub text: String,
}

impl Overlay {
    fn aside(&self) -> Value {
        json!({ "acting": self.actions > 0, "hidden": self.pictures > 0 })
    }
}

/// Keeps the overlay out of the way until it is dropped.
pub(super) struct Aside<'p, 'w> {
    page: &'p Page<'w>,
    count: fn(&mut Overlay) -> &mut u32,
}

impl Drop for Aside<'_, '_> {
    fn drop(&mut self) {
        let mut overlay = self.page.window.overlay.lock();
        *(self.count)(&mut overlay) -= 1;
        if overlay.is_used {
            self.page.tell_documents("stepAside", json!([overlay.aside()]));
        }
    }
}

/// Takes the question out of every tab when it is dropped.
struct Asking<'w>(&'w Window);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        let window = self.0;
        window.overlay.lock().is_asking = false;
        let targets: Vec<_> =
            window.shared.state.lock().tabs_of(window.id).into_iter().map(|(target, _)| target.clone()).collect();
        for target in targets {
            Page::new(window, target, Duration::ZERO).tell_top("withdrawQuestion", json!([]));
        }
    }
}

impl Window {
    /// Unlike [`Self::page`], it never opens a tab.
    fn current_page(&self) -> Option<Page<'_>> {
        Some(Page::new(self, self.with(|window| window.current.clone())?, Duration::ZERO))
    }

    /// Shows text in the current tab for as long as it takes to read. Nothing is waited for.
    pub fn caption(&self, text: &str) {
        self.overlay.lock().is_used = true;
        if let Some(page) = self.current_page() {
            page.tell_top("showCaption", json!([text]));
        }
    }

    /// Keeps a question in the current tab, through navigations, until a person answers it or the future is dropped.
    pub async fn ask(&self, question: &Question) -> Choice {
        let _asking = Asking(self);
        loop {
            if let Some(page) = self.current_page() {
                match page.pose(question).await {
                    Ok(Some(choice)) => return choice,
                    Ok(None) => continue,
                    Err(_) => {}
                }
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

impl<'w> Page<'w> {
    /// Rings a control for a moment. Nothing is waited for.
    pub fn highlight(&self, control: Handle) {
        self.window.overlay.lock().is_used = true;
        if let Ok(document) = self.document(control.document) {
            self.ask(&document, "showHighlight", json!([control.node]));
        }
    }

    pub async fn screenshot_without_overlay(&self, picture: Picture) -> Result<Vec<u8>> {
        let _aside = self.put_aside(|overlay| &mut overlay.pictures, |overlay| overlay.is_used).await;
        self.screenshot(picture).await
    }

    /// Only a question takes input, so nothing is sent or waited for unless one is open.
    pub(super) async fn let_input_through(&self) -> Aside<'_, 'w> {
        self.put_aside(|overlay| &mut overlay.actions, |overlay| overlay.is_asking).await
    }

    async fn put_aside(&self, count: fn(&mut Overlay) -> &mut u32, is_in_way: fn(&Overlay) -> bool) -> Aside<'_, 'w> {
        // Sent under the lock, so that the page hears of changes in the order that they were made.
        let replies = {
            let mut overlay = self.window.overlay.lock();
            *count(&mut overlay) += 1;
            if is_in_way(&overlay) { self.tell_documents("stepAside", json!([overlay.aside()])) } else { Vec::new() }
        };
        let (aside, briefly) = (Aside { page: self, count }, self.given(Duration::ZERO));
        // A page that cannot answer is for the command itself to report.
        futures_util::future::join_all(replies.into_iter().map(|reply| briefly.answer(reply))).await;
        aside
    }

    async fn pose(&self, question: &Question) -> Attempt<Option<Choice>> {
        let top = self.top().await?;
        let reply = {
            let mut overlay = self.window.overlay.lock();
            (overlay.is_used, overlay.is_asking) = (true, true);
            self.ask(&top, "poseQuestion", json!([question, overlay.aside()]))
        };
        self.hear(reply).await
    }

    fn tell_top(&self, function: &str, arguments: Value) {
        if let Ok(Some(top)) = self.tab(|tab| tab.documents.get(&self.target).cloned()) {
            self.ask(&top, function, arguments);
        }
    }

    fn tell_documents(&self, function: &str, arguments: Value) -> Vec<Reply> {
        let documents: Vec<_> = self.tab(|tab| tab.documents.values().cloned().collect()).unwrap_or_default();
        documents.iter().map(|document| self.ask(document, function, arguments.clone())).collect()
    }
}
