//! Setting up each tab and frame while it is still paused, so that nothing it does is missed.

use std::sync::LazyLock;

use serde::Deserialize;

use super::state::{State, Tab, WindowState};
use super::{Shared, intercept};
use crate::trouble::Attempt;
use crate::wire::{ROOT, Wire};
use crate::{cdp, runtime};

macro_rules! page_script {
    ($($file:literal),*) => { concat!("'use strict';\n", $(include_str!(concat!("../../page/", $file, ".js"))),*) };
}

pub const SCRIPT: &str = page_script!(
    "tree",
    "roles",
    "names",
    "visibility",
    "walk",
    "rows",
    "describe",
    "scene",
    "read",
    "activity",
    "aim",
    "overlay",
    "question",
    "guard",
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
    session_id: String,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    url: String,
    opener_id: Option<String>,
    browser_context_id: Option<String>,
    /// The extension's number for a tab of the person's.
    number: Option<u32>,
}

fn auto_attach(kind: &str) -> cdp::target::SetAutoAttachParams {
    let only = cdp::target::FilterEntry { exclude: None, r#type: Some(kind.to_owned()) };
    cdp::target::SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(cdp::target::TargetFilter::new(vec![only])),
        ..cdp::target::SetAutoAttachParams::new(true, true)
    }
}

pub async fn to_every_tab(shared: &Shared) -> Attempt<()> {
    shared.call(&auto_attach("page")).await.map(drop)
}

pub fn adopt(
    wire: &Wire,
    state: &mut State,
    parent_session: &str,
    Attached { session_id: session, target_info }: Attached,
) {
    let is_tab = parent_session == ROOT;
    let target =
        if is_tab { add_tab(state, &session, target_info) } else { state.sessions.get(parent_session).cloned() };
    let window = target.as_ref().and_then(|target| state.windows.get(&state.tabs.get(target)?.window));
    if let Some(window) = window {
        set_up(wire, &session, window, is_tab);
    }
    wire.send(&session, &runtime::RunIfWaitingForDebuggerParams::default());
    match target {
        Some(target) => drop(state.sessions.insert(session, target)),
        None => {
            drop(wire.send(parent_session, &cdp::target::DetachFromTargetParams { session_id: Some(session.into()) }))
        }
    }
}

/// Returns the target id, unless the tab belongs to someone else.
fn add_tab(state: &mut State, session: &str, info: TargetInfo) -> Option<String> {
    let mut owner = |context: &Option<String>| {
        let (id, window) = state.windows.iter_mut().find(|(_, window)| window.contexts.contains(context))?;
        let number = window.inherited_tabs.remove(&info.target_id).or(info.number).unwrap_or_else(|| {
            window.tabs_opened += 1;
            window.tabs_opened
        });
        Some((*id, number, context.clone()))
    };
    // The profile's own context has an id too, which nobody tells us.
    let (window, number, context) = owner(&info.browser_context_id).or_else(|| owner(&None))?;
    let tab = Tab {
        window,
        number,
        context,
        session: session.to_owned(),
        opener: info.opener_id,
        url: info.url,
        ..Tab::default()
    };
    state.tabs.insert(info.target_id.clone(), tab);
    Some(info.target_id)
}

pub fn viewport((width, height): (u32, u32)) -> cdp::emulation::SetDeviceMetricsOverrideParams {
    cdp::emulation::SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)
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
    // Bodies are never asked for, so the browser need not keep them.
    let unbuffered = cdp::network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        max_post_data_size: Some(2048),
        ..Default::default()
    };
    wire.send(session, &unbuffered);
    wire.send(session, &script(SCRIPT, Some(WORLD.clone())));
    wire.send(session, &script(TIMERS, None));
    wire.send(session, &auto_attach("iframe"));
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
    if intercept::is_needed(window) {
        intercept::enable(wire, session);
    }
}
