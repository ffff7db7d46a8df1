//! The mouse. The page script picks the point and checks the press as it lands; this side sends real input.

use serde::Deserialize;
use serde_json::{Value, json};
use yam_driver::{Button, Click, Fault, Feature, Offset, Ref, Result};
use yam_formats::run::FailureClass;

use super::keyboard::combination;
use crate::web::observe::picture::View;
use crate::web::protocol::{DragPhase, Dragged, InputEvent, MouseChange, MouseEvent, Pending, Point};
use crate::web::session::{Mouse, WebSession};
use crate::web::world::Frame;

/// How far a drag first moves, in pixels. Drag libraries start after a few, and look for their target on a later move.
const DRAG_THRESHOLD: f64 = 12.0;
const DRAG_MOVES: u32 = 4;

#[derive(Deserialize)]
struct Aim {
    point: Point,
    /// Where the element is, if pressing it takes the focus from a field.
    corner: Option<Point>,
    /// The element cannot be pressed until hovering over it has made it visible.
    #[serde(default, rename = "isTransparent")]
    is_transparent: bool,
}

/// Where input must go to reach an element.
struct Spot {
    frame: Frame,
    point: Point,
    in_tab: Point,
    corner: Option<Point>,
}

impl WebSession {
    async fn aim(&mut self, element: Ref, is_press: bool) -> Result<Spot> {
        self.aim_at(element, is_press, None).await
    }

    /// `offset` is from the element's top left corner. Without one, any free point of the element will do.
    async fn aim_at(&mut self, element: Ref, is_press: bool, offset: Option<Offset>) -> Result<Spot> {
        let token = if is_press { self.last_token } else { 0 };
        let frame = self.arrived(self.frame_id()).await?;
        let request = |centre: bool| (element, json!({"enabled": is_press, "centre": centre, "offset": offset}), token);
        let mut aim: Aim = self.eval("aim", request(false)).await?;
        let mut through_frames = self.in_channel_of(&frame, aim.point, token).await;
        // A frame that is covered or out of view may come clear when the element is scrolled to the centre.
        if let Err(Fault::NotYet(_)) = through_frames {
            aim = self.eval("aim", request(true)).await?;
            through_frames = self.in_channel_of(&frame, aim.point, token).await;
        }
        let (point, in_tab) = self.on_the_screen(&frame, through_frames?).await?;
        if self.is_navigating() {
            return Err(Fault::Stale);
        }
        if aim.is_transparent {
            self.send_move(&frame, point).await?;
            return Err(Fault::NotYet("not visible: it stays transparent under the pointer".to_owned()));
        }
        Ok(Spot { frame, point, in_tab, corner: aim.corner })
    }

    /// The element's frame, and a point of the tab that is on the element.
    pub(crate) async fn point_in_tab(&mut self, element: Ref) -> Result<(Frame, Point)> {
        let spot = self.aim(element, false).await?;
        Ok((spot.frame, spot.in_tab))
    }

    pub(crate) async fn send_drag(&self, phase: DragPhase, at: Point, dragged: &Dragged<'_>) -> Result<()> {
        Ok(self.protocol.drag(&self.tab_channel()?, phase, at, dragged, self.modifiers).await?)
    }

    /// A point of the current frame in the coordinates of its own channel, and then of the tab. Input sent to a
    /// cross-site frame through the tab can be lost, so it goes to the frame's own channel.
    pub(crate) async fn in_channel_of(&self, frame: &Frame, point: Point, token: u64) -> Result<(Point, Point)> {
        let mut local = point;
        let mut outer = point;
        let mut is_same_channel = true;
        for depth in (0..self.frames.len()).rev() {
            let parent = self.arrived(self.parent_of_entered(depth)).await?;
            outer = self.eval_now(&parent, "through", (self.frames[depth].element, outer, token)).await?;
            is_same_channel &= parent.channel == frame.channel || self.protocol.points_through_tabs();
            if is_same_channel {
                local = outer;
            }
        }
        Ok((local, outer))
    }

