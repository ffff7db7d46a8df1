//! The ways in which an element could be found again. A score only puts them in order.

use yam_driver::{Node, Tree, roles};
use yam_formats::bindings::{By, Candidate, Container};
use yam_formats::plan::noun::Noun;

use crate::features::{fingerprint, icon_classes};
use crate::ground::{Found, Match};
use crate::kinds::Fit;
use crate::layout::records::{self, distinguishing_texts, is_record};
use crate::locate::containers::{kind_of, titles};
use crate::locate::{anchor_selector, is_plain, kind_selector, stable_attr};
use crate::phrase::Phrase;

const MAX_PATH_LENGTH: usize = 8;
const MAX_NAME_LENGTH: usize = 150;

/// Best first. The recorder asks the live page which of them find the element alone, and gives those to [`choose`].
pub fn propose(tree: &Tree, found: &Found, phrase: &Phrase, test_ids: &[String]) -> Vec<Candidate> {
    let node = &tree[found.node];
    let is_placed = found.nth.is_some() || !found.within.is_empty();
    let itself = |container: Container| {
        let within = [found.within.as_slice(), &[container]].concat();
        vec![Candidate { within, nth: found.nth, ..candidate(By::Css, 0.92, ":scope") }]
    };
    let mut all = match (&found.containing, &found.title) {
        (Some(text), _) => itself(Container { containing: Some(text.clone()), ..kind_of(node) }),
        (_, Some(column)) if node.role.ends_with("cell") => {
            itself(Container { column: Some(column.clone()), ..kind_of(node) })
        }
        _ => {
            let own = by_the_element(tree, found, phrase, test_ids).into_iter();
            own.map(|candidate| Candidate { within: found.within.clone(), nth: found.nth, ..candidate }).collect()
        }
    };
    if !is_placed
        && !phrase.has_values()
        && !found.is_by_position
        && fingerprint::twins(tree, found.node).next().is_some()
    {
        let by_name = all
            .iter()
            .find(|candidate| matches!(candidate.by, By::Role | By::Text | By::Css) && candidate.within.is_empty())
            .cloned();
        let narrowed = |container| Some(Candidate { within: vec![container], score: 0.8, ..by_name.clone()? });
        all.extend(surroundings(tree, found.node, test_ids).filter_map(narrowed));
    }
    for container in all.iter_mut().flat_map(|candidate| &mut candidate.within) {
        let is_it = |at: &usize| {
            let is_of_its_kind = tree[*at].role == container.role.as_deref().unwrap_or_default()
                && container.css.as_ref().is_none_or(|css| *css == kind_selector(&tree[*at]));
            is_of_its_kind && container.containing.as_ref().is_some_and(|text| records::says(tree, *at, text))
        };
        if let Some(record) = [found.node].into_iter().chain(tree.ancestors(found.node)).find(is_it) {
            records::note_naming_part(tree, record, container);
        }
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    if found.is_given {
        all.push(candidate(By::ControlPath, 0.45, &whole_path(tree, found.node)));
    }
    all
}

/// The candidates that an entry keeps, out of those that find its element alone.
pub fn choose(mut unique: Vec<Candidate>, found: &Found) -> Vec<Candidate> {
    unique.dedup();
    if unique.iter().any(|candidate| candidate.by != By::ControlPath) {
        unique.retain(|candidate| candidate.by != By::ControlPath);
    }
    // Reading the page again is a safer way back to an element than its place among its siblings.
    let has_a_name_or_an_id = unique.iter().any(|candidate| candidate.score > 0.7);
    if !found.is_given && (found.is_by_position || !has_a_name_or_an_id) {
        unique.retain(|candidate| !candidate.is_positional());
        unique.push(Candidate { by: By::Layout, score: 0.6, ..Candidate::default() });
    }
    unique
}

fn by_the_element(tree: &Tree, found: &Found, phrase: &Phrase, test_ids: &[String]) -> Vec<Candidate> {
    let node = &tree[found.node];
    let is_placed = found.nth.is_some() || !found.within.is_empty();
    // Where the phrase gives only a kind and a place, the name is one of the things that vary.
    let is_content = phrase.is_placed() && !node.is_control();
    let is_nameless = !found.is_named() && (is_content || is_placed && (found.nth.is_some() || phrase.has_values()));
    // `Sort: Name` will have another name once something else is chosen.
    let says_its_choice = phrase.noun() == Some(Noun::Select) && matches!(found.how, Match::Trimmed | Match::Partial);
    let is_by_layout = !found.is_given && (found.is_by_position || found.label.is_some() || says_its_choice);
    if is_by_layout {
        // A name that is unique today says nothing of the place that the phrase gives, and a numbered id little.
        let is_numbered = |candidate: &Candidate| candidate.value.iter().any(|value| value.contains(char::is_numeric));
        let mut by_identifier = by_identifier(node, test_ids);
        by_identifier.retain(|candidate| found.nth.is_none() && !(found.is_by_position && is_numbered(candidate)));
        return by_identifier;
    }
    let by_name = if is_nameless { by_kind(tree, found) } else { by_name(node, phrase) };
    if found.nth.is_some() || phrase.name_has_values() {
        return by_name;
    }
    [by_identifier(node, test_ids), by_name, by_icon(tree, found.node), by_path(tree, found.node, test_ids, !is_placed)]
        .concat()
}

/// The last resort, for an element that was pointed at and that nothing else tells from others.
fn whole_path(tree: &Tree, index: usize) -> String {
    let outward = [index].into_iter().chain(tree.ancestors(index)).filter(|at| tree[*at].parent.is_some());
    let mut steps: Vec<String> = outward.map(|at| format!("/{}[{}]", tree[at].tag, tree[at].nth)).collect();
    steps.reverse();
    steps.concat()
}

fn candidate(by: By, score: f64, value: &str) -> Candidate {
    Candidate { by, score, value: Some(value.to_owned()), ..Candidate::default() }
}

fn by_identifier(node: &Node, test_ids: &[String]) -> Vec<Candidate> {
    let test_id = test_ids.iter().find_map(|name| {
        Some(Candidate { attribute: Some(name.clone()), ..candidate(By::TestId, 0.98, stable_attr(node, name)?) })
    });
    let id = stable_attr(node, "id").map(|id| candidate(By::Id, 0.95, id));
    [test_id, id, stable_attr(node, "name").map(|name| candidate(By::Name, 0.82, name))].into_iter().flatten().collect()
}

fn by_role(node: &Node, name: Option<&str>, exact: bool, score: f64) -> Candidate {
    let (role, exact) = (Some(node.role.clone()), name.map(|_| exact));
    Candidate { by: By::Role, score, role, name: name.map(str::to_owned), exact, ..Candidate::default() }
}

fn by_name(node: &Node, phrase: &Phrase) -> Vec<Candidate> {
    let usable = |text: &&str| !text.is_empty() && text.len() <= MAX_NAME_LENGTH && !text.ends_with('…');
    let exact = |by, score, text: &str| {
        Some(text).filter(usable).map(|text| Candidate { exact: Some(true), ..candidate(by, score, text) })
    };
    let (has_role, is_input) =
        (!node.role.is_empty(), roles::is_field(&node.role) || roles::is_checkable(&node.role) || node.tag == "input");
    // The longest stretch without a digit still finds `Basket (2)` once it says `Basket (3)`.
    let stem = node
        .label()
        .split(char::is_numeric)
        .map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()))
        .max_by_key(|part| part.len());
    let stem = stem.filter(|stem| node.label().contains(char::is_numeric) && usable(stem) && !phrase.is_quoted());
    let is_one_of_a_kind =
        matches!(node.role.as_str(), "alert" | "status" | "dialog" | "alertdialog" | "main" | "banner" | "contentinfo");
    [
        (has_role && usable(&node.name.as_str())).then(|| by_role(node, Some(&node.name), true, 0.92)),
        exact(By::Label, 0.9, &node.name).filter(|_| is_input),
        exact(By::Placeholder, 0.85, node.attr("placeholder")),
        exact(By::AltText, 0.78, node.attr("alt")),
        exact(By::Title, 0.76, node.attr("title")),
        exact(By::Text, 0.75, &node.text).filter(|_| !is_input && node.role != "listbox"),
        stem.map(|stem| {
            if node.name.is_empty() {
                Candidate { exact: Some(false), ..candidate(By::Text, 0.7, stem) }
            } else {
                by_role(node, Some(stem), false, 0.7)
            }
        }),
        is_one_of_a_kind.then(|| Candidate { exact: Some(false), ..by_role(node, None, false, 0.6) }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn by_kind(tree: &Tree, found: &Found) -> Vec<Candidate> {
    let node = &tree[found.node];
    if let Some(class) = &found.counted_class {
        return vec![candidate(By::Css, 0.68, &format!(".{class}"))];
    }
    let by_class = candidate(By::Css, 0.68, &kind_selector(node));
    let by_role = (!node.role.is_empty() && found.fit == Fit::Exact).then(|| by_role(node, None, true, 0.92));
    // A row's heading is counted among its cells.
    let among_cells = matches!(node.tag.as_str(), "td" | "th").then(|| candidate(By::Css, 0.66, "td, th"));
    by_role.into_iter().chain([by_class]).chain(among_cells).collect()
}

fn by_icon(tree: &Tree, index: usize) -> Vec<Candidate> {
    let is_class =
        |mark: &&str| tree.below(index).any(|at| tree[at].attr("class").split(' ').any(|class| class == *mark));
    let classes: String = icon_classes(tree, index)
        .filter(is_class)
        .filter(|class| is_plain(class))
        .take(3)
        .map(|class| format!(":has(.{class})"))
        .collect();
    let is_usable = !classes.is_empty() && is_plain(&tree[index].tag);
    is_usable.then(|| candidate(By::Css, 0.72, &format!("{}{classes}", tree[index].tag))).into_iter().collect()
}

/// Paths from the nearest anchor: one by classes and, where a place may identify it, one by position.
fn by_path(tree: &Tree, index: usize, test_ids: &[String], may_be_positional: bool) -> Vec<Candidate> {
    let (mut by_class, mut by_position) = (Vec::new(), Vec::new());
    for at in
        [index].into_iter().chain(tree.ancestors(index)).filter(|at| tree[*at].tag != "slot").take(MAX_PATH_LENGTH)
    {
        let node = &tree[at];
        let anchor =
            anchor_selector(node, test_ids).filter(|_| at != index).or((node.tag == "body").then(|| "body".to_owned()));
        by_class.insert(0, anchor.clone().unwrap_or_else(|| kind_selector(node)));
        by_position.insert(0, anchor.clone().unwrap_or_else(|| format!("{}:nth-of-type({})", node.tag, node.nth)));
        if anchor.is_some() {
            break;
        }
    }
    let own = kind_selector(&tree[index]);
    let is_telling = own.contains('.') || tree[index].tag == "h1";
    let mut paths = Vec::new();
    paths.extend((is_telling || !may_be_positional).then(|| candidate(By::Css, 0.68, &own)));
    paths.extend((may_be_positional && is_telling).then(|| candidate(By::Css, 0.66, &by_class.join(" > "))));
    paths.push(if may_be_positional {
        candidate(By::Css, 0.55, &by_position.join(" > "))
    } else {
        candidate(By::Css, 0.55, &format!(":scope {}", by_position.last().map_or("*", String::as_str)))
    });
    paths
}

/// Containers that may tell an element from its twins, nearest first.
fn surroundings(tree: &Tree, index: usize, test_ids: &[String]) -> impl Iterator<Item = Container> {
    let twins: Vec<usize> = fingerprint::twins(tree, index).collect();
    let holds_no_twin = move |at: &usize| !twins.iter().any(|twin| tree.subtree(*at).contains(twin));
    tree.ancestors(index).take_while(holds_no_twin).flat_map(move |at| {
        let node = &tree[at];
        let own = tree[index].text.as_str();
        let containing = distinguishing_texts(tree, at).find(|text| is_record(node) && *text != own);
        let title = titles(tree, at).find(|(title, _)| *title != own && title.len() <= 60).filter(|_| !is_record(node));
        let anchor = anchor_selector(node, test_ids).filter(|anchor| !anchor.contains(char::is_numeric));
        [
            containing.map(|text| Container { containing: Some(text.to_owned()), ..kind_of(node) }),
            anchor.map(|css| Container { css: Some(css), ..Container::default() }),
            title.map(|(title, _)| Container { title: Some(title.to_owned()), ..kind_of(node) }),
            roles::is_landmark(&node.role).then(|| kind_of(node)),
        ]
        .into_iter()
        .flatten()
    })
}
