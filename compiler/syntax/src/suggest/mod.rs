//! Rewrites a line that is not a sentence as the nearest one that is. A suggestion is only ever offered as a fix;
//! nothing here decides what a step does.

mod intents;
mod parts;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use yam_formats::near;
use yam_formats::plan::step::Action;

use crate::pattern::{Pattern, SENTENCES};
use crate::sentence::{condition_facts, fit};
use crate::token::{Kind, Words};
use crate::{parse_sentence, print, token};

const MAX_REWRITES: usize = 3;
/// Longer lines are prose, not a sentence gone wrong.
const MAX_WORDS: usize = 40;

static KEYWORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut keywords = vec!["only".to_owned(), "unless".to_owned()];
    for (_, pattern) in SENTENCES.iter() {
        pattern.walk(&mut |part| {
            if let Pattern::Word(spellings) = part {
                keywords.extend(spellings.iter().map(|spelling| spelling.to_lowercase()));
            }
        });
    }
    keywords.sort_by_key(|keyword| (keyword.len(), keyword.clone()));
    keywords.dedup();
    keywords
});

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

fn lexed<T>(text: &str, read: impl FnOnce(Words) -> T) -> T {
    read(Words { source: text, tokens: &token::tokens(text, text) })
}

fn action_of(text: &str) -> Option<Action> {
    lexed(text, |words| fit(words).ok()).map(|(step, _)| step.action())
}

/// Valid lines to write instead, best first.
pub(crate) fn rewrites(words: Words) -> Vec<String> {
    if words.len() > MAX_WORDS || negations(words) > 1 {
        return Vec::new();
    }
    if let Some(guarded) = with_guard(words) {
        return vec![guarded];
    }
    let mut found: Vec<String> = intents::readings(&parts::Parts::of(words))
        .filter_map(|(action, facts)| print::sentence(action, &facts))
        .map(|sentence| capitalised(&sentence))
        .filter(|sentence| action_of(sentence).is_some())
        .take(MAX_REWRITES)
        .collect();
    // A small repair keeps the writer's own words, so it leads unless the parts of the line say something else.
    let meant = found.first().and_then(|best| action_of(best));
    for repair in repairs(words).filter(|repair| action_of(repair).is_some()).take(1) {
        let agrees =
            meant.is_none() || meant == action_of(&repair) || !intents::is_cue(words.text(0)) && !has_value(words);
        found.insert(if agrees { 0 } else { found.len() }, repair);
    }
    found.retain(|rewrite| keeps_the_parts(words, rewrite));
    let mut steps = Vec::new();
    found.retain(|sentence| {
        let step = parse_sentence(sentence).ok();
        let is_new = !steps.contains(&step);
        steps.push(step);
        is_new
    });
    found.truncate(MAX_REWRITES);
    found
}

/// Whether the rewrite has each of the line's values and names.
fn keeps_the_parts(words: Words, rewrite: &str) -> bool {
    let rewrite = rewrite.to_lowercase();
    let is_a_name = |at: usize| at > 0 && words.text(at).starts_with(char::is_uppercase) && !words.is(at, "i");
    let is_kept = |at: usize| {
        let text = if words.is_value(at) { words.inside(at) } else { words.text(at) }.to_lowercase();
        rewrite.contains(&text) || rewrite.split(' ').any(|word| is_a_slip(&text, word))
    };
    (0..words.len()).filter(|at| words.is_value(*at) || is_a_name(*at)).all(is_kept)
}

fn negations(words: Words) -> usize {
    let is_negation = |at: &usize| words.is(*at, "not never no") || words.text(*at).ends_with("n't");
    (0..words.len()).filter(is_negation).count()
}

fn has_value(words: Words) -> bool {
    (0..words.len()).any(|index| words.is_value(index))
}

