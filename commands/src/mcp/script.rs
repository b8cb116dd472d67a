//! The command lines that an agent may send. What is not listed here is for a person at a terminal.

use clap::parser::ValueSource;
use clap::{ArgMatches, Parser};
use reverie_core::{Error, Result};

use crate::cmd::page::batch::{self, Line};

/// Not `ui` or `watch`, whose address is the key to reviews; nor `reply`, which answers for a person.
const COMMANDS: &str = "accept act ask audit auto back browsers cdp check checkpoint checkpoints click close console \
    dialog do drag eval events fill goal goto group groups history hover mark nav network note observe open pilot plan \
    policy press progress recap reject replay resize resolve route run runs say screenshot scroll secret select spec \
    start state status step stop suggest switch tab tabs test text tidy-tabs type ungroup upload wait walkthrough";

const FOR_A_PERSON: &str = "ask the user to run it in a terminal";
/// A command, the id of its flag, why it is refused, and what to do.
const FLAGS: [(&str, &str, &str, &str); 4] = [
    ("test", "allow_admin", "--allow-admin runs shell commands, so a person must give it", FOR_A_PERSON),
    ("replay", "allow_admin", "--allow-admin runs shell commands, so a person must give it", FOR_A_PERSON),
    ("start", "ui", "--ui opens the dashboard, which is for a person", FOR_A_PERSON),
    ("test", "watch", "--watch never ends", "leave that flag out"),
];

pub fn vet(line: &ArgMatches) -> Result<()> {
    let Some((name, flags)) = line.subcommand() else { return Ok(()) };
    let is_given =
        |id: &str| flags.ids().any(|each| each == id) && flags.value_source(id) == Some(ValueSource::CommandLine);
    if let Some((.., why, hint)) = FLAGS.iter().find(|(command, id, ..)| *command == name && is_given(id)) {
        return Err(Error::refused(*why, *hint));
    }
    match (name, flags.subcommand_name()) {
        ("secret", _) if !is_given("env") => {
            Err(Error::refused("there is no prompt here to type a secret at", "secret --env NAME"))
        }
        ("runs", Some("delete")) => Err(Error::refused("deleting a run cannot be undone", FOR_A_PERSON)),
        ("recall" | "capture" | "revise" | "review" | "enable", _) => {
            Err(Error::refused(format!("{name} is a tool of its own"), format!("call the {name} tool")))
        }
        _ if COMMANDS.split(' ').any(|allowed| allowed == name) => Ok(()),
        _ => Err(Error::refused(format!("{name} is not available to an agent"), FOR_A_PERSON)),
    }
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
    use clap::CommandFactory;

    #[test]
    fn every_listed_command_and_flag_exists() {
        let grammar = super::Line::command();
        for name in super::COMMANDS.split(' ') {
            assert!(grammar.find_subcommand(name).is_some(), "{name}");
        }
        for (name, id, ..) in super::FLAGS {
            assert!(grammar.find_subcommand(name).unwrap().get_arguments().any(|flag| flag.get_id() == id), "{id}");
        }
    }
}
