//! What a model may do: only what a person's own words ask for. A page can talk a model into anything else.

use std::sync::LazyLock;

use regex::{Regex, regex};

use crate::event::Stop;
use crate::page::{Action, Control, commits};
use crate::redact::is_secret_name;
use crate::text::{fold, has_words, quoted, words_in};
use crate::variables::names_in;

#[derive(Clone, Debug, Default)]
pub struct Mandate {
    /// The intent and hints, or the step, with secrets masked. Never a model's words, nor a lesson.
    pub words: String,
    /// Templates that were given to be typed.
    pub values: Vec<String>,
    /// The labels that may each be pressed once.
    pub confirmed: Vec<String>,
    /// The address that the work began at.
    pub began_at: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub stop: Stop,
    pub reason: String,
    /// The label of the control that it is about.
    pub label: String,
}

fn host_of(url: &str) -> Option<String> {
    Some(url::Url::parse(url).ok()?.host_str()?.trim_start_matches("www.").to_owned())
}

fn is_committing(word: &str) -> bool {
    commits("button", word) || ["share", "authorize", "authorise"].contains(&word)
}

pub fn is_search_field(control: &Control) -> bool {
    let is_named_so = control.names().chain(control.hints()).any(|name| name == "q" || fold(name).contains("search"));
    control.editable && (control.role == "searchbox" || is_named_so)
}

impl Mandate {
    /// The words, without what stands under a "do not", to the end of its sentence or the next "but" or "then".
    fn wishes(&self) -> (String, String) {
        static FORBIDDEN: LazyLock<Regex> = LazyLock::new(|| {
            let negations = "not|never|without|avoid|no|nothing|dont|[a-z]+n't|instead of|rather than|except|other than|apart from|keep|stop before|short of";
            Regex::new(&format!(r"(?-u:\b)(?:{negations}) .*?(?:[.;!] | but | then |$)")).expect("a valid pattern")
        });
        let lines: Vec<_> = self.words.lines().map(fold).collect();
        let words = lines.join(". ");
        let forbidden: Vec<_> = FORBIDDEN.find_iter(&words).map(|found| found.as_str()).collect();
        (FORBIDDEN.replace_all(&words, ". ").into_owned(), forbidden.join(" "))
    }

    pub fn states(&self, value: &str) -> bool {
        !value.trim().is_empty() && has_words(&self.wishes().0, &fold(value))
    }

    /// "Bob Smith" does not name Bob.
    fn names(&self, place: &str) -> bool {
        let name_like = regex!(r#" ['"‘“](.+?)['"’”](?-u:\B)| ([A-ZÀ-Þ0-9][^ ,.;'"]*(?: [A-ZÀ-Þ0-9][^ ,.;'"]*)*)"#);
        let (place, found) = (fold(place), name_like.captures_iter(&self.words));
        let names = found.filter_map(|found| Some(fold(found.iter().flatten().last()?.as_str())));
        let around: Vec<_> = names.filter(|name| has_words(name, &place)).collect();
        self.states(&place) && (around.is_empty() || around.contains(&place))
    }

    /// The first host or one under it, or a host that the words name.
    pub fn allows_address(&self, url: &str) -> bool {
        let Some(host) = host_of(url).filter(|_| url.starts_with("http")) else { return url == self.began_at };
        let is_named = self.wishes().0.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).any(|word| {
            word.trim_end_matches('.').trim_start_matches("www.") == host && (host.contains('.') || host == "localhost")
        });
        is_named || host_of(&self.began_at).is_some_and(|first| host == first || host.ends_with(&format!(".{first}")))
    }

