//! The commands that call a story for its outputs.

use yam_formats::Exit;
use yam_operations::{SessionOptions, WorkflowRequest, environment};
use yam_stories::Catalogue;

use super::replay::{drive, project, supervise};
use super::{Ending, Halt};
use crate::arguments::{ToolServe, WorkflowRun};
use crate::render::{self, Terminal, paint};

/// Standard output holds the outputs and nothing else, so problems are never printed as JSON.
pub(super) fn workflow(arguments: WorkflowRun) -> Ending {
    let plain = Terminal { json: false };
    let json = Terminal { json: true };
    let request = WorkflowRequest {
        story: arguments.story,
        session: SessionOptions { allow_side_effects: arguments.allow_side_effects, ..arguments.session.into() },
        resume: arguments.resume.into(),
    };
    let answer = project(plain, &arguments.folder.dir, false)
        .and_then(|project| Ok(drive(async |hooks| yam_operations::workflow(project, &request, hooks).await)?));
    if let Ok(answer) = &answer {
        render::run_ending(answer, "workflow run");
    }
    json.answered(&answer.as_ref().map(|answer| answer.outputs.clone()).unwrap_or_default());
    match answer {
        Err(Halt::Problem(problem)) => {
            plain.problem(&problem);
            Ok(problem.exit)
        }
        other => other.map(|answer| answer.summary.exit_code),
    }
}

pub(super) fn serve_tools(terminal: Terminal, arguments: ToolServe) -> Ending {
    let mut project = project(terminal, &arguments.folder.dir, false).map_err(|halt| match halt {
        Halt::Reported(Exit::COMPILE_ERRORS) => Halt::Reported(Exit::FAILED),
        other => other,
    })?;
    let session = SessionOptions { allow_side_effects: arguments.allow_side_effects, ..arguments.session.into() };
    session.apply(&mut project.config)?;
    project.child_environment = yam_operations::contained_environment(&arguments.pass_env);
    project.allowances = Some(arguments.allowed.into());
    let is_story = |name: &String| project.plan.stories.iter().any(|story| story.name == *name);
    let names = |list: String| {
        if is_story(&list) {
            vec![list]
        } else {
            list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
        }
    };
    if !arguments.expose.is_empty() {
        project.config.tool.expose = arguments.expose.into_iter().flat_map(names).collect();
    }
    let catalogue = Catalogue::new(&project, session.inputs)?;
    for why in &catalogue.withheld {
        render::err(format!("{} {}", paint::wary("Not served:"), render::plain(why)));
    }
    if !terminal.answered(&catalogue) {
        let names: Vec<&str> = catalogue.tools.iter().map(|tool| tool.name.as_str()).collect();
        let place = if arguments.listening.http { "over HTTP" } else { "on standard input and output" };
        render::err(format!("Serving {} {place}", names.join(", ")));
        let transport = super::agent::transport(arguments.listening);
        let stop = yam_operations::Hooks::default().stop;
        let serve = async |project, adapter| {
            yam_stories::serve(project, adapter, catalogue, environment(), transport, stop.clone()).await
        };
        supervise(yam_operations::keep_warm(project, serve), &stop, || true)?;
    }
    Ok(Exit::SUCCESS)
}
