use super::*;

/// Each clause in the words that the log would use for it.
fn reading(step: &str) -> String {
    let describe = |clause: &Clause| match &clause.instruction {
        Instruction::Act { action, targets } => {
            action.describe(&targets.iter().map(Target::to_string).collect::<Vec<_>>())
        }
        Instruction::Set { value, field } => format!("set {field} to '{value}'"),
        Instruction::Pick { option } => format!("pick {option}"),
        Instruction::Several { names, field, checked, .. } => {
            let field = field.as_ref().map_or_default(|field| format!(" in {field}"));
            format!("{checked} {:?}{field}", names.cut(|name| !name.contains(',') && !name.contains(" and ")).unwrap())
        }
        Instruction::Nothing => "nothing".to_owned(),
        Instruction::Path { items, .. } => items.iter().map(Target::to_string).collect::<Vec<_>>().join(" > "),
        Instruction::Disclose { section, open } => format!("open {open} {section}"),
        Instruction::Form { values, button } => {
            format!("{values:?}{}", button.as_ref().map_or_default(|button| format!(" then {button}")))
        }
        Instruction::Search { text, .. } => format!("search '{text}'"),
        Instruction::Check(all, _) => all.iter().map(Condition::to_string).collect::<Vec<_>>().join(" & "),
        Instruction::Pause(duration) => format!("pause {duration:?}"),
        Instruction::Save { name, source } => format!("{name} = {source}"),
    };
    match parse(step) {
        Ok(clauses) => clauses.iter().map(describe).collect::<Vec<_>>().join(" | "),
        Err(clause) => format!("?? {clause}"),
    }
}

/// Lines alternate between a step and its reading.
fn assert_readings(table: &str) {
    let lines: Vec<_> = table.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let wrong: Vec<_> = lines.chunks(2).filter(|pair| reading(pair[0]) != pair[1]).collect();
    assert!(wrong.is_empty(), "{:#?}", wrong.iter().map(|pair| (pair[0], reading(pair[0]))).collect::<Vec<_>>());
}

#[test]
fn actions_are_read_as_testers_write_them() {
    assert_readings(
        r#"
        Type 'ada' into Username and click Log in. Check that the page shows 'Welcome'
            fill field 'Username' with "ada" | click control 'Log in' | text contains 'Welcome'
        Enter "a. b, and c" in the Bio field, then press Enter.
            fill 'Bio field' with "a. b, and c" | press Enter
        Type 'O'Brien' into Last name and ${PW} into Password
            fill field 'Last name' with "O'Brien" | fill field 'Password' with "${PW}"
        Type ‘O’Brien’ into “Last name”
            fill field 'Last name' with "O'Brien"
        Choose 'Large' in Size
            set list 'Size' to 'Large'
        Tick Staff status; untick **Active**
            tick checkbox 'Staff status' | untick checkbox 'Active'
        Open /admin/.
            goto /admin/
        Click Delete in the row of 'Bob'
            click control 'Delete' in the row of 'Bob'
        In Bob's row, click the `Delete` button
            click 'Delete button' in the row of 'Bob'
        Click Log in in the dialog
            click control 'Log in' in the dialog
        Click Save and continue editing
            click control 'Save and continue editing'
        Click Yes, I’m sure
            click control 'Yes, I'm sure'
        Type '2' into Quantity next to 'Tea' and wait 0.5 seconds
            fill field 'Quantity' in the row of 'Tea' with "2" | pause 500ms
        When I click Save then I should see 'Saved'
            click control 'Save' | text contains 'Saved'
        The user presses Enter Expected: the page shows 'Done'. Expect 'Oops' not to be visible
            press Enter | text contains 'Done' | text lacks 'Oops'
        Set Name to 'Ada' and Email to 'a@b.test', then switch to the new tab
            set field 'Name' to 'Ada' | set field 'Email' to 'a@b.test' | switch to the newest tab
        Click Pay and save the word after 'Order' in the dialog as ORDER, then upload 'a.csv' to Receipt
            click control 'Pay' | ORDER = the word after 'Order' in the dialog | upload "a.csv" to control 'Receipt'
        In the dialog, type 'a' into Name and 'b' into Notes and press Enter
            fill field 'Name' in the dialog with "a" | fill field 'Notes' in the dialog with "b" | press Enter
        Replace the text in Notes with 'x' and click Yes to confirm
            fill field 'Notes' with "x" | click control 'Yes'
        Check Remember me and search for 'tea'
            tick checkbox 'Remember me' | search 'tea'
        "#,
    );
}

