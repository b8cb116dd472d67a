//! Setting the extension up, choosing a browser, and finding each other again.

use std::fs;

use serde_json::{Value, json};

use super::at_their_browser;
use crate::support::{Env, Person, Ran, eventually};

const PAY: &str = "<button onclick=\"hit('paid')\">Pay</button>";

#[test]
fn each_installed_browser_gets_a_manifest_that_names_the_allowed_ids() {
    let (env, other) = (Env::new(), "abcdefghijklmnopabcdefghijklmnop");
    let brave = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    let brave = env.root.join(brave).join("BraveSoftware/Brave-Browser");
    fs::create_dir_all(&brave).unwrap();
    let staged = env.json("extension");
    env.run("allow not-an-id").exits(2).has("32 letters");
    env.run(&format!("native-host chrome-extension://{other}/")).exits(2).has("reverie allow");
    env.ok(&format!("allow ' {} '", other.to_uppercase()));
    env.ok(&format!("allow {other}"));
    env.ok("extension --reload").has("no browser is connected");

    let path = brave.join("NativeMessagingHosts/reverie.host.json");
    let manifest: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let origins = [staged["id"].as_str().unwrap(), other].map(|id| format!("chrome-extension://{id}/"));
    assert_eq!(manifest["allowed_origins"], json!(origins));
    assert!(
        staged["manifests"]
            .as_array()
            .unwrap()
            .iter()
            .all(|each| each.as_str().unwrap().starts_with(env.root.to_str().unwrap()))
    );
    assert!(!brave.with_file_name("../vivaldi").exists());
    env.ok("browsers").has("no browser is connected");
    env.run("groups --browser b7").exits(4).has("no browser \"b7\"");

    env.run("doctor").has("ok   extension").has("ok   native host");
    fs::write(format!("{}/worker.js", staged["path"].as_str().unwrap()), "").unwrap();
    env.run("doctor").exits(1).has("FAIL extension").has("reverie extension --reload");
    env.ok("uninstall --yes");
    assert!(!path.exists() && !env.home().join("extension").exists());
}

#[test]
fn a_dead_session_never_turns_into_the_users_browser() {
    let (env, person) = at_their_browser();
    person.open(&env.site.page("/", PAY));
    env.ok("status").has("session: none").has("connected: b1 Chrom");
    env.ok("click --label Pay");
    env.site.saw(&["paid"]);
    env.run("--session other click --label Pay").exits(4);
    env.run("--session other --browser b1 observe").exits(2).has("two places");

    // Even a start that failed says that this project means a browser of its own.
    Ran::of(env.command("start --headless --url about:blank").env("REVERIE_BROWSER", "missing")).exits(3);
    env.run("click --label Pay").exits(4);
    env.ok("start --headless --url about:blank");
    env.ok("tabs").has("* 1 about:blank").has("browser b1:");
    env.ok("kill");
    env.run("click --label Pay").exits(4);
    env.site.saw(&[]);
    env.ok("click --label Pay --browser b1");
    env.site.saw(&["paid"]);
}

#[test]
fn two_browsers_are_driven_at_once_and_each_keeps_its_id() {
    let (env, first) = at_their_browser();
    let second = Person::at(&env, "second");
    for (person, name) in [(&first, "first"), (&second, "second")] {
        person.open(&env.site.page(&format!("/{name}"), &PAY.replace("paid", name)));
    }
    env.run("click --label Pay").exits(2).has("several browsers are connected: b1, b2");
    env.ok("tabs").has("browser b1:").has("/first").has("browser b2:").has("/second");
    env.ok("tabs --browser b2").lacks("/first");
    let clicks = ["b1", "b2"].map(|id| env.command(&format!("--browser {id} click --label Pay")));
    std::thread::scope(|threads| drop(clicks.map(|mut click| threads.spawn(move || Ran::of(&mut click).exits(0)))));
    env.site.saw(&["first", "second"]);

    drop(first);
    env.run("--browser b1 observe").exits(4).has("reverie browsers");
    env.ok("--browser b2 observe").has("/second");
    let first = Person::at(&env, "profile");
    assert_eq!([&first.id, &second.id], ["b1", "b2"]);
    env.ok(&format!("--browser b1 open {}", env.site.url("/first"))).has("Pay");
}

#[test]
fn it_goes_on_in_the_same_tab_after_the_daemon_restarts_and_comes_back_after_a_reload() {
    let (env, person) = at_their_browser();
    env.ok(&format!("open {}", env.site.page("/", PAY)));
    person.open(&env.site.page("/elsewhere", "<button onclick=\"hit('wrong')\">Pay</button>"));
    for ending in ["restart", "kill"] {
        env.ok(ending);
        env.ok("click --label Pay");
        env.site.saw(&["paid"]);
    }
    env.ok("extension --reload").has("reloaded it in 1 browser: b1");
    env.ok(&format!("open {}", env.site.url("/")));
    env.ok("click --label Pay");
    env.site.saw(&["paid"]);

    // Chrome may stop the worker whenever it likes.
    let hosts_socket = env.home().join("daemon.b1");
    let born = || fs::metadata(&hosts_socket).and_then(|socket| socket.modified()).ok();
    let (before, tab) = (born(), person.tab("/elsewhere"));
    tab.call("ServiceWorker.enable", json!({}));
    tab.call("ServiceWorker.stopAllWorkers", json!({}));
    eventually("the extension to connect again", || born().is_some_and(|now| Some(now) != before));
    env.ok("click --label Pay");
    env.site.saw(&["paid"]);
}

#[test]
fn a_session_that_idles_for_two_minutes_still_answers() {
    let (env, _person) = at_their_browser();
    let pay = env.ok(&format!("open {}", env.site.page("/", PAY))).ref_of(&["Pay"]);
    let run = env.json("status")["run"].take();
    std::thread::sleep(std::time::Duration::from_secs(121));
    env.ok(&format!("click {pay}"));
    env.site.saw(&["paid"]);
    assert_eq!(env.json("status")["run"], run);
}
