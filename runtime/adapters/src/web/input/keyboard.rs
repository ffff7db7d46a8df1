//! Pressing keys.

use std::time::Duration;

use serde::de::IgnoredAny;
use tokio::time::timeout;
use unicode_segmentation::UnicodeSegmentation;
use yam_driver::{Fault, Ref, Result};
use yam_formats::run::FailureClass;

use crate::web::keys::Key;
use crate::web::protocol::{Error, InputEvent};
use crate::web::session::WebSession;

pub(crate) fn combination(written: &str) -> Result<Vec<Key>> {
    Key::combination(written).map_err(|message| Fault::Failed(FailureClass::Data, message))
}

impl WebSession {
    fn key_event(&mut self, key: &Key, is_down: bool) -> InputEvent {
        if is_down {
            self.modifiers.insert(key.modifier());
        } else {
            self.modifiers.remove(key.modifier());
        }
        InputEvent::Key { key: key.clone(), is_down, held: self.modifiers }
    }

    /// The keys go down in order, and come up the other way round.
    pub(crate) fn stroke_events(&mut self, keys: &[Key]) -> Vec<InputEvent> {
        let strokes = keys.iter().map(|key| (key, true)).chain(keys.iter().rev().map(|key| (key, false)));
        strokes.map(|(key, is_down)| self.key_event(key, is_down)).collect()
    }

    /// No key types a joined emoji, and the Enter and Tab keys would do more than type.
    pub(crate) fn text_events(&mut self, text: &str) -> Vec<InputEvent> {
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (Some(only), None) if !only.is_control() => self.stroke_events(&[Key::typing(only)]),
            (Some('\n'), None) => vec![InputEvent::LineBreak],
            _ => vec![InputEvent::Text(text.to_owned())],
        }
    }

    pub(crate) async fn press(&mut self, target: Option<Ref>, written: &str) -> Result<()> {
        let keys = combination(written)?;
        match target {
            Some(element) => self.eval_settled::<IgnoredAny>("focus", (element, self.last_token)).await?,
            None => self.eval_settled("page", ()).await?,
        };
        let frame = self.arrived(self.frame_id()).await?;
        let events = self.stroke_events(&keys);
        let error = self.protocol.send(&frame.channel, events).await.err();
        // Selecting takes a key that is held.
        if error.is_none() && keys.len() > 1 {
            self.let_selection_be_heard().await;
        }
        match (error, target) {
            (error, Some(_)) => self.delivery(&frame, error).await,
            // The key may have closed its own tab.
            (None | Some(Error::Detached), None) => Ok(()),
            (Some(error), None) => Err(error.into()),
        }
    }

    /// An editor learns of a new selection only a moment later, and a press before that would make it forget.
    pub(crate) async fn let_selection_be_heard(&self) {
        const LONGEST: Duration = Duration::from_millis(100);
        if let Some(frame) = self.world.look(|world| world.frames.get(self.frame_id()).cloned()) {
            let _ = timeout(LONGEST, self.eval_now::<()>(&frame, "nextFrame", ())).await;
        }
    }

    pub(crate) async fn hold_keys(&mut self, written: &str, is_down: bool) -> Result<()> {
        let keys = combination(written)?;
        self.eval_settled::<IgnoredAny>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        self.send_keys(&frame.channel, &keys, is_down).await
    }

    pub(super) async fn send_keys(&mut self, channel: &str, keys: &[Key], is_down: bool) -> Result<()> {
        let events = keys.iter().map(|key| self.key_event(key, is_down)).collect();
        Ok(self.protocol.send(channel, events).await?)
    }

    pub(crate) async fn type_at_focus(&mut self, text: &str) -> Result<()> {
        self.eval_settled::<()>("requireFocus", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        for piece in text.graphemes(true) {
            // A page may move the focus on in answer to a key, as the boxes of a code do.
            let events = self.text_events(piece);
            self.protocol.send(&frame.channel, events).await?;
        }
        Ok(())
    }
}
