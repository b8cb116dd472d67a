//! Commands that open the dashboard.

pub mod ui;
pub mod watch;
