use reverie_core::{Error, Result};

use crate::client::Client;
use crate::protocol::Output;

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: &Client) -> Result<Output> {
        Err(Error::refused("this is not built yet", "reverie --help"))
    }
}
