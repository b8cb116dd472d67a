//! Captions, questions and voices. espeak-ng is real. The speech servers, the players and spd-say are scripted.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::http::{HeaderMap, StatusCode, Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::{Env, Owned, Ran, eventually, give_display};

/// A session with a window, on a display of its own.
struct Headed {
    env: Env,
    _display: Option<Owned>,
}

impl Headed {
    fn start(env: Env, start: &mut Command) -> Self {
        let _display = give_display(start);
        Ran::of(start).exits(0);
        Self { env, _display }
    }

    fn with_page(html: &str) -> Self {
        let env = Env::new();
        let mut start = env.command(&format!("start --voice off --url {}", env.site.page("/", html)));
        Self::start(env, &mut start)
    }
}

fn cdp(env: &Env, method: &str, params: Value) -> Value {
    let reply = Ran::of(env.command("--json cdp").args([method, &params.to_string()])).exits(0).json();
    reply["value"].clone()
}

/// The element that has this text or tag, even in a closed shadow root.
fn drawn(env: &Env, wanted: &str) -> Option<Value> {
    fn find<'n>(node: &'n Value, wanted: &str) -> Option<&'n Value> {
        let is_it = node["children"][0]["nodeValue"] == wanted || node["nodeName"] == wanted;
        let inside = ["shadowRoots", "children"].into_iter().filter_map(|key| node[key].as_array());
        is_it.then_some(node).or_else(|| inside.flatten().find_map(|child| find(child, wanted)))
    }
    find(&cdp(env, "DOM.getDocument", json!({ "depth": -1, "pierce": true }))["root"], wanted).cloned()
}

/// Trusted input, as from a person's mouse.
fn press_as_person(env: &Env, wanted: &str) {
    let node = drawn(env, wanted).unwrap()["backendNodeId"].clone();
    let corner = cdp(env, "DOM.getBoxModel", json!({ "backendNodeId": node }))["model"]["content"].clone();
    for kind in ["mousePressed", "mouseReleased"] {
        let event = json!({ "type": kind, "x": corner[0], "y": corner[1], "button": "left", "clickCount": 1 });
        cdp(env, "Input.dispatchMouseEvent", event);
    }
}

/// Asks from another process, and returns once the question is open.
fn ask(env: &Env, question: &str, flags: &str) -> JoinHandle<Ran> {
    let mut command = env.command(&format!("ask '{question}' --timeout 120 {flags}"));
    let asking = std::thread::spawn(move || Ran::of(&mut command));
    eventually("the question", || env.run("reply 'no such choice'").text.contains("one of the question's choices"));
    asking
}

/// Programs ahead of the system's on PATH, each of which adds a line to `heard`.
struct Speakers {
    folder: std::path::PathBuf,
}

impl Speakers {
    fn new(env: &Env) -> Self {
        let speakers = Self { folder: env.root.join("speakers") };
        fs::create_dir(&speakers.folder).unwrap();
        for player in ["pw-play", "mpv"] {
            speakers
                .script(player, &format!("cat >played; echo {player} $(wc -c <played) >>heard; cp -n played first"));
        }
        speakers.script("spd-say", "echo \"spd-say $*\" >>heard");
        // There may be no sound card, so the real one writes to a file.
        let real = "PATH=${PATH#*:} espeak-ng -w line.wav \"$@\" <line";
        speakers.script("espeak-ng", &format!("cat >line; {real} && echo \"espeak-ng $(cat line)\" >>heard"));
        speakers
    }

    fn script(&self, name: &str, body: &str) {
        let path = self.folder.join(name);
        fs::write(&path, format!("#!/bin/sh\ncd '{}'\n{body}\n", self.folder.display())).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn start(&self, env: &Env, flags: &str) -> Command {
        let url = env.site.page("/", "<label>Password <input type=password></label><button>Pay</button>");
        let mut start = env.command(&format!("start --url {url} {flags}"));
        start.env("PATH", format!("{}:{}", self.folder.display(), std::env::var("PATH").unwrap()));
        start
    }

    /// Since the last call.
    fn heard(&self) -> Vec<String> {
        let heard = fs::read_to_string(self.folder.join("heard")).unwrap_or_default();
        fs::write(self.folder.join("heard"), "").unwrap();
        heard.lines().map(str::to_owned).collect()
    }

    fn samples(&self, file: &str) -> Vec<i16> {
        let wav = fs::read(self.folder.join(file)).unwrap();
        assert_eq!((&wav[..4], &wav[8..12]), (&b"RIFF"[..], &b"WAVE"[..]));
        wav[44..].as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
    }
}

/// A scripted speech server. Its "audio" is five bytes, and under `/down` it is out of order.
struct SpeechServer {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _runtime: tokio::runtime::Runtime,
}

impl SpeechServer {
    fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, requests) = (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
        let seen = requests.clone();
        let answer = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let [key, model] = ["authorization", "model"].map(|name| headers.get(name)?.to_str().ok());
            let fails = uri.path().starts_with("/down") || body.contains("Unspeakable");
            let body = serde_json::from_str::<Value>(&body).ok();
            seen.lock().push(json!({ "path": uri.path(), "key": key, "model": model, "body": body }));
            (if fails { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }, "sound")
        };
        runtime.spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        Self { url, requests, _runtime: runtime }
    }
}

