//! The mouse, the keyboard and drags, as the protocol's trusted events.

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchKeyEventParams, DispatchKeyEventType,
    DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams, MouseButton, SetInterceptDragsParams,
};
use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::json;
use yam_driver::Button;

use super::BrowserContext;
use crate::connect::connection::RawCommand;
use crate::web::keys::{Key, Modifiers};
use crate::web::protocol::{DragPhase, Dragged, Input, InputEvent, MouseChange, MouseEvent, Pending, Point, Reply};

/// The protocol's bit for a drag that copies.
const COPY: i64 = 1;

#[async_trait]
impl Input for BrowserContext {
    fn send(&self, channel: &str, events: Vec<InputEvent>) -> Pending<()> {
        let connection = &self.connection;
        let mut replies = Vec::new();
        for event in events {
            match event {
                InputEvent::Mouse(event) => replies.push(connection.order(channel, mouse_event(&event))),
                InputEvent::Key { key, is_down, held } => {
                    replies.push(connection.order(channel, key_event(&key, is_down, held)));
                }
                InputEvent::Touch(at) => {
                    let kind = if at.is_some() { "touchStart" } else { "touchEnd" };
                    // The typed command omits an empty list of points, which the browser requires.
                    let touch = json!({"type": kind, "touchPoints": at.as_slice()});
                    replies.push(connection.order(channel, RawCommand("Input.dispatchTouchEvent", touch)));
                }
                InputEvent::Text(text) => replies.push(connection.order(channel, InsertTextParams::new(text))),
                InputEvent::LineBreak => {
                    let mut down = DispatchKeyEventParams::new(DispatchKeyEventType::RawKeyDown);
                    down.commands = Some(vec!["insertLineBreak".to_owned()]);
                    replies.push(connection.order(channel, down));
                    replies.push(connection.order(channel, DispatchKeyEventParams::new(DispatchKeyEventType::KeyUp)));
                }
            }
        }
        join_all(replies).map(|replies| replies.into_iter().collect()).boxed()
    }

    fn intercept_drags(&self, channel: &str, is_on: bool) -> Pending<()> {
        self.connection.order(channel, SetInterceptDragsParams::new(is_on))
    }

    async fn drag(&self, channel: &str, phase: DragPhase, at: Point, dragged: &Dragged, held: Modifiers) -> Reply<()> {
        let kind = match phase {
            DragPhase::Enter => DispatchDragEventType::DragEnter,
            DragPhase::Over => DispatchDragEventType::DragOver,
            DragPhase::Drop => DispatchDragEventType::Drop,
            DragPhase::Cancel => DispatchDragEventType::DragCancel,
        };
        let data = match dragged {
            Dragged::FromThePage(data) => (*data).clone(),
            Dragged::Files(paths) => json!({"items": [], "files": paths, "dragOperationsMask": COPY}),
        };
        let event = json!({"type": kind, "x": at.x, "y": at.y, "data": data, "modifiers": bits(held)});
        // The typed command omits an empty list of items, which the browser requires.
        self.connection.order(channel, RawCommand(DispatchDragEventParams::IDENTIFIER, event)).await
    }
}

/// The modifiers as the protocol's bits. [`Modifiers`] uses the same values.
fn bits(modifiers: Modifiers) -> i64 {
    modifiers.bits().into()
}

fn mouse_event(event: &MouseEvent) -> DispatchMouseEventParams {
    let (kind, button, count) = match event.change {
        MouseChange::Move => (DispatchMouseEventType::MouseMoved, event.held, 0),
        MouseChange::Press(button, count) => (DispatchMouseEventType::MousePressed, Some(button), count),
        MouseChange::Release(button, count) => (DispatchMouseEventType::MouseReleased, Some(button), count),
    };
    DispatchMouseEventParams {
        button: button.map(|button| if button == Button::Right { MouseButton::Right } else { MouseButton::Left }),
        buttons: Some(match event.held {
            None => 0,
            Some(Button::Left) => 1,
            Some(Button::Right) => 2,
        }),
        click_count: Some(count.into()),
        modifiers: Some(bits(event.modifiers)),
        force: Some(if event.held.is_some() { 0.5 } else { 0.0 }),
        ..DispatchMouseEventParams::new(kind, event.at.x, event.at.y)
    }
}

fn key_event(key: &Key, is_down: bool, held: Modifiers) -> DispatchKeyEventParams {
    let is_shortcut = !(held - Modifiers::SHIFT).is_empty();
    let text = if is_down && !is_shortcut { key.text.clone() } else { None };
    let kind = match (is_down, &text) {
        (false, _) => DispatchKeyEventType::KeyUp,
        (true, Some(_)) => DispatchKeyEventType::KeyDown,
        (true, None) => DispatchKeyEventType::RawKeyDown,
    };
    let command = if is_down && cfg!(target_os = "macos") { mac_command(key, held) } else { None };
    DispatchKeyEventParams {
        modifiers: Some(bits(if key.needs_shift() { held | Modifiers::SHIFT } else { held })),
        key: Some(key.name.clone()),
        code: Some(key.code.to_owned()),
        windows_virtual_key_code: Some(key.number),
        location: (!key.modifier().is_empty()).then_some(1),
        text,
        commands: command.map(|command| vec![command]),
        ..DispatchKeyEventParams::new(kind)
    }
}

/// On macOS the system, not the browser, turns these keys into editing, so the event has to name the command.
fn mac_command(key: &Key, held: Modifiers) -> Option<String> {
    const META: Modifiers = Modifiers::META;
    const ALT: Modifiers = Modifiers::ALT;
    let is_shifted = held.contains(Modifiers::SHIFT);
    let command = match (held - Modifiers::SHIFT, key.code) {
        (META, "KeyA") if !is_shifted => "selectAll",
        (META, "KeyC") if !is_shifted => "copy",
        (META, "KeyX") if !is_shifted => "cut",
        (META, "KeyV") if !is_shifted => "paste",
        (META, "KeyZ") if !is_shifted => "undo",
        (META, "KeyZ") => "redo",
        (META, "Backspace") => "deleteToBeginningOfLine",
        (META, "ArrowLeft") => "moveToLeftEndOfLine",
        (META, "ArrowRight") => "moveToRightEndOfLine",
        (META, "ArrowUp") => "moveToBeginningOfDocument",
        (META, "ArrowDown") => "moveToEndOfDocument",
        (ALT, "Backspace") => "deleteWordBackward",
        (ALT, "Delete") => "deleteWordForward",
        (ALT, "ArrowLeft") => "moveWordLeft",
        (ALT, "ArrowRight") => "moveWordRight",
        _ => return None,
    };
    let selects = is_shifted && command.starts_with("move");
    Some(if selects { format!("{command}AndModifySelection") } else { command.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editing_keys_name_their_command_for_macos() {
        for (written, command) in [
            ("Meta+A", Some("selectAll")),
            ("Cmd+v", Some("paste")),
            ("Meta+Z", Some("undo")),
            ("Shift+Meta+Z", Some("redo")),
            ("Meta+Shift+Left", Some("moveToLeftEndOfLineAndModifySelection")),
            ("Option+Shift+Backspace", Some("deleteWordBackward")),
            ("Meta+Shift+A", None),
            ("Meta+Alt+C", None),
            ("a", None),
        ] {
            let keys = Key::combination(written).unwrap();
            let held = keys.iter().map(Key::modifier).collect();
            assert_eq!(mac_command(keys.last().unwrap(), held).as_deref(), command, "{written}");
        }
    }
}
