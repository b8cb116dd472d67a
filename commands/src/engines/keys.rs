//! The services that `reverie key` keeps a key for.

use serde::{Deserialize, Serialize};

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Typesafe,
    Openrouter,
}

/// In the order that they are tried.
pub const SERVICES: [Service; 2] = [Service::Typesafe, Service::Openrouter];

impl Service {
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Typesafe => "TYPESAFE_API_KEY",
            Self::Openrouter => "OPENROUTER_API_KEY",
        }
    }

    pub fn url_variable(self) -> &'static str {
        match self {
            Self::Typesafe => "TYPESAFE_BASE_URL",
            Self::Openrouter => "OPENROUTER_BASE_URL",
        }
    }
}

impl std::fmt::Display for Service {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}
