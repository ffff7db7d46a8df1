//! Claims about all the visible elements of a kind: `Every row …`, `No link …`, `There should be 3 items`. Each member
//! is read and judged exactly as a check of that one element would be.

use serde_json::Number;
use yam_driver::{Reading, Ref, State, Tree, roles};
use yam_formats::counted;
use yam_formats::plan::step::{ElementTest, Noun, Op, Quantifier, Set};
use yam_matching::describe::naming;
use yam_matching::ground::absence;
use yam_matching::kinds;
use yam_matching::layout::contents::each_row_once;

use super::predicates::{holds_between, probe_for};
use super::verdict::CheckVerdict;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait};
use crate::resolve::Sought;
use crate::step::session::Session;

/// A list with fewer members than this is not a list of them, even if it has some.
const FEWEST_IN_A_LIST: usize = 3;

pub(super) fn members(tree: &Tree, noun: Noun) -> Vec<usize> {
    let is_member = |at: &usize| {
        let node = &tree[*at];
        if !node.is_visible() || !kinds::is_member(noun, node) {
            return false;
        }
        if noun != Noun::Text {
            // The first node is the container.
            return *at > 0;
        }
        // A wrapper's text is only that of what it wraps, unless a word runs across its children.
        tree.is_leaf(*at) || !tree.children(*at).any(|child| tree[child].is(State::Block))
    };
    let all = (0..tree.nodes.len()).filter(is_member).collect();
    if noun == Noun::Row { each_row_once(tree, all) } else { all }
}

/// A set as the page has it now.
pub(crate) struct Members {
    pub(super) noun: Noun,
    /// What a failure calls the container.
    pub(super) place: String,
    pub(super) container: Option<Ref>,
    pub(super) tree: Tree,
    pub(super) nodes: Vec<usize>,
}

impl Members {
    fn census(&self) -> String {
        format!("has {}", counted(self.nodes.len(), self.noun.as_str()))
    }
}

impl Session {
    pub(super) async fn members_of(
        &mut self,
        set: &Set,
        container: Option<&Sought<'_>>,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<Members, Retry> {
        let place = container.map_or("the page", |sought| &sought.target.phrase).to_owned();
        let container = match container {
            Some(sought) => Some(self.find(sought, memo, wait).await?.handle),
            None => None,
        };
        let tree = self.screen()?.tree(container).await?;
        Ok(Members { noun: set.of, place, container, nodes: members(&tree, set.of), tree })
    }

    pub(super) async fn judge_count(
        &mut self,
        members: &Members,
        op: Op,
        number: &Number,
        is_negated: bool,
    ) -> Result<(String, CheckVerdict), Retry> {
        if members.nodes.is_empty()
            && let Some(drawn) = absence::unmarked_member(&members.tree, members.noun)
        {
            let (noun, drawn) = (members.noun, naming::describe(&members.tree[drawn]));
            let seen = format!("may have {noun}s, such as {drawn}, but no markup says so, and they cannot be counted");
            return Ok((members.place.clone(), CheckVerdict::cannot_be_judged(seen)));
        }
        let holds = holds_between(op, members.nodes.len() as f64, number.as_f64().unwrap_or_default());
        let verdict = CheckVerdict::new(holds, members.census()).negated_if(is_negated);
        let more_would_do_no_harm = op == Op::AtLeast && holds && !is_negated;
        if more_would_do_no_harm {
            return Ok((members.place.clone(), verdict));
        }
        self.unless_partly_drawn(members, verdict).await
    }

    pub(super) async fn judge_members(
        &mut self,
        members: &Members,
        quantifier: Quantifier,
        test: &ElementTest,
        is_negated: bool,
    ) -> Result<(String, CheckVerdict), Retry> {
        if members.nodes.is_empty() {
            return Ok((
                members.place.clone(),
                CheckVerdict::cannot_be_judged(format!("has no {} to check", members.noun)),
            ));
        }
        let each_is_negated = is_negated != (quantifier == Quantifier::No);
        match self.first_exception(members, test, each_is_negated).await? {
            Some(exception) => Ok(exception),
            None => self.unless_partly_drawn(members, CheckVerdict::new(true, members.census())).await,
        }
    }

    /// Lets the verdict stand only if the page has drawn all the members.
    pub(super) async fn unless_partly_drawn(
        &mut self,
        members: &Members,
        mut verdict: CheckVerdict,
    ) -> Result<(String, CheckVerdict), Retry> {
        if self.has_undrawn_members(members).await? {
            let seen = format!("draws only the {}s in view, so they cannot all be checked or counted", members.noun);
            verdict = CheckVerdict::cannot_be_judged(seen);
        }
        Ok((members.place.clone(), verdict))
    }

    /// The first member that does not bear the claim out, with why not.
    async fn first_exception(
        &mut self,
        Members { tree, nodes: members, .. }: &Members,
        test: &ElementTest,
        is_negated: bool,
    ) -> Result<Option<(String, CheckVerdict)>, Retry> {
        let handles: Vec<Ref> = members.iter().filter_map(|member| tree[*member].handle).collect();
        let mut readings = self.screen()?.read_all(&handles, &probe_for(test)).await?.into_iter();
        let expected = test.expected().map(|value| self.values().text(value)).transpose()?;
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
            if matches!(test, ElementTest::Tag(_)) && expected.as_ref() == Some(&node.role) {
                reading.tag.clone_from(&node.role);
            }
            let verdict = self.values().judge(test, &reading).await?.negated_if(is_negated);
            if !verdict.holds() {
                return Ok(Some((naming::describe(node), verdict)));
            }
        }
        Ok(None)
    }

    async fn has_undrawn_members(&mut self, members: &Members) -> Result<bool, Retry> {
        let Members { noun, tree, container, nodes: members, .. } = members;
        if members.len() < FEWEST_IN_A_LIST {
            return Ok(false);
        }
        let Some(lists) = self.surface()?.lists() else { return Ok(false) };
        let is_inside_rows = !noun.is_container();
        Ok(lists.partly_drawn(*container, is_inside_rows).await?.into_iter().any(|list| {
            // A list that is not in the tree is around the container.
            let inside = tree.subtree(tree.find(list).unwrap_or_default());
            members.iter().filter(|member| inside.contains(member)).count() >= FEWEST_IN_A_LIST
        }))
    }
}
