//! The one place where anything reaches the terminal.

use std::io::{self, IsTerminal, Write};

use reverie_core::{Error, ErrorKind, Result};
use serde_json::json;

use crate::protocol::Output;

/// Prints the outcome of a command, and returns its exit code.
pub fn result(result: Result<Output>, json: bool) -> u8 {
    match result {
        Ok(output) => {
            // If the reader has gone, the exit code is still the command's.
            let _ = part(&output.body);
            output.exit_code
        }
        Err(error) => {
            let _ = if json {
                part(&json!({ "error": error }).to_string())
            } else {
                write(io::stderr(), &describe(&error))
            };
            error.kind as u8
        }
    }
}

pub fn describe(error: &Error) -> String {
    let word = if error.kind == ErrorKind::Refused { "refused" } else { "error" };
    format!("{word}: {}\nnext: {}", error.message, error.hint)
}

/// What the person types in answer.
pub fn ask(question: &str) -> String {
    let mut answer = String::new();
    let _ = write!(io::stderr(), "{} ", escaped(question)).and_then(|()| io::stdin().read_line(&mut answer));
    answer.trim().to_owned()
}

pub fn part(text: &str) -> io::Result<()> {
    if text.is_empty() { Ok(()) } else { write(io::stdout(), text) }
}

fn write(mut to: impl Write, text: &str) -> io::Result<()> {
    to.write_all((escaped(text) + "\n").as_bytes())
}

/// Control characters in page text could move the cursor or retitle the terminal. The escapes are also valid JSON.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        match c {
            '\n' | '\t' => safe.push(c),
            _ if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => {
                safe += &format!("\\u{:04x}", c as u32);
            }
            _ => safe.push(c),
        }
    }
    safe
}

/// A line on standard error that changes in place and is gone at the end. Only a terminal shows it.
#[derive(Default)]
pub struct Progress(Option<indicatif::ProgressBar>);

impl super::Listener for Progress {
    fn progress(&mut self, text: &str) {
        let start = || {
            let style = indicatif::ProgressStyle::with_template("{spinner} {wide_msg}").expect("a valid template");
            let spinner = indicatif::ProgressBar::new_spinner()
                .with_style(style)
                .with_finish(indicatif::ProgressFinish::AndClear);
            spinner.enable_steady_tick(std::time::Duration::from_millis(100));
            spinner
        };
        if io::stderr().is_terminal() {
            self.0.get_or_insert_with(start).set_message(escaped(&reverie_core::text::one_line(text)));
        }
    }

    fn part(&mut self, text: &str) -> io::Result<()> {
        match &self.0 {
            Some(spinner) => spinner.suspend(|| part(text)),
            None => part(text),
        }
    }
}
