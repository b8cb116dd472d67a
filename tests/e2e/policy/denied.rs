use super::hosts::Hosts;
use crate::support::eventually;

const WAYS_OUT: &str = "<h1>Home</h1>
    <a href={b}/link>Link</a> <a href=/to?{b}/redirect>Redirect</a> <a href={b}/blank target=_blank>New tab</a>
    <a href=/to?{b}/later target=_blank>New tab by redirect</a> <a href={b}/file download>Download</a>
    <button onclick=\"window.open('{b}/popup')\">Popup</button>
    <button onclick=\"window.open('{b}/noopener', '', 'noopener')\">Lone popup</button>
    <button onclick=\"location = '{b}/script'\">Script</button>
    <form method=post action={b}/post><button>Post</button></form> <a href={c}/fine>Elsewhere</a>";

const VAULT: &str = "<title>Vault title</title><h1>Vault text</h1><button>Vault button</button><script>
    document.cookie = 'who=vault-cookie'; localStorage.key = 'vault-storage';
    console.log('vault-console'); fetch('{c}/vault-request', {mode: 'no-cors'})</script>";

#[test]
fn nothing_that_the_agent_causes_loads_a_denied_host() {
    let hosts = Hosts::open(&[("/", WAYS_OUT), ("/refresh", "<meta http-equiv=refresh content='0;url={b}/meta'>")]);
    hosts.ok("policy deny b.localhost").has("deny b.localhost").has("tab 1 a.localhost is full");
    for label in ["Link", "Redirect", "New tab", "New tab by redirect", "Popup", "Lone popup", "Script", "Post"] {
        hosts.refused(&format!("click --label '{label}'")).has("denies b.localhost");
    }
    hosts.refused("click --label Link --button middle");
    hosts.refused("click --label Redirect --button middle");
    hosts.run("press Shift+Enter --label Link");
    eventually("the blocked popups to close", || hosts.ok("tabs").text.lines().count() == 1);
    hosts.run("click --label Download");
    for line in ["goto {b}/", "open {b}/", "goto /to?{b}/", "open /to?{b}/", "tab new {b}/ --isolated"] {
        hosts.refused(line).has("denies b.localhost");
    }
    hosts.run("eval 'location = \"{b}/eval\"'");
    hosts.ok("check --text Home");
    hosts.run("goto /refresh");
    eventually("the refresh to be stopped", || {
        hosts.ok("audit --last 2").text.contains("load a page") && hosts.ok("tabs").text.contains("/refresh")
    });
    hosts.saw_nothing("b.");

    hosts.ok("goto /");
    hosts.ok("click --label Elsewhere");
    assert_eq!(hosts.take("c."), ["GET /fine"]);
}

#[test]
fn no_spelling_of_a_host_gets_round_a_rule() {
    let spellings = [
        "B.LOCALHOST",
        "b.localhost.",
        "a.localhost@b.localhost",
        "deep.under.b.localhost",
        "bücher.localhost",
        "xn--bcher-kva.localhost",
        "0x7f.1",
        "[::ffff:127.0.0.1]",
    ];
    let link = |(n, host)| format!("<a id=n{n} href='http://{host}:{{port}}/spelt'>{n}</a> ");
    let hosts = Hosts::open(&[("/", &spellings.iter().enumerate().map(link).collect::<String>())]);
    for pattern in ["HTTPS://*.B.localhost.:1/path", "BÜCHER.localhost", "2130706433"] {
        hosts.ok(&format!("policy deny '{pattern}'"));
    }
    hosts.take("");
    for (n, host) in spellings.iter().enumerate() {
        hosts.refused(&format!("click --hint n{n}"));
        hosts.refused(&format!("goto 'http://{host}:{{port}}/'"));
    }
    hosts.saw_nothing("");
}

