//! One flow on each of four pages, replayed after the page has changed. The page reports what was really done to it.

use super::record;
use crate::support::{Env, in_repo};

/// Text in the page's source, and what it becomes.
type Edits = &'static [(&'static str, &'static str)];

/// Scripts that run after any of the pages. None may need a heal.
const REBUILDS: [&str; 10] = [
    "all('[id]').forEach(e => e.id = 'x' + Math.random().toString(36).slice(2))",
    "all('body *').forEach(e => e.className = 'css-' + Math.random().toString(36).slice(2))",
    "all('[data-list]:not(select)').forEach(e => e.append(...[...e.children].reverse()))",
    "all('button, label, table, ul').forEach(e => { const w = make('<div><span></span></div>'); e.before(w); w.firstChild.append(e) })",
    "all('main')[0].style = 'display: flex; flex-direction: column-reverse; gap: 300px; margin-left: 200px'",
    "document.body.prepend(make('<header><p>Winter sale<button onclick=hit(0)>Close</button><a href=/help>Help</a></header>'))",
    "all('button').forEach(e => e.innerHTML = '<svg width=9 height=9 aria-hidden=true></svg> <span>' + e.innerText.toUpperCase() + e.textContent.slice(e.innerText.length) + '</span>')",
    "all('button[onclick]').forEach(e => { const a = make('<a href=javascript:; ></a>'); a.setAttribute('onclick', e.getAttribute('onclick')); a.append(...e.childNodes); e.replaceWith(a) })",
    "all('label').forEach((e, n) => { const field = e.control; e.after(field); e.htmlFor = field.id = 'f' + n })",
    "const main = all('main')[0]; main.hidden = true; setTimeout(() => main.hidden = false, 700)",
];
const HELPERS: &str = "const all = s => [...document.querySelectorAll(s)], \
    make = html => document.createRange().createContextualFragment(html).firstChild;";

fn withstands(name: &str, flow: &[&str], hits: &[&str], harmless: &[Edits], regressions: &[Edits]) {
    let env = Env::new();
    let source = std::fs::read_to_string(in_repo(&format!("tests/sites/changes/{name}.html"))).unwrap();
    let run = record(&env, &env.site.page("/", &source), flow);
    env.site.saw(hits);
    let replay = |page: &str, flags: &str| {
        env.site.page("/", page);
        env.run(&format!("replay {run} {flags}"))
    };
    let edited = |edits: Edits| {
        println!("{edits:?}");
        edits.iter().fold(source.clone(), |page, (old, new)| {
            assert!(page.contains(old), "{old}");
            page.replace(old, new)
        })
    };
    for script in REBUILDS {
        println!("{script}");
        replay(&format!("{source}<script>{{ {HELPERS} {script} }}</script>"), "--frozen").exits(0);
        env.site.saw(hits);
    }
    for edits in harmless {
        replay(&edited(edits), "--timeout 2").exits(0);
        env.site.saw(hits);
    }
    for edits in regressions {
        replay(&edited(edits), "--timeout 1.5").exits(1);
        let wrong: Vec<_> = env.site.hits().into_iter().filter(|hit| !hits.contains(&hit.as_str())).collect();
        assert_eq!(wrong, Vec::<String>::new());
    }
}

