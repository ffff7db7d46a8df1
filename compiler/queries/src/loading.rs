//! Keeps the database's inputs in step with the disk, and with the texts that an editor has not saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use salsa::{Durability, Setter};
use yam_formats::config::FILE_NAMES;
use yam_formats::disk::{self, MAX_FILE_BYTES};

use crate::Compiler;
use crate::db::{File, Project};
use crate::files::{self, has_extension};

/// Texts that stand in for what is on disk. `None` stands for no file.
pub(crate) type Overlay = BTreeMap<String, Option<String>>;

const TARGETS: &str = "targets.yaml";

/// Sets a field of the project only when it differs, because an equal value would still run its readers again.
macro_rules! update {
    ($compiler:ident, $get:ident, $set:ident, $value:expr) => {{
        let project = Project::get(&$compiler.db);
        let value = $value;
        if value != project.$get(&$compiler.db) {
            project.$set(&mut $compiler.db).with_durability(Durability::HIGH).to(value);
        }
    }};
}

impl Compiler {
    /// Reads the project again. Only what changed is compiled again.
    pub fn sync(&mut self) {
        let mut previous = std::mem::take(&mut self.files);
        if self.is_alone {
            let paths: Vec<String> = self.overlay.keys().cloned().collect();
            return update!(self, flows, set_flows, self.load_all(paths, &mut previous));
        }
        let config_name = FILE_NAMES.into_iter().find(|name| self.exists(name));
        update!(self, config, set_config, self.load_one(config_name.unwrap_or(FILE_NAMES[0]), &mut previous));
        let config = self.config().clone();
        update!(self, data, set_data, self.load_one(&files::tidy(&config.data.file), &mut previous));
        update!(self, targets, set_targets, self.load_one(TARGETS, &mut previous));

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

    /// Takes an editor's text for the file, until [`release`](Self::release).
    pub fn edit(&mut self, path: &str, text: String) {
        let was_held = self.overlay.insert(path.to_owned(), Some(text)).is_some();
        if !was_held || self.files.contains_key(path) {
            self.reload(&[path.to_owned()]);
        }
    }

    pub fn release(&mut self, path: &str) {
        self.overlay.remove(path);
        self.reload(&[path.to_owned()]);
    }

    /// Takes in what changed on disk at these absolute paths, and says whether any of them concerns the project.
    pub fn notice(&mut self, changed: &[PathBuf]) -> bool {
        let folders = self.places();
        let holds_a_place = |path: &PathBuf| folders.iter().any(|(place, _)| place.starts_with(path));
        let paths =
            changed.iter().filter_map(|path| self.path_of(path).or_else(|| holds_a_place(path).then(String::new)));
        let paths: Vec<String> = paths.collect();
        self.reload(&paths);
        !paths.is_empty()
    }

    /// Answers a question about the project as it would be with these files.
    pub(crate) fn trying<T>(&mut self, files: Overlay, ask: impl FnOnce(&mut Self) -> T) -> T {
        let kept = self.overlay.clone();
        let paths = files.keys().cloned().collect::<Vec<_>>();
        self.overlay.extend(files);
        self.reload(&paths);
        let answer = ask(self);
        self.overlay = kept;
        self.reload(&paths);
        answer
    }

    /// Where the project looks for its files: each place on disk, and its path in the project.
    pub(crate) fn places(&self) -> Vec<(PathBuf, String)> {
        let config = self.config();
        let configured =
            [&config.flows.dir, &config.bindings.dir, &config.api.dir, &config.steps.dir, &config.data.file];
        let paths = configured.into_iter().map(String::as_str).chain(FILE_NAMES).chain([TARGETS]);
        paths.map(|path| (self.absolute(path), files::tidy(path))).collect()
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        files::normal(&self.root.join(path))
    }

    /// The path by which the project would know a file, if it lies where the project looks.
    pub fn path_of(&self, absolute: &Path) -> Option<String> {
        self.places().into_iter().find_map(|(place, path)| {
            let below = absolute.strip_prefix(place).ok().filter(|below| below.iter().all(files::is_looked_at))?;
            Some(files::tidy(Path::new(&path).join(below).to_str()?))
        })
    }

    fn reload(&mut self, paths: &[String]) {
        let stays =
            |path: &String| self.files.contains_key(path) && self.exists(path) && !FILE_NAMES.contains(&&**path);
        if !paths.iter().all(stays) {
            return self.sync();
        }
        for path in paths {
            self.load(path.clone(), self.files.get(path).copied());
        }
    }

    fn exists(&self, path: &str) -> bool {
        self.overlay.get(path).map_or_else(|| self.root.join(path).exists(), Option::is_some)
    }

    fn load_one(&mut self, path: &str, previous: &mut BTreeMap<String, File>) -> Option<File> {
        self.exists(path).then(|| self.load(path.to_owned(), previous.remove(path)))
    }

    fn load_folder(
        &mut self,
        folder: &str,
        is_wanted: impl Fn(&str) -> bool,
        previous: &mut BTreeMap<String, File>,
    ) -> Vec<File> {
        let mut paths = files::walk(&self.root, folder);
        paths.extend(self.overlay.keys().filter(|path| files::below(path, folder).is_some()).cloned());
        paths.retain(|path| is_wanted(path) && self.overlay.get(path).is_none_or(Option::is_some));
        paths.sort_by(|a, b| files::reading_order(a, b));
        paths.dedup();
        self.load_all(paths, previous)
    }

    fn load_all(&mut self, paths: Vec<String>, previous: &mut BTreeMap<String, File>) -> Vec<File> {
        paths.into_iter().map(|path| self.load(path.clone(), previous.remove(&path))).collect()
    }

    fn load(&mut self, path: String, known: Option<File>) -> File {
        // What only the disk can change is durable, so that a keystroke need not look at it.
        let (content, durability) = match self.overlay.get(&path).cloned().flatten() {
            Some(text) if text.len() as u64 > MAX_FILE_BYTES => (Err(disk::too_large().to_string()), Durability::LOW),
            Some(text) => (Ok(text), Durability::LOW),
            None => (disk::read_text(&self.root.join(&path)).map_err(|error| error.to_string()), Durability::HIGH),
        };
        let file = match known {
            Some(file) if *file.content(&self.db) == content => file,
            Some(file) => {
                drop(file.set_content(&mut self.db).with_durability(durability).to(content));
                file
            }
            None => {
                let file = File::builder(path.clone(), content).durability(Durability::HIGH);
                file.content_durability(durability).new(&self.db)
            }
        };
        self.files.insert(path, file);
        file
    }
}
