//! Claims about all the visible elements of a kind: `Every row …`, `No link …`, `There should be 3 items`. Each member
//! is read and judged exactly as a check of that one element would be.

use yam_driver::{Reading, Ref, State, Tree, roles};
use yam_formats::counted;
use yam_formats::plan::step::{Noun, Op, Predicate, PredicateKind as Kind, Quantifier, Set};
use yam_matching::describe::naming;

use super::predicates::{holds_between, probe_for};
use super::verdict::{Outcome, Verdict};
use crate::resolve::Sought;
use crate::step::Trace;
use crate::step::retry::{Retry, Wait};
use crate::step::session::Session;

/// A list with fewer members than this is not a list of them, even if it has some.
const FEWEST_IN_A_LIST: usize = 3;

fn members(tree: &Tree, noun: Noun) -> Vec<usize> {
    let is_member = |at: &usize| {
        let node = &tree[*at];
        if !node.is_visible() || !roles::is_member(noun, node) {
            return false;
        }
        if noun != Noun::Text {
            // The first node is the container.
            return *at > 0;
        }
        // A wrapper's text is only that of what it wraps, unless a word runs across its children.
        tree.is_leaf(*at) || !tree.children(*at).any(|child| tree[child].is(State::Block))
    };
    (0..tree.nodes.len()).filter(is_member).collect()
}

impl Session<'_> {
    pub(super) async fn judge_set(
        &mut self,
        set: Set,
        predicate: &Predicate,
        container: Option<&Sought<'_>>,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<(String, Verdict), Retry> {
        let root = match container {
            Some(sought) => Some(self.find(sought, trace, wait).await?.handle),
            None => None,
        };
        let tree = self.surface()?.tree(root).await?;
        let members = members(&tree, set.of);
        let place = container.map_or("the page", |sought| &sought.target.phrase).to_owned();
        let census = format!("has {}", counted(members.len(), set.of.as_str()));

        let verdict = if set.quantifier == Quantifier::Count {
            let wanted = predicate.numbers.first().and_then(serde_json::Number::as_f64).unwrap_or_default();
            Verdict::new(holds_between(predicate.op.unwrap_or(Op::Eq), members.len() as f64, wanted), predicate, census)
        } else if members.is_empty() {
            Verdict::cannot_be_judged(format!("has no {} to check", set.of))
        } else if let Some(exception) = self.first_exception(&tree, &members, set.quantifier, predicate).await? {
            return Ok(exception);
        } else {
            Verdict::plain(true, census)
        };
        let more_would_do_no_harm = predicate.op == Some(Op::AtLeast) && !predicate.negate && verdict.holds();
        if !more_would_do_no_harm && self.has_undrawn_members(&tree, root, &members).await? {
            let seen = format!("draws only the {}s in view, so they cannot all be checked or counted", set.of);
            return Ok((place, Verdict::cannot_be_judged(seen)));
        }
        Ok((place, verdict))
    }

    /// The first member that does not bear the claim out, with why not.
    async fn first_exception(
        &mut self,
        tree: &Tree,
        members: &[usize],
        quantifier: Quantifier,
        predicate: &Predicate,
    ) -> Result<Option<(String, Verdict)>, Retry> {
        let handles: Vec<Ref> = members.iter().filter_map(|member| tree[*member].handle).collect();
        let mut readings = self.surface()?.read_all(&handles, &probe_for(predicate)).await?.into_iter();
        let expected = predicate.value.as_ref().map(|value| self.values().text(value)).transpose()?;
        for member in members {
            let node = &tree[*member];
            // A run of text between elements cannot be read by itself.
            let of_text =
                || Reading { text: vec![node.text.clone()], visible: true, rect: node.rect, ..Reading::default() };
            let mut reading = node.handle.and_then(|_| readings.next()).unwrap_or_else(of_text);
            self.note_password(&reading);
            // In a set, a member with no text goes by its name, and its role may be given for its tag.
            if reading.text.iter().all(String::is_empty) && !roles::is_field(&node.role) {
                reading.text = vec![node.name.clone()];
            }
            if predicate.kind == Kind::Tag && expected.as_ref() == Some(&node.role) {
                reading.tag.clone_from(&node.role);
            }
            let verdict = self.values().judge(predicate, &reading).await?;
            let outcome = match (verdict.outcome, quantifier) {
                (Outcome::Holds, Quantifier::Every) | (Outcome::Fails, Quantifier::No) => continue,
                (Outcome::CannotBeJudged, _) => Outcome::CannotBeJudged,
                _ => Outcome::Fails,
            };
            return Ok(Some((naming::describe(node), Verdict { outcome, ..verdict })));
        }
        Ok(None)
    }

    async fn has_undrawn_members(&mut self, tree: &Tree, root: Option<Ref>, members: &[usize]) -> Result<bool, Retry> {
        if members.len() < FEWEST_IN_A_LIST {
            return Ok(false);
        }
        let lists = self.surface()?.partly_drawn_lists(root).await?;
        Ok(lists.into_iter().any(|list| {
            // A list that is not in the tree is around the container.
            let inside = tree.subtree(tree.find(list).unwrap_or_default());
            members.iter().filter(|member| inside.contains(member)).count() >= FEWEST_IN_A_LIST
        }))
    }
}
