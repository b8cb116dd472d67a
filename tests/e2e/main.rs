//! End-to-end tests of the real binary, in real Chromium. Without Chromium they fail.

#[path = "../support/mod.rs"]
mod support;

mod actions;
mod agents;
mod builtin;
mod checks;
mod crashes;
mod daemon;
mod dashboard;
mod django;
mod engines;
mod extension;
mod faults;
mod hard_pages;
mod inspect;
mod install;
mod memory;
mod narration;
mod observing;
mod plans;
mod policy;
mod replay;
mod secrets;
mod sessions;
mod settling;
mod specs;
mod staging;
mod surface;
mod tabs;
mod toolkits;

/// The hard pages run here in a browser that reverie launched, and again under `extension`.
const IN_PERSONS_BROWSER: bool = false;
mod formats;