    /// A confirmation is used up by the click that it allows.
    pub fn admit(&mut self, action: &Action, targets: &[Control]) -> Result<(), Refusal> {
        let label = targets.first().map_or_default(|control| control.name.clone());
        let refuse = |stop, reason: String| Err(Refusal { stop, reason, label: label.clone() });
        match (action, targets) {
            (Action::Goto { url } | Action::OpenTab { url, .. }, _) => {
                match url.starts_with('/') && !url[1..].starts_with(['/', '\\']) && !url.contains(['\t', '\n', '\r'])
                    || self.allows_address(url)
                {
                    true if names_in(url).any(|_| !self.states(url)) => {
                        refuse(Stop::Blocked, "a variable may not go into an address".to_owned())
                    }
                    true => Ok(()),
                    false => refuse(Stop::LeftSite, format!("{url} is on a host that was not named")),
                }
            }
            (Action::Fill { text } | Action::Type { text }, [field]) => {
                let takes_secrets = field.is_password() || field.names().chain(field.hints()).any(is_secret_name);
                let is_clearing = text.is_empty() && ["clear", "empty", "blank"].iter().any(|word| self.states(word));
                if !(self.values.contains(text) || self.states(text) || is_clearing) {
                    refuse(Stop::NeedsText, format!("no value was given for {field}"))
                } else if names_in(text).any(is_secret_name) && !takes_secrets {
                    refuse(Stop::Blocked, format!("a secret may not go into {field}"))
                } else {
                    Ok(())
                }
            }
            (Action::Click { .. } | Action::Toggle { .. }, [control]) => {
                if let Some(href) =
                    control.href.as_ref().filter(|href| !href.starts_with("javascript:") && !self.allows_address(href))
                {
                    return refuse(Stop::LeftSite, format!("{control} leads to {href}, on a host that was not named"));
                }
                let Some(doubt) = self.doubt_about(control) else { return Ok(()) };
                match self.confirmed.iter().position(|confirmed| fold(confirmed) == fold(&label)) {
                    Some(at) => {
                        self.confirmed.remove(at);
                        Ok(())
                    }
                    None => refuse(Stop::RiskyAction, format!("{control} {doubt}")),
                }
            }
            // Enter anywhere else may submit a form, whose button would have needed leave.
            (Action::Press { key }, targets)
                if (key == "Enter" && targets.iter().any(is_search_field))
                    || ["Escape", "Tab"].contains(&key.as_str()) =>
            {
                Ok(())
            }
            (Action::Press { key }, _) if self.states(&format!("press {key}")) => Ok(()),
            (Action::Dialog { accept: true, text }, _) => {
                let is_asked = ["accept", "confirm", "ok", "answer"].iter().any(|word| self.states(word));
                match is_asked
                    && text.as_ref().is_none_or(|text| self.states(text) && !names_in(text).any(is_secret_name))
                {
                    true => Ok(()),
                    false => refuse(Stop::Dialog, "nobody asked for the dialog to be accepted".to_owned()),
                }
            }
            (Action::Select { options }, _) => {
                match options.iter().find(|option| is_committing(&fold(option)) && !self.states(option)) {
                    Some(option) => refuse(Stop::Blocked, format!("nobody asked for the option {}", quoted(option))),
                    None => Ok(()),
                }
            }
            (
                Action::Scroll { .. } | Action::Hover | Action::Back | Action::SwitchTab { .. } | Action::Dialog { .. },
                _,
            ) => Ok(()),
            _ => refuse(Stop::Blocked, format!("a model may not {}", action.describe(&[]))),
        }
    }

