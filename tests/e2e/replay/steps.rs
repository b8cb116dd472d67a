//! Every kind of step, done again by `replay` and by an exported Playwright test.

use super::{last_run, record};
use crate::support::{Env, Ran, playwright};

const PAGE: &str = r#"
<label>Photo <input type=file onchange="hit(this.files[0].name)"></label>
<button onclick="hit('answer ' + prompt('Your name?'))">Ask</button>
<button onclick="hit('sure ' + confirm('Sure?'))">Confirm</button>
<label>Notes <textarea onkeydown="event.key == 'F2' && hit('notes ' + this.value)"></textarea></label>
<p draggable=true role=button ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
<p role=button ondragover="return false" ondrop="hit('dropped')">Done</p>
<button onmouseover="tip.hidden = false">Account</button> <button id=tip hidden ondblclick="hit('twice')">Tip</button>
<iframe title=Payment src=//localhost:18700/frame></iframe>
<a href=/other target=_blank>Help</a> <a href=/file.csv>Report</a>
<button onclick="fetch('/api/total').then(r => r.text()).then(t => { hit(t); this.after('Total ' + t) })">Count</button>"#;

const HITS: [&str; 9] =
    ["tea.png", "answer Ada", "sure false", "notes ab", "dropped", "twice", "framed", "helped", "42"];

#[test]
fn every_kind_of_step_replays() {
    let env = Env::new();
    env.write("tea.png", "picture");
    env.site.page("/frame", "<button onclick=\"hit('framed')\">Verify</button>");
    env.site.page("/other", "<button onclick=\"hit('helped')\">Useful</button>");
    let commands = [
        "upload --label Photo --file tea.png",
        "click --label Ask",
        "dialog accept --text Ada",
        "click --label Confirm",
        "dialog dismiss",
        "fill --label Notes --text a",
        "type --label Notes --text b",
        "press F2",
        "drag Card Done",
        "hover --label Account",
        "click --label Tip --count 2",
        "click --label Verify",
        "click --label Help",
        "switch",
        "click --label Useful",
        "tab close",
        "click --label Report",
        "check --download 'Tea,9.50'",
        "route /api/total --body 42",
        "click --label Count",
        "check --text 'Total 42'",
        "scroll --to bottom",
        "reload",
    ];
    let run = record(&env, &env.site.page("/", PAGE), &commands);
    env.site.saw(&HITS);
    env.ok(&format!("replay {run}"));
    env.site.saw(&HITS);
    // A replay is a run like any other.
    env.ok("replay last");
    env.site.saw(&HITS);

    env.ok(&format!("runs export {run} --out specs/all.md"));
    env.ok("test specs");
    env.site.saw(&HITS);
    env.ok(&format!("runs export {run} --format playwright"));
    Ran::of(&mut playwright(&env)).exits(0);
    env.site.saw(&HITS);

    std::fs::remove_file(env.project.join("tea.png")).unwrap();
    env.run(&format!("replay {run}")).exits(2).has("step 1").has("tea.png");
    env.site.saw(&[]);
}

#[test]
fn a_refused_command_is_left_out_and_a_failed_check_stays() {
    let env = Env::with_page("<button onclick=hit(1)>Go</button><button disabled>Stuck</button><p>Draft");
    assert_ne!(env.run("click --label Missing --timeout 0.2").code, 0);
    assert_ne!(env.run("click --label Stuck --timeout 0.2").code, 0);
    env.ok("click --label Go");
    env.run("check --text Published --timeout 0.2").exits(1);
    env.ok("stop");
    let run = last_run(&env);
    env.run(&format!("replay {run}")).exits(1).has("Published").lacks("Missing");
    env.site.page("/", "<button onclick=hit(1)>Go</button><p>Published");
    env.ok(&format!("replay {run}"));
    env.site.saw(&["1"; 3]);
}

#[test]
fn a_failed_action_that_sent_input_makes_the_run_unreplayable() {
    let env =
        Env::with_page("<button onclick=hit(1)>Go</button><label>Code <input oninput=\"this.value = ''\"></label>");
    env.ok("click --label Go");
    env.run("fill --label Code --text abc").exits(3);
    env.run("replay last").exits(2).has("cannot be").has("Code").has("sent input");
    env.site.saw(&["1"]);
}

#[test]
fn it_never_acts_on_the_page_that_it_is_leaving() {
    let env = Env::new();
    let page = |n: u32, delay: u32| {
        let click =
            format!("hit({n}); setTimeout(() => location = '/{}', {delay})", if n == 1 { "two" } else { "slow" });
        format!("<button onclick=\"{click}\">Next</button>")
    };
    env.site.page("/two", &page(2, 0));
    let run = record(&env, &env.site.page("/", &page(1, 0)), &["click --label Next"; 2]);
    env.site.saw(&["1", "2"]);
    env.site.page("/", &page(1, 2500));
    env.ok(&format!("replay {run}"));
    env.site.saw(&["1", "2"]);

    env.site.page("/", "<button onclick=hit(1)>Next</button>");
    env.run(&format!("replay {run} --timeout 1")).exits(1).has("the page /two");
    env.site.saw(&["1"]);
}

#[test]
fn a_click_on_a_checkbox_replays_to_the_state_that_it_gave() {
    let env = Env::new();
    let page = "<label><input type=checkbox onchange=hit(this.checked)> News</label>";
    let run = record(&env, &env.site.page("/", page), &["click --label News"]);
    env.site.saw(&["true"]);
    env.site.page("/", &page.replace("onchange", "checked onchange"));
    env.ok(&format!("replay {run}"));
    env.site.saw(&[]);
}

#[test]
fn another_value_may_name_another_row() {
    let env = Env::new();
    let row = |name: &str, team: &str| {
        format!("<tr><td>{name}<td>{team}<td><button id={name} onclick=hit(this.id)>Delete</button>")
    };
    let page = format!("<table><tr><th>Name<th>Team<th>{}{}</table>", row("Bob", "Sales"), row("Cy", "Legal"));
    let run = record(&env, &env.site.page("/", &page), &["click --selector '#Bob'"]);
    env.ok(&format!("replay {run} --set Bob=Cy"));
    env.run(&format!("replay {run} --set Bob=Cy --set Bob=Ann")).exits(2).has("twice");
    env.run(&format!("replay {run} --set Bob=")).exits(2).has("step 1");
    env.site.saw(&["Bob", "Cy"]);
}
