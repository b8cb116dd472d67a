//! Controls as the UI toolkits of real apps make them, with missing or misplaced roles.

use crate::support::{Env, Ran};

fn spec(env: &Env, page: &str, steps: &str, flags: &str) -> Ran {
    env.write("spec.md", format!("---\nurl: {}\n---\n## Steps\n1. {steps}", env.site.page("/", page)));
    env.run(&format!("test spec.md --timeout 1.5 {flags}"))
}

#[test]
fn a_noun_tells_a_button_from_a_link() {
    let env = Env::new();
    let page = "<nav><a href=/in>Sign In</a></nav><p><button onclick=hit('button')>Sign In</button>";
    spec(&env, page, "Click Sign In. Expect 'Sign In'", "").exits(2).has("say which in step 1");
    spec(&env, page, "Click the Sign In button. Expect 'Sign In'", "").exits(0);
    env.site.saw(&["button"]);
}

#[test]
fn a_menu_inside_its_own_button_is_opened_by_name() {
    let env = Env::with_page(
        "<div role=menu tabindex=0 aria-haspopup aria-controls=items aria-expanded=false
          onclick='items.hidden = !items.hidden; this.ariaExpanded = !items.hidden; hit(event.target.id || `sort`)'>Sort
          <div id=items hidden><p role=menuitem id=old>Oldest<p role=menuitem id=new>Newest</div></div>",
    );
    env.ok("observe").has("button \"Sort\" collapsed");
    env.ok("click --label Sort").has("button \"Sort\" expanded");
    env.ok("do \"Select 'Oldest' from the Sort dropdown\"");
    env.site.saw(&["sort", "old"]);
    // Looking for a control opens sections, and leaves menus alone.
    assert_ne!(env.run("do 'Click Archive'").code, 0);
    env.site.saw(&[]);
}

#[test]
fn a_label_that_is_tied_to_nothing_names_the_field_after_it() {
    let env = Env::with_page(
        "<div oninput='hit(event.target.id)'>
        <div><label for=gone>Name</label><div><input id=name placeholder='Label name'></div></div>
        <div><label>Licence</label><div style=cursor:pointer><input id=licence role=combobox><div>Pick one</div></div></div>
        <div><input id=city placeholder=Oslo><label>City</label><input id=zip placeholder=0150><label>Zip</label></div>
        <textarea id=comment placeholder='Leave a comment'></textarea></div>",
    );
    env.ok("do \"Type 'a' into Name and 'b' into Licence and 'c' into the comment box\"");
    env.site.saw(&["name", "licence", "comment"]);
    env.run("do \"Type 'd' into City\"");
    assert!(!env.site.hits().contains(&"zip".to_owned()));
}

#[test]
fn a_card_goes_by_its_first_line_and_replays_when_the_rest_changes() {
    let env = Env::new();
    let page = |first: &str, sum: &str| {
        format!(
            "<h1>Accounts <small>#4</small></h1><a href=# onclick=hit('card')><div>{first}</div><div>{sum}</div></a>
            <button onclick=hit('delete')><div>Delete</div><div>all of them</div></button>"
        )
    };
    spec(&env, &page("Checking", "10.00"), "Click Delete. Expect 'Accounts'", "").exits(2);
    spec(&env, &page("Checking", "10.00"), "Check that the heading contains 'Checking'", "").exits(1);
    let steps = "Click the Checking link. Check that the heading contains 'Accounts'";
    spec(&env, &page("Checking", "10.00"), steps, "--update").exits(0);
    // What a replay records goes by the first line too.
    spec(&env, &page("Checking", "15.00"), steps, "--update").exits(0).has("replayed");
    spec(&env, &page("Checking", "25.00"), steps, "--frozen").exits(0);
    spec(&env, &page("Checking old", "10.00"), steps, "--frozen").exits(1);
    env.site.saw(&["card", "card", "card"]);
}

