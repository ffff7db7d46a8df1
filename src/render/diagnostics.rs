//! Diagnostics with their source, through ariadne.

use std::ops::Range;

use ariadne::{Color, Config, FnCache, IndexType, Label, Report, ReportKind};
use yam_formats::{Diagnostic, Lines, Span, counted, shortened};
use yam_operations::Workspace;

use super::{err, paint, plain};

/// More than a screenful or two helps nobody; `--json` has them all.
const MOST_SHOWN: usize = 100;
/// A longer line, such as minified JSON, is not quoted.
const LONGEST_QUOTED: usize = 1000;

pub(crate) fn diagnostics(workspace: &Workspace, diagnostics: &[Diagnostic]) {
    let source = |file: &str| workspace.compiler.source(file).unwrap_or_default();
    // Each replacement is as long as what it replaces, so that spans still hold.
    let printable = |file: &String| {
        let blanked = |c: char| {
            if c.is_control() && !"\t\r\n".contains(c) || "\u{2028}\u{2029}".contains(c) {
                " ".repeat(c.len_utf8())
            } else {
                c.into()
            }
        };
        Ok::<_, String>(source(file).chars().map(blanked).collect::<String>())
    };
    let mut cache = FnCache::new(printable);
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|diagnostic| diagnostic.is_error());
    for diagnostic in errors.iter().chain(&warnings).take(MOST_SHOWN) {
        let lines = Lines::new(source(&diagnostic.file));
        let may_show = |file: &str| workspace.compiler.quotable(file).is_some();
        let is_quotable = |span: &Span| {
            may_show(&diagnostic.file)
                && lines
                    .get(lines.index_at(span.start))
                    .is_some_and(|line| line.len() <= LONGEST_QUOTED && !line.is_empty())
        };
        let mut text = Vec::new();
        match diagnostic.span.filter(is_quotable) {
            Some(span) if report(diagnostic, span, may_show).write(&mut cache, &mut text).is_ok() => {
                String::from_utf8_lossy(&text).lines().for_each(|line| err(line.trim_end()));
            }
            _ => {
                let (title, colour) = title(diagnostic);
                let line = diagnostic.span.map(|span| format!(":{}", lines.position(span.start).0)).unwrap_or_default();
                err(format!(
                    "{} {}",
                    if colour == Color::Red { paint::bad(title + ":") } else { paint::wary(title + ":") },
                    plain(&diagnostic.message)
                ));
                err(format!(
                    "   in {}{line}{}",
                    diagnostic.file,
                    if diagnostic.label.is_empty() { String::new() } else { format!(": {}", diagnostic.label) }
                ));
            }
        }
        let can_be_quoted = diagnostic.span.is_some_and(|span| is_quotable(&span));
        let fixes = if can_be_quoted { &diagnostic.fixes[..] } else { &[] };
        for fix in fixes {
            let edited = lines.edited(fix.span, &fix.text);
            let shown: Vec<String> = edited.lines().map(|line| paint::command(plain(line.trim()))).collect();
            err(format!(
                "  {} {}",
                paint::strong(if std::ptr::eq(fix, &diagnostic.fixes[0]) { " fix:" } else { "  or:" }),
                shown.join("\n        ")
            ));
        }
        if let Some(help) = &diagnostic.help {
            err(format!("  {} {}", paint::strong("help:"), plain(help)));
        }
        err("");
    }
    let counts = [(errors.len(), "error"), (warnings.len(), "warning")].into_iter().filter(|(count, _)| *count > 0);
    let tally = counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ");
    let cut =
        if diagnostics.len() > MOST_SHOWN { format!("; the first {MOST_SHOWN} are shown") } else { String::new() };
    if !diagnostics.is_empty() {
        err(if errors.is_empty() { paint::wary(tally + &cut) } else { paint::bad(tally + &cut) });
    }
}

fn title(diagnostic: &Diagnostic) -> (String, Color) {
    (
        format!("{}[{}]", diagnostic.code.severity(), diagnostic.code),
        if diagnostic.is_error() { Color::Red } else { Color::Yellow },
    )
}

fn report(
    diagnostic: &Diagnostic,
    span: Span,
    may_show: impl Fn(&str) -> bool,
) -> Report<'static, (String, Range<usize>)> {
    let (title, colour) = title(diagnostic);
    let place = (diagnostic.file.clone(), span.range());
    let label = if diagnostic.label.is_empty() { "here".to_owned() } else { plain(&diagnostic.label) };
    let related = diagnostic.related.iter().filter(|related| may_show(&related.file)).map(|related| {
        let is_earlier = related.file == diagnostic.file && related.span.start < span.start;
        let label = Label::new((related.file.clone(), related.span.range())).with_message(&related.message);
        label.with_color(Color::Blue).with_order(if is_earlier { -1 } else { 1 })
    });
    Report::build(ReportKind::Custom(title.leak(), colour), place.clone())
        .with_config(Config::new().with_index_type(IndexType::Byte).with_tab_width(2))
        .with_message(plain(&shortened(&diagnostic.message, 300)))
        .with_label(Label::new(place).with_message(label).with_color(colour))
        .with_labels(related)
        .finish()
}
