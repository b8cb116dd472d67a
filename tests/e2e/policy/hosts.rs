//! One loopback server under many names, which notes every request.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::response::{Html, IntoResponse, Redirect, Response};
use parking_lot::Mutex;

use crate::support::{Env, Ran, eventually};

pub const SPECULATES: &str = r#"<a href={b}/prefetch>Next</a><script type=speculationrules>
    {"prefetch": [{"urls": ["{b}/prefetch"]}], "prerender": [{"urls": ["{b}/prerender"]}]}</script>"#;

/// In pages and commands, `{a}`, `{b}` and `{c}` are the origins of `a.localhost` and so on, and `{port}` is their port.
pub struct Hosts {
    pub env: Env,
    port: u16,
    served: Arc<Served>,
    runtime: Option<tokio::runtime::Runtime>,
}

#[derive(Default)]
struct Served {
    pages: Mutex<HashMap<String, String>>,
    /// The host, and the method with the path.
    requests: Mutex<Vec<(String, String)>>,
}

impl Hosts {
    /// Each page is served under every name. `/to?URL` redirects.
    pub fn serving(pages: &[(&str, &str)]) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (port, served) = (listener.local_addr().unwrap().port(), Arc::<Served>::default());
        let router = axum::Router::new().fallback(answer).with_state(served.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        let hosts = Self { env: Env::new(), port, served, runtime: Some(runtime) };
        hosts.served.pages.lock().extend(pages.iter().map(|(path, page)| ((*path).to_owned(), hosts.fill(page))));
        hosts
    }

    /// With a session open on `{a}/`.
    pub fn open(pages: &[(&str, &str)]) -> Self {
        let hosts = Self::serving(pages);
        hosts.ok("start --headless --url {a}/");
        hosts
    }

    pub fn fill(&self, text: &str) -> String {
        let with_origin =
            |text: String, name| text.replace(&format!("{{{name}}}"), &format!("http://{name}.localhost:{{port}}"));
        ["a", "b", "c"].into_iter().fold(text.to_owned(), with_origin).replace("{port}", &self.port.to_string())
    }

    pub fn run(&self, line: &str) -> Ran {
        self.env.run(&self.fill(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    #[track_caller]
    pub fn refused(&self, line: &str) -> Ran {
        self.run(line).exits(2).has("the site policy")
    }

    /// Takes the requests that have come for hosts that begin so, but for icons.
    pub fn take(&self, host: &str) -> Vec<String> {
        // A wrong one would have been sent by now, but may still be on its way.
        std::thread::sleep(Duration::from_millis(200));
        let mut requests = self.served.requests.lock();
        let taken = requests.extract_if(.., |(to, _)| to.starts_with(host)).map(|(_, request)| request);
        taken.filter(|request| request != "GET /favicon.ico").collect()
    }

    #[track_caller]
    pub fn saw_nothing(&self, host: &str) {
        assert_eq!(self.take(host), [""; 0], "requests reached {host}");
    }

    #[track_caller]
    pub fn awaits(&self, host: &str, request: &str) {
        let has_come = || self.served.requests.lock().iter().any(|(to, seen)| to.starts_with(host) && seen == request);
        eventually(&format!("{request} to reach {host}"), has_come);
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

async fn answer(State(served): State<Arc<Served>>, request: Request) -> Response {
    let (host, path) = (request.headers()["host"].to_str().unwrap().to_owned(), request.uri().path());
    served.requests.lock().push((host, format!("{} {path}", request.method())));
    let page = served.pages.lock().get(path).cloned().unwrap_or_default();
    match path {
        "/to" => Redirect::temporary(request.uri().query().unwrap()).into_response(),
        _ if path.ends_with(".js") => ([("content-type", "text/javascript")], page).into_response(),
        _ => Html(format!("<!doctype html><meta charset=utf-8>{page}")).into_response(),
    }
}
