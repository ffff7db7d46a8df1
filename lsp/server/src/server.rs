//! Hands each message of the protocol to the worker.

use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};
use yam_formats::config::data::Environment;

use crate::answers::Asked;
use crate::capabilities::Abilities;
use crate::commands::{Chosen, RECORD, RUN, Running};
use crate::documents::file_of;
use crate::worker::Worker;
use crate::world::{Notice, World};
use crate::{answers, capabilities};

pub(crate) struct Backend {
    client: Client,
    worker: Worker,
    running: Running,
}

/// The protocol's `RequestFailed`: the request was understood, and the message says why it cannot be done.
fn failed(why: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: why.into(), data: None }
}

/// One task sends it all, so that diagnostics arrive in the order in which they were made.
async fn relay(mut notice: UnboundedReceiver<Notice>, client: Client) {
    while let Some(notice) = notice.recv().await {
        let own = client.clone();
        match notice {
            Notice::Diagnostics(all) => client.send_notification::<notification::PublishDiagnostics>(all).await,
            Notice::Message(kind, text) => client.show_message(kind, text).await,
            Notice::StaleLenses => drop(tokio::spawn(async move { own.code_lens_refresh().await })),
            Notice::StaleHints => drop(tokio::spawn(async move { own.inlay_hint_refresh().await })),
        }
    }
}

impl Backend {
    pub(crate) async fn tests(&self) -> Result<Vec<answers::TestFlow>> {
        self.worker.ask(|world| world.projects.values().flat_map(answers::test_flows).collect()).await
    }

    pub(crate) fn new(client: Client, environment: Environment) -> Self {
        let (sender, notice) = unbounded_channel();
        tokio::spawn(relay(notice, client.clone()));
        let worker = Worker::start(|worker| World::new(worker, sender, environment));
        Self { client, worker, running: Running::default() }
    }

    /// `None` for a document that is none of Yam's.
    async fn about<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        answer: impl FnOnce(Asked) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let ask = move |world: &mut World| {
            let abilities = world.abilities;
            let (project, path) = world.home(&document.uri)?;
            answer(Asked { project, path: &path, abilities })
        };
        self.worker.ask(ask).await
    }

    async fn at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        answer: impl FnOnce(Asked, u32) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.about(place.text_document, move |asked| {
            let offset = asked.positions().offset(place.position);
            answer(asked, offset)
        })
        .await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let folders = params.workspace_folders.map(|all| all.into_iter().map(|folder| folder.uri).collect::<Vec<_>>());
        let folders = folders.unwrap_or_else(|| params.root_uri.into_iter().collect());
        let abilities = Abilities::of(&params.capabilities);
        self.worker.tell(move |world| {
            world.abilities = abilities;
            world.folders.extend(folders.iter().filter_map(file_of));
        });
        let server_info = Some(ServerInfo { name: "yam".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        Ok(InitializeResult { capabilities: capabilities::offered(), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.worker.tell(|world| world.folders.clone().into_iter().for_each(|folder| world.add_folder(folder)));
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker.tell(move |world| {
            let paths = |folders: Vec<WorkspaceFolder>| folders.into_iter().filter_map(|folder| file_of(&folder.uri));
            paths(params.event.removed).for_each(|folder| _ = world.folders.remove(&folder));
            paths(params.event.added).for_each(|folder| world.add_folder(folder));
            world.forget_unused();
        });
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.tell(|world| world.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.tell(|world| world.change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |world| world.close(&params.text_document.uri));
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.at(params.text_document_position, |asked, offset| Some(asked.completion(offset))).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.at(params.text_document_position_params, |asked, offset| asked.hover(offset)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.at(params.text_document_position_params, |asked, offset| Some(asked.definitions(offset).into())).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_declarations = params.context.include_declaration;
        self.at(params.text_document_position, move |asked, offset| Some(asked.references(offset, with_declarations)))
            .await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(params.text_document_position_params, |asked, offset| Some(asked.highlights(offset))).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.at(params, |asked, offset| Some(asked.renamable(offset))).await?.transpose().map_err(failed)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let rename = move |asked: Asked, offset| Some(asked.rename(offset, &params.new_name));
        self.at(params.text_document_position, rename).await?.transpose().map_err(failed)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.about(params.text_document, move |asked| Some(asked.actions(params.range, params.context.only))).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.about(params.text_document, |asked| asked.formatting()).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.about(params.text_document, |asked| asked.tokens()).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.about(params.text_document, |asked| Some(asked.symbols().into())).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.worker.ask(move |world| Some(answers::workspace_symbols(world.projects.values(), &params.query))).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.about(params.text_document, |asked| asked.folds()).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.about(params.text_document, move |asked| Some(asked.hints(params.range))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.about(params.text_document, |asked| Some(asked.lenses())).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let verb = match params.command.as_str() {
            RUN => "run",
            RECORD => "record",
            _ => return Err(Error::invalid_params("there is no such command")),
        };
        let chosen = serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default());
        let chosen: Chosen = chosen.map_err(|error| Error::invalid_params(error.to_string()))?;
        let root = chosen.root.clone();
        self.worker.ask(move |world| world.is_ready_to_run(&root)).await?.map_err(failed)?;
        self.running.start(verb, chosen, self.client.clone()).map(|()| None).map_err(failed)
    }
}
