//! Screenshots for a caller.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{ImageFormat, ImageReader};
use serde_json::json;
use tokio::time::timeout;
use yam_driver::{Extent, Ref};
use yam_formats::disk::{self, Keep};

use super::Live;
use crate::answer::{Answer, Attachment, Refusal, new_id};
use crate::commands::Screenshot;
use crate::view::{MOST_ITEMS_READ, Narrowing};

/// Models take no picture with a longer side, in pixels, or of more bytes.
const LONGEST_SIDE: u32 = 8000;
const MOST_BYTES: usize = 5 << 20;

impl Live {
    pub(super) async fn screenshot(&mut self, asked: &Screenshot, attachment: &mut Option<Attachment>) -> Answer {
        let known = asked.element.as_ref().map(|name| self.refs.find(name)).transpose()?;
        let extent = match &known {
            Some(_) if asked.full_page => return Err(Refusal::invalid("give `ref` or `fullPage`, and not both")),
            Some(known) => Extent::Element(known.element.handle),
            None if asked.full_page => Extent::WholePage,
            None => Extent::View,
        };
        let numbers = if asked.refs { self.numbers_of_controls().await? } else { Vec::new() };
        self.enter_frames(known.as_ref().map_or(&[], |known| &known.frames), None).await?;
        let secrets = self.session.secrets().spelled_out();
        let limit = self.session.step_limit();
        let taken = timeout(limit, self.session.screen()?.picture_with_numbers(extent, &numbers, &secrets)).await;
        let picture = taken.map_err(|_| Refusal::unanswered())??;
        let path = self.folder.join("screenshots").join(format!("{}.{}", new_id("shot"), picture.extension));
        disk::replace(&path, &picture.bytes, Keep::Private)?;
        *attachment = Some(match picture.extension {
            "txt" => Attachment::Text(String::from_utf8_lossy(&picture.bytes).into_owned()),
            _ => match small_enough(picture.bytes) {
                Some(bytes) => Attachment::Png(BASE64_STANDARD.encode(bytes)),
                None => Attachment::Text("The picture is too large to send; it is at `path`.".to_owned()),
            },
        });
        Ok(json!({"path": path.to_string_lossy()}))
    }

    /// What can be pressed or filled in on the page itself, with the number of each one's ref.
    async fn numbers_of_controls(&mut self) -> Answer<Vec<(Ref, u64)>> {
        let view = self.view(Some(MOST_ITEMS_READ)).await?;
        let (rows, _) = view.rows(None, Narrowing::All, true, self.session.secrets());
        let on_the_page = rows.iter().filter(|row| row.document.frames.is_empty());
        Ok(on_the_page.filter_map(|row| row.node().handle.zip(self.refs.number_of(row))).collect())
    }
}

/// The PNG, scaled down if a side of it is too long.
fn small_enough(mut png: Vec<u8>) -> Option<Vec<u8>> {
    let (width, height) = ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions().ok()?;
    if width.max(height) > LONGEST_SIDE {
        let smaller = image::load_from_memory(&std::mem::take(&mut png)).ok()?.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
        smaller.write_to(Cursor::new(&mut png), ImageFormat::Png).ok()?;
    }
    (png.len() <= MOST_BYTES).then_some(png)
}
