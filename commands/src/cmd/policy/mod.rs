//! Commands about the site policy.

pub mod audit;
pub mod rules;
