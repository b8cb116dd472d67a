pub mod accept;
pub mod auto;
pub mod delegate;
pub mod goal;
pub mod key;
pub mod pilot;
pub mod reject;
mod report;
pub mod run;
pub mod step;
pub mod suggest;

mod prelude {
    pub use reverie_core::event::Stop;
    pub use reverie_core::{Error, Result};
    pub use serde::{Deserialize, Serialize};

    pub use super::report::{DriveReport, TIME_LIMIT, UntilFlags};
    pub use crate::command::{Command, Done};
    pub use crate::daemon::Context;
    pub use crate::engines::{Choice, Seat};
}
