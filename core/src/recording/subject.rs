//! Whether the heading or question over a control that commits is still about the same thing.

use std::collections::BTreeSet;

use crate::page::commits;
use crate::text::{fold, is_in, words_in};

/// These say nothing of what is done, or to what.
const NEUTRAL: &str = "a about actions an are be can cannot certain confirm confirmation continue danger details do for info information is it like \
    my now of our overview please proceed really s sure that the this to undone want warning will wish would you your zone";
/// What any form may be called.
const FORM_WORDS: &str = "account add address basket cart change check checkout complete contact create delivery edit finish form get message \
    new order payment personal place preferences profile purchase register review save send settings sign submit summary touch up update us";
/// These widen, narrow or reverse what is done.
const LOADED: &str = "admin all also another billing both entire every everyone everything except force forever live never not other others \
    permanently production public shipping t whole without";
/// The committing words that only hand in a form.
const HANDS_IN: &str =
    "amend book buy checkout create finish invite order place post register save send submit subscribe update";

fn words(text: &str) -> BTreeSet<String> {
    words_in(&fold(text)).map(str::to_owned).collect()
}

/// Words with a capital that do not begin a sentence.
fn names(text: &str) -> BTreeSet<String> {
    let later = text.split(['.', '?', '!']).flat_map(|sentence| sentence.split_whitespace().skip(1));
    later.filter(|word| word.contains(char::is_uppercase)).flat_map(words).collect()
}

fn is_weighty(word: &str) -> bool {
    is_in(LOADED, word) || commits("button", word)
}

/// Whether a control of this name destroys or confirms, where others only hand in a form.
pub fn is_grave(name: &str) -> bool {
    words(name).iter().any(|word| commits("button", word) && !is_in(HANDS_IN, word))
}

/// Whether `now` has a committing or loaded word that `then` lacks.
pub fn gains_weight(then: &str, now: &str) -> bool {
    words(now).difference(&words(then)).any(|word| is_weighty(word))
}

/// Whether "Customer Bob" has become "Customer Ann". Headings that are further off are held only to this.
pub fn swaps_a_name(then: &str, now: &str) -> bool {
    let has_own_name = |text: &str, other: &str| {
        names(text).difference(&words(other)).any(|word| !is_in(NEUTRAL, word) && !is_in(FORM_WORDS, word))
    };
    has_own_name(then, now) && has_own_name(now, then)
}

/// Words may come or go, but none may be swapped for another, and none that weighs may come. `label` is the control's own,
/// and is empty for a native dialog.
pub fn is_same(then: &str, now: &str, label: &str) -> bool {
    let (is_strict, own) = (label.is_empty() || is_grave(label), words(label));
    let only_in = |text: &str, other: &str| -> Vec<String> {
        let counts = |word: &&String| !is_in(NEUTRAL, word) && (is_strict || !is_in(FORM_WORDS, word));
        words(text).difference(&words(other)).filter(counts).cloned().collect()
    };
    let (lost, mut gained) = (only_in(then, now), only_in(now, then));
    // "Delete" may come to stand over Delete, but not in the place of "Archive".
    gained.retain(|word| !own.contains(word) || lost.iter().any(|word| is_weighty(word)));
    let has_name = |words: &[String], text: &str| is_strict && words.iter().any(|word| names(text).contains(word));
    let is_swapped = (!lost.is_empty() && !gained.is_empty()) || has_name(&lost, then) || has_name(&gained, now);
    // A variable that is not known stands for anything.
    !gained.iter().any(|word| is_weighty(word)) && (!is_swapped || then.contains("${"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewording_keeps_its_subject() {
        for (then, now, label) in [
            ("Your order", "Checkout", "Place order"),
            ("Contact us", "Get in touch", "Send"),
            ("Customer Bob", "Danger zone. Customer Bob", "Delete"),
            ("Delete report.pdf?", "Are you sure you want to delete report.pdf? This cannot be undone.", ""),
        ] {
            assert!(is_same(then, now, label), "{now}");
        }
    }

    #[test]
    fn a_name_is_told_from_other_words() {
        assert!(swaps_a_name("Address. Customer Bob", "Address. Customer Ann"));
        assert!(!swaps_a_name("Your Order. Tea shop", "Your Basket. Teahouse"));
    }

    #[test]
    fn a_swapped_or_weighty_word_does_not() {
        for (then, now, label) in [
            ("Archive report.pdf?", "Delete report.pdf?", "Confirm"),
            ("Customer Bob", "Customer Bob Smith", "Delete"),
            ("Edit Bob", "Edit Ann", "Save"),
            ("Your account", "Delete your account", "Submit"),
            ("Delete # files?", "Delete all # files?", ""),
        ] {
            assert!(!is_same(then, now, label), "{now}");
        }
    }
}
