//! What an element is, apart from where it happens to be in the markup.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Control;
use crate::text::{clip, quoted};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    pub role: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// It had twins or sat in a table, so its row and group are part of what it is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_context: bool,
}

crate::texts!(Fingerprint { name, test_id, field, frame, row, group; role, needs_context });

impl Fingerprint {
    pub fn of(control: &Control) -> Self {
        Self {
            role: control.role.clone(),
            name: control.name.clone(),
            test_id: control.test_id.clone(),
            field: control.field.clone(),
            frame: control.frame.clone(),
            row: control.row.clone(),
            group: control.group().map(str::to_owned),
            needs_context: control.has_twins || control.in_table,
        }
    }

    /// Whether the very element this was taken from still means the same. Lists reuse elements for other rows.
    pub fn still_describes(&self, control: &Control) -> bool {
        self.same_kind(control) && (!self.needs_context || self.same_context(control))
    }

    /// Whether another element can stand in for the one this was taken from, which is gone.
    pub fn is_replaced_by(&self, control: &Control) -> bool {
        let same_fields = self.test_id == control.test_id && self.field == control.field;
        self.same_kind(control) && same_fields && self.frame == control.frame && self.same_context(control)
    }

    fn same_kind(&self, control: &Control) -> bool {
        self.role == control.role && self.name == control.name
    }

    fn same_context(&self, control: &Control) -> bool {
        self.group.as_deref() == control.group() && timeless(&self.row).eq(timeless(&control.row))
    }
}

/// "3 minutes ago" changes by itself, and does not make a row another row.
fn timeless(row: &[String]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    static AGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)(\d+ ?|an? |a few )[a-z]+ ago|just now").expect("a valid pattern"));
    row.iter().map(|cell| AGE.replace_all(cell, ""))
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.role, quoted(&clip(&self.name, 80)))?;
        let context = self.row.iter().find(|cell| **cell != self.name).or(self.group.as_ref());
        match context.filter(|_| self.needs_context) {
            Some(context) => write!(f, " in {}", quoted(&clip(context, 48))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn delete_in(row: &[&str], has_twins: bool) -> Control {
        let row = row.iter().map(|cell| (*cell).to_owned()).collect();
        Control { role: "button".into(), name: "Delete".into(), row, has_twins, ..Control::default() }
    }

    #[test]
    fn a_recycled_row_is_another_element_but_an_older_one_is_not() {
        let print = Fingerprint::of(&delete_in(&["Ann", "5 seconds ago"], true));
        assert!(print.still_describes(&delete_in(&["Ann", "a minute ago"], true)));
        assert!(!print.still_describes(&delete_in(&["Bob", "5 seconds ago"], false)));
    }

    #[test]
    fn a_lone_control_is_not_replaced_by_one_about_something_else() {
        let print = Fingerprint::of(&delete_in(&["Ann"], false));
        assert!(print.is_replaced_by(&delete_in(&["Ann"], true)));
        assert!(!print.is_replaced_by(&delete_in(&["Bob"], false)));
    }
}
