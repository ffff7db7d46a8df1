//! Rename, fixes and formatting.

use tower_lsp::lsp_types::*;
use yam_formats::Span;
use yam_queries::editor::{self, FileChange};

use super::Asked;
use crate::publishing::translated;

impl Asked<'_> {
    pub(crate) fn renamable(&self, offset: u32) -> Result<PrepareRenameResponse, String> {
        let (span, placeholder) = self.project.compiler.renamable(self.path, offset)?;
        Ok(PrepareRenameResponse::RangeWithPlaceholder { range: self.positions().range(span), placeholder })
    }

    pub(crate) fn rename(self, offset: u32, name: &str) -> Result<WorkspaceEdit, String> {
        let changes = self.project.compiler.rename(self.path, offset, name)?;
        match changes.iter().find(|change| change.is_new || change.moves_to.is_some()) {
            Some(change) if !self.abilities.moves_files => {
                Err(format!("{} would have to be created or moved, which this editor cannot do", change.path))
            }
            _ => self.workspace_edit(&changes).ok_or_else(|| "a file to be changed has no address".to_owned()),
        }
    }

    fn workspace_edit(&self, changes: &[FileChange]) -> Option<WorkspaceEdit> {
        let mut edit = WorkspaceEdit::default();
        let mut operations = Vec::new();
        for change in changes {
            let uri = self.project.uri(&change.path)?;
            let positions = self.project.positions(&change.path);
            let edits = change.edits.iter().map(|(span, text)| positions.edit(*span, text));
            if !self.abilities.checks_versions {
                edit.changes.get_or_insert_default().insert(uri, edits.collect());
                continue;
            }
            if change.is_new {
                let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
                operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
            }
            let version = self.project.version(&change.path);
            let text_document = OptionalVersionedTextDocumentIdentifier { uri: uri.clone(), version };
            let edits: Vec<_> = edits.map(OneOf::Left).collect();
            operations.extend(
                (!edits.is_empty()).then_some(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits })),
            );
            if let Some(path) = &change.moves_to {
                let rename =
                    RenameFile { old_uri: uri, new_uri: self.project.uri(path)?, options: None, annotation_id: None };
                operations.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
            }
        }
        edit.document_changes = self.abilities.checks_versions.then_some(DocumentChanges::Operations(operations));
        Some(edit)
    }

    fn action(&self, kind: CodeActionKind, title: String, span: Span, text: String) -> CodeAction {
        let change = FileChange { path: self.path.to_owned(), edits: vec![(span, text)], ..FileChange::default() };
        CodeAction { title, kind: Some(kind), edit: self.workspace_edit(&[change]), ..Default::default() }
    }

    pub(crate) fn actions(self, range: Range, only: Option<Vec<CodeActionKind>>) -> CodeActionResponse {
        let is_wanted = |kind: CodeActionKind| {
            only.as_ref().is_none_or(|only| only.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str())))
        };
        let diagnostics = self.project.compiler.diagnostics_of(self.path);
        let has_sure_fixes = diagnostics.iter().any(|diagnostic| diagnostic.sure_fix().is_some());
        let fixed = (has_sure_fixes && is_wanted(CodeActionKind::SOURCE_FIX_ALL))
            .then(|| self.project.compiler.fixed(Some(self.path)).remove(self.path));

        let positions = self.positions();
        let mut actions = Vec::new();
        for diagnostic in diagnostics.iter() {
            let own = positions.range(diagnostic.span.unwrap_or_default());
            let is_in_range = own.start.line <= range.end.line && range.start.line <= own.end.line;
            if !is_in_range || !is_wanted(CodeActionKind::QUICKFIX) {
                continue;
            }
            for fix in &diagnostic.fixes {
                let text = fix.text.replace('\n', positions.lines.ending());
                actions.push(CodeAction {
                    diagnostics: Some(vec![translated(diagnostic, self.project, &positions)]),
                    is_preferred: Some(diagnostic.sure_fix().is_some()),
                    ..self.action(CodeActionKind::QUICKFIX, fix.title.clone(), fix.span, text)
                });
            }
        }
        if let Some(fixed) = fixed.flatten() {
            let title = "apply every fix that needs no choice".to_owned();
            let whole = Span::new(0, positions.text.len());
            actions.push(self.action(CodeActionKind::SOURCE_FIX_ALL, title, whole, fixed.text));
        }
        actions.into_iter().map(CodeActionOrCommand::from).collect()
    }

    pub(crate) fn formatting(&self) -> Option<Vec<TextEdit>> {
        self.only_for_flows()?;
        let positions = self.positions();
        let formatted = editor::format(positions.text);
        Some((formatted != positions.text).then(|| positions.replacing_all(&formatted)).into_iter().collect())
    }
}
