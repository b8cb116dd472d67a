//! `${NAME}` in specs and in the log. `$${` stands for a literal `${`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::Texts;

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\{|\$\{([A-Za-z_][A-Za-z0-9_]*)\}").expect("a valid pattern"));

#[derive(Clone, Debug, Default)]
pub struct Variables(pub BTreeMap<String, String>);

impl Variables {
    /// A copy with every known variable filled in. A value is never read as a variable itself.
    pub fn expand<T: Texts + Clone>(&self, template: &T) -> T {
        let mut expanded = template.clone();
        expanded.each_text(&mut |text| {
            if text.contains("${") {
                let fill = |found: &Captures| match found.get(1) {
                    Some(name) => self.0.get(name.as_str()).map_or(&found[0], String::as_str).to_owned(),
                    None => "${".to_owned(),
                };
                *text = REFERENCE.replace_all(text, fill).into_owned();
            }
        });
        expanded
    }
}

/// The template that expands to exactly this value.
pub fn literal<T: Texts>(mut value: T) -> T {
    value.each_text(&mut |text| *text = text.replace("${", "$${"));
    value
}

pub fn names_in(template: &str) -> impl Iterator<Item = &str> {
    REFERENCE.captures_iter(template).filter_map(|found| Some(found.get(1)?.as_str()))
}

pub fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

pub fn is_name(name: &str) -> bool {
    names_in(&reference(name)).eq([name])
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn literal_text_survives_expansion(text in "[${}A ]{0,12}") {
            let variables = Variables([("A".to_owned(), "value".to_owned())].into());
            assert_eq!(variables.expand(&literal(text.clone())), text);
        }
    }

    #[test]
    fn a_value_is_not_expanded_again() {
        let variables = Variables([("A".to_owned(), "${B}".to_owned()), ("B".to_owned(), "b".to_owned())].into());
        assert_eq!(variables.expand(&"${A} ${B}".to_owned()), "${B} b");
    }
}
