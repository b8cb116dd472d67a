//! Commands that open the dashboard.

pub mod ui;
pub mod watch;

use reverie_core::Result;
use serde_json::json;

use crate::cli::Request;
use crate::client::Client;
use crate::command::Done;
use crate::protocol::Output;

fn address(url: String) -> Done {
    Done::new(url.clone(), json!({ "url": url }))
}

/// Sends a request, and opens the dashboard's address in its reply. Only the client knows the person's display.
pub fn call_and_open(client: &Client, request: Request) -> Result<Output> {
    let output = client.call(request)?;
    let pattern = regex::Regex::new(r#"http://127\.0\.0\.1:\d+/\w+/\?token=[^\s"]+"#).expect("a valid pattern");
    // Text from a page may come before it, and never after.
    if pattern.find_iter(&output.body).last().is_some_and(|url| !crate::dashboard::show(url.as_str())) {
        eprintln!("no browser could be opened here; open the address yourself");
    }
    Ok(output)
}

pub fn opens_browser(request: &Request) -> bool {
    match request {
        Request::Ui(args) => !args.print_only && !args.stop,
        Request::Watch(args) => !args.print_only,
        Request::Start(args) => args.ui,
        _ => false,
    }
}
