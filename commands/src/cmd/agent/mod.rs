//! Commands that connect coding agents.

pub mod brief;
pub mod harvest;
pub mod hook;
pub mod install;
pub mod mcp;
pub mod uninstall;
