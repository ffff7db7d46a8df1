//! Explains a line that is not a sentence: where it stopped fitting, and what to write instead.

use yam_formats::{Code, Diagnostic, Span, near, shortened};

use crate::grammar::{self, Stop};
use crate::sentence::{Mismatch, condition_facts, fit, second_sentence};
use crate::suggest::{self, capitalised};
use crate::token::{self, Words};

pub(crate) fn sentence(words: Words, mismatch: Mismatch) -> Box<Diagnostic> {
    if !matches!(mismatch, Mismatch::Malformed(_))
        && let Some(error) = two_sentences(words)
    {
        return error.into();
    }
    let Some(first) = words.tokens.first() else {
        return Diagnostic::new(Code::NoMatch, None, "the line is empty").into();
    };
    let is_claim = (1..words.len()).any(|index| words.is(index, "should must"));
    let mut error = match mismatch {
        Mismatch::Malformed(error) => return error,
        Mismatch::NoElement(range) => return no_element(words.slice(range)).into(),
        Mismatch::StrayWord(0) if grammar::opens_sentence(first) => {
            stopped(words, grammar::explain_sentence(words.tokens, Some(first.word)), "sentence")
        }
        Mismatch::StrayWord(index) => stray(words, index),
        Mismatch::NoForm if !is_claim && !grammar::opens_sentence(first) => {
            let message = format!("no sentence starts with `{}`", shortened(words.text(0), 40));
            Diagnostic::new(Code::NoMatch, first.span, message).label("not a verb that Yam knows")
        }
        Mismatch::NoForm => {
            let by_first_word = grammar::explain_sentence(words.tokens, Some(first.word));
            let by_subject = (is_claim || words.is(0, "the")) && !words.is(0, "every each all no none there");
            let by_subject = by_subject.then(|| grammar::explain_sentence(words.tokens, None));
            stopped(words, by_subject.filter(|stop| stop.at > by_first_word.at).unwrap_or(by_first_word), "sentence")
        }
    };
    let starts_line = words.source[..first.span.start as usize].trim_end_matches([' ', '\t']).ends_with(',');
    for rewrite in suggest::rewrites(words) {
        let rewrite = if starts_line { lowered_first(&rewrite) } else { rewrite };
        error = rewritten(error, words, rewrite);
    }
    if error.fixes.is_empty() {
        error = error.help("Yam has no sentence that says all of this; `yam help flows` lists those that it has");
    }
    error.into()
}

pub(crate) fn condition(words: Words, mismatch: Mismatch) -> Box<Diagnostic> {
    let error = match mismatch {
        Mismatch::Malformed(error) => return error,
        Mismatch::NoElement(range) => return no_element(words.slice(range)).into(),
        Mismatch::StrayWord(index) => stray(words, index),
        Mismatch::NoForm => stopped(words, grammar::explain_condition(words.tokens), "condition"),
    };
    let is_whole = |end: &usize| condition_facts(words.slice(..*end)).is_ok() && fit(words.slice(*end..)).is_ok();
    if let Some(end) = (1..words.len()).find(is_whole) {
        let last = words.slice(end - 1..end).span();
        let error = Diagnostic::new(Code::NoMatch, words.slice(end..=end).span(), "a comma must end the condition");
        return error.label("the step starts here").fix("add a comma", Span { start: last.end, ..last }, ",").into();
    }
    match suggest::condition(words) {
        Some(rewrite) => rewritten(error, words, rewrite),
        None => error.help("a condition reads like `the banner is visible` or `{count} is greater than 3`"),
    }
    .into()
}

/// A rewrite is a guess at what was meant, so only a slip is mended unasked.
fn rewritten(error: Diagnostic, words: Words, rewrite: String) -> Diagnostic {
    let tokens = token::tokens(&rewrite, &rewrite);
    let new = Words { source: &rewrite, tokens: &tokens };
    let keeps =
        |at: usize| words.kind(at) == new.kind(at) && (!words.is_value(at) || words.inside(at) == new.inside(at));
    let is_slip = (0..words.len().max(new.len())).all(keeps) && near::is_plain_slip(&words.clean(), &rewrite, []);
    let error = error.fix(format!("write `{rewrite}`"), words.span(), rewrite);
    if is_slip { error } else { error.guessing() }
}

