//! The part of a phrase that says where an element is: which row, form, card or section.

use yam_driver::{State, Tree, roles};
use yam_formats::bindings::Container;

use super::evidence::Evidence;
use super::kinds::Fit;
use super::phrase::Text;
use super::readings::{Description, Relation};
use super::{Search, Use};
use crate::layout::records;
use crate::locate::candidates;
use crate::vocabulary::words;

const MOST_PARTS_OF_A_FIELD: usize = 40;

pub(super) struct Place {
    pub node: usize,
    /// How replay finds it again, outermost first.
    pub within: Vec<Container>,
    pub score: f64,
}

/// How a node holds a text, with the text as the page spells it. Of several nodes, only the closest holders count.
fn holding(tree: &Tree, index: usize, wanted: &Text) -> Option<(u8, String)> {
    let lower = wanted.text.to_lowercase();
    let closeness = |at: usize| {
        let node = &tree[at];
        let text = node.value.as_deref().filter(|_| node.is(State::Editable)).unwrap_or(&node.text);
        let may_differ_in_case = !wanted.is_value || node.is(State::Recased);
        let in_any_case =
            || words::find_whole(&text.to_lowercase(), &lower).and_then(|start| text.get(start..start + lower.len()));
        if text == wanted.text {
            Some((4, text))
        } else if may_differ_in_case && text.to_lowercase() == lower {
            Some((3, text))
        } else if words::find_whole(text, &wanted.text).is_some() {
            Some((2, wanted.text.as_str()))
        } else if may_differ_in_case {
            in_any_case().map(|spelt| (1, spelt))
        } else {
            None
        }
    };
    let outside_lists =
        tree.subtree(index).filter(|at| *at == index || tree[*at].tag != "option" && tree[*at].tag != "select");
    let can_be_seen = |at: usize, spelt: &str| {
        let hides_some = tree.subtree(at).any(|inner| tree.is_leaf(inner) && tree[inner].hides_its_text());
        !hides_some || tree.whole_text(at).contains(spelt)
    };
    let held = outside_lists.filter_map(|at| closeness(at).filter(|(_, spelt)| can_be_seen(at, spelt)));
    let (closeness, spelt) = held.max_by_key(|(closeness, _)| *closeness)?;
    Some((closeness, if wanted.is_value { wanted.text.clone() } else { spelt.to_owned() }))
}

/// Of these nodes, the innermost that hold the text most closely, each with the text as the page spells it.
pub(super) fn holders(tree: &Tree, nodes: impl Iterator<Item = usize>, wanted: &Text) -> Vec<(usize, String)> {
    let held: Vec<_> = nodes.filter_map(|node| Some((node, holding(tree, node, wanted)?))).collect();
    let best = held.iter().map(|(_, (closeness, _))| *closeness).max();
    let closest: Vec<_> = held.into_iter().filter(|(_, (closeness, _))| Some(*closeness) == best).collect();
    let is_innermost =
        |at: &usize| closest.get(at + 1).is_none_or(|(next, _)| !tree.below(closest[*at].0).contains(next));
    (0..closest.len()).filter(is_innermost).map(|at| (closest[at].0, closest[at].1.1.clone())).collect()
}

/// The nearest thing around the node that holds one of the run's values.
pub(super) fn holding_value(tree: &Tree, index: usize, value: &str) -> Option<Container> {
    let wanted = Text { text: value.to_owned(), is_value: true };
    let holder = tree.ancestors(index).find(|at| holding(tree, *at, &wanted).is_some())?;
    let holder = records::around(tree, holder).filter(|record| holder - record < 20).unwrap_or(holder);
    Some(Container { containing: Some(wanted.text), ..candidates::kind_of(&tree[holder]) })
}

impl Search<'_> {
    pub(super) fn places(&self, relation: Relation, wanted: &Description) -> Vec<Place> {
        let tree = self.evidence.tree;
        let mut places: Vec<Place> = match relation {
            Relation::Above | Relation::After | Relation::Before => return Vec::new(),
            _ => self
                .described(wanted, Use::Container)
                .into_iter()
                .map(|found| place_of(&self.evidence, found))
                .collect(),
        };
        let name = wanted.quoted.clone().unwrap_or(Text { text: wanted.written.clone(), is_value: false });
        if wanted.place.is_some() || wanted.containing.is_some() || wanted.nth.is_some() || name.text.is_empty() {
            return places;
        }
        // `for Groups` and `in the Groups row` mean the row that says so.
        let fits = |at: &usize| wanted.kind.is_none_or(|kind| kind.fit(&tree[*at]) != Fit::No);
        let records = tree.elements().filter(|at| records::is_record(&tree[*at])).filter(fits);
        places.extend(holders(tree, records, &name).into_iter().map(|(node, text)| Place {
            node,
            within: vec![Container { containing: Some(text), ..candidates::kind_of(&tree[node]) }],
            score: 0.95,
        }));
        // What is `in the City field` stands beside its input, in the wrapper that holds both and the label.
        let wraps_the_field = |at: usize| {
            let mut fields = tree.below(at).filter(|inner| roles::is_field(&tree[*inner].role));
            tree.subtree(at).len() <= MOST_PARTS_OF_A_FIELD
                && fields.next().is_some_and(|field| fits(&field))
                && fields.next().is_none()
                && !tree.subtree(at).any(|inner| tree[inner].tag == "form")
        };
        if wanted.kind.is_none_or(|kind| kind.is_control() && relation == Relation::Inside) {
            let titled = tree
                .elements()
                .filter(|at| !tree.is_leaf(*at) && !starts_with_a_row(tree, *at))
                .filter(|at| wanted.kind.is_none() || wraps_the_field(*at))
                .filter_map(|at| Some((at, self.evidence.title(at, wanted)?)));
            places.extend(titled.map(|(node, title)| Place {
                node,
                within: vec![Container { title: Some(title.to_owned()), ..candidates::kind_of(&tree[node]) }],
                score: 0.92,
            }));
        }
        places
    }
}

/// What starts with a row's text, such as its table, is not named by it.
fn starts_with_a_row(tree: &Tree, index: usize) -> bool {
    let first = tree.texts(index).next().into_iter().flat_map(|first| tree.ancestors(first));
    tree[index].name.is_empty() && first.take_while(|at| *at > index).any(|at| tree[at].role == "row")
}

fn place_of(evidence: &Evidence, found: super::Found) -> Place {
    let node = &evidence.tree[found.node];
    let name = Some(node.name.clone()).filter(|name| !name.is_empty() && found.is_named && found.score >= 0.88);
    let title = found.title.or(name);
    let is_known_by_kind = title.is_some() || found.containing.is_some() || !found.is_named;
    let base = match found.counted_class {
        Some(class) => Container { css: Some(format!(".{class}")), ..Container::default() },
        None if is_known_by_kind => candidates::kind_of(node),
        None => candidates::itself(node),
    };
    let container = Container { title, containing: found.containing, nth: found.nth, ..base };
    Place { node: found.node, within: [found.within, vec![container]].concat(), score: found.score.max(0.9) }
}
