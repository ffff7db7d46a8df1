//! The page on which a person checks what a recording has bound.

use std::io;
use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use yam_formats::bindings::recording::Decision;
use yam_formats::disk::Keep;
use yam_formats::{Problem, counted, disk};

/// The pictures are in `screenshots` beside the file.
pub fn write_review(bound: &[Decision], file: &Path) -> Result<(), Problem> {
    let card = |decision: &Decision| {
        let picture = decision
            .picture
            .as_ref()
            .and_then(|path| Some(Path::new(path).file_name()?.to_string_lossy().into_owned()));
        Decision { picture, ..decision.clone() }
    };
    let (inferred, certain): (Vec<_>, Vec<_>) = bound.iter().map(card).partition(|it| it.inferred_from.is_some());
    let page = context! {
        headline => counted(bound.len(), "new binding"),
        inferred => Serde(inferred),
        certain => Serde(certain),
        style => concat!(include_str!("../page/report.css"), include_str!("review.css")),
    };
    disk::replace_with(file, Keep::Shared, |file| {
        let mut templates = Environment::new();
        templates.add_template("review.html", include_str!("review.html")).map_err(io::Error::other)?;
        let template = templates.get_template("review.html").map_err(io::Error::other)?;
        template.render_captured_to(&page, file).map(drop).map_err(io::Error::other)
    })
}
