//! Commands that look at a page or act on it.

pub mod act;
pub mod back;
pub mod batch;
pub mod cdp;
pub mod check;
pub mod click;
pub mod close;
pub mod console;
pub mod dialog;
pub mod drag;
pub mod eval;
pub mod fill;
mod flags;
pub mod goto;
pub mod hover;
pub mod nav;
pub mod network;
pub mod observe;
pub mod open;
pub mod press;
pub mod resize;
pub mod route;
pub mod screenshot;
pub mod scroll;
pub mod secret;
pub mod select;
pub mod state;
pub mod switch;
pub mod tab;
pub mod tabs;
pub mod text;
pub mod tidy_tabs;
pub mod type_keys;
pub mod upload;
pub mod wait;

pub use flags::parse_seconds;

/// What nearly every file here needs.
mod prelude {
    pub use std::fmt;

    pub use reverie_core::page::{Action, Purpose};
    pub use reverie_core::{Error, Result, texts};
    pub use serde::{Deserialize, Serialize};

    pub use super::flags::{ActionFlags, PageFlags, TargetFlags};
    pub use crate::command::{Command, Reply};
    pub use crate::daemon::Context;
    pub use crate::session::ActionReport;
}
