//! The installed OpenCode plugin, under Node. A script stands in for reverie, to show what it is sent and to misbehave.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{INSTALL, User};
use crate::support::{Ran, in_repo};

/// What the model would be shown in one exchange, with this script as the program.
fn exchange(script: Option<&str>) -> (User, Value) {
    let mut user = User::new();
    user.move_program("it's \"here\"/reverie");
    user.ok(&format!("{INSTALL} --only opencode"));
    fs::remove_file(&user.program).unwrap();
    if let Some(script) = script {
        fs::write(&user.program, format!("#!/bin/sh\n{script}")).unwrap();
        fs::set_permissions(&user.program, fs::Permissions::from_mode(0o755)).unwrap();
    }
    user.env.write("plugin.mjs", user.read(".config/opencode/plugins/reverie.js"));
    let mut node = user.env.program("node", "");
    node.arg(in_repo("tests/e2e/install/exchange.mjs")).arg("plugin.mjs").env_remove("REVERIE_HOME");
    let shown = Ran::of(&mut node).exits(0).json();
    (user, shown)
}

#[test]
fn the_plugin_hands_over_each_event_once_and_shows_the_answers() {
    let script =
        r#"{ cat; echo; } >> "$REVERIE_HOME.$2"; echo "{\"hookSpecificOutput\":{\"additionalContext\":\"from $2\"}}""#;
    let (user, shown) = exchange(Some(script));
    assert_eq!(
        shown,
        json!({ "system": ["from session-start"], "prompt": ["Why cents?", "An attached file", "from prompt"] })
    );
    for (hook, extra) in [
        ("session-start", None),
        ("prompt", Some(("prompt", "Why cents?"))),
        ("stop", Some(("last_assistant_message", "Floats round.\n\nRemember: money.py keeps cents."))),
    ] {
        let mut expected = json!({ "agent": "opencode", "session_id": "ses_1", "cwd": user.env.project });
        extra.into_iter().for_each(|(key, text)| expected[key] = json!(text));
        assert_eq!(serde_json::from_str::<Value>(&user.read(&format!("data.{hook}"))).unwrap(), expected);
    }
}

#[test]
fn no_fault_of_the_program_reaches_opencode() {
    for script in [
        None,
        Some(""),
        Some("echo '{'"),
        Some("echo null"),
        Some("exit 2"),
        Some("[ $2 != prompt ] || exec sleep 600"),
    ] {
        assert_eq!(
            exchange(script).1,
            json!({ "system": [], "prompt": ["Why cents?", "An attached file"] }),
            "{script:?}"
        );
    }
}
