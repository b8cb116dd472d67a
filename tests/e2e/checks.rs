use crate::support::Env;

const ORDERS: &str = r#"<h1>Orders</h1><p>Total: <b>19</b>.50</p><label>Coupon <input name=code value=LEAF></label>
<label><input type=checkbox checked> Gift</label><button disabled>Pay</button><a href="/file.csv?token=abc">Export</a>
<table><thead><tr><th>Who<th>State<tbody><tr><td>Ann<td>Paid <button>Undo</button><tr><td>Bob<td>Open <button>Undo</button></table>"#;

#[test]
fn each_kind_of_check_passes_and_fails_when_it_should() {
    let env = Env::with_page(ORDERS);
    env.ok("click --label Export");
    for (holds, fails, seen) in [
        ("--text 'total: 19.50'", "--text 'Total: 19.5'", "\"Total: 19.50\""),
        ("--text Orders --exact", "--text Order --exact", "\"Orders\""),
        ("--absent LEAF", "--text LEAF", "nothing like it"),
        ("--absent Refunded", "--absent paid", "\"Paid Undo\""),
        ("--matches 'Total: \\d+\\.\\d\\d$'", "--matches '^\\d+$'", "seen"),
        ("--text Paid --within Ann", "--text Paid --within Bob", "Open"),
        ("--absent Paid --within Bob", "--absent Paid --within Cy", "does not have"),
        ("--label Undo --count 2", "--selector button --count 2", "seen: 3"),
        ("--rows 2", "--rows 3", "2 rows"),
        ("--field code --value LEAF", "--field Coupon --value leaf", "value=\"LEAF\""),
        ("--checked Gift", "--field Gift --unchecked", "checked"),
        ("--disabled Pay", "--label Pay --enabled", "disabled"),
        ("--title Test --url 127.0.0.1", "--url /Orders", "http://"),
        ("--link export --href .csv", "--link export --href .pdf", "lead elsewhere"),
        ("--download Tea,9.50", "--download Coffee", "file.csv"),
    ] {
        env.ok(&format!("check {holds}"));
        env.run(&format!("check {fails} --timeout 0")).exits(1).has(seen).lacks("token");
    }
    env.run("check").exits(2);
    env.run("check --text ''").exits(2);
    env.run("check --enabled Undo").exits(2).has("fits 2 controls");
}

#[test]
fn absence_waits_for_a_slow_request_or_timer() {
    let env = Env::with_page(
        r#"<p id=out></p><button onclick="fetch('/slow?ms=3000').then(() => out.innerText = 'Failed')">Search</button>
        <button onclick="setTimeout(() => out.innerText = 'Late', 1200)">Later</button>"#,
    );
    env.ok("click --label Search").has("still waiting for GET");
    env.run("check --absent Failed --timeout 0").exits(1);
    env.run("check --absent Failed --timeout 2").exits(1).has("seen: \"Failed\"");
    env.ok("click --label Later");
    env.run("check --absent Late --timeout 2").exits(1).has("seen: \"Late\"");
}

#[test]
fn wait_returns_when_the_page_gets_there() {
    let env = Env::with_page("<p id=spinner>Loading</p><button id=next hidden>Next</button>");
    env.ok("wait --selector '#next' --state attached");
    env.run("wait --label Next --timeout 0.1").exits(1);
    env.ok("eval 'setTimeout(() => { spinner.hidden = true; next.hidden = false; location.hash = \"done\" }, 700)'");
    env.ok("wait --selector '#spinner' --state hidden");
    env.ok("wait --label Next --text Next --url '#done' --timeout 0");
}

#[test]
fn a_form_is_read_whatever_its_fields_are_called() {
    let names = "labels contains matches closest localName nodeType children childNodes firstChild nextSibling \
        previousSibling parentNode parentElement shadowRoot classList innerText id name title style role hidden";
    let fields = String::from_iter(names.split(' ').map(|name| format!("<input name={name}>")));
    let env = Env::with_page(&format!(
        "<form aria-label=Filter>Region{fields}<button type=button onclick=hit('inside')>Save</button></form><button>Save</button><i>Done</i>"
    ));
    env.ok("click --label Save --within Filter");
    env.site.saw(&["inside"]);
    env.ok("text --selector form").has("Region").has("Save");
    env.ok("text").has("Done");
    env.ok("check --selector form");
    env.ok("text --selector i").has("Done");
    env.ok("check --rows 0");
}
