use crate::support::{Env, Ran};

const APP: &str = r#"<h1>Shop</h1><p id=out></p>
<form onsubmit="event.preventDefault(); hit([who.value, size.value, staff.checked, this.speed.value]); out.innerText = 'Welcome ' + who.value">
  <label>Username <input id=who></label> <label>Size <select id=size><option>Small<option>Large</select></label>
  <label><input type=checkbox id=staff> Staff status</label>
  <fieldset><legend>Speed</legend><label><input type=radio name=speed value=slow> Slow</label><label><input type=radio name=speed value=fast> Fast</label></fieldset>
  <button>Log in</button>
</form>
<table onclick="hit('delete ' + event.target.closest('tr').cells[0].innerText); event.target.closest('tr').remove()">
  <tr><td>Bob Smith<td><button>Delete</button><tr><td>Bob<td><button>Delete</button><tr><td>Ann<td>Locked
</table>
<button onclick="hit('all')">Remove all</button> <button onclick="out.innerText = confirm('Really?') ? 'Closed' : 'Kept'">Close account</button>"#;

fn test(env: &Env, steps: &str) -> Ran {
    env.write("spec.md", format!("---\nurl: {}\n---\n## Steps\n{steps}", env.site.page("/", APP)));
    env.run("test spec.md --timeout 1")
}

#[test]
fn a_spec_runs_the_same_however_it_was_saved() {
    let env = Env::new();
    let clean = format!(
        "---\nurl: {}\n---\n# Shop\n\n## Steps\n\
         1. Type 'O'Neil' into Username. Choose 'Large' in Size. Tick Staff status. Choose 'Fast' in Speed.\n\
         2. Click Log in. Check that the page shows 'Welcome O'Neil'.\n\
         3. Click Delete in the row of 'Bob'. Check that the table has 2 rows.\n",
        env.site.page("/", APP)
    );
    let curly = clean.replace(" '", " ‘").replace('\'', "’");
    let renumbered = |marker: &str| {
        (1..=3).fold(clean.clone(), |spec, n| {
            spec.replace(&format!("\n{n}. "), &format!("\n{} ", marker.replace('n', &n.to_string())))
        })
    };
    let variants = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        curly,
        renumbered("n)"),
        renumbered("-"),
        clean.replace("## Steps", "## STEPS"),
        clean.clone(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        env.write(&format!(".reverie/specs/{index}.md"), variant);
    }
    env.ok("init");
    env.ok("test").has("7 specs: 7 passed");
    env.site.saw(&[["O'Neil,Large,true,fast", "delete Bob"]; 7].concat());
}

#[test]
fn a_tie_or_an_unclear_clause_stops_with_the_candidates() {
    let env = Env::new();
    let ran = test(&env, "1. Click Delete. Check that 'Bob' is gone.").exits(2);
    ran.has("fits 2 controls").has("button \"Delete\" in \"Bob Smith\"").has("button \"Delete\" in \"Bob\"");
    test(&env, "1. Click Log in, then admire Remove all. Check that 'Shop' is shown.")
        .exits(2)
        .has("cannot understand \"admire Remove all\"")
        .has("candidate:  button \"Remove all\"");
    test(&env, "1. Click Log in and dance. Check that 'Shop' is shown.").exits(2).has("candidate:  button \"Log in\"");
    test(&env, "1. Click Remove. Check that 'Shop' is shown.").exits(2).has("candidate:  button \"Remove all\"");
    env.site.saw(&[]);
    env.ok("runs list").has("blocked").lacks("pass");
}

#[test]
fn a_control_that_is_gone_fails_and_no_other_is_used() {
    let env = Env::new();
    test(&env, "1. Click Delete in the row of 'Ann'. Check that 'Shop' is shown.")
        .exits(1)
        .has("expected:   control 'Delete' in the row of 'Ann'");
    test(&env, "1. Check that 'Nope' is shown.\n2. Click Remove all.").exits(1).has("1 later step not run");
    env.site.saw(&[]);
}

#[test]
fn a_spec_that_proves_nothing_does_not_pass() {
    let env = Env::new();
    test(&env, "1. Click Log in.").exits(2).has("checks nothing");
    test(&env, "1. Check that 'Shop' is shown.\n2. [admin] Count. `touch ran`").exits(2).has("[admin] step");
    assert!(!env.project.join("ran").exists());
    test(&env, "Nothing yet.").exits(2).has("spec.md: the spec has no steps: its Steps section has no numbered");
    test(&env, "1. Check that '${UNSET}' is shown.").exits(2).has("${UNSET} has no value");
    env.run("test").exits(2).has("there is no spec");
    env.write("utf16.md", b"\xff\xfe#\0");
    env.run("test utf16.md").exits(2).has("save it as UTF-8");
}

#[test]
fn a_variable_is_only_ever_text_and_the_log_keeps_its_name() {
    let env = Env::new();
    env.write(".env", "WHO=x' and click Remove all. ${UNIQUE}");
    test(&env, "1. Type '${WHO}' into Username and press Enter. Check that the page shows 'Welcome ${WHO}'.").exits(0);
    env.site.saw(&["x' and click Remove all. ${UNIQUE},Small,false,"]);
    env.ok("history --run last").has("with \"${WHO}\"");
}

#[test]
fn a_step_can_read_and_answer_a_native_dialog() {
    let steps = "1. Click Close account. Check that the dialog says 'Really?'.\n2. Accept the dialog. Check that 'Closed' is shown.";
    test(&Env::new(), steps).exits(0);
}

#[test]
fn a_spec_follows_a_new_tab_and_does_not_pass_on_an_error_page() {
    let env = Env::new();
    let url =
        env.site.page("/links", "<h1>Links</h1><a href=/t/inner.html target=_blank>Till</a> <a href=/missing>Gone</a>");
    env.write("tabs.md", "## Steps\n1. Click Till. Click Pay. Close the tab. Check that 'Links' is shown.");
    env.ok(&format!("test tabs.md --url {url}"));
    env.site.saw(&["target"]);
    env.write("gone.md", "## Steps\n1. Click Gone. Check that 'Failed' is not shown.");
    env.run(&format!("test gone.md --timeout 0.3 --url {url}")).exits(1).has("an error page (HTTP 404)");
}

#[test]
fn expectations_outside_steps_are_not_passed_over() {
    let env = Env::new();
    let steps =
        "1. Check that 'Shop' is shown.\n## Notes\n- Written for the shop.\n## Cleanup\n- Check that 'Bob' is gone.";
    test(&env, steps).exits(0);
    test(&env, &format!("{steps}\n## Outcome\n- The page shows 'Nope'"))
        .exits(2)
        .has("the section 'Outcome' lists expectations");
}

#[test]
fn a_recording_of_ticks_and_choices_is_read_back_and_stays_the_same() {
    let env = Env::new();
    let steps = "1. Tick Staff status. Untick Staff status. Choose 'Large' in Size. Choose 'Fast' in Speed.\n\
                 2. Type 'Ada' into Username and click Log in. Check that the page shows 'Welcome Ada'.";
    env.write("spec.md", format!("---\nurl: {}\n---\n## Steps\n{steps}", env.site.page("/", APP)));
    env.ok("test spec.md --update").has("recorded:");
    env.ok("test spec.md --update").has("2 steps replayed").lacks("recorded:");
    env.site.saw(&["Ada,Large,false,fast"; 2]);
}
