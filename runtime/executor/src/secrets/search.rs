//! Finds all secrets in a text, in all their spellings, with one pass for each level of escapes.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::escapes::Decoded;
use super::spellings::{self, SHORTEST_RECASED};

/// The most levels of escapes that are undone. An address inside JSON inside HTML has three.
const MOST_LEVELS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Exact,
    AnyCase,
    Base64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Needle {
    text: String,
    kind: Kind,
}

pub(super) struct Search {
    needles: Vec<Needle>,
    /// Finds all needles in one pass. `None` if the secrets are too large for an automaton.
    automaton: Option<AhoCorasick>,
}

fn needles_of(secret: &str) -> impl Iterator<Item = Needle> {
    let mut written = vec![secret.to_owned(), yam_formats::collapsed(secret)];
    written.extend(spellings::laid_out(secret));
    written.extend(spellings::in_boxes(secret));
    written.extend(spellings::with_other_signs(secret));
    written.extend(spellings::escaped(secret));
    let mut kind = Kind::Exact;
    if secret.len() >= SHORTEST_RECASED {
        written.push(secret.to_uppercase());
        if !spellings::is_ordinary_word(secret) {
            // The automaton ignores the case of ASCII letters only.
            written.push(secret.to_lowercase());
            kind = Kind::AnyCase;
        }
    }
    let written = written.into_iter().map(move |text| Needle { text, kind });
    let encoded = spellings::in_base64(secret).into_iter().map(|text| Needle { text, kind: Kind::Base64 });
    // Decoding a text also decodes whatever in the secret looks like an escape.
    let decoded = |needle: &Needle| Some(Needle { text: Decoded::of(&needle.text)?.text, kind: needle.kind });
    written.chain(encoded).flat_map(move |needle| std::iter::successors(Some(needle), decoded).take(MOST_LEVELS + 1))
}

impl Search {
    pub(super) fn new(secrets: &[String]) -> Self {
        let distinct: BTreeSet<Needle> = secrets.iter().flat_map(|secret| needles_of(secret)).collect();
        let needles: Vec<Needle> = distinct.into_iter().filter(|needle| !needle.text.trim().is_empty()).collect();
        // The automaton is rebuilt for each new secret, so it has to be quick to build.
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .ascii_case_insensitive(true)
            .build(needles.iter().map(|needle| &needle.text));
        Self { automaton: automaton.ok(), needles }
    }

    /// Finds the secrets in the text. `counts` judges each occurrence, in the text as it is decoded at that level.
    pub(super) fn find(&self, text: &str, counts: &dyn Fn(&str, &Range<usize>) -> bool) -> Vec<Range<usize>> {
        if self.needles.is_empty() { Vec::new() } else { self.find_at(0, text, counts) }
    }

    fn find_at(&self, level: usize, text: &str, counts: &dyn Fn(&str, &Range<usize>) -> bool) -> Vec<Range<usize>> {
        let mut found = self.whole(text);
        found.extend(self.cut_short(text));
        found.retain(|range| counts(text, range));
        if level < MOST_LEVELS
            && let Some(decoded) = Decoded::of(text)
        {
            found.extend(self.find_at(level + 1, &decoded.text, counts).iter().map(|range| decoded.origin(range)));
        }
        found
    }

    fn whole(&self, text: &str) -> Vec<Range<usize>> {
        let Some(automaton) = &self.automaton else { return std::iter::once(0..text.len()).collect() };
        let judged = automaton.find_overlapping_iter(text).filter_map(|found| {
            let needle = &self.needles[found.pattern()];
            match needle.kind {
                Kind::AnyCase => Some(found.range()),
                _ if text[found.range()] != needle.text => None,
                Kind::Exact => Some(found.range()),
                Kind::Base64 => Some(with_its_ends(text, found.range())),
            }
        });
        judged.collect()
    }

    /// The places where a text that was cut short ends in the start of a secret.
    fn cut_short(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (end, _) in text.match_indices('…') {
            for needle in &self.needles {
                let mut lengths = (2..needle.text.len().min(end + 1)).rev();
                let length = lengths.find(|length| is_start_of(needle, text, end - length..end));
                found.extend(length.map(|length| end - length..end));
            }
        }
        found
    }
}

/// Whether the part is the start of the secret. The last letters of a word, as in `Saving…`, match too often to count.
fn is_start_of(needle: &Needle, text: &str, part: Range<usize>) -> bool {
    let Some((written, start)) = text.get(part.clone()).zip(needle.text.get(..part.len())) else { return false };
    if part.len() >= SHORTEST_RECASED {
        return written == start || (needle.kind == Kind::AnyCase && written.eq_ignore_ascii_case(start));
    }
    written == start && needle.kind != Kind::Base64 && !text[..part.start].ends_with(char::is_alphanumeric)
}

/// Widens a match in base64 by a character at each end, since those hold a few bits of the secret too.
fn with_its_ends(text: &str, found: Range<usize>) -> Range<usize> {
    let is_base64 = |character: char| character.is_ascii_alphanumeric();
    let start = found.start - usize::from(text[..found.start].ends_with(is_base64));
    start..found.end + usize::from(text[found.end..].starts_with(is_base64))
}
