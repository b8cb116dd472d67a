use crate::support::Env;

#[test]
fn a_chain_of_timer_request_and_frame_is_followed_to_its_end() {
    let env = Env::with_page(
        r#"<input aria-label=Find oninput="clearTimeout(window.t); t = setTimeout(async () => { await fetch('/slow?ms=200');
        requestAnimationFrame(() => out.innerHTML = '<a href=/>Found ' + value + '</a>') }, 300)"><p id=out>"#,
    );
    for word in ["one", "two", "three", "four"] {
        env.ok(&format!("fill --label Find --text {word}")).has(&format!("link \"Found {word}\""));
    }
}

#[test]
fn tickers_polls_and_spinners_do_not_keep_a_page_unsettled() {
    let env = Env::with_page(
        r#"<p id=clock></p><button onclick=hit(1)>Pay</button><div id=spin>*</div><script>
        (function tick() { clock.innerText = Date.now(); setTimeout(tick, 100) })(); (function draw() { requestAnimationFrame(draw) })();
        setInterval(() => fetch('/slow?ms=250&at=' + Date.now()), 100); spin.animate({rotate: '1turn'}, {duration: 300, iterations: Infinity})</script>"#,
    );
    env.ok("click --label Pay").lacks("still waiting");
    env.ok("check --absent Error");
    env.site.saw(&["1"]);
}

#[test]
fn a_redirect_by_script_is_followed_and_failures_are_reported() {
    let env = Env::with_page(
        r#"<button onclick="fetch('/slow?status=500', {method: 'POST'}); null.x">Save</button>
        <button onclick="fetch('/slow?ms=100').then(() => location = '/slow?status=404')">Leave</button>"#,
    );
    env.ok("click --label Save").has("Uncaught TypeError").has("500 POST");
    let act = &env.json("history")["history"][1];
    assert!(
        act["box"]["width"].as_f64().unwrap() > 0.0
            && act["traffic"]["network"][0].as_str().unwrap().starts_with("500"),
        "{act}"
    );
    env.ok("click --label Leave").has("(HTTP 404)").has("Arrived");
}

#[test]
fn the_reply_is_short_however_much_changed() {
    let env = Env::with_page(
        "<button onclick=\"list.innerHTML = Array.from({length: 900}, (_, n) => `<p>Some words ${n} <a href=/${n}>Open</a>`).join('')\">Load</button><div id=list>",
    );
    let reply = env.ok("click --label Load").has("more; use `observe");
    assert!(reply.text.len() < 1500, "{}", reply.text);
}

#[test]
fn a_server_that_never_answers_is_an_error_and_the_tab_lives_on() {
    let env = Env::with_page("<p>Home");
    env.run("goto /poll --timeout 1").exits(3).has("did not answer");
    env.ok("check --text Home");
}

#[test]
fn a_request_is_not_waited_for_once_its_frame_has_gone() {
    let env = Env::with_page("");
    env.site.page("/card", "<button onclick=\"fetch('/poll', {method: 'POST'})\">Pay</button>");
    env.site.page("/thanks", "Thanks");
    env.site.page("/shop", "<iframe id=card src=http://localhost:18700/card></iframe>");
    for leave in ["card.remove()", "card.src = card.src.replace(\"card\", \"thanks\")"] {
        env.ok("goto /shop");
        env.ok("click --label Pay --timeout 2").has("still waiting for POST");
        env.ok(&format!("eval '{leave}'"));
        env.ok("check --absent Pay");
    }
}
