use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{Env, eventually};

/// Names that end in `.test` are this machine, and no other name leads anywhere.
const FLAGS: &str = "--headless --remote-debugging-pipe --no-first-run --no-default-browser-check --disable-gpu \
    --disable-background-networking --disable-component-update --disable-sync --disable-breakpad --no-proxy-server \
    --password-store=basic --use-mock-keychain --window-size=1280,900 --disable-features=HttpsUpgrades,Translate \
    '--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.test. 127.0.0.1, MAP *localhost 127.0.0.1, \
    MAP *localhost. 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";

/// Someone at their own Chromium, which has the extension. They work it through a pipe that reverie knows nothing of.
pub struct Person {
    /// The browser's id in reverie.
    pub id: String,
    pub extension: String,
    browser: Child,
    replies: RefCell<BufReader<ChildStdout>>,
    calls: Cell<u64>,
}

/// A tab as the person has it.
pub struct Tab<'p> {
    person: &'p Person,
    target: String,
    session: String,
}

impl Person {
    /// Starts the browser of this profile, and waits until reverie can see it.
    pub fn at(env: &Env, profile: &str) -> Self {
        let (folder, downloads) = (env.root.join(profile), env.root.join("downloads"));
        let staged = env.json(&format!("extension --user-data-dir {}", folder.display()));
        let preferences = folder.join("Default/Preferences");
        if !preferences.exists() {
            let chosen = json!({
                "download": { "default_directory": downloads },
                "extensions": { "ui": { "developer_mode": true } },
            });
            std::fs::create_dir_all(folder.join("Default")).unwrap();
            std::fs::write(preferences, chosen.to_string()).unwrap();
        }
        let ids =
            || Vec::from_iter(env.json("browsers")["browsers"].as_array().unwrap().iter().map(|it| it["id"].clone()));
        let others = ids();
        let mut start = env.program("sh", r#"-c 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'"#);
        start.arg(env.browser()).args(shlex::split(FLAGS).unwrap());
        start.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        start.arg(format!("--user-data-dir={}", folder.display()));
        start.arg(format!("--load-extension={}", staged["path"].as_str().unwrap())).arg("about:blank");
        let mut browser = start.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = RefCell::new(BufReader::new(browser.stdout.take().unwrap()));
        let extension = staged["id"].as_str().unwrap().to_owned();
        let mut person = Self { id: String::new(), extension, browser, replies, calls: Cell::new(0) };
        eventually("the browser to connect", || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            let new = ids().into_iter().find(|id| !others.contains(id));
            new.map(|id| person.id = id.as_str().unwrap().to_owned()).is_some()
        });
        person
    }

