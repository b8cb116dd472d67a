use serde_json::json;

use super::{Line, Model};
use crate::memory::repo;
use crate::support::eventually;

#[test]
fn a_reply_goes_to_a_model_only_if_the_user_turned_that_on() {
    let (env, model) = (repo(), Model::new());
    let settings = format!("TEXT_MODEL_BASE_URL={}\nREVERIE_CAPTURE_MODEL=on\n", model.url);
    let in_project = env.write(".env", &settings);
    env.stop_with("Remember: Weights are in grams.");
    env.ok("status").has("a project may not say that replies go to a model");
    assert!(model.requests().is_empty() && env.recalled("") == ["Weights are in grams."]);

    std::fs::remove_file(in_project).unwrap();
    env.write("../.config/reverie/.env", &settings);
    model.will([Line::Says(
        json!({ "claims": ["`cents` rounds half to even.", "`nowhere` is made up by the model."] }),
    )]);
    env.stop_with("It rounds half to even. I logged in with password=hunter2222.");
    eventually("the model's claim", || env.recalled("").len() == 2);
    assert_eq!(env.recalled("")[0], "`cents` rounds half to even.");
    assert!(!model.requests()[0].to_string().contains("hunter2222"));

    model.will([Line::Raw(400, "no")]);
    env.stop_with("money.py must stay in ASCII, because the build server chokes on anything else.");
    eventually("the rules to stand in", || env.recalled("").len() == 3);
}

#[test]
fn a_switch_that_is_neither_on_nor_off_sends_nothing_to_a_model() {
    let (env, model) = (repo(), Model::new());
    let settings = format!("TEXT_MODEL_BASE_URL={}\nREVERIE_CAPTURE_MODEL=disabled\n", model.url);
    env.write("../.config/reverie/.env", settings);
    env.stop_with("Remember: Weights are in grams.");
    env.ok("status").has("REVERIE_CAPTURE_MODEL is \"disabled\", which is neither on nor off");
    assert!(model.requests().is_empty() && env.recalled("") == ["Weights are in grams."]);
}
