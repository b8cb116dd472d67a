//! Commands that connect coding agents.

pub mod install;
pub mod mcp;
pub mod uninstall;
