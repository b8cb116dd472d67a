//! Decides what to do on a page. It sees the page only through [`Page`]: no protocol and no log.

pub mod builtin;
mod common;
pub mod drive;
pub mod models;
pub mod pilot;
pub mod replay;
pub mod step;

use std::time::Duration;

pub use common::Halt;
use reverie_core::Result;
use reverie_core::event::{Actor, Event};
use reverie_core::page::{Action, Condition, Control, Effect, Finding, Mock, Query, Reading, Situation};
use reverie_core::text::Texts;
use reverie_core::variables::Variables;

/// A page behind the action gate. Actions and conditions are given as templates, and recorded so.
pub trait Page: Send {
    fn variables(&self) -> &Variables;

    /// Gives a variable a value, for the rest of the run.
    fn set_variable(&mut self, name: &str, value: String);

    /// Treats what this template comes to as a secret from now on.
    fn keep_secret(&mut self, template: &str);

    /// Masks every secret. Whatever goes to a model passes through here.
    fn redact(&self, value: &mut impl Texts);

    /// Says who chooses what follows.
    fn act_as(&mut self, by: Actor);

    /// Chooses the tab and the longest wait for what follows. `None` is the current tab, and the usual wait.
    fn turn_to(&mut self, tab: Option<u32>, timeout: Option<Duration>);

    /// How near in meaning each name is to `wanted`, as a cosine. `None` if no local model has been fetched.
    fn nearness(&self, wanted: &str, names: &[&str]) -> Option<Vec<f32>>;

    fn read(&mut self, query: &Query) -> impl Future<Output = Result<Reading>> + Send;

    /// As a JPEG.
    fn picture(&mut self) -> impl Future<Output = Result<Vec<u8>>> + Send;

    fn situation(&mut self) -> impl Future<Output = Result<Situation>> + Send;

    /// Waits until nothing is under way that could still change the page, or for as long as there is time.
    fn settle(&mut self) -> impl Future<Output = Result<()>> + Send;

    fn act(&mut self, action: Action, targets: Vec<Control>) -> impl Future<Output = Result<Effect>> + Send;

    /// Waits for the conditions to hold, for as long as usual or else `waits`, and returns how each stood at the end.
    fn check(
        &mut self,
        conditions: Vec<Condition>,
        waits: Option<Duration>,
    ) -> impl Future<Output = Result<Vec<Finding>>> + Send;

    fn mock(&mut self, routes: Vec<Mock>) -> impl Future<Output = Result<()>> + Send;

    /// Adds to the run something that the engine did by itself.
    fn record(&mut self, event: Event) -> impl Future<Output = Result<()>> + Send;
}
