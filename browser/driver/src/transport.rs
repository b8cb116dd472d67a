//! Moving protocol messages: over the pipe of a browser that we started, a WebSocket to one that we did not, or the socket
//! of the extension's host.

use futures_util::{SinkExt, StreamExt};
use reverie_core::{Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

pub enum Transport {
    /// Messages end with NUL. The extension's host frames them as the browser does.
    Pipe(UnixStream),
    Socket(Box<WebSocketStream<MaybeTlsStream<TcpStream>>>),
}

impl Transport {
    pub async fn connect(url: &str) -> Result<Self> {
        let unlimited = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        match tokio_tungstenite::connect_async_with_config(url, Some(unlimited), true).await {
            Ok((socket, _)) => Ok(Self::Socket(Box::new(socket))),
            Err(error) => Err(Error::failed(
                format!("cannot connect to the browser at {url}: {error}"),
                "start it with --remote-debugging-port, and give --cdp that address",
            )),
        }
    }

    pub fn pipe(stream: std::os::unix::net::UnixStream) -> std::io::Result<Self> {
        stream.set_nonblocking(true)?;
        UnixStream::from_std(stream).map(Self::Pipe)
    }

    /// Runs until either side is gone.
    pub async fn pump(self, mut outgoing: UnboundedReceiver<String>, deliver: impl Fn(&[u8])) {
        match self {
            Self::Pipe(mut pipe) => {
                let (reader, mut writer) = pipe.split();
                let write = async {
                    let mut batch = Vec::new();
                    while outgoing.recv_many(&mut batch, 256).await > 0 {
                        let bytes: String = batch.drain(..).map(|message| message + "\0").collect();
                        writer.write_all(bytes.as_bytes()).await.ok()?;
                    }
                    Some(())
                };
                let read = async {
                    let mut messages = BufReader::with_capacity(64 << 10, reader).split(0);
                    while let Ok(Some(message)) = messages.next_segment().await {
                        deliver(&message);
                    }
                };
                tokio::select! { _ = write => {}, () = read => {} }
            }
            Self::Socket(socket) => {
                let (mut writer, mut reader) = socket.split();
                let write = async {
                    while let Some(message) = outgoing.recv().await {
                        writer.send(Message::text(message)).await.ok()?;
                    }
                    Some(())
                };
                let read = async {
                    while let Some(Ok(message)) = reader.next().await {
                        deliver(&message.into_data());
                    }
                };
                tokio::select! { _ = write => {}, () = read => {} }
            }
        }
    }
}
