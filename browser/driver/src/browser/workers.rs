//! Workers, which make requests of their own. They are let go at once unless a site policy has rules to hold them to.

use reverie_core::policy::Policy;

use super::attach::Attached;
use super::state::State;
use super::{attach, block};
use crate::cdp::fetch;
use crate::runtime;
use crate::wire::{Notice, Reply, Wire};

/// A page's own, whose requests are paused in the page's session.
pub const DEDICATED: &str = "worker";
/// These two belong to no one tab, and so are announced by the browser itself.
pub const SERVICE: &str = "service_worker";
pub const SHARED: &str = "shared_worker";

pub struct Worker {
    pub window: u32,
    pub kind: String,
    url: String,
    was_running: bool,
}

/// Takes on a worker. `None` if there is no need, or it is someone else's.
pub fn adopt(wire: &Wire, state: &mut State, parent: &str, attached: &Attached) -> Option<()> {
    let Attached { session_id: session, target_info: info, waiting_for_debugger } = attached;
    let of_tab = state.sessions.get(parent).and_then(|target| Some(state.tabs.get(target)?.window));
    let of_worker = state.workers.get(parent).map(|worker| worker.window);
    let window = of_tab.or(of_worker).or_else(|| Some(state.owner_of(&info.browser_context_id)?.0))?;
    let policy = Some(&state.windows.get(&window)?.policy).filter(|policy| block::reaches_workers(policy))?;
    let worker =
        Worker { window, kind: info.r#type.clone(), url: info.url.clone(), was_running: !waiting_for_debugger };
    wire.send(session, &attach::without_bodies());
    wire.send(session, &attach::auto_attach(&[DEDICATED]));
    hold(wire, session, &worker, policy);
    state.workers.insert(session.to_owned(), worker);
    Some(())
}

pub fn hold(wire: &Wire, session: &str, worker: &Worker, policy: &Policy) -> Reply {
    if worker.kind == SHARED && worker.was_running {
        block::forbid_requests(wire, session, policy);
    } else if worker.kind != DEDICATED {
        wire.send(session, &fetch::EnableParams::default());
    }
    block::cut_sockets(wire, session, policy)
}

pub fn fold(wire: &Wire, state: &mut State, notice: &Notice) -> Option<()> {
    let worker = state.workers.get(notice.session)?;
    match notice.method {
        "Fetch.requestPaused" => {
            let window = state.windows.get_mut(&worker.window)?;
            block::answer_worker(wire, notice.session, window, &worker.url, notice.parse()?);
        }
        // One that was stopped and is needed again waits for us, as a new one does.
        "Inspector.targetReloadedAfterCrash" => {
            wire.send(notice.session, &runtime::RunIfWaitingForDebuggerParams::default());
        }
        _ => {}
    }
    Some(())
}