    /// Moves such a pair of points to where input must go. A phone's screen may show only a part of the viewport.
    async fn on_the_screen(&self, frame: &Frame, (local, in_tab): (Point, Point)) -> Result<(Point, Point)> {
        if !self.world.settings().emulation.has_touch() {
            return Ok((local, in_tab));
        }
        let main = self.arrived(self.tab_id()).await?;
        let View { shown: [left, top, ..], .. } = self.eval_now(&main, "viewport", ()).await?;
        let in_tab = Point { x: in_tab.x - left, y: in_tab.y - top };
        Ok((if frame.channel == main.channel { in_tab } else { local }, in_tab))
    }

    /// Sends the changes, all at the mouse's current position.
    fn send_mouse(&mut self, changes: &[MouseChange]) -> Pending<()> {
        let mut events = Vec::new();
        for change in changes {
            match change {
                MouseChange::Press(button, _) => self.mouse.held = Some(*button),
                MouseChange::Release(..) => self.mouse.held = None,
                MouseChange::Move => {}
            }
            let Mouse { at, held, .. } = self.mouse;
            events.push(InputEvent::Mouse(MouseEvent { change: *change, at, held, modifiers: self.modifiers }));
        }
        self.protocol.send(&self.mouse.channel, events)
    }

    fn place_mouse(&mut self, frame: &Frame, at: Point) {
        self.mouse.at = at;
        self.mouse.channel = match self.protocol.points_through_tabs() {
            true => self.tab_channel().unwrap_or_default(),
            false => frame.channel.clone(),
        };
    }

    /// Moves the mouse. A move sent alone waits for the next frame, so a click sends its move together with its press
    /// instead.
    fn send_move(&mut self, frame: &Frame, to: Point) -> Pending<()> {
        self.place_mouse(frame, to);
        self.send_mouse(&[MouseChange::Move])
    }

    pub(crate) async fn click(&mut self, click: &Click) -> Result<()> {
        let Click { target: element, button, count, at, .. } = *click;
        let keys = click.keys.as_deref().map(combination).transpose()?.unwrap_or_default();
        if !keys.is_empty() {
            // The keys go down only once the element is ready, and the page may draw it anew when they do.
            let frame = self.aim_at(element, false, at).await?.frame;
            self.send_keys(&frame.channel, &keys, true).await?;
        }
        let clicked = match self.aim_at(element, true, at).await {
            Ok(spot) => self.click_spot(element, spot, button, count).await,
            Err(fault) => Err(fault),
        };
        if !keys.is_empty() {
            // The click may have closed the tab.
            let _ = self.send_keys(&self.tab_channel().unwrap_or_default(), &keys, false).await;
        }
        clicked
    }

    async fn click_spot(&mut self, element: Ref, spot: Spot, button: Button, count: u8) -> Result<()> {
        self.place_mouse(&spot.frame, spot.point);
        let mut changes = vec![MouseChange::Move, MouseChange::Press(button, 1)];
        // A field that loses the focus may show a message, which moves the element from under the mouse.
        if let Some(before) = spot.corner {
            let _ = self.send_mouse(&std::mem::take(&mut changes)).await;
            if let Ok(after) = self.eval_now::<Point>(&spot.frame, "corner", [element]).await {
                self.mouse.at = Point { x: spot.point.x + after.x - before.x, y: spot.point.y + after.y - before.y };
            }
        }
        changes.push(MouseChange::Release(button, 1));
        for nth in 2..=count {
            changes.extend([MouseChange::Press(button, nth), MouseChange::Release(button, nth)]);
        }
        let error = self.send_mouse(&changes).await.err();
        self.delivery(&spot.frame, error).await
    }

    pub(crate) async fn tap(&mut self, element: Ref) -> Result<()> {
        let spot = self.aim(element, true).await?;
        let touch = vec![InputEvent::Touch(Some(spot.point)), InputEvent::Touch(None)];
        let error = self.protocol.send(&spot.frame.channel, touch).await.err();
        self.delivery(&spot.frame, error).await?;
        // The browser makes a click of the touch a moment after the page has had that.
        self.ask_after_input::<()>(&spot.frame, "nextFrame", Value::Null).await;
        Ok(())
    }

    pub(crate) async fn hover(&mut self, element: Ref, at: Option<Offset>) -> Result<()> {
        let spot = self.aim_at(element, false, at).await?;
        self.send_move(&spot.frame, spot.point).await?;
        // Hovering may have made the page redraw the element elsewhere. Hovering twice does no harm.
        self.eval_now::<Point>(&spot.frame, "corner", [element]).await.map(drop)
    }