pub(crate) fn unclosed_quote(words: Words, quote: usize) -> Diagnostic {
    let rest = words.slice(quote..).span();
    let error =
        Diagnostic::new(Code::NoMatch, words.tokens[quote].span, "this quote is never closed").label("opened here");
    if words.source[rest.range()].contains("\\\"") {
        return error.help(r#"`\"` is a quote inside the text; to end text with a backslash, write `\\""#);
    }
    let closed_after = |index: usize| {
        let whole = words.span();
        let end = words.tokens[index].span.end as usize;
        let line = format!("{}\"{}", &words.source[whole.start as usize..end], &words.source[end..whole.end as usize]);
        fit(Words { source: &line, tokens: &token::tokens(&line, &line) }).is_ok().then_some(Span::new(end, end))
    };
    match (quote + 1..words.len()).find_map(closed_after) {
        Some(place) => error.fix("close it", place, "\"").guessing(),
        None => error,
    }
}

fn two_sentences(words: Words) -> Option<Diagnostic> {
    let (joint, start) = (1..words.len()).find_map(|index| {
        let start = second_sentence(words, index)?;
        fit(words.slice(..index)).is_ok().then_some((index, start))
    })?;
    let first = words.slice(..joint).span();
    let second = words.slice(start..).span();
    let line = words.source[..first.start as usize].rsplit(['\n', '\r']).next().unwrap_or_default();
    // Under a guard, the second step is guarded too.
    let verb = if line.trim().is_empty() { capitalised(words.text(start)) } else { words.text(start).to_owned() };
    let replaced = Span { start: first.end, end: words.tokens[start].span.end };
    let error = Diagnostic::new(Code::NoMatch, second, "this line holds two steps").label("the second");
    let error = error.beside(first, "the first").fix("give each its own line", replaced, format!("\n{line}{verb}"));
    Some(error.guessing().help("if it is all one name, put the name in double quotes"))
}

fn no_element(phrase: Words) -> Diagnostic {
    Diagnostic::new(Code::NoMatch, phrase.span(), format!("Yam has no sentence that says this of {}", shortened(&phrase.clean(), 60)))
        .label("this is not an element")
        .help("`yam help flows` has the sentences for files, requests and the page; if it is an element, put its name in double quotes")
}

fn stray(words: Words, index: usize) -> Diagnostic {
    let message = format!("`{}` does not read as part of an element's name", shortened(words.text(index), 40));
    Diagnostic::new(Code::NoMatch, words.slice(index..=index).span(), message)
        .label("the sentence stops fitting here")
        .help("if it is part of the name, put the name in double quotes")
}

fn stopped(words: Words, stop: Stop, what: &str) -> Diagnostic {
    const SHOWN: usize = 15;
    let mut expected = stop.expected;
    if expected.is_empty() {
        return Diagnostic::new(Code::NoMatch, words.span(), format!("this is not a {what} that Yam knows"));
    }
    expected.sort_by_key(|item| !item.starts_with('`'));
    if expected.len() > SHOWN {
        expected.truncate(SHOWN - 1);
        expected.push("the like".to_owned());
    }
    let expected = near::joined(expected, "or");
    match words.tokens.get(stop.at) {
        Some(token) => {
            let message = format!("`{}` does not fit this {what}", shortened(words.text(stop.at), 40));
            Diagnostic::new(Code::NoMatch, token.span, message).label(format!("expected {expected}"))
        }
        None => {
            let last = words.slice(words.len().saturating_sub(1)..).span();
            Diagnostic::new(Code::NoMatch, last, format!("this {what} is incomplete"))
                .label(format!("expected {expected} next"))
        }
    }
}

fn lowered_first(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}
