use std::path::Path;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use reverie_core::Result;

use super::test;
use crate::cli::Request;
use crate::client::{Client, print};
use crate::files::cannot;
use crate::project;
use crate::protocol::Output;

const PAGE: &str = include_str!("../../../demo/index.html");
const SCRIPT: &str = include_str!("../../../demo/app.js");
const SPEC: &str = include_str!("../../../demo/reading-list.md");

/// Run a spec on a small bundled app, with no key and no set-up
#[derive(clap::Args)]
pub struct Args {
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
}

impl Args {
    pub fn run(self, client: &Client) -> Result<Output> {
        // A project of its own, so that the demo leaves nothing where it was run.
        let folder = client.home.0.join("demo");
        let spec = folder.join("reading-list.md");
        client.home.create()?;
        let write = std::fs::create_dir_all(folder.join(project::FOLDER)).and_then(|()| std::fs::write(&spec, SPEC));
        write.map_err(cannot("write", &spec))?;
        let (_server, url) = serve().map_err(cannot("serve", Path::new("the demo app")))?;

        let mut client = client.clone();
        client.caller.cwd = folder.canonicalize().map_err(cannot("use", &folder))?;
        if !client.caller.json {
            let _ = print::part(&format!("Running {} on a small app at {url}\n", spec.display()));
        }
        let (specs, variables) = (vec!["reading-list.md".into()], vec!["DEMO_PASSWORD=open sesame".to_owned()]);
        let args = test::Args { specs, url: Some(url), variables, headed: self.headed, ..test::Args::default() };
        let mut output = client.call(Request::Test(args))?;
        if !client.caller.json {
            output.body += "\n\nSee what was recorded: reverie events --all\nTry your own app: reverie init";
        }
        Ok(output)
    }
}

/// Serves until the runtime is dropped.
fn serve() -> std::io::Result<(tokio::runtime::Runtime, String)> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let url = format!("http://{}/", listener.local_addr()?);
    let app = Router::new()
        .route("/", get(Html(PAGE)))
        .route("/app.js", get(([("content-type", "text/javascript")], SCRIPT)));
    runtime.spawn(axum::serve(listener, app).into_future());
    Ok((runtime, url))
}
