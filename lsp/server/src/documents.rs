//! The texts that the editor has open, and handing them to the compilers.

use std::path::{Path, PathBuf};

use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};
use yam_formats::config::FILE_NAMES;
use yam_formats::disk;
use yam_queries::Compiler;

use crate::positions::Positions;
use crate::project::Project;
use crate::world::World;

const ALONE: &str = "this file";

/// The file that an address names. An editor shows an old version of a file under another scheme, as in `git:/a.flow`.
pub(crate) fn file_of(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() == "file" { uri.to_file_path().ok() } else { None }
}

pub(crate) struct Document {
    text: String,
    pub version: i32,
    is_flow: bool,
    /// Its own compiler, while it is a flow that no project has.
    alone: Option<Project>,
}

impl Document {
    pub(crate) fn alone(&mut self) -> Option<(&mut Project, String)> {
        Some((self.alone.as_mut()?, ALONE.to_owned()))
    }

    fn hand_to(&self, project: &mut Project, uri: &Url, path: String) {
        project.compiler.edit(&path, self.text.clone());
        project.open.insert(path, (uri.clone(), self.version));
    }
}

impl World {
    pub(crate) fn open(&mut self, TextDocumentItem { uri, language_id, version, text }: TextDocumentItem) {
        let is_flow = language_id == "yam" || uri.path().to_lowercase().ends_with(".flow");
        self.documents.insert(uri.clone(), Document { text, version, is_flow, alone: None });
        self.look_for_project(&uri);
        self.hand_over(&uri);
    }

    pub(crate) fn change(&mut self, changes: DidChangeTextDocumentParams) {
        let uri = changes.text_document.uri;
        let Some(document) = self.documents.get_mut(&uri) else { return };
        for change in changes.content_changes {
            let span = change.range.map(|range| Positions::new(&document.text).span(range).range());
            document.text.replace_range(span.unwrap_or(0..document.text.len()), &change.text);
        }
        document.version = changes.text_document.version;
        if document.alone.is_some() {
            self.look_for_project(&uri);
        }
        self.hand_over(&uri);
    }

    pub(crate) fn close(&mut self, uri: &Url) {
        self.documents.remove(uri);
        for project in self.projects.values_mut() {
            for (path, _) in project.open.extract_if(.., |_, (own, _)| own == uri) {
                project.compiler.release(&path);
            }
        }
        self.forget_unused();
        self.rehome();
    }

    fn look_for_project(&mut self, uri: &Url) {
        if let Some(file) = file_of(uri) {
            self.load_around(&file);
        }
    }

    fn hand_over(&mut self, uri: &Url) {
        self.place(uri);
        self.backlog.note_edit(uri);
        // The configuration says where every other file belongs.
        if FILE_NAMES.iter().any(|name| uri.path().ends_with(name)) {
            self.rehome();
        }
    }

    pub(crate) fn rehome(&mut self) {
        let open: Vec<_> = self.documents.keys().cloned().collect();
        for uri in &open {
            self.place(uri);
        }
        self.backlog.note_all();
    }

    fn place(&mut self, uri: &Url) {
        let Some(document) = self.documents.get(uri) else { return };
        let file = file_of(uri);
        for project in self.projects.values_mut() {
            if let Some(path) = file.as_ref().and_then(|file| project.compiler.path_of(file)) {
                document.hand_to(project, uri, path);
            }
        }
        let is_alone = document.is_flow && self.owner(uri).is_none();
        let Some(document) = self.documents.get_mut(uri) else { return };
        let alone = document.alone.take();
        if is_alone {
            let mut project = alone.unwrap_or_else(|| Project::new(Compiler::alone(ALONE, String::new())));
            document.hand_to(&mut project, uri, ALONE.to_owned());
            document.alone = Some(project);
        }
    }

    /// A run reads the disk, so it would not do what an unsaved document shows.
    pub(crate) fn is_ready_to_run(&self, root: &Path) -> Result<(), String> {
        let Project { compiler, open, .. } = self.projects.get(root).ok_or("the editor has no such project open")?;
        let is_unsaved = |path: &&String| {
            let saved = disk::read_text(&compiler.absolute(path)).ok();
            compiler
                .source(path)
                .is_some_and(|text| saved.is_none_or(|saved| !saved.trim_end().lines().eq(text.trim_end().lines())))
        };
        open.keys().find(is_unsaved).map_or(Ok(()), |path| Err(format!("save {path} first")))
    }
}
