//! Drives Chromium over the DevTools protocol. It knows nothing of the log, of plans or of models.
//!
//! A [`Browser`] is one connection. A [`Window`] is one user's tabs and cookies in it. A [`Page`] is one tab, for the
//! length of one command.

mod browser;
mod launch;
mod page;
mod personal;
mod policy;
mod refs;
mod transport;
mod trouble;
mod window;
mod wire;

pub use browser::block::{Blocked, BlockedKind};
pub use browser::handover::Handover;
pub use browser::history::{ConsoleLine, NetworkLine};
pub use browser::intercept::Route;
pub use browser::{Browser, WindowOptions};
pub use launch::{Launch, find_browser};
pub use page::navigate::resolve_url;
pub use page::overlay::{Choice, Question};
pub use page::screenshot::{Picture, PictureFormat};
pub use page::storage::SavedState;
pub use page::{Observation, Outcome, Page};
pub use personal::{Guest, PersonalTab, page_scripts};
pub use window::{TabInfo, Window};

use chromiumoxide::cdp::browser_protocol as cdp;
use chromiumoxide::cdp::js_protocol::runtime;
