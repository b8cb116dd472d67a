//! Replaying with other values.

use super::Move;
use crate::page::{Action, Matcher, Subject};
use crate::text::{Texts, words_in};
use crate::variables::{literal, swap_words};

/// The ways that an address may spell a value.
fn in_urls(text: &str) -> [String; 4] {
    let slug = words_in(&text.to_lowercase()).collect::<Vec<_>>().join("-");
    let form: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    [form.replace('+', "%20"), form, text.to_owned(), slug]
}

type Swaps = Vec<(String, String)>;

/// Puts each new value wherever the old one was typed, chosen or checked for, named a target, or showed in an address.
pub fn substitute(each: &mut Move, swaps: &[(String, String)]) {
    let spelled = |spell: fn(&str, &str) -> Swaps| -> Vec<_> {
        swaps.iter().flat_map(|(old, new)| spell(old, new)).map(|(old, new)| (literal(old), literal(new))).collect()
    };
    let plain = spelled(|old, new| vec![(old.to_owned(), new.to_owned())]);
    // Of spellings that are the same for the old value, the last wins.
    let encoded = spelled(|old, new| in_urls(old).into_iter().zip(in_urls(new)).rev().collect());
    let in_patterns = spelled(|old, new| vec![(regex::escape(old), regex::escape(new))]);
    let mut as_typed = |text: &mut String| *text = swap_words(text, &plain, false);
    // A page may show in capitals what was typed in lower case.
    let mut as_shown = |text: &mut String| *text = swap_words(text, &plain, true);
    let mut in_url = |text: &mut String| *text = swap_words(text, &encoded, true);
    // What an app makes of a value in its addresses cannot be foreseen, so anything may stand there.
    let anything: Vec<_> = encoded.iter().map(|(old, _)| (old.clone(), "${_}".to_owned())).collect();
    let mut in_shape = |text: &mut String| *text = swap_words(text, &anything, true);
    match each {
        Move::Act(deed) => {
            match &mut deed.action {
                Action::Goto { url } | Action::OpenTab { url, .. } => in_url(url),
                action => action.each_text(&mut as_typed),
            }
            for target in &mut deed.on {
                // A field called "Name" is not the value "name".
                if target.role.ends_with("box") && !target.role.starts_with("check") {
                    as_typed(&mut target.name)
                } else {
                    as_shown(&mut target.name)
                }
                target.in_row.each_text(&mut as_shown);
                [&mut target.inside, &mut target.group, &mut target.column, &mut target.after, &mut target.about]
                    .into_iter()
                    .for_each(|text| text.each_text(&mut as_shown));
                [&mut target.selector, &mut target.value, &mut target.test_id]
                    .into_iter()
                    .for_each(|text| text.each_text(&mut as_typed));
                target.path.each_text(&mut in_url);
            }
            [&mut deed.at, &mut deed.then.url].into_iter().for_each(|shape| shape.each_text(&mut in_shape));
            deed.then.dialog.each_text(&mut as_shown);
            deed.then.text.each_text(&mut as_shown);
        }
        Move::Check { that, .. } => {
            for condition in that {
                match &mut condition.subject {
                    Subject::Text { text: Matcher::Matches(pattern), within, .. } => {
                        *pattern = swap_words(pattern, &in_patterns, false);
                        within.each_text(&mut as_shown);
                    }
                    Subject::Url { url } => url.each_text(&mut in_url),
                    Subject::Value { .. } => condition.each_text(&mut as_typed),
                    _ => condition.each_text(&mut as_shown),
                }
            }
        }
        Move::Save { .. } | Move::Route(_) | Move::Pause { .. } => each.each_text(&mut as_typed),
    }
}
