//! Naming one control, and the rules that find it or say why they cannot.

use std::fmt;

use regex::regex;
use serde::{Deserialize, Serialize};

use super::control::lead_to_one_page;
use super::scope::inside;
use super::{Control, Query, Reading, Scope};
use crate::text::{Texts, fold, has_words, likeness, quoted};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub naming: Naming,
    pub purpose: Purpose,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Scope>,
}

crate::texts!(Target { naming, within; purpose });

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Naming {
    /// The whole name, or failing that a part of it.
    Label(String),
    /// A field's name, id or test id, and for radio buttons the value.
    Hint {
        hint: String,
        value: Option<String>,
    },
    Selector(String),
    /// A tester's words, such as "Save" or "Email field". Only a whole name will do.
    Phrase(String),
}

impl Texts for Naming {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Label(text) | Self::Selector(text) | Self::Phrase(text) => visit(text),
            Self::Hint { hint, value } => {
                visit(hint);
                value.each_text(visit);
            }
        }
    }
}

/// What the control is wanted for, which rules most others out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Any,
    Click,
    Type,
    Choose,
    Toggle,
    /// Reading a field's value.
    Value,
}

impl Purpose {
    pub fn admits(self, control: &Control) -> bool {
        match self {
            Self::Any => true,
            Self::Click => !control.is_passive(),
            Self::Type => control.editable,
            Self::Choose => !control.options.is_empty() || ["combobox", "listbox"].contains(&control.role.as_str()),
            Self::Toggle => control.is_toggle(),
            Self::Value => control.editable || (control.value.is_some() && !control.is_toggle()),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Any | Self::Click => "control",
            Self::Type | Self::Value => "field",
            Self::Choose => "list",
            Self::Toggle => "checkbox",
        }
    }
}

#[derive(Debug)]
pub enum Miss<'a> {
    None,
    Tie(Vec<&'a Control>),
}

impl Target {
    pub fn new(naming: Naming, purpose: Purpose) -> Self {
        Self { naming, purpose, within: None }
    }

    /// A phrase without its noun, as it was spelled: "Save" for "Save button".
    pub fn name_in(phrase: &str) -> &str {
        let lower = phrase.to_ascii_lowercase();
        split_noun(&lower).map_or(phrase, |(name, _)| &phrase[..name.len()])
    }

    /// A reading that is sure to hold every match.
    pub fn query(&self) -> Query {
        let query = Query { region: self.within.as_ref().map(|scope| scope.name.clone()), ..Query::controls() };
        match &self.naming {
            Naming::Label(text) | Naming::Hint { hint: text, .. } => Query { named: Some(text.clone()), ..query },
            Naming::Selector(selector) => Query { selector: Some(selector.clone()), ..query },
            Naming::Phrase(phrase) => {
                let name = split_noun(&fold(phrase)).map_or(phrase.as_str(), |(name, _)| name).to_owned();
                Query { named: plain_name(&name).split(' ').max_by_key(|word| word.len()).map(str::to_owned), ..query }
            }
        }
    }

    /// A control that this found, with a note of how it was named.
    pub fn claim(&self, found: &Control) -> Control {
        let (mut control, scope) = (found.clone(), self.within.iter().map(|scope| scope.name.clone()));
        control.asked_as = scope.filter(|name| !name.is_empty()).collect();
        if let Naming::Phrase(phrase) = &self.naming {
            control.by_first_line = found.is_headed(phrase) || found.is_headed(Self::name_in(phrase));
        }
        match &self.naming {
            Naming::Selector(selector) => control.selector = Some(selector.clone()),
            Naming::Label(name) | Naming::Phrase(name) if name.contains("${") => control.asked_as.push(name.clone()),
            _ => {}
        }
        control
    }

