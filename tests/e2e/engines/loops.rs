use super::{DONE, Line, Model, SHOP, chooses, context_of, session};
use crate::support::Env;

#[test]
fn builtin_suggests_steps_and_runs_with_no_model() {
    let env = Env::with_page(SHOP);
    env.run("suggest").exits(2).has("reverie goal");
    env.ok("goal \"Choose 'Large' in Size. Click Add tea. Check that the page shows 'Basket has tea'.\"");
    env.ok("suggest").has("select \"Large\" in combobox \"Size\" (layer=builtin confidence=1.00)");
    env.site.saw(&[]);
    env.ok("accept");
    env.run("accept").exits(2).has("no suggestion");
    env.ok("step").has("Add tea");
    env.ok("run").has("done");
    env.site.saw(&["Large", "add"]);

    env.run("do 'Click Add tea, then click Pay now' --max 1").exits(2).has("next: reverie do --continue");
    env.ok("wait --timeout 5").has("needs steer: budget");
    env.ok("do --continue --until-text Paid");
    env.site.saw(&["add", "pay"]);
    env.run("do \"Check that the page shows 'Refunded'\"").exits(1);
    env.run("do 'Buy whatever is cheapest'").exits(2);
}

#[test]
fn the_cheapest_engine_that_is_sure_decides() {
    let (jev, chat) = (Model::new(), Model::new());
    let env = session(SHOP, Some(&jev), Some(&chat));
    env.ok("do 'Click Add tea'").has("builtin click");
    env.site.saw(&["add"]);

    // The operation is sure, and its target is not.
    let doubtful = r#"{"answers": {"operation": {"choice": "click", "probabilities": {"click": 1, "type": 0, "select": 0, "scroll": 0, "wait": 0, "done": 0, "blocked": 0}},
        "click": {"choice": "c3", "probabilities": {"c3": 0.4, "c4": 0.3, "none": 0.3}}}}"#;
    jev.will([Line::Picks(&["select", "Size"], 0.9), Line::Picks(&["Large"], 0.9), Line::Raw(200, doubtful), DONE]);
    chat.will([Line::Raw(200, "{}"), chooses("@Add tea", None)]);
    env.ok("do 'I want a big tea, please'").has("decision select \"Large\"").has("escalation click");
    env.site.saw(&["Large", "add"]);
    let asked = context_of(&chat.requests()[1]);
    assert!(
        asked["asked_because"].as_str().unwrap().starts_with("low confidence (jev 0.10")
            && asked["your_last_answer_was_invalid"].is_string()
    );

    env.ok("stop");
    env.ok("replay last").has("replayed");
    env.site.saw(&["add", "Large", "add"]);
    assert_eq!((jev.requests().len(), chat.requests().len()), (4, 0));
}

#[test]
fn a_suggestion_waits_and_a_rejection_steers() {
    let (jev, chat) = (Model::new(), Model::new());
    let env = session(SHOP, Some(&jev), Some(&chat));
    jev.will([Line::Picks(&["click", "Add tea"], 0.9)]);
    env.ok("suggest --goal 'I want a big tea, please'").has("layer=decision");
    env.ok("reject --hint 'the size first'");
    chat.will([chooses("@Size", Some("Large"))]);
    env.ok("suggest").has("layer=escalation").has("escalated: a new hint");
    env.site.saw(&[]);
    env.ok("accept");
    env.site.saw(&["Large"]);
    env.ok("events").has("rejected click button \"Add tea\"");
    chat.will([Line::Says(serde_json::json!({ "summary": "A size was chosen." }))]);
    env.ok("recap").has("A size was chosen.");
}

#[test]
fn an_unsure_done_a_loop_and_a_missing_value_all_stop() {
    let jev = Model::new();
    let env = session(SHOP, Some(&jev), None);
    jev.will([Line::Picks(&["done"], 0.4)]);
    env.run("auto --engine jev --goal 'Get tea'").exits(2).has("unsure");
    jev.will([DONE]);
    env.run("auto --engine jev --goal 'Get tea' --until-text Basket").exits(1);
    jev.will(vec![Line::Picks(&["click", "Add tea"], 0.9); 3]);
    env.run("auto --engine jev --goal 'Get tea'").exits(2).has("stuck");
    env.site.saw(&["add"; 3]);

    let types = Line::Picks(&["type", "Coupon"], 0.9);
    jev.will([types.clone()]);
    env.run("do 'I have a discount, so use it'").exits(2).has("next: reverie do --continue --fill coupon=VALUE");
    jev.requests();
    jev.will([types, Line::Picks(&["coupon"], 0.9), DONE]);
    env.ok("do --continue --fill coupon=SPRING9");
    env.site.saw(&["SPRING9"]);
    assert!(!jev.requests()[..2].iter().any(|request| request.to_string().contains("SPRING9")));
}

#[test]
fn confirm_asks_before_each_action() {
    let env = Env::with_page(SHOP);
    for (choice, code) in [("Stop", 2), ("'Do it'", 0)] {
        std::thread::scope(|scope| {
            let step = scope.spawn(|| env.run("step --confirm --goal 'Click Add tea'"));
            crate::support::eventually("the question", || env.ok("wait --timeout 5").text.contains("needs person"));
            env.ok(&format!("reply {choice}"));
            step.join().unwrap().exits(code);
        });
    }
    env.site.saw(&["add"]);
}

#[test]
fn an_open_dialog_is_not_done_and_a_suggested_password_is_not_kept() {
    let env = Env::with_page(
        "<label>Door <input type=password></label><button onclick=\"confirm('Sure?') && this.after('Opened')\">Unlock</button>",
    );
    env.run("do 'Unlock' --fill door=kn0ck-knock --max 0").exits(2);
    env.ok("suggest").lacks("kn0ck");
    env.run("do --continue").exits(2).has("dialog: ").has("Sure?");
    env.ok("do 'Accept the dialog'").has("Opened");
    env.ok("kill --force");
    assert!(crate::inspect::files_holding(&env.root, "kn0ck").is_empty());
}

#[test]
fn done_means_that_all_of_it_ran_and_the_form_was_sent() {
    let env = Env::with_page(
        "<h1>Checkout</h1><form onsubmit=\"hit('sent'); return false\"><label>Name <input></label><label>Email <input type=email required></label>\
        <label>Size <select><option>Small<option>Large</select></label><button>Order</button></form>",
    );
    env.run("do Order --fill name=Ada").exits(2).has("textbox \"Email\" is invalid");
    env.run("do Order --fill email=a@example.test --fill size=Huge").exits(2);
    env.site.saw(&[]);
    env.ok("do --continue --fill size=Large");
    env.ok("do \"Type 'Bo' into Name and click Order\" --until-text Checkout");
    env.site.saw(&["sent", "sent"]);
}

#[test]
fn a_trail_goes_where_it_is_asked_to() {
    let env = Env::new();
    env.ok("start --headless --url about:blank --trail-dir trails");
    env.ok("stop");
    env.ok("runs list --root trails").has("default-");
}
