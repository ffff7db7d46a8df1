//! The database of one project, and the answers that commands take from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use salsa::Durability;
use yam_formats::bindings::Store;
use yam_formats::config::Config;
use yam_formats::config::data::{Data, Environment};
use yam_formats::config::request::Request;
use yam_formats::plan::Plan;
use yam_formats::{Code, Diagnostic, canonical};

use crate::db::{Database, Db, File, Project};
use crate::loading::Overlay;
use crate::{check, config, dictionary, files, graph, plan, requests, stories};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Errors, and the warnings that every command reports.
    Compile,
    Lint,
}

pub struct Compiler {
    pub(crate) db: Database,
    pub(crate) root: PathBuf,
    pub(crate) files: BTreeMap<String, File>,
    pub(crate) overlay: Overlay,
    /// It holds one flow that is part of no project, and reads nothing from disk.
    pub(crate) is_alone: bool,
}

impl Compiler {
    pub fn open(root: &Path, environment: Environment) -> Self {
        Self::unread(Database::default(), root, environment).synced()
    }

    /// For a flow outside any project. What only a project could supply is not held against it.
    pub fn alone(path: &str, text: String) -> Self {
        let overlay = [(path.to_owned(), Some(text))].into();
        Self { overlay, is_alone: true, ..Self::unread(Database::default(), Path::new(""), Environment::new()) }
            .synced()
    }

    /// The project as it would be with these files, in a database of its own.
    pub fn with_files(&self, files: impl IntoIterator<Item = (String, String)>) -> Self {
        let overlay = files.into_iter().map(|(path, text)| (files::tidy(&path), Some(text))).collect();
        let environment = Project::get(&self.db).environment(&self.db).clone();
        Self { overlay, ..Self::unread(Database::default(), &self.root, environment) }.synced()
    }

    pub(crate) fn unread(db: Database, root: &Path, environment: Environment) -> Self {
        let folder_name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let _ = Project::builder(folder_name, environment).durability(Durability::HIGH).new(&db);
        let (files, overlay) = Default::default();
        Self { db, root: root.to_owned(), files, overlay, is_alone: false }
    }

    pub(crate) fn synced(mut self) -> Self {
        self.sync();
        self
    }

    /// Runs a query for each file on all cores, so that later calls find its answers ready.
    fn in_parallel(&self, files: &[File], query: impl Fn(&dyn Db, File) + Sync) {
        const WORTH_THREADS: usize = 16;
        if files.len() < WORTH_THREADS {
            files.iter().for_each(|file| query(&self.db, *file))
        } else {
            files.par_iter().for_each_with(self.db.clone(), |db, file| query(db, *file))
        }
    }

    /// Parses the stories of a very large file on all cores, since one file is otherwise one core's work.
    fn parse_large_files(&self, files: &[File]) {
        const LARGE_BYTES: usize = 256 * 1024;
        for file in files.iter().filter(|file| file.text(&self.db).len() > LARGE_BYTES) {
            let places = (0..stories::stories(&self.db, *file).len()).into_par_iter();
            places.for_each_with(self.db.clone(), |db, place| {
                stories::parsed(db, stories::stories(db, *file)[place]);
            });
        }
    }

    /// Every diagnostic of every file.
    pub fn diagnostics(&self, strictness: Strictness) -> Vec<Diagnostic> {
        let db: &dyn Db = &self.db;
        let project = Project::get(db);
        self.in_parallel(project.bindings(db), |db, file| _ = dictionary::binding_file(db, file));
        self.parse_large_files(project.flows(db));
        self.in_parallel(project.flows(db), graph::prepare);
        self.in_parallel(project.flows(db), |db, file| _ = check::flow_diagnostics(db, file));

        let mut all = self.diagnostics_outside_flows(strictness);
        all.extend(project.flows(db).iter().filter_map(|file| unreadable(db, *file)));
        all.extend(project.flows(db).iter().flat_map(|file| check::flow_diagnostics(db, *file)).cloned());
        if strictness == Strictness::Lint {
            all.extend(project.flows(db).iter().flat_map(|file| check::flow_lints(db, *file)).cloned());
        }
        all
    }

    fn diagnostics_outside_flows(&self, strictness: Strictness) -> Vec<Diagnostic> {
        let db: &dyn Db = &self.db;
        let project = Project::get(db);
        let single = [project.config(db), project.data(db), project.targets(db)].into_iter().flatten();
        let many = [project.bindings(db), project.requests(db), project.steps(db)].into_iter().flatten().copied();
        let mut all: Vec<Diagnostic> = single.chain(many).filter_map(|file| unreadable(db, file)).collect();
        all.extend_from_slice(&config::checked_config(db).diagnostics);
        all.extend(check::configured_story_errors(db));
        all.extend_from_slice(&dictionary::dictionary(db).diagnostics);
        all.extend_from_slice(&config::data(db).diagnostics);
        all.extend_from_slice(&requests::requests(db).diagnostics);
        all.extend_from_slice(&crate::templates::templates(db).diagnostics);
        if strictness == Strictness::Lint {
            all.extend(crate::templates::unloaded_scripts(db));
        }
        all
    }

