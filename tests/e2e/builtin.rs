use crate::support::{Env, Ran};

fn intend(env: &Env, intent: &str, flags: &str) -> Ran {
    Ran::of(env.command(&format!("do {flags}")).arg(intent))
}

#[track_caller]
fn does(env: &Env, intent: &str, hits: &[&str]) {
    intend(env, intent, "").exits(0);
    env.site.saw(hits);
}

#[track_caller]
fn stops(env: &Env, intent: &str) {
    let ran = intend(env, intent, "");
    assert_ne!(ran.code, 0, "{intent}: {}", ran.text);
    env.site.saw(&[]);
}

#[test]
fn a_list_is_cut_where_the_page_says_and_is_all_or_nothing() {
    let env = Env::with_page(
        "<div onchange='hit(event.target.id || [...event.target.selectedOptions].map(o => o.text))'>
        <label><input type=checkbox id=tea> Tea</label><label><input type=checkbox id=salt> Salt</label>
        <label><input type=checkbox id=both> Salt and Vinegar</label>
        <label>Colours <select multiple><option>Red<option>Green<option>Blue</select></label></div>",
    );
    stops(&env, "Tick Tea, Salt and Pepper");
    does(&env, "Tick Tea and Salt and Vinegar", &["tea", "both"]);
    stops(&env, "Select nothing");
    does(&env, "Select Red and Blue from Colours", &["Red,Blue"]);
    does(&env, "Pick Green", &["Green"]);
    does(&env, "Untick all checkboxes", &["tea", "both"]);
}

#[test]
fn counting_picks_a_twin_but_a_real_name_comes_first() {
    let env = Env::with_page(
        "<div oninput='hit(event.target.id)'><p><label>Name <input id=a></label><p><label>First name <input id=b></label></div>
        <table><tr><th>Who<th>Do<tr><td>Ann<td>Locked<tr><td>Bob<td><button onclick=hit('bob')>Edit</button>
        <tr><td>Cy<td><button onclick=hit('cy')>Edit</button></table>",
    );
    does(&env, "Click the second Edit button", &["cy"]);
    does(&env, "Click Edit in the second row", &["bob"]);
    stops(&env, "Click Edit in the first row");
    stops(&env, "Click the third 'Edit' button");
    does(&env, "Type 'x' into the First name field", &["b"]);
    stops(&env, "Type 'x' into the last name field");
    stops(&env, "Enter 'x'");
    does(&env, "Enter 'y' into both text fields", &["a", "b"]);
}

#[test]
fn only_tabs_and_disclosures_are_pressed_to_find_a_control() {
    let env = Env::with_page(
        "<script>function show(n) { for (const i of [0, 1, 2]) { tabs.children[i].ariaSelected = i == n; panels.children[i].hidden = i != n } }</script>
        <div id=tabs><b role=tab aria-selected=true onclick=show(0)>Home</b> <b role=tab onclick=show(1)>Team</b> <b role=tab onclick=show(2)>Plan</b></div>
        <div id=panels><p><button onclick=hit('more')>More</button>
        <p hidden><button onclick=hit('help')>Help</button> <button onclick=hit('roles')>Roles</button>
        <p hidden><button onclick=hit('help')>Help</button> <button onclick=hit('delete')>Delete</button></div>
        <details><summary>Advanced</summary><label><input type=checkbox onchange=hit('beta')> Beta</label></details>",
    );
    stops(&env, "Click Delete");
    stops(&env, "Find and click Help");
    does(&env, "Click Roles", &["roles"]);
    does(&env, "Collapse Advanced, then find and tick Beta", &["beta"]);
    does(&env, "Find and click Delete", &["delete"]);
}

#[test]
fn drawn_widgets_and_dates_take_their_values() {
    let env = Env::with_page(
        "<p><span onclick='sizes.hidden = false'>Size</span><p id=sizes hidden><span onclick=hit('large')>Large</span>
        <p><label>City <input oninput='setTimeout(() => cities.hidden = false, 100)'></label>
        <p id=cities hidden><span onclick=hit('oslo')>Oslo</span>
        <p><label>Day <input type=date id=day></label> <label>Hour <input type=time id=hour></label>
        <button onclick='hit([day.value, hour.value])'>Book</button>
        <p><button onmouseenter='sub.hidden = false' onclick=hit('file')>File</button> <button id=sub hidden onclick=hit('export')>Export</button>
        <p role=slider tabindex=0 aria-label=Volume aria-valuenow=2 onkeydown='this.ariaValueNow -= {ArrowLeft: 1, ArrowRight: -1}[event.key] ?? 0'>o</p>
        <button onclick='hit(document.querySelector(`[role=slider]`).ariaValueNow)'>Play</button>",
    );
    does(&env, "Choose Large in Size and choose Oslo in City", &["large", "oslo"]);
    does(&env, "Set Day to '25 December 2031', enter 2:30 PM into Hour and click Book", &["2031-12-25,14:30"]);
    does(&env, "Enter 03/04/2031 as the date and click Book", &["2031-03-04,14:30"]);
    does(&env, "Click File > Export", &["export"]);
    does(&env, "Set Volume to 12 and click Play", &["12"]);
}

