//! A client of DevTools or WebDriver BiDi: commands out, replies by id, and events handed on in the order in which they came.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide::types::MethodId;
use chromiumoxide::{Command, Method};
use futures_util::{FutureExt, StreamExt};
use parking_lot::{Mutex, MutexGuard};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

use super::transport::{NUDGE, Transport};
use crate::web::protocol::{Error, Pending};

/// The session of the browser itself.
pub(crate) const BROWSER: &str = "";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    DevTools,
    /// It has no sessions within a connection. There a call's session only says what it can be abandoned with.
    Bidi,
}

pub(crate) struct Event<'a> {
    pub session: &'a str,
    pub method: &'a str,
    pub params: &'a RawValue,
}

impl Event<'_> {
    /// Reads the event's parameters. Only the fields of `T` are read, so a change to other fields of the protocol
    /// cannot break it.
    pub(crate) fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.params.get()).ok()
    }
}

pub(crate) trait Listener: Send + Sync + 'static {
    /// Handles an event. It runs before any later reply is delivered, so a caller always sees the events that came
    /// before its reply.
    fn hear(&self, connection: &Connection, event: &Event);
    fn disconnected(&self);
}

/// A method and its parameters, for where the typed command is missing or leaves out what the browser requires.
pub(crate) struct RawCommand(pub &'static str, pub Value);

impl Serialize for RawCommand {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.serialize(serializer)
    }
}

impl Method for RawCommand {
    fn identifier(&self) -> MethodId {
        self.0.into()
    }
}

impl Command for RawCommand {
    type Response = IgnoredAny;
}

type RawReply = Result<Box<RawValue>, Error>;

#[derive(Clone)]
pub(crate) struct Connection {
    outgoing: UnboundedSender<String>,
    calls: Arc<Mutex<Calls>>,
    dialect: Dialect,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, (String, oneshot::Sender<RawReply>)>,
    is_closed: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, C> {
    id: u64,
    method: &'a str,
    params: C,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow, alias = "params")]
    result: Option<&'a RawValue>,
    error: Option<ProtocolError>,
    /// BiDi's words for its error.
    #[serde(default)]
    message: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ProtocolError {
    DevTools { message: String },
    Bidi(String),
}

impl Incoming<'_> {
    fn into_error(self) -> Error {
        match self.error {
            Some(ProtocolError::DevTools { message }) if message.starts_with("Session with given id") => {
                Error::Detached
            }
            Some(ProtocolError::DevTools { message }) => Error::Refused(message),
            Some(ProtocolError::Bidi(code)) if code == "no such frame" => Error::Detached,
            Some(ProtocolError::Bidi(code)) if code != "unknown error" => {
                Error::Refused(format!("{code}: {}", self.message))
            }
            _ => Error::Refused(self.message),
        }
    }
}

impl Connection {
    pub(crate) fn open(transport: Transport, dialect: Dialect, listener: Arc<dyn Listener>) -> Self {
        let connection = Self { outgoing: transport.outgoing, calls: Arc::default(), dialect };
        let calls = connection.calls.clone();
        let outgoing = connection.outgoing.downgrade();
        let mut incoming = transport.incoming;
        tokio::spawn(async move {
            while let (Some(message), Some(outgoing)) = (incoming.next().await, outgoing.upgrade()) {
                // Firefox holds each message back until TCP has acknowledged the one before, and the system waits 40 ms
                // with an acknowledgement unless it has something to send.
                if dialect == Dialect::Bidi {
                    let _ = outgoing.send(NUDGE.to_owned());
                }
                Self { outgoing, calls: calls.clone(), dialect }.receive(&well_formed(&message), &*listener);
            }
            let mut calls = calls.lock();
            calls.is_closed = true;
            calls.waiting.clear();
            drop(calls);
            listener.disconnected();
        });
        connection
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.calls().is_closed
    }

