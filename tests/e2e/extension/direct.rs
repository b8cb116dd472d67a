//! The extension refuses by itself: here its host is spoken to with no daemon in between.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use super::among_hosts;
use super::fence::{BUTTON, RULES};
use crate::support::Env;

struct Client {
    stream: BufReader<UnixStream>,
    /// All that the extension has said.
    heard: Vec<Value>,
    session: Value,
}

impl Client {
    fn of(env: &Env) -> Self {
        let stream = UnixStream::connect(env.home().join("daemon.b1")).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        Self { stream: BufReader::new(stream), heard: Vec::new(), session: Value::Null }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let (id, is_for_browser) = (self.heard.len(), method.starts_with("Reverie.") || method.starts_with("Target."));
        let session = if is_for_browser { &Value::Null } else { &self.session };
        let request = json!({ "id": id, "method": method, "params": params, "sessionId": session });
        self.stream.get_mut().write_all(format!("{request}\0").as_bytes()).unwrap();
        while self.heard[id..].last().is_none_or(|last| last["id"] != id) {
            self.heard.push(serde_json::from_slice(&(&mut self.stream).split(0).next().unwrap().unwrap()).unwrap());
        }
        self.heard.last().unwrap().clone()
    }

    #[track_caller]
    fn is_refused(&mut self, method: &str, params: Value) {
        let reply = self.call(method, params);
        assert!(reply["error"]["hint"].is_string(), "{method} was answered with {reply}");
    }

    fn tabs(&mut self) -> Vec<Value> {
        self.call("Reverie.tabs", json!({}))["result"]["tabs"].as_array().unwrap().clone()
    }

    fn enter(&mut self, url: &str) {
        let tab = self.tabs().into_iter().find(|tab| tab["url"] == url).unwrap();
        self.call("Reverie.attach", json!({ "owner": "test", "tab": tab["id"] }));
        let is_attached = |event: &&Value| event["params"]["targetInfo"]["url"] == url;
        self.session = self.heard.iter().rfind(is_attached).unwrap()["params"]["sessionId"].clone();
        self.call("Runtime.evaluate", json!({ "expression": "0" }));
    }
}

fn press_at(x: u32, y: u32) -> Value {
    json!({ "type": "mousePressed", "x": x, "y": y, "button": "left", "clickCount": 1 })
}

#[test]
fn a_client_of_the_host_gains_nothing() {
    let framed = "<body style=margin:0><iframe src={c}/ width=600></iframe><iframe src={b}/private></iframe>";
    let logs = format!("{BUTTON}<script>console.log(location.href); onpointerdown = () => fetch('/pressed')</script>");
    let (hosts, person) = among_hosts(&[("/", &logs), ("/private", &logs), ("/framed", framed)], &RULES);
    for url in ["{b}/private", "{c}/", "{a}/", "{a}/framed"] {
        person.open(&hosts.fill(url)).eval("document.cookie = 'login=' + location.hostname");
    }
    person.popup();
    hosts.ok("kill");
    hosts.take("");
    let (mut client, popup) =
        (Client::of(&hosts.env), format!("chrome-extension://{}/popup/popup.html", person.extension));

    let denied: Vec<_> = client.tabs().into_iter().filter(|tab| tab["tier"] == "deny").collect();
    assert_eq!(denied.len(), 2);
    denied.iter().for_each(|tab| client.is_refused("Reverie.attach", json!({ "owner": "test", "tab": tab["id"] })));
    client.is_refused("Target.createTarget", json!({ "url": popup }));
    client.is_refused("Target.getTargets", json!({}));
    client.call("Reverie.tighten", json!({ "pattern": "*.localhost", "tier": "full" }));

    client.enter(&hosts.fill("{c}/"));
    client.is_refused("Input.dispatchMouseEvent", press_at(250, 50));
    client.is_refused("Input.insertText", json!({ "text": "a" }));
    client.is_refused("Runtime.evaluate", json!({ "expression": "fetch('/ran')" }));
    let document = client.call("Runtime.evaluate", json!({ "expression": "document" }))["result"]["result"].take();
    let call = json!({ "objectId": document["objectId"], "functionDeclaration": "() => fetch('/ran')" });
    client.is_refused("Runtime.callFunctionOn", call);
    client.is_refused("DOM.setOuterHTML", json!({ "nodeId": 1, "outerHTML": "" }));

    client.enter(&hosts.fill("{a}/framed"));
    for x in [250, 700] {
        client.is_refused("Input.dispatchMouseEvent", press_at(x, 50));
    }
    client.is_refused("Page.captureScreenshot", json!({}));
    client.is_refused("DOMSnapshot.captureSnapshot", json!({ "computedStyles": [] }));
    assert!(client.call("Network.getCookies", json!({})).to_string().contains("a.localhost"));

    client.enter(&hosts.fill("{a}/"));
    for url in
        [&hosts.fill("{b}/"), &popup, "chrome://extensions", "file:///", "javascript:0", &hosts.fill("{a}/to?{b}/")]
    {
        client.is_refused("Page.navigate", json!({ "url": url }));
    }
    client.is_refused("Page.addScriptToEvaluateOnNewDocument", json!({ "source": "fetch('/ran')" }));
    client.is_refused("Network.getCookies", json!({ "urls": [hosts.fill("{c}/")] }));
    for method in ["Network.getAllCookies", "Network.loadNetworkResource", "Page.disable", "Page.createIsolatedWorld"] {
        client.is_refused(method, json!({}));
    }
    client.call("Fetch.disable", json!({}));
    client.is_refused("Page.navigate", json!({ "url": hosts.fill("{a}/to?{b}/") }));
    let opens_popup = format!("open({popup:?}); location = {popup:?}");
    client.call("Runtime.evaluate", json!({ "expression": opens_popup, "userGesture": true }));

    hosts.saw_nothing("b.");
    hosts.saw_nothing("c.");
    assert_eq!(person.urls().iter().filter(|url| **url == popup).count(), 1);
    let heard = json!(client.heard).to_string();
    assert!(!heard.contains("/private") && !heard.contains("\"value\":\"c.localhost"), "{heard}");
}
