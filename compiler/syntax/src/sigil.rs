//! Spots selectors and the markers of older flow dialects, which would otherwise pass for words of a phrase.

use std::sync::LazyLock;

use regress::Regex;
use yam_formats::{Code, Diagnostic, Span};

use crate::token::Words;

static SELECTOR: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let kinds = r"\b(?:xpath|css|linkText|partialLinkText|tagName):\S*";
    let weak_kinds = r"\b(?:using|with|by|via)\s+(?:id|name|className):\S*";
    let bare = r"(?<!\b(?:the|an?)\s(?:.*\s)?)(?<=\s)(?:[#.][a-z_][\w-]*|//[a-z*]\S*|\w*\[[\w-]+=\S*)";
    Regex::with_flags(&format!(r"~[^~]+~|{weak_kinds}|{kinds}|{bare}"), "i").ok()
});

static MARKER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"\+\w[\w ]*\+|\*[^*\s][^*]*\*|\$\[[^\]]*\]\$|#\w[\w.]*#|(?<!\S)\$[A-Za-z_]\w*|\bvar\s*(?:\(\w+\)\s*)?:\s*\w+",
    )
    .ok()
});

pub(crate) fn find(words: Words) -> Option<Diagnostic> {
    let suspicious = |index: usize| {
        let word = words.text(index);
        !words.is_value(index) && (word.contains(['+', '~', '*', '$', '#', ':', '[']) || word.starts_with(['.', '/']))
    };
    if !(0..words.len()).any(suspicious) {
        return None;
    }
    // Quoted text may hold anything, so it is blanked out.
    let whole = words.span();
    let mut bare = words.source[whole.range()].to_owned();
    for token in (0..words.len()).filter(|index| words.is_value(*index)).map(|index| words.tokens[index]) {
        let range = (token.span.start - whole.start) as usize..(token.span.end - whole.start) as usize;
        bare.replace_range(range.clone(), &"\"".repeat(range.len()));
    }
    let first =
        |regex: &Option<Regex>| regex.as_ref()?.find(&bare).map(|m| Span::new(m.start(), m.end()).shifted(whole.start));
    if let Some(span) = first(&SELECTOR) {
        let error = Diagnostic::new(Code::Sigil, span, "a step names its element in words, not by a selector");
        return Some(
            error.label("write what a person sees, such as `the Save button`").help("`yam record` finds the selectors"),
        );
    }
    let span = first(&MARKER)?;
    let marked = &words.source[span.range()];
    let inside = marked.trim_matches(['+', '*', '#', '$', '[', ']']);
    let error = Diagnostic::new(Code::Sigil, span, "steps are plain sentences, with no markers");
    Some(match marked.chars().next() {
        Some('+') => error.did_you_mean(inside),
        Some('*') => error.did_you_mean(&format!("\"{inside}\"")),
        Some('#' | '$') => error.did_you_mean(&format!("{{{inside}}}")),
        _ => error.label("capture with `Remember the text of … as name`"),
    })
}
