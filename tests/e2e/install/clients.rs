//! The real agents from npm, signed out, with their updates and telemetry off. Cursor is not on npm.

use serde_json::json;

use super::files::FOREIGN;
use super::{INSTALL, User};
use crate::support::{Ran, test_app};

const QUIET: [(&str, &str); 9] = [
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
    ("DISABLE_TELEMETRY", "1"),
    ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
    ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
    ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
    ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
    // OpenCode installs its plugin library at start, which our plugin does not need.
    ("npm_config_offline", "true"),
    ("NO_COLOR", "1"),
];

fn installed(agent: &str) -> User {
    let mut user = User::with(&FOREIGN);
    user.move_program("it's \"here\"/reverie");
    user.ok(&format!("{INSTALL} --only {agent}"));
    user
}

#[track_caller]
fn ask(user: &User, agent: &str, line: &str) -> Ran {
    let mut command = user.env.program(test_app(&format!("agents/node_modules/.bin/{agent}")), line);
    Ran::of(command.envs(QUIET).env_remove("REVERIE_HOME")).exits(0)
}

#[test]
fn codex_lists_the_server() {
    let user = installed("codex");
    let list = "-c analytics.enabled=false -c check_for_update_on_startup=false mcp list --json";
    let listed = ask(&user, "codex", list).text;
    // A warning about the scratch home may follow.
    let servers: serde_json::Value = serde_json::Deserializer::from_str(&listed).into_iter().next().unwrap().unwrap();
    let server = servers.as_array().unwrap().iter().find(|server| server["name"] == "reverie").unwrap();
    assert_eq!((&server["enabled"], &server["transport"]["command"]), (&json!(true), &json!(user.program)));
    assert_eq!(server["transport"]["env"], json!({ "REVERIE_HOME": user.env.home() }));
    user.ok("uninstall --yes");
    ask(&user, "codex", list).has("other").lacks("reverie");
}

#[test]
fn opencode_connects_to_the_server_and_finds_the_skill() {
    let user = installed("opencode");
    ask(&user, "opencode", "mcp list").has("✓ reverie");
    ask(&user, "opencode", "debug skill").has(".agents/skills/reverie/SKILL.md");
    user.ok("uninstall --yes");
    ask(&user, "opencode", "mcp list").has("other").lacks("reverie");
}

#[test]
fn claude_code_lists_the_server() {
    let user = installed("claude");
    // It starts no server in a folder that a person has not trusted.
    ask(&user, "claude", "mcp list").has(&format!("reverie: {} mcp", user.program.display()));
    // It has rewritten its file by now.
    user.ok(&format!("{INSTALL} --only claude")).has("already connected");
    user.ok("uninstall --yes");
    ask(&user, "claude", "mcp list").has("other").lacks("reverie");
}
