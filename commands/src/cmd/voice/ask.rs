use crate::command::{Command, Done};

#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Args {}

impl Command for Args {
    type Reply = Done;

    async fn run(self, _: &crate::daemon::Context) -> reverie_core::Result<Done> {
        unimplemented!()
    }
}