    /// Every control that fits as well as the best one does.
    pub fn matches<'a>(&self, reading: &'a Reading) -> Vec<&'a Control> {
        let by_selector = matches!(self.naming, Naming::Selector(_));
        let mut pool: Vec<_> =
            reading.controls.iter().filter(|each| by_selector || self.purpose.admits(each)).collect();
        if let Some(scope) = &self.within {
            pool = scope.controls(pool, &reading.regions);
        }
        let suits = |control: &Control| match self.purpose {
            // Between a Search field and a Search button, a click is for the button.
            Purpose::Click => by_selector || !control.editable,
            // An open combobox and its own list of options have one name.
            Purpose::Choose => by_selector || control.role != "listbox" || !control.options.is_empty(),
            _ => true,
        };
        let ranked: Vec<_> =
            pool.into_iter().filter_map(|each| Some(((self.rank(each)?, suits(each)), each))).collect();
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, control)| control).collect()
    }

    pub fn find<'a>(&self, reading: &'a Reading) -> Result<&'a Control, Miss<'a>> {
        let mut found = self.matches(reading);
        // With Bob's row gone, his Delete is not that of Bob Smith.
        found.retain(|control| {
            !(self.within.as_ref().is_some_and(|scope| scope.is_part_of_a_name_in(control))
                && super::commits(&control.role, &control.name))
        });
        if found.iter().any(|control| !control.behind_modal) {
            found.retain(|control| !control.behind_modal);
        }
        // A link may pass for a button, but not beside a real one. In rows, it is the row that tells them apart.
        let says_button = matches!(&self.naming, Naming::Phrase(phrase) if fold(phrase).ends_with(" button"));
        let is_pressed =
            |each: &&Control| ["link", "clickable", "button"].contains(&each.role.as_str()) && !each.in_table;
        if says_button && found.iter().all(is_pressed) && found.iter().any(|each| each.role == "button") {
            found.retain(|control| control.role == "button");
        }
        // To a tester, links with one name that lead to one page are one link.
        let is_phrase = matches!(self.naming, Naming::Phrase(_));
        match found[..] {
            [] => Err(Miss::None),
            [only] => Ok(only),
            [first, ..] if is_phrase && lead_to_one_page(&found) => Ok(first),
            _ => Err(Miss::Tie(found)),
        }
    }

    /// The controls that come closest, for a message. The reading should hold them all.
    pub fn nearest<'a>(&self, reading: &'a Reading) -> Vec<&'a Control> {
        let (Naming::Label(wanted) | Naming::Phrase(wanted) | Naming::Hint { hint: wanted, .. }) = &self.naming else {
            return Vec::new();
        };
        let wanted = fold(wanted);
        let closeness = |control: &Control| {
            let names = control.names().chain(control.hints()).map(fold).filter(|name| !name.is_empty());
            let alike = names.map(|name| likeness(&name, &wanted) + f64::from(shares_words(&name, &wanted)));
            alike.fold(0.0, f64::max)
        };
        let mut near: Vec<_> = reading.controls.iter().map(|control| (closeness(control), control)).collect();
        near.retain(|(closeness, _)| *closeness >= 0.45);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().take(6).map(|(_, control)| control).collect()
    }

    /// Whether a usable control has the wanted words and more, or fewer: a person might have meant it.
    pub fn might_mean(&self, control: &Control) -> bool {
        let Naming::Phrase(phrase) = &self.naming else { return false };
        self.purpose.admits(control)
            && self.rank(control).is_none()
            && control.names().any(|name| shares_words(&fold(name), &fold(phrase)))
    }

    fn rank(&self, control: &Control) -> Option<u8> {
        match &self.naming {
            Naming::Selector(_) => Some(u8::from(!control.hidden)),
            Naming::Hint { hint, value } => {
                let right_value = value.is_none() || *value == control.value;
                (right_value && control.hints().any(|each| each == hint)).then_some(0)
            }
            Naming::Label(label) => {
                let label = fold(label);
                let names: Vec<_> = control.names().map(fold).collect();
                let whole = names.iter().any(|name| *name == label || plain_name(name) == label);
                let rank = if whole { 3 } else { 0 } + u8::from(!control.is_passive());
                let reads_field = matches!(self.purpose, Purpose::Value | Purpose::Toggle);
                let by_hint = (reads_field && control.hints().any(|hint| fold(hint) == label)).then_some(2);
                names.iter().any(|name| name.contains(&label)).then_some(rank).max(by_hint)
            }
            Naming::Phrase(phrase) => {
                let phrase = fold(phrase);
                let by_noun = || {
                    let fits = |roles: &[&str]| {
                        let drops_down = control.has_popup || control.expanded.is_some();
                        roles.contains(&control.role.as_str()) || (roles[0] == "combobox" && drops_down)
                    };
                    let (name, roles) = split_noun(&phrase).filter(|(_, roles)| fits(roles))?;
                    let is_search = name == "search" && roles.contains(&"searchbox");
                    let searches = control.role == "searchbox" || fold(&control.name).starts_with("search");
                    self.rank_name(name, control).or((name.is_empty() || (is_search && searches)).then_some(0))
                };
                let by_first_line = || {
                    let noun = split_noun(&phrase).filter(|(_, roles)| roles.contains(&control.role.as_str()));
                    (control.is_headed(&phrase) || noun.is_some_and(|(name, _)| control.is_headed(name))).then_some(0)
                };
                let by_name = self.rank_name(&phrase, control).map(|rank| rank + 3).or_else(by_noun);
                by_name.map(|rank| rank + 1).or_else(by_first_line)
            }
        }
    }

    fn rank_name(&self, wanted: &str, control: &Control) -> Option<u8> {
        let plain = plain_name(wanted);
        let names: Vec<_> = control.names().map(plain_name).collect();
        // In the row of Bob, "Delete" is what a tester calls the button whose full name is "Delete Bob".
        let names_its_row = |name: &String| {
            let rest = name.strip_prefix(&plain).and_then(|rest| rest.strip_prefix(' '));
            self.within.as_ref().zip(rest).is_some_and(|(scope, rest)| {
                let rest = rest.trim_matches(['\'', '"']);
                rest == fold(&scope.name) || control.row.iter().any(|cell| fold(cell) == rest)
            })
        };
        let is_field = control.editable || Purpose::Choose.admits(control) || control.is_toggle();
        if plain.is_empty() {
            None
        } else if names.contains(&plain) {
            Some(2)
        } else if names.iter().any(names_its_row) || (is_field && names.iter().any(|name| field_name(name) == plain)) {
            Some(1)
        } else {
            (is_field && control.hints().any(|hint| fold(&hint.replace(['_', '-'], " ")) == plain)).then_some(0)
        }
    }
}

