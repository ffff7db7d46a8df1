//! Finds a recorded element again by its fingerprint, after its candidates have stopped finding it.

use yam_formats::binding::Fingerprint;

use crate::{Tree, fingerprint, roles, words};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub node: usize,
    pub score: f64,
}

/// The elements most like the recorded one, best first.
pub fn rank(tree: &Tree, recorded: &Fingerprint) -> Vec<Ranked> {
    let name = words::of(recorded.name.as_deref().unwrap_or(&recorded.text));
    let was_control = recorded.role.as_deref().is_some_and(roles::is_control);
    let pairs = |attrs: &mut dyn Iterator<Item = (&String, &String)>| {
        attrs.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>()
    };
    let attrs = pairs(&mut recorded.attrs.iter());
    let score = |node: usize| {
        let live = &tree[node];
        let around = fingerprint::neighbours(tree, node);
        let side =
            |old: &[String], new: &[String]| words::overlap(&words::of(&old.join(" ")), &words::of(&new.join(" ")));
        let same_name = words::overlap(&name, &words::of(live.label()));
        let same_attrs = words::overlap(&attrs, &pairs(&mut live.attrs.iter().map(|(key, value)| (key, value))));
        let same_place =
            (side(&recorded.neighbours.before, &around.before) + side(&recorded.neighbours.after, &around.after)) / 2.0;
        Ranked { node, score: 0.6 * same_name + 0.2 * same_attrs + 0.2 * same_place }
    };
    let mut ranked: Vec<Ranked> =
        tree.elements().filter(|at| roles::is_control(&tree[*at].role) == was_control).map(score).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}