#[test]
fn a_shop() {
    let flow = [
        "fill --label Product --text tea",
        "click --label Search",
        "click --label 'Add to cart' --within Oolong",
        "click --label 'Gift wrap'",
        "select --label Delivery --value Express",
        "check --text 'Total: 6.50'",
        "click --label 'Place order'",
    ];
    let harmless: &[Edits] = &[
        &[("Add to cart", "Add to basket")],
        &[(">Search<", ">Search products<")],
        &[("Product <", "Product name <")],
        &[("Delivery <", "Delivery method <")],
        &[("Your order<", "Checkout<")],
        &[("<option>Express<option>Collect", "<option>Collect<option>Courier<option>Express")],
        &[("<ul", "<div"), ("</ul", "</div"), ("<li", "<article"), ("</li", "</article")],
        &[(
            "data-list>\n",
            "><li><h3>Oolong Gold</h3><p>9.00</p><button onclick=\"add('Gold', 9)\">Add to cart</button></li>",
        )],
        &[("<h3>Oolong</h3>", "<h3>Oolong</h3><small>Bestseller</small>")],
        &[("Thank you, your order is placed", "Thanks! Your order was placed")],
    ];
    let regressions: &[Edits] = &[
        &[("'Oolong', 6.5", "'Oolong', 65")],
        &[("'Oolong', 6.5", "'Oolong', 16.5")],
        &[("id=\"order\"", "hidden")],
        &[("id=\"order\"", "disabled")],
        &[("Place order", "Place order and subscribe"), ("hit('order')", "hit('subscribe')")],
        &[("onclick=\"add('Oolong', 6.5)\"", "hidden")],
        &[("Oolong", "Oolong Gold")],
        &[("add('Oolong', 6.5)\">Add to cart", "add('wish', 0)\">Add to wish list")],
        &[("Gift wrap", "No gift wrap"), ("hit('gift')", "hit('no gift')")],
        &[("<option>Express", "<option>Express overnight")],
        &[("Thank you, your order is placed", "Sorry, your order was not placed")],
        &[("done.textContent = ", "")],
    ];
    withstands("shop", &flow, &["search tea", "add Oolong", "gift", "Express", "order"], harmless, regressions);
}

#[test]
fn a_table() {
    let flow = [
        "click --label Select --within Cat",
        "click --label Edit --within Bob",
        "fill --label Nickname --text Bobby",
        "click --label Save",
        "click --label Delete --within Ann",
    ];
    let harmless: &[Edits] = &[
        &[("3 days ago", "4 days ago"), ("just now", "a week ago")],
        &[(">Edit<", ">Change<")],
        &[("Nickname <", "Display name <")],
        &[("Edit person", "Person")],
        &[("<td>Viewer", "<td>Europe</td><td>Viewer"), ("<td>Editor", "<td>Asia</td><td>Editor")],
        &[("<td>Bob</td><td>Viewer", "<td>Bob</td><td>Editor")],
        &[("<td>Bob<", "<td><a href=/bob>Bob</a><"), ("<td>Ann<", "<td><a href=/ann>Ann</a><")],
        &[(
            "data-list>",
            "><tr><td></td><td>Bob Smith</td><td>Viewer</td><td></td><td><button onclick=\"edit('Smith')\">Edit</button></td></tr>",
        )],
        &[(">Delete<", " aria-label=Delete>×<")],
        &[
            ("<tr", "<div role=row"),
            ("</tr", "</div"),
            ("<td", "<div role=cell"),
            ("</td", "</div"),
            ("<table class=\"grid\"", "<div role=table"),
            ("</table", "</div"),
        ],
    ];
    let regressions: &[Edits] = &[
        &[("<tr><td><input type=\"checkbox\" id=\"pick-1\"", "<tr hidden><td><input")],
        &[("<tr><td><input type=\"checkbox\" id=\"pick-3\"", "<tr hidden><td><input")],
        &[("Bob", "Bob Smith")],
        &[("Ann", "Anna")],
        &[("onclick=\"edit('Bob')\"", "hidden")],
        &[("onclick=\"drop(this, 'Ann')\"", "hidden")],
        &[(">Delete<", ">Archive<"), ("\"delete \"", "\"archive \"")],
        &[(">Save<", ">Save and notify<"), ("'save '", "'notify '")],
        &[("editor.showModal();", "")],
        &[
            ("<td>Cat<", "<td>Cat</td><td>Cat<"),
            ("<td>Bob</td><td>Viewer", "<td>Dan</td><td>Viewer"),
            ("'Bob'", "'Dan'"),
        ],
        &[("<td>Bob</td><td>Viewer", "<td>Dee</td><td>Bob"), ("'Bob'", "'Dee'")],
        &[("<td>Bob</td><td>Viewer", "<td>Dee</td><td>Viewer</td><td>Bob"), ("'Bob'", "'Dee'")],
    ];
    withstands("people", &flow, &["pick Cat", "edit Bob", "save Bob Bobby", "delete Ann"], harmless, regressions);
}

