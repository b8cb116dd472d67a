use serde_json::json;

use super::last_run;
use crate::inspect::files_holding;
use crate::support::{Django, Env, Ran, playwright};

const PASSWORD: &str = "c0rrect-horse-Battery";
const CHANGES: &str = "select object_repr, action_flag from django_admin_log order by id";

fn recorded() -> (Env, Django, String) {
    let (env, django) = (Env::new(), Django::start(PASSWORD));
    env.write(".env", format!("ADMIN_PASSWORD={PASSWORD}"));
    django.drive(&env);
    let run = last_run(&env);
    (env, django, run)
}

#[test]
fn a_flow_of_single_commands_replays_on_another_site_for_another_user() {
    let ((env, _, run), other) = (recorded(), Django::start("An0ther-secret"));
    let replay = format!("replay {run} --url {} --set newcomer=grace", other.url.trim_end_matches("/admin/"));
    std::fs::remove_file(env.project.join(".env")).unwrap();
    env.run(&replay).exits(2).has("${ADMIN_PASSWORD} has no value");
    env.run(&format!("{replay} --set nobody=x")).exits(2).has("no \"nobody\" to replace");
    Ran::of(env.command(&replay).env("ADMIN_PASSWORD", "An0ther-secret")).exits(0).lacks("newcomer");
    assert_eq!(other.sql(CHANGES), json!([["grace", 1], ["grace", 2], ["grace", 3]]));
    assert_eq!(other.sql("select count(*) from auth_user"), json!([[300]]));
    env.ok("kill");
    assert!(files_holding(&env.root, "An0ther-secret").is_empty() && files_holding(&env.root, PASSWORD).is_empty());
}

/// `REPLAYS=50` makes it the long trial.
#[test]
fn replays_pass_in_a_row_with_the_server_slowed_at_random() {
    let ((env, django, run), count) = (recorded(), std::env::var("REPLAYS").map_or(2, |count| count.parse().unwrap()));
    for seconds in [0.0, 1.0] {
        django.slow_down(seconds);
        (0..count).for_each(|_| drop(env.ok(&format!("replay {run} --frozen"))));
    }
    let each = 2 * count + 1;
    let changes = django.sql("select count(*) from django_admin_log group by action_flag");
    assert_eq!(changes, json!([[each], [each], [each]]));
}

#[test]
fn its_exports_pass_as_a_spec_on_a_fresh_machine_and_under_playwright() {
    let ((env, django, run), fresh) = (recorded(), Env::new());
    env.ok(&format!("runs export {run} --out {}/users.md", fresh.project.display()));
    let test = || Ran::of(fresh.command("test users.md").envs([("ADMIN_PASSWORD", PASSWORD), ("CI", "true")]));
    test().exits(0).has("steps replayed");
    // Its words say as much as its recording does.
    std::fs::remove_file(fresh.project.join("users.recording.json")).unwrap();
    test().exits(0).lacks("replayed");

    env.ok(&format!("runs export {run} --format playwright --out users.spec.js"));
    let source = std::fs::read_to_string(env.project.join("users.spec.js")).unwrap();
    assert!(source.contains("getByRole(\"button\"") && !source.contains(PASSWORD), "{source}");
    Ran::of(playwright(&env).env("ADMIN_PASSWORD", PASSWORD)).exits(0).has("1 passed");
    assert_eq!(django.sql(CHANGES).as_array().unwrap().len(), 12);
}