#[test]
fn every_fill_finds_its_field_or_nothing_is_sent() {
    let env = Env::with_page(
        "<a href=/elsewhere>Sign up</a><form onsubmit='event.preventDefault(); hit([...new FormData(this).values()])'>
        <label>Given name <input name=a></label> <label>E-mail address <input name=b></label> <label>Company name <input name=c></label>
        <select name=countryCode><option>Peru<option>Chad</select> <label><input type=checkbox name=d> Newsletter</label>
        <fieldset><legend>Plan</legend><label><input type=radio name=e value=1> Free</label><label><input type=radio name=e value=2> Pro</label></fieldset>
        <button>Sign up</button></form>",
    );
    for fills in ["--fill first_name=Ada --fill shoe_size=5", "--fill name=Ada", "--fill newsletter=perhaps"] {
        assert_ne!(intend(&env, "Sign up", fills).code, 0, "{fills}");
    }
    env.site.saw(&[]);
    let fills = ["first_name=Ada", "email=a@b.test", "company=Acme", "country_code=Chad", "newsletter=yes", "plan=Pro"];
    intend(&env, "Sign up", &fills.map(|fill| format!("--fill {fill}")).join(" ")).exits(0);
    env.site.saw(&["Ada,a@b.test,Acme,Chad,on,2"]);
}

#[test]
fn meaning_never_picks_an_opposite_or_a_control_that_commits() {
    let env = Env::new();
    env.use_model();
    let names = ["Sign in", "Save changes", "Add coffee", "Pictures", "Unfollow", "Check out"];
    let url =
        env.site.page("/", &names.map(|name| format!("<button onclick='hit(innerText)'>{name}</button>")).concat());
    env.ok(&format!("start --headless --url {url}"));
    does(&env, "Log in", &["Sign in"]);
    does(&env, "Click Photos", &["Pictures"]);
    does(&env, "Check out", &["Check out"]);
    for intent in ["Log out", "Click Store changes", "Click Add tea", "Click Follow"] {
        stops(&env, intent);
    }
    env.write("spec.md", "## Steps\n1. Click Photos. Check that 'Pictures' is shown.");
    env.run(&format!("test spec.md --timeout 0.3 --url {url}")).exits(1);
    env.site.saw(&[]);
}

#[test]
fn a_date_is_read_in_the_order_of_the_field_that_takes_it() {
    let env = Env::with_page(
        "<p><label>Arrival <input id=arrival readonly onclick=draw(0)></label><div id=calendar></div>
        <p><button onclick=hit(arrival.value)>Next</button>
        <script>let month = 2; function draw(by) {
          month += by;
          const title = new Date(2031, month - 1).toLocaleString('en', { month: 'long', year: 'numeric' });
          const day = n => `<button onclick=\"arrival.value = '0${n}/0${month}/2031'; calendar.innerHTML = ''\">${n}</button>`;
          calendar.innerHTML = `<p>${title}<p><button onclick=draw(-1)>Previous</button><button onclick=draw(1)>Next</button>` + [3, 4, 5].map(day).join('');
        }</script>",
    );
    does(&env, "Choose 03/04/2031 as Arrival and click Next", &["03/04/2031"]);
    stops(&env, "Choose 2031-04-20 as Arrival and click Next");
}

#[test]
fn a_neighbour_or_a_heading_says_which_control() {
    let env = Env::with_page(
        "<h2>Billing</h2><p>Paid monthly <button onclick=hit('billing')>Edit</button>
        <h2>Shipping</h2><p>By post <button onclick=hit('shipping')>Edit</button>
        <h2>People</h2><ul><li><input type=checkbox onchange=hit('ann')> Ann<li><input type=checkbox onchange=hit('bob')> Bob</ul>",
    );
    does(&env, "Click Edit under Shipping", &["shipping"]);
    does(&env, "Click the button below 'Billing'", &["billing"]);
    does(&env, "Tick the checkbox next to Bob", &["bob"]);
    stops(&env, "Tick the checkbox next to Cy");
}
