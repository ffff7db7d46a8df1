//! A run that has ended, or was cut short, as its directory has it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use crate::run::{LastRun, StepResult, Summary};
use crate::{Exit, Problem, disk};

pub const LAST_RUN_PATH: &str = ".yam/last-run";

pub struct PastRun {
    pub id: String,
    /// From the project, where it lies inside it.
    pub directory: String,
    /// `None` if the run was killed.
    pub summary: Option<Summary>,
    results: PathBuf,
}

fn json<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&disk::read_text(path).ok()?).ok()
}

impl PastRun {
    /// By its id or its directory, and else the last. `runs` is the folder that holds them, from the project.
    pub fn open(root: &Path, runs: &str, named: Option<&str>) -> Result<Self, Problem> {
        let directories = match named {
            Some(name) => vec![Path::new(runs).join(name), name.into(), std::path::absolute(name).unwrap_or_default()],
            None => json(&root.join(LAST_RUN_PATH)).map(|last: LastRun| last.directory.into()).into_iter().collect(),
        };
        let directory = directories.into_iter().find(|directory| root.join(directory).join("results.jsonl").is_file());
        let directory = directory.ok_or_else(|| {
            let message =
                named.map_or("there has been no run yet".to_owned(), |name| format!("there is no run {name}"));
            Problem::new(Exit::USAGE, "unknown-run", message, format!("run `yam run`, or name a folder in {runs}/"))
        })?;
        let summary: Option<Summary> = json(&root.join(&directory).join("summary.json"));
        let name = directory.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            id: summary.as_ref().map_or(name, |summary| summary.run_id.clone()),
            results: root.join(&directory).join("results.jsonl"),
            directory: directory.to_string_lossy().into_owned(),
            summary,
        })
    }

    /// A line that was cut short is left out.
    pub fn results(&self) -> impl Iterator<Item = StepResult> + use<> {
        let lines = File::open(&self.results)
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        lines.filter_map(|line| serde_json::from_slice(&line).ok())
    }
}
