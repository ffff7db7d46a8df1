//! One compiler, with what the editor needs beside it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tower_lsp::lsp_types::{Location, Url};
use yam_formats::run::StepResult;
use yam_formats::run::directory::{LAST_RUN_PATH, PastRun};
use yam_formats::{Problem, Span};
use yam_queries::{Compiler, Watch};

use crate::positions::Positions;

pub(crate) struct Project {
    pub compiler: Compiler,
    pub watch: Option<Watch>,
    /// Each file that the editor has open, with the editor's own spelling of its address, and its version.
    pub open: BTreeMap<String, (Url, i32)>,
    /// The steps that failed in the last run.
    pub failures: Vec<StepResult>,
}

impl Project {
    pub(crate) fn new(compiler: Compiler) -> Self {
        Self { compiler, watch: None, open: BTreeMap::new(), failures: Vec::new() }
    }

    pub(crate) fn uri(&self, path: &str) -> Option<Url> {
        let open = self.open.get(path).map(|(uri, _)| uri.clone());
        open.or_else(|| Url::from_file_path(self.compiler.absolute(path)).ok())
    }

    pub(crate) fn version(&self, path: &str) -> Option<i32> {
        self.open.get(path).map(|(_, version)| *version)
    }

    pub(crate) fn positions(&self, path: &str) -> Positions<'_> {
        Positions::new(self.compiler.source(path).unwrap_or_default())
    }

    /// Reads a file's lines once for each run of places in it.
    pub(crate) fn locator<'a>(&'a self) -> impl FnMut(&str, Span) -> Option<Location> + 'a {
        let mut last: Option<(String, Option<Url>, Positions<'a>)> = None;
        move |path, span| {
            last.take_if(|(known, ..)| known != path);
            let (_, uri, positions) =
                last.get_or_insert_with(|| (path.to_owned(), self.uri(path), self.positions(path)));
            Some(Location::new(uri.clone()?, positions.range(span)))
        }
    }

    /// Says whether any of the changes concerns the project.
    pub(crate) fn follow_disk(&mut self, changed: &[PathBuf]) -> Result<bool, Problem> {
        let last_run = self.compiler.absolute(LAST_RUN_PATH);
        let has_run = changed.iter().any(|path| last_run.starts_with(path));
        let followed = match &mut self.watch {
            Some(watch) => watch.follow(&mut self.compiler, changed),
            None => Ok(self.compiler.notice(changed)),
        };
        if has_run {
            let run = PastRun::open(self.compiler.root(), &self.compiler.config().run.output_dir, None);
            self.failures = run.iter().flat_map(PastRun::results).filter(|result| result.failure.is_some()).collect();
        }
        Ok(followed.inspect_err(|_| self.watch = None)? || has_run)
    }
}
