//! The tools that only look at the project.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;
use yam_formats::run::StepResult;
use yam_formats::{Exit, Problem, disk, shortened};
use yam_operations::{PLAN_PATH, Strictness, Workspace};

use super::ProjectAnswer;
use super::arguments::{Bindings, Compile, Results};

/// With more steps than this in all, the stories are listed without theirs.
const MOST_STEPS_LISTED: usize = 120;

pub(super) fn compile(asked: &Compile, workspace: &Workspace) -> ProjectAnswer {
    let compiled = workspace.compile(Strictness::Compile, asked.write.then_some(Path::new(PLAN_PATH)))?;
    let brief = |step: &Step| {
        let origin = step.written().origin;
        let mut brief =
            json!({"text": step.text, "action": step.action(), "tier": origin.tier, "confidence": origin.confidence});
        if let Some(target) = step.target() {
            brief["target"] = json!({"ref": target.id, "status": target.status});
        }
        brief
    };
    let is_asked_for = |story: &&Arc<Story>| asked.flow.as_ref().is_none_or(|flow| story.file == *flow);
    let stories: Vec<_> = compiled.plan.iter().flat_map(|plan| &plan.stories).filter(is_asked_for).collect();
    let has_room = stories.iter().map(|story| story.steps.len()).sum::<usize>() <= MOST_STEPS_LISTED;
    let listed = |story: &&Arc<Story>| match has_room {
        true => {
            json!({"name": story.name, "file": story.file, "steps": story.steps.iter().map(brief).collect::<Vec<_>>()})
        }
        false => json!({"name": story.name, "file": story.file, "stepCount": story.steps.len()}),
    };
    let hash = compiled.plan.as_ref().map(|plan| plan.hash());
    let mut answer = json!({
        "ok": hash.is_some(), "hash": hash, "stories": stories.iter().map(listed).collect::<Vec<_>>(),
        "diagnostics": workspace.located(&compiled.diagnostics),
    });
    if let Some(flow) = &asked.flow {
        let known =
            workspace.compiler.flows().find(|known| known == flow).and_then(|flow| workspace.compiler.source(flow));
        let unknown = || Problem::usage("unknown-flow", format!("there is no flow {flow}"), "give a story's `file`");
        answer["text"] = shortened(known.ok_or_else(unknown)?, 50_000).into();
    }
    Ok((answer, compiled.exit()))
}

pub(super) fn lint(workspace: &Workspace) -> (Value, Exit) {
    let linted = workspace.lint();
    (json!({"ok": linted.errors() == 0, "diagnostics": workspace.located(&linted.diagnostics)}), linted.exit())
}

pub(super) fn bindings(asked: &Bindings, workspace: &Workspace) -> ProjectAnswer {
    let id = asked.id.as_deref();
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

pub(super) fn results(asked: &Results, workspace: &Workspace) -> ProjectAnswer {
    let runs = &workspace.compiler.config().run.output_dir;
    let folders = std::fs::read_dir(workspace.root().join(runs)).into_iter().flatten().flatten();
    let finished = folders.filter_map(|folder| {
        Some((folder.path().join("summary.json").metadata().ok()?.modified().ok()?, folder.file_name()))
    });
    let id = asked.run_id.clone().or_else(|| finished.max()?.1.into_string().ok());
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