    fn send(&self, session: Option<&str>, method: &str, params: Value) -> u64 {
        let id = self.calls.replace(self.calls.get() + 1);
        let mut request = json!({ "id": id, "method": method, "params": params });
        session.inspect(|session| request["sessionId"] = (*session).into());
        let _ = self.browser.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes());
        id
    }

    /// Null if the browser refuses.
    fn call(&self, session: Option<&str>, method: &str, params: Value) -> Value {
        let (id, mut replies) = (self.send(session, method, params), self.replies.borrow_mut());
        let messages = (&mut *replies).split(0).map(|message| serde_json::from_slice::<Value>(&message.unwrap()));
        messages.flatten().find(|message| message["id"] == id).expect("the browser is running")["result"].take()
    }

    fn targets(&self, kind: &str) -> Vec<(String, String)> {
        let found = self.call(None, "Target.getTargets", json!({}));
        let of_kind = found["targetInfos"].as_array().unwrap().iter().filter(|target| target["type"] == kind);
        of_kind
            .map(|target| ["targetId", "url"].map(|field| target[field].as_str().unwrap().to_owned()).into())
            .collect()
    }

    /// The address of every open tab.
    pub fn urls(&self) -> Vec<String> {
        self.targets("page").into_iter().map(|(_, url)| url).collect()
    }

    fn attach(&self, kind: &str, part_of_url: &str) -> Tab<'_> {
        let find = || self.targets(kind).into_iter().find(|(_, url)| url.contains(part_of_url));
        eventually(&format!("a {kind} at {part_of_url}"), || find().is_some());
        self.enter(find().unwrap().0)
    }

    fn enter(&self, target: String) -> Tab<'_> {
        let attached = self.call(None, "Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        let tab = Tab { person: self, target, session: attached["sessionId"].as_str().unwrap().to_owned() };
        tab.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        tab
    }

    pub fn tab(&self, part_of_url: &str) -> Tab<'_> {
        self.attach("page", part_of_url)
    }

    /// The extension's worker, as its developer tools show it.
    pub fn worker(&self) -> Tab<'_> {
        self.attach("service_worker", &self.extension)
    }

    fn new_tab(&self, url: &str, background: bool) -> Tab<'_> {
        let created = self.call(None, "Target.createTarget", json!({ "url": "about:blank", "background": background }));
        let tab = self.enter(created["targetId"].as_str().unwrap().to_owned());
        // A page that is opened just as the agent acts may be stopped once, and the extension then loads it again.
        tab.call("Page.navigate", json!({ "url": url, "transitionType": "typed" }));
        tab.until("!/^(about|chrome-error):/.test(location.href) && document.readyState === 'complete'");
        tab
    }

    pub fn open(&self, url: &str) -> Tab<'_> {
        self.new_tab(url, false)
    }

    /// The popup's page, behind the tab that they are looking at. Unlike the toolbar's, it stays when the focus moves.
    pub fn popup(&self) -> Tab<'_> {
        let popup = self.new_tab(&format!("chrome-extension://{}/popup/popup.html", self.extension), true);
        popup.until("document.querySelector('#default button')");
        popup
    }

    /// Adds rules in the toolbar's popup. The pattern `*` is the default.
    pub fn sets(&self, rules: &[(&str, &str)]) {
        self.worker().eval("chrome.action.openPopup()");
        let popup = self.tab("popup.html");
        popup.until("document.querySelector('#default button')");
        for (pattern, tier) in rules {
            let subject = if *pattern == "*" { "Every other site" } else { pattern };
            let button = format!("[aria-label='{subject}'] [value={tier}]");
            if *pattern != "*" {
                popup.click("#pattern");
                popup.call("Input.insertText", json!({ "text": pattern }));
                popup.eval(&format!("document.querySelector('#tier').value = '{tier}'"));
            }
            popup.click(if *pattern == "*" { &button } else { "#add button" });
            popup.until(&format!("document.querySelector({button:?})?.ariaPressed === 'true'"));
        }
        popup.close();
    }
}

impl Tab<'_> {
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.person.call(Some(&self.session), method, params)
    }

    pub fn eval(&self, script: &str) -> Value {
        let params = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    #[track_caller]
    pub fn until(&self, condition: &str) {
        eventually(condition, || self.eval(&format!("Boolean({condition})")) == true);
    }

    /// As from the address bar.
    #[track_caller]
    pub fn go(&self, url: &str) {
        let went = self.call("Page.navigate", json!({ "url": url, "transitionType": "typed" }));
        assert_eq!(went["errorText"], Value::Null, "the person could not open {url}");
        self.until("document.readyState === 'complete'");
    }

    /// With the mouse.
    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.click_holding(selector, || ());
    }

    #[track_caller]
    pub fn click_holding(&self, selector: &str, while_held: impl FnOnce()) {
        self.until(&format!("document.querySelector({selector:?})"));
        let at = self.eval(&format!("document.querySelector({selector:?}).getBoundingClientRect().toJSON()"));
        let [x, y] = [("x", "width"), ("y", "height")]
            .map(|(start, size)| at[start].as_f64().unwrap() + at[size].as_f64().unwrap() / 2.0);
        let mouse = |kind| json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
        self.call("Input.dispatchMouseEvent", mouse("mousePressed"));
        while_held();
        self.call("Input.dispatchMouseEvent", mouse("mouseReleased"));
    }

    pub fn crash(&self) {
        self.person.send(Some(&self.session), "Page.crash", json!({}));
    }

    pub fn close(self) {
        self.person.call(None, "Target.closeTarget", json!({ "targetId": self.target }));
        eventually("the tab to close", || self.person.targets("page").iter().all(|(id, _)| *id != self.target));
    }
}

impl Drop for Person {
    /// Closed in good order, the browser keeps its profile and takes its other processes with it.
    fn drop(&mut self) {
        self.send(None, "Browser.close", json!({}));
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(20);
        while matches!(self.browser.try_wait(), Ok(None)) && std::time::Instant::now() < deadline {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let _ = self.browser.kill();
        let _ = self.browser.wait();
    }
}
