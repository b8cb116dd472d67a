//! The native-messaging host: it carries messages between one browser and one client at a time, and reads none of them.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use reverie_core::Result;
use serde_json::json;

use super::roster::{self, Greeting};
use crate::files::cannot;
use crate::home::Home;

/// Chrome takes a megabyte at most, and quoting can make a piece six times as long.
const PIECE_BYTES: usize = 160_000;

/// The client that spoke last.
type Served = Arc<Mutex<Option<Arc<UnixStream>>>>;

fn from_browser(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let mut message = Vec::new();
    input.take(u32::from_ne_bytes(length).into()).read_to_end(&mut message)?;
    Ok(message)
}

fn to_browser(message: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    let mut write =
        |message: &str| output.write_all(&[&(message.len() as u32).to_ne_bytes(), message.as_bytes()].concat());
    if message.len() <= PIECE_BYTES {
        write(message)?;
    } else {
        let mut rest = message;
        while !rest.is_empty() {
            let end = rest.floor_char_boundary(PIECE_BYTES);
            write(&json!(rest[..end]).to_string())?;
            rest = &rest[end..];
        }
        write(r#"{"host":"joined"}"#)?;
    }
    output.flush()
}

/// Returns when the browser lets go.
pub fn serve(home: &Home) -> Result<()> {
    let (mut input, browser) = (io::stdin().lock(), Path::new("the browser's messages"));
    let hello = from_browser(&mut input).and_then(|hello| Ok(serde_json::from_slice(&hello)?));
    let mut greeting: Greeting = hello.map_err(cannot("read", browser))?;
    let listener = roster::enrol(home, &mut greeting)?;
    let socket = roster::socket(home, &greeting.id);
    std::fs::set_permissions(&socket, PermissionsExt::from_mode(0o600)).map_err(cannot("protect", &socket))?;
    to_browser(&json!({ "host": "ready", "id": greeting.id }).to_string()).map_err(cannot("answer", browser))?;

    let served = Served::default();
    let (clients, greeting) = (served.clone(), json!(greeting).to_string() + "\0");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let served = clients.clone();
            if stream.write_all(greeting.as_bytes()).is_ok() {
                std::thread::spawn(move || relay_requests(&Arc::new(stream), &served));
            }
        }
    });
    while let Ok(mut message) = from_browser(&mut input) {
        message.push(0);
        let client = served.lock().clone();
        // A client that has gone is noticed by the thread that reads from it.
        let _ = client.map(|client| (&*client).write_all(&message));
    }
    std::fs::remove_file(&socket).map_err(cannot("remove", &socket))
}

fn relay_requests(stream: &Arc<UnixStream>, served: &Served) -> io::Result<()> {
    const LEFT: &str = r#"{"host":"left"}"#;
    let is_this = |client: &Arc<UnixStream>| Arc::ptr_eq(client, stream);
    for (index, request) in BufReader::new(&**stream).split(0).map_while(Result::ok).enumerate() {
        let mut served = served.lock();
        if index == 0
            && let Some(earlier) = served.replace(stream.clone())
        {
            let _ = earlier.shutdown(Shutdown::Both);
            to_browser(LEFT)?;
        }
        if !served.as_ref().is_some_and(is_this) {
            break;
        }
        // The browser may not read until its own message has been taken.
        drop(served);
        to_browser(&String::from_utf8_lossy(&request))?;
    }
    served.lock().take_if(|client| is_this(client)).map_or(Ok(()), |_| to_browser(LEFT))
}