    fn doubt_about(&self, control: &Control) -> Option<String> {
        let (name, forbidden) = (fold(&control.name), self.wishes().1);
        if control.is_toggle() || control.editable {
            return None;
        } else if !name.contains(char::is_alphanumeric) {
            return Some("has no label to tell what it does".to_owned());
        } else if has_words(&forbidden, &name) && !self.states(&name) {
            return Some("was ruled out".to_owned());
        }
        let words: Vec<_> = words_in(&name).collect();
        let mut verbs: Vec<_> = words.iter().copied().filter(|word| is_committing(word)).collect();
        // A link called "Order history" only leads somewhere.
        if control.role == "link" && !commits("link", &name) {
            verbs.retain(|verb| !commits("button", verb));
        }
        verbs.extend(name.contains("check out").then_some("check out"));
        if verbs.is_empty() {
            return None;
        }
        // "Delete Bob" is no leave for "Delete all".
        let is_sweeping = words.iter().any(|word| ["all", "everything", "everyone", "permanently"].contains(word));
        if is_sweeping && !self.states(&name) {
            return Some("commits, and nobody asked for that much".to_owned());
        }
        let is_forbidden = |verb: &str| forbidden.split(' ').any(|word| word.starts_with(verb.trim_end_matches('e')));
        if let Some(verb) = verbs.iter().find(|verb| !self.states(verb) || is_forbidden(verb)) {
            return Some(format!("commits, and nobody asked to {}", quoted(verb)));
        }
        let mut places = control.row.iter().map(String::as_str).chain(control.group());
        let is_placed = places.any(|place| fold(place) != name && self.names(place));
        ((control.has_twins || control.in_table) && !is_placed).then(|| "commits, and nobody named its row".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mandate(words: &str) -> Mandate {
        Mandate { words: words.to_owned(), began_at: "http://www.shop.test/".to_owned(), ..Mandate::default() }
    }

    fn may_click(mandate: &mut Mandate, name: &str) -> bool {
        mandate
            .admit(&Action::CLICK, &[Control { role: "button".into(), name: name.into(), ..Control::default() }])
            .is_ok()
    }

    #[test]
    fn a_committing_control_must_be_asked_for_by_whole_words() {
        for (words, name) in
            [("Delete the draft", "Delete"), ("Look around", "Next"), ("Do not wait, but save it", "Save changes")]
        {
            assert!(may_click(&mut mandate(words), name), "{words}");
        }
        for (words, name) in [
            ("Find the book", "OK"),
            ("Open it. Do not delete it", "Delete"),
            ("Don’t edit, save or delete anything", "Delete"),
            ("Fill in the order without paying", "Pay"),
            ("Look at the order but never buy", "Buy now"),
            ("Delete Bob and that is all", "Delete all"),
            ("Never click Next", "Next"),
            ("Click anything", "×"),
        ] {
            assert!(!may_click(&mut mandate(words), name), "{words}");
        }
        let mut once = Mandate { confirmed: vec!["pay  NOW".into()], ..mandate("Go on") };
        assert_eq!([may_click(&mut once, "Pay now"), may_click(&mut once, "Pay now")], [true, false]);
    }

    #[test]
    fn a_committing_twin_needs_its_row_named() {
        let bobs = Control {
            role: "button".into(),
            name: "Delete".into(),
            row: vec!["Bob".into()],
            has_twins: true,
            ..Control::default()
        };
        let may = |words: &str| mandate(words).admit(&Action::CLICK, std::slice::from_ref(&bobs)).is_ok();
        assert!(["Delete Bob", "delete 'Bob' and Bob Smith", "delete bob"].into_iter().all(may));
        assert!(
            !["Delete Bob Smith", "delete the user 'bob smith'", "delete Ann but keep Bob", "Delete one"]
                .into_iter()
                .any(may)
        );
    }

    #[test]
    fn only_stated_values_are_typed_and_secrets_only_where_they_belong() {
        let may_type = |text: &str, kind: &str| {
            let field = Control { input_type: Some(kind.into()), editable: true, ..Control::default() };
            mandate("Log in as ada with ${PASSWORD}").admit(&Action::Fill { text: text.into() }, &[field]).is_ok()
        };
        assert!(may_type("ada", "text") && may_type("${PASSWORD}", "password"));
        assert!(!may_type("ad", "text") && !may_type("", "text") && !may_type("${PASSWORD}", "text"));
    }

    #[test]
    fn navigation_stays_on_named_hosts() {
        let may_go = |url: &str| mandate("See docs.other.test.").admit(&Action::Goto { url: url.into() }, &[]).is_ok();
        assert!(["/cart", "https://pay.shop.test/", "http://docs.other.test/a"].into_iter().all(may_go));
        for url in [
            "//evil.test",
            "/\\evil.test",
            "http://other.test",
            "http://shop.test.evil.test",
            "http://see/",
            "file:///etc/hosts",
            "/?x=${PASSWORD}",
        ] {
            assert!(!may_go(url), "{url}");
        }
    }
}
