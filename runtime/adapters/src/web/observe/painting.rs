//! Paints rectangles onto a screenshot: covers, outlines and numbers.

use std::io::Cursor;

pub(super) type Rect = [f64; 4];
pub(super) type Patch = (Rect, [u8; 4]);

pub(super) const MASK: [u8; 4] = [0x30, 0x30, 0x38, 0xff];
const PINK: [u8; 4] = [0xe8, 0x1e, 0x8c, 0xff];
const WHITE: [u8; 4] = [0xff; 4];

/// Each digit as five rows of three dots, one row to an octal digit.
const DIGITS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
/// The size of one dot of a digit, in CSS pixels.
const DOT: f64 = 2.0;

fn frame([x, y, width, height]: Rect, line: f64) -> [Patch; 4] {
    [
        [x, y, width, line],
        [x, y + height - line, width, line],
        [x, y, line, height],
        [x + width - line, y, line, height],
    ]
    .map(|side| (side, PINK))
}

pub(super) fn outline([x, y, width, height]: Rect) -> [Patch; 4] {
    const GAP: f64 = 6.0;
    frame([x - GAP, y - GAP, width + 2.0 * GAP, height + 2.0 * GAP], 3.0)
}

/// A thin frame, with the number on a tag in its top left corner.
pub(super) fn numbered(area: Rect, number: u64) -> Vec<Patch> {
    let digits = number.to_string();
    let left = area[0].round();
    let top = area[1].round();
    let mut patches = frame(area, 1.0).to_vec();
    patches.push(([left, top, (digits.len() * 4 + 1) as f64 * DOT, 7.0 * DOT], PINK));
    for (place, digit) in digits.bytes().enumerate() {
        let shape = DIGITS[usize::from(digit - b'0')];
        for dot in (0..15).filter(|dot| shape >> (14 - dot) & 1 == 1) {
            let column = (1 + place * 4 + dot % 3) as f64;
            let row = (1 + dot / 3) as f64;
            patches.push(([left + column * DOT, top + row * DOT, DOT, DOT], WHITE));
        }
    }
    patches
}

/// Paints the patches onto the picture. `shown` is the part of the viewport that the picture covers.
pub(super) fn painted(picture: &[u8], shown: Rect, patches: &[Patch]) -> Option<Vec<u8>> {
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
