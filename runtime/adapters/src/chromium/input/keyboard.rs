//! Pressing keys.

use chromiumoxide::cdp::browser_protocol::input::{DispatchKeyEventParams, DispatchKeyEventType, InsertTextParams};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::de::IgnoredAny;
use yam_driver::{Fault, Ref, Result};
use yam_formats::run::FailureClass;

use super::keys::Key;
use crate::chromium::protocol::connection::Error;
use crate::chromium::protocol::world::Frame;
use crate::chromium::session::BrowserSession;

pub(crate) type Sent = BoxFuture<'static, std::result::Result<IgnoredAny, Error>>;

pub(crate) async fn first_error(sent: Vec<Sent>) -> Option<Error> {
    join_all(sent).await.into_iter().find_map(std::result::Result::err)
}

pub(crate) fn combination(written: &str) -> Result<Vec<Key>> {
    Key::combination(written).map_err(|message| Fault::Failed(FailureClass::Data, message))
}

impl BrowserSession {
    fn send_key(&mut self, frame: &Frame, key: &Key, is_down: bool) -> Sent {
        self.modifiers = if is_down { self.modifiers | key.modifier() } else { self.modifiers & !key.modifier() };
        self.connection.ask_for(&frame.session, key.event(is_down, self.modifiers)).boxed()
    }

    pub(crate) fn send_stroke(&mut self, frame: &Frame, keys: &[Key]) -> Vec<Sent> {
        let strokes = keys.iter().map(|key| (key, true)).chain(keys.iter().rev().map(|key| (key, false)));
        strokes.map(|(key, is_down)| self.send_key(frame, key, is_down)).collect()
    }

    /// No key types a joined emoji, and the Enter and Tab keys would do more than type.
    pub(crate) fn send_text(&mut self, frame: &Frame, text: &str) -> Vec<Sent> {
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (Some(only), None) if !only.is_control() => self.send_stroke(frame, &[Key::typing(only)]),
            (Some('\n'), None) => {
                let command = Some(vec!["insertLineBreak".to_owned()]);
                let event = DispatchKeyEventParams {
                    commands: command,
                    ..DispatchKeyEventParams::new(DispatchKeyEventType::RawKeyDown)
                };
                let release = DispatchKeyEventParams::new(DispatchKeyEventType::KeyUp);
                [event, release].map(|event| self.connection.ask_for(&frame.session, event).boxed()).into()
            }
            _ => vec![self.connection.ask_for(&frame.session, InsertTextParams::new(text)).boxed()],
        }
    }

    pub(crate) async fn press(&mut self, target: Option<Ref>, written: &str) -> Result<()> {
        let keys = combination(written)?;
        match target {
            Some(element) => self.look::<IgnoredAny>("focus", (element, self.last_token)).await?,
            None => self.look("page", ()).await?,
        };
        let frame = self.arrived(self.frame_id()).await?;
        match (first_error(self.send_stroke(&frame, &keys)).await, target) {
            (error, Some(_)) => self.delivery(&frame, error).await,
            // The key may have closed its own tab.
            (None | Some(Error::Detached), None) => Ok(()),
            (Some(error), None) => Err(error.into()),
        }
    }

    pub(crate) async fn hold_keys(&mut self, written: &str, is_down: bool) -> Result<()> {
        let keys = combination(written)?;
        self.look::<IgnoredAny>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        let sent = keys.iter().map(|key| self.send_key(&frame, key, is_down)).collect();
        first_error(sent).await.map_or(Ok(()), |error| Err(error.into()))
    }
}
