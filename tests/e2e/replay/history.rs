use super::{last_run, record};
use crate::inspect::{column, files_holding};
use crate::support::Env;

const PAGE: &str = "<label>Name <input></label><a href=/next>Onward</a>";

fn with_run(typed: &str) -> (Env, String) {
    let env = Env::new();
    env.site.page("/next", "<h1>Arrived</h1>");
    let fill = format!("fill --label Name --text {typed}");
    let commands = [
        "plan --title Trip --step Name --step Go",
        &fill,
        "mark 1 pass",
        "click --label Onward",
        "check --text Arrived",
        "mark 2 pass",
    ];
    let run = record(&env, &env.site.page("/", PAGE), &commands);
    (env, run)
}

#[test]
fn a_run_is_shown_as_of_any_event_and_compared_with_another() {
    let (env, run) = with_run("Ada");
    env.ok(&format!("runs show {run}")).has("/next").has("2 pass");
    env.run(&format!("runs show {run} --at 99999")).exits(2);

    env.ok(&format!("replay {run}"));
    let events = env.json("events --run last");
    let passed = events["events"].as_array().unwrap().iter().find(|event| event["summary"] == "STEP 1 PASS").unwrap();
    let then = env.ok(&format!("runs show last --at {}", passed["ref"])).has("2 pending").lacks("/next");
    let frames = [then, env.ok("runs show last")]
        .map(|shown| std::fs::read(shown.text.lines().find_map(|line| line.strip_prefix("frame ")).unwrap()).unwrap());
    assert_ne!(frames[0], frames[1]);
    env.ok(&format!("runs diff {run} last"));
    env.site.page("/next", "<h1>Lost</h1>");
    env.run(&format!("replay {run} --timeout 0.5")).exits(1);
    env.run(&format!("runs diff {run} last")).has("step 2");
}

#[test]
fn hiding_keeps_a_run_and_deleting_leaves_nothing_of_it() {
    let (env, run) = with_run("Zanzibar");
    let other = record(&env, &env.site.url("/next"), &["plan --title Dropped --step Look"]);
    let listed = || column(&env.json("runs list")["runs"], "id");
    env.ok("runs prune").has(&other);
    env.ok(&format!("runs hide {run}"));
    env.ok("log rebuild");
    assert_eq!(listed(), Vec::<String>::new());
    env.ok(&format!("runs unhide {run} {other}"));
    assert_eq!(listed(), [run.clone(), other.clone()]);

    env.ok(&format!("runs delete {run}"));
    assert_eq!(listed(), [other]);
    env.run(&format!("replay {run}")).exits(2);
    env.ok("log verify");
    env.ok("kill");
    assert_eq!(files_holding(&env.root, "Zanzibar"), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_walkthrough_leaves_the_rest_of_the_spec_byte_for_byte() {
    let (env, _) = with_run("'<b>*Ada*'");
    let (before, after) = ("\u{feff}# Trip  \r\n## Steps\r\n1. Go\r\n\r\n", "## Evidence\r\n\tKept \r\n");
    let path = env.write("trip.md", format!("{before}## Walkthrough\r\nOld\r\n\r\n{after}"));
    env.ok(&format!("walkthrough {}", last_run(&env))).has("Onward");
    env.ok("walkthrough last --write trip.md");
    let written = std::fs::read_to_string(&path).unwrap();
    assert!(
        written.starts_with(before)
            && written.ends_with(after)
            && written.contains("Onward")
            && !written.contains("Old"),
        "{written:?}"
    );
    env.ok("walkthrough last --write trip.md");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), written);
}

#[test]
fn a_run_folder_from_another_machine_lists_and_replays() {
    let ((env, run), elsewhere) = (with_run("Ada"), Env::new());
    let root = env.project.join(".reverie/runs");
    assert_eq!(column(&elsewhere.json(&format!("runs list --root {}", root.display()))["runs"], "id"), [run.as_str()]);
    elsewhere.ok(&format!("replay {run} --root {}", root.display()));
}

#[test]
fn a_walkthrough_keeps_a_second_click_but_not_a_second_fill() {
    let env = Env::with_page("<input aria-label=Name><button>Add</button>");
    env.ok("batch 'fill --label Name --text a' 'fill --label Name --text a' 'click --label Add' 'click --label Add'");
    let text = env.ok("walkthrough last").text;
    assert_eq!(["**Name**", "**Add**"].map(|name| text.matches(name).count()), [1, 2], "{text}");
}
