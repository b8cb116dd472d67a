//! What the hooks keep and serve, held against model-labelled sets.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::memory::repo;
use crate::support::{Env, in_repo};

fn fixture(path: &str) -> String {
    std::fs::read_to_string(in_repo("tests/fixtures").join(path)).unwrap()
}

fn json_lines(path: &str) -> Vec<Value> {
    fixture(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn shop() -> Env {
    let env = repo();
    for (path, content) in serde_json::from_str::<BTreeMap<String, String>>(&fixture("exchanges/repo.json")).unwrap() {
        env.write(&path, content);
    }
    env.commit("Shop");
    env
}

/// Precision and recall.
fn score(half: &str) -> (f64, f64) {
    let (env, exchanges) = (shop(), json_lines(&format!("exchanges/{half}.jsonl")));
    exchanges.iter().for_each(|exchange| env.stop_with(exchange["reply"].as_str().unwrap()));
    let durable = exchanges.iter().flat_map(|exchange| exchange["durable"].as_array().unwrap());
    let durable: Vec<_> = durable.map(|text| text.as_str().unwrap().replace("**", "")).collect();
    let kept = env.recalled("");
    let right = kept.iter().filter(|text| durable.contains(text)).count() as f64;
    println!("{half}: {right} of {} kept are durable, of {} that are", kept.len(), durable.len());
    if half == "tuning" {
        kept.iter().filter(|text| !durable.contains(text)).for_each(|text| println!("junk: {text}"));
        durable.iter().filter(|text| !kept.contains(text)).for_each(|text| println!("missed: {text}"));
    }
    (right / kept.len() as f64, right / durable.len() as f64)
}

#[test]
fn capture_is_precise_on_the_tuning_half() {
    let (precision, recall) = score("tuning");
    assert!(precision >= 0.8 && recall >= 0.5);
}

#[test]
fn capture_is_precise_on_the_held_out_half() {
    let (precision, recall) = score("held-out");
    assert!(precision >= 0.8 && recall >= 0.5);
}

#[test]
fn a_prompt_gets_what_bears_on_it_and_an_idle_one_nothing() {
    let (env, labelled) = (repo(), json_lines("search/conclusions.jsonl"));
    env.write(
        "all.jsonl",
        labelled.iter().map(|each| format!("{}\n", json!({ "text": each["text"] }))).collect::<String>(),
    );
    env.ok("capture --jsonl all.jsonl");
    let idle = fixture("exchanges/idle-prompts.txt");
    for (mode, least) in [("keyword", 0.15), ("fused", 0.5)] {
        if mode == "fused" {
            env.use_model();
            assert_eq!(env.json("recall anything")["search"], "fused");
        }
        let told = |prompt: &str| env.told("prompt", json!({ "prompt": prompt }));
        let asked =
            labelled.iter().flat_map(|each| each["queries"].as_array().unwrap().iter().map(move |query| (each, query)));
        let found: Vec<_> =
            asked.map(|(each, query)| told(query.as_str().unwrap()).contains(each["text"].as_str().unwrap())).collect();
        let noisy: Vec<_> = idle.lines().filter(|prompt| !told(prompt).is_empty()).collect();
        let hits = found.iter().filter(|found| **found).count();
        println!(
            "{mode}: {hits} of {} questions got their answer; of {} idle prompts, these got something: {noisy:?}",
            found.len(),
            idle.lines().count()
        );
        assert!(hits as f64 >= least * found.len() as f64 && noisy.len() <= 2);
    }
}
