//! The command lines that an agent may send. What is not listed here is for a person at a terminal.

use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Parser};
use reverie_core::{Error, Result};

use crate::cmd::page::batch::{self, Line};
use crate::confinement;

/// Not `ui` or `watch`, whose address is the key to reviews; nor `reply`, which answers for a person; nor `cdp`, which reaches files.
const COMMANDS: &str = "accept act ask audit auto back browsers check checkpoint checkpoints click close console \
    dialog do drag eval events fill goal goto group groups history hover mark nav network note observe open pilot plan \
    policy press progress recap reject replay resize resolve route run runs say screenshot scroll secret select spec \
    start state status step stop suggest switch tab tabs test text tidy-tabs type ungroup upload wait walkthrough";

const FOR_A_PERSON: &str = "ask the user to run it in a terminal";
/// The id of a flag, and why it is not for an agent.
const FLAGS: [(&str, &str); 7] = [
    ("allow_admin", "--allow-admin runs shell commands"),
    ("ui", "--ui opens the dashboard, where reviews are decided"),
    ("watch", "--watch never ends"),
    ("force", "--force replaces a file"),
    ("download_dir", "--download-dir lets a page write files there"),
    ("profile", "--profile opens the logins that a folder holds"),
    ("trail_dir", "--trail-dir writes outside the project's runs"),
];
/// The ids of the files that commands write. `state save` has its own.
const OUTPUTS: [&str; 3] = ["path", "out", "junit"];

fn is_given(flags: &ArgMatches, id: &str) -> bool {
    flags.ids().any(|each| each == id) && flags.value_source(id) == Some(ValueSource::CommandLine)
}

/// `project` is `None` for a folder that is neither the workspace nor a repo.
fn vet_flags(name: &str, flags: &ArgMatches, cwd: &Path, project: Option<&Path>) -> Result<()> {
    if let Some((_, why)) = FLAGS.iter().find(|(id, _)| is_given(flags, id)) {
        return Err(Error::refused(
            format!("{why}, so a person must give it"),
            format!("leave it out, or {FOR_A_PERSON}"),
        ));
    }
    for id in flags.ids().map(clap::Id::as_str) {
        for path in flags.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten().map(|path| cwd.join(path)) {
            let no_project =
                || Error::refused("repo_path is no repo, so its files are closed to an agent", "leave it out");
            confinement::check_file(project.ok_or_else(no_project)?, &path)?;
            if (name == "state" || OUTPUTS.contains(&id)) && path.exists() {
                return Err(Error::refused(
                    format!("{} exists, and an agent replaces no file", path.display()),
                    "give another name",
                ));
            }
        }
    }
    flags.subcommand().map_or(Ok(()), |(_, flags)| vet_flags(name, flags, cwd, project))
}

pub fn vet(line: &ArgMatches, cwd: &Path, project: Option<&Path>) -> Result<()> {
    let Some((name, flags)) = line.subcommand() else { return Ok(()) };
    match (name, flags.subcommand_name()) {
        ("secret", _) if !is_given(flags, "env") => {
            Err(Error::refused("there is no prompt here to type a secret at", "secret --env NAME"))
        }
        ("runs", Some("delete" | "import-legacy")) => Err(Error::refused("that deletes or moves files", FOR_A_PERSON)),
        ("recall" | "capture" | "revise" | "review" | "enable", _) => {
            Err(Error::refused(format!("{name} is a tool of its own"), format!("call the {name} tool")))
        }
        _ if COMMANDS.split(' ').any(|allowed| allowed == name) => vet_flags(name, flags, cwd, project),
        _ => Err(Error::refused(format!("{name} is not available to an agent"), FOR_A_PERSON)),
    }
}

/// A line as a model means it, in a shell's quoting: `#` begins no comment, and a bare script is the rest of the line.
pub fn as_meant(command: &str) -> String {
    const HASH: &str = "\u{fdd0}";
    let command = command.trim();
    let command = command.trim_prefix("reverie ");
    let words = match command.strip_prefix("eval ").map(str::trim_start) {
        Some(script) if !script.starts_with(['\'', '"', '-']) => Some(vec!["eval".to_owned(), script.to_owned()]),
        _ if command == "reload" || command == "forward" => Some(vec!["nav".to_owned(), command.to_owned()]),
        _ => shlex::split(&command.replace('#', HASH)),
    };
    let requoted = words.and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
    requoted.map_or(command.to_owned(), |line| line.replace(HASH, "#"))
}

/// The help that a line asks for, if it does.
pub fn help(command: &str) -> Option<String> {
    let words = batch::words_of(command).ok()?;
    let asks = words.first()? == "help" || words.last()? == "--help";
    let usage = asks.then(|| Line::try_parse_from(words).err())??;
    (!usage.use_stderr()).then(|| usage.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_listed_command_and_flag_exists() {
        let grammar = crate::cli::grammar();
        for name in super::COMMANDS.split(' ') {
            assert!(grammar.find_subcommand(name).is_some(), "{name}");
        }
        let commands = grammar.get_subcommands().flat_map(|command| command.get_subcommands().chain([command]));
        let ids: Vec<_> =
            commands.flat_map(|command| command.get_arguments()).map(|flag| flag.get_id().as_str()).collect();
        for id in super::FLAGS.map(|(id, _)| id).iter().chain(&super::OUTPUTS) {
            assert!(ids.contains(id), "{id}");
        }
    }

    #[test]
    fn a_hash_and_a_bare_script_are_taken_as_they_are() {
        let words = |line| shlex::split(&super::as_meant(line)).unwrap();
        assert_eq!(words("fill --selector #a --text 'b #c'"), ["fill", "--selector", "#a", "--text", "b #c"]);
        assert_eq!(words("eval $('#a').length + 1"), ["eval", "$('#a').length + 1"]);
        assert_eq!(words("eval '1 + 1' --tab 2"), ["eval", "1 + 1", "--tab", "2"]);
    }
}