#[test]
fn a_form() {
    let flow = [
        "fill --label City --within Shipping --text Leeds",
        "fill --label Email --text a@example.test",
        "click --label Monthly",
        "click --label Next",
        "click --label Submit",
    ];
    let harmless: &[Edits] = &[
        &[(">Next<", ">Continue<")],
        &[("Email <", "E-mail address <")],
        &[("Email <", "Email * <")],
        &[("City <", "Town or city <")],
        &[("<legend>Shipping", "<legend>Shipping address"), ("<legend>Billing", "<legend>Billing address")],
        &[("<fieldset><legend>", "<section><h2>"), ("</legend>", "</h2>"), ("</fieldset>", "</section>")],
        &[("<label>Email <input", "<label><input placeholder=Email")],
        &[("<label>Email", "<label>Backup email <input onchange=hit(0)></label><label>Email")],
        &[("name=\"email\"", "name=\"user[email]\"")],
        &[("review.hidden = false", "setTimeout(() => review.hidden = false, 600)")],
    ];
    let regressions: &[Edits] = &[
        &[("<fieldset><legend>Shipping", "<fieldset hidden><legend>Shipping")],
        &[("<label>City <input name=\"shipping_city\"", "<label hidden>City <input")],
        &[("Email <", "Backup email <"), ("'email '", "'backup '")],
        &[("Email <", "Manager email <"), (" name=\"email\"", ""), ("'email '", "'manager '")],
        &[("Monthly", "Yearly"), ("monthly", "yearly")],
        &[(">Next<", ">Back<"), ("hit('next')", "hit('back')")],
        &[(">Next<", ">Next and pay<"), ("hit('next')", "hit('pay')")],
        &[("review.hidden = false", "")],
        &[("Details updated", "Error: details not updated")],
    ];
    let hits = ["shipping Leeds", "email a@example.test", "monthly", "next", "submit"];
    withstands("account", &flow, &hits, harmless, regressions);
}

#[test]
fn lookalikes() {
    let flow = [
        "click --selector [data-is=ann-eve]",
        "click --selector [data-is=pro]",
        "click --selector [data-is=write]",
        "click --selector [data-is=eggs]",
        "click --selector [data-is=dog]",
        "click --selector [data-is=fast]",
        "click --label Erase",
        "click --label Clean",
        "dialog accept",
        "click --label Manage",
        "click --label Confirm",
    ];
    let harmless: &[Edits] = &[
        &[
            ("<th>From</th><th>To", "<th>To</th><th>From"),
            ("Ann</td><td>Eve", "Eve</td><td>Ann"),
            ("Cy</td><td>Dee", "Dee</td><td>Cy"),
        ],
        &[("<th>From</th><th>To", "<th>Sender</th><th>Recipient")],
        &[("data-is=\"ann-eve\"", "aria-label=\"Void Ann\"")],
        &[("<span>Slow", "<span>Rush</span> <button onclick=hit(0)>Pick</button><br><span>Slow")],
        &[("<h2>Actions", "<h2>Danger zone"), ("<h1>Customer Bob", "<h1>Customer Bob: details")],
        &[("Delete 1 file?", "Are you sure you want to delete 1 file?"), ("Archive report", "Really archive report")],
    ];
    let regressions: &[Edits] = &[
        &[("Ann</td><td>Eve", "Eve</td><td>Ann"), ("Ann Eve", "Eve Ann")],
        &[("Pro", "Gold")],
        &[("Write", "Admin")],
        &[("eggs", "jam")],
        &[("dog", "owl")],
        &[("Fast", "Rush")],
        &[("Bob", "Ann")],
        &[("1 file", "ALL 250 files"), ("clean one", "clean all")],
        &[("Archive report.pdf", "Delete all files"), ("'archive'", "'delete'")],
        &[("It stays in", "It leaves"), ("'archive'", "'move'")],
    ];
    let hits = ["void Ann Eve", "Pro", "Write true", "eggs", "dog", "Fast", "erase Bob", "clean one", "archive"];
    withstands("lookalikes", &flow, &hits, harmless, regressions);
}