pub(crate) fn condition(words: Words) -> Option<String> {
    let is_valid = |text: &String| lexed(text, |words| condition_facts(words).is_ok());
    if words.len() > MAX_WORDS {
        return None;
    }
    repairs(words).find(is_valid).or_else(|| {
        let claim = format!("Verify {}", words.clean());
        let parts = lexed(&claim, parts::Parts::of);
        let claims = intents::readings(&parts).filter(|(action, _)| *action == Action::Expect);
        let guarding = |(key, text)| (if key == "target" { "guarded" } else { key }, text);
        claims.filter_map(|(_, facts)| print::condition(&facts.into_iter().map(guarding).collect())).find(is_valid)
    })
}

/// The line with one slip mended: filler dropped from its ends, or a misspelt keyword put right.
fn repairs(words: Words) -> impl Iterator<Item = String> {
    const FILLER: &str = "please now then next first finally and also just kindly i we you user given when - * • ,";
    let is_filler =
        move |index: &usize| words.is(*index, FILLER) || (*index == 0 && words.text(0).starts_with(char::is_numeric));
    let start = (0..words.len()).take_while(is_filler).count();
    let start = start + 2 * usize::from(words.is(start, "the") && words.is(start + 1, "user"));
    let end = words.len() - (start..words.len()).rev().take_while(|index| words.is(*index, "please now ,")).count();
    let trimmed = (end < words.len() || start > 0).then(|| capitalised(&words.slice(start..end).clean()));
    let respelt = (0..words.len()).filter_map(move |index| {
        let written = words.text(index);
        let is_known = KEYWORDS.contains(&written.to_lowercase()) || intents::is_cue(written);
        if is_known || words.kind(index) != Some(Kind::Word) {
            return None;
        }
        let keyword =
            near::nearest(written, KEYWORDS.iter().map(String::as_str)).filter(|near| is_a_slip(written, near))?;
        let keyword = if written.starts_with(char::is_uppercase) { capitalised(keyword) } else { keyword.to_owned() };
        let whole = words.span();
        let span = words.tokens[index].span;
        let text = |start: u32, end: u32| &words.source[start as usize..end as usize];
        Some(format!("{}{keyword}{}", text(whole.start, span.start), text(span.end, whole.end)))
    });
    trimmed.into_iter().chain(respelt)
}

/// Whether the one word is the other mistyped. A short word that differs in a letter is more likely another word, as
/// `Lock` and `Look` are.
pub(super) fn is_a_slip(written: &str, meant: &str) -> bool {
    let written = written.to_lowercase();
    let letters = |word: &str| word.chars().collect::<BTreeSet<_>>();
    let has_another_letter = written.len() == meant.len() && letters(&written) != letters(meant);
    written.len() > 3
        && written.chars().next() == meant.chars().next()
        && near::is_plain_slip(&written, meant, [])
        && !(has_another_letter && written.len() < 6)
}

/// `If …, step` and `step if …` as a guarded step.
fn with_guard(words: Words) -> Option<String> {
    let at = (0..words.len()).find(|index| words.is(*index, "if unless"))?;
    let (written, step) = match at {
        0 | 1 => {
            let comma = (at..words.len()).find(|index| words.is(*index, ", then"))?;
            (words.slice(at + 1..comma), words.slice(comma + 1 + usize::from(words.is(comma + 1, "then"))..))
        }
        _ => (words.slice(at + 1..), words.slice(..(1..=at).rfind(|end| !words.is(end - 1, "only ,"))?)),
    };
    let mut step = fit(step).ok()?.0;
    step.lead_in.iter_mut().for_each(|lead_in| lead_in.guard_comes_first = true);
    let written = match step.target() {
        Some(target) if written.is(0, "it") => format!("{} {}", target.phrase, written.slice(1..).clean()),
        _ => written.clean(),
    };
    let condition =
        lexed(&written, |words| condition_facts(words).ok().map(|_| words.clean()).or_else(|| condition(words)))?;
    let opening = if words.is(at, "if") { "Only if" } else { "Unless" };
    let subject_first = format!("{opening} {condition}, go back");
    step.guard = parse_sentence(&subject_first).ok()?.guard;
    print::print(&step)
}
