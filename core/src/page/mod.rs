//! What a page holds, what can be done to it, and the rules for naming and checking its parts.

mod action;
mod cells;
mod check;
mod condition;
mod control;
mod effect;
mod fingerprint;
mod heal;
mod identify;
mod mock;
mod reading;
mod scope;
mod source;
mod target;
mod value;

pub use action::{Action, Button, Scroll};
pub use cells::timeless;
pub use check::{Finding, judge};
pub use condition::{Condition, Matcher, State, Subject};
pub(crate) use control::is_passive;
pub use control::{Control, Group, Handle, Item, Ref};
pub use effect::{Dialog, Effect, Rect, Situation, Traffic};
pub use fingerprint::Fingerprint;
pub use heal::{Healing, commits};
pub use identify::{Found, same_family};
pub use mock::Mock;
pub use reading::{Query, Reading, Region};
pub use scope::{Scope, ScopeKind};
pub use source::Source;
pub use target::{Miss, Naming, Purpose, Target};
pub use value::{Kept, ListOption, choose_option};

/// A session numbers the tabs that it opens from 1. The other tabs of a person's own browser are numbered from here.
pub const FIRST_PERSONAL_TAB: u32 = 10_001;