fn shares_words(a: &str, b: &str) -> bool {
    has_words(a, b) || has_words(b, a)
}

/// A name without its decoration: "Email (required) *:" and "› Email" are both "email". "+" stays "+".
pub(super) fn plain_name(name: &str) -> String {
    let aside = regex!(r" ?\((?:required|optional|[0-9]+)\)");
    let name = fold(name);
    let plain = aside.replace_all(&name, "");
    let is_ornament = |c: char| !c.is_alphanumeric() && !"#$%€£)\"'".contains(c);
    let starts_number =
        plain.starts_with(['+', '-', '<', '>']) && plain[1..].trim_start().starts_with(char::is_numeric);
    let plain = if starts_number { &plain } else { plain.trim_start_matches(is_ornament) };
    let plain = plain.trim_end_matches(|c| is_ornament(c) && c != '+');
    if plain.is_empty() { name.clone() } else { plain.to_owned() }
}

/// A field's name without words that add no meaning: "Enter your email address" is "email".
pub(super) fn field_name(name: &str) -> &str {
    const FILLERS: [&str; 7] = ["enter ", "type ", "leave a ", "write a ", "add a ", "a ", "your "];
    let name = FILLERS.iter().fold(name, |name, filler| name.trim_prefix(filler));
    let name = name.trim_suffix(" here");
    name.strip_suffix(" address").filter(|rest| ["email", "e-mail"].contains(rest)).unwrap_or(name)
}

