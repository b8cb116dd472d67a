//! The server's entry in Codex's `config.toml`.

use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::entries::{Edited, NAME_TAKEN};
use super::jsonc::line_end;
use super::launch::{DATA_VARIABLE, Launch, NEEDED};

const SERVERS: &str = "mcp_servers";
/// Codex allows a call 60 seconds, which a suite of specs or a question for a person can outlast.
const CALL_SECONDS: i64 = 600;

/// The parser's own message quotes the line, which may hold a key.
pub fn parse(text: &str) -> Edited<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        format!("line {line}: {}", error.message())
    })
}

pub fn entry(root: &Table) -> Option<&Item> {
    root.get(SERVERS)?.get("reverie")
}

fn is_ours(entry: &Item, launch: &Launch) -> bool {
    let args = entry.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(|arg| arg.as_str());
    launch.is_server(&entry.get("command").and_then(Item::as_str).into_iter().chain(args).collect::<Vec<_>>())
}

pub fn add(text: &str, launch: &Launch) -> Edited {
    with_last_line_ended(text, |text| {
        let mut document = parse(text)?;
        match entry(&document) {
            Some(entry) if !is_ours(entry, launch) => return Err(NAME_TAKEN.into()),
            Some(_) => mend(document[SERVERS]["reverie"].as_table_like_mut().expect("it has a command"), launch)?,
            None => {
                let mut entry = Table::new();
                entry["command"] = value(&launch.program);
                entry["args"] = value(Array::from_iter(["mcp"]));
                // It then asks before each tool that is not read-only.
                entry["default_tools_approval_mode"] = value("writes");
                entry["tool_timeout_sec"] = value(CALL_SECONDS);
                mend(&mut entry, launch)?;
                match document.get_mut(SERVERS) {
                    Some(Item::Value(toml_edit::Value::InlineTable(servers))) => {
                        servers.insert("reverie", entry.into_inline_table().into());
                    }
                    Some(Item::Table(_)) | None => {
                        let gap = if text.is_empty() { "" } else { "\n" };
                        let table = format!("{gap}[{SERVERS}.reverie]\n{entry}").replace('\n', line_end(text));
                        return Ok(format!("{text}{table}"));
                    }
                    Some(_) => return Err(format!("{SERVERS} is not a table")),
                }
            }
        }
        with_changes(text, &document)
    })
}

fn mend(entry: &mut dyn TableLike, launch: &Launch) -> Edited<()> {
    set(entry, "command", &launch.program);
    let names = entry.entry("env_vars").or_insert(value(Array::new()));
    let names = names.as_array_mut().ok_or("the env_vars of reverie is not a list")?;
    for name in NEEDED.into_iter().chain(launch.variables.iter().map(String::as_str)) {
        if !names.iter().any(|listed| listed.as_str() == Some(name)) {
            names.push(name);
        }
    }
    if let Some(folder) = &launch.data {
        let env = entry.entry("env").or_insert(value(InlineTable::new()));
        set(env.as_table_like_mut().ok_or("the env of reverie is not a table")?, DATA_VARIABLE, folder);
    } else if let Some(env) = entry.get_mut("env").and_then(Item::as_table_like_mut) {
        env.remove(DATA_VARIABLE);
    }
    Ok(())
}

/// Keeps the comment beside the value.
fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.as_str() == Some(text) => {}
        Some(old) => {
            let decor = old.decor().clone();
            *old = text.into();
            *old.decor_mut() = decor;
        }
        None => drop(table.insert(key, value(text))),
    }
}

pub fn remove(text: &str, launch: &Launch) -> Edited {
    with_last_line_ended(text, |text| {
        let mut document = parse(text)?;
        if !entry(&document).is_some_and(|entry| is_ours(entry, launch)) {
            return Ok(text.to_owned());
        }
        // The editor counts the comments above a header as the table's. So the table is emptied, and its header cut here.
        match document[SERVERS]["reverie"].as_table_mut().filter(|table| !table.is_dotted()) {
            Some(table) => table.clear(),
            None => drop(document[SERVERS].as_table_like_mut().and_then(|servers| servers.remove("reverie"))),
        }
        let text = with_changes(text, &document)?;
        let header = Document::parse(&text).ok().and_then(|document| entry(document.as_table())?.span());
        let Some(header) = header else { return Ok(text) };
        let (above, below) = (text[..header.start].trim_end_matches([' ', '\t']), &text[header.end..]);
        let without_gap = above.strip_suffix(line_end(&text)).filter(|rest| rest.ends_with('\n'));
        Ok(format!("{}{}", without_gap.unwrap_or(above), below.split_once('\n').map_or("", |(_, rest)| rest)))
    })
}

/// A file that does not end its last line stays so.
fn with_last_line_ended(text: &str, edit: impl FnOnce(&str) -> Edited) -> Edited {
    let missing = if text.is_empty() || text.ends_with('\n') { "" } else { line_end(text) };
    let edited = edit(&format!("{text}{missing}"))?;
    let edited = edited.trim_suffix(missing);
    parse(edited).map(|_| edited.to_owned())
}

/// The editor prints every line end as LF and regroups dotted keys, so only the lines that changed are taken from it.
fn with_changes(text: &str, edited: &DocumentMut) -> Edited {
    let (before, after) = (parse(text)?.to_string(), edited.to_string());
    let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let changed = new[head..new.len() - tail].iter().map(|line| format!("{line}{}", line_end(text)));
    let kept = |range| lines.get(range).map_or_default(<[&str]>::concat);
    let spliced = kept(0..head) + &changed.collect::<String>() + &kept(old.len() - tail..lines.len());
    let meaning = |text: &str| text.replace("\r\n", "\n").parse::<toml::Table>().ok();
    Ok(if meaning(&spliced) == meaning(&after) { spliced } else { after })
}
