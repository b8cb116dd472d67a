//! When a control with another label is still the one that was recorded.

use std::collections::BTreeSet;

use super::fingerprint::without_ids;
use super::identify::same_family;
use super::target::{field_name, plain_name};
use super::{Control, Fingerprint};
use crate::text::{clip, is_in, words_in};

/// Pressing a control with one of these in its name cannot be taken back, so a person must say that it is the same.
const COMMITTING: &str = "accept agree amend approve archive ban book buy cancel charge checkout clear confirm create deactivate decline delete \
    deny deploy destroy discard donate drop erase finish invite merge ok okay order overwrite pay place post publish purchase purge refund \
    register reject remove resend reserve reset restore revoke save send submit subscribe transfer trash unsubscribe update wipe withdraw yes";
/// Gaining or losing one of these changes what a control does, or to what.
const LOADED: &str = "add admin after again all alternative always and another ascending back backup before billing block both close collapse copy \
    current daily decrease descending disable down download edit enable end every everyone everything except expand export first force \
    former forward from guest hide import in including increase last later left less live lock login logout max maximum middle min minimum \
    monthly more mute never new newest next no none not off old oldest on only other out pause permanently play previous private \
    production public redo repeat replace resume right second selected shipping signup start stop test undo unlock unmute up upload weekly with without yearly";
/// These may come and go.
const FILLER: &str = "a an the my your our please now here click go to view see show open enter type choose pick page step item items it this button me";
/// A field's label may gain or lose these and still ask for the same thing, where "Name" is not "Company name".
const NEUTRAL: &str = "address choice field full method name number option optional preferred required text value";
/// The first of each stands for the rest.
const SYNONYMS: [&[&str]; 20] = [
    &["login", "log in", "sign in", "log on", "signin", "logon"],
    &["logout", "log out", "sign out", "log off", "signout"],
    &["signup", "sign up"],
    &["next", "continue", "proceed"],
    &["back", "previous", "prev"],
    &["search", "find", "look up", "lookup"],
    &["edit", "change", "modify"],
    &["close", "dismiss"],
    &["refresh", "reload"],
    &["cart", "shopping cart", "basket", "bag"],
    &["settings", "preferences", "options"],
    &["details", "more info", "more information", "info"],
    &["email", "email address", "e mail address", "e mail"],
    &["username", "user name"],
    &["phone", "phone number", "telephone", "tel"],
    &["postcode", "postal code", "zip code", "zip"],
    &["quantity", "qty"],
    &["last name", "surname", "family name"],
    &["first name", "given name", "forename"],
    &["filter", "apply filter", "apply filters", "filters"],
];

pub struct Healing<'a> {
    pub control: &'a Control,
    /// An attribute says that it is the same element, so there is no use in waiting for the old label.
    pub is_certain: bool,
}

fn words_of(name: &str) -> Vec<String> {
    let plain = plain_name(name).replace("n't", " not");
    words_in(field_name(&plain)).map(str::to_owned).collect()
}

/// The words of a name, with the first of its synonyms in place of each.
fn in_one_spelling(name: &str) -> String {
    let mut text = format!(" {} ", words_of(name).join(" "));
    for group in SYNONYMS {
        text =
            group[1..].iter().fold(text, |text, other| text.replace(&format!(" {other} "), &format!(" {} ", group[0])));
    }
    text.trim().to_owned()
}

/// The words that carry a name's meaning, each in its one spelling.
fn meaning_of(name: &str) -> BTreeSet<String> {
    let text = in_one_spelling(name);
    let singular = |word: &str| {
        word.strip_suffix('s').filter(|stem| stem.len() > 3 && !is_in(LOADED, word)).unwrap_or(word).to_owned()
    };
    text.split_whitespace().filter(|word| !is_in(FILLER, word)).map(singular).collect()
}

fn is_pressed(role: &str) -> bool {
    same_family("button", role)
}

