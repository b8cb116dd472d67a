//! The settings of coding agents, and reverie's entries in them.

use reverie_core::Result;

use crate::client::Client;

/// What `doctor` says of each agent that is found.
pub fn diagnose(_: &Client) -> Vec<(&'static str, Result<String>)> {
    vec![]
}
