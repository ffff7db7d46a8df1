//! What applying a proposal would change, and the hash that an approval is bound to.

use std::collections::BTreeMap;

use serde::Serialize;
use yam_formats::bindings::Binding;
use yam_formats::plan::phrase;
use yam_formats::trajectory::Proposal;
use yam_formats::{Code, Located, Problem, canonical, disk, yaml};
use yam_queries::Strictness;

use crate::project::change::Change;
use crate::project::workspace::Workspace;

#[derive(Serialize)]
pub struct Review {
    pub proposal: String,
    pub story: String,
    pub diff: String,
    /// A hash of the proposal's files, and of each file that it would change, before and after.
    pub sha256: String,
    pub files: Vec<String>,
    /// The errors that the project would have, and the warnings about the new flow.
    pub diagnostics: Vec<Located>,
    pub ok: bool,
    #[serde(skip)]
    pub(super) sources: BTreeMap<String, String>,
    /// The changes in the order of writing, with the flow last.
    #[serde(skip)]
    pub(super) changes: Vec<Change>,
    /// The project as it would be, in a database of its own.
    #[serde(skip)]
    pub(super) applied: Workspace,
}

fn damaged(path: &str, why: impl std::fmt::Display) -> Problem {
    Problem::usage(
        "bad-proposal",
        format!("cannot read {path}: {why}"),
        "give the path of a proposal's .flow file, from the project",
    )
}

impl Workspace {
    /// Reviews a proposal. `path` is its flow or JSON file, or their name without its ending.
    pub fn review(&self, path: &str) -> Result<Review, Problem> {
        let whole = self.contained(path)?;
        let relative = whole.strip_prefix(self.root()).unwrap_or(&whole).to_string_lossy();
        let stem = relative.strip_suffix(".flow").or(relative.strip_suffix(".json")).unwrap_or(&relative);
        let (dir, slug) = stem.rsplit_once('/').ok_or_else(|| damaged(path, "it is not in a folder of proposals"))?;
        let mut sources = BTreeMap::new();
        let mut read = |name: String| {
            let path = format!("{dir}/{name}");
            let text = disk::read_text(&self.contained(&path)?).map_err(|error| damaged(&path, error))?;
            sources.insert(path, text.clone());
            Ok::<_, Problem>(text)
        };
        let proposal: Proposal =
            serde_json::from_str(&read(format!("{slug}.json"))?).map_err(|error| damaged(path, error))?;
        let config = self.compiler.config();
        let mut changes = Vec::new();
        for id in proposal.bindings.iter().map(|binding| &binding.id) {
            let name = format!("bindings/{}", Binding::path(id));
            let binding = yaml::read::<Binding>(&read(name.clone())?, Code::Binding)
                .value
                .filter(|binding| phrase::is_id(&binding.id));
            changes.extend(self.merged(binding.ok_or_else(|| damaged(&name, "it is not a binding"))?)?);
        }
        for name in &proposal.requests {
            changes.push(self.new_file(
                &config.api.dir,
                &phrase::slug(name),
                "yaml",
                read(format!("api/{name}.yaml"))?,
            ));
        }
        let flow = self.new_file(&config.flows.dir, slug, "flow", read(format!("{slug}.flow"))?);
        let flow_path = flow.path.clone();
        changes.push(flow);
        changes.iter().try_for_each(|change| self.contained(&change.path).map(drop))?;

        let files = changes.iter().map(|change| (change.path.clone(), change.after.clone()));
        let applied = Self { compiler: self.compiler.with_files(files) };
        let mut diagnostics = applied.compiler.diagnostics(Strictness::Compile);
        diagnostics.retain(|diagnostic| diagnostic.is_error() || diagnostic.file == flow_path);
        let story = applied
            .compiler
            .plan()
            .stories
            .iter()
            .find(|story| story.file == flow_path)
            .map(|story| story.name.clone());
        Ok(Review {
            proposal: format!("{stem}.flow"),
            ok: story.is_some() && !diagnostics.iter().any(|diagnostic| diagnostic.is_error()),
            story: story.unwrap_or(proposal.name),
            diff: changes.iter().rev().map(Change::diff).collect(),
            sha256: canonical::hash(&(&sources, &changes)),
            files: changes.iter().map(|change| change.path.clone()).collect(),
            diagnostics: applied.located(&diagnostics),
            sources,
            changes,
            applied,
        })
    }
}
