//! The command surface that scripts depend on, and its help.

use std::collections::{BTreeMap, BTreeSet};

use clap::parser::ValueSource;
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};

use super::Cli;
use super::help::{EXAMPLE, SUBJECTS, asked_for, path_of};

const LINES: &str = include_str!("../../../tests/fixtures/command-lines.txt");

/// Each command and subcommand that the help lists, by its words.
fn visible_commands() -> Vec<(String, Command)> {
    fn under(parent: &Command, prefix: &str) -> Vec<(String, Command)> {
        let listed = parent.get_subcommands().filter(|command| !command.is_hide_set());
        let with_its_own = |command: &Command| {
            let path = format!("{prefix}{}", command.get_name());
            [under(command, &format!("{path} ")), vec![(path, command.clone())]].concat()
        };
        listed.flat_map(with_its_own).collect()
    }
    under(&super::grammar(), "")
}

/// The fixture's lines, with each `{a|b}` written out as one line for `a` and one for `b`.
fn command_lines() -> Vec<String> {
    fn expand(line: &str, sets: &BTreeMap<&str, &str>) -> Vec<String> {
        let Some((before, rest)) = line.split_once('{') else { return vec![line.to_owned()] };
        let (choices, after) = rest.split_once('}').unwrap();
        let choices = sets.get(choices).unwrap_or(&choices).split('|');
        choices.flat_map(|choice| expand(&format!("{before}{choice}{after}"), sets)).collect()
    }
    let lines = LINES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (sets, lines): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains(" := "));
    let sets = sets.iter().filter_map(|line| line.split_once(" := ")).collect();
    lines.iter().flat_map(|line| expand(line, &sets)).collect()
}

fn words_of(line: &str) -> Vec<String> {
    shlex::split(&format!("reverie {line}")).unwrap_or_else(|| panic!("a quote is open in: {line}"))
}

fn parse(grammar: &mut Command, line: &str) -> Result<ArgMatches, String> {
    let matches = grammar.try_get_matches_from_mut(words_of(line));
    let typed = matches.and_then(|matches| <Cli>::from_arg_matches(&matches).map(|_| matches));
    typed.map_err(|error| format!("`{line}`: {}", super::usage_error(&error).message))
}

fn innermost(matches: &ArgMatches) -> &ArgMatches {
    matches.subcommand().map_or(matches, |(_, inner)| innermost(inner))
}

fn help_of(line: &str) -> String {
    let words: Vec<_> = words_of(line).into_iter().map(Into::into).collect();
    asked_for(&words).unwrap_or_else(|| panic!("`{line}` gives no help")).to_string()
}

#[test]
fn every_line_of_the_fixture_parses() {
    let mut grammar = <Cli>::command();
    let faults: Vec<_> = command_lines().iter().filter_map(|line| parse(&mut grammar, line).err()).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_fixture_uses_every_command_alias_and_flag() {
    let (mut grammar, mut used) = (super::grammar(), BTreeSet::new());
    for line in command_lines() {
        let Ok(matches) = parse(&mut grammar, &line) else { continue };
        let (path, inner) = (path_of(&matches), innermost(&matches));
        let given = inner.ids().filter(|id| inner.value_source(id.as_str()) == Some(ValueSource::CommandLine));
        for word in words_of(&line).into_iter().chain(given.map(|id| format!("<{id}>"))) {
            used.extend([path[0].to_owned(), path.join(" ")].map(|path| format!("{path}: {word}")));
        }
    }
    let mut missing = Vec::new();
    for (path, command) in visible_commands() {
        let mut words: Vec<_> = command.get_name_and_visible_aliases().into_iter().map(str::to_owned).collect();
        for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
            words.extend(arg.get_long_and_visible_aliases().into_iter().flatten().map(|long| format!("--{long}")));
            words.extend(arg.get_short().map(|short| format!("-{short}")));
            words.extend(arg.is_positional().then(|| format!("<{}>", arg.get_id())));
        }
        missing.extend(words.iter().map(|word| format!("{path}: {word}")).filter(|word| !used.contains(word)));
    }
    assert!(missing.is_empty(), "add these to command-lines.txt: {missing:#?}");
}

#[test]
fn defaults_stay_as_documented() {
    let mut grammar = super::grammar();
    for (line, flag, default) in [
        ("start --url /", "voice", "auto"),
        ("do Save", "timeout", "60"),
        ("suggest", "engine", "stack"),
        ("auto", "max", "8"),
        ("auto", "min_confidence", "0.55"),
        ("run", "max_steps", "20"),
        ("pilot", "action", "start"),
        ("pilot", "max", "30"),
        ("events", "timeout", "1800"),
        ("exec 7c0897", "timeout", "600"),
        ("ask Ready?", "timeout", "900"),
        ("ask Ready?", "choices", "Continue"),
        ("wait e5", "state", "visible"),
    ] {
        let matches = parse(&mut grammar, line).unwrap();
        assert_eq!(innermost(&matches).get_raw(flag).unwrap().collect::<Vec<_>>(), [default], "{line}: {flag}");
    }
}

#[test]
fn every_command_has_an_example_of_itself() {
    let mut grammar = super::grammar();
    for (path, command) in visible_commands() {
        let about = command.get_long_about().map_or_default(ToString::to_string);
        let (_, example) = about.split_once(&format!("\n\n{EXAMPLE}")).unwrap_or_else(|| panic!("{path} has none"));
        // Before the program's name there may be a pipe that feeds it.
        let matches = parse(&mut grammar, example.split_once("reverie ").unwrap().1).unwrap();
        assert!(format!("{} ", path_of(&matches).join(" ")).starts_with(&format!("{path} ")), "{path}: {example}");
    }
}

#[test]
fn every_flag_is_explained() {
    for (path, command) in visible_commands() {
        for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
            let help = arg.get_help().map_or_default(ToString::to_string);
            assert!(!help.is_empty() && !help.starts_with('['), "{path}: {}", arg.get_id());
        }
    }
}

#[test]
fn each_way_to_ask_for_help_ends_with_the_example() {
    for line in ["click -h", "click --help", "help click", "help runs hide", "log verify -h", "help back --json"] {
        let help = help_of(line);
        assert_eq!(help.matches(EXAMPLE).count(), 1, "{help}");
        assert!(help.rsplit("\n\n").next().unwrap().starts_with(EXAMPLE), "{help}");
    }
}

#[test]
fn the_overview_has_each_command_under_one_subject() {
    let mut listed: Vec<_> = SUBJECTS.iter().flat_map(|(_, names)| names.split(' ')).collect();
    let mut commands: Vec<_> = visible_commands().into_iter().map(|(path, _)| path).collect();
    commands.retain(|path| !path.contains(' '));
    listed.sort_unstable();
    commands.sort_unstable();
    assert_eq!(listed, commands);

    let (short, long) = (help_of("-h"), help_of("--help"));
    assert!(
        short.contains("\nSessions:         start status stop\n") && !short.contains("Go back one page"),
        "{short}"
    );
    assert!(long.contains("Sessions:\n  start ") && long.contains("Go back one page"), "{long}");
    assert!(commands.iter().all(|name| long.contains(&format!("\n  {name} "))), "{long}");
}

#[test]
fn the_reference_is_what_the_help_says() {
    super::grammar().debug_assert();
    let options = clap_markdown::MarkdownOptions::new().title("Command reference".into()).show_footer(false);
    let generated =
        clap_markdown::help_markdown_command_custom(&super::grammar(), &options.show_table_of_contents(false));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "stale: run UPDATE_DOCS=1 scripts/test --bin reverie");
}
