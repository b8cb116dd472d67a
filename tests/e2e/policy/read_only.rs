use super::hosts::Hosts;

/// It tells its server of any input that reaches it.
const LEDGER: &str = "<title>Ledger</title><h1>Balance 12</h1><input aria-label=Amount>
    <button style='width: 100%; height: 200px'>Pay</button><select aria-label=Kind><option>One<option>Two</select>
    <p style='margin-top: 3000px'>End</p><script src={c}/library.js></script><script>
    for (const type of ['pointerdown', 'click', 'keydown', 'input', 'change'])
        addEventListener(type, () => fetch('/input-' + type), true);
    fetch('/own-data', {method: 'POST'})</script>";

#[test]
fn a_read_page_can_be_opened_scrolled_focused_and_read_but_not_changed() {
    let hosts = Hosts::open(&[("/ledger", LEDGER)]);
    hosts.ok("policy readonly b.localhost");
    hosts.ok("route library.js --body 'fetch(\"/injected\")'");
    hosts.ok("open {b}/ledger").has("Pay");
    hosts.awaits("b.", "POST /own-data");
    assert_eq!(hosts.take("b."), ["GET /ledger", "POST /own-data"]);

    for line in ["switch 1", "focus --tab 2", "scroll --to bottom", "text", "screenshot", "check --text 'Balance 12'"] {
        hosts.ok(line);
    }
    for line in [
        "click --label Pay",
        "fill --label Amount --text 5",
        "type --label Amount --text 5",
        "select --label Kind --option Two",
        "press Enter",
        "eval 'fetch(\"/eval\")'",
        "cdp Runtime.evaluate '{\"expression\": \"fetch(`/cdp`)\"}'",
    ] {
        hosts.refused(line).has("lets b.localhost be read, but not changed");
    }
    hosts.run("do 'Click Pay'").exits(2).has("the site policy");
    hosts.saw_nothing("b.");
    hosts.ok("close");
}

#[test]
fn another_page_cannot_write_to_a_read_host() {
    let page = "<form method=post action={b}/form><button>Send</button></form><button onclick=\"
        window.open().eval('1'); fetch('{b}/put', {method: 'POST', mode: 'no-cors', referrerPolicy: 'no-referrer'})
        \">Write</button><a href={b}/page>Visit</a>";
    let hosts = Hosts::open(&[("/", page)]);
    hosts.ok("policy readonly b.localhost");
    hosts.refused("click --label Send");
    hosts.ok("click --label Write").has("blocked requests to b.localhost");
    hosts.ok("eval 'navigator.sendBeacon(\"{b}/beacon\")'");
    hosts.ok("click --label Visit");
    assert_eq!(hosts.take("b."), ["GET /page"]);
}

#[test]
fn a_frame_has_the_tier_of_its_own_host() {
    let outer = "<button onclick=\"fetch('/outer')\">Outer</button>
        <div id=wrap style='width: fit-content'><iframe src={b}/ledger></iframe></div>";
    let hosts = Hosts::open(&[
        ("/", outer),
        ("/ledger", LEDGER),
        (
            "/holder",
            "<button>Held</button><iframe src={a}/inner></iframe><iframe srcdoc='<button>Own</button>'></iframe>",
        ),
        ("/inner", "<button onclick=\"fetch('/inner-click')\">Inner</button>"),
    ]);
    hosts.awaits("b.", "POST /own-data");
    hosts.ok("policy readonly b.localhost");
    hosts.take("b.");
    hosts.ok("text").has("Balance 12");
    hosts.refused("click --label Pay");
    hosts.refused("click --selector '#wrap'");
    hosts.ok("click --label Outer");
    hosts.ok("press Tab");
    hosts.refused("press 5");
    hosts.refused("cdp DOM.getDocument");
    hosts.awaits("a.", "GET /outer");
    hosts.saw_nothing("b.");

    hosts.ok("goto {b}/holder");
    hosts.refused("click --label Held");
    hosts.refused("click --label Own");
    hosts.ok("click --label Inner");
    hosts.awaits("a.", "GET /inner-click");
}

#[test]
fn a_blank_tab_has_the_tier_of_the_page_that_wrote_it() {
    let page = "<button onclick=\"window.open().document.body.innerHTML = '<button>Written</button>'\">Open</button>";
    let hosts = Hosts::open(&[("/", page)]);
    hosts.ok("click --label Open");
    hosts.ok("policy readonly a.localhost");
    hosts.refused("eval 'opener.document.title = 1' --tab 2");
    hosts.ok("policy deny a.localhost").has("2 tabs denied");
    hosts.refused("observe --tab 2");
}
