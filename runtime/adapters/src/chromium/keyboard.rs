//! Typing and pressing keys.

use chromiumoxide::cdp::browser_protocol::input::{DispatchKeyEventParams, DispatchKeyEventType, InsertTextParams};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;
use yam_formats::letters;
use yam_formats::run::FailureClass;
use yam_surface::{Fault, Ref, Result};

use super::connection::Error;
use super::delivery::Delivery;
use super::keys::Key;
use super::session::Session;
use super::world::{Frame, Verdict};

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
            (Some('\n'), None) => {
                let command = Some(vec!["insertLineBreak".to_owned()]);
                let event = DispatchKeyEventParams {
                    commands: command,
                    ..DispatchKeyEventParams::new(DispatchKeyEventType::RawKeyDown)
                };
                vec![self.connection.ask_for(&frame.session, event).boxed()]
            }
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
            (error, Some(_)) => self.delivery(&frame, error, None).await.map(drop),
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
        let mut typed = self.type_once(element, text, text.is_empty()).await?;
        // A page that rewrites its field a moment after each key can lose or swap keys that come faster than that.
        if typed.verdict == Some(Verdict::Occupied) || is_garbled(text, &typed) {
            self.world.change(|world| world.reports.clear());
            typed = self.type_once(element, text, true).await?;
        }
        Ok(typed.holds.filter(|held| held != text).into())
    }

    /// Sends all the keys at once or, `carefully`, each when the page has dealt with the one before.
    async fn type_once(&mut self, element: Ref, text: &str, carefully: bool) -> Result<Delivery> {
        let frame = self.arrived(self.frame_id()).await?;
        let started: Option<Typing> =
            self.glance(&frame, "startTyping", (element, text, self.last_token, !carefully)).await?;
        let Some(Typing { field, holds }) = started.filter(|typing| !typing.holds.is_empty() || !text.is_empty())
        else {
            return Ok(Delivery::default());
        };
        if self.is_navigating() {
            return Err(Fault::Stale);
        }
        let (mut sent, mut error) = (Vec::new(), None);
        let was_erased = !holds.is_empty();
        match (carefully, holds.is_empty()) {
            (true, _) => error = self.erase(&frame, field, holds).await,
            (false, false) => sent = self.send_stroke(&frame, &combination("Backspace")?),
            (false, true) => {}
        }
        let mut pieces: Vec<&str> = text.graphemes(true).collect();
        if let [.., last] = pieces[..]
            && pieces.len() > MOST_KEYS
        {
            pieces = vec![&text[..text.len() - last.len()], last];
        }
        for piece in pieces {
            sent.extend(self.send_text(&frame, piece));
            if carefully {
                error = error.or(first_error(std::mem::take(&mut sent)).await);
                let _ = self.glance::<()>(&frame, "nextFrame", ()).await;
            }
        }
        error = error.or(first_error(sent).await);
        Ok(Delivery { was_erased, ..self.delivery(&frame, error, Some(field)).await? })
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

/// Whether a field has lost or swapped some of what was typed. One that formats the text, is full, turns the first
/// words into tags, or sends the text and empties itself has not, and typing again might do its job twice.
fn is_garbled(text: &str, typed: &Delivery) -> bool {
    let Some(held) = typed.holds.as_deref().filter(|held| !typed.is_full && letters(held) != letters(text)) else {
        return false;
    };
    let made_tags = text.strip_suffix(held).is_some_and(|start| start.ends_with([',', ';', ' ']));
    let (wanted, kept) = (letters(text), letters(held));
    let is_part =
        kept.chars().take(MOST_KEYS).all(|letter| kept.matches(letter).count() <= wanted.matches(letter).count());
    is_part && !made_tags && (!kept.is_empty() || typed.was_erased)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_garbling_from_formatting() {
        let garbles =
            |text, held: &str| is_garbled(text, &Delivery { holds: Some(held.to_owned()), ..Delivery::default() });
        assert!(garbles("4242 1234", "4242 2341") && garbles("hello", "hlo") && garbles("hello", "o"));
        for (text, held) in [("2025550147", "(202) 555-0147"), ("red,blue", "blue"), ("5", "5.00"), ("4711", "")] {
            assert!(!garbles(text, held), "{text} {held}");
        }
    }
}
