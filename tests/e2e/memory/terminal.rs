//! Running the program in a real pseudo-terminal, and reading its screen.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pty_process::blocking::Pty;

use crate::support::Owned;

const ROWS: u16 = 30;
const COLUMNS: u16 = 100;

pub struct Terminal {
    pty: Arc<Pty>,
    parser: Arc<Mutex<vt100::Parser>>,
    _program: Owned,
}

impl Terminal {
    pub fn run(like: &mut Command) -> Self {
        let (pty, its_end) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, COLUMNS)).unwrap();
        let command = pty_process::blocking::Command::new(like.get_program()).args(like.get_args()).env_clear();
        let command = command.envs(like.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let program = Owned(command.current_dir(like.get_current_dir().unwrap()).spawn(its_end).unwrap());
        let terminal = Self {
            pty: Arc::new(pty),
            parser: Arc::new(Mutex::new(vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0))),
            _program: program,
        };
        let (pty, parser) = (terminal.pty.clone(), terminal.parser.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*pty).read(&mut bytes) {
                parser.lock().process(&bytes[..count]);
            }
        });
        terminal
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> String {
        self.parser.lock().screen().rows(0, COLUMNS).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, parts: &[&str]) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !parts.iter().all(|part| self.screen().contains(part)) {
            assert!(Instant::now() < deadline, "{parts:?} never showed in:\n{}", self.screen());
            std::thread::sleep(Duration::from_millis(10));
        }
        self
    }
}
