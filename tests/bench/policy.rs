//! What a rule of the site policy costs, and the audit of a long log.

use reverie_core::event::{Denied, Event, Started};
use reverie_projections::encode;
use serde_json::json;

use crate::replay::timed;
use crate::support::Env;
use crate::{SMALL_PAGE, medians};

const EVENTS: i64 = 1_000_000;
const EVENTS_PER_APPEND: i64 = 10_000;

pub fn click() {
    let sides = [Env::with_page(SMALL_PAGE), Env::with_page(SMALL_PAGE)];
    sides[1].ok("policy deny bank.test");
    let [[click, ruled_click], [load, ruled_load]] =
        medians(&sides, 41, |env| [timed(&mut env.command("click --label Add")), timed(&mut env.command("goto /"))]);
    println!("click: {click:.1} ms with no rule, and {ruled_click:.1} ms with one");
    println!("goto: {load:.1} ms with no rule, and {ruled_load:.1} ms with one");
}

/// All of them are of today, and the only refusal is the oldest.
pub fn audit() {
    let (env, now) = (Env::new(), jiff::Timestamp::now().as_millisecond());
    let act = json!({
        "action": { "kind": "click" }, "by": "orchestrator", "tab": 1, "url": "http://shop.test/cart",
        "targets": [{ "role": "button", "name": "Add" }], "input_sent": true,
    });
    let act = encode(&Event::decode("act", 1, act.to_string().as_bytes()).unwrap(), "bench", now);
    let (method, what, host, tab, reason, by) = Default::default();
    let started = Started { project: env.project.display().to_string(), folder: "bench".into(), ..Started::default() };
    let first: [Event; 2] = [started.into(), Denied { method, what, host, tab, reason, by }.into()];

    let (mut log, _) = reverie_store::Log::open(&env.home().join("log")).unwrap();
    log.append(vec![first.iter().map(|event| encode(event, "bench", now)).collect()]).unwrap();
    for _ in 0..EVENTS / EVENTS_PER_APPEND {
        log.append(vec![vec![act.clone(); EVENTS_PER_APPEND as usize]]).unwrap();
    }
    // A session that was never stopped would have its whole trail written out at the next start.
    let stop = Event::decode("stop", 1, br#"{"reason": "requested"}"#).unwrap();
    log.append(vec![vec![encode(&stop, "bench", now)]]).unwrap();
    drop(log);
    let mut views = reverie_projections::Views::open(&env.home().join("sled")).unwrap();
    views.catch_up(&reverie_store::Log::open(&env.home().join("log")).unwrap().0.reader()).unwrap();
    views.seal().unwrap();

    assert_eq!(env.json("audit --denied")["entries"].as_array().unwrap().len(), 1);
    let [[today, denied]] = medians(&["audit", "audit --denied --last 20"], 21, |line| [timed(&mut env.command(line))]);
    println!("audit of 1,000,000 events: {today:.1} ms, and {denied:.1} ms for the refusals");
}
