use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{AppendHeaders, Html, IntoResponse, Response};
use parking_lot::Mutex;

use super::{in_repo, test_app};

/// Serves `tests/sites/hard-pages` under `/t/`, pages that a test adds, and a few awkward endpoints.
pub struct Site {
    pub port: u16,
    shared: Arc<Shared>,
    runtime: Option<tokio::runtime::Runtime>,
}

#[derive(Default)]
struct Shared {
    port: u16,
    pages: Mutex<HashMap<String, String>>,
    hits: Mutex<Vec<String>>,
}

impl Site {
    pub fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let shared = Arc::new(Shared { port, ..Shared::default() });
        runtime.spawn(
            axum::serve(listener, axum::Router::new().fallback(answer).with_state(shared.clone())).into_future(),
        );
        Self { port, shared, runtime: Some(runtime) }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// Returns its URL. In the markup, `localhost:18700` is this site as another origin.
    pub fn page(&self, path: &str, html: &str) -> String {
        let page =
            format!("<!doctype html><meta charset=utf-8><title>Test</title><script src=/t/hit.js></script>{html}");
        self.shared.pages.lock().insert(path.to_owned(), page);
        self.url(path)
    }

    /// Those that have come since the last call.
    pub fn hits(&self) -> Vec<String> {
        // A wrong hit would have been sent by now, but may still be on its way.
        std::thread::sleep(Duration::from_millis(150));
        std::mem::take(&mut *self.shared.hits.lock())
    }

    /// Asserts that exactly these hits have come since the last call, in any order.
    #[track_caller]
    pub fn saw(&self, expected: &[&str]) {
        for _ in 0..500 {
            if self.shared.hits.lock().len() < expected.len() {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        let (mut hits, mut expected) = (self.hits(), expected.to_vec());
        hits.sort();
        expected.sort_unstable();
        assert_eq!(hits, expected);
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

async fn answer(State(site): State<Arc<Shared>>, request: Request) -> Response {
    let query: HashMap<_, _> =
        url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()).into_owned().collect();
    let number = |name: &str, default: u64| query.get(name).map_or(default, |text| text.parse().unwrap());
    let header = |name: &str| request.headers().get(name).map_or("none", |value| value.to_str().unwrap()).to_owned();
    let (path, headers) =
        (request.uri().path().to_owned(), ["authorization", "x-stage", "accept-language", "cookie"].map(header));
    drop(request);
    let with_port = |text: &str| text.replace(":18700", &format!(":{}", site.port));
    if let Some(page) = site.pages.lock().get(&path) {
        return Html(with_port(page)).into_response();
    }
    match path.as_str() {
        "/hit" => {
            site.hits.lock().push(query["v"].clone());
            StatusCode::OK.into_response()
        }
        "/cookie" => {
            site.hits.lock().push(headers[3].clone());
            ([("cache-control", "no-store")], Html("")).into_response()
        }
        "/poll" => {
            tokio::time::sleep(Duration::from_secs(20)).await;
            StatusCode::OK.into_response()
        }
        "/slow" => {
            tokio::time::sleep(Duration::from_millis(number("ms", 0))).await;
            (StatusCode::from_u16(number("status", 200) as u16).unwrap(), Html("<title>Slow</title><h1>Arrived</h1>"))
                .into_response()
        }
        "/file.csv" => {
            (AppendHeaders([("content-disposition", "attachment; filename=file.csv")]), "name,total\nTea,9.50\n")
                .into_response()
        }
        "/headers" => Html(format!("<p>{}", headers.join("<p>"))).into_response(),
        _ => {
            let name = path.strip_prefix("/t/").unwrap_or("missing");
            let file = if name == "react.js" { test_app(name) } else { in_repo("tests/sites/hard-pages").join(name) };
            let Ok(content) = std::fs::read_to_string(file) else { return StatusCode::NOT_FOUND.into_response() };
            let kind = ("content-type", if name.ends_with(".js") { "text/javascript" } else { "text/html" });
            let policy = (name == "csp.html")
                .then_some(("content-security-policy", "default-src 'self'; require-trusted-types-for 'script'"));
            let mut response = with_port(&content).into_response();
            response.headers_mut().extend(
                [kind]
                    .into_iter()
                    .chain(policy)
                    .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))),
            );
            response
        }
    }
}