    pub(crate) async fn hold(&mut self, element: Ref, at: Option<Offset>) -> Result<()> {
        let spot = self.aim_at(element, true, at).await?;
        self.place_mouse(&spot.frame, spot.point);
        let error = self.send_mouse(&[MouseChange::Move, MouseChange::Press(Button::Left, 1)]).await.err();
        let delivered = self.delivery(&spot.frame, error).await;
        self.mouse.pressed = Some(element);
        if delivered.is_err() {
            let _ = self.send_mouse(&[MouseChange::Release(Button::Left, 1)]).await;
        }
        delivered
    }

    pub(crate) async fn release(&mut self, over: Option<Ref>) -> Result<()> {
        if self.mouse.held.is_none() {
            return Err(Fault::Failed(
                FailureClass::Data,
                "the mouse button is not down; `Press and hold` comes first".to_owned(),
            ));
        }
        let channel = self.tab_channel()?;
        self.world.change(|world| world.drag = None);
        self.protocol.intercept_drags(&channel, true).await?;
        let dropped = self.carry_and_drop(over).await;
        drop(self.protocol.intercept_drags(&channel, false));
        dropped
    }

    /// Moves the held button to the element and lets go. If the page starts an HTML drag on the way, the browser
    /// hands that over, and it is finished with drag events instead.
    async fn carry_and_drop(&mut self, over: Option<Ref>) -> Result<()> {
        let frame = self.arrived(self.frame_id()).await?;
        let mut in_tab = self.mouse.at;
        if let Some(element) = over {
            let start = self.mouse.at;
            if self.mouse.pressed != over {
                self.send_move(&frame, Point { x: start.x + DRAG_THRESHOLD, y: start.y }).await?;
                let point = self.eval_now(&frame, "dropPoint", [element]).await?;
                let end;
                (end, in_tab) = self.on_the_screen(&frame, self.in_channel_of(&frame, point, 0).await?).await?;
                for step in (1..=DRAG_MOVES).chain([DRAG_MOVES]) {
                    self.eval_now::<()>(&frame, "nextTask", ()).await?;
                    if self.world.look(|world| world.drag.is_some()) {
                        break;
                    }
                    let share = f64::from(step) / f64::from(DRAG_MOVES);
                    self.send_move(
                        &frame,
                        Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share },
                    )
                    .await?;
                }
            }
        }
        let Some(data) = self.world.change(|world| world.drag.take()) else {
            return Ok(self.send_mouse(&[MouseChange::Release(Button::Left, 1)]).await?);
        };
        self.protocol.capabilities().require(Feature::HtmlDrags)?;
        self.mouse.held = None;
        for phase in [DragPhase::Enter, DragPhase::Over, DragPhase::Drop] {
            self.send_drag(phase, in_tab, &Dragged::FromThePage(&data)).await?;
        }
        Ok(())
    }

    /// The path may leave the element, as a handle's does.
    pub(crate) async fn drag_along(&mut self, element: Ref, path: &[Offset]) -> Result<()> {
        let Some(first) = path.first() else { return Ok(()) };
        let frame = self.arrived(self.frame_id()).await?;
        self.hold(element, Some(*first)).await?;
        let corner = Point { x: self.mouse.at.x - first[0], y: self.mouse.at.y - first[1] };
        for (from, to) in path.iter().zip(&path[1..]) {
            for step in 1..=DRAG_MOVES {
                let share = f64::from(step) / f64::from(DRAG_MOVES);
                let [x, y] = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
                self.send_move(&frame, Point { x: corner.x + x, y: corner.y + y }).await?;
            }
        }
        Ok(self.send_mouse(&[MouseChange::Release(Button::Left, 1)]).await?)
    }

    pub(crate) async fn drag(&mut self, source: Ref, destination: Ref) -> Result<()> {
        self.aim(destination, false).await.map_err(|fault| match fault {
            Fault::NotYet(why) => Fault::NotYet(format!("bound for a place that is {why}")),
            other => other,
        })?;
        self.hold(source, None).await?;
        match self.release(Some(destination)).await {
            Err(Fault::NotYet(_) | Fault::Stale) => {
                let _ = self.release(None).await;
                Err(Fault::Failed(FailureClass::Unknown, "the place to drop on went away during the drag".to_owned()))
            }
            dropped => dropped,
        }
    }
}
