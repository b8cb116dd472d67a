//! Commands about the user's own browsers.

pub mod allow;
pub mod browsers;
pub mod group;
pub mod groups;
pub mod host;
pub mod stage;
pub mod ungroup;
