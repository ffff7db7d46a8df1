//! Screenshots. Secrets are painted out of the picture, so that the page itself is never touched.

use std::io::Cursor;

use yam_driver::{Fault, IGNORED_COLOUR, Picture, Probe, Reading, Ref, Result};
use yam_formats::run::FailureClass;

use crate::web::protocol::Point;
use crate::web::session::WebSession;
use crate::web::world::Frame;

const MASK: [u8; 4] = [0x30, 0x30, 0x38, 0xff];

const OUTLINE: [u8; 4] = [0xe8, 0x1e, 0x8c, 0xff];

type Rect = [f64; 4];
type Patch = (Rect, [u8; 4]);

pub(crate) enum Framing {
    View,
    Only(Ref),
    /// The view, with the element outlined.
    Marking(Ref),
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
        framing: Framing,
        ignored: &[Ref],
        secrets: &[String],
    ) -> Result<Picture> {
        if let Framing::Only(element) = framing {
            // The images around it may load only once it is in view.
            self.eval::<()>("scrollIntoView", [element]).await?;
        }
        let frames = self.frames_of_the_tab();
        let picture = async {
            for frame in &frames {
                self.eval_now::<()>(frame, "holdStill", ()).await?;
            }
            self.screenshot(framing, ignored, secrets).await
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

    pub(crate) async fn screenshot(&self, framing: Framing, ignored: &[Ref], secrets: &[String]) -> Result<Picture> {
        let channel = self.tab_channel()?;
        let (area, marked) = match framing {
            Framing::View => (None, None),
            Framing::Only(element) => (Some(self.scrolled_area_of(element, "scrollIntoView").await?), None),
            Framing::Marking(element) => (None, Some(self.scrolled_area_of(element, "reveal").await?)),
        };
        let main = self.world.look(|world| world.frames.get(self.tab_id()).cloned()).unwrap_or_default();
        let view: View = self.eval_now(&main, "viewport", ()).await?;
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
        let mut patches: Vec<Patch> = masks.chain(marked.into_iter().flat_map(outline)).collect();
        for element in ignored {
            let [x, y, width, height] = self.area_of(*element).await?;
            patches.push(([x - 1.0, y - 1.0, width + 3.0, height + 3.0], IGNORED_COLOUR));
        }
        let bytes = if patches.is_empty() {
            bytes
        } else {
            let shown = area.unwrap_or(view.shown);
            let painting = tokio::task::spawn_blocking(move || painted(&bytes, shown, &patches));
            painting.await.ok().flatten().ok_or_else(unreadable)?
        };
        Ok(Picture { bytes, extension: "png" })
    }

    /// Where the element is in the tab, once the page script has scrolled to it in that way.
    async fn scrolled_area_of(&self, element: Ref, scrolling: &'static str) -> Result<Rect> {
        self.eval::<serde_json::Value>(scrolling, [element]).await?;
        self.area_of(element).await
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

fn outline([x, y, width, height]: Rect) -> [Patch; 4] {
    const GAP: f64 = 6.0;
    const LINE: f64 = 3.0;
    let x = x - GAP;
    let y = y - GAP;
    let width = width + 2.0 * GAP;
    let height = height + 2.0 * GAP;
    [
        [x, y, width, LINE],
        [x, y + height - LINE, width, LINE],
        [x, y, LINE, height],
        [x + width - LINE, y, LINE, height],
    ]
    .map(|side| (side, OUTLINE))
}

/// Paints the patches onto the picture. `shown` is the part of the viewport that the picture covers.
fn painted(picture: &[u8], shown: Rect, patches: &[Patch]) -> Option<Vec<u8>> {
    let mut reader = png::Decoder::new(Cursor::new(picture)).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let image = reader.next_frame(&mut pixels).ok()?;
    let scale = f64::from(image.width) / shown[2];
    let covered = |start: f64, length: f64, origin: f64, limit: u32| {
        let pixel = |at: f64| (((at - origin) * scale) as usize).min(limit as usize);
        pixel(start)..pixel(start + length)
    };
    let channels = image.color_type.samples();
    for ([x, y, width, height], colour) in patches {
        for row in covered(*y, *height, shown[1], image.height) {
            for column in covered(*x, *width, shown[0], image.width) {
                pixels[row * image.line_size + column * channels..][..channels].copy_from_slice(&colour[..channels]);
            }
        }
    }
    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, image.width, image.height);
    encoder.set_color(image.color_type);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(encoded)
}
