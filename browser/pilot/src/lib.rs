//! Decides what to do on a page. It sees the page only through [`Page`]: no protocol and no log.

pub mod builtin;
pub mod step;

use reverie_core::Result;
use reverie_core::page::{Action, Condition, Control, Finding, Query, Reading};
use reverie_core::variables::Variables;

/// A page behind the action gate. Actions and conditions are given as templates, and recorded so.
pub trait Page: Send {
    fn variables(&self) -> &Variables;

    fn read(&mut self, query: &Query) -> impl Future<Output = Result<Reading>> + Send;

    fn act(&mut self, action: Action, targets: Vec<Control>) -> impl Future<Output = Result<()>> + Send;

    /// Waits for the conditions to hold, and returns how each stood at the end.
    fn check(&mut self, conditions: Vec<Condition>) -> impl Future<Output = Result<Vec<Finding>>> + Send;
}
