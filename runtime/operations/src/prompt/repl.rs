//! `yam repl`: a run of a story that has no steps yet. Its debugger adds them.

use std::sync::Arc;

use parking_lot::Mutex;
use yam_executor::{Hooks, Run};
use yam_formats::plan::Type;
use yam_formats::run::Behavior;
use yam_formats::{Problem, collapsed};
use yam_recorder::Local;

use super::LiveFlow;
use crate::project::workspace::Workspace;
use crate::recording::drafting::file_name;
use crate::recording::record::ensure_not_production;
use crate::running::options::SessionOptions;
use crate::running::replay::{self, RunAnswer};
use crate::running::selection::Selection;
use crate::running::testbed::Testbed;

/// Holds the latest session's results and screenshots.
const SCRATCH: &str = ".yam/repl";

#[derive(Clone)]
pub struct NewStory {
    pub name: String,
    /// The file that it is going to be saved in, and that file's text without any step.
    pub path: String,
    pub(super) text: String,
}

pub struct ReplRequest {
    pub story: NewStory,
    pub session: SessionOptions,
    pub force_production: bool,
}

impl Workspace {
    /// A story under a name that is free. It takes the `inputs`, and its flow runs the story `after` first.
    pub fn new_story<'a>(
        &self,
        wanted: &str,
        after: Option<&str>,
        inputs: impl Iterator<Item = &'a String>,
    ) -> Result<NewStory, Problem> {
        let project = self.project_with(self.compiler.plan());
        let after = after.map(collapsed);
        if let Some(after) = &after {
            Selection { stories: vec![after.clone()], ..Selection::default() }.resolve(&project)?;
        }
        let is_secret_elsewhere = |name: &str| {
            let mut declared = project.plan.stories.iter().filter_map(|story| story.signature.inputs.get(name));
            declared.any(|input| input.kind == Type::Secret)
        };
        let declare =
            |name: &String| format!("{name}: {}", if is_secret_elsewhere(name) { "secret" } else { "string" });
        let inputs: Vec<String> = inputs.map(declare).collect();
        let signature = if inputs.is_empty() { String::new() } else { format!("inputs: {}\n", inputs.join(", ")) };
        let name = self.new_story_name(wanted);
        let listed = after.map(|after| format!("  {after}\n  {name}\n")).unwrap_or_default();
        let text = format!("story: {name}\n{signature}\ntest: {name}\n{listed}");
        let file = self.new_file(&project.config.flows.dir, &file_name(&name, "story"), "flow", text);
        Ok(NewStory { name, path: file.path, text: file.after })
    }
}

/// `flow` has the new story. The `hooks` need a debugger that stops at its end.
pub async fn repl(flow: &Mutex<LiveFlow>, request: &ReplRequest, hooks: &Hooks) -> Result<RunAnswer, Problem> {
    let mut project = flow.lock().project();
    request.session.apply(&mut project.config)?;
    ensure_not_production(&project.config, request.force_production)?;
    let config = &mut project.config;
    config.run.audit = false;
    config.run.checkpoints = false;
    config.heal.on_fail = false;
    // Bindings must see how a page sets itself up at its slowest.
    config.run.warm = false;
    let mut flows = Selection { flows: vec![request.story.path.clone()], ..Selection::default() }.resolve(&project)?;
    // Of several profiles, the first will do.
    flows.truncate(1);
    let run =
        Run { directory: project.root.join(SCRATCH), ..request.session.prepare(&project, Behavior::Test, flows)? };
    let hooks = Hooks { picker: Some(Arc::new(Local)), writes_missing_baselines: true, ..hooks.clone() };
    let testbed = Testbed::start(&mut project).await?;
    replay::clear(&run.directory);
    let mut outcome = testbed.execute(&project, &run, &hooks).await?;
    // Its clean-ups have been bound since the last pause.
    outcome.recorded.iter_mut().for_each(|it| outcome.withheld.remove_from_finished(&mut it.entry, &it.phrase));
    flow.lock().recorded = std::mem::take(&mut outcome.recorded);
    Ok(RunAnswer::of(&project, outcome, SCRATCH.to_owned()))
}
