use std::process::Command;

use super::{Env, test_app};

/// Runs the project's `*.spec.js` under the real `@playwright/test`, in the Chromium that reverie uses.
pub fn playwright(env: &Env) -> Command {
    let _ = std::os::unix::fs::symlink(test_app("node_modules"), env.project.join("node_modules"));
    let launch = serde_json::json!({ "executablePath": env.browser() });
    env.write("playwright.config.js", format!("module.exports = {{ use: {{ launchOptions: {launch} }} }};"));
    env.program("node", "node_modules/@playwright/test/cli.js test --reporter list")
}
