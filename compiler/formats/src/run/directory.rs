//! A run that has ended, or was cut short, as its directory has it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::manifest::{ENDED_FILE, EndedFlow, MANIFEST_FILE, Manifest};
use super::{FlowSummary, LastRun, StepResult, Summary, older};
use crate::{Exit, Problem, disk};

pub const LAST_RUN_PATH: &str = ".yam/last-run";

pub struct PastRun {
    pub id: String,
    /// From the project, where it lies inside it.
    pub directory: String,
    /// `None` if the run was killed.
    pub summary: Option<Summary>,
    /// `None` unless it was a test.
    pub manifest: Option<Manifest>,
    pub folder: PathBuf,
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
        let is_a_run = |directory: &PathBuf| {
            ["results.jsonl", MANIFEST_FILE].iter().any(|it| root.join(directory).join(it).is_file())
        };
        let directory = directories.into_iter().find(is_a_run);
        let directory = directory.ok_or_else(|| {
            let message =
                named.map_or("there has been no run yet".to_owned(), |name| format!("there is no run {name}"));
            Problem::new(Exit::USAGE, "unknown-run", message, format!("run `yam run`, or name a folder in {runs}/"))
        })?;
        let folder = root.join(&directory);
        let summary: Option<Summary> = json(&folder.join("summary.json"));
        let manifest: Option<Manifest> = json(&folder.join(MANIFEST_FILE));
        let id = summary.as_ref().map(|it| it.run_id.clone()).or(manifest.as_ref().map(|it| it.run_id.clone()));
        let id = id.unwrap_or_else(|| directory.file_name().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self { id, directory: directory.to_string_lossy().into_owned(), summary, manifest, folder })
    }

    pub fn results(&self) -> impl Iterator<Item = StepResult> + use<> {
        json_lines(&self.folder.join("results.jsonl")).map(|mut result: StepResult| {
            if let Some(failure) = &mut result.failure {
                older::complete(failure);
            }
            result
        })
    }

    /// The flows that came to an end, by name.
    pub fn ended_flows(&self) -> BTreeMap<String, FlowSummary> {
        let as_they_ended =
            || json_lines(&self.folder.join(ENDED_FILE)).map(|it: EndedFlow| (it.flow, it.summary)).collect();
        self.summary.as_ref().map_or_else(as_they_ended, |summary| summary.flows.clone())
    }
}

/// A line that was cut short is left out.
fn json_lines<T: serde::de::DeserializeOwned>(path: &Path) -> impl Iterator<Item = T> + use<T> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}
