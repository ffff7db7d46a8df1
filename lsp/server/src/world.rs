//! The projects that the editor can see, and which of them a document belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tokio::sync::mpsc::UnboundedSender;
use tower_lsp::lsp_types::{MessageType, PublishDiagnosticsParams, Url};
use walkdir::WalkDir;
use yam_formats::Problem;
use yam_formats::config::data::Environment;
use yam_queries::{Compiler, Strictness, Watch, is_looked_at, is_root};

use crate::capabilities::Abilities;
use crate::documents::{Document, file_of};
use crate::project::Project;
use crate::publishing::Backlog;
use crate::worker::Worker;

/// A project that lies deeper in the workspace is found when one of its files is opened.
const SEARCH_DEPTH: usize = 3;

/// What the server says unasked.
pub(crate) enum Notice {
    Diagnostics(PublishDiagnosticsParams),
    Message(MessageType, String),
    StaleLenses,
    StaleHints,
}

pub(crate) struct World {
    pub abilities: Abilities,
    pub folders: BTreeSet<PathBuf>,
    pub projects: BTreeMap<PathBuf, Project>,
    pub documents: BTreeMap<Url, Document>,
    pub backlog: Backlog,
    notice: UnboundedSender<Notice>,
    environment: Environment,
    worker: Worker,
}

impl World {
    pub(crate) fn new(worker: Worker, notice: UnboundedSender<Notice>, environment: Environment) -> Self {
        let (abilities, folders, projects, documents, backlog) = Default::default();
        Self { abilities, folders, projects, documents, backlog, notice, environment, worker }
    }

    pub(crate) fn say(&self, notice: Notice) {
        let _ = self.notice.send(notice);
    }

    fn warn(&self, problem: &Problem) {
        self.say(Notice::Message(MessageType::WARNING, format!("Yam {}; {}", problem.message, problem.next)));
    }

    pub(crate) fn add_folder(&mut self, folder: PathBuf) {
        let below = WalkDir::new(&folder).max_depth(SEARCH_DEPTH).into_iter();
        let below = below.filter_entry(|it| it.depth() == 0 || it.file_type().is_dir() && is_looked_at(it.file_name()));
        below.flatten().filter(|entry| is_root(entry.path())).for_each(|entry| self.load(entry.path()));
        self.load_around(&folder);
        self.folders.insert(folder);
    }

    /// Loads the nearest project at or above the path.
    pub(crate) fn load_around(&mut self, path: &Path) {
        if let Some(root) = path.ancestors().find(|folder| is_root(folder)) {
            self.load(root);
        }
    }

    fn load(&mut self, root: &Path) {
        if self.projects.contains_key(root) {
            return;
        }
        let mut project = Project::new(Compiler::open(root, self.environment.clone()));
        let worker = self.worker.clone();
        let own_root = root.to_owned();
        let report = move |paths| {
            let root = own_root.clone();
            worker.tell(|world| world.backlog.note_disk(root, paths));
        };
        project.watch = Watch::new(root, report).inspect_err(|problem| self.warn(problem)).ok();
        self.projects.insert(root.to_owned(), project);
        self.follow_disk(root, &[root.join(".yam")]);
        // Asked for all at once, the first answers are worked out on every core.
        self.projects.get(root).map(|project| project.compiler.diagnostics(Strictness::Lint));
    }

    pub(crate) fn follow_disk(&mut self, root: &Path, changed: &[PathBuf]) {
        match self.projects.get_mut(root).map(|project| project.follow_disk(changed)) {
            None | Some(Ok(false)) => return,
            Some(Err(problem)) => self.warn(&problem),
            Some(Ok(true)) => {}
        }
        self.projects.retain(|root, _| is_root(root));
        self.rehome();
        self.abilities.refreshes_lenses.then(|| self.say(Notice::StaleLenses));
        self.abilities.refreshes_hints.then(|| self.say(Notice::StaleHints));
    }

    /// Drops the projects that no folder of the workspace and no open document leads to.
    pub(crate) fn forget_unused(&mut self) {
        let is_near = |root: &Path| self.folders.iter().any(|it| root.starts_with(it) || it.starts_with(root));
        self.projects.retain(|root, project| is_near(root) || !project.open.is_empty());
        self.backlog.note_all();
    }

    /// The root of the innermost project that has the file, and its path there.
    pub(crate) fn owner(&self, uri: &Url) -> Option<(&Path, String)> {
        let file = file_of(uri)?;
        self.projects.iter().rev().find_map(|(root, Project { compiler, .. })| {
            Some((root.as_path(), compiler.path_of(&file).filter(|path| compiler.source(path).is_some())?))
        })
    }

    pub(crate) fn home(&mut self, uri: &Url) -> Option<(&mut Project, String)> {
        match self.owner(uri).map(|(root, path)| (root.to_owned(), path)) {
            Some((root, path)) => Some((self.projects.get_mut(&root)?, path)),
            None => self.documents.get_mut(uri)?.alone(),
        }
    }
}
