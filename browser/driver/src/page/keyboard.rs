//! Real key presses.

use chromiumoxide::keys::{KeyDefinition, USKEYBOARD_LAYOUT, get_key_definition};
use reverie_core::page::Control;
use reverie_core::text::quoted;
use reverie_core::{Error, Result};

use super::act::Doing;
use super::pointer::Needs;
use crate::cdp::input::{DispatchKeyEventParams, DispatchKeyEventType, InsertTextParams};
use crate::trouble::Attempt;
use crate::wire::Reply;

const MODIFIERS: [(&str, i64); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", SHIFT)];
const SHIFT: i64 = 8;
const NAMELESS_KEY_CODE: i64 = 229;
const ALIASES: [(&str, &str); 13] = [
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("esc", "Escape"),
    ("return", "Enter"),
    ("space", " "),
    ("del", "Delete"),
    ("plus", "+"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
];
/// On macOS the menu bar runs these, and protocol input never passes through it.
const META_COMMANDS: [(&str, &str); 5] =
    [("a", "selectAll"), ("c", "copy"), ("x", "cut"), ("v", "paste"), ("z", "undo")];

fn key_named(name: &str) -> Option<&'static KeyDefinition> {
    let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, key)| key);
    let same =
        |key: &&KeyDefinition| if name.len() == 1 { key.key == name } else { key.key.eq_ignore_ascii_case(name) };
    // The layout lists the number pad first, and a page can tell the difference.
    let mut keys = USKEYBOARD_LAYOUT.iter().filter(same);
    keys.clone().find(|key| !key.code.starts_with("Numpad")).or_else(|| keys.next())
}

/// The held modifiers and the key of a chord such as `Shift+Tab`.
fn parse_chord(chord: &str) -> Result<(Vec<(&'static KeyDefinition, i64)>, &'static KeyDefinition)> {
    let unknown = |name: &str| {
        Error::refused(format!("{} is not a key", quoted(name)), "name one such as Enter, Tab, ArrowDown or Control+A")
    };
    let (held, last) = chord
        .get(..chord.len().saturating_sub(1))
        .and_then(|start| start.rfind('+'))
        .map_or(("", chord), |at| (&chord[..at], &chord[at + 1..]));
    let modifier = |name: &str| {
        let key = key_named(name).ok_or_else(|| unknown(name))?;
        MODIFIERS.iter().find(|(each, _)| *each == key.key).map(|(_, bit)| (key, *bit)).ok_or_else(|| unknown(chord))
    };
    let held: Vec<_> = held.split_terminator('+').map(modifier).collect::<Result<_>>()?;
    // In "Control+A" the capital is only how the key is printed.
    let last = match (last.len(), held.is_empty(), held.iter().any(|(_, bit)| *bit == SHIFT)) {
        (1, false, true) => last.to_uppercase(),
        (1, false, false) => last.to_lowercase(),
        _ => last.to_owned(),
    };
    Ok((held, key_named(&last).ok_or_else(|| unknown(&last))?))
}

impl Doing<'_> {
    pub async fn press(&mut self, control: Option<&Control>, chord: &str) -> Attempt<()> {
        let (held, key) = parse_chord(chord)?;
        match control {
            Some(control) => drop(self.aim(control, Needs { focus: Some("keep"), ..Needs::KEYS }).await?),
            None => self.begin_in_top_document().await?,
        }
        self.input_sent = true;
        let (mut replies, mut modifiers) = (Vec::new(), 0);
        for (modifier, bit) in &held {
            modifiers |= bit;
            replies.push(self.key_event(modifier, modifiers, true)?);
        }
        replies.extend(self.tap(key, modifiers)?);
        for (modifier, bit) in held.iter().rev() {
            modifiers &= !bit;
            replies.push(self.key_event(modifier, modifiers, false)?);
        }
        self.all_answered(replies).await?;
        self.settle().await
    }

    /// Types one character, as a key if the keyboard has one for it.
    pub fn type_char(&self, c: char) -> Attempt<Vec<Reply>> {
        match key_named(&c.to_string()).filter(|_| !c.is_control()) {
            Some(key) => self.tap(key, if c.is_ascii_uppercase() { SHIFT } else { 0 }),
            None => Ok(vec![self.page.send(&InsertTextParams::new(c))?]),
        }
    }

    pub fn tap_delete(&self) -> Attempt<Vec<Reply>> {
        self.tap(get_key_definition("Backspace").expect("every keyboard has it"), 0)
    }

    /// As a phone's keyboard does after it has put text in.
    pub fn release_nameless_key(&self) -> Attempt<Reply> {
        self.page.send(&DispatchKeyEventParams {
            key: Some("Unidentified".to_owned()),
            windows_virtual_key_code: Some(NAMELESS_KEY_CODE),
            ..DispatchKeyEventParams::new(DispatchKeyEventType::KeyUp)
        })
    }

    fn tap(&self, key: &KeyDefinition, modifiers: i64) -> Attempt<Vec<Reply>> {
        Ok(vec![self.key_event(key, modifiers, true)?, self.key_event(key, modifiers, false)?])
    }

    fn key_event(&self, key: &KeyDefinition, modifiers: i64, is_down: bool) -> Attempt<Reply> {
        let text = key.text.or((key.key.len() == 1).then_some(key.key)).filter(|_| is_down && modifiers & !SHIFT == 0);
        let kind = match (is_down, text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
        };
        let command = META_COMMANDS.iter().find(|(letter, _)| is_down && modifiers == 4 && *letter == key.key);
        self.page.send(&DispatchKeyEventParams {
            modifiers: Some(modifiers),
            key: Some(key.key.to_owned()),
            code: Some(key.code.to_owned()),
            windows_virtual_key_code: Some(key.key_code),
            text: text.map(str::to_owned),
            commands: command.map(|(_, command)| vec![(*command).to_owned()]),
            ..DispatchKeyEventParams::new(kind)
        })
    }
}