    fn receive(&self, message: &str, listener: &dyn Listener) {
        let Ok(incoming) = serde_json::from_str::<Incoming>(message) else { return };
        match (incoming.id, incoming.method) {
            (Some(id), _) => tracing::trace!(id, bytes = message.len(), refused = incoming.error.is_some(), "answered"),
            (None, event) => tracing::trace!(bytes = message.len(), "heard {}", event.unwrap_or_default()),
        }
        match (incoming.id.and_then(|id| self.calls().waiting.remove(&id)), incoming.method, incoming.result) {
            (Some((_, caller)), _, Some(result)) => drop(caller.send(Ok(result.to_owned()))),
            (Some((_, caller)), ..) => drop(caller.send(Err(incoming.into_error()))),
            (None, Some(method), Some(params)) => {
                listener.hear(self, &Event { session: incoming.session_id.unwrap_or(BROWSER), method, params });
            }
            (None, ..) => {}
        }
    }

    /// Fails the calls that a closed or crashed tab will never answer.
    pub(crate) fn abandon(&self, session: &str, error: &Error) {
        for (_, (_, caller)) in self.calls().waiting.extract_if(|_, (other, _)| other == session) {
            drop(caller.send(Err(error.clone())));
        }
    }

    fn write<C: Command>(&self, session: &str, command: C, caller: Option<oneshot::Sender<RawReply>>) {
        let mut calls = self.calls();
        calls.last_id += 1;
        let id = calls.last_id;
        if let Some(caller) = caller
            && !calls.is_closed
        {
            calls.waiting.insert(id, (session.to_owned(), caller));
        }
        let method = command.identifier();
        // Parameters are left out, since keys that are sent one by one would spell a secret.
        tracing::trace!(id, "sent {method}");
        let session_id = if self.dialect == Dialect::DevTools { session } else { "" };
        let message = serde_json::to_string(&Outgoing { id, method: &method, params: command, session_id });
        drop(self.outgoing.send(message.unwrap_or_default()));
    }

    /// Sends a command whose answer does not matter.
    pub(crate) fn tell<C: Command>(&self, session: &str, command: C) {
        self.write(session, command, None);
    }

    /// Sends a command now, and not when the future is awaited, so that several commands can be on their way together.
    pub(crate) fn ask<C: Command>(
        &self,
        session: &str,
        command: C,
    ) -> impl Future<Output = Result<C::Response, Error>> + use<C> {
        self.ask_for(session, command)
    }

    /// As [`ask`](Self::ask), for a command whose answer only says that it is done.
    pub(crate) fn order<C: Command + 'static>(&self, session: &str, command: C) -> Pending<()> {
        self.ask_for::<IgnoredAny, _>(session, command).map(|reply| reply.map(drop)).boxed()
    }

    /// As [`ask`](Self::ask), reading only the fields that `Reply` declares.
    pub(crate) fn ask_for<Reply: DeserializeOwned, C: Command>(
        &self,
        session: &str,
        command: C,
    ) -> impl Future<Output = Result<Reply, Error>> + use<Reply, C> {
        let (caller, reply) = oneshot::channel();
        self.write(session, command, Some(caller));
        async move {
            let raw = reply.await.map_err(|_| Error::BrowserGone)??;
            serde_json::from_str(raw.get())
                .map_err(|error| Error::Refused(format!("its answer cannot be read ({error})")))
        }
    }
}

/// Replaces lone surrogate escapes. A browser writes half an emoji as one, and serde_json would reject the whole
/// message.
fn well_formed(message: &str) -> Cow<'_, str> {
    if !message.contains("\\ud") {
        return message.into();
    }
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(message.len());
    let mut rest = message;
    while let Some(at) = rest.find('\\') {
        repaired += &rest[..at];
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        repaired += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    (repaired + rest).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let repaired = well_formed(r#""\ud83d \ud83d\ude00 \\ud83d \ude00""#);
        assert_eq!(serde_json::from_str::<String>(&repaired).unwrap(), "\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
