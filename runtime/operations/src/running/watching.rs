//! `yam run --watch`: runs one after another on one browser, each of the flows that have changed since the last.

use std::collections::{HashMap, HashSet};

use yam_executor::{Flow, Hooks, Project, reachable};
use yam_formats::Problem;
use yam_formats::config::Config;
use yam_formats::plan::Story;
use yam_formats::plan::step::Step;

use crate::running::replay::{RunAnswer, RunRequest, perform};
use crate::running::testbed::Testbed;

#[derive(Default)]
pub struct Reruns {
    warm: Option<Warm>,
    /// The project as it was at the last run, with the flows that it selected.
    last: Option<(Project, Vec<Flow>)>,
}

struct Warm {
    testbed: Testbed,
    /// The configuration that it was started for, and what starting made of that.
    asked: Config,
    started: Config,
}

impl Reruns {
    /// Makes the next run one of all selected flows.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// Gives nothing if the changes touch no selected flow.
    pub async fn run(
        &mut self,
        mut project: Project,
        request: &RunRequest,
        hooks: &Hooks,
    ) -> Result<Option<RunAnswer>, Problem> {
        let hooks = Hooks { another_run_follows: true, ..request.hooks(hooks) };
        request.configure(&mut project.config, &hooks)?;
        let selected = request.flows(&project)?;
        let testbed = self.testbed_for(&mut project).await?;
        let touched = match &self.last {
            Some((old, old_flows)) => {
                let edit = Edit::between(old, &project);
                selected.iter().filter(|flow| !old_flows.contains(flow) || edit.touches(flow)).cloned().collect()
            }
            None => selected.clone(),
        };
        if touched.is_empty() {
            return Ok(None);
        }
        let (run, manifest) = request.prepare(&project, touched)?;
        let answer = perform(&project, testbed, &run, Some(&manifest), &hooks).await?;
        self.last = Some((project, selected));
        Ok(Some(answer))
    }

    /// A new configuration may mean another browser or application, and may change what any flow does.
    async fn testbed_for(&mut self, project: &mut Project) -> Result<Testbed, Problem> {
        if let Some(warm) = self.warm.as_ref().filter(|warm| warm.asked == project.config) {
            project.config.clone_from(&warm.started);
            return Ok(warm.testbed.lend());
        }
        self.end().await;
        let asked = project.config.clone();
        let testbed = Testbed::start(project).await?;
        Ok(self.warm.insert(Warm { testbed, asked, started: project.config.clone() }).testbed.lend())
    }

    pub async fn end(&mut self) {
        self.last = None;
        if let Some(warm) = self.warm.take() {
            warm.testbed.adapter.stop().await;
        }
    }
}

/// What differs between two versions of a project with one configuration.
struct Edit<'a> {
    new: &'a Project,
    stories: HashMap<&'a str, &'a Story>,
    changed: HashSet<&'a str>,
    has_new_data: bool,
}

impl<'a> Edit<'a> {
    fn between(old: &Project, new: &'a Project) -> Self {
        let (old_stories, stories) = (old.stories(), new.stories());
        let uses_something_changed = |step: &Step| {
            step.targets().any(|target| old.bindings.get(&target.id) != new.bindings.get(&target.id))
                || step.request_name().is_some_and(|name| old.requests.get(name) != new.requests.get(name))
        };
        let has_changed = |story: &Story| {
            !old_stories.get(story.name.as_str()).is_some_and(|old| does_the_same(old, story))
                || story.all_steps().any(uses_something_changed)
        };
        let changed = stories.iter().filter(|(_, story)| has_changed(story)).map(|(name, _)| *name).collect();
        Self { new, stories, changed, has_new_data: old.data != new.data }
    }

    fn touches(&self, flow: &Flow) -> bool {
        let config = &self.new.config;
        let around = [&config.run.before, &config.run.sign_in, &config.run.after].into_iter().flatten();
        let sign_ins = config.users.values().filter_map(|user| user.sign_in.as_ref());
        let named = |name: &str| self.stories.get(name).copied();
        let started: Vec<&Story> =
            flow.stories.iter().chain(around).chain(sign_ins).filter_map(|name| named(name)).collect();
        self.has_new_data || reachable(&started, named).iter().any(|story| self.changed.contains(story.name.as_str()))
    }
}

/// The compiler gives the very same story for as long as nothing about it changes. A story that has only moved in its
/// file does the same too.
fn does_the_same(old: &Story, new: &Story) -> bool {
    let unplaced = |step: &Step| Step { line: 0, ..step.clone() };
    std::ptr::eq(old, new)
        || old.meta == new.meta
            && old.signature == new.signature
            && old.steps.iter().map(unplaced).eq(new.steps.iter().map(unplaced))
}