    /// What a lint says of one file. For a flow, it costs about the same in a project of any size.
    pub fn diagnostics_of(&self, path: &str) -> Vec<Diagnostic> {
        let db: &dyn Db = &self.db;
        let Some(file) = self.flow(path) else {
            return self.diagnostics_outside_flows(Strictness::Lint).into_iter().filter(|it| it.file == path).collect();
        };
        let found = check::flow_diagnostics(db, file).iter().chain(check::flow_lints(db, file));
        let needs_a_project = |diagnostic: &Diagnostic| match diagnostic.code {
            Code::VarUndefined => {
                diagnostic.span.is_some_and(|it| file.text(db)[..it.range().start].ends_with("{data."))
            }
            code => matches!(code, Code::UnknownStory | Code::UnknownApi | Code::TestEmpty),
        };
        let found = found.filter(|diagnostic| !(self.is_alone && needs_a_project(diagnostic)));
        unreadable(db, file).into_iter().chain(found.cloned()).collect()
    }

    /// The paths of the flows, and of the other files that have diagnostics.
    pub fn paths_to_check(&self) -> Vec<String> {
        let others: BTreeSet<_> =
            self.diagnostics_outside_flows(Strictness::Lint).into_iter().map(|it| it.file).collect();
        others.into_iter().chain(self.flows().map(str::to_owned)).collect()
    }

    pub fn flows(&self) -> impl Iterator<Item = &str> {
        Project::get(&self.db).flows(&self.db).iter().map(|file| file.path(&self.db))
    }

    pub(crate) fn flow(&self, path: &str) -> Option<File> {
        self.files.get(path).copied().filter(|file| Project::get(&self.db).flows(&self.db).contains(file))
    }

    /// What could be compiled. It is whole only when there are no errors.
    pub fn plan(&self) -> Arc<Plan> {
        self.in_parallel(Project::get(&self.db).flows(&self.db), |db, file| _ = plan::planned_stories(db, file));
        plan::whole_plan(&self.db)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config(&self) -> &Config {
        config::config(&self.db)
    }

    pub fn data(&self) -> &Data {
        &config::data(&self.db).value
    }

    pub fn bindings(&self) -> Store {
        let files = Project::get(&self.db).bindings(&self.db).iter();
        let read = files.filter_map(|file| dictionary::binding_file(&self.db, *file).value.as_ref());
        read.map(|(binding, _)| (binding.id.clone(), binding.clone())).collect()
    }

    pub fn requests(&self) -> BTreeMap<String, Request> {
        let request = |(name, file): (&String, &File)| {
            Some((name.clone(), requests::request_file(&self.db, *file).value.request.clone()?))
        };
        requests::requests(&self.db).value.iter().filter_map(request).collect()
    }

    /// How many flow files and stories there are.
    pub fn size(&self) -> (usize, usize) {
        let flows = Project::get(&self.db).flows(&self.db);
        (flows.len(), flows.iter().map(|file| stories::stories(&self.db, *file).len()).sum())
    }

    /// The text of a file, by its path in the project.
    pub fn source(&self, path: &str) -> Option<&str> {
        self.files.get(path).map(|file| file.text(&self.db))
    }

    /// As [`source`](Self::source), for showing. The data file is never shown, since a line of it may hold a secret.
    pub fn quotable(&self, path: &str) -> Option<&str> {
        let is_data = self.files.get(path).copied() == Project::get(&self.db).data(&self.db);
        if is_data { None } else { self.source(path) }
    }

    /// One for each kind of file that the project has.
    pub fn hashes(&self) -> BTreeMap<&'static str, String> {
        let db = &self.db;
        let project = Project::get(&self.db);
        let hash = |files: &[File]| {
            canonical::hash(&files.iter().map(|file| (file.path(db), file.text(db))).collect::<Vec<_>>())
        };
        let kinds = [
            ("config", project.config(db).into_iter().collect()),
            ("flows", project.flows(db).to_vec()),
            ("bindings", project.bindings(db).to_vec()),
            ("requests", project.requests(db).to_vec()),
            ("steps", project.steps(db).to_vec()),
        ];
        kinds.iter().filter(|(_, files)| !files.is_empty()).map(|(kind, files)| (*kind, hash(files))).collect()
    }

    /// Changes whenever a file that the plan is made from does.
    pub fn input_hash(&self) -> String {
        let files = self.files.iter().map(|(path, file)| format!("{path}\0{}\0", file.text(&self.db)));
        canonical::sha256(files.collect::<String>())
    }
}

fn unreadable(db: &dyn Db, file: File) -> Option<Diagnostic> {
    let why = file.content(db).as_ref().err()?;
    let code = match Project::get(db) {
        project if project.config(db) == Some(file) => Code::Config,
        project if project.bindings(db).contains(&file) => Code::Binding,
        _ => Code::Unreadable,
    };
    Some(Diagnostic::new(code, None, format!("cannot read {}: {why}", file.path(db))).placed(file.path(db), 0))
}
