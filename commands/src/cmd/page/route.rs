use std::path::PathBuf;

use reverie_driver::Route;
use serde_json::json;

use super::prelude::*;
use crate::command::Done;
use crate::files;
use crate::session::parse_header;

const MAX_BODY_BYTES: u64 = 64 << 20;

/// Answer matching requests with a made-up response, or list such routes
///
/// The newest route that fits wins.
///
/// Example: reverie route /api/cart --status 500 --body '{"error": "down"}'
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Args {
    /// Text that the URL contains; `*` stands for anything
    pattern: Option<String>,
    /// The HTTP status [default: 200]
    #[arg(long, requires = "pattern", value_parser = clap::value_parser!(u16).range(200..600))]
    status: Option<u16>,
    /// The body
    #[arg(long, requires = "pattern", conflicts_with = "file")]
    body: Option<String>,
    /// A file that holds the body
    #[arg(long, requires = "pattern")]
    file: Option<PathBuf>,
    /// The type of the body [default: JSON or HTML if the body looks like it, or else plain text]
    #[arg(long, requires = "pattern", value_name = "TYPE")]
    content_type: Option<String>,
    /// A response header; repeatable
    #[arg(long, requires = "pattern", value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Fail the request, as a broken network would
    #[arg(long, requires = "pattern", conflicts_with_all = ["status", "body", "file"])]
    abort: bool,
    /// Remove the route with this pattern, or every route
    #[arg(long, alias = "remove", conflicts_with_all = ["status", "body", "file", "abort"])]
    clear: bool,
}

impl Command for Args {
    type Reply = Done;

    async fn run(self, cx: &Context) -> Result<Done> {
        let session = cx.page_session()?;
        let before = session.window.routes();
        let mut routes = before.clone();
        routes.retain(|route| self.pattern.as_ref().map_or(!self.clear, |pattern| route.pattern != *pattern));
        if let Some(pattern) = self.pattern.filter(|_| !self.clear) {
            let body = match self.file {
                Some(file) => files::read_bytes(&cx.caller.cwd.join(file), MAX_BODY_BYTES)?,
                None => self.body.unwrap_or_default().into_bytes(),
            };
            let guess = match body.trim_ascii_start().first() {
                Some(b'{' | b'[') => "application/json",
                Some(b'<') => "text/html; charset=utf-8",
                _ => "text/plain; charset=utf-8",
            };
            let mut headers: Vec<_> = self.header.iter().map(|header| parse_header(header)).collect::<Result<_>>()?;
            if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
                headers.push(("Content-Type".to_owned(), self.content_type.unwrap_or(guess.to_owned())));
            }
            routes.push(Route { pattern, status: (!self.abort).then_some(self.status.unwrap_or(200)), headers, body });
        }

        let answer = |route: &Route| route.status.map_or("aborted".to_owned(), |status| status.to_string());
        let listed: Vec<_> = routes.iter().map(|route| format!("{} -> {}", route.pattern, answer(route))).collect();
        let mut text = if listed.is_empty() { "no routes".to_owned() } else { listed.join("\n") };
        if !listed.is_empty() && !session.window.policy().is_open() {
            text.push_str("\nunder the site policy, a route holds only where the page and the request are both full");
        }
        let facts: Vec<_> =
            routes.iter().map(|route| json!({ "pattern": route.pattern, "status": route.status })).collect();
        if routes != before {
            session.set_routes(routes).await?;
        }
        Ok(Done::new(text, json!({ "routes": facts })))
    }
}