#[test]
fn the_overlay_is_drawn_but_commands_never_see_it() {
    let headed = Headed::with_page(
        "<button style='position:fixed;top:30px;left:45%;width:10%;height:40px' onclick='hit(\"pay\")'>Pay</button>",
    );
    let env = &headed.env;
    let picture = || fs::read(env.json("screenshot")["path"].as_str().unwrap()).unwrap();
    let bare = picture();
    // Long, so that it stays for half a minute.
    let caption = format!("<b>Zebra</b>{}", " crossing".repeat(50));
    env.ok(&format!("say '{caption}'"));
    let asking = ask(env, "Giraffe?", "--choices Pay,Okapi");
    eventually("the question to show", || drawn(env, "Giraffe?").is_some());
    assert!(picture() == bare, "the overlay is in the screenshot");
    env.ok(&format!("say '{caption}'"));
    assert!(drawn(env, &caption).is_some() && drawn(env, "B").is_none());

    env.ok("observe").has("Pay").lacks("Zebra").lacks("Giraffe").lacks("Okapi");
    env.ok("check --absent Zebra --absent Giraffe --absent Okapi");
    env.ok("check --selector div --count 0");
    env.run("click --label Okapi --timeout 0").exits(2);
    // The button lies under the question.
    env.ok("click --label Pay").lacks("Giraffe");
    env.site.saw(&["pay"]);
    assert!(drawn(env, "click button \"Pay\"").is_some());
    for key in ["Tab", "Tab", "Enter"] {
        env.ok(&format!("press {key}"));
    }
    env.ok("reply okapi");
    asking.join().unwrap().exits(0).has("answer: Okapi");
    eventually("the question to go", || drawn(env, "Giraffe?").is_none());
}

#[test]
fn an_action_rings_its_target_and_captions_no_secret() {
    let headed = Headed::with_page("<label>Password <input type=password style='all:unset;width:123px'></label>");
    let env = &headed.env;
    // The ring is brief, so a busy machine may need another look.
    eventually("the ring", || {
        env.ok("hover --label Password");
        cdp(env, "DOM.getDocument", json!({ "depth": -1, "pierce": true })).to_string().contains("width: 123px; height")
    });
    env.ok("fill --label Password --text hunter2-hunter2 --say 'Typing hunter2-hunter2 now'");
    // A reply is itself redacted, so the browser does the comparing.
    let found = |text| cdp(env, "DOM.performSearch", json!({ "query": text }))["resultCount"].clone();
    assert_eq!([found("SECRET_1} now"), found("Typing hunter")], [1, 0]);
}

#[test]
fn only_a_person_answers_in_the_window_even_after_a_navigation() {
    let headed = Headed::with_page("<p>First");
    let env = &headed.env;
    let asking = ask(env, "Ship it?", "--choices Yes,No");
    let hostile = "<meta http-equiv=Content-Security-Policy content=\"style-src 'none'\"><dialog>Busy</dialog><script>
        document.querySelector('dialog').showModal();
        for (const type of ['click', 'keydown', 'beforeinput', 'textInput'])
          addEventListener(type, (event) => { if (event.isTrusted) hit(type); event.stopImmediatePropagation() }, true);
        setInterval(() => document.querySelectorAll('div').forEach((host) => {
          const event = { bubbles: true, composed: true, detail: 1, key: 'Enter', clientX: innerWidth / 2 - 150, clientY: 130 };
          host.click();
          host.dispatchEvent(new MouseEvent('click', event));
          host.dispatchEvent(new KeyboardEvent('keydown', event));
          document.execCommand('insertText', false, 'forged');
          window.tries = (window.tries ?? 0) + 1;
        }), 10)</script>";
    env.ok(&format!("goto {}", env.site.page("/next", hostile)));
    eventually("the question to show again", || drawn(env, "Ship it?").is_some());
    press_as_person(env, "INPUT");
    cdp(env, "Input.insertText", json!({ "text": "not today" }));
    let tries = || cdp(env, "Runtime.evaluate", json!({ "expression": "tries" }))["result"]["value"].as_u64();
    let before = tries().unwrap_or_default();
    eventually("the page to try", || tries() > Some(before + 5));
    assert!(!asking.is_finished());
    press_as_person(env, "No");
    asking.join().unwrap().exits(0).has("answer: No \"not today\"");
    assert_eq!(env.site.hits(), [""; 0]);
}

