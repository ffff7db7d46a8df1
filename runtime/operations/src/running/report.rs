//! `yam report`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use yam_formats::Problem;
use yam_formats::config::Config;
use yam_formats::run::directory::PastRun;
use yam_report::{JUNIT_FILE, PAGE_FILE, Scope, StepAccount};

use crate::Workspace;

#[derive(Serialize)]
pub struct Reported {
    pub html: PathBuf,
    pub junit: PathBuf,
    pub runs: Vec<String>,
    /// The shards and the ends of runs that the report lacks.
    pub missing: Vec<String>,
}

/// Writes the reports. Each of `named` is a run's id or directory, and none means the last run. A directory needs no
/// project.
pub fn report(named: &[String], out: Option<&Path>) -> Result<Reported, Problem> {
    let (root, runs) = past_runs(named)?;
    let out = match (out, &runs[..]) {
        (Some(out), _) => out.to_owned(),
        (None, [only]) => only.folder.clone(),
        (None, _) => root.join(".yam/report"),
    };
    let missing = yam_report::write(&runs, Scope::AllShards, &out)?;
    let shown = std::env::current_dir().ok().and_then(|here| out.strip_prefix(here).ok()).unwrap_or(&out);
    let runs = runs.into_iter().map(|run| run.id).collect();
    Ok(Reported { html: shown.join(PAGE_FILE), junit: shown.join(JUNIT_FILE), runs, missing })
}

/// `step` is an id or `FILE:LINE`, or empty for the first step that failed.
pub fn traced_step(named: &[String], step: &str) -> Result<StepAccount, Problem> {
    yam_report::account_of(&past_runs(named)?.1, step)
}

/// With the project's folder, which is empty outside any project.
fn past_runs(named: &[String]) -> Result<(PathBuf, Vec<PastRun>), Problem> {
    let workspace = Workspace::open(Path::new(".")).ok();
    let root = workspace.as_ref().map_or(Path::new(""), Workspace::root);
    let folder = workspace.as_ref().map_or_else(Config::default, |it| it.compiler.config().clone()).run.output_dir;
    let mut runs = match named {
        [] => vec![PastRun::open(root, &folder, None)?],
        _ => named.iter().map(|name| PastRun::open(root, &folder, Some(name))).collect::<Result<_, _>>()?,
    };
    runs.sort_by_key(|run| (run.manifest.as_ref().and_then(|manifest| manifest.shard), run.folder.canonicalize().ok()));
    runs.dedup_by_key(|run| run.folder.canonicalize().ok());
    Ok((root.to_owned(), runs))
}
