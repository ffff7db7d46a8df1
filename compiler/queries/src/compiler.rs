//! The database of one project, kept in step with the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use salsa::Setter;
use yam_formats::binding::Store;
use yam_formats::config::{Config, FILE_NAMES};
use yam_formats::data::{Data, Environment};
use yam_formats::plan::Plan;
use yam_formats::request::Request;
use yam_formats::{Code, Diagnostic, canonical, disk};

use crate::db::{Database, Db, File, Project};
use crate::files::{self, has_extension};
use crate::trajectory::Draft;
use crate::{check, config, dictionary, graph, plan, requests, stories, trajectory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Errors, and the warnings that every command reports.
    Compile,
    Lint,
}

pub struct Compiler {
    pub(crate) db: Database,
    root: PathBuf,
    files: BTreeMap<String, File>,
    /// Texts that stand in for files on disk, or for files that are not there.
    overlay: BTreeMap<String, String>,
    trajectory: Option<File>,
}

/// Sets a field of the project only when it differs, because an equal value would still run its readers again.
macro_rules! update {
    ($compiler:ident, $get:ident, $set:ident, $value:expr) => {{
        let (project, value) = (Project::get(&$compiler.db), $value);
        if value != project.$get(&$compiler.db) {
            project.$set(&mut $compiler.db).to(value);
        }
    }};
}

impl Compiler {
    pub fn open(root: &Path, environment: Environment) -> Self {
        Self::with_database(Database::default(), root, environment, BTreeMap::new())
    }

    pub(crate) fn with_database(
        db: Database,
        root: &Path,
        environment: Environment,
        overlay: BTreeMap<String, String>,
    ) -> Self {
        Project::new(&db, root.file_name().unwrap_or_default().to_string_lossy().into_owned(), environment);
        let mut compiler = Self { db, root: root.to_owned(), files: BTreeMap::new(), overlay, trajectory: None };
        compiler.sync();
        compiler
    }

    /// The project as it would be with these files, in a database of its own.
    pub fn with_files(&self, files: impl IntoIterator<Item = (String, String)>) -> Self {
        let overlay = files.into_iter().map(|(path, text)| (files::tidy(&path), text)).collect();
        let environment = Project::get(&self.db).environment(&self.db).clone();
        Self::with_database(Database::default(), &self.root, environment, overlay)
    }

    /// The story that a trajectory stands for, or why the file cannot be read.
    pub fn draft(&mut self, path: &Path) -> Result<Draft, String> {
        // A crash may have cut the last line off in the middle of a character.
        let content = disk::read_text_lossily(path).map_err(|error| error.to_string());
        let file = *self.trajectory.get_or_insert_with(|| File::new(&self.db, String::new(), Ok(String::new())));
        if *file.content(&self.db) != content {
            drop(file.set_content(&mut self.db).to(content));
        }
        trajectory::draft(&self.db, file).clone()
    }

    /// Reads the project again. Only what changed is compiled again.
    pub fn sync(&mut self) {
        let mut previous = std::mem::take(&mut self.files);
        let config_name = FILE_NAMES.into_iter().find(|name| self.root.join(name).is_file());
        update!(self, config, set_config, self.load_one(config_name.unwrap_or(FILE_NAMES[0]), &mut previous));
        let config = self.config().clone();
        update!(self, data, set_data, self.load_one(&files::tidy(&config.data.file), &mut previous));
        update!(self, targets, set_targets, self.load_one("targets.yaml", &mut previous));

        let [include, exclude] =
            [&config.flows.include, &config.flows.exclude].map(|globs| files::globs(globs).unwrap_or_default());
        let is_flow = |path: &str| {
            let below = files::below(path, &config.flows.dir).unwrap_or(path);
            has_extension(path, &["flow"])
                && (include.is_empty() || include.is_match(below))
                && !exclude.is_match(below)
        };
        let is_yaml = |path: &str| has_extension(path, &["yaml", "yml"]);
        let is_step = |path: &str| has_extension(path, &["yaml", "yml", "ts", "mts", "js", "mjs"]);
        update!(self, flows, set_flows, self.load_folder(&config.flows.dir, is_flow, &mut previous));
        update!(self, bindings, set_bindings, self.load_folder(&config.bindings.dir, is_yaml, &mut previous));
        update!(self, requests, set_requests, self.load_folder(&config.api.dir, is_yaml, &mut previous));
        update!(self, steps, set_steps, self.load_folder(&config.steps.dir, is_step, &mut previous));
    }

