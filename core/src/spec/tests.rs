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

#[test]
fn the_largest_spec_of_prose_is_refused_without_a_search_for_each_line() {
    let source = format!("## Steps\n{}", "a\n".repeat(MAX_SPEC_BYTES as usize / 8));
    assert!(Spec::parse(&source).unwrap_err().message.ends_with("no numbered or bulleted line"));
}

#[test]
fn steps_go_on_after_a_teardown_among_them() {
    let source = "## Steps\n- A\n### Teardown\n- Y\n#### Last\n- Z\n### Evidence\n- None\n### Verify\n- B";
    let plan = Spec::parse(source).unwrap().plan;
    assert_eq!((plan.steps.concat().as_str(), plan.teardown), ("ABYZ", 2));
}

#[test]
fn an_admin_step_runs_the_whole_of_its_code_block() {
    let steps = steps("## Steps\n1. [admin] Seed.\n   ```sh\n   cd app\n\n   ./seed\n   ```");
    assert_eq!(crate::plan::Step::new(1, &steps[0]).command.as_deref(), Some("cd app\n\n./seed"));
}

proptest::proptest! {
    #[test]
    fn steps_read_back_however_they_are_listed(
        written in proptest::collection::vec("[A-Za-zé'\"`$][a-zé0-9'\"$#*<>.:-]{0,9}( [a-z]{1,5}){0,4}", 1..12),
        marker in r"(-|\*|\+|•|[0-9]{1,3}[.)])[ \t]{1,3}",
        newline in "( {0,2}(\n|\r\n|\r)){1,2}",
        heading in "\u{feff}?#{1,4} (Steps|STEPS|steps:|Test steps)",
    ) {
        let lines: Vec<_> = [heading].into_iter().chain(written.iter().map(|step| format!("{marker}{step}"))).collect();
        assert_eq!(steps(&lines.join(&newline)), written);
    }

    #[test]
    fn every_word_under_steps_is_in_a_step(
        lines in proptest::collection::vec((r"( {0,5})(- |2\. |> |\| |```|\*\*)?", r"(\.|\n|\n```\n)?"), 0..12),
    ) {
        let line = |((start, end), n): (&(String, String), usize)| {
            format!("{start}w{n}w{}{end}\n", if start.ends_with('`') { "```" } else { "" })
        };
        let read = steps(&format!("## Steps\n1. First\n{}", lines.iter().zip(0..).map(line).collect::<String>())).concat();
        assert!((0..lines.len()).all(|n| read.contains(&format!("w{n}w"))), "{read}");
    }

    #[test]
    fn writing_a_section_leaves_the_steps(newlines in proptest::collection::vec("\n|\r\n|\r", 7)) {
        let lines = ["# T", "## Walkthrough", "Old", "## Steps", "1. Click é", "## Evidence", "None"];
        let source: String = lines.iter().zip(&newlines).flat_map(|(line, newline)| [*line, newline]).collect();
        let plan = Spec::parse(&with_section(&source, "Walkthrough", "New")).unwrap().plan;
        assert_eq!(plan.steps, ["Click é"]);
        assert_eq!(plan.notes, ["Evidence: None", "Walkthrough: New"]);
    }

    #[test]
    fn any_text_is_read_or_refused(source in "(## Steps|---|```|<!--|-->|[-#*1.) \té\r\n]|\\PC){0,40}") {
        if let Ok(spec) = Spec::parse(&source) {
            assert!(!spec.plan.steps.is_empty());
        }
    }
}