/// Splits "save button" into "save" and the roles that a button may have.
fn split_noun(phrase: &str) -> Option<(&str, &'static [&'static str])> {
    const FIELDS: &[&str] = &["textbox", "searchbox", "combobox", "spinbutton", "listbox", "slider"];
    const TOGGLES: &[&str] = &["checkbox", "switch", "menuitemcheckbox"];
    const NOUNS: &[(&[&str], &[&str])] = &[
        (&["radio button", "radio"], &["radio"]),
        (&["check box", "checkbox", "tick box", "switch", "toggle"], TOGGLES),
        // People call anything that looks like a button a button.
        (&["button", "icon"], &["button", "link", "clickable", "menuitem"]),
        (&["link"], &["link"]),
        (
            &["text field", "text box", "textbox", "text area", "textarea", "input field", "field", "input", "bar"],
            FIELDS,
        ),
        (&["box"], &["textbox", "searchbox", "combobox", "spinbutton", "checkbox"]),
        (&["dropdown", "drop-down", "list", "select"], &["combobox", "listbox"]),
        (&["menu item"], &["menuitem", "link", "button", "clickable"]),
        (&["menu"], &["combobox", "button", "menuitem", "link"]),
        (&["tab"], &["tab", "link", "button", "clickable"]),
        (&["option"], &["option", "radio", "menuitem", "menuitemradio"]),
        (&["heading"], &["heading"]),
        (&["dialog"], &["dialog"]),
        (&["slider"], &["slider"]),
        (&["spinner"], &["spinbutton"]),
    ];
    NOUNS.iter().find_map(|(nouns, roles)| {
        let before = |noun: &&str| phrase.strip_suffix(noun).filter(|name| name.is_empty() || name.ends_with(' '));
        Some((nouns.iter().find_map(before)?.trim_end(), *roles))
    })
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.naming {
            Naming::Phrase(text) if split_noun(&fold(text)).is_some() => write!(f, "'{text}'"),
            Naming::Label(text) | Naming::Phrase(text) => write!(f, "{} '{text}'", self.purpose.noun()),
            Naming::Hint { hint, value: None } => write!(f, "{} with the hint '{hint}'", self.purpose.noun()),
            Naming::Hint { hint, value: Some(value) } => {
                write!(f, "control with the hint '{hint}' and value '{value}'")
            }
            Naming::Selector(selector) => write!(f, "element matching {}", quoted(selector)),
        }?;
        f.write_str(&inside(&self.within))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Region, ScopeKind};
    use super::*;

    fn control(role: &str, name: &str, row: &str) -> Control {
        let row = row.split_terminator('|').map(str::to_owned).collect();
        Control { role: role.into(), name: name.into(), row, editable: role == "textbox", ..Control::default() }
    }

    /// The index of the control found, or how many tied.
    fn found(phrase: &str, row: Option<&str>, reading: &Reading) -> Result<usize, usize> {
        let within = row.map(|name| Scope { kind: ScopeKind::Row, name: name.into() });
        match (Target { naming: Naming::Phrase(phrase.into()), purpose: Purpose::Click, within }).find(reading) {
            Ok(found) => Ok(reading.controls.iter().position(|control| std::ptr::eq(control, found)).unwrap()),
            Err(Miss::None) => Err(0),
            Err(Miss::Tie(tied)) => Err(tied.len()),
        }
    }

    fn page(controls: Vec<Control>) -> Reading {
        Reading { controls, ..Reading::default() }
    }

    #[test]
    fn a_phrase_needs_the_whole_name() {
        let page = page(vec![control("button", "Delete all", ""), control("textbox", "Your email address *:", "")]);
        assert_eq!(found("Delete", None, &page), Err(0));
        assert_eq!(found("DELETE ALL button", None, &page), Ok(0));
        assert_eq!(found("Email field", None, &page), Ok(1));
    }

    #[test]
    fn signs_are_not_decoration() {
        let page = page(["+1", "-1", "C++", "+"].map(|name| control("button", name, "")).into());
        assert_eq!(found("-1", None, &page), Ok(1));
        assert_eq!(found("+", None, &page), Ok(3));
        assert_eq!(found("C", None, &page), Err(0));
    }

    #[test]
    fn a_row_tells_twins_apart() {
        let rows = ["Bob Smith|staff", "Bob|staff", "Bobby|guest"];
        let page = page(rows.map(|row| control("button", "Delete", row)).into());
        assert_eq!(found("Delete", None, &page), Err(3));
        assert_eq!(found("Delete", Some("Bob"), &page), Ok(1));
        assert_eq!(found("Delete", Some("staff"), &page), Err(2));
        assert_eq!(found("Delete", Some("Ann"), &page), Err(0));
    }

    #[test]
    fn a_row_without_the_control_does_not_borrow_a_similar_rows() {
        let mut page = page(vec![control("button", "Delete", "Bob Smith")]);
        assert_eq!(found("Delete", Some("Bob"), &page), Err(0));
        page.controls.push(control("button", "Delete", "Order 1042|Sent to Ann today"));
        assert_eq!([found("Delete", Some("1042"), &page), found("Delete", Some("Ann"), &page)], [Ok(1); 2]);
        page.controls[0].name = "Edit".into();
        assert_eq!(found("Edit", Some("Bob"), &page), Ok(0));
        page.regions.push(Region { role: "row".into(), names: vec!["Bob".into()], ..Region::default() });
        assert_eq!(found("Edit", Some("Bob"), &page), Err(0));
    }

    #[test]
    fn links_are_one_only_when_they_lead_to_one_page() {
        let link = |href: &str| Control { href: Some(href.into()), ..control("link", "Users", "") };
        assert_eq!(found("Users", None, &page(vec![link("http://a/users"), link("http://a/users")])), Ok(0));
        assert_eq!(found("Users", None, &page(vec![link("http://a/1"), link("http://a/2")])), Err(2));
        assert_eq!(found("Users", None, &page(vec![link("http://a/#"), link("http://a/#")])), Err(2));
    }
}