#[test]
fn checks_are_read_as_testers_write_them() {
    assert_readings(
        r#"
        Verify the page shows 'A', 'B' and 'C' and the URL contains '/x'
            text contains 'A' & text contains 'B' & text contains 'C' & url contains '/x'
        Check that the row of 'Bob' shows 'A' and does not show 'B'
            text in the row of 'Bob' contains 'A' & text in the row of 'Bob' lacks 'B'
        Check that the page does not show 'A' or 'B'
            text lacks 'A' & text lacks 'B'
        Check that 'Bob' is no longer listed, and that Save is disabled
            text lacks 'Bob' & control 'Save' is not enabled
        The row of 'Bob' should show 'Admin'
            text in the row of 'Bob' contains 'Admin'
        You should see 'Done' in the Billing section
            text in the section 'Billing' contains 'Done'
        Make sure Email is 'a@b.test' and Staff status is not ticked
            field 'Email' is 'a@b.test' & checkbox 'Staff status' is not checked
        Check that the Save button is visible and the Cancel button is hidden
            'Save button' is visible & 'Cancel button' is not visible
        Check that the table has 3 rows and there are 2 Delete buttons
            count of rows in the table is 3 & count of 'Delete button' is 2
        Check that the title is 'Home' and the page matches 'Order \d+'
            title is 'Home' & text matches 'Order \d+'
        Check that the page shows 'A' but not 'B'
            text contains 'A' & text lacks 'B'
        Check that a dialog asks 'Sure?' and the heading contains 'A'
            text in the dialog contains 'Sure?' & text in the heading contains 'A'
        Check that the dialog is closed
            'dialog' is not visible
        Wait for 'Ready'
            text contains 'Ready'
        "#,
    );
}

#[test]
fn what_is_not_understood_is_never_passed_over() {
    assert_readings(
        r#"
        Click Save, then admire the result
            ?? admire the result
        Click 'Save' twice
            ?? Click 'Save' twice
        Do not click Delete
            ?? Do not click Delete
        Type something into Name
            ?? Type something into Name
        Press Delete
            ?? Press Delete
        Check that the page shows 'A' in red
            ?? Check that the page shows 'A' in red
        Check that the page shows 'A' or 'B'
            ?? Check that the page shows 'A' or 'B'
        Check that the page shows 'A' and looks right
            ?? Check that the page shows 'A' and looks right
        Check that the error is not shown
            ?? Check that the error is not shown
        Check that there is no Delete button in the first row
            ?? Check that there is no Delete button in the first row
        Check that it works and the Save button is hidden
            ?? Check that it works and the Save button is hidden
        If there is a banner, click Accept
            ?? If there is a banner
        "#,
    );
}

#[test]
fn passwords_are_found_before_a_step_runs() {
    assert_eq!(secrets_in("Type 'ada' into Username and 'hunter2' into Password. Dance."), ["hunter2"]);
    assert_eq!(secrets_in("Log in as 'ada' with password 'hunter2'"), ["hunter2"]);
}

#[test]
fn lists_paths_and_named_values_are_read() {
    assert_readings(
        r#"
        Tick Tea, Oat milk and Sugar and click Order
            true ["Tea", "Oat milk", "Sugar"] | click control 'Order'
        Please select 'Red' and 'Blue' from Colours
            true ["Red", "Blue"] in list 'Colours'
        Untick the Email and Post checkboxes
            false ["Email", "Post"]
        Click File > 'Save as' > PDF
            control 'File' > control 'Save as' > control 'PDF'
        Expand Billing, then enter 2:30 PM as the time
            open true control 'Billing' | fill field 'time' with "2:30 PM"
        Log in as 'ada' with password 'x'
            [("username", "ada"), ("password", "x")] then control 'Log in'
        Enter the city 'Oslo' and the postcode 0150 into the form
            [("city", "Oslo"), ("postcode", "0150")]
        Click the button in the dialog labelled 'OK'
            click 'OK button' in the dialog
        Type the reverse of 'abc' into Name
            ?? Type the reverse of 'abc' into Name
        Type a 'x' into a field
            ?? Type a 'x' into a field
        Drag Card to 'Done' in the second row
            ?? Drag Card to 'Done' in the second row
        "#,
    );
}

#[test]
fn only_a_word_outside_quotes_and_before_a_noun_counts() {
    let count = |step| parse(step).unwrap().remove(0).which.map(|which| which.count);
    assert_eq!(count("Click the second 'Edit' link"), Some(Count::Nth(2)));
    assert_eq!(count("Tick all the checkboxes"), Some(Count::Every));
    assert_eq!(count("Click Edit in the last row"), Some(Count::InRow(None)));
    assert_eq!(count("Click the 'First page' link"), None);
    assert_eq!(count("Type 'a' into Last name"), None);
}

#[test]
fn fills_go_in_before_the_press_that_sends_them() {
    let fills = [("email".to_owned(), "a@b.test".to_owned())];
    let texts =
        |intent| read_intent(intent, &fills).map(|all| all.into_iter().map(|each| each.text).collect::<Vec<_>>());
    assert_eq!(texts("Sign up").unwrap(), ["Sign up"]);
    assert_eq!(
        texts("Click New. Click Save. Click Home").unwrap(),
        ["Click New", "Fill in email", "Click Save", "Click Home"]
    );
    assert_eq!(texts("Click Log in. Click Home").unwrap(), ["Fill in email", "Click Log in", "Click Home"]);
    assert_eq!(texts("Click Save, then admire it").unwrap_err(), "admire it");
}

#[test]
fn passwords_are_found_in_every_wording_that_types() {
    for step in [
        "Enter the password 'hunter2' into both fields",
        "Enter 'hunter2' into both password fields",
        "Sign in with email a@b.test and password hunter2",
        "Fill in the form with PIN hunter2",
        "Use the Password field to enter 'hunter2'",
        "Choose 'hunter2' as the password",
    ] {
        assert_eq!(secrets_in(step), ["hunter2"], "{step}");
    }
    assert!(secrets_in("Choose 'Day' in Pass type").is_empty());
}