#[test]
fn a_box_on_a_dimmed_page_is_a_dialog() {
    let env = Env::new();
    let page = "<button onclick='veil.hidden = false'>Rename</button> <button onclick=hit('page')>Save</button>
        <div id=veil hidden style='position:fixed;inset:0;background:rgba(0,0,0,.6)'>
        <div style='margin:80px;background:white'>New name? <button onclick=\"hit('dialog'); veil.hidden = true\">Save</button></div></div>";
    spec(&env, page, "Click Rename. Check that the dialog is closed", "").exits(1);
    spec(&env, page, "Click Rename. Click Yes. Expect 'Rename'", "")
        .exits(1)
        .has("the open dialog has: button \"Save\"");
    spec(
        &env,
        page,
        "Click Rename. Check that a dialog asks 'New name?'. Click Save. Check that the dialog is closed",
        "",
    )
    .exits(0);
    env.site.saw(&["dialog"]);
}

#[test]
fn a_code_editor_is_filled_and_read_back() {
    let env = Env::with_page(
        "<div style='position:relative;height:200px'><pre id=drawn>old</pre>
        <textarea id=keys aria-label=Source autocorrect=off spellcheck=false
          style='position:absolute;top:0;height:1px;padding:0;border:0;overflow:hidden'></textarea></div>
        <textarea placeholder=Notes></textarea> <button onclick=hit(drawn.textContent)>Show</button>
        <script>let all = false;
        const put = text => { drawn.textContent = ((all ? '' : drawn.textContent) + text).slice(0, 12); all = false };
        keys.onkeydown = event => {
          if (event.key == 'a' && (event.ctrlKey || event.metaKey)) all = true;
          if (event.key == 'ArrowRight') all = false;
          if (event.key == 'Backspace') put('');
        };
        keys.oninput = () => { put(keys.value); keys.value = '' };
        keys.onpaste = event => put(event.clipboardData.getData('text/plain'));
        keys.oncopy = event => event.clipboardData.setData('text/plain', all ? drawn.textContent : '');</script>",
    );
    env.ok("observe").has("textbox \"Source\" code");
    env.ok("do \"Replace the text in the editor with 'f(x)'\"");
    env.ok("type --label Source --text y");
    env.ok("click --label Show");
    env.site.saw(&["f(x)y"]);
    env.run("fill --label Source --text 'more than it keeps'").exits(3).has("not what was typed");
    env.ok("fill --label Source --text ''");
}

#[test]
fn typing_with_no_field_named_goes_where_the_keyboard_is() {
    let env = Env::with_page("<div oninput='hit(event.target.id)'><input id=a aria-label=Date><input id=b></div>");
    env.run("do \"Type 'x'\"").exits(2);
    env.ok("do \"Click Date, press Tab and type 'x'\"");
    env.site.saw(&["b"]);
}

#[test]
fn a_form_that_the_browser_holds_back_is_explained() {
    let page = "<form><label>Colour <input required></label><button>Save</button></form>";
    let env = Env::with_page(page);
    env.ok("click --label Save").has("holds the form back at \"Colour\"");
    env.ok("fill --label Colour --text red").lacks("holds the form back");
    spec(&env, page, "Click Save. Expect '**Saved**'", "")
        .exits(1)
        .has("holds the form back")
        .has("Expect '**Saved**'");
}

#[test]
fn an_absence_waits_for_a_workers_answer() {
    let env = Env::new();
    let page = "<button onclick='worker.postMessage(1)'>Load</button><p id=out></p><script>
        const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 300, `Overdue`); postMessage(`Ready`)'])));
        worker.onmessage = event => out.innerText = event.data</script>";
    spec(&env, page, "Wait for 'Ready'. Click Load. Check that 'Overdue' is not shown", "")
        .exits(1)
        .has("seen:       \"Overdue");
}

