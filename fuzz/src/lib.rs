//! What must hold for any input. `cargo fuzz` searches for an input that breaks it, and the tests try seeded ones.

#[cfg(test)]
mod tests;

use serde_json::json;
use yam_formats::config::request::JsonPath;
use yam_queries::Compiler;
use yam_queries::editor::format;
use yam_syntax::{parse_sentence, print};

/// Any text as a flow: every span lies in it, the editor gets its answers, and a second layout changes nothing.
pub fn flow(text: &str) {
    let mut compiler = Compiler::alone("a.flow", text.to_owned());
    let cursor = text.floor_char_boundary(text.len() * 3 / 4) as u32;
    let diagnostics = compiler.diagnostics_of("a.flow");
    let spans = diagnostics.iter().flat_map(|it| it.fixes.iter().map(|fix| fix.span).chain(it.span));
    let spans = spans.chain(compiler.completions("a.flow", cursor).into_iter().map(|it| it.span));
    for span in spans.chain(compiler.colours("a.flow").into_iter().map(|(span, _)| span)) {
        assert!(text.get(span.range()).is_some(), "{text:?}");
    }
    let _ = (compiler.plan(), compiler.hover("a.flow", cursor), compiler.rename("a.flow", cursor, "b"));
    let formatted = format(text);
    assert_eq!(format(&formatted), formatted, "{text:?}");
}

/// A line that is a sentence prints as one that gives the very same step.
pub fn sentence(line: &str) {
    if line.contains(['\n', '\r']) {
        return;
    }
    let Ok(step) = parse_sentence(line) else { return };
    let printed = print(&step).unwrap_or_else(|| panic!("{line:?} does not print"));
    assert_eq!(parse_sentence(&printed), Ok(step), "{line:?} prints as {printed:?}");
}

/// Any text as a JSON path is refused, or picks from a document.
pub fn json_path(path: &str) {
    let document = json!({"a": [{"b": 1}, {"b": "é"}, [null]], "x-y": {"0": true, "length": 2}});
    let _ = JsonPath::parse(path).map(|path| path.pick(&document));
}

/// Any bytes as a trajectory give a draft or a reason.
pub fn trajectory(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, bytes).expect("room for it");
    let _ = yam_queries::draft(file.path(), None);
}
