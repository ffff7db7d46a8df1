//! What the server offers, and what it needs to know of the editor.

use tower_lsp::lsp_types::*;
use yam_queries::editor::Colour;

use crate::commands::{RECORD, RUN};

pub(crate) const TOKEN_TYPES: [(Colour, SemanticTokenType); 10] = [
    (Colour::Comment, SemanticTokenType::COMMENT),
    (Colour::Keyword, SemanticTokenType::KEYWORD),
    (Colour::Story, SemanticTokenType::FUNCTION),
    (Colour::Request, SemanticTokenType::METHOD),
    (Colour::Phrase, SemanticTokenType::TYPE),
    (Colour::Input, SemanticTokenType::PARAMETER),
    (Colour::Value, SemanticTokenType::VARIABLE),
    (Colour::Text, SemanticTokenType::STRING),
    (Colour::Number, SemanticTokenType::NUMBER),
    (Colour::Metadata, SemanticTokenType::DECORATOR),
];

#[derive(Clone, Copy, Default)]
pub(crate) struct Abilities {
    pub takes_snippets: bool,
    /// It takes edits that name the version they were made for.
    pub checks_versions: bool,
    pub moves_files: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
}

impl Abilities {
    pub(crate) fn of(client: &ClientCapabilities) -> Self {
        let workspace = client.workspace.clone().unwrap_or_default();
        let edit = workspace.workspace_edit.unwrap_or_default();
        let operations = edit.resource_operations.unwrap_or_default();
        let item = || client.text_document.as_ref()?.completion.as_ref()?.completion_item.as_ref();
        Self {
            takes_snippets: item().is_some_and(|item| item.snippet_support == Some(true)),
            checks_versions: edit.document_changes == Some(true) || !operations.is_empty(),
            moves_files: [ResourceOperationKind::Create, ResourceOperationKind::Rename]
                .iter()
                .all(|it| operations.contains(it)),
            refreshes_lenses: workspace.code_lens.is_some_and(|lens| lens.refresh_support == Some(true)),
            refreshes_hints: workspace.inlay_hint.is_some_and(|hint| hint.refresh_support == Some(true)),
        }
    }
}

pub(crate) fn offered() -> ServerCapabilities {
    let legend =
        SemanticTokensLegend { token_types: TOKEN_TYPES.map(|(_, kind)| kind).into(), token_modifiers: Vec::new() };
    let tokens =
        SemanticTokensOptions { legend, full: Some(SemanticTokensFullOptions::Bool(true)), ..Default::default() };
    let actions = Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL]);
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some([" ", "\"", "{", ".", "(", "="].map(String::from).into()),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        code_action_provider: Some(CodeActionOptions { code_action_kinds: actions, ..Default::default() }.into()),
        semantic_tokens_provider: Some(tokens.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        document_formatting_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![RUN.into(), RECORD.into()],
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    }
}
