//! Making the next step that a reply names act where the command did.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use reverie_core::run::check_session_name;

use crate::protocol::Caller;

/// A command in a hint, with what leads up to it. Quoted words may be a page's, and are matched only to be passed over.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\B'[^']*'|"(?:\\.|[^"\\])*"|(?<lead>^|then: |anew: |\(or |`)reverie (?<name>[a-z]+)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// These are about reverie's own browsers, or about all of the user's.
const IN_NO_ONE_BROWSER: [&str; 3] = ["start", "extension", "browsers"];

impl Caller {
    /// The hint, with this caller's `--session` or `--browser` in each of its commands that names neither.
    pub fn aim(&self, hint: &str) -> String {
        let (flag, place) = match (&self.session, &self.browser) {
            (Some(name), _) => ("--session", name),
            (None, Some(id)) => ("--browser", id),
            (None, None) => return hint.to_owned(),
        };
        let applies = |name: &&str| self.session.is_some() || !IN_NO_ONE_BROWSER.contains(name);
        let aimed = |found: &Captures| match found.name("name").map(|name| name.as_str()).filter(applies) {
            Some(name) if check_session_name(place).is_ok() => {
                format!("{}reverie {flag} {place} {name}", &found["lead"])
            }
            _ => found[0].to_owned(),
        };
        COMMAND.replace_all(hint, aimed).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_aimed_once_and_quoted_words_are_left_alone() {
        let shop = Caller { session: Some("shop".into()), ..Caller::default() };
        for marked in [
            "reverie @accept (or reverie @reject --hint '<advice>')",
            "reverie @mark 1 pass (or fail), or to do it anew: reverie @pilot",
            "if it's done, then: reverie @resolve 1 done; it's in `reverie @checkpoints`",
            "reverie @do --continue --confirm='Pay, then: reverie ends'",
            r#"reverie @do --continue --confirm="Ada's \"own\", then: reverie ends""#,
            "reverie --session other stop",
            "run reverie outside it",
        ] {
            let aimed = marked.replace('@', "--session shop ");
            assert_eq!([shop.aim(&marked.replace('@', "")), shop.aim(&aimed)], [aimed.as_str(); 2]);
        }
    }

    #[test]
    fn a_browser_is_named_only_where_it_applies_and_only_if_it_is_a_plain_word() {
        let in_browser = |id: &str, hint| Caller { browser: Some(id.into()), ..Caller::default() }.aim(hint);
        assert_eq!(in_browser("b1", "reverie tabs (or reverie start)"), "reverie --browser b1 tabs (or reverie start)");
        assert_eq!(in_browser("b1; ls", "reverie tabs"), "reverie tabs");
    }
}
