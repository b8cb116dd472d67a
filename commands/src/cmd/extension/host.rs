use reverie_core::{Error, Result};

use crate::client::Client;
use crate::extension::{host, manifests};
use crate::protocol::Output;

/// Carry the extension's messages. The browser starts this
#[derive(clap::Args)]
pub struct Args {
    /// The extension that asked for it
    origin: String,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        if !manifests::allowed_ids(&client.home).iter().any(|id| manifests::origin_of(id) == self.origin) {
            return Err(Error::refused(format!("{} may not connect", self.origin), "reverie allow <ID>"));
        }
        host::serve(&client.home).map(|()| Output::default())
    }
}
