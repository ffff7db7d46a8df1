//! Puts a run's screenshots into the page, each once, up to a size that a browser still opens.

use std::collections::HashMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::codecs::jpeg::JpegEncoder;
use serde::Serialize;
use yam_formats::canonical;
use yam_formats::run::directory::PastRun;

const MOST_BYTES: usize = 48 << 20;
const LARGEST_FILE: u64 = 16 << 20;
const FRAME_SIDE: u32 = 640;
const FRAME_QUALITY: u8 = 75;

#[derive(Default, Serialize)]
pub(crate) struct Pictures {
    /// The filmstrips' frames, as data URLs.
    frames: Vec<String>,
    left_out: usize,
    #[serde(skip)]
    by_hash: HashMap<String, usize>,
    #[serde(skip)]
    bytes: usize,
}

impl Pictures {
    /// Reads a screenshot by its file name alone, since the run may come from another machine and its paths must lead
    /// nowhere else.
    fn read(&mut self, run: Option<&PastRun>, path: &str) -> Option<Vec<u8>> {
        let file = run?.folder.join("screenshots").join(Path::new(path).file_name()?);
        file.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
        self.left_out += usize::from(self.bytes > MOST_BYTES);
        let bytes = (self.bytes <= MOST_BYTES).then(|| std::fs::read(file).ok())??;
        image::guess_format(&bytes).is_ok().then_some(bytes)
    }

    fn embedded(&mut self, kind: &str, bytes: &[u8]) -> String {
        let url = format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes));
        self.bytes += url.len();
        url
    }

    /// The screenshot at full size, as a data URL.
    pub(crate) fn whole(&mut self, run: Option<&PastRun>, path: &str) -> Option<String> {
        let bytes = self.read(run, path)?;
        Some(self.embedded("png", &bytes))
    }

    /// Adds the screenshot to the frames, and gives its place among them.
    pub(crate) fn frame(&mut self, run: Option<&PastRun>, path: &str) -> Option<usize> {
        let bytes = self.read(run, path)?;
        let hash = canonical::sha256(&bytes);
        if !self.by_hash.contains_key(&hash) {
            let picture = image::load_from_memory(&bytes).ok()?;
            let mut small = Vec::new();
            let side = FRAME_SIDE.min(picture.width().max(picture.height()));
            picture
                .thumbnail(side, side)
                .write_with_encoder(JpegEncoder::new_with_quality(&mut small, FRAME_QUALITY))
                .ok()?;
            let url = self.embedded("jpeg", &small);
            self.by_hash.insert(hash.clone(), self.frames.len());
            self.frames.push(url);
        }
        self.by_hash.get(&hash).copied()
    }
}
