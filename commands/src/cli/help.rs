//! Lays the help out for a person. None of this runs for a command line that parses.

use std::ffi::OsString;

use clap::builder::StyledStr;
use clap::error::ErrorKind;
use clap::{ArgMatches, Command};

/// What begins the last paragraph of each command's doc comment.
pub const EXAMPLE: &str = "Example: ";

/// Clap lists commands under one heading, which is no help with a hundred of them.
pub const SUBJECTS: [(&str, &str); 14] = [
    ("Get started", "demo init install doctor"),
    ("Sessions", "start status stop"),
    ("Read the page", "observe text check wait screenshot console network"),
    ("Act on the page", "click fill type select secret press hover scroll drag upload dialog act batch"),
    ("Pages and tabs", "goto back nav tabs open switch close tab tidy-tabs"),
    ("Specs and runs", "test replay runs ui watch events history walkthrough"),
    ("Memory", "enable capture recall review revise retire forget"),
    ("Manage memory", "repos export import reset disable model"),
    ("Delegate", "do goal suggest accept reject auto step run key"),
    ("Plans", "spec plan pilot progress mark note checkpoint checkpoints exec resolve"),
    ("Narration", "say ask reply recap audio"),
    ("Browser control", "eval cdp route resize state policy audit"),
    ("Your own browser", "extension browsers groups group ungroup allow"),
    ("Upkeep", "restart kill daemon logs log completions mcp hook uninstall"),
];

/// The help or the version that these words ask for, if they do.
pub fn asked_for(words: &[OsString]) -> Option<clap::Error> {
    let grammar = laid_out(words.iter().any(|word| word == "--help" || word == "help"));
    // `help` would take the flag for the name of a command.
    let answer = grammar.try_get_matches_from(words.iter().filter(|word| *word != "--json")).err()?;
    let is_bare = answer.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    (is_bare || !answer.use_stderr()).then_some(answer)
}

/// The command that explains what is wrong with these words.
pub fn hint_for(words: &[OsString]) -> String {
    let matches = super::grammar().ignore_errors(true).try_get_matches_from(words).unwrap_or_default();
    [vec!["reverie"], path_of(&matches), vec!["--help"]].concat().join(" ")
}

/// The command that was named, and its subcommand.
pub fn path_of(matches: &ArgMatches) -> Vec<&str> {
    std::iter::successors(matches.subcommand(), |(_, inner)| inner.subcommand()).map(|(name, _)| name).collect()
}

fn laid_out(has_summaries: bool) -> Command {
    let root = super::grammar();
    let style = *root.get_styles().get_header();
    let mut subjects = String::new();
    for (subject, names) in SUBJECTS {
        subjects += &match has_summaries {
            true => format!("{style}{subject}:{style:#}\n{}\n", summaries_of(&root, names).ansi()),
            false => format!("{style}{subject}:{style:#}{:pad$}{names}\n", "", pad = 17 - subject.len()),
        };
    }
    let more = if has_summaries { "" } else { "\n`reverie --help` says what each command does.\n" };
    // As part of the template, the list is not wrapped a second time.
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{subjects}{more}\
         `reverie help COMMAND` gives its flags and an example.\n\n{style}Options:{style:#}\n{{options}}{{after-help}}"
    );
    root.help_template(template).mut_subcommands(with_example_last)
}

fn summaries_of(root: &Command, names: &str) -> StyledStr {
    let commands = names.split(' ').filter_map(|name| root.find_subcommand(name)).enumerate();
    let commands = commands.map(|(place, command)| command.clone().display_order(place));
    Command::new("").subcommands(commands).disable_help_subcommand(true).help_template("{subcommands}").render_help()
}

/// After the flags, the example is what stays on the screen, and `-h` shows it too.
fn with_example_last(command: Command) -> Command {
    let text = command.get_long_about().map_or_default(StyledStr::to_string);
    let Some((about, example)) = text.split_once(&format!("\n\n{EXAMPLE}")) else { return command };
    let command = if about.contains("\n\n") { command.long_about(about.to_owned()) } else { command.long_about(None) };
    command.after_help(format!("{EXAMPLE}{example}")).mut_subcommands(with_example_last)
}
