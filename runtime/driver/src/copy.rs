//! A page as it is now, to be looked at later.

use yam_formats::run::trace::Place;

#[derive(Default)]
pub struct PageCopy {
    /// Each as the JSON of a [`Document`](yam_formats::run::trace::Document), with the element that holds it if it is a
    /// frame's. The secrets that were given are covered, and no others.
    pub documents: Vec<(String, Option<Place>)>,
    pub element: Option<Place>,
    /// The style sheets, images and fonts that were not known yet, by their addresses. Empty where one cannot be had.
    pub files: Vec<(String, Vec<u8>)>,
}
