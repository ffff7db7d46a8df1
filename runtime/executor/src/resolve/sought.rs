//! What a step looks for, and what looking comes to.

use std::sync::Arc;

use yam_driver::{Brief, Tree};
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::Matched;
use yam_matching::Vocabulary;
use yam_matching::ground::{Phrase, Use, absence};

use super::explain;
use crate::Failed;
use crate::attempt::Retry;
use crate::hooks::Ask;
use crate::secrets::Secrets;
use crate::values::{ValueReader, data_failure};

pub(crate) struct Sought<'a> {
    pub step: &'a Step,
    pub target: &'a Target,
    pub phrase: Phrase,
    pub purpose: Use,
    /// The step is a guard, or checks that the element is not there.
    pub may_be_missing: bool,
}

/// A phrase, and what is done with its element. It is all that making an entry needs to know of a step.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub target: &'a Target,
    pub phrase: &'a Phrase,
    pub purpose: Use,
}

impl<'a> Sought<'a> {
    pub(crate) fn new(
        step: &'a Step,
        target: &'a Target,
        purpose: Use,
        may_be_missing: bool,
        values: ValueReader,
        vocabulary: &Arc<Vocabulary>,
    ) -> Result<Self, Failed> {
        let phrase = Phrase::new(&target.phrase, vocabulary, |reference| values.text(reference))?;
        if let Some((placeholder, _)) = phrase.values().iter().find(|(_, value)| value.is_empty()) {
            return Err(data_failure(format!("{placeholder} is empty, so {} names nothing", target.phrase)));
        }
        Ok(Self { step, target, phrase, purpose, may_be_missing })
    }

    /// Whether the step only says that something is so of the element, which a wrong element would hardly satisfy.
    pub(super) fn is_for_a_positive_check(&self) -> bool {
        !self.may_be_missing
            && self.step.check().is_some_and(|check| !check.is_negated && check.target() == Some(self.target))
    }

    pub(super) fn wanted(&self) -> Wanted<'_> {
        Wanted { target: self.target, phrase: &self.phrase, purpose: self.purpose }
    }

    /// As it is put to a picker for the first time.
    pub(super) fn question<'q>(&'q self, tree: &'q Tree, secrets: &'q Secrets) -> Ask<'q> {
        Ask {
            tree,
            target: self.target,
            phrase: &self.phrase,
            purpose: self.purpose,
            step: &self.step.text,
            may_infer: false,
            has_waited: false,
            is_last: false,
            may_be_missing: self.may_be_missing,
            secrets,
        }
    }
}

/// What looking for an element comes to. Each failure says why there is no element, for a step that needs one.
pub(crate) enum Lookup {
    One(Brief, Matched),
    /// Several fit, so it is neither there nor absent.
    Many(Failed),
    /// It is on the page, but a person could not see it.
    Hidden(Failed),
    Missing(Failed),
    /// Nothing fits a phrase that no recording has seen, which does not show that its element is absent. The second
    /// failure says why not.
    Unrecognised(Failed, Failed),
}

impl Lookup {
    /// The element, or why the step cannot have it yet.
    pub(crate) fn into_element(self) -> Result<Brief, Retry> {
        match self {
            Self::One(brief, _) => Ok(brief),
            Self::Many(why) | Self::Hidden(why) | Self::Missing(why) | Self::Unrecognised(why, _) => {
                Err(Retry::Again(why))
            }
        }
    }

    /// For a phrase that nothing fits, and that no recording has seen.
    pub(crate) fn never_seen(sought: &Sought, tree: &Tree, why: Failed) -> Self {
        if !sought.may_be_missing {
            return Self::Missing(why);
        }
        match absence::doubt(tree, &sought.phrase) {
            Some(doubt) => Self::Unrecognised(why, explain::doubtful_absence(sought.target, tree, doubt)),
            None => Self::Missing(why),
        }
    }
}
