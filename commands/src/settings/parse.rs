//! Reading `.env` and `config.toml` into variables and a policy.

use std::collections::BTreeMap;
use std::path::Path;

use reverie_core::policy::{Policy, Rule, Tier};
use reverie_core::text::quoted;
use reverie_core::{Error, Result, variables};

/// The keys of `config.toml`. Each is also the variable `REVERIE_<KEY>`.
const KEYS: &[&str] = &[
    "basic_auth",
    "browser",
    "capture_model",
    "dialogs",
    "download_dir",
    "frame_budget_mb",
    "headers",
    "insecure",
    "locale",
    "model_dir",
    "proxy",
    "session",
    "timezone",
    "ui_port",
    "viewport",
];

pub fn variable_for(key: &str) -> String {
    format!("REVERIE_{}", key.to_uppercase())
}

/// On or off. `name` is the variable that holds the text.
pub fn parse_switch(name: &str, text: &str) -> Result<bool> {
    match text.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err(Error::refused(
            format!("the setting {name} is {}, which is neither on nor off", quoted(text)),
            "set it to true or false",
        )),
    }
}

/// The file usually belongs to the project's app, so lines that mean nothing here are left alone.
/// Values are literal: libraries for this format expand `$`, which silently changes a password.
pub fn parse_env(text: &str) -> BTreeMap<String, String> {
    let assignment = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim();
        let in_quotes = |mark: char| {
            let inside = value.strip_prefix(mark)?;
            inside.strip_suffix(mark).or_else(|| Some(inside.split_once(&format!("{mark} "))?.0))
        };
        let value = in_quotes('"').or(in_quotes('\'')).unwrap_or(value.split(" #").next()?.trim_end());
        variables::is_name(name.trim()).then(|| (name.trim().to_owned(), value.to_owned()))
    };
    text.split(['\n', '\r']).filter_map(assignment).collect()
}

pub fn parse_config(text: &str, path: &Path) -> Result<(BTreeMap<String, String>, Policy)> {
    let refuse = |problem: String| {
        Error::refused(
            format!("{}: {problem}", path.display()),
            format!("fix it; the keys are {}, and [policy]", KEYS.join(", ")),
        )
    };
    // The parser's own message quotes the line, which may hold a password.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        refuse(format!("line {line}: {}", error.message()))
    })?;
    let setting = |(key, value): (String, toml::Value)| {
        let key = key.to_lowercase().replace('-', "_");
        let value = match value {
            _ if !KEYS.contains(&key.as_str()) => return Err(refuse(format!("{} is not a setting", quoted(&key)))),
            toml::Value::String(text) => Some(text),
            toml::Value::Integer(number) => Some(number.to_string()),
            toml::Value::Boolean(flag) => Some(flag.to_string()),
            toml::Value::Array(items) => {
                items.iter().map(toml::Value::as_str).collect::<Option<Vec<_>>>().map(|items| items.join("\n"))
            }
            _ => None,
        };
        Ok((
            variable_for(&key),
            value.ok_or_else(|| {
                refuse(format!("{key} must be text, a whole number, true or false, or a list of texts"))
            })?,
        ))
    };
    let (policies, others): (Vec<_>, Vec<_>) =
        table.into_iter().partition(|(key, _)| key.eq_ignore_ascii_case("policy"));
    let mut policy = Policy::default();
    for (_, section) in policies {
        policy = policy.and(&parse_policy(section).map_err(|problem| {
            let hint = "fix it; [policy] takes default = \"deny\", \"read\" or \"full\", and lists of hosts named deny, read and full";
            Error::refused(format!("{}: {problem}", path.display()), hint)
        })?);
    }
    Ok((others.into_iter().map(setting).collect::<Result<_>>()?, policy))
}

/// Anything that is not understood is refused, since a rule that was passed over would leave a site open.
fn parse_policy(section: toml::Value) -> Result<Policy, String> {
    let toml::Value::Table(section) = section else { return Err("policy must be a table".to_owned()) };
    let tier_named = |name: &str| match name.trim().to_lowercase().as_str() {
        "deny" => Ok(Tier::Deny),
        "read" | "readonly" => Ok(Tier::Read),
        "full" => Ok(Tier::Full),
        _ => Err(format!("{} is not a tier of the policy", quoted(name))),
    };
    let mut policy = Policy::default();
    for (key, value) in section {
        if key.eq_ignore_ascii_case("default") {
            let tier = tier_named(value.as_str().ok_or("the policy's default must be text")?)?;
            policy.default = policy.default.min(Some(tier));
            continue;
        }
        let tier = tier_named(&key)?;
        for host in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
            let host = host.as_str().ok_or(format!("the policy's {tier} must be a list of hosts"))?;
            policy.rules.push(Rule { pattern: host.parse().map_err(|error: Error| error.message)?, tier });
        }
    }
    Ok(policy)
}

#[cfg(test)]
mod tests {
    #[test]
    fn env_values_are_literal() {
        let values = super::parse_env(
            "# note\r\nexport A=p$ss#1\r\n\r\nB = \"x # y\" # why\rC='it''s'\nD=two words # why\nnot a line",
        );
        assert_eq!(values.into_values().collect::<Vec<_>>(), ["p$ss#1", "x # y", "it''s", "two words"]);
    }
}
