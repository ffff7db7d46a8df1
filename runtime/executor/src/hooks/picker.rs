//! Whoever points at elements while recording: Yam's own matching, a person or a model.

use std::time::Duration;

use async_trait::async_trait;
use yam_driver::{Fault, Ref, Surface, Tree};
use yam_formats::bindings::Provenance;
use yam_formats::plan::step::Target;
use yam_formats::run::Failure;
use yam_matching::ground::{Found, Phrase, Use};

use crate::secrets::Secrets;

/// Points at the element that a phrase means. The executor does the rest: it derives the candidates, performs the
/// step through them, and keeps the entry only if that works.
#[async_trait]
pub trait ElementPicker: Send + Sync {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault>;

    /// How long one answer may take.
    fn patience(&self) -> Duration {
        Duration::ZERO
    }
}

#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub tree: &'a Tree,
    pub target: &'a Target,
    pub phrase: &'a Phrase,
    pub purpose: Use,
    /// The sentence that the phrase is in.
    pub step: &'a str,
    /// An inferred match will do, since no better one is on its way or the step will put it to the test.
    pub may_infer: bool,
    /// The step has waited long enough that nothing better is likely to come.
    pub has_waited: bool,
    /// This is the last ask for the element, so a refusal should give its reasons in full.
    pub is_last: bool,
    /// The step passes if the element is not there.
    pub may_be_missing: bool,
    pub secrets: &'a Secrets,
}

pub enum Pick {
    /// A node of the tree that came with the ask.
    Element(Found, Box<Provenance>),
    /// An element of the page as it is now, which may have changed since.
    Pointed(Ref, Box<Provenance>),
    /// Nothing on the page fits.
    Nothing(Box<Failure>),
    /// Several things fit.
    Unsure(Box<Failure>),
    /// The recording is to end here.
    Stop,
}
