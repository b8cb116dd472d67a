//! One element of a page: as observed, and as shown to a person or an agent.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::commits;
use super::target::plain_name;
use crate::text::{clip, quoted};

/// The short name, such as `e5`, that an element keeps while it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Ref(pub u32);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

impl FromStr for Ref {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim_start_matches('@').strip_prefix(['e', 'E']).and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| "a ref looks like e5; to go by name, use --label".to_owned())
    }
}

impl From<Ref> for String {
    fn from(id: Ref) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Ref {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The driver's own name for an element. It means nothing outside the session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Handle {
    #[serde(default)]
    pub document: u32,
    pub node: u32,
}

/// A dialog, form, table, landmark or headed section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Group {
    pub role: String,
    pub name: String,
}

/// Everything observed about an element. Its text is real, so it is matched on but never shown as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Control {
    pub handle: Handle,
    pub role: String,
    pub name: String,
    /// Other wording a person may know it by: its visible text, placeholder or tooltip.
    pub aliases: Vec<String>,
    /// The first line of its text, if it has several.
    pub first_line: Option<String>,
    /// It was asked for by that line, so the others may change.
    #[serde(skip)]
    pub by_first_line: bool,
    /// The `name` attribute.
    pub field: Option<String>,
    pub element_id: Option<String>,
    pub test_id: Option<String>,
    pub input_type: Option<String>,
    pub href: Option<String>,
    /// Never set for a password.
    pub value: Option<String>,
    pub has_password: bool,
    pub options: Vec<String>,
    pub checked: Option<bool>,
    /// It stands for several boxes, of which only some are ticked.
    pub mixed: bool,
    pub selected: Option<bool>,
    pub expanded: Option<bool>,
    pub disabled: bool,
    pub readonly: bool,
    pub invalid: bool,
    pub editable: bool,
    pub is_rich_text: bool,
    /// It is a field, and has the keyboard.
    pub focused: bool,
    /// It opens a menu, a list or a dialog.
    pub has_popup: bool,
    pub hidden: bool,
    pub offscreen: bool,
    pub in_modal: bool,
    /// An open modal keeps a person from reaching it.
    pub behind_modal: bool,
    /// Other elements have the same role and name.
    pub has_twins: bool,
    /// Other controls, of any role, have much the same name.
    pub has_namesakes: bool,
    /// The names of the controls of its role just before and after it. Only a search by name reads them.
    pub beside: Vec<String>,
    /// What stands just before it: text, a picture's description or a field's value. This and the next four are read with `beside`.
    pub lead: Option<String>,
    /// The text of its dialog, if that is short.
    pub question: Option<String>,
    /// The header of its column.
    pub column: Option<String>,
    /// Those of its table.
    pub headers: Vec<String>,
    /// Which of them each piece of its row is under.
    pub columns: Vec<usize>,
    /// The words that it was asked for by, as templates.
    #[serde(skip)]
    pub asked_as: Vec<String>,
    /// The selector that found it, if one did.
    #[serde(skip)]
    pub selector: Option<String>,
    /// The pieces of text in its row, list item or card.
    pub row: Vec<String>,
    /// The row is a table's, so it says what the control is about even when there are no twins.
    pub in_table: bool,
    /// Innermost first.
    pub groups: Vec<Group>,
    /// The groups around its frame.
    pub outer_groups: Vec<Group>,
    /// The name or path of its frame, unless that is the top one.
    pub frame: Option<String>,
    /// When not everything can be shown, lower ranks come first.
    pub rank: u8,
    /// Its place in its document.
    pub order: usize,
}

pub(crate) fn is_passive(role: &str) -> bool {
    matches!(role, "heading" | "alert" | "status" | "dialog")
}

/// Whether they are all links to one page. A `#` link leads wherever its script says.
pub(super) fn lead_to_one_page(links: &[&Control]) -> bool {
    let leads_away = links[0].href.as_ref().is_some_and(|href| href.starts_with("http") && !href.contains('#'));
    leads_away && links.iter().all(|link| link.href == links[0].href && link.frame == links[0].frame)
}

impl Control {
    pub fn is_password(&self) -> bool {
        self.input_type.as_deref() == Some("password")
    }

    /// It draws its own text, and its value is only what is in view.
    pub fn is_code_editor(&self) -> bool {
        self.input_type.as_deref() == Some("code")
    }

    /// Whether this is its first line. "Delete" over "all files" is no title, so nothing that commits has one.
    pub fn is_headed(&self, title: &str) -> bool {
        self.first_line.as_deref().is_some_and(|line| plain_name(line) == plain_name(title))
            && !commits(&self.role, &self.name)
    }

