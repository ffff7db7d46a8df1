//! `yam repl` and `yam run --debug`.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use yam_formats::{Exit, Problem, counted};
use yam_operations::{Hooks, LiveFlow, Project, ReplRequest, RunRequest, SessionOptions, Workspace};

use super::Ending;
use super::recording::recompile;
use super::replay::{drive_with, project};
use crate::arguments::Repl;
use crate::prompt::{Breakpoint, Console, Purpose};
use crate::render::{self, Terminal, err, paint, plain, shell_word};

fn console_with_hooks(purpose: Purpose, flow: LiveFlow) -> (Arc<Console>, Hooks) {
    let hooks = Hooks::default();
    let console = Arc::new(Console::new(purpose, flow, hooks.stop.clone()));
    (console.clone(), Hooks { debugger: Some(console), ..hooks })
}

pub(super) fn repl(terminal: Terminal, arguments: Repl) -> Ending {
    let Repl { folder, name, after, headless, force_production, session } = arguments;
    project(terminal, &folder.dir, false)?;
    let workspace = Workspace::open(&folder.dir)?;
    let session = SessionOptions::from(session);
    let story = workspace.new_story(&name, after.as_deref(), session.inputs.keys())?;
    let flow = LiveFlow::new(workspace, Some(story.clone()));
    err(format!("Writing \"{}\". Type a sentence to perform it, or .help", plain(&story.name)));
    if !headless && !session.headed && !yam_os::has_display() {
        err(paint::faint("There is no display, so the browser stays hidden. .snapshot shows the page."));
    }
    let headed = session.headed || !headless && yam_os::has_display();
    let request = ReplRequest { story, session: SessionOptions { headed, ..session }, force_production };
    let (console, hooks) = console_with_hooks(Purpose::Write(request.story.name.clone()), flow);
    let answer = drive_with(hooks, async |hooks| yam_operations::repl(&console.flow, &request, hooks).await);
    // What has passed is kept, however the session has ended.
    console.save()?;
    recompile(&folder.dir)?;
    let answer = answer?;
    render::troubles(&answer.troubles, "repl");
    let file = Some(&request.story.path).filter(|path| answer.root.join(path).exists());
    match file {
        Some(file) => {
            let inputs: String = request.session.inputs.keys().map(|name| format!(" --input {name}=…")).collect();
            err(format!("Next: {}", paint::command(format!("yam run --flow {}{inputs}", shell_word(file)))));
        }
        None => err("No sentence has passed, so there is nothing to save."),
    }
    let is_ok = answer.troubles.is_empty() && !console.has_piped_failure();
    terminal.answered(&json!({"ok": is_ok, "story": request.story.name, "file": file}));
    Ok(if is_ok { Exit::SUCCESS } else { Exit::FAILED })
}

pub(super) fn debug(terminal: Terminal, project: Project, request: &RunRequest, asked: Vec<Breakpoint>) -> Ending {
    let breakpoints = asked.iter().map(|point| placed(&project, point)).collect::<Result<_, _>>()?;
    let root = project.root.clone();
    let (console, hooks) =
        console_with_hooks(Purpose::Debug(breakpoints), LiveFlow::new(Workspace::open(&root)?, None));
    let answer = drive_with(hooks, async |hooks| yam_operations::run(project, request, hooks).await);
    let mut flow = console.flow.lock();
    let bindings = flow.save_entries()?;
    if bindings > 0 {
        err(format!("{}  {}, for the lines that were retried", paint::good("Saved"), counted(bindings, "binding")));
    }
    if !flow.unsaved().is_empty() {
        err(paint::wary("These sentences passed at the prompt, and are not in the flow:"));
        flow.unsaved().iter().for_each(|sentence| err(format!("  {}", plain(sentence))));
    }
    let answer = answer?;
    render::run_ending(&answer, "run");
    terminal.answered(&answer.summary);
    Ok(answer.summary.exit_code)
}

/// The breakpoint with its file as the plan spells it. A step must stand on its line.
fn placed(project: &Project, point: &Breakpoint) -> Result<Breakpoint, Problem> {
    let on_disk = Path::new(&point.file).canonicalize().ok();
    let is_its_file = |file: &str| Path::new(file).ends_with(&point.file) || on_disk == Some(project.root.join(file));
    let mut stories = project.plan.stories.iter().filter(|story| is_its_file(&story.file));
    let story = stories.find(|story| story.steps.iter().any(|step| step.line == point.line)).ok_or_else(|| {
        let message = format!("there is no step at {}:{}", point.file, point.line);
        Problem::usage("no-step", message, "give --break a flow file and the line of one of its steps")
    })?;
    Ok(Breakpoint { file: story.file.clone(), line: point.line })
}
