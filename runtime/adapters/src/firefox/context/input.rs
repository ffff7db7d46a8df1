//! The mouse and the keyboard, as BiDi's actions.

use async_trait::async_trait;
use futures_util::{FutureExt, future};
use serde_json::{Value, json};
use yam_driver::Button;

use super::UserContext;
use super::keys::{KEY_CODES, written};
use crate::firefox::bidi::Bidi;
use crate::firefox::bidi::scripts::SANDBOX;
use crate::firefox::bidi::values::text;
use crate::web::keys::{Key, Modifiers};
use crate::web::protocol::{DragPhase, Dragged, Error, Input, InputEvent, MouseChange, Pending, Point, Reply};

/// Where the pointer is, and which keys are down. Firefox keeps both apart for each frame.
#[derive(Default)]
pub(super) struct Hands {
    pointer: Point,
    /// Each key with a frame that it is down in.
    keys_down: Vec<(char, String)>,
}

/// What one command sends.
enum Batch {
    Actions {
        frame: String,
        is_pointer: bool,
        actions: Vec<Value>,
    },
    /// Text that no key types, or `None` for a line break.
    Insertion(Option<String>),
}

/// Turns the events for one frame into commands.
struct Planner<'a> {
    hands: &'a mut Hands,
    frame: &'a str,
    batches: Vec<Batch>,
}

impl Planner<'_> {
    fn act(&mut self, target: &str, of_pointer: bool, action: Value) {
        match self.batches.last_mut() {
            Some(Batch::Actions { frame, is_pointer, actions }) if frame == target && *is_pointer == of_pointer => {
                actions.push(action);
            }
            _ => self.batches.push(Batch::Actions {
                frame: target.to_owned(),
                is_pointer: of_pointer,
                actions: vec![action],
            }),
        }
    }

    fn add(&mut self, event: InputEvent) -> Reply<()> {
        match event {
            InputEvent::Mouse(event) => {
                if event.at != self.hands.pointer || matches!(event.change, MouseChange::Move) {
                    self.move_to(event.at);
                }
                let (kind, button) = match event.change {
                    MouseChange::Move => return Ok(()),
                    MouseChange::Press(button, _) => ("pointerDown", button),
                    MouseChange::Release(button, _) => ("pointerUp", button),
                };
                self.act(
                    self.frame,
                    true,
                    json!({"type": kind, "button": if button == Button::Right { 2 } else { 0 }}),
                );
            }
            InputEvent::Key { key, is_down, .. } if key.name.starts_with(|first| KEY_CODES.contains(&first)) => {
                self.batches.extend(is_down.then_some(Batch::Insertion(Some(key.name))));
            }
            InputEvent::Key { key, is_down, .. } => self.press(&key, is_down)?,
            InputEvent::Text(text) => self.batches.push(Batch::Insertion(Some(text))),
            InputEvent::LineBreak => self.batches.push(Batch::Insertion(None)),
            InputEvent::Touch(_) => return Err(Error::Refused("it has no touch screen".to_owned())),
        }
        Ok(())
    }

    fn move_to(&mut self, to: Point) {
        // Firefox drops a move to where the pointer is, although the page under it may be new.
        let detour = (to == self.hands.pointer).then_some(to.x + 0.01);
        for x in detour.into_iter().chain([to.x]) {
            self.act(self.frame, true, json!({"type": "pointerMove", "x": x, "y": to.y}));
        }
        self.hands.pointer = to;
    }

    fn press(&mut self, key: &Key, is_down: bool) -> Reply<()> {
        let code = written(key).ok_or_else(|| Error::Refused(format!("WebDriver has no {} key", key.name)))?;
        if is_down {
            self.press_here(code);
            return Ok(());
        }
        let released: Vec<_> = self.hands.keys_down.extract_if(.., |(other, _)| *other == code).collect();
        for (_, frame) in released {
            self.act(&frame, false, json!({"type": "keyUp", "value": code}));
        }
        Ok(())
    }

    fn press_here(&mut self, code: char) {
        self.hands.keys_down.push((code, self.frame.to_owned()));
        self.act(self.frame, false, json!({"type": "keyDown", "value": code}));
    }

    /// Presses the keys that are being held in other frames.
    fn bring_held_keys(&mut self) {
        for (code, _) in self.hands.keys_down.clone() {
            if !self.hands.keys_down.contains(&(code, self.frame.to_owned())) {
                self.press_here(code);
            }
        }
    }
}

impl Batch {
    fn into_command(self, channel: &str) -> (&'static str, Value) {
        match self {
            Self::Actions { frame, is_pointer, actions } => {
                let kind = if is_pointer { "pointer" } else { "key" };
                let source = json!({"type": kind, "id": kind, "actions": actions});
                ("input.performActions", json!({"context": frame, "actions": [source]}))
            }
            Self::Insertion(inserted) => {
                let call = json!({
                    "functionDeclaration": "(text) => yam.insertText(text)",
                    "arguments": [inserted.as_deref().map_or(json!({"type": "null"}), text)],
                    "target": {"context": channel, "sandbox": SANDBOX},
                    "awaitPromise": false,
                });
                ("script.callFunction", call)
            }
        }
    }
}

#[async_trait]
impl Input for UserContext {
    fn send(&self, channel: &str, events: Vec<InputEvent>) -> Pending<()> {
        let mut hands = self.hands.lock();
        let mut planner = Planner { hands: &mut hands, frame: channel, batches: Vec::new() };
        if !matches!(events.first(), Some(InputEvent::Key { is_down: false, .. })) {
            planner.bring_held_keys();
        }
        if let Err(error) = events.into_iter().try_for_each(|event| planner.add(event)) {
            return future::err(error).boxed();
        }
        let batches = planner.batches;
        let focusing = self.focus_tab_of(channel);
        let (connection, channel) = (self.browser.connection.clone(), channel.to_owned());
        async move {
            if let Some(focusing) = focusing {
                focusing.await?;
            }
            for batch in batches {
                let (method, parameters) = batch.into_command(&channel);
                if let Err(error) = connection.call(method, parameters).await {
                    // The page has left in the middle of the batch, and Firefox would keep the rest of it down.
                    drop(connection.call("input.releaseActions", json!({"context": channel})));
                    return Err(error);
                }
            }
            Ok(())
        }
        .boxed()
    }

    /// Only a frame in the tab's own process can be reached so. Sent to the frame itself, a point misses if the frame is
    /// scaled.
    fn points_through_tabs(&self) -> bool {
        self.browser.has_yams_preferences
    }

    /// The page script tells of every drag that starts.
    fn intercept_drags(&self, _channel: &str, _is_on: bool) -> Pending<()> {
        future::ok(()).boxed()
    }

    async fn drag(
        &self,
        _channel: &str,
        _phase: DragPhase,
        _at: Point,
        _dragged: &Dragged,
        _held: Modifiers,
    ) -> Reply<()> {
        Err(Error::Refused("it has no command for a drop".to_owned()))
    }
}
