//! A made-up response, as a run records it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mock {
    pub pattern: String,
    /// `None` fails the request.
    pub status: Option<u16>,
    /// Each as `Name: value`.
    pub headers: Vec<String>,
    /// `None` for one that is not text, or too long to keep.
    pub body: Option<String>,
}

crate::texts!(Mock { pattern, headers, body; status });
