//! The tools that only look at the project.

use std::path::Path;

use serde_json::{Value, json};
use yam_formats::plan::step::Step;
use yam_formats::run::StepResult;
use yam_formats::{Exit, Problem, disk};
use yam_operations::{PLAN_PATH, Strictness, Workspace};

use super::ProjectAnswer;

pub(super) fn compile(workspace: &Workspace, write: bool) -> ProjectAnswer {
    let compiled = workspace.compile(Strictness::Compile, write.then_some(Path::new(PLAN_PATH)))?;
    let brief = |step: &Step| {
        let origin = step.written().origin;
        let mut brief =
            json!({"text": step.text, "action": step.action(), "tier": origin.tier, "confidence": origin.confidence});
        if let Some(target) = step.target() {
            brief["target"] = json!({"ref": target.id, "status": target.status});
        }
        brief
    };
    let stories = compiled.plan.iter().flat_map(|plan| &plan.stories);
    let stories: Vec<Value> = stories.map(|story| json!({"name": story.name, "steps": story.steps.iter().take(super::MOST_LISTED).map(brief).collect::<Vec<_>>()})).collect();
    let hash = compiled.plan.as_ref().map(|plan| plan.hash());
    Ok((
        json!({"ok": hash.is_some(), "hash": hash, "stories": stories, "diagnostics": workspace.located(&compiled.diagnostics)}),
        compiled.exit(),
    ))
}

pub(super) fn lint(workspace: &Workspace) -> (Value, Exit) {
    let linted = workspace.lint();
    (json!({"ok": linted.errors() == 0, "diagnostics": workspace.located(&linted.diagnostics)}), linted.exit())
}

pub(super) fn bindings(workspace: &Workspace, id: Option<&str>) -> ProjectAnswer {
    Ok((
        id.map_or_else(|| Ok(json!(workspace.list_bindings())), |id| workspace.binding(id).map(|it| json!(it)))?,
        Exit::SUCCESS,
    ))
}

pub(super) fn steps_in(directory: &Path) -> Vec<Value> {
    let text = disk::read_text(&directory.join("results.jsonl")).unwrap_or_default();
    let brief = |result: StepResult| {
        let mut brief = json!({"story": result.story, "text": result.text, "status": result.status});
        if let Some(failure) = result.failure {
            brief["failure"] = json!(failure.class);
            brief["message"] = failure.message.into();
            brief["findings"] =
                failure.findings.iter().map(|it| json!({"about": it.about, "found": it.found})).collect();
        }
        brief
    };
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).map(brief).collect()
}

pub(super) fn results(workspace: &Workspace, id: Option<&str>) -> ProjectAnswer {
    let runs = &workspace.compiler.config().run.output_dir;
    let folders = std::fs::read_dir(workspace.root().join(runs)).into_iter().flatten().flatten();
    let finished = folders.filter_map(|folder| {
        Some((folder.path().join("summary.json").metadata().ok()?.modified().ok()?, folder.file_name()))
    });
    let id = id.map(str::to_owned).or_else(|| finished.max()?.1.into_string().ok());
    let missing = || Problem::new(Exit::FAILED, "unknown-run", "there is no such run", "call yam_run first");
    let id = id.ok_or_else(missing)?;
    let file = |name: &str| workspace.contained(&Path::new(runs).join(&id).join(name).to_string_lossy());
    let summary = file("summary.json")?;
    let results = file("results.jsonl")?;
    let summary: Option<Value> = disk::read_text(&summary).ok().and_then(|text| serde_json::from_str(&text).ok());
    if !results.exists() {
        return Err(missing());
    }
    let steps = steps_in(results.parent().ok_or_else(missing)?);
    Ok((json!({"runId": id, "summary": summary, "steps": steps}), Exit::SUCCESS))
}
