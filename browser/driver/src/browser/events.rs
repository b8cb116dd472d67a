//! Folding protocol events into the state. Only the fields that are used are parsed, so new ones break nothing.

use reverie_core::page::Dialog;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::state::{Document, Loading, State, Tab};
use super::{attach, block, downloads, intercept, sites, workers};
use crate::wire::{Notice, ROOT, Wire, parse};
use crate::{cdp, personal};

/// A page that alerts in a loop must not fill the memory, or the next reply.
const DIALOGS_KEPT: usize = 10;

/// The fields of the many small events, of which each has a few.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    session_id: String,
    frame_id: String,
    url: String,
    disposition: String,
    navigation_type: String,
    execution_context_unique_id: String,
    backend_node_id: i64,
    frame: Frame,
    context: Context,
    data: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    id: String,
    url: String,
    url_fragment: String,
    security_origin: String,
    unreachable_url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Context {
    id: i64,
    unique_id: String,
    name: String,
    aux_data: ContextFrame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContextFrame {
    is_default: bool,
    frame_id: String,
}

impl Notice<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        parse(self.params).ok()
    }
}

pub fn fold(wire: &Wire, state: &mut State, notice: &Notice) -> Option<()> {
    match notice.method {
        "Target.attachedToTarget" => attach::adopt(wire, state, notice.session, notice.parse()?),
        "Target.detachedFromTarget" => detach(wire, state, &notice.parse::<Fields>()?.session_id)?,
        "Reverie.released" => {
            let session = notice.parse::<Fields>()?.session_id;
            personal::note_released(state, &session);
            detach(wire, state, &session)?
        }
        "Reverie.policyChanged" => personal::mirror_policy(state, &notice.parse()?),
        "Reverie.denied" => personal::note_denied(state, notice.session, notice.parse()?)?,
        "Browser.downloadWillBegin" => downloads::begin(state, notice.parse()?)?,
        "Browser.downloadProgress" => downloads::progress(state, &notice.parse()?)?,
        "Fetch.requestPaused" if notice.session == ROOT => block::answer_page(wire, state, notice.parse()?),
        _ if state.workers.contains_key(notice.session) => workers::fold(wire, state, notice)?,
        method => {
            let id = state.new_id();
            let target = state.sessions.get(notice.session)?;
            let tab = state.tabs.get_mut(target)?;
            let window = state.windows.get_mut(&tab.window)?;
            if method == "Page.frameNavigated" && window.contexts.first() == Some(&tab.context) {
                let origin = notice.parse::<Fields>()?.frame.security_origin;
                window.origins.extend(origin.starts_with("http").then_some(origin));
            }
            sites::fold(tab, target, notice);
            match method.split_once('.')? {
                ("Network", event) => super::requests::fold(tab, target, event, notice.parse()?)?,
                ("Fetch", _) if tab.serves_blanks => intercept::serve_blank(wire, notice.session, notice.parse()?),
                ("Fetch", "authRequired") => intercept::answer_challenge(wire, notice.session, window, notice.parse()?),
                ("Fetch", _) => block::answer(wire, notice.session, window, (target, tab), notice.parse()?),
                ("Runtime", "consoleAPICalled") => tab.add_console(notice.session, notice.parse()?),
                ("Runtime", "exceptionThrown") => tab.add_exception(notice.session, notice.parse()?),
                ("Page", "screencastFrame") => super::screencast::fold(wire, tab, notice.parse()?),
                ("Page", "javascriptDialogOpening") => {
                    tab.sites.of_dialog = notice.parse::<Fields>()?.url;
                    open_dialog(wire, tab, window.options.answer_dialogs, notice.parse()?)
                }
                _ => fold_page(tab, target, id, notice, notice.parse()?),
            }
        }
    }
    Some(())
}

fn detach(wire: &Wire, state: &mut State, session: &str) -> Option<()> {
    wire.abandon(session);
    state.workers.remove(session);
    let target = state.sessions.remove(session)?;
    let tab = state.tabs.get_mut(&target)?;
    if tab.session != session {
        tab.documents.retain(|_, document| document.session != session);
        return Some(());
    }
    let tab = state.tabs.remove(&target)?;
    state.sessions.retain(|_, owner| *owner != target);
    let newest = state.tabs_of(tab.window).pop().filter(|(_, tab)| !tab.is_persons()).map(|(target, _)| target.clone());
    let successor = tab.opener.filter(|opener| state.tabs.contains_key(opener)).or(newest);
    let window = state.windows.get_mut(&tab.window)?;
    if window.current == Some(target) {
        window.current = successor;
    }
    Some(())
}

