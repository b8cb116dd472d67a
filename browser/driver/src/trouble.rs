//! What can go wrong under a command. Callers recover from some kinds, and the rest reach the user.

use reverie_core::Error;
use reverie_core::page::Dialog;

pub type Attempt<T> = Result<T, Trouble>;

#[derive(Debug)]
pub enum Trouble {
    /// The document that was being spoken to has been replaced.
    Stale,
    Dialog(Dialog),
    StillLoading(String),
    Unresponsive,
    Crashed,
    TabClosed,
    BrowserGone,
    Protocol(String),
    /// Already in the user's terms.
    Said(Error),
}

impl Trouble {
    pub fn from_protocol(message: String) -> Self {
        const STALE: [&str; 7] = [
            "Cannot find context",
            "uniqueContextId not found",
            "context was destroyed",
            "target navigated or closed",
            "Could not find object with given id",
            "Session with given id not found",
            "Not attached to an active page",
        ];
        // The protocol gives all of these the same error code.
        if STALE.iter().any(|sign| message.contains(sign)) { Self::Stale } else { Self::Protocol(message) }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Said(error)
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Stale => Self::failed("the page changed under the command", "reverie observe"),
            Trouble::Dialog(dialog) => {
                Self::refused(format!("the page is blocked by its {dialog}"), "reverie dialog accept (or dismiss)")
            }
            Trouble::StillLoading(url) => Self::failed(
                format!("the tab is still loading {url}"),
                "wait and try again, or give a longer --timeout",
            ),
            Trouble::Unresponsive => Self::failed("the page is not responding", "reverie goto <URL>"),
            Trouble::Crashed => Self::failed("the tab has crashed", "reverie goto <URL>"),
            Trouble::TabClosed => Self::failed("the tab was closed", "reverie tabs"),
            Trouble::BrowserGone => Self::failed("the browser has exited", "reverie start --url <URL>"),
            Trouble::Protocol(message) => Self::failed(format!("the browser answered: {message}"), "reverie observe"),
            Trouble::Said(error) => error,
        }
    }
}
