//! Who may ask: this host by its own name, from its own pages, with the token or its cookie.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::{Server, Space};
use crate::daemon::{Context, Daemon};

const COOKIE: &str = "reverie_token";
const COOKIE_SECONDS: u32 = 30 * 86_400;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    // A run that is deleted must not live on in the browser's cache.
    ("cache-control", "no-store"),
];

#[derive(Clone)]
pub struct Site {
    pub daemon: Arc<Daemon>,
    pub(super) server: Arc<Server>,
}

/// A request that has been let in.
#[derive(Clone)]
pub struct Visit {
    pub site: Site,
    pub space: Space,
}

impl Site {
    /// Returns when the server or the daemon is ending.
    pub async fn closed(&self) {
        let (mut ending, mut is_stopped) = (self.daemon.ending.subscribe(), self.server.is_stopped.subscribe());
        tokio::select! {
            _ = ending.wait_for(Option::is_some) => {}
            _ = is_stopped.wait_for(|is_stopped| *is_stopped) => {}
        }
    }

    pub fn note_use(&self) {
        *self.server.last_used.lock() = Instant::now();
    }
}

impl Visit {
    pub fn context(&self) -> Context {
        self.space.context(&self.site.daemon)
    }
}

pub async fn guard(State(site): State<Site>, mut request: Request, next: Next) -> Response {
    let mut response = match admit(&site, &request) {
        Ok(Admitted::Visitor(space)) => {
            site.note_use();
            request.extensions_mut().insert(Visit { site, space });
            next.run(request).await
        }
        Ok(Admitted::WithToken { path, token }) => {
            let cookie = format!("{COOKIE}={token}; Path={path}; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax");
            ([(header::SET_COOKIE, cookie)], Redirect::to(&path)).into_response()
        }
        Err(refusal) => refusal.into_response(),
    };
    let fixed = HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(fixed);
    response
}

enum Admitted {
    Visitor(Space),
    /// It is sent on to an address with no token in it.
    WithToken {
        path: String,
        token: String,
    },
}

fn admit(site: &Site, request: &Request) -> Result<Admitted, (StatusCode, &'static str)> {
    let Server { port, token_hashes, spaces, is_stopped, .. } = &*site.server;
    let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    // Another name that resolves to this machine would make a stranger's page same-origin.
    let host =
        header("host").filter(|host| ["127.0.0.1", "localhost"].iter().any(|own| *host == format!("{own}:{port}")));
    let host = host.ok_or((StatusCode::FORBIDDEN, "The dashboard answers only as 127.0.0.1 or localhost."))?;
    let is_read = [Method::GET, Method::HEAD].contains(request.method());
    let is_own_origin = header("origin").map_or(is_read, |origin| origin.strip_prefix("http://") == Some(host));
    // Another port of this host is the same site to a browser, and sends no Origin with an image or a script.
    let is_embedded = header("sec-fetch-site").is_some_and(|from| !["same-origin", "none"].contains(&from))
        && header("sec-fetch-dest") != Some("document");
    if !is_own_origin || is_embedded {
        return Err((StatusCode::FORBIDDEN, "The dashboard answers only its own pages."));
    }
    if site.daemon.ending.borrow().is_some() || *is_stopped.borrow() {
        return Err((StatusCode::SERVICE_UNAVAILABLE, "The daemon is stopping. Run: reverie ui"));
    }

    let token_in = |pairs: &str, separator, name: &str| {
        let mut pairs = pairs.split(separator).filter_map(|pair: &str| pair.trim().split_once('='));
        pairs
            .find(|(key, value)| *key == name && token_hashes.contains(&super::hash_of(value)))
            .map(|(_, token)| token.to_owned())
    };
    let id = request.uri().path().split('/').nth(1).unwrap_or_default();
    let space = spaces.lock().get(id).cloned();
    match (space, token_in(request.uri().query().unwrap_or_default(), '&', "token")) {
        (Some(_), Some(token)) if is_read => Ok(Admitted::WithToken { path: format!("/{id}/"), token }),
        (Some(space), _) if token_in(header("cookie").unwrap_or_default(), ';', COOKIE).is_some() => {
            Ok(Admitted::Visitor(space))
        }
        _ => Err((StatusCode::UNAUTHORIZED, "This address needs its token. For a new one, run: reverie ui")),
    }
}
