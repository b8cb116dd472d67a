use serde_json::json;

use crate::inspect::{column, files_holding};
use crate::support::{Django, Env, Ran, in_repo};

const PASSWORD: &str = "c0rrect/horse&Battery";

fn run_spec(env: &Env, django: &Django, password: &str, edit: impl Fn(String) -> String) -> Ran {
    env.write("users.md", edit(std::fs::read_to_string(in_repo("tests/sites/django/user-lifecycle.md")).unwrap()));
    let mut test = env.command(&format!("test users.md --url {} --var NEW_PASSWORD=An0ther-secret", django.url));
    Ran::of(test.env("ADMIN_PASSWORD", password))
}

#[test]
fn a_spec_adds_finds_edits_and_deletes_a_user() {
    let (env, django) = (Env::new(), Django::start(PASSWORD));
    run_spec(&env, &django, PASSWORD, |spec| spec).exits(0).has("1 passed").lacks(PASSWORD);

    assert_eq!(django.sql("select count(*), sum(username = 'newcomer') from auth_user"), json!([[300, 0]]));
    let changes = django.sql("select object_repr, action_flag from django_admin_log order by id");
    assert_eq!(changes, json!([["newcomer", 1], ["newcomer", 2], ["newcomer", 3]]));
    assert_eq!(column(&env.json("runs list")["runs"], "result"), ["pass"]);
    env.ok("events --run last").has("fill textbox \"Password:\" with \"${ADMIN_PASSWORD}\"");
    env.ok("kill");
    for secret in [PASSWORD, "horse", "An0ther-secret"] {
        assert_eq!(files_holding(&env.root, secret), Vec::<std::path::PathBuf>::new());
    }
}

#[test]
fn a_wrong_expectation_shows_the_step_and_what_was_seen() {
    let (env, django) = (Env::new(), Django::start(PASSWORD));
    let ran =
        run_spec(&env, &django, PASSWORD, |spec| spec.replace("(301 total)", "(302 total)")).exits(1).lacks(PASSWORD);
    let ran = ran.has("  4 fail    Open /admin/auth/user/.").has("expected:   text contains '1 result (302 total)'");
    let ran = ran.has("1 result (301 total)\"").has("3 later steps not run");
    let screenshot = ran.text.lines().find_map(|line| line.trim().strip_prefix("screenshot: ")).unwrap();
    assert!(std::fs::read(screenshot).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(django.sql("select email from auth_user where username = 'newcomer'"), json!([[""]]));
}

#[test]
fn the_password_admin_does_not_break_the_path_admin() {
    let (env, django) = (Env::new(), Django::start("admin"));
    let with_url_check = |spec: String| spec + "8. Check that the URL contains '/admin/auth/'.";
    run_spec(&env, &django, "admin", with_url_check).exits(0);
}
