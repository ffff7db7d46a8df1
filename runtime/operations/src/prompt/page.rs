//! What a person at the prompt can ask about the page. No answer holds a secret.

use std::time::Duration;

use tokio::time::timeout;
use yam_driver::{Fault, Gesture, Prompt, Ref, State, Tree};
use yam_executor::Paused;
use yam_matching::Vocabulary;
use yam_matching::describe::naming;
use yam_matching::features::Page;
use yam_matching::ground::{Grounding, Use, ground};

const TIME_TO_READ: Duration = Duration::from_secs(10);
/// Naming an element takes a search of the page.
const MOST_NAMED: usize = 150;
const MOST_LISTED: usize = 8;

/// What a phrase means on the page. Each element is given by a phrase of its own.
pub enum Meaning {
    One(String),
    Several(Vec<String>),
    /// With those that come closest.
    Nothing(Vec<String>),
}

fn said(fault: Fault) -> String {
    yam_executor::failure_of(fault).message
}

pub async fn tree(paused: &mut dyn Paused) -> Result<Tree, String> {
    let reading = paused.surface().and_then(|surface| surface.screen()).map_err(said)?.drawn_tree();
    timeout(TIME_TO_READ, reading).await.map_err(|_| "the page does not answer")?.map_err(said)
}

pub async fn address(paused: &mut dyn Paused) -> Result<String, String> {
    let reading = paused.surface().and_then(|surface| surface.screen()).map_err(said)?.page();
    let page = timeout(TIME_TO_READ, reading).await.map_err(|_| "the page does not answer")?.map_err(said)?;
    Ok(paused.secrets().text(&page.url))
}

/// A phrase for each control and heading.
pub async fn phrases(paused: &mut dyn Paused) -> Vec<String> {
    let tree = tree(paused).await.unwrap_or_default();
    let page = Page::new(&tree, Vocabulary::built_in());
    let is_wanted = |at: &usize| (tree[*at].is_control() || tree[*at].is_heading()) && !tree[*at].is(State::Behind);
    let has_no_secret = |phrase: &str| paused.secrets().prose(phrase, &[]) == phrase;
    let named = tree.elements().filter(is_wanted).take(MOST_NAMED);
    named.filter_map(|at| Some(naming::nearest_phrase(&page, at, Use::Point, &has_no_secret)?.phrase)).collect()
}

pub async fn find(paused: &mut dyn Paused, written: &str) -> Result<Meaning, String> {
    let phrase = paused.phrase(written).map_err(|failure| failure.message)?;
    let tree = tree(paused).await?;
    let clean = |text: String| paused.secrets().prose(&text, &[]);
    let mentions = |nodes: Vec<usize>| {
        nodes.into_iter().take(MOST_LISTED).map(|at| clean(naming::mention(&tree, at, Use::Point))).collect()
    };
    Ok(match ground(&tree, &phrase, Use::Point) {
        Grounding::One(found) => {
            let inferred = found.inferred_from().map(|reason| format!(", inferred from {reason}")).unwrap_or_default();
            Meaning::One(clean(naming::describe_in_place(&phrase.page(&tree), found.node) + &inferred))
        }
        Grounding::Several(nodes) => Meaning::Several(mentions(nodes)),
        Grounding::None => Meaning::Nothing(mentions(naming::closest(&tree, &phrase, MOST_LISTED))),
    })
}

/// Has the person point at an element in the browser. `None` if they would rather not.
pub async fn pointed_at(paused: &mut dyn Paused, prompt: &Prompt) -> Result<Option<Ref>, String> {
    let person = paused.surface().and_then(|surface| surface.person()).map_err(said)?;
    Ok(match person.attend(prompt).await.map_err(said)? {
        Gesture::Pointed { element } => Some(element),
        _ => None,
    })
}
