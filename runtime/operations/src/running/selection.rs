//! Which flows a command runs.

use std::path::Path;

use yam_executor::{Flow, Project};
use yam_formats::config::Browser;
use yam_formats::{Problem, collapsed, near};

/// Which flows to run. With nothing set, it selects every flow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub flows: Vec<String>,
    /// Stories to run as one flow. If there are any, the other fields are ignored.
    pub stories: Vec<String>,
    pub tags: Vec<String>,
    /// With none, the flows run under each profile that the configuration has.
    pub profiles: Vec<String>,
}

fn unknown<'a>(code: &'static str, what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Problem {
    let next =
        near::hint(name, known, &format!("choose a {what} from")).unwrap_or(format!("the project has no {what} yet"));
    Problem::usage(code, format!("there is no {what} named \"{}\"", near::revealed(name)), next)
}

impl Selection {
    pub(crate) fn resolve(&self, project: &Project) -> Result<Vec<Flow>, Problem> {
        let plan = &project.plan;
        let stories = project.stories();
        let flow = |name: &str, listed: &[String]| {
            Flow::new(name, plan.expanded(listed).into_iter().map(str::to_owned).collect())
        };
        let names = || plan.stories.iter().map(|story| story.name.as_str()).chain(plan.compositions.keys());
        let chosen: Vec<String> = self.stories.iter().map(|name| collapsed(name)).collect();
        if let Some(name) = chosen.iter().find(|name| !names().any(|known| known == *name)) {
            return Err(unknown("unknown-story", "story", name, names()));
        }
        let tags = || {
            plan.stories
                .iter()
                .flat_map(|story| &story.meta.tags)
                .map(String::as_str)
                .collect::<std::collections::BTreeSet<_>>()
        };
        if let Some(tag) = self.tags.iter().find(|tag| !tags().contains(tag.as_str())) {
            return Err(unknown("unknown-tag", "tag", tag, tags().iter().copied()));
        }
        let files = self.flows.iter().map(|written| flow_file(project, written)).collect::<Result<Vec<_>, _>>()?;
        let mut flows: Vec<Flow> = if self.stories.is_empty() {
            plan.runs
                .iter()
                .filter(|(file, _)| files.is_empty() || files.contains(file))
                .map(|(file, listed)| flow(file, listed))
                .collect()
        } else {
            vec![flow("(selected)", &chosen)]
        };
        for flow in &mut flows {
            flow.stories.retain(|name| {
                let Some(meta) = stories.get(name.as_str()).map(|story| &story.meta) else { return false };
                meta.enabled && (self.tags.is_empty() || meta.tags.iter().any(|tag| self.tags.contains(tag)))
            });
        }
        flows.retain(|flow| !flow.stories.is_empty());
        match (flows.is_empty(), plan.stories.first()) {
            (false, _) => self.under_profiles(project, flows),
            (true, None) => Err(Problem::usage(
                "no-flows",
                "the project has no story",
                format!("write one in {}/first.flow", project.config.flows.dir),
            )),
            (true, Some(story)) => {
                let next = format!(
                    "a `story:` runs only when it is enabled and named, as in `test: {0}` or `--story \"{0}\"`",
                    story.name
                );
                Err(Problem::usage("no-flows", "nothing is selected to run", next))
            }
        }
    }

    fn under_profiles(&self, project: &Project, flows: Vec<Flow>) -> Result<Vec<Flow>, Problem> {
        let profiles = &project.config.run.profiles;
        if let Some(name) = self.profiles.iter().find(|name| !profiles.contains_key(*name)) {
            return Err(unknown("unknown-profile", "profile", name, profiles.keys().map(String::as_str)));
        }
        let chosen = || profiles.iter().filter(|(name, _)| self.profiles.is_empty() || self.profiles.contains(name));
        for (name, profile) in chosen() {
            if let Some(browser) = profile.browser.filter(|browser| *browser == Browser::Webkit) {
                let message = format!("the profile \"{name}\" asks for {browser}, which Yam cannot drive");
                return Err(Problem::usage("no-adapter", message, "choose the other profiles with --profile"));
            }
        }
        if profiles.is_empty() {
            return Ok(flows);
        }
        Ok(flows.iter().flat_map(|flow| chosen().map(|(name, _)| flow.under(name))).collect())
    }
}

/// A flow as the plan spells it, by its path from here, or by the end of its path where that is enough.
fn flow_file<'a>(project: &'a Project, written: &str) -> Result<&'a str, Problem> {
    let known = || project.plan.runs.keys();
    let on_disk = Path::new(written).canonicalize().ok();
    let exact = known().find(|file| *file == written || on_disk.as_ref() == Some(&project.root.join(file)));
    let by_ending: Vec<&str> = known()
        .filter(|file| Path::new(file).ends_with(written) || Path::new(file).with_extension("").ends_with(written))
        .collect();
    let only_one = if let [only] = by_ending[..] { Some(only) } else { None };
    exact.or(only_one).ok_or_else(|| unknown("unknown-flow", "flow", written, known()))
}
