//! The agents' files, as people and tools save them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{ALL, INSTALL, User};
use crate::support::Ran;

const JSON_FILES: [&str; 6] = [
    ".claude.json",
    ".claude/settings.json",
    ".cursor/mcp.json",
    ".cursor/hooks.json",
    ".codex/hooks.json",
    ".config/opencode/opencode.json",
];
const CODEX: &str = ".codex/config.toml";

pub const FOREIGN: [(&str, &str); 7] = [
    (".claude.json", r#"{"numStartups":1e3,"tip":"caf\u00e9","mcpServers":{"other":{"command":"true","args":[]}}}"#),
    (
        ".claude/settings.json",
        "{\n    \"hooks\": {\n        \"Stop\": [\n            { \"hooks\": [{ \"type\": \"command\", \"command\": \"true\" }] }\n        ],\n        \"SessionStart\": []\n    }\n}\n",
    ),
    (
        ".cursor/mcp.json",
        "{\n\t// Mine\n\t\"mcpServers\": {\n\t\t\"other\": { \"command\": \"true\" } // keep, }\n\t}\n}\n",
    ),
    (
        ".cursor/hooks.json",
        "{ \"version\": 1, \"hooks\": { \"sessionStart\": [ { \"command\": \"./reverie hook stop | tee\" } ] } }\n",
    ),
    (".codex/hooks.json", "{\n  \"hooks\": {}\n}"),
    (
        CODEX,
        "# Mine\nmodel   = 'o3' # why\n\n[mcp_servers.other]\ncommand = \"true\"\n# args = []\n\n[tui]\nanimations = false\n# The end\n",
    ),
    (
        ".config/opencode/opencode.jsonc",
        "/* Mine */\n{\n  \"$schema\": \"https://opencode.ai/config.json\",\n  \"autoupdate\": false,\n  \"mcp\": {\n    \"other\": { \"type\": \"local\", \"command\": [\"true\"], \"enabled\": false, },\n  },\n}\n",
    ),
];

fn codex(user: &User) -> toml::Table {
    user.read(CODEX).trim_start_matches('\u{feff}').parse().unwrap()
}

#[test]
fn each_agent_gets_its_own_shape_and_an_empty_home_ends_empty() {
    let user = User::new();
    user.round_trip(|| {
        let (program, data) = (user.program.to_str().unwrap(), user.env.home());
        let env = json!({ "REVERIE_HOME": data });
        let hook = |name| format!("REVERIE_HOME={} {} hook {name}", data.display(), shlex::try_quote(program).unwrap());
        let group = |name| json!([{ "hooks": [{ "type": "command", "command": hook(name), "timeout": 10 }] }]);
        let hooks = json!({ "SessionStart": group("session-start"), "UserPromptSubmit": group("prompt"), "Stop": group("stop") });
        assert_eq!(user.json(".claude/settings.json"), json!({ "hooks": hooks }));
        assert_eq!(user.json(".codex/hooks.json"), json!({ "hooks": hooks }));
        let handler = |name| json!([{ "command": hook(name), "timeout": 10 }]);
        let hooks = json!({ "sessionStart": handler("session-start"), "afterAgentResponse": handler("stop") });
        assert_eq!(user.json(".cursor/hooks.json"), json!({ "version": 1, "hooks": hooks }));

        let server = json!({ "type": "stdio", "command": program, "args": ["mcp"], "alwaysLoad": true, "env": env });
        assert_eq!(user.json(".claude.json"), json!({ "mcpServers": { "reverie": server } }));
        assert_eq!(user.json(".cursor/mcp.json")["mcpServers"]["reverie"]["command"], program);
        let server = json!({ "type": "local", "command": [program, "mcp"], "environment": env });
        assert_eq!(user.json(".config/opencode/opencode.json")["mcp"]["reverie"], server);
        assert_eq!(json!(codex(&user)["mcp_servers"]["reverie"]["env"]), env);

        let skill = user.read(".agents/skills/reverie/SKILL.md");
        assert!(skill.starts_with("---\nname: reverie\n") && skill.contains("Remember:") && skill.len() < 2000);
        assert_eq!(user.read(".claude/skills/reverie/SKILL.md"), skill);
    });
}

#[test]
fn foreign_settings_come_back_byte_for_byte_however_they_were_saved() {
    let savings: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
        |text| format!("\n{}\n\n", text.replacen('\n', " \r\n", 1)),
    ];
    for save in savings {
        let user = User::new();
        FOREIGN.iter().for_each(|(path, text)| user.write(path, &save(text)));
        user.round_trip(|| {
            for (path, text) in FOREIGN {
                let (before, after) = (save(text), user.read(path));
                let mut rest = after.chars();
                assert!(before.chars().all(|kept| rest.any(|found| found == kept)), "{path} lost text:\n{after}");
                assert!(after.contains("REVERIE_HOME"), "{path} lacks the entry");
                let is_all_crlf = |text: &str| text.contains('\n') && !text.replace("\r\n", "").contains('\n');
                assert!(!is_all_crlf(&before) || is_all_crlf(&after), "{path} has mixed line ends");
            }
            assert_eq!(user.json(".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["command"], "true");
            assert!(user.read(".cursor/mcp.json").contains("\"true\" }, // keep"));
            assert!(codex(&user)["mcp_servers"].get("other").is_some());
            assert!(!user.path(".config/opencode/opencode.json").exists());
        });
    }
}

#[test]
fn files_with_next_to_nothing_in_them_come_back_too() {
    let tomls = [
        "",
        "\n",
        "# only",
        "[mcp_servers]\n",
        "mcp_servers = {}\n",
        "a.b = 1\r\nc = 2\r\na.d = 3\r\nmcp_servers = { x = { command = 'x' } }",
        "mcp_servers.x.command = 'x'\n",
    ];
    let jsons = ["", " \n", "// only", "{}", "{\n}\n", "{ /* c */ }", r#"{"hooks":{},"mcp":{ },"mcpServers":{}}"#];
    for (toml, json) in tomls.into_iter().zip(jsons) {
        let user = User::with(&JSON_FILES.map(|path| (path, json)));
        user.write(CODEX, toml);
        user.round_trip(|| {
            assert_eq!(codex(&user)["mcp_servers"]["reverie"]["args"][0].as_str(), Some("mcp"));
            assert_eq!(user.json(".claude.json")["mcpServers"]["reverie"]["args"], json!(["mcp"]));
        });
    }
}

#[test]
fn links_and_modes_are_kept() {
    let user = User::with(&[("dotfiles/claude.json", "{}\n"), ("dotfiles/codex/config.toml", "model = 'o3'\n")]);
    fs::set_permissions(user.path("dotfiles/claude.json"), Permissions::from_mode(0o640)).unwrap();
    [".cursor", ".claude", ".agents/skills"].iter().for_each(|folder| fs::create_dir_all(user.path(folder)).unwrap());
    symlink("dotfiles/claude.json", user.path(".claude.json")).unwrap();
    symlink("dotfiles/codex", user.path(".codex")).unwrap();
    symlink("../dotfiles/not-yet.json", user.path(".cursor/mcp.json")).unwrap();
    symlink("../.agents/skills", user.path(".claude/skills")).unwrap();
    user.round_trip(|| {
        assert!(user.path(".claude.json").is_symlink() && user.path(".cursor/mcp.json").is_symlink());
        assert_eq!(user.path(".claude.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        for path in ["dotfiles/claude.json", "dotfiles/not-yet.json", "dotfiles/codex/config.toml"] {
            assert!(user.read(path).contains("reverie"), "{path}");
        }
    });
}

#[test]
fn a_file_that_cannot_be_edited_stops_everything_before_any_write() {
    for (path, text, cause) in [
        (".config/opencode/opencode.json", "{\n\"key\": \"hunter2\" \"b\": 1}", "line 2"),
        (".claude.json", "{\"half\": ", "line 1"),
        (".cursor/mcp.json", "[]", "does not hold a JSON object"),
        (".cursor/mcp.json", r#"{"mcpServers": []}"#, "/mcpServers is not an object"),
        (".codex/hooks.json", r#"{"hooks": {"Stop": {}}}"#, "/hooks/Stop is not a list"),
        (".claude.json", r#"{"mcpServers": {"reverie": {"command": "python"}}}"#, "runs some other command"),
        (CODEX, "a = 1\nkey = hunter2\n", "line 2"),
        (CODEX, "mcp_servers = 1\n", "not a table"),
        (CODEX, "[mcp_servers.reverie]\nurl = 'x'\n", "runs some other command"),
    ] {
        let user = User::with(&[(path, text)]);
        let before = user.snapshot();
        user.run(ALL).exits(2).has(path).has(cause).has("nothing was changed").lacks("hunter2");
        user.ok("uninstall --yes").has("nothing to remove");
        assert_eq!(user.snapshot(), before);
    }
    let user = User::with(&[(CODEX, "# Managed\n")]);
    fs::set_permissions(user.path(CODEX), Permissions::from_mode(0o444)).unwrap();
    let before = user.snapshot();
    user.run(ALL).exits(2).has("config.toml is read-only");
    assert_eq!(user.snapshot(), before);
}

#[test]
fn variables_move_the_files_and_uninstall_finds_them_without() {
    let user = User::with(&[("cc/x", ""), ("cx/x", ""), ("xdg/opencode/x", "")]);
    let before = user.snapshot();
    let run = |line, variables: &[(&str, &str)]| {
        Ran::of(user.command(line).envs(variables.iter().map(|(name, path)| (name, user.path(path))))).exits(0)
    };
    run(INSTALL, &[("CLAUDE_CONFIG_DIR", "cc"), ("CODEX_HOME", "cx"), ("XDG_CONFIG_HOME", "xdg")]).lacks("Cursor");
    for path in [
        "cc/.claude.json",
        "cc/settings.json",
        "cc/skills/reverie/SKILL.md",
        "cx/config.toml",
        "xdg/opencode/plugins/reverie.js",
    ] {
        assert!(user.read(path).contains("reverie"), "{path}");
    }
    assert!([".claude", ".claude.json", ".codex", ".config"].iter().all(|path| !user.path(path).exists()));
    run("uninstall --yes", &[("XDG_CONFIG_HOME", "xdg")]);
    assert_eq!(user.snapshot(), before);
}

#[test]
fn keys_are_passed_by_name_and_a_default_data_folder_is_not_pinned() {
    let user = User::new();
    user.ok(ALL);
    Ran::of(user.command(ALL).env_remove("REVERIE_HOME").env("TEXT_MODEL_API_KEY", "hunter2").env("TEXT_MODEL", "m"))
        .exits(0);
    let names = json!(codex(&user)["mcp_servers"]["reverie"]["env_vars"]);
    for name in ["DISPLAY", "REVERIE_HOME", "XDG_CONFIG_HOME", "TEXT_MODEL_API_KEY", "TEXT_MODEL"] {
        assert!(names.as_array().unwrap().contains(&json!(name)), "{name}");
    }
    assert_eq!(
        user.json(".cursor/mcp.json")["mcpServers"]["reverie"]["env"]["TEXT_MODEL_API_KEY"],
        "${env:TEXT_MODEL_API_KEY}"
    );
    let data = user.env.home().display().to_string();
    assert!(user.snapshot().values().all(|content| !content.contains("hunter2") && !content.contains(&data)));
}
