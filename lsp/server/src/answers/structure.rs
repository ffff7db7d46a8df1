//! What is shown over and beside a flow: colours, symbols, folds, hints and lenses.

use tower_lsp::lsp_types::*;
use yam_formats::{Span, collapsed, shortened};
use yam_queries::editor::{Item, ItemKind};

use super::Asked;
use crate::capabilities::TOKEN_TYPES;
use crate::commands::{Chosen, RECORD, RUN};
use crate::positions::{Positions, width};
use crate::project::Project;

/// The editor asks again after the next letter.
const MOST_SYMBOLS: usize = 500;

fn symbol_kind(kind: ItemKind) -> SymbolKind {
    match kind {
        ItemKind::Story => SymbolKind::FUNCTION,
        ItemKind::Composition | ItemKind::Order => SymbolKind::ARRAY,
        ItemKind::Input => SymbolKind::PROPERTY,
        ItemKind::Capture => SymbolKind::VARIABLE,
        ItemKind::Request => SymbolKind::METHOD,
    }
}

#[expect(deprecated, reason = "the field must be named")]
fn symbol(item: Item, positions: &Positions) -> DocumentSymbol {
    DocumentSymbol {
        name: item.name,
        kind: symbol_kind(item.kind),
        range: positions.range(item.span),
        selection_range: positions.range(item.name_span),
        children: Some(item.children.into_iter().map(|child| symbol(child, positions)).collect()),
        detail: None,
        tags: None,
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the field must be named")]
pub(crate) fn workspace_symbols<'a>(
    projects: impl Iterator<Item = &'a Project>,
    query: &str,
) -> Vec<SymbolInformation> {
    let of_project = |project: &'a Project| {
        let mut locate = project.locator();
        project.compiler.search(query).filter_map(move |(path, item)| {
            let location = locate(path, item.name_span)?;
            let kind = symbol_kind(item.kind);
            Some(SymbolInformation {
                name: item.name,
                kind,
                location,
                tags: None,
                deprecated: None,
                container_name: None,
            })
        })
    };
    projects.flat_map(of_project).take(MOST_SYMBOLS).collect()
}

impl Asked<'_> {
    pub(crate) fn symbols(&self) -> Vec<DocumentSymbol> {
        let positions = self.positions();
        self.project.compiler.items(self.path).into_iter().map(|item| symbol(item, &positions)).collect()
    }

    pub(crate) fn tokens(&self) -> Option<SemanticTokensResult> {
        self.only_for_flows()?;
        let Positions { text, lines } = self.positions();
        let mut last = 0;
        let token = |(span, colour): (Span, _)| {
            let previous = std::mem::replace(&mut last, span.start);
            let delta_line = (lines.index_at(span.start) - lines.index_at(previous)) as u32;
            let gap =
                if delta_line == 0 { &text[previous as usize..span.range().start] } else { lines.before(span.start) };
            let token_type = TOKEN_TYPES.iter().position(|(own, _)| *own == colour).unwrap_or_default() as u32;
            let delta_start = width(gap);
            let length = width(&text[span.range()]);
            SemanticToken { delta_line, delta_start, length, token_type, token_modifiers_bitset: 0 }
        };
        let data = self.project.compiler.colours(self.path).into_iter().map(token).collect();
        Some(SemanticTokens { result_id: None, data }.into())
    }

    pub(crate) fn folds(&self) -> Option<Vec<FoldingRange>> {
        self.only_for_flows()?;
        let fold = |(first, last, is_comment): (usize, usize, bool)| FoldingRange {
            start_line: first as u32,
            end_line: last as u32,
            kind: is_comment.then_some(FoldingRangeKind::Comment),
            ..Default::default()
        };
        Some(self.project.compiler.folds(self.path).into_iter().map(fold).collect())
    }

    pub(crate) fn hints(&self, range: Range) -> Vec<InlayHint> {
        let positions = self.positions();
        let hint = |span: Span| InlayHint {
            position: positions.position(span.end),
            label: "not recorded".to_owned().into(),
            tooltip: Some("No binding has this phrase. Record a story that reaches it.".to_owned().into()),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        };
        let shown = positions.span(range);
        self.project.compiler.unbound(self.path).into_iter().filter(|span| shown.contains(span.end)).map(hint).collect()
    }

    /// A flow outside any project has nothing to run in.
    pub(crate) fn lenses(&self) -> Vec<CodeLens> {
        let compiler = &self.project.compiler;
        let positions = self.positions();
        let lens = |span: Span, title: String, command: &str, story: Option<&String>| {
            let chosen = Chosen { root: compiler.root().to_owned(), flow: self.path.to_owned(), story: story.cloned() };
            let command = Command::new(title, command.to_owned(), Some(vec![serde_json::to_value(chosen).ok()?]));
            Some(CodeLens { range: positions.range(span), command: Some(command), data: None })
        };
        if !compiler.root().is_absolute() {
            return Vec::new();
        }
        let mut lenses = Vec::new();
        for item in compiler.items(self.path) {
            let story = (item.kind != ItemKind::Order).then_some(&item.name);
            lenses.extend(
                [("Run", RUN), ("Record", RECORD)]
                    .map(|(title, command)| lens(item.name_span, title.to_owned(), command, story)),
            );
        }
        let mut failed_at = Vec::new();
        for result in self.project.failures.iter().filter(|result| result.file == self.path) {
            let Some((span, failure)) = compiler.step_of(self.path, result).zip(result.failure.as_ref()) else {
                continue;
            };
            let findings = failure.findings.iter().map(|finding| format!("; {}: {}", finding.about, finding.found));
            let title = format!("✗ Last run: {}{}", failure.message, findings.collect::<String>());
            if !failed_at.contains(&span) {
                // It only informs, because the story may have failed on behalf of another.
                let command = Command::new(shortened(&collapsed(&title), 200), String::new(), None);
                lenses.push(Some(CodeLens { range: positions.range(span), command: Some(command), data: None }));
                failed_at.push(span);
            }
        }
        lenses.into_iter().flatten().collect()
    }
}
