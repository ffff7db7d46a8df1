//! The ways in which protocol messages reach a browser. Each is a pair of channels, so nothing above knows which.

use std::io;
use std::time::Duration;

use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, future};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::mpsc::{self, UnboundedSender};
use url::Url;

pub(super) struct Transport {
    pub outgoing: UnboundedSender<String>,
    /// Ends when the browser has gone.
    pub incoming: BoxStream<'static, String>,
}

/// Messages are JSON, each ended by a NUL.
pub(super) fn pipe(socket: std::os::unix::net::UnixStream) -> io::Result<Transport> {
    socket.set_nonblocking(true)?;
    let (reader, mut writer) = UnixStream::from_std(socket)?.into_split();
    let (outgoing, mut queued) = mpsc::unbounded_channel::<String>();
    tokio::spawn(async move {
        let mut batch = Vec::new();
        while queued.recv_many(&mut batch, 256).await > 0 {
            let framed: String = batch.drain(..).map(|message| message + "\0").collect();
            if writer.write_all(framed.as_bytes()).await.is_err() {
                break;
            }
        }
    });
    let incoming =
        futures_util::stream::unfold(BufReader::with_capacity(1 << 16, reader).split(0), |mut messages| async {
            let bytes = messages.next_segment().await.ok()??;
            Some((
                String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned()),
                messages,
            ))
        });
    Ok(Transport { outgoing, incoming: incoming.boxed() })
}

/// `address` is a browser's WebSocket, or the HTTP address of its debugging port.
pub(super) async fn web_socket(address: &str) -> Result<Transport, String> {
    let mut url = Url::parse(address).map_err(|error| error.to_string())?;
    if url.scheme() == "http" {
        url = discover(&url).await?;
    }
    if url.scheme() != "ws" {
        return Err("the address must start with http:// or ws://".to_owned());
    }
    let connect = async {
        let socket = TcpStream::connect(&*url.socket_addrs(|| None)?).await?;
        // Left on, Nagle's algorithm triples the time of a click.
        socket.set_nodelay(true)?;
        let unlimited = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        async_tungstenite::tokio::client_async_with_config(url.as_str(), socket, Some(unlimited))
            .await
            .map_err(io::Error::other)
    };
    let (mut writer, reader) = connect.await.map_err(|error| error.to_string())?.0.split();
    let (outgoing, mut queued) = mpsc::unbounded_channel::<String>();
    tokio::spawn(async move {
        while let Some(message) = queued.recv().await {
            if writer.send(Message::text(message)).await.is_err() {
                break;
            }
        }
        let _ = writer.close(None).await;
    });
    let texts = reader.take_while(|message| future::ready(message.is_ok()));
    let texts = texts.filter_map(|message| {
        future::ready(message.ok().filter(Message::is_text).and_then(|text| text.into_text().ok()))
    });
    Ok(Transport { outgoing, incoming: texts.map(|text| text.as_str().to_owned()).boxed() })
}

async fn discover(address: &Url) -> Result<Url, String> {
    let version = address.join("/json/version").map_err(|error| error.to_string())?;
    let ask = async {
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(5)).build()?;
        client.get(version).send().await?.json::<serde_json::Value>().await
    };
    let answer = ask
        .await
        .map_err(|error| if error.is_connect() { "nothing listens there".to_owned() } else { error.to_string() })?;
    answer["webSocketDebuggerUrl"]
        .as_str()
        .and_then(|url| url.parse().ok())
        .ok_or("it is not a browser's debugging port".to_owned())
}
