//! Setting up each tab and frame while it is still paused, so that nothing it does is missed.

use std::sync::LazyLock;

use serde::Deserialize;

use super::state::{State, Tab, WindowState};
use super::{Shared, block, intercept, workers};
use crate::trouble::Attempt;
use crate::wire::{ROOT, Reply, Wire};
use crate::{cdp, runtime};

macro_rules! page_script {
    ($($file:literal),*) => { concat!("'use strict';\n", $(include_str!(concat!("../../page/", $file, ".js"))),*) };
}

pub const SCRIPT: &str = page_script!(
    "tree",
    "roles",
    "names",
    "visibility",
    "editors",
    "walk",
    "rows",
    "describe",
    "scene",
    "read",
    "activity",
    "aim",
    "pose",
    "overlay",
    "question",
    "guard",
    "seal",
    "fields",
    "scroll",
    "storage"
);
pub const TIMERS: &str = include_str!("../../page/main-world/timers.js");

/// Named anew by each daemon, since one that takes over a browser finds the last one's script still there.
pub static WORLD: LazyLock<String> = LazyLock::new(|| {
    let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("reverie-{}", since_epoch.as_micros())
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attached {
    pub session_id: String,
    pub target_info: TargetInfo,
    #[serde(default)]
    pub waiting_for_debugger: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    target_id: String,
    #[serde(default)]
    pub r#type: String,
    pub url: String,
    opener_id: Option<String>,
    opener_frame_id: Option<String>,
    pub browser_context_id: Option<String>,
    /// The extension's number for a tab of the person's.
    number: Option<u32>,
}

pub fn auto_attach(kinds: &[&str]) -> cdp::target::SetAutoAttachParams {
    let only = |kind: &&str| cdp::target::FilterEntry { exclude: None, r#type: Some((*kind).to_owned()) };
    cdp::target::SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(cdp::target::TargetFilter::new(Vec::from_iter(kinds.iter().map(only)))),
        ..cdp::target::SetAutoAttachParams::new(true, true)
    }
}

pub async fn to_every_tab(shared: &Shared) -> Attempt<()> {
    let mut kinds = vec!["page"];
    if shared.state.lock().windows.values().any(|window| block::reaches_workers(&window.policy)) {
        kinds.extend([workers::SERVICE, workers::SHARED]);
        shared.call(&block::pause_every_page()).await?;
    }
    shared.call(&auto_attach(&kinds)).await.map(drop)
}

pub fn adopt(wire: &Wire, state: &mut State, parent_session: &str, attached: Attached) {
    let session = attached.session_id.clone();
    let adopted = if attached.target_info.r#type.ends_with("worker") {
        workers::adopt(wire, state, parent_session, &attached)
    } else {
        adopt_frame(wire, state, parent_session, &session, attached.target_info)
    };
    wire.send(&session, &runtime::RunIfWaitingForDebuggerParams::default());
    if adopted.is_none() {
        wire.send(parent_session, &cdp::target::DetachFromTargetParams { session_id: Some(session.into()) });
    }
}

fn adopt_frame(wire: &Wire, state: &mut State, parent_session: &str, session: &str, info: TargetInfo) -> Option<()> {
    let is_tab = parent_session == ROOT;
    let target = if is_tab { add_tab(state, session, info)? } else { state.sessions.get(parent_session)?.clone() };
    let tab = state.tabs.get(&target)?;
    let window = state.windows.get(&tab.window)?;
    set_up(wire, session, window, is_tab);
    hold_to_policy(wire, session, window, tab);
    state.sessions.insert(session.to_owned(), target);
    Some(())
}

/// Returns the target id, unless the tab belongs to someone else.
fn add_tab(state: &mut State, session: &str, info: TargetInfo) -> Option<String> {
    let (window, context) = state.owner_of(&info.browser_context_id)?;
    let opener = info.opener_id.as_ref().and_then(|opener| state.tabs.get(opener));
    let of_opener = opener.map(|opener| opener.site_of(info.opener_frame_id.as_deref().unwrap_or_default()));
    let owner = state.windows.get_mut(&window)?;
    let number = owner.inherited_tabs.remove(&info.target_id).or(info.number).unwrap_or_else(|| {
        owner.tabs_opened += 1;
        owner.tabs_opened
    });
    let mut tab = Tab {
        window,
        number,
        context,
        session: session.to_owned(),
        opener: info.opener_id,
        url: info.url,
        ..Tab::default()
    };
    (tab.sites.policy, tab.sites.is_left_alone) = (owner.policy.clone(), owner.leaves_tabs_alone);
    tab.sites.of_opener = of_opener;
    state.tabs.insert(info.target_id.clone(), tab);
    Some(info.target_id)
}

pub fn viewport((width, height): (u32, u32)) -> cdp::emulation::SetDeviceMetricsOverrideParams {
    cdp::emulation::SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)
}

/// Bodies are never asked for, so the browser need not keep them.
pub fn without_bodies() -> cdp::network::EnableParams {
    cdp::network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        max_post_data_size: Some(2048),
        ..Default::default()
    }
}

fn set_up(wire: &Wire, session: &str, window: &WindowState, is_tab: bool) {
    let options = &window.options;
    let script = |source: &str, world_name| cdp::page::AddScriptToEvaluateOnNewDocumentParams {
        world_name,
        run_immediately: Some(true),
        ..cdp::page::AddScriptToEvaluateOnNewDocumentParams::new(source)
    };
    wire.send(session, &cdp::page::EnableParams::default());
    wire.send(session, &runtime::EnableParams::default());
    wire.send(session, &without_bodies());
    wire.send(session, &script(SCRIPT, Some(WORLD.clone())));
    wire.send(session, &script(TIMERS, None));
    // A worker waits for us even if it is not asked for, and then nothing would let it go.
    wire.send(session, &auto_attach(&["iframe", workers::DEDICATED]));
    // Without this, a tab in the background takes seconds over a mouse move.
    wire.send(session, &cdp::emulation::SetFocusEmulationEnabledParams::new(true));
    if let Some(size) = options.viewport.filter(|_| is_tab) {
        wire.send(session, &viewport(size));
    }
    if let Some(locale) = &options.locale {
        wire.send(session, &cdp::emulation::SetLocaleOverrideParams { locale: Some(locale.clone()) });
        let same_agent = cdp::emulation::SetUserAgentOverrideParams::new("");
        wire.send(
            session,
            &cdp::emulation::SetUserAgentOverrideParams { accept_language: Some(locale.clone()), ..same_agent },
        );
    }
    if let Some(time_zone) = &options.time_zone {
        wire.send(session, &cdp::emulation::SetTimezoneOverrideParams::new(time_zone));
    }
    if options.accept_invalid_certs {
        wire.send(session, &cdp::security::SetIgnoreCertificateErrorsParams::new(true));
    }
}

/// Has a session's requests paused if there is a reason to, and under a policy sees to its workers and sockets.
pub fn hold_to_policy(wire: &Wire, session: &str, window: &WindowState, tab: &Tab) -> Vec<Reply> {
    let mut replies = Vec::from_iter(intercept::is_needed(window, tab).then(|| intercept::enable(wire, session)));
    if tab.blocks_requests() && block::reaches_workers(&window.policy) {
        // Asking again brings the workers that were let go.
        replies.push(wire.send(session, &auto_attach(&["iframe", workers::DEDICATED])));
        replies.push(block::cut_sockets(wire, session, &window.policy));
    }
    replies
}
