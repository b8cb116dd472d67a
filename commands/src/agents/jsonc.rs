//! Edits to JSON with comments, made as splices that undo each other exactly.
//!
//! The parser's own editor lays out afresh any object that it adds to, which removing the entry would not undo.

use std::collections::BTreeMap;
use std::ops::Range;

use jsonc_parser::ParseOptions;
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The text of each object or list that was there but empty, by JSON pointer. It tells them from those that we made.
pub type Empties = BTreeMap<String, String>;

/// Values are named by JSON pointers.
pub struct Document<'a> {
    pub text: String,
    empties: &'a mut Empties,
}

/// Where a value is in the text.
struct Span {
    whole: Range<usize>,
    /// Each with its key, or its index in a list.
    members: Vec<(String, Range<usize>)>,
}

fn parse(text: &str) -> Result<Option<Node<'_>>, String> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &OPTIONS);
    parsed.map(|parsed| parsed.value).map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))
}

/// `None` for a file with only space and comments.
pub fn value_of(text: &str) -> Result<Option<Value>, String> {
    Ok(parse(text)?.map(Value::from))
}

pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

impl<'a> Document<'a> {
    pub fn new(text: String, empties: &'a mut Empties) -> Result<Self, String> {
        match value_of(&text)? {
            Some(Value::Object(_)) => Ok(Self { text, empties }),
            _ => Err("it does not hold a JSON object".into()),
        }
    }

    pub fn get(&self, pointer: &str) -> Option<Value> {
        value_of(&self.text).ok()??.pointer_mut(pointer).map(Value::take)
    }

    fn span(&self, pointer: &str) -> Option<Span> {
        let root = parse(&self.text).ok()??;
        let node = pointer.split('/').skip(1).try_fold(&root, |node, key| match node {
            // Of two members with one key, the agents read the last.
            Node::Object(object) => Some(&object.properties.iter().rfind(|member| member.name.as_str() == key)?.value),
            Node::Array(list) => list.elements.get(key.parse::<usize>().ok()?),
            _ => None,
        })?;
        let members = match node {
            Node::Object(object) => {
                let members = object.properties.iter();
                members
                    .map(|member| (member.name.as_str().to_owned(), member.name.start()..member.value.end()))
                    .collect()
            }
            Node::Array(list) => {
                list.elements.iter().enumerate().map(|(at, item)| (at.to_string(), item.start()..item.end())).collect()
            }
            _ => vec![],
        };
        Some(Span { whole: node.start()..node.end(), members })
    }

    /// Makes the objects on the way, if need be.
    pub fn set(&mut self, pointer: &str, value: Value) -> Result<(), String> {
        let (parent, key) = pointer.rsplit_once('/').expect("the root is never set");
        match (self.span(pointer), self.get(parent)) {
            (Some(_), _) if self.get(pointer).as_ref() == Some(&value) => {}
            (Some(span), _) => self.text.replace_range(span.whole, &value.to_string()),
            (None, Some(Value::Object(_))) => self.append(parent, Some(key), &value),
            (None, Some(_)) => return Err(format!("{parent} is not an object")),
            (None, None) => self.set(parent, serde_json::json!({ key: value }))?,
        }
        Ok(())
    }

    pub fn push(&mut self, pointer: &str, value: Value) -> Result<(), String> {
        match self.get(pointer) {
            Some(Value::Array(_)) => self.append(pointer, None, &value),
            Some(_) => return Err(format!("{pointer} is not a list")),
            None => self.set(pointer, Value::Array(vec![value]))?,
        }
        Ok(())
    }

    fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) {
        let Span { whole, members } = self.span(pointer).expect("the caller found it");
        let at = self.text[..whole.end - 1].trim_end().len();
        let (is_blank, closes_on_own_line) = (at == whole.start + 1, self.text[at..whole.end].contains('\n'));
        if members.is_empty() {
            let without_comments = if key.is_some() { "{}" } else { "[]" };
            let original = if is_blank { &self.text[whole.clone()] } else { without_comments };
            self.empties.insert(pointer.to_owned(), original.to_owned());
        }
        let key = key.map_or_default(|key| format!("{}: ", Value::from(key)));
        let (line_end, outer, step) = (line_end(&self.text), self.indent_at(whole.start), self.indent_step());
        let mut added = if is_blank || closes_on_own_line {
            let beside = members.last().map(|(_, last)| self.indent_at(last.start)).filter(|indent| *indent != outer);
            let indent = beside.map_or_else(|| format!("{outer}{step}"), str::to_owned);
            format!("\n{key}{}", pretty(value, step)).replace('\n', &format!("{line_end}{indent}"))
        } else {
            format!(" {key}{value}")
        };
        if is_blank && !closes_on_own_line {
            added += &format!("{line_end}{outer}");
        }
        let last_end = members.last().map(|(_, last)| last.end);
        let has_trailing_comma = last_end.is_some_and(|end| self.comma_after(end).is_some());
        self.text.insert_str(at, &(added + if has_trailing_comma { "," } else { "" }));
        if let Some(end) = last_end.filter(|_| !has_trailing_comma) {
            self.text.insert(end, ',');
        }
    }

    /// Also removes each object or list that this leaves blank, unless it was there before us.
    pub fn remove(&mut self, pointer: &str) {
        let Some((parent, key)) = pointer.rsplit_once('/') else { return };
        let Some(Span { members, .. }) = self.span(parent) else { return };
        let Some(index) = members.iter().rposition(|(name, _)| name == key) else { return };
        let Range { start, end } = members[index].1;
        let comma_before = index.checked_sub(1).and_then(|before| self.comma_after(members[before].1.end));
        let own_comma = self.comma_after(end);
        if let Some(comma) = own_comma {
            self.text.remove(comma);
        }
        // The line break before it may be what ends a comment, so it goes only if another follows.
        let space = self.text[..start].trim_end().len();
        let ends_line = self.text[end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        let from = if ends_line || !self.text[space..start].contains('\n') { space } else { start };
        self.text.replace_range(from..end, "");
        if let Some(comma) = comma_before.filter(|_| own_comma.is_none()) {
            self.text.remove(comma);
        }

        let Some(Span { whole, .. }) = self.span(parent) else { return };
        if self.text[whole.start + 1..whole.end - 1].trim().is_empty() {
            match self.empties.remove(parent) {
                Some(original) => self.text.replace_range(whole, &original),
                None => self.remove(parent),
            }
        }
    }

    fn comma_after(&self, end: usize) -> Option<usize> {
        let mut rest = self.text[end..].trim_start();
        while let Some((_, closing)) =
            [("//", "\n"), ("/*", "*/")].iter().find(|(opening, _)| rest.starts_with(opening))
        {
            rest = rest[2..].split_once(closing)?.1.trim_start();
        }
        rest.starts_with(',').then(|| self.text.len() - rest.len())
    }

    fn indent_at(&self, at: usize) -> &str {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn indent_step(&self) -> &str {
        let first = self.span("").and_then(|root| Some(self.indent_at(root.members.first()?.1.start)));
        first.filter(|indent| !indent.is_empty()).unwrap_or("  ")
    }
}

fn pretty(value: &Value, step: &str) -> String {
    let (mut bytes, formatter) = (Vec::new(), serde_json::ser::PrettyFormatter::with_indent(step.as_bytes()));
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).expect("a value serializes");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn removing_undoes_adding_in_any_layout() {
        let gaps = ["", " ", "\n", "\r\n\t", " // é, }\n", "/* , */", "  \n\n  /* a */ "];
        for template in
            ["{1}", "{1\"a\":{2}3}", "{\"a\":{1\"b\":[2]3}}", "{\"a\":{\"b\":[1true2,3],}}", "{1\"c\":02,3}"]
        {
            for choice in 0..gaps.len().pow(3) {
                let gap = |place: u32| gaps[choice / gaps.len().pow(place) % gaps.len()];
                let text = template.replace('1', gap(0)).replace('2', gap(1)).replace('3', gap(2));
                let mut empties = Empties::new();
                let mut document = Document::new(text.clone(), &mut empties).unwrap();
                document.push("/a/b", json!({ "ours": ["x"] })).unwrap();
                let list = document.get("/a/b").unwrap_or_else(|| panic!("{text:?} became {:?}", document.text));
                let last = list.as_array().unwrap().len() - 1;
                assert_eq!(list[last], json!({ "ours": ["x"] }));
                document.remove(&format!("/a/b/{last}"));
                assert_eq!(document.text, text);
            }
        }
    }

    #[test]
    fn a_comment_never_swallows_the_member_after_one_that_is_removed() {
        let mut empties = Empties::new();
        let mut document = Document::new("{ // note\n\"ours\": 1, \"theirs\": 2 }".into(), &mut empties).unwrap();
        document.remove("/ours");
        assert_eq!(document.get(""), Some(json!({ "theirs": 2 })));
    }
}
