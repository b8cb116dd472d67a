use std::path::Path;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use reverie_core::Result;

use super::{replay, test};
use crate::cli::Request;
use crate::client::{Client, print};
use crate::files::cannot;
use crate::project;
use crate::protocol::Output;
use crate::runner::RunFlags;

const PAGE: &str = include_str!("../../../demo/index.html");
const SCRIPT: &str = include_str!("../../../demo/app.js");
const SPEC: &str = include_str!("../../../demo/reading-list.md");

/// Run a spec on a small bundled app and replay it, with no key and no set-up
///
/// Example: reverie demo --headed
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
        let mut flags = RunFlags::default();
        (flags.variables, flags.headed) = (vec!["DEMO_PASSWORD=open sesame".to_owned()], self.headed);
        let test = client.call(Request::Test(test::Args::of_spec("reading-list.md".into(), url, flags.clone())))?;
        if test.exit_code != 0 {
            return Ok(test);
        }
        if !client.caller.json {
            let _ = print::part(&format!("{}\n\nReplaying that run from the log\n", test.body));
        }
        let replay =
            client.call(Request::Replay(replay::Args { run: "last".to_owned(), flags, ..replay::Args::default() }))?;
        let dashboard = client.ask::<serde_json::Value>(Request::Ui(Default::default()))?["url"].take();
        let body = match test.body.strip_suffix('}').filter(|_| client.caller.json) {
            Some(fields) => format!("{fields},\"replay\":{},\"dashboard\":{dashboard}}}", replay.body),
            None => format!(
                "{}\n\nTry your own app: reverie init\nSee both runs, frame by frame: {}",
                replay.body,
                dashboard.as_str().unwrap_or_default()
            ),
        };
        Ok(Output { body, ..replay })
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
