use super::*;

const CLEAN: &str = "---
id: SHOP-02
url: http://localhost:8000/#/start  # a comment
---
# Order one tin

## Fixtures
The shop is open.

## Steps
1. Click Add.
   Check that the page shows 'Basket: 1'.
2. [admin] Count the rows. `./count.sh`

## Cleanup
- Empty the basket.
";

fn steps(source: &str) -> Vec<String> {
    Spec::parse(source).unwrap().plan.steps
}

#[test]
fn a_spec_gives_its_title_url_notes_and_steps() {
    let spec = Spec::parse(CLEAN).unwrap();
    assert_eq!(spec.url.as_deref(), Some("http://localhost:8000/#/start"));
    assert_eq!((&*spec.plan.title, spec.plan.spec_id.as_deref()), ("Order one tin", Some("SHOP-02")));
    assert_eq!(spec.plan.notes, ["Fixtures: The shop is open."]);
    assert_eq!(
        spec.plan.steps,
        ["Click Add. Check that the page shows 'Basket: 1'.", "[admin] Count the rows. `./count.sh`"]
    );
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let renumbered = |first, second| CLEAN.replace("1. ", first).replace("2. ", second);
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "  \n\n"),
        format!("\u{feff}{CLEAN}"),
        format!("\n\n{CLEAN}"),
        CLEAN.replace("## Steps", "## STEPS:").replace("id:", "ID:"),
        CLEAN.replace("## Steps", "Steps\n-----"),
        CLEAN.replace("## Steps", "##steps\n<!-- 1. Click Old\n-->\nDo these in order:"),
        CLEAN.replace("   Check", "Check"),
        renumbered("1) ", "2) "),
        renumbered("- ", "- [x] "),
        renumbered("*\t", "*\u{a0}"),
        renumbered(" 9. ", "10. "),
    ];
    for variant in variants {
        assert_eq!(Spec::parse(&variant), Spec::parse(CLEAN), "{variant:?}");
    }
}

#[test]
fn no_words_under_steps_are_dropped() {
    assert_eq!(steps("## Steps\n1. Click Save\n   - Check 'A'\n\nCheck 'B'"), ["Click Save. Check 'A' Check 'B'"]);
    assert_eq!(steps("## Steps\n- A\n### More\n- B\n## Goal\nx\n## Steps\n- C"), ["A", "B", "C"]);
    assert!(Spec::parse("## Steps\nClick Open.\n\n1. Click Save").unwrap_err().message.starts_with("line 2 "));
}

#[test]
fn a_spec_with_no_steps_says_why() {
    let why = |source| Spec::parse(source).unwrap_err().message;
    assert!(why("").ends_with("the file is empty"));
    assert!(why("# A\n## Stpes\n1. Click").ends_with("no '## Steps' heading (it has \"A\", \"Stpes\")"));
    assert!(why("## Steps\nClick Save.").ends_with("no numbered or bulleted line"));
}

#[test]
fn a_plan_reads_one_section_and_ignores_its_prose() {
    let source = "# Plans\n## LOGIN-10\n- Other\n## LOGIN-1 Sign in\nAbout it.\n1. Open\n\nAside.\n### Then\n- Close\n## Next\n- No";
    let plan = plan_from(None, &["First".into()], source, Some("login-1")).unwrap();
    assert_eq!((&*plan.title, plan.steps), ("LOGIN-1 Sign in", vec!["First".into(), "Open".into(), "Close".into()]));
}

proptest::proptest! {
    #[test]
    fn any_text_is_read_or_refused(source in "(## Steps|---|```|<!--|-->|[-#*1.) \té\r\n]|\\PC){0,40}") {
        if let Ok(spec) = Spec::parse(&source) {
            assert!(!spec.plan.steps.is_empty());
        }
    }
}
