//! Screenshots. Secrets are painted out of the picture, so that the page itself is never touched.

use yam_driver::{Extent, Fault, IGNORED_COLOUR, Picture, Probe, Reading, Ref, Result};
use yam_formats::run::FailureClass;

use super::painting::{MASK, Patch, Rect, numbered, outline, painted};
use crate::web::protocol::Point;
use crate::web::session::WebSession;
use crate::web::world::Frame;

/// The most of a page that one picture shows, in CSS pixels. A browser fails to draw much more.
const LARGEST_PAGE: f64 = 16_000.0;

/// What is painted onto a picture, besides the covers of secrets.
pub(crate) enum Paint<'a> {
    Nothing,
    Outline(Ref),
    Ignored(&'a [Ref]),
    Numbers(&'a [(Ref, u64)]),
}

#[derive(serde::Deserialize)]
pub(crate) struct View {
    /// How far the page is scrolled.
    x: f64,
    y: f64,
    /// The part of the viewport that is on the screen.
    pub shown: Rect,
}

impl WebSession {
    pub(crate) async fn still_screenshot(
        &self,
        of: Option<Ref>,
        ignored: &[Ref],
        secrets: &[String],
    ) -> Result<Picture> {
        if let Some(element) = of {
            // The images around it may load only once it is in view.
            self.eval::<()>("scrollIntoView", [element]).await?;
        }
        let frames = self.frames_of_the_tab();
        let picture = async {
            for frame in &frames {
                self.eval_now::<()>(frame, "holdStill", ()).await?;
            }
            self.screenshot(of.map_or(Extent::View, Extent::Element), Paint::Ignored(ignored), secrets).await
        };
        let picture = picture.await;
        for frame in &frames {
            let _ = self.eval_now::<()>(frame, "letGo", ()).await;
        }
        picture
    }

    pub(crate) fn frames_of_the_tab(&self) -> Vec<Frame> {
        self.world.look(|world| {
            world.frames_of(self.tab_id()).iter().filter_map(|id| world.frames.get(id).cloned()).collect()
        })
    }

    pub(crate) async fn screenshot(&self, of: Extent, paint: Paint<'_>, secrets: &[String]) -> Result<Picture> {
        let channel = self.tab_channel()?;
        if let Extent::Element(element) = of {
            self.eval::<()>("scrollIntoView", [element]).await?;
        }
        let main = self.world.look(|world| world.frames.get(self.tab_id()).cloned()).unwrap_or_default();
        let view: View = self.eval_now(&main, "viewport", ()).await?;
        let area = match of {
            Extent::View => None,
            Extent::Element(element) => Some(self.area_of(element).await?),
            Extent::WholePage => {
                let [width, height]: [f64; 2] = self.eval_now(&main, "pageSize", ()).await?;
                Some([-view.x, -view.y, width.min(LARGEST_PAGE), height.min(LARGEST_PAGE)])
            }
        };
        let painting = self.patches_for(paint).await?;
        let clip = area.map(|[x, y, width, height]| [x + view.x, y + view.y, width, height]);
        // The page may change meanwhile, so the places of secrets are read both before and after the picture is taken.
        let mut masks = self.secret_boxes(&main, secrets).await?;
        let [left, top, shown_width, shown_height] = view.shown;
        let is_beyond_the_view = area.is_some_and(|[x, y, width, height]| {
            x < left || y < top || x + width > left + shown_width + 1.0 || y + height > top + shown_height + 1.0
        });
        let bytes = self.protocol.screenshot(&channel, clip, is_beyond_the_view).await?;
        masks.extend(self.secret_boxes(&main, secrets).await?);
        let unreadable =
            || Fault::Failed(FailureClass::Infrastructure, "the browser's screenshot cannot be read".to_owned());
        let masks =
            masks.into_iter().map(|[x, y, width, height]| ([x - 2.0, y - 2.0, width + 4.0, height + 4.0], MASK));
        let patches: Vec<Patch> = masks.chain(painting).collect();
        let bytes = if patches.is_empty() {
            bytes
        } else {
            let shown = area.unwrap_or(view.shown);
            let painting = tokio::task::spawn_blocking(move || painted(&bytes, shown, &patches));
            painting.await.ok().flatten().ok_or_else(unreadable)?
        };
        Ok(Picture { bytes, extension: "png" })
    }

    async fn patches_for(&self, paint: Paint<'_>) -> Result<Vec<Patch>> {
        let mut patches = Vec::new();
        match paint {
            Paint::Nothing => {}
            Paint::Outline(element) => patches.extend(outline(self.area_of(element).await?)),
            Paint::Ignored(elements) => {
                for element in elements {
                    let [x, y, width, height] = self.area_of(*element).await?;
                    patches.push(([x - 1.0, y - 1.0, width + 3.0, height + 3.0], IGNORED_COLOUR));
                }
            }
            // In a frame, a box would have to be moved by the frame's own.
            Paint::Numbers(numbers) if numbers.is_empty() || !self.frames.is_empty() => {}
            Paint::Numbers(numbers) => {
                let elements: Vec<Ref> = numbers.iter().map(|(element, _)| *element).collect();
                let boxes: Vec<Option<Rect>> = self.eval("shownBoxes", [elements]).await?;
                let shown = boxes.into_iter().zip(numbers).filter_map(|(rect, (_, number))| Some((rect?, *number)));
                patches.extend(shown.flat_map(|(rect, number)| numbered(rect, number)));
            }
        }
        Ok(patches)
    }

    async fn area_of(&self, element: Ref) -> Result<Rect> {
        let [x, y, width, height] = self.eval::<Reading>("read", (element, Probe::default())).await?.rect;
        let centre = Point { x: x + width / 2.0, y: y + height / 2.0 };
        let centre = self.in_channel_of(&self.arrived(self.frame_id()).await?, centre, 0).await?.1;
        Ok([centre.x - width / 2.0, centre.y - height / 2.0, width, height])
    }

    async fn secret_boxes(&self, main: &Frame, secrets: &[String]) -> Result<Vec<Rect>> {
        if secrets.is_empty() {
            return Ok(Vec::new());
        }
        let mut in_a_frame = false;
        for frame in self.frames_of_the_tab().iter().filter(|frame| frame.document != main.document) {
            in_a_frame |= !self
                .eval_now::<Vec<Rect>>(frame, "secretBoxes", (secrets, false))
                .await
                .is_ok_and(|boxes| boxes.is_empty());
        }
        self.eval_now(main, "secretBoxes", (secrets, in_a_frame)).await
    }
}
