//! The mouse. The page script picks the point and checks the press as it lands; this side sends real input.

use chromiumoxide::cdp::browser_protocol::input::DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchMouseEventParams, DispatchMouseEventType, DragData,
    MouseButton, SetInterceptDragsParams,
};
use chromiumoxide::types::{Command, Method, MethodId};
use futures_util::future::join_all;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yam_driver::{Button, Fault, Ref, Result};
use yam_formats::run::FailureClass;

use crate::chromium::protocol::connection::Error;
use crate::chromium::protocol::world::Frame;
use crate::chromium::session::BrowserSession;

/// Drag libraries start after a few pixels, and look for their target on a later move.
const DRAG_THRESHOLD: f64 = 12.0;
const DRAG_MOVES: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Mouse {
    at: Point,
    held: Option<MouseButton>,
    /// The element that it was last held down on.
    pressed: Option<Ref>,
    /// The protocol session whose coordinates `at` is in.
    session: String,
}

/// The typed command leaves out an empty list of items, which the browser insists on.
#[derive(Serialize)]
struct DragEvent(Value);

impl DragEvent {
    fn of(params: &DispatchDragEventParams) -> Self {
        let mut event = json!(params);
        event["data"]["items"] = json!(params.data.items);
        Self(event)
    }
}

impl Method for DragEvent {
    fn identifier(&self) -> MethodId {
        DispatchDragEventParams::IDENTIFIER.into()
    }
}

impl Command for DragEvent {
    type Response = IgnoredAny;
}

impl Mouse {
    pub(crate) fn is_down(&self) -> bool {
        self.held.is_some()
    }
}