#[test]
fn nameless_squares_do_not_crowd_out_what_has_a_name() {
    let squares = "<i style='display:inline-block;width:9px;height:9px;cursor:pointer'></i>".repeat(200);
    Env::with_page(&format!("<nav><a href=/a>Explore</a></nav>{squares}<p><a href=/b>Edit</a> <a href=/c>Edit</a>"))
        .ok("observe")
        .has("Explore")
        .has("Edit");
}

#[test]
fn a_popover_that_shuts_the_page_out_wins_a_tie() {
    let env = Env::with_page(
        "<div id=root style=height:100vh><button onclick=hit('column')>Notes</button>
        <button onclick='root.ariaHidden = true; pop.hidden = false'>Filter</button></div>
        <div id=pop role=dialog hidden style='position:absolute;top:60px'><button onclick=hit('filter')>Notes</button></div>",
    );
    env.ok("do 'Click Filter and choose Notes'");
    env.site.saw(&["filter"]);
}

#[test]
fn a_line_with_icons_in_it_is_still_clicked_by_its_text() {
    let env = Env::with_page(
        "<div onclick='hit(event.target.localName)' style=width:200px>Bills <button aria-label=More style=height:20px></button></div>",
    );
    env.ok("do 'Click Bills'").has("clickable \"Bills\"");
    env.site.saw(&["div"]);
}

#[test]
fn to_choose_is_to_take_the_option_and_not_a_cell_of_that_name() {
    let env = Env::with_page(
        "<p><span onclick=hit('cell')>Food</span>
        <div role=listbox><div role=option onclick=hit('option')><div>Food</div><div>12.50</div></div></div>",
    );
    env.ok("do 'Choose Food'");
    env.site.saw(&["option"]);
}

#[test]
fn a_page_that_heeds_only_keys_notices_a_fill() {
    let env = Env::with_page(
        "<input aria-label=Filter onkeyup='hit(value)'>
        <input aria-label=Payee aria-autocomplete=list oninput='if (this.isOpen) hit(value); this.isOpen = true'>",
    );
    env.ok("do \"Type 'tea' into Filter and 'Grocer' into Payee, then append 's' to Filter\"");
    env.site.saw(&["tea", "Grocer", "teas"]);
}

#[test]
fn a_click_lets_the_field_that_it_leaves_save_itself() {
    let env = Env::with_page(
        "<input aria-label=Amount onblur='setTimeout(() => window.saved = value, 40)'>
        <button onclick='hit(window.saved)'>Add</button>",
    );
    env.ok("do \"Type '12.50' into Amount and click Add\"");
    env.site.saw(&["12.50"]);
}

#[test]
fn a_step_may_wait_longer_and_its_recording_does_too() {
    let env = Env::new();
    let page = "<p id=out><script>setTimeout(() => out.innerText = 'Ready', 7000)</script>";
    spec(&env, page, "Wait up to 30 seconds for 'Ready'", "--update").exits(0);
    spec(&env, page, "Wait up to 30 seconds for 'Ready'", "--frozen").exits(0).has("replayed");
    spec(&env, page, "Wait for 'Ready'", "").exits(1);
}

#[test]
fn a_place_that_is_not_known_stops_a_step_and_does_not_fail_it() {
    let env = Env::new();
    let page = "<div class=sidebar><a href=#>Checking</a></div>";
    spec(&env, page, "Click Savings in the sidebar. Expect 'Checking'", "").exits(2);
    spec(&env, page, "Click 'Savings in the sidebar'. Expect 'Checking'", "").exits(1);
}

#[test]
fn a_box_that_is_partly_ticked_is_neither_ticked_nor_unticked() {
    let env = Env::with_page(
        "<label><input id=every type=checkbox onchange=hit(checked)>All</label><script>every.indeterminate = true</script>",
    );
    env.ok("observe").has("checkbox \"All\" mixed");
    for state in ["ticked", "unticked"] {
        assert_ne!(env.run(&format!("do 'Check that All is {state}' --timeout 1")).code, 0);
    }
    env.ok("do 'Untick All'");
    env.site.saw(&["true", "false"]);
}