    fn load_one(&mut self, path: &str, previous: &mut BTreeMap<String, File>) -> Option<File> {
        self.root.join(path).exists().then(|| self.load(path.to_owned(), previous))
    }

    fn load_folder(
        &mut self,
        folder: &str,
        is_wanted: impl Fn(&str) -> bool,
        previous: &mut BTreeMap<String, File>,
    ) -> Vec<File> {
        let mut paths = files::walk(&self.root, folder);
        let added: Vec<String> = self
            .overlay
            .keys()
            .filter(|path| files::below(path, folder).is_some() && !paths.contains(path))
            .cloned()
            .collect();
        paths.extend(added);
        paths.retain(|path| is_wanted(path));
        paths.sort_by(|a, b| files::reading_order(a, b));
        paths.into_iter().map(|path| self.load(path, previous)).collect()
    }

    fn load(&mut self, path: String, previous: &mut BTreeMap<String, File>) -> File {
        let read = || disk::read_text(&self.root.join(&path)).map_err(|error| error.to_string());
        let content = self.overlay.get(&path).cloned().map_or_else(read, Ok);
        let file = match previous.remove(&path) {
            Some(file) if *file.content(&self.db) == content => file,
            Some(file) => {
                drop(file.set_content(&mut self.db).to(content));
                file
            }
            None => File::new(&self.db, path.clone(), content),
        };
        self.files.insert(path, file);
        file
    }

    /// Runs a query for each file on all cores, so that later calls find its answers ready.
    fn in_parallel(&self, files: &[File], query: impl Fn(&dyn Db, File) + Sync) {
        const WORTH_THREADS: usize = 16;
        match files.len() < WORTH_THREADS {
            true => files.iter().for_each(|file| query(&self.db, *file)),
            false => files.par_iter().for_each_with(self.db.clone(), |db, file| query(db, *file)),
        }
    }

    /// Every diagnostic of every file.
    pub fn diagnostics(&self, strictness: Strictness) -> Vec<Diagnostic> {
        let db: &dyn Db = &self.db;
        let project = Project::get(db);
        self.in_parallel(project.bindings(db), |db, file| _ = dictionary::binding_file(db, file));
        self.in_parallel(project.flows(db), graph::prepare);
        self.in_parallel(project.flows(db), |db, file| _ = check::flow_diagnostics(db, file));

        let mut all: Vec<Diagnostic> = self.files.values().filter_map(|file| unreadable(db, *file)).collect();
        all.extend_from_slice(&config::checked_config(db).diagnostics);
        all.extend(check::sign_in_error(db));
        all.extend_from_slice(&dictionary::dictionary(db).diagnostics);
        all.extend_from_slice(&config::data(db).diagnostics);
        all.extend_from_slice(&requests::requests(db).diagnostics);
        all.extend_from_slice(&crate::templates::templates(db).diagnostics);
        all.extend(project.flows(db).iter().flat_map(|file| check::flow_diagnostics(db, *file)).cloned());
        if strictness == Strictness::Lint {
            all.extend(crate::templates::unloaded_scripts(db));
            all.extend(project.flows(db).iter().flat_map(|file| check::flow_lints(db, *file)).cloned());
        }
        all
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

    /// One for each kind of file that the project has.
    pub fn hashes(&self) -> BTreeMap<&'static str, String> {
        let (db, project) = (&self.db, Project::get(&self.db));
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