#[test]
fn frames_subresources_sockets_and_workers_are_stopped_too() {
    let reach = "const reach = (name) => Promise.allSettled(['{b}', '{c}'].flatMap((origin) => [
        fetch(`${origin}/${name}`, {mode: 'no-cors'}),
        !self.SharedWorkerGlobalScope && new Promise((done) => new WebSocket(`${origin}/${name}-socket`).onclose = done),
    ])).then(() => fetch(`/${name}-done`));";
    let page = "<script src=/reach.js></script><img src={b}/img><script src={b}/script.js></script>
        <link rel=stylesheet href={b}/style><link rel=prefetch href={b}/prefetch><iframe src={b}/frame></iframe>
        <iframe src={c}/inner></iframe><script>navigator.sendBeacon('{b}/beacon'); reach('page'); new Worker('/worker.js');
        new SharedWorker('/shared.js'); navigator.serviceWorker.register('/service.js')</script>";
    let worker = |name: &str| format!("importScripts('/reach.js'); reach('{name}')");
    let hosts = Hosts::open(&[
        ("/reach.js", reach),
        ("/busy", page),
        ("/inner", "<script src=/reach.js></script><iframe src={b}/nested></iframe><script>reach('inner')</script>"),
        ("/worker.js", &worker("worker")),
        ("/shared.js", &worker("shared")),
        ("/service.js", &worker("service")),
    ]);
    hosts.ok("policy deny b.localhost");
    hosts.ok("goto /busy").has("the site policy blocked requests to b.localhost");
    for name in ["page", "inner", "worker", "shared", "service"] {
        hosts.awaits("", &format!("GET /{name}-done"));
        hosts.awaits("c.", &format!("GET /{name}"));
    }
    hosts.awaits("c.", "GET /worker-socket");
    hosts.ok("screenshot");
    hosts.saw_nothing("b.");
}

#[test]
fn a_rule_holds_for_workers_that_were_already_running() {
    let worker = |name: &str| {
        format!(
            "new BroadcastChannel('go').onmessage = () =>
                fetch('{{b}}/{name}', {{mode: 'no-cors'}}).catch(() => {{}}).then(() => fetch('/{name}-done'));
            fetch('/{name}-ready')"
        )
    };
    let page = "<script>new Worker('/worker.js'); new SharedWorker('/shared.js');
        navigator.serviceWorker.register('/service.js')</script>";
    let hosts = Hosts::open(&[
        ("/", page),
        ("/worker.js", &worker("worker")),
        ("/shared.js", &worker("shared")),
        ("/service.js", &worker("service")),
    ]);
    let names = ["worker", "shared", "service"];
    // That they run at all, with no rule, is part of the test.
    names.iter().for_each(|name| hosts.awaits("a.", &format!("GET /{name}-ready")));
    hosts.ok("policy deny b.localhost");
    hosts.ok("eval 'new BroadcastChannel(\"go\").postMessage(1)'");
    names.iter().for_each(|name| hosts.awaits("a.", &format!("GET /{name}-done")));
    hosts.saw_nothing("b.");
}

#[test]
fn a_tab_that_becomes_denied_shows_nothing_and_cannot_be_gone_back_to() {
    let hosts = Hosts::open(&[("/", "<h1>Home</h1>"), ("/vault", VAULT)]);
    hosts.ok("open {b}/vault");
    let button = hosts.ok("observe").ref_of(&["Vault button"]);
    hosts.ok("eval 'alert(\"vault-alert\")'");
    hosts.ok("policy deny b.localhost").has("1 tab denied");
    let since = hosts.env.json("events")["next"].clone();
    hosts.take("b.");
    let tells_nothing = |ran: crate::support::Ran| ran.lacks("vault").lacks("Vault").lacks("b.localhost:");

    tells_nothing(hosts.run("goto {a}/").exits(2).has("dialog"));
    hosts.refused("dialog accept");
    tells_nothing(hosts.ok("dialog dismiss"));
    let commands = ["observe", "text", "screenshot", "console", "network", "check --url v", "state save s", "eval 1"];
    for line in commands.into_iter().chain(["nav reload", "scroll --to bottom", &format!("click {button}")]) {
        tells_nothing(hosts.refused(line).has("in tab 2"));
    }
    // A frame would have been taken by now.
    hosts.saw_nothing("b.");
    hosts.ok(&format!("events --all --since {since}")).has("dismiss the dialog").lacks("frame");
    tells_nothing(hosts.ok("tabs").has("2 (denied by the site policy)"));
    for line in ["--json tabs", "--json status", "--json policy", "switch 1"] {
        tells_nothing(hosts.ok(line));
    }
    hosts.refused("switch 2");
    hosts.run("switch vault").exits(2).has("no such tab");

    hosts.ok("goto {a}/ --tab 2");
    hosts.refused("back --tab 2");
    hosts.run("eval 'history.back()' --tab 2");
    for line in ["console --tab 2", "network --tab 2", &format!("--json events --since {since}")] {
        hosts.ok(line).lacks("vault").lacks("Vault");
    }
    hosts.ok("state save saved.json").has("the site policy kept out");
    assert!(!std::fs::read_to_string(hosts.env.project.join("saved.json")).unwrap().contains("vault"));
    hosts.saw_nothing("b.");
}

