//! The ways in which protocol messages reach a browser. Each is a pair of channels, so nothing above knows which.

use std::error::Error;
use std::io;
use std::time::Duration;

use async_tungstenite::WebSocketStream;
use async_tungstenite::tokio::TokioAdapter;
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::handshake::client::generate_key;
use async_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, future};
use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{self, UnboundedSender};
use url::Url;
use yam_os::socket::{BlockingSocket, Socket};

const LONGEST_CONNECT: Duration = Duration::from_secs(10);

/// On a WebSocket, this message is sent as a frame that asks for nothing.
pub(crate) const NUDGE: &str = "";

pub(crate) struct Transport {
    pub outgoing: UnboundedSender<String>,
    /// The browser's messages. The stream ends when the browser has gone.
    pub incoming: BoxStream<'static, String>,
}

/// A transport over a socket, on which each message is JSON followed by a NUL.
pub(crate) fn pipe(socket: BlockingSocket) -> io::Result<Transport> {
    socket.set_nonblocking(true)?;
    let (reader, writer) = Socket::from_std(socket)?.into_split();
    Ok(framed(reader, writer))
}

/// As [`pipe`], over any two streams.
pub(crate) fn framed(
    reader: impl AsyncRead + Send + Unpin + 'static,
    mut writer: impl AsyncWrite + Send + Unpin + 'static,
) -> Transport {
    let (outgoing, mut queued) = mpsc::unbounded_channel::<String>();
    tokio::spawn(async move {
        let mut batch = Vec::new();
        while queued.recv_many(&mut batch, 256).await > 0 {
            let framed: String = batch.drain(..).map(|message| message + "\0").collect();
            if writer.write_all(framed.as_bytes()).await.is_err() || writer.flush().await.is_err() {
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
    Transport { outgoing, incoming: incoming.boxed() }
}

/// An HTTP client for a browser or a Grid. It connects directly, and follows no redirect.
pub(crate) fn client(address: &Url) -> Result<Client, String> {
    let builder = Client::builder().no_proxy().http1_only().redirect(Policy::none()).connect_timeout(LONGEST_CONNECT);
    // Loading the system's certificates takes longer than most requests.
    let builder = if address.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
    builder.build().map_err(|error| error.to_string())
}

/// Why a request failed, as the end of a sentence. The address is left out, since it may hold a password.
pub(crate) fn why(error: reqwest::Error) -> String {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
    format!("cannot be reached: {}", cause.map(ToString::to_string).unwrap_or_default().to_lowercase())
}

/// Connects to a running browser. `address` is its WebSocket, or the HTTP address of its debugging port.
pub(crate) async fn debugging_port(address: &str) -> Result<Transport, String> {
    let url = Url::parse(address).map_err(|error| error.to_string())?;
    running_browser(if url.scheme().starts_with("http") { discover(&url).await? } else { url }).await
}

/// Connects to a running browser's WebSocket.
pub(crate) async fn running_browser(mut socket: Url) -> Result<Transport, String> {
    let scheme = socket.scheme().strip_prefix("ws").map(|secure| format!("http{secure}"));
    scheme.and_then(|scheme| socket.set_scheme(&scheme).ok()).ok_or("the address must start with http:// or ws://")?;
    web_socket(socket).await.map_err(|why| format!("it {why}"))
}

/// Opens a WebSocket to `url`, which has an HTTP scheme. It goes through reqwest, which turns Nagle's algorithm off:
/// with that on, a click takes three times as long.
pub(crate) async fn web_socket(url: Url) -> Result<Transport, String> {
    let key = generate_key();
    let headers = [
        ("connection", "Upgrade"),
        ("upgrade", "websocket"),
        ("sec-websocket-version", "13"),
        ("sec-websocket-key", &key),
    ];
    let request =
        headers.into_iter().fold(client(&url)?.get(url), |request, (name, value)| request.header(name, value));
    let response = request.send().await.map_err(why)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(format!("answered {}", response.status()));
    }
    let unlimited = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
    let socket = TokioAdapter::new(response.upgrade().await.map_err(why)?);
    let (mut writer, reader) = WebSocketStream::from_raw_socket(socket, Role::Client, Some(unlimited)).await.split();
    let (outgoing, mut queued) = mpsc::unbounded_channel::<String>();
    tokio::spawn(async move {
        while let Some(message) = queued.recv().await {
            let message = if message == NUDGE { Message::Pong(Default::default()) } else { Message::text(message) };
            if writer.send(message).await.is_err() {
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
    let request = client(address)?.get(version).timeout(LONGEST_CONNECT);
    let ask = async { request.send().await?.json::<serde_json::Value>().await };
    let answer = ask
        .await
        .map_err(|error| if error.is_connect() { "nothing listens there".to_owned() } else { error.to_string() })?;
    answer["webSocketDebuggerUrl"]
        .as_str()
        .and_then(|url| url.parse().ok())
        .ok_or("it is not a browser's debugging port".to_owned())
}
