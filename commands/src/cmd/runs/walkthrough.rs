use std::path::PathBuf;

use reverie_core::Result;
use reverie_core::spec::{MAX_SPEC_BYTES, with_section};
use reverie_projections::walkthrough;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::command::{Command, Done};
use crate::daemon::Context;
use crate::files;
use crate::shelf::{RootFlags, Shelf};

/// Print a run as click-by-click Markdown, or put that into a spec
///
/// Example: reverie walkthrough last --write .reverie/specs/login.md
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// A run's id, or `last`
    run: String,
    /// Make it this spec's Walkthrough section, and leave the rest byte for byte
    #[arg(long, value_name = "SPEC")]
    write: Option<PathBuf>,
    #[command(flatten)]
    roots: RootFlags,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let stored = Shelf::new(cx, &self.roots)?.open(&self.run)?;
        let (markdown, path) =
            (walkthrough::render(&stored.detail, &stored.events), self.write.map(|spec| cx.caller.cwd.join(spec)));
        let facts = json!({ "run": stored.detail.run.id, "markdown": markdown, "path": path });
        let Some(path) = path else { return Ok(Done::new(markdown, facts)) };
        let source = files::read_verbatim(&path, MAX_SPEC_BYTES)?;
        files::replace(&path, &with_section(&source, "Walkthrough", &markdown))?;
        Ok(Done::new(format!("wrote the walkthrough into {}", path.display()), facts))
    }
}
