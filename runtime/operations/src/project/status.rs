//! Bare `yam`: the project's status, and what to do next.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use yam_formats::plan::Plan;
use yam_formats::plan::step::TargetStatus;
use yam_formats::run::directory::PastRun;
use yam_formats::run::{Summary, Totals};
use yam_formats::{Exit, Problem, canonical, counted};
use yam_queries::Strictness;

use crate::project::workspace::Workspace;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectStatus {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Named>,
    pub flows: Flows,
    /// The state of the stored plan: `current`, `stale` or `missing`.
    pub plan: &'static str,
    pub unbound: Vec<Unbound>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_run: Option<Last>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Problem>,
    pub next: Next,
}

#[derive(Serialize)]
pub struct Named {
    pub root: String,
    pub name: String,
}

#[derive(Default, Serialize)]
pub struct Flows {
    pub files: usize,
    pub stories: usize,
    pub errors: usize,
}

#[derive(Serialize)]
pub struct Unbound {
    pub id: String,
    pub phrase: String,
    /// A story that uses the phrase.
    pub story: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Last {
    pub run_id: String,
    pub directory: String,
    pub exit_code: Exit,
    pub totals: Totals,
}

#[derive(Serialize)]
pub struct Next {
    pub verb: &'static str,
    pub because: String,
    pub command: String,
}

fn next(verb: &'static str, command: &str, because: impl Into<String>) -> Next {
    Next { verb, because: because.into(), command: command.to_owned() }
}

pub fn status(folder: &Path) -> ProjectStatus {
    let workspace = match Workspace::open(folder) {
        Ok(workspace) => workspace,
        Err(problem) => {
            let next =
                next("init", "yam init", "there is no project here yet; `yam init --example first` makes one to try");
            return ProjectStatus {
                project: None,
                flows: Flows::default(),
                plan: "missing",
                unbound: Vec::new(),
                last_run: None,
                problem: Some(problem),
                next,
            };
        }
    };
    let errors =
        workspace.compiler.diagnostics(Strictness::Compile).iter().filter(|diagnostic| diagnostic.is_error()).count();
    let (files, stories) = workspace.compiler.size();
    let plan = workspace.compiler.plan();
    let is_current = workspace.plan_is_current();
    let unbound = unbound(&plan);
    let past = PastRun::open(workspace.root(), &workspace.compiler.config().run.output_dir, None).ok();
    let last_run = past.as_ref().and_then(|past| {
        let Summary { exit_code, totals, .. } = *past.summary.as_ref()?;
        Some(Last { run_id: past.id.clone(), directory: past.directory.clone(), exit_code, totals })
    });
    let next = match unbound.first() {
        _ if errors > 0 => next("check", "yam check", format!("the project has {}", counted(errors, "error"))),
        _ if stories == 0 => next(
            "write",
            "yam help flows",
            format!("there is no story in {}/ yet", workspace.compiler.config().flows.dir),
        ),
        _ if is_current != Some(true) => {
            next("check", "yam check", "the flows have not been compiled since they last changed")
        }
        Some(first) => next(
            "record",
            &record_command(&plan, &unbound, first),
            format!("{} not recorded yet", counted(unbound.len(), "element")),
        ),
        None if past.is_some_and(|past| wants_healing(&workspace, &past)) => {
            next("heal", "yam heal", "the last run could not find an element as it was recorded")
        }
        None => next("run", "yam run", "every element is recorded"),
    };
    ProjectStatus {
        project: Some(Named { root: workspace.root().to_string_lossy().into_owned(), name: plan.project.clone() }),
        flows: Flows { files, stories, errors },
        plan: is_current.map_or("missing", |is_current| if is_current { "current" } else { "stale" }),
        unbound,
        last_run,
        problem: None,
        next,
    }
}

fn unbound(plan: &Plan) -> Vec<Unbound> {
    let mut by_id = BTreeMap::new();
    for step in plan.stories.iter().filter(|story| story.meta.enabled).flat_map(|story| &story.steps) {
        for target in step.targets().filter(|target| target.status == TargetStatus::Unbound) {
            by_id.entry(&target.id).or_insert_with(|| Unbound {
                id: target.id.clone(),
                phrase: target.phrase.clone(),
                story: step.story_name.clone(),
            });
        }
    }
    by_id.into_values().collect()
}

/// The command that records the unbound phrases. `--all` records what the flows run, so a story that none of them runs
/// must be named.
fn record_command(plan: &Plan, unbound: &[Unbound], first: &Unbound) -> String {
    let listed = plan.runs.values().flat_map(|names| plan.expanded(names));
    let invoked =
        plan.stories.iter().flat_map(|story| &story.steps).filter_map(|step| Some(step.story_call()?.story.as_str()));
    let reached: std::collections::HashSet<&str> = listed.chain(invoked).collect();
    if unbound.iter().any(|element| reached.contains(element.story.as_str())) {
        "yam record --all".to_owned()
    } else {
        format!("yam record --story \"{}\"", first.story)
    }
}

/// Whether the run lost an element, and the bindings are still those that it ran with.
fn wants_healing(workspace: &Workspace, past: &PastRun) -> bool {
    let is_unhealed = |summary: &Summary| {
        summary.exit_code != Exit::SUCCESS && summary.bindings_hash == canonical::hash(&workspace.compiler.bindings())
    };
    past.summary.as_ref().is_some_and(is_unhealed) && past.results().any(|result| result.lost_its_element())
}
