//! Spells the ways in which a sentence can go on. A snippet stops short where it would have to guess a meaning.

use std::collections::BTreeSet;

use super::follow::Pending;
use crate::pattern::{Pattern, Slot};
use crate::suggest::capitalised;

/// Only a snippet's first words are worth a list entry each.
const BRANCHING_WORDS: usize = 3;
/// At the start of a line, a longer list would bury the other sentences.
const FEW_MEANINGS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Snippet {
    pub label: String,
    /// With tab stops, as the Language Server Protocol spells them.
    pub text: String,
    /// Up to the first tab stop, for an editor that has none.
    pub plain: String,
    pub doc: String,
}

impl Snippet {
    /// `text` holds no `$`, `\` or `}` of its own.
    pub(super) fn of(text: &str, doc: &str) -> Self {
        let plain = text.split('$').next().unwrap_or_default().to_owned();
        Self { label: plain.trim_end().to_owned(), text: text.to_owned(), plain, doc: doc.to_owned() }
    }
}

pub(super) struct Speller<'a> {
    /// The start of the first word, in lower case.
    pub typed: &'a str,
    pub starts_line: bool,
    pub doc: &'a str,
    pub snippets: Vec<Snippet>,
    /// The slots that could be filled next, each with its fact.
    pub slots: Vec<(Slot, &'static str)>,
}

#[derive(Clone, Copy)]
enum Piece<'p> {
    Word(&'p str),
    Slot(Slot),
}

impl Speller<'_> {
    pub(super) fn spell(&mut self, pending: Pending) {
        self.go_on(pending, Vec::new());
    }

    fn go_on<'p>(&mut self, mut pending: Pending<'p>, mut pieces: Vec<Piece<'p>>) {
        while let Some(next) = pending.pop() {
            let is_first = pieces.is_empty();
            // Synonyms are offered only to someone who has begun to type one.
            let wants_synonyms = is_first && !self.typed.is_empty();
            match next {
                Pattern::Word(spellings) if is_first && !spellings[0].to_lowercase().starts_with(self.typed) => return,
                Pattern::Word(spellings) => pieces.push(Piece::Word(&spellings[0])),
                Pattern::Slot(slot, key) => {
                    self.slots.extend(is_first.then_some((*slot, *key)));
                    if wants_synonyms || is_first && matches!(slot, Slot::Target | Slot::Reference | Slot::Name) {
                        return;
                    }
                    pieces.push(Piece::Slot(*slot));
                }
                Pattern::Unoffered => return,
                Pattern::Fact(..) | Pattern::Yields => {}
                Pattern::Sequence(parts) => pending.extend(parts.iter().rev()),
                Pattern::Choice(parts) if parts.len() == 1 => pending.push(&parts[0]),
                Pattern::Choice(parts) => {
                    let mut meanings = BTreeSet::new();
                    let parts: Vec<_> =
                        parts.iter().filter(|part| meanings.insert(meaning(part)) || wants_synonyms).collect();
                    let is_early =
                        pieces.len() < BRANCHING_WORDS && pieces.iter().all(|piece| matches!(piece, Piece::Word(_)));
                    if parts.len() > 1 && !is_first && (!is_early || self.starts_line && parts.len() > FEW_MEANINGS) {
                        return self.offer(&pieces, " ");
                    }
                    return parts.iter().for_each(|part| self.go_on([&pending[..], &[part]].concat(), pieces.clone()));
                }
                Pattern::Optional(inner) | Pattern::Repeated(inner) => {
                    if wants_synonyms || is_first && !meaning(inner).is_empty() {
                        self.go_on([&pending[..], &[inner]].concat(), Vec::new());
                    }
                }
            }
        }
        self.offer(&pieces, "");
    }

    fn offer(&mut self, pieces: &[Piece], ending: &str) {
        let mut label = String::new();
        let mut text = String::new();
        let mut plain = None;
        let mut stops = 1..;
        for piece in pieces {
            if !(label.is_empty() || label.ends_with('=') || matches!(piece, Piece::Word("," | "="))) {
                label.push(' ');
                text.push(' ');
            }
            match *piece {
                Piece::Word(word) => {
                    let word = if word.ends_with(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() };
                    let word = if label.is_empty() && self.starts_line { capitalised(&word) } else { word };
                    label += &word;
                    text += &word.replace('\\', "\\\\").replace('$', "\\$");
                }
                Piece::Slot(slot) => {
                    plain.get_or_insert_with(|| label.clone());
                    let stop = stops.next().unwrap_or_default();
                    let (shown, hole) = match slot {
                        Slot::Target => ("…", format!("${{{stop}:the element}}")),
                        Slot::Value | Slot::Operand | Slot::Quoted | Slot::Address | Slot::Key => {
                            ("\"…\"", format!("\"${stop}\""))
                        }
                        Slot::Reference => ("{…}", format!("{{${stop}}}")),
                        Slot::Number | Slot::Count => ("N", format!("${{{stop}:1}}")),
                        Slot::Name | Slot::Words => ("name", format!("${{{stop}:name}}")),
                    };
                    label += shown;
                    text += &hole;
                }
            }
        }
        if !label.is_empty() && self.snippets.iter().all(|other| other.label != label) {
            let plain = plain.unwrap_or_else(|| format!("{label}{ending}"));
            self.snippets.push(Snippet { label, text: text + ending, plain, doc: self.doc.to_owned() });
        }
    }
}

/// Two wordings mean the same when they state the same facts and fill the same slots.
fn meaning(pattern: &Pattern) -> BTreeSet<(&'static str, &'static str)> {
    let mut facts = BTreeSet::new();
    pattern.walk(&mut |part| {
        facts.extend(match part {
            Pattern::Fact(key, value) => Some((*key, *value)),
            Pattern::Slot(_, key) => Some((*key, "")),
            _ => None,
        });
    });
    facts
}