/// Whether using a control with this role and name does something that cannot be taken back.
pub fn commits(role: &str, name: &str) -> bool {
    let words = words_of(name);
    // A link called "Order history" or "Blog post" only leads somewhere.
    let is_noun = |at: usize| {
        role == "link" && words.len() > 1 && (at > 0 || ["order", "post", "book"].contains(&words[0].as_str()))
    };
    let is_verb = |(at, word): (usize, &String)| {
        is_in(COMMITTING, word) && !(is_noun(at) && is_in("order post book place archive update", word))
    };
    (role.is_empty() || is_pressed(role))
        && (words.iter().enumerate().any(is_verb) || words.join(" ").contains("check out"))
}

fn is_loaded(word: &str) -> bool {
    is_in(LOADED, word) || is_in(COMMITTING, word) || word.contains(char::is_numeric)
}

fn opposes(old: &BTreeSet<String>, new: &BTreeSet<String>) -> bool {
    let is_opposite = |a: &String, b: &String| {
        ["un", "de", "dis", "non", "re"].iter().any(|prefix| a.strip_prefix(prefix) == Some(b))
    };
    old.iter().any(|a| new.iter().any(|b| is_opposite(a, b) || is_opposite(b, a)))
}

impl Control {
    fn could_commit_as(&self, wanted: &str) -> bool {
        commits(&self.role, wanted) || self.names().any(|name| commits(&self.role, name))
    }

    /// Whether its name is the wanted one but for listed synonyms, as "Sign in" is "Log in". Never so of one that commits.
    pub fn is_synonym_of(&self, wanted: &str) -> bool {
        let spelling = in_one_spelling(wanted);
        !spelling.is_empty()
            && self.names().any(|name| in_one_spelling(name) == spelling)
            && !self.could_commit_as(wanted)
    }

    /// The words that only `wanted` has, and those that only its name has. `None` if it commits, or if those words could
    /// change what it does, however near in meaning a model finds them.
    pub fn differences_from(&self, wanted: &str) -> Option<[Vec<String>; 2]> {
        let (asked, own) = (meaning_of(wanted), meaning_of(&self.name));
        let is_other = asked.is_empty()
            || own.is_empty()
            || self.could_commit_as(wanted)
            || opposes(&asked, &own)
            || asked.symmetric_difference(&own).any(|word| is_loaded(word));
        (!is_other).then(|| [asked.difference(&own).cloned().collect(), own.difference(&asked).cloned().collect()])
    }
}