fn open_dialog(wire: &Wire, tab: &mut Tab, standing_answer: Option<bool>, dialog: Dialog) {
    match standing_answer {
        Some(accept) => {
            wire.send(&tab.session, &cdp::page::HandleJavaScriptDialogParams::new(accept));
            if tab.answered_dialogs.len() < DIALOGS_KEPT {
                tab.answered_dialogs.push(dialog);
            } else {
                tab.further_dialogs += 1;
            }
        }
        None => tab.dialog = Some(dialog),
    }
    tab.withhold_dialog();
}

fn fold_page(tab: &mut Tab, top_frame: &str, new_id: u32, notice: &Notice, fields: Fields) {
    let is_top = fields.frame_id == top_frame;
    match notice.method {
        "Runtime.executionContextCreated" if fields.context.name == *attach::WORLD => {
            let Context { id: context_id, unique_id, aux_data, .. } = fields.context;
            let session = notice.session.to_owned();
            let frame = aux_data.frame_id;
            tab.documents.insert(
                frame.clone(),
                Document { id: new_id, frame, session, context_id, unique_id, owner: None, object: None },
            );
        }
        "Runtime.executionContextCreated" if fields.context.aux_data.is_default => {
            tab.main_worlds.insert(fields.context.aux_data.frame_id, fields.context.unique_id);
        }
        "Runtime.executionContextDestroyed" => {
            tab.main_worlds.retain(|_, id| *id != fields.execution_context_unique_id);
            tab.documents.retain(|_, document| document.unique_id != fields.execution_context_unique_id);
        }
        "Runtime.executionContextsCleared" => tab.documents.retain(|_, document| document.session != notice.session),
        "Page.frameRequestedNavigation" if is_top && fields.disposition == "currentTab" => {
            tab.loading = Loading::Asked(Instant::now());
        }
        "Page.frameStartedNavigating" if is_top && !fields.navigation_type.to_lowercase().contains("samedocument") => {
            tab.loading = Loading::Fetching(fields.url);
        }
        "Page.frameNavigated" if fields.frame.id == top_frame => {
            let Frame { url, url_fragment, unreachable_url, .. } = fields.frame;
            if unreachable_url.is_none() {
                tab.load_error = None;
            }
            tab.url = unreachable_url.unwrap_or(url + &url_fragment);
            tab.loading = Loading::Parsing;
            tab.loading_frames.clear();
            tab.listeners.clear();
            tab.requests.forget_page();
            tab.has_crashed = false;
        }
        "Page.navigatedWithinDocument" if is_top => {
            tab.url = fields.url;
            if matches!(tab.loading, Loading::Asked(_)) {
                tab.loading = Loading::Idle;
            }
        }
        "Page.domContentEventFired" if notice.session == tab.session && tab.loading == Loading::Parsing => {
            tab.loading = Loading::Resources;
        }
        // This may be the end of the load before the one that has just been asked for.
        "Page.frameStoppedLoading" if is_top && !matches!(tab.loading, Loading::Asked(_)) => {
            tab.loading = Loading::Idle
        }
        "Page.frameStartedLoading" if !is_top => _ = tab.loading_frames.insert(fields.frame_id),
        "Page.frameStoppedLoading" => _ = tab.loading_frames.remove(&fields.frame_id),
        "Page.frameDetached" if !notice.params.contains("\"swap\"") => _ = tab.loading_frames.remove(&fields.frame_id),
        "Page.javascriptDialogClosed" => tab.dialog = None,
        "Page.windowOpen" => tab.popups_asked += 1,
        "Page.fileChooserOpened" => tab.file_chooser = Some((notice.session.to_owned(), fields.backend_node_id)),
        "Input.dragIntercepted" => tab.drag = fields.data,
        "Inspector.targetCrashed" if notice.session == tab.session => {
            (tab.has_crashed, tab.loading) = (true, Loading::Idle);
        }
        _ => {}
    }
}
