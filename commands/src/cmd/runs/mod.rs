//! Commands for past runs.

mod delete;
mod diff;
mod export;
mod hide;
mod import_legacy;
mod list;
mod report;
mod show;
pub mod walkthrough;

use reverie_core::Result;
use serde::{Deserialize, Serialize};

use crate::command::{Command, Done, Either};
use crate::daemon::Context;
use crate::shelf::{RootFlags, Shelf};

/// List, inspect, compare, export, report on, hide, delete and import runs
///
/// Example: reverie runs show last
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    roots: RootFlags,
}

#[derive(clap::Subcommand, Serialize, Deserialize)]
enum Action {
    List(list::Args),
    Show(show::Args),
    Diff(diff::Args),
    Export(export::Args),
    Report(report::Args),
    /// Leave runs out of lists; nothing is deleted
    ///
    /// Example: reverie runs hide login-20260105-093000
    Hide(hide::Args),
    /// List hidden runs again
    ///
    /// Example: reverie runs unhide login-20260105-093000
    Unhide(hide::Args),
    /// Hide every run that has ended as fail, blocked or incomplete
    ///
    /// Example: reverie runs prune
    Prune,
    Delete(delete::Args),
    ImportLegacy(import_legacy::Args),
}

impl Command for Args {
    type Reply = Either<list::Runs, Done>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let shelf = Shelf::new(cx, &self.roots)?;
        let done = match self.action.unwrap_or(Action::List(list::Args::default())) {
            Action::List(args) => return tokio::task::block_in_place(|| args.run(&shelf)).map(Either::One),
            Action::Show(args) => args.run(cx, &shelf),
            Action::Diff(args) => args.run(&shelf),
            Action::Export(args) => args.run(cx, &shelf),
            Action::Report(args) => tokio::task::block_in_place(|| args.run(cx, &shelf)),
            Action::Hide(args) => args.run(cx, &shelf, true).await,
            Action::Unhide(args) => args.run(cx, &shelf, false).await,
            Action::Prune => hide::prune(cx, &shelf).await,
            Action::Delete(args) => args.run(cx, &shelf).await,
            Action::ImportLegacy(args) => args.run(cx).await,
        };
        done.map(Either::Other)
    }
}
