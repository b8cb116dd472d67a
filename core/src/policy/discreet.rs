//! Actions in words that can be shown to anyone: nothing that was typed, and no part of an address that could be a token.

use regex::{Captures, regex};
use url::Url;

use crate::page::Action;
use crate::text::{ELLIPSIS, clip, quoted};

/// The name of the command that does it.
pub fn method_of(action: &Action) -> &'static str {
    match action {
        Action::Goto { .. } => "goto",
        Action::Back => "back",
        Action::Forward => "forward",
        Action::Reload => "reload",
        Action::Click { .. } | Action::Toggle { .. } => "click",
        Action::Hover => "hover",
        Action::Fill { .. } => "fill",
        Action::Type { .. } => "type",
        Action::Select { .. } => "select",
        Action::Press { .. } => "press",
        Action::Scroll { .. } => "scroll",
        Action::Upload { .. } => "upload",
        Action::Drag => "drag",
        Action::Dialog { .. } => "dialog",
        Action::Eval { .. } => "eval",
        Action::Cdp { .. } => "cdp",
        Action::Resize { .. } => "resize",
        Action::OpenTab { .. } => "open",
        Action::SwitchTab { .. } => "switch",
        Action::CloseTab => "close",
    }
}

/// `targets` are roles and names. `url` is the page that it was done on, or for one that opens an address, that address.
pub fn describe<'a>(action: &Action, targets: impl Iterator<Item = (&'a str, &'a str)>, url: &str) -> String {
    let name = |(role, name): (&str, &str)| format!("{role} {}", quoted(&clip(&without_tokens(name), 80)));
    let (method, targets) = (method_of(action), targets.map(name).collect::<Vec<_>>());
    match action {
        Action::Goto { .. } | Action::OpenTab { .. } => format!("{method} {}", address(url)),
        // Enough single keys spell a password.
        Action::Press { key } if is_a_character(key) => "press a character".to_owned(),
        Action::Cdp { method, .. } => format!("cdp {}", clip(method.split_whitespace().next().unwrap_or_default(), 80)),
        _ if holds_input(action) => [&[method.to_owned()], &targets[..]].concat().join(" "),
        _ => action.describe(&targets),
    }
}

/// Why an action failed, unless that may quote or measure what it typed.
pub fn failure(action: &Action, message: &str) -> String {
    let is_press_of_character = matches!(action, Action::Press { key } if is_a_character(key));
    if holds_input(action) || is_press_of_character {
        return "it failed, for a reason that may quote its input".to_owned();
    }
    clip(&without_tokens(message.lines().next().unwrap_or_default()), 200)
}

fn holds_input(action: &Action) -> bool {
    use Action::{Cdp, Eval, Fill, Select, Type, Upload};
    matches!(action, Fill { .. } | Type { .. } | Select { .. } | Upload { .. } | Eval { .. } | Cdp { .. })
}

fn is_a_character(key: &str) -> bool {
    key.rsplit('+').next().is_some_and(|last| last.chars().count() <= 1 || last.eq_ignore_ascii_case("space"))
}

/// Its origin, and those parts of its path that are plain words or small numbers.
fn address(url: &str) -> String {
    let plain = regex!(r"^(|\d{1,3}|v\d|[A-Za-z][a-z]{0,14}([-_.][a-z]{1,15}){0,2})$");
    match Url::parse(url) {
        Ok(url) if url.origin().is_tuple() && url.scheme() != "blob" => {
            let shown = |part: &str| if plain.is_match(part) { part.to_owned() } else { ELLIPSIS.to_string() };
            let path: Vec<_> = url.path().split('/').map(shown).collect();
            clip(&format!("{}{}", url.origin().ascii_serialization(), path.join("/")), 200)
        }
        Ok(url) => format!("{}:{ELLIPSIS}", url.scheme()),
        Err(_) => ELLIPSIS.to_string(),
    }
}

fn without_tokens(text: &str) -> String {
    let addresses = regex!(r"(?i)\b(?:[a-z]+://|data:)\S*[^\s:,]");
    addresses.replace_all(text, |found: &Captures| address(&found[0])).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_keeps_only_what_cannot_be_a_token() {
        let shown = address("https://me:pw@a.test:8443/users/12/reset/Zk3p9Qx/482913/done.html?code=abc#k=v");
        assert_eq!(shown, "https://a.test:8443/users/12/reset/…/…/done.html");
        assert_eq!(address("data:text/html,secret"), "data:…");
        let failure = failure(&Action::Back, "cannot open http://a.test/x?code=abc: net::ERR_FAILED");
        assert_eq!(failure, "cannot open http://a.test/x: net::ERR_FAILED");
    }

    #[test]
    fn nothing_that_was_typed_is_told() {
        let told = |action: Action| describe(&action, [("textbox", "PIN")].into_iter(), "");
        assert_eq!(told(Action::Fill { text: "4821".into() }), "fill textbox \"PIN\"");
        assert_eq!(told(Action::Press { key: "Shift+a".into() }), "press a character");
        assert_eq!(told(Action::Press { key: "Enter".into() }), "press Enter in textbox \"PIN\"");
    }
}
