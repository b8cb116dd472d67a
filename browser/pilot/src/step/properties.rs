use proptest::prelude::*;

use super::*;

const VOCABULARY: &str = "Click Type Check Choose Tick Open Drag Press Wait Save Find Log in into that the page shows as \
    to and then , . second last all row of field password 'Ada' \"x\" ‘é’ `a` **B** ** ' > Expected I 2 1e99 -0 seconds \
    pm ${A} / not with";

fn any_step() -> impl Strategy<Value = String> {
    let known = prop::sample::select(Vec::from_iter(VOCABULARY.split(' ').map(str::to_owned)));
    prop::collection::vec(prop_oneof![9 => known, 1 => "\\PC{0,4}"], 0..14).prop_map(|words| words.join(" "))
}

proptest! {
    #[test]
    fn any_step_is_read_or_refused(step in any_step()) {
        secrets_in(&step);
        let _ = read_intent(&step, &[]);
        if let Ok(clauses) = parse(&step) {
            prop_assert!(!clauses.is_empty() && clauses.iter().all(|clause| !clause.text.is_empty()));
        }
    }

    #[test]
    fn a_quoted_value_is_typed_as_written(
        words in prop::collection::vec("Click|then|and|Check that|[.,]|[a-zé€0-9<>&]{1,6}", 1..6),
        (open, close) in prop::sample::select(vec![("'", "'"), ("\"", "\""), ("“", "”"), ("`", "`")]),
    ) {
        let value = words.join(" ");
        let step = format!("Type {open}{value}{close} into Password. Click Save");
        prop_assert_eq!(parse(&step).unwrap().len(), 2);
        prop_assert_eq!(secrets_in(&step), [value]);
    }

    #[test]
    fn a_word_is_never_dropped_from_a_step_that_is_understood(
        step in prop::sample::select(vec![
            "Type 'a' into Name , then click Save",
            "Check that the page shows 'Saved' and does not show 'Error'",
            "In the row of 'Bob' , click the Delete button",
            "Log in as 'ada' with password 'x'",
            "Wait 2 seconds . Choose 'Red' in Colour",
            "Tick the Email and Post checkboxes",
        ]),
        at: prop::sample::Index,
    ) {
        let mut words: Vec<_> = step.split(' ').collect();
        words.insert(at.index(words.len() + 1), "quokka");
        for clauses in parse(&words.join(" ")).iter() {
            let meaning = format!("{:?}", Vec::from_iter(clauses.iter().map(|clause| &clause.instruction)));
            prop_assert!(meaning.contains("quokka"), "{words:?} became {meaning}");
        }
    }
}

#[test]
fn a_long_run_of_one_mark_does_not_overflow_the_stack() {
    assert!(parse(&"*".repeat(100_000)).is_err());
    assert!(parse(&"I ".repeat(20_000)).is_err());
}
