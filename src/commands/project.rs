//! The commands that only read or write the project's files.

use std::io::{IsTerminal, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use yam_formats::plan::Plan;
use yam_formats::{Exit, Located, Problem, counted};
use yam_operations::{Compiled, InitRequest, PLAN_PATH, Strictness, Workspace};

use super::Ending;
use crate::arguments::{Compile, Init};
use crate::render::{self, Terminal, err, paint};

pub(super) fn status(terminal: Terminal, folder: &Path) -> Ending {
    let status = yam_operations::status(folder);
    if !terminal.answered(&status) {
        render::status(&status);
    }
    Ok(Exit::SUCCESS)
}

pub(super) fn init(terminal: Terminal, init: Init) -> Ending {
    let only_adds_agents = init.agent && yam_operations::is_root(&init.dir);
    let may_ask = !only_adds_agents
        && !init.yes
        && !init.example
        && !init.schemas
        && !terminal.json
        && std::io::stdin().is_terminal();
    let url = init.url.or_else(|| may_ask.then(ask_for_url).flatten());
    let request = InitRequest {
        folder: init.dir,
        example: init.example,
        name: init.name,
        adapter: init.adapter,
        url,
        endpoints: init.endpoint,
        force: init.force,
        only_schemas: init.schemas,
        for_agents: init.agent,
    };
    let files = yam_operations::init(&request)?;
    if !terminal.answered(&json!({"directory": request.folder.to_string_lossy(), "files": files})) {
        files.iter().for_each(|file| err(format!("{} {}", paint::good("wrote"), request.folder.join(file).display())));
        let enter = if request.folder == Path::new(".") {
            String::new()
        } else {
            format!("cd {} && ", render::shell_word(&request.folder.to_string_lossy()))
        };
        if request.for_agents {
            err("\nNext: start your coding agent in this folder, and ask it to explore the application.");
        } else if !request.only_schemas {
            err(format!("\nNext: {}", paint::command(format!("{enter}yam record --all && yam run"))));
        }
    }
    Ok(Exit::SUCCESS)
}

fn ask_for_url() -> Option<String> {
    write!(std::io::stderr(), "The application's address [http://localhost:3000]: ").ok()?;
    Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned()).filter(|url| !url.is_empty())
}

pub(super) fn compile(terminal: Terminal, arguments: &Compile, strictness: Strictness) -> Ending {
    if arguments.tier2 {
        return Err(Problem::usage(
            "unsupported",
            "no model ever guesses what a sentence means",
            "leave out the flag, and take the fix that the error offers",
        )
        .into());
    }
    let workspace = Workspace::open(&arguments.folder.dir)?;
    let out = arguments.out.as_deref().unwrap_or(Path::new(PLAN_PATH));
    let compiled = workspace.compile(strictness, Some(out))?;
    report(terminal, &workspace, &compiled);
    if !terminal.json
        && let Some(plan) = &compiled.plan
    {
        let steps = plan.stories.iter().map(|story| story.steps.len()).sum();
        err(format!(
            "{} {} and {} into {}",
            paint::good("Compiled"),
            counted(plan.stories.len(), "story"),
            counted(steps, "step"),
            out.display()
        ));
    }
    let exit = compiled.exit();
    // Freeing a large project piece by piece takes a tenth of the time that compiling it does.
    std::mem::forget((workspace, compiled));
    Ok(exit)
}

pub(super) fn report(terminal: Terminal, workspace: &Workspace, compiled: &Compiled) {
    #[derive(Serialize)]
    struct CompileReport<'a> {
        ok: bool,
        diagnostics: Vec<Located>,
        #[serde(skip_serializing_if = "Option::is_none")]
        plan: Option<&'a Plan>,
    }
    if terminal.json {
        _ = terminal.answered(&CompileReport {
            ok: compiled.errors() == 0,
            diagnostics: workspace.located(&compiled.diagnostics),
            plan: compiled.plan.as_deref(),
        })
    } else {
        render::diagnostics(workspace, &compiled.diagnostics)
    }
    render::annotate_diagnostics(workspace.root(), || workspace.located(&compiled.diagnostics));
}
