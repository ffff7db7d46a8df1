//! Claims about all the elements of a kind: `Every row …`, `No link …`, `There should be 3 items`.

use yam_formats::counted;
use yam_formats::step::{Noun, Op, Predicate, PredicateKind as Kind, Quantifier, Set};
use yam_surface::{Reading, State, Tree, naming, roles};

use crate::find::Sought;
use crate::flow::Runner;
use crate::persist::{Setback, Wait};
use crate::predicates::{Verdict, holds_between, probe_for};
use crate::step::Trace;

impl Runner<'_> {
    pub(crate) async fn judge_set(
        &mut self,
        set: Set,
        predicate: &Predicate,
        container: Option<&Sought<'_>>,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<(String, Verdict), Setback> {
        let root = match container {
            Some(sought) => Some(self.find(sought, trace, wait).await?.handle),
            None => None,
        };
        let tree = self.surface()?.tree(root).await?;
        let is_member = |at: &usize| {
            // A wrapper's text is only that of what it wraps, unless a word runs across its children.
            let is_wrapper = set.of == Noun::Text
                && !tree.is_leaf(*at)
                && tree.children(*at).any(|child| tree[child].is(State::Block));
            tree[*at].is(State::Shown)
                && roles::is_member(set.of, &tree[*at])
                && !is_wrapper
                && (*at > 0 || set.of == Noun::Text)
        };
        let members: Vec<usize> = (0..tree.nodes.len()).filter(is_member).collect();
        let place = container.map_or("the page", |sought| &sought.target.phrase).to_owned();
        let census = format!("has {}", counted(members.len(), set.of.as_str()));
        if set.quantifier == Quantifier::Count {
            let wanted = predicate.numbers.first().and_then(serde_json::Number::as_f64).unwrap_or_default();
            return Ok((
                place,
                Verdict::new(
                    holds_between(predicate.op.unwrap_or(Op::Eq), members.len() as f64, wanted),
                    predicate,
                    census,
                ),
            ));
        }
        if members.is_empty() {
            return Ok((place, Verdict { holds: false, seen: format!("has no {} to check", set.of) }));
        }
        for member in members {
            let reading = match (predicate.kind, tree[member].handle) {
                (Kind::Attribute | Kind::Css, Some(handle)) if predicate.name.as_deref() != Some("name") => {
                    self.read(handle, &probe_for(predicate)).await?
                }
                _ => reading_of(
                    &tree,
                    member,
                    predicate,
                    self.values()
                        .text(predicate.value.as_ref().unwrap_or(&yam_formats::value::ValueRef::literal("")))?,
                ),
            };
            let verdict = self.values().judge(predicate, &reading)?;
            if verdict.holds != (set.quantifier == Quantifier::Every) {
                return Ok((naming::describe(&tree[member]), Verdict { holds: false, seen: verdict.seen }));
            }
        }
        Ok((place, Verdict { holds: true, seen: census }))
    }
}

/// A member's text is also its name and value, its tag is also its role, and its `name` is its accessible name.
fn reading_of(tree: &Tree, index: usize, predicate: &Predicate, expected: String) -> Reading {
    let node = &tree[index];
    let whole = if probe_for(predicate).text { tree.whole_text(index) } else { String::new() };
    let named = format!("{} {}", node.name, node.value.as_deref().unwrap_or_default());
    let recased = node.is(State::Recased).then(|| whole.to_uppercase());
    let mut text: Vec<String> =
        [whole, named].into_iter().chain(recased).filter(|text| !text.trim().is_empty()).collect();
    text.extend(text.is_empty().then(String::new));
    let is_checkable = node.is(State::Checked) || node.is(State::Unchecked);
    Reading {
        tag: if node.role == expected { &node.role } else { &node.tag }.clone(),
        role: node.role.clone(),
        text,
        value: node.value.clone().or(node.is(State::Editable).then(String::new)),
        attribute: Some(node.label().to_owned()),
        visible: true,
        disabled: node.is(State::Disabled),
        checked: is_checkable.then(|| node.is(State::Checked)),
        checkable: roles::is_checkable(&node.role),
        selected: node.is(State::Selected),
        expanded: (node.is(State::Expanded) || node.is(State::Collapsed)).then(|| node.is(State::Expanded)),
        invalid: node.is(State::Invalid),
        focused: node.is(State::Focused),
        multiple: node.is(State::Multiple),
        rect: node.rect,
        ..Reading::default()
    }
}
