use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use reverie_core::Result;
use reverie_projections::run_folder;
use serde_json::json;

use crate::client::Client;
use crate::command::{Done, Reply};
use crate::files::cannot;
use crate::project;
use crate::protocol::Output;

const FILES: [(&str, &str); 3] = [
    (".gitignore", "runs/\ncache/\ndownloads/\n"),
    (
        "README.md",
        "# Reverie\n\n- `specs/` holds the browser tests. Commit them, and run them with `reverie test`.\n\
         - `runs/` holds what each run recorded, and is ignored by git.\n\
         - `config.toml`, if you add one, holds settings such as `viewport = \"1280x800\"`.\n",
    ),
    (
        "specs/README.md",
        "# Specs\n\nEach Markdown file here is a test. Save this as `login.md`, fit it to your app, and run `reverie test`.\n\n\
         ```markdown\n---\nurl: http://localhost:3000/\n---\n# Log in\n\n## Steps\n\
         1. Type 'ada' into Username and ${PASSWORD} into Password, then click Log in.\n\
         2. Check that the page shows 'Welcome'.\n```\n",
    ),
];

/// Create `.reverie/` here, with a folder for specs; files that exist are left alone
///
/// Example: reverie init
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        let folder = client.caller.cwd.join(project::FOLDER);
        run_folder::create_root(&client.caller.cwd)
            .and_then(|_| fs::create_dir_all(folder.join("specs")))
            .map_err(cannot("create", &folder))?;
        let mut created = Vec::new();
        for (name, content) in FILES {
            match File::create_new(folder.join(name)).and_then(|mut file| file.write_all(content.as_bytes())) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                written => created.push(written.map(|()| name).map_err(cannot("write", &folder.join(name)))?),
            }
        }
        let state = if created.is_empty() { "already there" } else { "ready" };
        let text = format!(
            "{} is {state}\nnext: write a spec as .reverie/specs/README.md shows, then run `reverie test`",
            folder.display()
        );
        Ok(Done::new(text, json!({ "path": folder, "created": created })).render(client.caller.json))
    }
}
