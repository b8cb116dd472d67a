//! Finding agents, asking, mending and checking.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::files::FOREIGN;
use super::{ALL, INSTALL, User};
use crate::support::Ran;

#[test]
fn agents_are_found_by_folder_or_program_and_nothing_is_done_unasked() {
    let user = User::new();
    user.run(INSTALL).exits(2).has("none of Claude Code").has("--only");
    user.run("install --only vim").exits(2).has("claude, cursor, codex, opencode");
    user.write(".cursor/argv.json", "{}");
    fs::create_dir(user.path("bin")).unwrap();
    symlink("/bin/sh", user.path("bin/codex")).unwrap();
    let before = user.snapshot();
    let plan = user.ok("install --dry-run --json").json();
    assert_eq!((&plan["agents"], &plan["downloads_model"]), (&json!(["cursor", "codex"]), &json!(true)));
    assert_eq!(
        plan["changes"][0],
        json!({ "action": "add", "agent": "cursor", "part": "server", "path": user.path(".cursor/mcp.json") })
    );
    user.run("install").exits(2).has("Codex: add the hooks to").has("download the search model").has("--yes");
    assert_eq!(user.snapshot(), before);

    user.ok(INSTALL).has("type /hooks");
    let installed = user.snapshot();
    user.run("uninstall").exits(2).has("Cursor: remove the MCP server from").has("--yes");
    user.ok("uninstall --dry-run").has("dry run");
    assert_eq!(user.snapshot(), installed);
}

#[test]
fn a_person_at_a_terminal_is_asked() {
    use std::io::Write;
    let user = User::with(&[(".cursor/argv.json", "{}")]);
    for (answer, code) in [("\n", 2), ("Y\n", 0)] {
        let (mut terminal, line) = pty_process::blocking::open().unwrap();
        terminal.write_all(answer.as_bytes()).unwrap();
        let stdin = std::os::fd::AsFd::as_fd(&line).try_clone_to_owned().unwrap();
        Ran::of(user.command("install --no-model").stdin(stdin)).exits(code).has("Go on? [y/N]");
        assert_eq!(user.path(".cursor/mcp.json").exists(), code == 0);
    }
}

#[test]
fn the_shared_skill_stays_until_its_last_agent_goes() {
    let user = User::with(&FOREIGN);
    let before = user.snapshot();
    user.ok(INSTALL);
    user.ok("uninstall --yes --only Codex,claude-code").lacks("Cursor");
    assert!(user.path(".agents/skills/reverie/SKILL.md").exists() && !user.path(".claude/skills").exists());
    assert!(user.read(".cursor/mcp.json").contains("reverie") && !user.read(".codex/config.toml").contains("reverie"));
    user.ok("uninstall --yes --only cursor --only opencode");
    assert_eq!(user.snapshot(), before);
}

#[test]
fn a_moved_program_is_mended_and_what_the_user_added_stays() {
    let mut user = User::with(&FOREIGN);
    user.move_program("old/laya-agent");
    user.ok(INSTALL);
    let codex = user.read(".codex/config.toml") + "startup_timeout_sec = 9 # mine\n\n# Later\n[later]\n";
    user.write(".codex/config.toml", &codex.replace('\n', "\r\n"));
    user.write(".claude.json", &user.read(".claude.json").replace("\"alwaysLoad\":true", "\"alwaysLoad\":false"));

    user.move_program("it's  \"new\" $HOME/reverie");
    user.doctor().exits(1).has("FAIL claude: MCP server for another program").has("reverie install --only codex");
    user.ok(INSTALL).has("Codex: update the MCP server").lacks(": add ");
    user.doctor().exits(0).has("OpenCode is connected").has("mcp answers");
    assert!(FOREIGN.iter().all(|(path, _)| !user.read(path).contains("laya-agent")));
    assert!(user.read(".codex/config.toml").contains("startup_timeout_sec = 9 # mine\r\n"));
    let server = &user.json(".claude.json")["mcpServers"]["reverie"];
    assert_eq!((&server["command"], &server["alwaysLoad"]), (&json!(user.program), &json!(false)));
    let stop = &user.json(".claude/settings.json")["hooks"]["Stop"];
    assert_eq!(stop.as_array().unwrap().len(), 2);
    let line = stop[1]["hooks"][0]["command"].as_str().unwrap();
    Ran::of(user.env.program("sh", "-c").arg(format!("{line} --help"))).exits(0);

    user.ok("uninstall --yes");
    assert_eq!(user.read(".codex/config.toml"), format!("{}\n# Later\n[later]\n", FOREIGN[5].1).replace('\n', "\r\n"));
}

