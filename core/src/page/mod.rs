//! What a page holds, what can be done to it, and the rules for naming and checking its parts.

mod action;
mod check;
mod condition;
mod control;
mod effect;
mod fingerprint;
mod reading;
mod scope;
mod target;
mod value;

pub use action::{Action, Button, Scroll};
pub use check::{Finding, judge};
pub use condition::{Condition, Matcher, State, Subject};
pub use control::{Control, Group, Handle, Item, Ref};
pub use effect::{Dialog, Effect, Rect, Traffic};
pub use fingerprint::Fingerprint;
pub use reading::{Query, Reading, Region};
pub use scope::{Scope, ScopeKind};
pub use target::{Miss, Naming, Purpose, Target};
pub use value::{Kept, ListOption, choose_option};
