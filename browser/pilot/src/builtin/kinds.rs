//! Controls that a step knows only by what they are: "the text field", "the 2nd checkbox".

use reverie_core::page::Control;

pub type Kind = fn(&Control) -> bool;

fn is_type(control: &Control, kinds: &[&str]) -> bool {
    control.input_type.as_deref().is_some_and(|kind| kinds.contains(&kind))
}

fn takes_text(control: &Control) -> bool {
    control.editable && control.role != "slider"
}

/// A tab of an accordion is one too.
pub fn is_disclosure(control: &Control) -> bool {
    control.expanded.is_some() && ["button", "tab", "clickable"].contains(&control.role.as_str())
}

const KINDS: &[(&str, Kind)] = &[
    (
        "textbox|text box|text field|field|input|input field|input box|text input|input textbox|input text box",
        takes_text,
    ),
    (crate::step::FOCUSED_FIELD, takes_text),
    ("editor|text editor|code editor", |control| control.is_rich_text || control.is_code_editor()),
    ("text", |control| takes_text(control) && control.input_type.is_some() && !control.is_code_editor()),
    ("textarea|text area", |control| control.editable && control.input_type.is_none()),
    ("password field", Control::is_password),
    ("date|date field|date picker|datepicker", |control| is_type(control, &["date"])),
    ("time|time field|time picker", |control| is_type(control, &["time"])),
    ("spinner|spin button|number field", |control| control.role == "spinbutton"),
    ("slider", |control| control.role == "slider"),
    ("checkbox|check box|tick box", |control| control.role == "checkbox"),
    ("radio|radio button", |control| control.role == "radio"),
    ("button", |control| control.role == "button"),
    ("link", |control| control.role == "link"),
    ("tab", |control| control.role == "tab"),
    ("section|panel", is_disclosure),
    ("list|list box|listbox|scroll list|dropdown|drop-down|dropdown list|dropdown menu|select box", |control| {
        ["combobox", "listbox"].contains(&control.role.as_str())
    }),
];

/// The kind that the whole phrase names. With a capital, "Date" is a name.
pub fn kind_of(phrase: &str) -> Option<Kind> {
    KINDS.iter().find(|(nouns, _)| nouns.split('|').any(|noun| noun == phrase)).map(|(_, kind)| *kind)
}
