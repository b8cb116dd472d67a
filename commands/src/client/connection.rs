//! One exchange with a running daemon.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use reverie_core::{Error, Result};
use serde::de::DeserializeOwned;

use super::print;
use crate::cli::Request;
use crate::home::Home;
use crate::protocol::{self, Caller, Envelope, Frame, Greeting, Output};

/// Only the greeting has a deadline here. After it, each command keeps its own.
const GREETING_PATIENCE: Duration = Duration::from_secs(20);

/// Takes what a command says before its end.
pub trait Listener {
    fn progress(&mut self, text: &str);
    fn part(&mut self, text: &str) -> std::io::Result<()>;
}

pub struct Connection {
    stream: BufReader<UnixStream>,
    pub greeting: Greeting,
}

impl Connection {
    /// `None` if no daemon is running, or the one that is has begun to exit.
    pub fn open(home: &Home) -> Result<Option<Self>> {
        let socket = home.socket();
        let greet = || {
            let mut stream = BufReader::new(UnixStream::connect(&socket)?);
            stream.get_ref().set_read_timeout(Some(GREETING_PATIENCE))?;
            let greeting = receive(&mut stream)?;
            Ok::<_, std::io::Error>(Self { stream, greeting })
        };
        match greet() {
            Ok(connection) => home.check_socket_owner().map(|()| Some(connection)),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(Error::failed(
                format!("the daemon's socket, {}, is blocked: {error}", socket.display()),
                "if this runs in a sandbox, allow it that Unix socket or run reverie outside it",
            )),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(Error::failed("the daemon is not answering", "reverie logs (it names the process to end)"))
            }
            Err(_) => Ok(None),
        }
    }

    /// Shutting this down abandons the request.
    pub fn handle(&self) -> Option<UnixStream> {
        self.stream.get_ref().try_clone().ok()
    }

    pub fn exchange(&mut self, caller: &Caller, request: Request) -> Result<Output> {
        self.exchange_with(caller, request, &mut print::Progress::default())
    }

    pub fn exchange_with(&mut self, caller: &Caller, request: Request, listener: &mut impl Listener) -> Result<Output> {
        let lost = |error: std::io::Error| {
            let hint = "reverie events --all (to see whether the command took effect)";
            Error::failed(format!("the daemon went away before it answered: {error}"), hint)
        };
        self.stream.get_ref().set_read_timeout(None).map_err(lost)?;
        self.stream
            .get_mut()
            .write_all(&protocol::line(&Envelope { caller: caller.clone(), request }))
            .map_err(lost)?;
        loop {
            match receive(&mut self.stream).map_err(lost)? {
                Frame::Progress(text) => listener.progress(&text),
                Frame::Part(text) if listener.part(&text).is_ok() => {}
                // Whoever was reading our output has gone, so the command is abandoned.
                Frame::Part(_) => return Err(Error::failed("the output was closed", "run it again")),
                Frame::Done(output) => return Ok(output),
                Frame::Failed(error) => return Err(error),
            }
        }
    }
}

pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> std::io::Result<T> {
    let mut line = Vec::new();
    from.read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_slice(&line)?)
}