    /// Something to read, not to use.
    pub fn is_passive(&self) -> bool {
        is_passive(&self.role)
    }

    pub fn is_toggle(&self) -> bool {
        self.checked.is_some()
    }

    /// `None` for one that is mixed, or no toggle.
    pub fn is_checked(&self) -> Option<bool> {
        self.checked.filter(|_| !self.mixed)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    pub fn hints(&self) -> impl Iterator<Item = &str> {
        [&self.field, &self.element_id, &self.test_id].into_iter().flatten().map(String::as_str)
    }

    pub fn group(&self) -> Option<&str> {
        self.groups.iter().map(|group| group.name.as_str()).find(|name| !name.is_empty() && *name != self.name)
    }

    pub fn all_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().chain(&self.outer_groups)
    }

    /// What tells it from its twins.
    fn context(&self) -> Option<String> {
        let mut cells = self.row.iter().filter(|cell| **cell != self.name).map(String::as_str);
        let row = cells.next().map(|first| cells.take(2).fold(first.to_owned(), |row, cell| format!("{row} | {cell}")));
        let landmark = || self.groups.first().map(|group| group.role.clone());
        let context = row.or_else(|| self.group().map(str::to_owned)).or_else(landmark);
        context.filter(|_| self.has_twins || self.name.is_empty()).map(|context| clip(&context, 48))
    }

    pub fn to_item(&self, id: Option<Ref>) -> Item {
        const OPTIONS_SHOWN: usize = 8;
        let mut options: Vec<_> = self.options.iter().take(OPTIONS_SHOWN).map(|option| clip(option, 30)).collect();
        if self.options.len() > OPTIONS_SHOWN {
            options.push(format!("+{} more", self.options.len() - OPTIONS_SHOWN));
        }
        let states = [
            (self.mixed, "mixed"),
            (self.disabled, "disabled"),
            (self.readonly, "readonly"),
            (self.invalid, "invalid"),
            (self.has_password, "filled"),
            (self.hidden, "hidden"),
            (self.behind_modal, "behind-modal"),
        ];
        let is_plain = |kind: &String| ["text", "search", "checkbox", "radio", "number"].contains(&kind.as_str());
        let value = self.value.as_deref().filter(|value| !value.is_empty() && *value != self.name);
        Item {
            id,
            role: self.role.clone(),
            label: clip(&self.name, if self.is_passive() { 200 } else { 80 }),
            input_type: self.input_type.clone().filter(|kind| !is_plain(kind)),
            value: value.filter(|_| !self.is_toggle() || self.name.is_empty()).map(|value| clip(value, 80)),
            hint: self.hints().next().map(|hint| clip(hint, 60)),
            checked: self.is_checked(),
            selected: self.selected,
            expanded: self.expanded,
            states: states.iter().filter(|(holds, _)| *holds).map(|(_, state)| (*state).to_owned()).collect(),
            options,
            context: self.context(),
            frame: self.frame.clone(),
        }
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.role, quoted(&clip(&self.name, 80)))?;
        self.context().map_or(Ok(()), |context| write!(f, " in {}", quoted(&context)))
    }
}

/// A control as it is printed and stored: short, and with nothing that goes without saying.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Ref>,
    pub role: String,
    pub label: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub input_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expanded: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

crate::texts!(Item { label, value, hint, options, context, frame; id, role, input_type, checked, selected, expanded, states });

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut words: Vec<String> = self.id.iter().map(Ref::to_string).collect();
        words.extend([self.role.clone(), quoted(&self.label)]);
        words.extend(self.input_type.clone());
        words.extend(self.value.as_deref().map(|value| format!("value={}", quoted(value))));
        words.extend(
            self.hint.as_deref().filter(|_| self.label.is_empty()).map(|hint| format!("hint={}", quoted(hint))),
        );
        words.extend(self.checked.map(|checked| if checked { "checked" } else { "unchecked" }.to_owned()));
        words.extend(self.selected.filter(|selected| *selected).map(|_| "selected".to_owned()));
        words.extend(self.expanded.map(|expanded| if expanded { "expanded" } else { "collapsed" }.to_owned()));
        words.extend(self.states.iter().cloned());
        if !self.options.is_empty() {
            words.push(format!("options={}", quoted(&self.options.join("|"))));
        }
        words.extend(self.context.as_deref().map(|context| format!("in {}", quoted(context))));
        words.extend(self.frame.as_deref().map(|frame| format!("frame={}", quoted(frame))));
        f.write_str(&words.join(" "))
    }
}