#[test]
fn a_question_ends_by_reply_by_timeout_or_with_its_session() {
    let env = Env::with_page("<p>Home");
    env.run("reply").exits(2).has("no question is waiting");
    env.run("ask Ready? --choices ,").exits(2).has("at least one choice");
    env.run("ask Ready? --timeout 0.1").exits(2).has("nobody answered");

    let asking = ask(&env, "Which?", "--choices 'Red, Dark blue' --no-text");
    env.run("ask Another?").exits(2).has("another question");
    env.run("reply").exits(2).has("reverie reply Red | 'Dark blue'");
    env.run("reply Red --text why").exits(2).has("takes no text");
    env.ok("reply 'dark blue'");
    asking.join().unwrap().exits(0).has("answer: Dark blue");

    let asking = ask(&env, "Code?", "--json");
    env.ok("reply --text 1042");
    assert_eq!(asking.join().unwrap().exits(0).json(), json!({ "choice": "Continue", "text": "1042" }));
    env.ok("events").has("answer: none").has("ASK Which? [Red, Dark blue]").has("answer: Continue \"1042\"");

    let asking = ask(&env, "Still there?", "");
    env.ok("stop");
    asking.join().unwrap().exits(4).has("ended with no answer");
}

#[test]
fn a_headless_session_is_silent_and_draws_nothing() {
    let env = Env::new();
    let speakers = Speakers::new(&env);
    Ran::of(&mut speakers.start(&env, "--headless")).exits(0);
    env.ok("click --label Pay");
    env.ok("say Hello --wait").has("not spoken: the session has no voice");
    assert_eq!(env.json("audio")["voice"], "off");
    assert!(speakers.heard().is_empty() && drawn(&env, "Hello").is_none());
    env.ok("events").has("say: Hello");
}

#[test]
fn real_espeak_speaks_milestones_with_no_secret_and_no_flag() {
    let env = Env::new();
    let speakers = Speakers::new(&env);
    Ran::of(&mut speakers.start(&env, "--headless --voice espeak")).exits(0);
    env.ok("fill --label Password --text hunter2-hunter2");
    env.ok("say --wait -- '--version is hunter2-hunter2'").has("said and spoken");
    assert_eq!(speakers.heard(), ["espeak-ng The session has started.", "espeak-ng --version is ${SECRET_1}"]);
    let samples = speakers.samples("line.wav");
    assert!(samples.len() > 22_050 && samples.iter().any(|sample| *sample > 5000), "it is not a second of speech");
    env.ok("stop");
    eventually("the farewell", || {
        fs::read_to_string(speakers.folder.join("heard")).unwrap().contains("The session has ended.")
    });
}

#[test]
fn verbose_speech_keeps_its_order_and_holds_up_no_action() {
    let env = Env::new();
    let speakers = Speakers::new(&env);
    speakers.script("spd-say", "while [ -e spd-say ] && [ ! -e go ]; do sleep 0.05; done; echo \"$*\" >>heard");
    Ran::of(speakers.start(&env, "--headless --voice spd").env("REVERIE_NARRATION", "verbose")).exits(0);
    env.ok("click --label Pay");
    env.ok("click --label Pay --say 'Once more'");
    assert!(speakers.heard().is_empty());
    fs::write(speakers.folder.join("go"), "").unwrap();
    env.ok("say --wait -- -C");
    let lines = ["The session has started.", "click button \"Pay\"", "Once more", "-C"];
    assert_eq!(speakers.heard(), lines.map(|line| format!("-w -- {line}")));
}

