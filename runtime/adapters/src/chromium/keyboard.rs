//! Typing and pressing keys.

use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;
use yam_formats::run::FailureClass;
use yam_surface::{Fault, Ref, Result};

use super::connection::Error;
use super::keys::Key;
use super::session::Session;
use super::world::Frame;

/// Of a longer text, the start goes in at once, as if pasted.
const MOST_KEYS: usize = 500;

type Sent = BoxFuture<'static, std::result::Result<IgnoredAny, Error>>;

#[derive(Deserialize)]
struct Typing {
    field: Ref,
    holds: String,
}

async fn first_error(sent: Vec<Sent>) -> Option<Error> {
    join_all(sent).await.into_iter().find_map(std::result::Result::err)
}

fn combination(written: &str) -> Result<Vec<Key>> {
    Key::combination(written).map_err(|message| Fault::Failed(FailureClass::Data, message))
}

impl Session {
    fn send_key(&mut self, frame: &Frame, key: &Key, is_down: bool) -> Sent {
        self.modifiers = if is_down { self.modifiers | key.modifier() } else { self.modifiers & !key.modifier() };
        self.connection.ask_for(&frame.session, key.event(is_down, self.modifiers)).boxed()
    }

    fn send_stroke(&mut self, frame: &Frame, keys: &[Key]) -> Vec<Sent> {
        let strokes = keys.iter().map(|key| (key, true)).chain(keys.iter().rev().map(|key| (key, false)));
        strokes.map(|(key, is_down)| self.send_key(frame, key, is_down)).collect()
    }

    /// No key types a joined emoji, and the Enter and Tab keys would do more than type.
    fn send_text(&mut self, frame: &Frame, text: &str) -> Vec<Sent> {
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (Some(only), None) if !only.is_control() => self.send_stroke(frame, &[Key::typing(only)]),
            _ => vec![self.connection.ask_for(&frame.session, InsertTextParams::new(text)).boxed()],
        }
    }

    pub(super) async fn press(&mut self, target: Option<Ref>, written: &str) -> Result<()> {
        let keys = combination(written)?;
        match target {
            Some(element) => self.look::<IgnoredAny>("focus", (element, self.last_token)).await?,
            None => self.look("page", ()).await?,
        };
        let frame = self.arrived(self.frame_id()).await?;
        match (first_error(self.send_stroke(&frame, &keys)).await, target) {
            (error, Some(_)) => self.delivery(&frame, error, false).await,
            // The key may have closed its own tab.
            (None | Some(Error::Detached), None) => Ok(()),
            (Some(error), None) => Err(error.into()),
        }
    }

    pub(super) async fn hold_keys(&mut self, written: &str, is_down: bool) -> Result<()> {
        let keys = combination(written)?;
        self.look::<IgnoredAny>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        let sent = keys.iter().map(|key| self.send_key(&frame, key, is_down)).collect();
        first_error(sent).await.map_or(Ok(()), |error| Err(error.into()))
    }

    pub(super) async fn type_into(&mut self, element: Ref, text: &str) -> Result<Value> {
        let held = self.type_once(element, text, false).await?;
        // A page that rewrites its field a moment after each key can lose or swap keys that come faster than that.
        let held = match held {
            Some(held) if is_garbled(text, &held) => self.type_once(element, text, true).await?,
            held => held,
        };
        Ok(held.filter(|held| held != text).into())
    }

    /// Gives what the field then holds, if it is still there to ask.
    async fn type_once(&mut self, element: Ref, text: &str, slowly: bool) -> Result<Option<String>> {
        let frame = self.arrived(self.frame_id()).await?;
        let started: Option<Typing> = self.glance(&frame, "startTyping", (element, text, self.last_token)).await?;
        let Some(Typing { field, holds }) = started.filter(|typing| !typing.holds.is_empty() || !text.is_empty())
        else {
            return Ok(None);
        };
        if self.is_navigating() {
            return Err(Fault::Stale);
        }
        let mut error = self.erase(&frame, field, holds).await;
        let mut pieces: Vec<&str> = text.graphemes(true).collect();
        if pieces.len() > MOST_KEYS {
            let last = pieces[pieces.len() - 1];
            pieces = vec![&text[..text.len() - last.len()], last];
        }
        let mut sent = Vec::new();
        for piece in pieces {
            sent.extend(self.send_text(&frame, piece));
            if slowly {
                error = error.or(first_error(std::mem::take(&mut sent)).await);
                let _ = self.glance::<()>(&frame, "nextFrame", ()).await;
            }
        }
        error = error.or(first_error(sent).await);
        let (delivered, held) = tokio::join!(self.delivery(&frame, error, true), self.value_of(&frame, field));
        delivered.map(|()| held)
    }

    async fn value_of(&self, frame: &Frame, field: Ref) -> Option<String> {
        tokio::select! {
            value = self.glance(frame, "value", [field]) => value.ok()?,
            () = self.world.until(|world| world.frames.get(self.frame_id()).is_none_or(Frame::is_navigating).then_some(())) => None,
        }
    }

    /// One Backspace takes the selected content, but a masked field may give up a character at a time. What a field
    /// will not give up is left selected, to be typed over.
    async fn erase(&mut self, frame: &Frame, field: Ref, mut holds: String) -> Option<Error> {
        let backspace = [Key::named("Backspace").ok()?];
        for _ in 0..MOST_KEYS {
            if holds.is_empty() {
                break;
            }
            if let Some(error) = first_error(self.send_stroke(frame, &backspace)).await {
                return Some(error);
            }
            let left: String = self.glance(frame, "selectContent", [field]).await.ok()?;
            if std::mem::replace(&mut holds, left) == holds {
                break;
            }
        }
        None
    }
}

/// Whether a field holds the typed characters in another order, or only some of them from here and there. One that
/// formats them, cuts them short, or turns the first ones into tags has not garbled them.
fn is_garbled(typed: &str, held: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (typed, held) = (letters(typed), letters(held));
    let count = |text: &str, letter: char| text.matches(letter).count();
    !typed.contains(&held) && held.chars().take(MOST_KEYS).all(|letter| count(&held, letter) <= count(&typed, letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_garbling_from_formatting() {
        assert!(is_garbled("4242 1234", "4242 2341") && is_garbled("hello", "hlo"));
        for (typed, held) in
            [("2025550147", "(202) 555-0147"), ("abcdef", "ABC"), ("red,blue", "blue"), ("5", "5.00"), ("a,", "")]
        {
            assert!(!is_garbled(typed, held), "{typed} {held}");
        }
    }
}
