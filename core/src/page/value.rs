//! Rules for the values of fields: whether one was kept, and which option is meant.

use serde::Deserialize;

use crate::text::{clip, even, fold, likeness, quoted};

/// What a field made of the text that it was given.
#[derive(Debug, PartialEq, Eq)]
pub enum Kept {
    Whole,
    /// A mask changed the spacing, punctuation or case, or added a prefix such as a country code.
    Reformatted,
    Lost,
}

impl Kept {
    pub fn judge(typed: &str, kept: &str) -> Self {
        const DIGITS_A_MASK_ADDS: usize = 3;
        if kept == typed.replace("\r\n", "\n") {
            return Self::Whole;
        }
        // Dropping a decimal point or a leading minus changes a number, so those are not mere separators.
        let meaningful = |text: &str| {
            let text = fold(text);
            let is_separator = |(at, c): &(usize, char)| " ()/".contains(*c) || (*c == '-' && *at > 0);
            text.char_indices().filter(|each| !is_separator(each)).map(|(_, c)| c).collect::<Vec<_>>()
        };
        let (typed, mut added) = (meaningful(typed), Vec::new());
        let mut expected = typed.iter().peekable();
        for c in meaningful(kept) {
            if expected.next_if_eq(&&c).is_none() && c.is_alphanumeric() {
                added.push(c);
            }
        }
        let adds_little = added.iter().all(char::is_ascii_digit)
            && added.len() <= if typed.is_empty() { 0 } else { DIGITS_A_MASK_ADDS };
        if expected.peek().is_none() && adds_little { Self::Reformatted } else { Self::Lost }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ListOption {
    pub label: String,
    pub value: String,
    pub disabled: bool,
    pub selected: bool,
}

/// The index of the option with this label or value, or what is wrong, to follow the list's name.
pub fn choose_option(options: &[ListOption], wanted: &str) -> Result<usize, String> {
    const OPTIONS_SHOWN: usize = 20;
    let tests: [&dyn Fn(&ListOption) -> bool; 3] =
        [&|option| even(&option.label) == even(wanted), &|option| option.value == wanted, &|option| {
            fold(&option.label) == fold(wanted)
        }];
    for test in tests {
        let found: Vec<_> = (0..options.len()).filter(|index| test(&options[*index])).collect();
        let usable: Vec<_> = found.iter().copied().filter(|index| !options[*index].disabled).collect();
        match usable[..] {
            [first, ..] if usable.iter().all(|index| options[*index].value == options[first].value) => {
                return Ok(first);
            }
            [_, ..] => {
                let values: Vec<_> = usable.iter().map(|index| quoted(&options[*index].value)).collect();
                return Err(format!("has several options {}, with the values {}", quoted(wanted), values.join(", ")));
            }
            [] if !found.is_empty() => return Err(format!("has the option {}, but it is disabled", quoted(wanted))),
            [] => {}
        }
    }
    let mut labels: Vec<_> = options.iter().map(|option| option.label.as_str()).collect();
    let more = labels.len().saturating_sub(OPTIONS_SHOWN);
    if more > 0 {
        labels.sort_by_cached_key(|label| (-1000.0 * likeness(&fold(label), &fold(wanted))) as i32);
    }
    let labels: Vec<_> = labels.iter().take(OPTIONS_SHOWN).map(|label| quoted(&clip(label, 40))).collect();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    let has = if labels.is_empty() { "none".to_owned() } else { labels.join(", ") };
    Err(format!("has no option {}; it has {has}{more}", quoted(wanted)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_dress_a_value_but_not_change_it() {
        for (typed, kept) in
            [("5551234567", "+1 (555) 123-4567"), ("ab-12", "AB12"), ("1234", "1,234.00"), ("", "(___)")]
        {
            assert_eq!(Kept::judge(typed, kept), Kept::Reformatted, "{kept}");
        }
        for (typed, kept) in [("123456", "1234"), ("1.5", "15"), ("-5", "5"), ("new", "oldnew"), ("a", ""), ("", "0")] {
            assert_eq!(Kept::judge(typed, kept), Kept::Lost, "{kept}");
        }
    }
}