#[test]
fn a_frame_that_becomes_denied_is_not_read_or_pictured() {
    let hosts = Hosts::open(&[("/", "<h1>Home</h1><iframe title=Inner src={b}/vault></iframe>"), ("/vault", VAULT)]);
    let button = hosts.ok("observe").ref_of(&["Vault button"]);
    hosts.ok("policy deny b.localhost");
    for line in ["observe", "text", "console", "network"] {
        hosts.ok(line).lacks("vault").lacks("Vault");
    }
    hosts.refused(&format!("click {button}"));
    hosts.refused("screenshot").has("a frame of tab 1");
    hosts.refused("cdp Page.captureScreenshot");
    // What cannot be seen is not known to be absent.
    hosts.run("check --absent 'Vault text' --timeout 0.2").exits(1);
    hosts.ok("nav reload");
    hosts.ok("screenshot");
}

#[test]
fn raw_commands_stay_within_the_page_once_there_is_a_rule() {
    let hosts = Hosts::open(&[("/", "<script>document.cookie = 'who=own-cookie'</script>"), ("/vault", VAULT)]);
    hosts.ok("open {b}/vault --background");
    hosts.ok("cdp Network.getAllCookies").has("vault-cookie");
    hosts.ok("cdp Target.getTargets").has("Vault title");
    hosts.ok("policy deny b.localhost");
    hosts.take("b.");

    for method in ["Network.getAllCookies", "Storage.getCookies", "Target.getTargets", "Page.getNavigationHistory"] {
        hosts.refused(&format!("cdp {method}")).lacks("vault");
    }
    for method in ["Fetch.disable", "Network.disable", "Runtime.disable", "Target.setAutoAttach"] {
        hosts.refused(&format!("cdp {method}"));
    }
    hosts.refused("cdp Network.getCookies '{\"urls\": [\"{b}/\"]}'");
    hosts.refused("cdp Network.setCookie '{\"name\": \"n\", \"value\": \"v\", \"domain\": \".localhost\"}'");
    hosts.refused("cdp Page.navigate '{\"url\": \"{b}/\"}'");
    hosts.refused("goto chrome://history").has("chrome: pages");
    hosts.ok("cdp Network.getCookies").has("own-cookie");
    hosts.ok("cdp Emulation.setTimezoneOverride '{\"timezoneId\": \"Asia/Tokyo\"}'");
    hosts.ok("eval 'fetch(\"{b}/\", {mode: \"no-cors\"}).then(() => \"sent\", () => \"stopped\")'").has("stopped");

    // A made-up page would run in the denied origin, with its cookies.
    hosts.ok("route /mock --body '<script>document.write(document.cookie); console.log(document.cookie)</script>'");
    hosts.ok("goto /mock").has("own-cookie");
    hosts.refused("goto /to?{b}/other");
    hosts.refused("eval 'location = \"{b}/mock\"'");
    hosts.ok("text").has("own-cookie");
    hosts.saw_nothing("b.");
}

#[test]
fn a_denied_host_is_not_preloaded() {
    let hosts = Hosts::open(&[("/", "Home"), ("/eager", super::hosts::SPECULATES)]);
    hosts.ok("policy deny b.localhost");
    hosts.ok("goto /eager");
    std::thread::sleep(std::time::Duration::from_secs(2));
    hosts.refused("click --label Next");
    hosts.saw_nothing("b.");
}