#[test]
fn a_link_on_the_path_is_registered_in_place_of_its_target() {
    let user = User::new();
    fs::create_dir(user.path("bin")).unwrap();
    symlink(&user.program, user.path("bin/reverie")).unwrap();
    user.ok(ALL);
    assert_eq!(user.json(".claude.json")["mcpServers"]["reverie"]["command"], json!(user.path("bin/reverie")));
}

#[test]
fn the_native_host_is_started_by_that_link_and_so_outlives_an_upgrade() {
    let mut user = User::new();
    let link = user.path("bin/reverie");
    fs::create_dir(user.path("bin")).unwrap();
    user.move_program("1.0/reverie");
    symlink(&user.program, &link).unwrap();
    user.ok("extension --user-data-dir profile");

    user.move_program("1.1/reverie");
    user.doctor().has("FAIL native host");
    fs::remove_dir_all(user.path("1.0")).unwrap();
    fs::remove_file(&link).unwrap();
    symlink(&user.program, &link).unwrap();
    let mut host = user.env.program(user.env.home().join("extension/host"), "chrome-extension://unknown/");
    Ran::of(&mut host).exits(2).has("reverie allow");
    Ran::of(user.command("doctor").env("PATH", "")).has("ok   native host");
}

#[test]
fn uninstall_keeps_what_came_later_even_without_its_receipt() {
    let user = User::new();
    user.ok(ALL);
    let mut settings = user.json(".claude/settings.json");
    let theirs = json!({ "type": "command", "command": "true" });
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    user.write(".claude/settings.json", &settings.to_string());
    user.write(".agents/skills/reverie/SKILL.md", "My own words");
    user.ok(ALL).has("SKILL.md is your own");
    fs::remove_file(user.path(".config/reverie/installed.json")).unwrap();
    user.ok("uninstall --yes");
    assert_eq!(user.json(".claude/settings.json"), json!({ "hooks": { "Stop": [{ "hooks": [theirs] }] } }));
    assert_eq!(user.read(".agents/skills/reverie/SKILL.md"), "My own words");
    assert_eq!(user.json(".claude.json"), json!({}));
}

#[test]
fn doctor_names_each_fault_and_minds_no_agent_that_was_never_connected() {
    let user = User::with(&[(".claude/settings.json", r#"{"disableAllHooks": true}"#), (".cursor/mcp.json", "{oops")]);
    user.doctor().exits(0).has("Claude Code is not connected").has("Cursor is not connected").lacks("Codex");
    let install = format!("{INSTALL} --only claude,codex,opencode");
    user.ok(&install).has("settings.json turns all hooks off");
    user.doctor().exits(0).has("Codex is connected").has("turns all hooks off");

    fs::remove_file(user.path(".config/opencode/plugins/reverie.js")).unwrap();
    user.write(".codex/hooks.json", "{}");
    user.write(".claude.json", "{\"mcpServers\": {\"reverie\"");
    user.doctor()
        .exits(1)
        .has("FAIL opencode: plugin missing")
        .has("FAIL codex: hooks missing")
        .has("FAIL claude: cannot edit");
    let before = user.read(".codex/config.toml");
    user.run("uninstall --yes").exits(2).has(".claude.json");
    assert_eq!(user.read(".codex/config.toml"), before);
    user.write(".claude.json", "{}");
    user.ok(&install);
    user.doctor().exits(0);
}
