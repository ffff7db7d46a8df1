//! Any text as a flow: every span lies in it, the editor gets its answers, and a second layout changes nothing.

#![no_main]

use yam_queries::Compiler;
use yam_queries::editor::format;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut compiler = Compiler::alone("a.flow", text.to_owned());
    let cursor = text.floor_char_boundary(text.len() * 3 / 4) as u32;
    let diagnostics = compiler.diagnostics_of("a.flow");
    let spans = diagnostics.iter().flat_map(|it| it.fixes.iter().map(|fix| fix.span).chain(it.span));
    let spans = spans.chain(compiler.completions("a.flow", cursor).into_iter().map(|it| it.span));
    for span in spans.chain(compiler.colours("a.flow").into_iter().map(|(span, _)| span)) {
        assert!(text.get(span.range()).is_some());
    }
    let _ = (compiler.plan(), compiler.hover("a.flow", cursor), compiler.rename("a.flow", cursor, "b"));
    let formatted = format(text);
    assert_eq!(format(&formatted), formatted);
});
