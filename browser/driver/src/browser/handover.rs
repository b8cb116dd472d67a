//! Passing a running browser to the program that replaces this one, with its tabs and logins.

use std::os::fd::{AsRawFd, OwnedFd, RawFd};

use parking_lot::Mutex;
use reverie_core::{Error, Result};
use rustix::io::{FdFlags, fcntl_setfd};
use serde::{Deserialize, Serialize};

use super::state::{State, WindowState};
use super::{Browser, attach};
use crate::launch::{Identity, Process};
use crate::refs::Refs;
use crate::{Window, cdp};

#[derive(Serialize, Deserialize)]
pub struct Handover {
    /// Left open across `exec`.
    pub pipe: RawFd,
    process: Identity,
    /// Replies to the old program may still be on their way, so its numbers are not used again.
    next_call: u64,
    last_ref: u32,
    window: WindowState,
}

fn cannot(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("the browser cannot be handed over: {error}"), "reverie kill")
}

impl Browser {
    /// Lets go of every tab. Nothing but `exec` should follow.
    pub async fn hand_over(&self, window: &Window) -> Result<Handover> {
        let mut state = window.with(|window| window.clone());
        let number = |(target, tab): (&String, &super::state::Tab)| (target.clone(), tab.number);
        state.inherited_tabs = self.shared.state.lock().tabs_of(window.id).into_iter().map(number).collect();
        let detach = cdp::target::SetAutoAttachParams::new(false, false);
        self.shared.call(&cdp::target::SetAutoAttachParams { flatten: Some(true), ..detach }).await?;

        let process = self.process.lock();
        let Process { identity, pipe } = process.as_ref().ok_or_else(|| cannot("it was not started by reverie"))?;
        fcntl_setfd(pipe, FdFlags::empty()).map_err(cannot)?;
        let (next_call, last_ref) = (self.shared.wire.next_id() + 1000, window.refs.lock().last);
        Ok(Handover { pipe: pipe.as_raw_fd(), process: identity.clone(), next_call, last_ref, window: state })
    }

    pub async fn take_over(handover: Handover, pipe: OwnedFd) -> Result<(Self, Window)> {
        fcntl_setfd(&pipe, FdFlags::CLOEXEC).map_err(cannot)?;
        let process = Process { identity: handover.process, pipe: pipe.into() };
        let mut state = State::default();
        let id = state.new_id();
        state.windows.insert(id, handover.window);
        let browser = Self::over(process.transport().map_err(cannot)?, Some(process), state, handover.next_call);
        attach::to_every_tab(&browser.shared).await?;
        let window = Window {
            overlay: Default::default(),
            shared: browser.shared.clone(),
            id,
            refs: Mutex::new(Refs::after(handover.last_ref)),
        };
        Ok((browser, window))
    }
}