#[test]
fn each_scripted_server_gets_its_request_and_its_audio_is_played() {
    let kokoro = json!({ "input": "Hello", "voice": "kokoro-voice-af_heart", "response_format": "wav" });
    let fish = json!({ "text": "Hello", "reference_id": "v1", "format": "mp3", "latency": "balanced" });
    for (voice, player, path, key, model, body) in [
        ("kitten", "pw-play", "/v1/audio/speech", None, None, json!({ "input": "Hello", "voice": "Jasper" })),
        ("kokoro", "pw-play", "/v1/audio/speech", Some("Bearer k-key"), None, kokoro),
        ("fish", "mpv", "/v1/tts", Some("Bearer f-key"), Some("s2.1-pro-free"), fish),
    ] {
        let (env, server) = (Env::new(), SpeechServer::new());
        let speakers = Speakers::new(&env);
        let mut start = speakers.start(&env, &format!("--headless --voice {voice}"));
        start.envs(["KITTEN_BASE_URL", "KOKORO_BASE_URL", "FISH_AUDIO_BASE_URL"].map(|name| (name, &server.url)));
        start.envs([("KOKORO_API_KEY", "k-key"), ("FISH_AUDIO_API_TOKEN", "f-key"), ("FISH_AUDIO_VOICE_ID", "v1")]);
        Ran::of(&mut start).exits(0);
        env.ok("say Unspeakable --wait").has("not spoken").has("503");
        env.ok("say Hello --wait").has("said and spoken");
        assert_eq!(
            server.requests.lock().pop(),
            Some(json!({ "path": path, "key": key, "model": model, "body": body }))
        );
        assert_eq!(speakers.heard(), vec![format!("{player} 5"); 2]);
    }
}

#[test]
fn a_named_voice_that_cannot_be_had_is_refused() {
    let (env, server) = (Env::new(), SpeechServer::new());
    let speakers = Speakers::new(&env);
    let start = |voice: &str| speakers.start(&env, &format!("--headless --voice {voice}"));
    Ran::of(start("kitten").env("KITTEN_BASE_URL", format!("{}/down", server.url))).exits(2).has("KITTEN_BASE_URL");
    Ran::of(start("fish").env("FISH_AUDIO_BASE_URL", &server.url)).exits(2).has("FISH_AUDIO_API_TOKEN");
    Ran::of(start("espeak").env("REVERIE_SPEECH_RATE", "-w")).exits(2).has("REVERIE_SPEECH_RATE");
    Ran::of(start("espeak").env("PATH", &env.project)).exits(2).has("espeak-ng or espeak");
    env.run("observe").exits(4);
}

#[test]
fn auto_takes_a_working_server_or_else_espeak() {
    let server = SpeechServer::new();
    for (path, voice) in [("", "kokoro"), ("/down", "espeak")] {
        let env = Env::new();
        let mut start = Speakers::new(&env).start(&env, "");
        let headed = Headed::start(env, start.env("KOKORO_BASE_URL", format!("{}{path}", server.url)));
        assert_eq!(headed.env.json("audio")["voice"], voice);
    }
}

#[test]
fn bluetooth_mode_plays_faint_noise_only_after_quiet() {
    let env = Env::new();
    let speakers = Speakers::new(&env);
    let start = |idle| {
        Ran::of(speakers.start(&env, "--headless --voice spd --bluetooth").env("REVERIE_AUDIO_WAKE_IDLE", idle))
            .exits(0)
    };
    start("600");
    env.ok("say One --wait");
    assert_eq!(speakers.heard(), ["pw-play 57644", "spd-say -w -- The session has started.", "spd-say -w -- One"]);
    assert_eq!(speakers.samples("first").iter().map(|sample| sample.abs()).max(), Some(16));
    env.ok("stop");
    eventually("the farewell", || !fs::read_to_string(speakers.folder.join("heard")).unwrap().is_empty());

    start("0");
    env.ok("say Two --wait");
    speakers.heard();
    assert_eq!(env.json("audio --wake 9"), json!({ "voice": "spd", "bluetooth": true, "wake": 5.0, "idle": 0.0 }));
    env.ok("audio --wake 0.5");
    env.ok("say Three --wait");
    env.ok("audio --bluetooth off").has("bluetooth off");
    env.ok("say Four --wait");
    assert_eq!(speakers.heard(), ["pw-play 24044", "spd-say -w -- Three", "spd-say -w -- Four"]);
}

#[test]
fn a_recap_covers_what_happened_since_the_last() {
    let env = Env::with_page("<button>Pay</button>");
    env.ok("recap").has("1 action: goto");
    env.ok("click --label Pay");
    env.ok("check --text Pay");
    env.run("check --text Paid --timeout 0").exits(1);
    let recap = "Checkout. 1 action: click button \"Pay\". 1 of 2 checks passed.";
    assert_eq!(env.json("recap --note Checkout")["recap"], recap);
    env.ok("recap").has("Nothing has happened");
    env.ok("events").has(recap);
}
