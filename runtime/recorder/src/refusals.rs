//! What the gateways that ask someone have in common.

use yam_driver::{Ref, Tree};
use yam_executor::{Ask, Pick};
use yam_formats::run::Failure;
use yam_matching::describe::naming;
use yam_matching::ground::{Grounding, ground};

const MOST_CANDIDATES: usize = 8;

/// The reason, if the pick is a refusal that is going to fail its step.
pub(crate) fn final_refusal<'p>(pick: &'p Pick, ask: Ask) -> Option<&'p Failure> {
    match pick {
        Pick::Unsure(failure) if ask.is_last => Some(failure),
        Pick::Nothing(failure) if ask.is_last && !ask.may_be_missing => Some(failure),
        _ => None,
    }
}

/// The nodes that the phrase fits equally well, or else comes closest to.
pub(crate) fn candidates(tree: &Tree, ask: Ask) -> Vec<usize> {
    let mut candidates = match ground(tree, ask.phrase, ask.purpose) {
        Grounding::Several(tied) => tied,
        _ => naming::closest(tree, ask.phrase, MOST_CANDIDATES),
    };
    candidates.truncate(MOST_CANDIDATES);
    candidates
}

/// Whether the element is still what it was when someone chose it.
pub(crate) fn is_unchanged(element: Ref, then: &Tree, now: &Tree) -> bool {
    let label_in = |tree: &Tree| tree.find(element).map(|at| tree[at].label().to_owned());
    label_in(now).is_some() && label_in(now) == label_in(then)
}
