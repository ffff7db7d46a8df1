//! `yam/tests`: the flows that run as tests, for an editor's list of them.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;
use tower_lsp::lsp_types::Location;
use yam_queries::editor::ItemKind;

use crate::project::Project;

#[derive(Serialize)]
pub(crate) struct TestFlow {
    root: PathBuf,
    flow: String,
    /// In the order in which they run.
    stories: Vec<TestStory>,
}

#[derive(Serialize)]
struct TestStory {
    name: String,
    location: Location,
}

pub(crate) fn test_flows(project: &Project) -> Vec<TestFlow> {
    let compiler = &project.compiler;
    // A flow outside any project has nothing to run in.
    if !compiler.root().is_absolute() {
        return Vec::new();
    }
    let plan = compiler.plan();
    let enabled = plan.stories.iter().filter(|story| story.meta.enabled);
    let file_of: HashMap<&str, &str> = enabled.map(|story| (story.name.as_str(), story.file.as_str())).collect();
    let mut locate = project.locator();
    let mut flows = Vec::new();
    for (flow, listed) in plan.runs.iter() {
        let mut story = |name: &str| {
            let file = file_of.get(name)?;
            let item =
                compiler.items(file).into_iter().find(|item| item.kind == ItemKind::Story && item.name == name)?;
            Some(TestStory { name: name.to_owned(), location: locate(file, item.name_span)? })
        };
        let stories: Vec<TestStory> = plan.expanded(listed).into_iter().filter_map(&mut story).collect();
        if !stories.is_empty() {
            flows.push(TestFlow { root: compiler.root().to_owned(), flow: flow.to_owned(), stories });
        }
    }
    flows
}