impl Fingerprint {
    /// The one control in its place that can only be itself, reworded. `controls` must be all that the page has.
    pub fn heal<'a>(&self, controls: &'a [Control]) -> Option<Healing<'a>> {
        if commits(&self.role, &self.name) || self.selector.is_some() || self.position.is_some() || self.name.is_empty()
        {
            return None;
        }
        let of_its_kind = controls.iter().filter(|control| same_family(&self.role, &control.role));
        let fitting: Vec<_> =
            self.in_its_place(of_its_kind).into_iter().filter_map(|control| self.reworded_as(control)).collect();
        let (certain, likely): (Vec<_>, Vec<_>) = fitting.into_iter().partition(|healing| healing.is_certain);
        <[_; 1]>::try_from(if certain.is_empty() { likely } else { certain }).ok().map(|[only]| only)
    }

    fn reworded_as<'a>(&self, control: &'a Control) -> Option<Healing<'a>> {
        let now = Self::of(control);
        let was_there = self.beside.contains(&clip(&without_ids(&control.name), 40));
        let differs = |then: &Option<String>, now: &Option<String>| then.is_some() && now.is_some() && then != now;
        let is_other = differs(&self.path, &now.path)
            || differs(&self.value, &now.value)
            || (self.input_type.as_deref() == Some("password")) != control.is_password();
        // Where the name itself says which row it is, another name is another row.
        let names_a_row = (self.in_table || control.in_table) && self.in_row.is_empty() && is_pressed(&control.role);
        if was_there || is_other || names_a_row || commits(&control.role, &control.name) {
            return None;
        }
        let (old, new) = (meaning_of(&self.name), meaning_of(&control.name));
        let same_page = self.path.is_some() && self.path == now.path;
        // A link to the same page does the same, whether it says "Orders" or "Order history".
        let changes_meaning =
            |word: &String| is_loaded(word) && !(same_page && is_in("order post book archive update new more", word));
        if opposes(&old, &new) || old.symmetric_difference(&new).any(changes_meaning) {
            return None;
        }

        let is_certain = same_page || self.shares_hint_with(control);
        let same_group = self.group == now.group.as_deref().map(without_ids);
        let same_spot =
            same_group && !self.beside.is_empty() && self.beside == now.beside && !differs(&self.field, &now.field);
        let grows_or_shrinks = !old.is_empty() && !new.is_empty() && (old.is_subset(&new) || new.is_subset(&old));
        let is_field = !is_pressed(&control.role) && !control.is_toggle() && !control.role.ends_with("option");
        // "Search" may become "Search products", but "Tea" is not "Tea pot".
        let is_verb = |words: &BTreeSet<String>| {
            words.len() == 1
                && words.iter().all(|word| is_in("add apply edit export filter load refresh search sort", word))
        };
        let fits = if old == new {
            is_certain
                || (!old.is_empty() && (same_group || !self.in_row.is_empty()) && !differs(&self.field, &now.field))
        } else if is_certain {
            same_page || is_field || (grows_or_shrinks && (control.is_toggle() || control.role != "link"))
        } else {
            let is_neutral = |word: &String| is_in(NEUTRAL, word) || is_in(NEUTRAL, &format!("{word}s"));
            let asks_the_same = is_field && old.symmetric_difference(&new).all(is_neutral);
            same_spot && grows_or_shrinks && (asks_the_same || is_verb(&old) || is_verb(&new))
        };
        fits.then_some(Healing { control, is_certain })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With an attribute in common, and without.
    fn heals(role: &str, old: &str, new: &str) -> [bool; 2] {
        [Some("same".to_owned()), None].map(|test_id| {
            let control = |name: &str| Control {
                role: role.into(),
                name: name.into(),
                test_id: test_id.clone(),
                beside: vec![String::new(); 2],
                ..Control::default()
            };
            Fingerprint::of(&control(old)).heal(&[control(new)]).is_some()
        })
    }

    #[test]
    fn other_words_for_the_same_thing_heal() {
        for (old, new) in [
            ("Log in", "Sign in"),
            ("Next", "Continue"),
            ("Add to cart", "Add to basket"),
            ("Search", "Search products"),
        ] {
            assert_eq!(heals("button", old, new), [true; 2], "{old}");
        }
        assert_eq!(heals("textbox", "Name", "Full name"), [true; 2]);
        assert_eq!(heals("textbox", "Comment", "Message"), [true, false]);
        assert_eq!(heals("textbox", "Delivery", "Delivery address"), [true; 2]);
        for (old, new) in [("Name", "Company name"), ("Pet name", "Name"), ("Email", "Manager email")] {
            assert_eq!(heals("textbox", old, new), [true, false], "{new}");
        }
    }

    #[test]
    fn words_that_change_what_a_control_does_never_heal() {
        for (role, old, new) in [
            ("button", "Save", "Save changes"),
            ("button", "Next", "Next and pay"),
            ("button", "Log in", "Log out"),
            ("button", "Export", "Export all"),
            ("button", "Show filters", "Hide filters"),
            ("button", "Follow", "Unfollow"),
            ("button", "Add tea", "Add coffee"),
            ("button", "Add 1", "Add 10"),
            ("link", "Bob", "Bob Smith"),
            ("checkbox", "Email me", "Don't email me"),
            ("textbox", "Billing address", "Shipping address"),
            ("textbox", "Email", "Confirm email"),
        ] {
            assert_eq!(heals(role, old, new), [false; 2], "{old}");
        }
    }
}