#[derive(Deserialize)]
struct Aim {
    point: Point,
    /// Where the element is, if pressing it takes the focus from a field.
    corner: Option<Point>,
    /// It cannot be pressed until pointing at it has brought it out.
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

impl BrowserSession {
    async fn aim(&mut self, element: Ref, is_press: bool) -> Result<Spot> {
        let token = if is_press { self.last_token } else { 0 };
        let frame = self.arrived(self.frame_id()).await?;
        let request = |centre: bool| (element, json!({"enabled": is_press, "centre": centre}), token);
        let mut aim: Aim = self.call("aim", request(false)).await?;
        let mut through_frames = self.in_session_of(&frame, aim.point, token).await;
        // A frame that is covered or out of view may come clear when the element is scrolled to the centre.
        if let Err(Fault::NotYet(_)) = through_frames {
            aim = self.call("aim", request(true)).await?;
            through_frames = self.in_session_of(&frame, aim.point, token).await;
        }
        let (point, in_tab) = through_frames?;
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

    pub(crate) async fn send_drag(&self, kind: DispatchDragEventType, at: Point, data: &DragData) -> Result<()> {
        let modifiers = Some(self.modifiers);
        let event = DispatchDragEventParams { r#type: kind, x: at.x, y: at.y, data: data.clone(), modifiers };
        self.connection.ask(&self.tab_session()?, DragEvent::of(&event)).await?;
        Ok(())
    }

    /// A point of the current frame in the coordinates of its own session, and then of the tab. Input sent to a
    /// cross-site frame through the tab can be lost, so it goes to the frame's own session.
    pub(crate) async fn in_session_of(&self, frame: &Frame, point: Point, token: u64) -> Result<(Point, Point)> {
        let (mut local, mut outer, mut is_same_session) = (point, point, true);
        for depth in (0..self.frames.len()).rev() {
            let parent = self.arrived(self.parent_of_entered(depth)).await?;
            outer = self.eval_now(&parent, "through", (self.frames[depth].element, outer, token)).await?;
            is_same_session &= parent.session == frame.session;
            if is_same_session {
                local = outer;
            }
        }
        Ok((local, outer))
    }

    fn send_mouse(
        &mut self,
        kind: DispatchMouseEventType,
        button: Option<MouseButton>,
        count: u8,
    ) -> impl Future<Output = std::result::Result<IgnoredAny, Error>> + use<> {
        match kind {
            MousePressed => self.mouse.held.clone_from(&button),
            MouseReleased => self.mouse.held = None,
            _ => {}
        }
        let buttons = self.mouse.held.as_ref().map_or(0, |held| if *held == MouseButton::Right { 2 } else { 1 });
        let event = DispatchMouseEventParams {
            button: button.or(self.mouse.held.clone()),
            buttons: Some(buttons),
            click_count: Some(count.into()),
            modifiers: Some(self.modifiers),
            force: Some(if buttons == 0 { 0.0 } else { 0.5 }),
            ..DispatchMouseEventParams::new(kind, self.mouse.at.x, self.mouse.at.y)
        };
        self.connection.ask_for(&self.mouse.session, event)
    }

    fn send_move(
        &mut self,
        frame: &Frame,
        to: Point,
    ) -> impl Future<Output = std::result::Result<IgnoredAny, Error>> + use<> {
        (self.mouse.at, self.mouse.session) = (to, frame.session.clone());
        self.send_mouse(MouseMoved, None, 0)
    }

    pub(crate) async fn click(&mut self, element: Ref, button: Button, count: u8) -> Result<()> {
        let button = Some(if button == Button::Right { MouseButton::Right } else { MouseButton::Left });
        let spot = self.aim(element, true).await?;
        // A move that is awaited alone waits for the next frame. The press that follows it flushes it at once.
        drop(self.send_move(&spot.frame, spot.point));
        let mut sent = vec![self.send_mouse(MousePressed, button.clone(), 1)];
        if let Some(before) = spot.corner {
            join_all(sent.drain(..)).await;
            if let Ok(after) = self.eval_now::<Point>(&spot.frame, "corner", [element]).await {
                self.mouse.at = Point { x: spot.point.x + after.x - before.x, y: spot.point.y + after.y - before.y };
            }
        }
        sent.push(self.send_mouse(MouseReleased, button.clone(), 1));
        for nth in 2..=count {
            sent.extend([MousePressed, MouseReleased].map(|kind| self.send_mouse(kind, button.clone(), nth)));
        }
        let acknowledged = join_all(sent).await.into_iter().collect::<std::result::Result<Vec<_>, _>>();
        self.delivery(&spot.frame, acknowledged.err()).await
    }

    pub(crate) async fn hover(&mut self, element: Ref) -> Result<()> {
        let spot = self.aim(element, false).await?;
        self.send_move(&spot.frame, spot.point).await?;
        // Arriving may have made the page redraw it somewhere else. Hovering twice does no harm.
        self.eval_now::<Point>(&spot.frame, "corner", [element]).await.map(drop)
    }

    pub(crate) async fn hold(&mut self, element: Ref) -> Result<()> {
        let spot = self.aim(element, true).await?;
        drop(self.send_move(&spot.frame, spot.point));
        let error = self.send_mouse(MousePressed, Some(MouseButton::Left), 1).await.err();
        let delivered = self.delivery(&spot.frame, error).await;
        self.mouse.pressed = Some(element);
        if delivered.is_err() {
            let _ = self.send_mouse(MouseReleased, Some(MouseButton::Left), 1).await;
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
        let session = self.tab_session()?;
        self.world.change(|world| world.drag = None);
        self.connection.ask(&session, SetInterceptDragsParams::new(true)).await?;
        let dropped = self.carry_and_drop(over).await;
        self.connection.tell(&session, SetInterceptDragsParams::new(false));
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
                (end, in_tab) = self.in_session_of(&frame, point, 0).await?;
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
            return Ok(self.send_mouse(MouseReleased, Some(MouseButton::Left), 1).await.map(drop)?);
        };
        self.mouse.held = None;
        for kind in [DispatchDragEventType::DragEnter, DispatchDragEventType::DragOver, DispatchDragEventType::Drop] {
            self.send_drag(kind, in_tab, &data).await?;
        }
        Ok(())
    }

    pub(crate) async fn drag(&mut self, source: Ref, destination: Ref) -> Result<()> {
        self.aim(destination, false).await.map_err(|fault| match fault {
            Fault::NotYet(why) => Fault::NotYet(format!("bound for a place that is {why}")),
            other => other,
        })?;
        self.hold(source).await?;
        match self.release(Some(destination)).await {
            Err(Fault::NotYet(_) | Fault::Stale) => {
                let _ = self.release(None).await;
                Err(Fault::Failed(FailureClass::Unknown, "the place to drop on went away during the drag".to_owned()))
            }
            dropped => dropped,
        }
    }
}
