//! Completion, hover and navigation.

use tower_lsp::lsp_types::*;
use yam_queries::editor::{Completion, CompletionKind, FileSpan};

use super::Asked;

impl Asked<'_> {
    pub(crate) fn completion(&self, offset: u32) -> CompletionResponse {
        let positions = self.positions();
        let item = |(rank, completion): (usize, Completion)| {
            let snippet = if self.abilities.takes_snippets { completion.snippet } else { None };
            // An editor hides what does not match the text so far, and the compiler has matched it already.
            let typed = positions.text.get(completion.span.range().start..offset as usize).unwrap_or_default();
            let starts_so = completion.label.to_lowercase().starts_with(&typed.to_lowercase());
            CompletionItem {
                filter_text: (!starts_so).then(|| format!("{typed} {}", completion.label)),
                label: completion.label,
                kind: Some(match completion.kind {
                    CompletionKind::Words => CompletionItemKind::KEYWORD,
                    CompletionKind::Phrase => CompletionItemKind::FIELD,
                    CompletionKind::Input | CompletionKind::Capture => CompletionItemKind::VARIABLE,
                    CompletionKind::Data => CompletionItemKind::CONSTANT,
                    CompletionKind::Story => CompletionItemKind::FUNCTION,
                    CompletionKind::Request => CompletionItemKind::METHOD,
                }),
                detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
                sort_text: Some(format!("{rank:04}")),
                insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
                text_edit: Some(positions.edit(completion.span, &snippet.unwrap_or(completion.text)).into()),
                ..Default::default()
            }
        };
        let items = self.project.compiler.completions(self.path, offset).into_iter().enumerate().map(item).collect();
        CompletionList { is_incomplete: true, items }.into()
    }

    pub(crate) fn hover(&self, offset: u32) -> Option<Hover> {
        let (span, value) = self.project.compiler.hover(self.path, offset)?;
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Some(Hover { contents, range: Some(self.positions().range(span)) })
    }

    fn located(&self, places: Vec<FileSpan>) -> Vec<Location> {
        let mut locate = self.project.locator();
        places.iter().filter_map(|place| locate(&place.path, place.span)).collect()
    }

    pub(crate) fn definitions(&self, offset: u32) -> Vec<Location> {
        self.located(self.project.compiler.definitions(self.path, offset))
    }

    pub(crate) fn references(&self, offset: u32, with_declarations: bool) -> Vec<Location> {
        self.located(self.project.compiler.references(self.path, offset, with_declarations))
    }

    pub(crate) fn highlights(&self, offset: u32) -> Vec<DocumentHighlight> {
        let all = self.located(self.project.compiler.references_in_file(self.path, offset));
        all.into_iter().map(|location| DocumentHighlight { range: location.range, kind: None }).collect()
    }
}
