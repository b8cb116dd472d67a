use super::*;

const CLAIM: &str = "`soft_str` must pass `Markup` through unchanged, because `escape` depends on it.";

fn kept(reply: &str) -> Vec<String> {
    sentences_to_keep(reply).into_iter().map(|sentence| sentence.text).collect()
}

#[test]
fn a_reason_is_kept_however_it_is_set() {
    let wrapped = CLAIM.replace(", ", ",\r\n");
    for reply in [format!("Fixed. {CLAIM} All tests pass."), format!("- **Escaping:** {CLAIM}"), wrapped] {
        assert_eq!(kept(&reply), [CLAIM], "{reply}");
    }
}

#[test]
fn a_marked_claim_needs_no_reason() {
    for marker in ["Remember:", "- **Remember:**", "**remember**:", "Done.\nREMEMBER:"] {
        let marked = Sentence { text: "Weights are in grams.".to_owned(), is_marked: true };
        assert_eq!(sentences_to_keep(&format!("{marker} Weights are in grams.\nAnything else?")), [marked]);
    }
}

#[test]
fn what_is_quoted_planned_or_taken_back_gives_nothing() {
    for reply in [
        "Done, all tests pass.".to_owned(),
        "Remember: to push the branch.".to_owned(),
        "Remember: all tests pass.".to_owned(),
        "Added a guard to `soft_str` because the input may be empty.".to_owned(),
        "This is because `soft_str` must run first in the chain.".to_owned(),
        format!("> {CLAIM}"),
        format!("```\nRemember: {CLAIM}\n```"),
        format!("3fa1c2d4e5b6 [accepted] {CLAIM}"),
        format!("According to memory, {CLAIM}"),
        format!("## Next steps\n- {CLAIM}"),
        format!("Still to do:\n\n1. {CLAIM}"),
        format!("- [ ] {CLAIM}"),
        format!("TODO: {CLAIM}"),
        format!("{CLAIM} That turned out to be wrong."),
    ] {
        assert!(kept(&reply).is_empty(), "{reply}");
    }
}

#[test]
fn names_are_found_with_and_without_backticks() {
    let found = mentions("In src/money.py:4-9, `Cart.total()` and roundUp need e.g. 2.50 from https://a.test/b.html.");
    assert_eq!(found.paths, ["src/money.py:4-9", "Cart.total"]);
    assert_eq!(found.symbols, ["Cart", "total", "roundUp"]);
}

#[test]
fn a_list_under_the_marker_is_marked_and_a_rule_keeps_its_reason() {
    for marker in ["Remember:\n", "**Remember:**\n\n"] {
        let reply =
            format!("{marker}- Weights are in grams.\n- Prices are in cents.\n\nAlso done:\n- The other thing.");
        assert_eq!(kept(&reply), ["Weights are in grams.", "Prices are in cents."]);
    }
    let rule = "Don't call `evictStale` from a request handler. It holds the global lock for seconds.";
    assert_eq!(kept(rule), [rule]);
    assert!(kept("README.md doesn't need any changes because the API is the same.").is_empty());
}

#[test]
fn a_password_in_a_claim_is_masked() {
    let claim = "auth.py must use password Tr0ub4dor&3 because the password argon2id hash is off.";
    assert_eq!(kept(claim), [claim.replace("Tr0ub4dor&3", "[redacted]")]);
}

#[test]
fn a_claim_is_found_after_a_long_paragraph_and_a_long_rule() {
    let reply = format!("{}\nx{}\n\n{CLAIM}", "a\n".repeat(20_000), "*".repeat(200_000));
    assert_eq!(kept(&reply), [CLAIM]);
}
