//! Compares a picture with its baseline.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};
use yam_driver::IGNORED_COLOUR;

/// The largest distance between two colours in the space that dify compares them in.
const FARTHEST_COLOURS: f32 = 35215.0;
/// Colours that are closer than this share of that distance count as the same.
const TOLERANCE: f32 = 0.05;
/// An edge that is smoothed otherwise differs by less than this. The tail of a small comma differs by more.
const TOLERANCE_AT_EDGES: f32 = 0.2;
/// How strongly what has not changed shows in the picture of the difference.
const FAINT: f32 = 0.15;

pub(crate) enum Comparison {
    Same,
    /// With the baseline's width and height, and then the picture's.
    OtherSize([(u32, u32); 2]),
    /// `marked` shows the pixels in red.
    Differs {
        pixels: usize,
        marked: RgbaImage,
    },
}

fn decoded(png: &[u8]) -> Result<RgbaImage, String> {
    image::load_from_memory_with_format(png, ImageFormat::Png)
        .map(|it| it.into_rgba8())
        .map_err(|error| error.to_string())
}

pub(crate) fn encoded(picture: &RgbaImage) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    let _ = picture.write_to(&mut png, ImageFormat::Png);
    png.into_inner()
}

/// With `ignores_parts`, a pixel is left out if either picture has painted it over, since the element may have moved.
pub(crate) fn compare(baseline: &[u8], picture: &[u8], ignores_parts: bool) -> Result<Comparison, String> {
    if baseline == picture {
        return Ok(Comparison::Same);
    }
    let mut baseline = decoded(baseline)?;
    let mut picture = decoded(picture)?;
    if baseline.dimensions() != picture.dimensions() {
        return Ok(Comparison::OtherSize([baseline.dimensions(), picture.dimensions()]));
    }
    if ignores_parts {
        for (one, other) in baseline.pixels_mut().zip(picture.pixels_mut()) {
            if one.0 == IGNORED_COLOUR || other.0 == IGNORED_COLOUR {
                (*one, *other) = (Rgba(IGNORED_COLOUR), Rgba(IGNORED_COLOUR));
            }
        }
    }
    if baseline == picture {
        return Ok(Comparison::Same);
    }
    let differences = |tolerance: f32, spares_edges| {
        let threshold = FARTHEST_COLOURS * tolerance * tolerance;
        dify::diff::get_results(baseline.clone(), picture.clone(), threshold, spares_edges, Some(FAINT), &None, &None)
            .filter(|(pixels, _)| *pixels > 0)
    };
    Ok(match differences(TOLERANCE, true).or_else(|| differences(TOLERANCE_AT_EDGES, false)) {
        Some((pixels, marked)) => Comparison::Differs { pixels: pixels as usize, marked },
        None => Comparison::Same,
    })
}
