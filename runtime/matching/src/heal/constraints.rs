//! What a phrase says outright about its element. No likeness makes up for an element that is not so.

use yam_driver::{Tree, roles};
use yam_formats::bindings::{Container, Entry, Trait};

use crate::features::{Page, fingerprint};
use crate::layout::records;
use crate::locate::pick_nth;
use crate::phrase::Phrase;
use crate::vocabulary::words;

pub(super) struct Constraints<'a> {
    /// Its name is quoted, or is one of the run's values.
    name: Option<&'a str>,
    /// For what is no control, the phrase's words and those of the text that was recorded.
    wording: Option<(Vec<String>, Vec<String>)>,
    /// What its row holds.
    texts: Vec<&'a str>,
    containers: Vec<&'a Container>,
    titles: Vec<Vec<String>>,
    nth: Option<i32>,
}

impl<'a> Constraints<'a> {
    /// What all of an entry's candidates require came from its phrase.
    pub(super) fn of(entry: &'a Entry, phrase: &'a Phrase) -> Self {
        let first = entry.candidates.first().filter(|_| phrase.is_placed());
        let is_shared = |container: &&_| entry.candidates.iter().all(|other| other.within.contains(container));
        let within = || first.iter().flat_map(|first| &first.within).filter(is_shared);
        let print = &entry.fingerprint;
        let said = print.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&print.text);
        let is_quoted = phrase.is_quoted() && phrase.quoted_texts().next() == Some(said);
        let name = Some(said).filter(|_| is_quoted || phrase.name_has_values() && print.name.is_some());
        let is_content =
            !print.traits.get(&Trait::Role).or(print.role.as_ref()).is_some_and(|role| roles::is_control(role))
                && print.tag != "a"
                && !phrase.names_a_control();
        let values = phrase.values().iter().map(|(_, value)| value.as_str());
        let in_name = |value: &&str| name.is_some_and(|name| name.contains(value));
        Self {
            name,
            wording: is_content.then(|| (phrase.own_words(), words::of(said))),
            texts: within()
                .filter_map(|container| container.containing.as_deref())
                .chain(values.filter(|value| !in_name(value)))
                .collect(),
            containers: within().collect(),
            titles: within().filter_map(|container| container.title.as_deref()).map(words::of_name).collect(),
            nth: first.and_then(|first| first.nth.or(within().find_map(|container| container.nth))),
        }
    }

    pub(super) fn are_met_by(&self, page: &Page, index: usize) -> bool {
        let tree = page.tree;
        self.name.is_none_or(|name| tree[index].label() == name)
            && self
                .wording
                .iter()
                .all(|(named, old)| page.vocabulary.still_says(named, old, &words::of(tree[index].label())))
            && self.texts.iter().all(|text| is_with(tree, index, text))
            && self.containers.iter().all(|container| records::is_in_naming_part(tree, index, container))
            && self.titles.iter().all(|title| is_under(page, index, title))
            && self.nth.is_none_or(|nth| is_nth(tree, index, nth))
    }
}

/// The text is in its own row, or else nearer to it than to any element like it.
pub(super) fn is_with(tree: &Tree, index: usize, text: &str) -> bool {
    let holds = |at: usize| {
        tree.subtree(at).find(|at| {
            [tree[*at].text.as_str(), tree[*at].value.as_deref().unwrap_or_default()]
                .iter()
                .any(|said| tree.is_leaf(*at) && words::find_whole(said, text).is_some())
        })
    };
    let is_small = |at: &usize| tree.subtree(*at).len() <= 400;
    let nearest =
        [index].into_iter().chain(tree.ancestors(index)).take_while(is_small).find_map(|at| Some((at, holds(at)?)));
    nearest.is_some_and(|(holder, leaf)| {
        let is_kin = |at: usize| (&tree[at].role, tree[at].label()) == (&tree[index].role, tree[index].label());
        let has_rival =
            tree.subtree(holder).any(|at| !tree.subtree(index).contains(&at) && tree[at].is_control() && is_kin(at));
        !has_rival && records::around(tree, leaf).is_none_or(|record| tree.subtree(record).contains(&index))
    })
}

fn is_under(page: &Page, index: usize, title: &[String]) -> bool {
    let tree = page.tree;
    let starts = tree.ancestors(index).take(3).filter_map(|at| tree.texts(at).next()).map(|at| tree[at].text.as_str());
    let mut titles = page
        .titles_over(index)
        .into_iter()
        .take(4)
        .map(|title| page.title_text(title))
        .chain(starts)
        .map(words::of_name);
    titles.any(|other| title.iter().all(|word| words::has(&other, word)) || words::overlap(title, &other) >= 0.66)
}

/// Among the elements like it or, where each has a name of its own, among the rows that they are in.
fn is_nth(tree: &Tree, index: usize, nth: i32) -> bool {
    let mut alike: Vec<usize> = fingerprint::twins(tree, index).chain([index]).collect();
    let mut own = index;
    if let ([_], Some(record)) = (&alike[..], records::around(tree, index)) {
        let heads_columns = |at: usize| tree.children(at).any(|cell| tree[cell].role == "columnheader");
        let rows = tree[record].parent.into_iter().flat_map(|parent| tree.children(parent));
        (alike, own) = (rows.filter(|at| tree[*at].tag == tree[record].tag && !heads_columns(*at)).collect(), record);
    }
    alike.sort_unstable();
    pick_nth(alike, nth) == Some(own)
}
