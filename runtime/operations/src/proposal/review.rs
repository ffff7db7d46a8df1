//! What applying a proposal would change, and the hash that an approval is bound to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use yam_formats::bindings::Binding;
use yam_formats::disk::Keep;
use yam_formats::plan::phrase;
use yam_formats::run::Summary;
use yam_formats::trajectory::{Proposal, Replaced};
use yam_formats::{Code, Exit, Located, Problem, canonical, disk, shortened, yaml};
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
    /// How the last replay of exactly this proposal went, if there has been one.
    pub verified: Option<Verification>,
    /// The diff without the bindings, and each new binding in a few words.
    #[serde(skip)]
    pub short_diff: String,
    #[serde(skip)]
    pub elements: Vec<String>,
    #[serde(skip)]
    pub(super) sources: BTreeMap<String, String>,
    /// The changes in the order of writing, with the flow last.
    #[serde(skip)]
    pub(super) changes: Vec<Change>,
    /// The project as it would be, in a database of its own.
    #[serde(skip)]
    pub(super) applied: Workspace,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub passed: bool,
    pub run_id: String,
}

impl Review {
    /// What someone who is about to approve it should know of its last replay.
    pub fn verdict(&self) -> String {
        match &self.verified {
            Some(Verification { passed: true, .. }) => "It passed when it was verified.".to_owned(),
            Some(Verification { run_id, .. }) => format!("It FAILED when it was verified, in the run {run_id}."),
            None => "It has not been verified with the project as it is now.".to_owned(),
        }
    }
}

/// `the Save button: button "Save"`
fn summary_of(binding: &Binding) -> String {
    let print = binding.entries.first().map(|entry| &entry.fingerprint);
    let kind = print.map_or("", |print| print.role.as_deref().unwrap_or(&print.tag));
    let name = print.and_then(|print| print.name.as_deref()).unwrap_or_default();
    format!("{}: {kind} \"{}\"", binding.phrases.join(", "), shortened(name, 60))
}

fn damaged(path: &str, why: impl std::fmt::Display) -> Problem {
    Problem::usage(
        "bad-proposal",
        format!("cannot read {path}: {why}"),
        "give the path of a proposal's .flow file, from the project",
    )
}

impl Workspace {
    fn verification_file(&self, sha256: &str) -> std::path::PathBuf {
        self.root().join(".yam/verified").join(format!("{sha256}.json"))
    }

    /// Notes how a replay of the proposal with that hash went, for its later reviews.
    pub fn note_verification(&self, sha256: &str, summary: &Summary) -> Result<(), Problem> {
        let verification = Verification { passed: summary.exit_code == Exit::SUCCESS, run_id: summary.run_id.clone() };
        disk::replace(&self.verification_file(sha256), canonical::file_text(&verification), Keep::Shared)
    }

    /// An edit to a flow that has changed meanwhile would undo that change.
    fn edit_of(&self, Replaced { path, sha256 }: &Replaced, after: String) -> Result<Change, Problem> {
        match self.compiler.source(path) {
            Some(before) if canonical::sha256(before) == *sha256 && self.compiler.flows().any(|flow| flow == path) => {
                Ok(Change { path: path.clone(), before: Some(before.to_owned()), after })
            }
            _ => {
                let message = format!("{path} has changed since this edit to it was proposed");
                Err(Problem::new(
                    Exit::FAILED,
                    "stale-proposal",
                    message,
                    "propose the edit again, from the file as it is now",
                ))
            }
        }
    }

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
        let mut elements = Vec::new();
        for id in proposal.bindings.iter().map(|binding| &binding.id) {
            let name = format!("bindings/{}", Binding::path(id));
            let binding = yaml::read::<Binding>(&read(name.clone())?, Code::Binding)
                .value
                .filter(|binding| phrase::is_id(&binding.id));
            let binding = binding.ok_or_else(|| damaged(&name, "it is not a binding"))?;
            elements.push(summary_of(&binding));
            changes.extend(self.merged(binding)?);
        }
        let changed_bindings = changes.len();
        for name in &proposal.requests {
            changes.push(self.new_file(
                &config.api.dir,
                &phrase::slug(name),
                "yaml",
                read(format!("api/{name}.yaml"))?,
            ));
        }
        let text = read(format!("{slug}.flow"))?;
        let flow = match &proposal.replaces {
            Some(replaced) => self.edit_of(replaced, text)?,
            None => self.new_file(&config.flows.dir, slug, "flow", text),
        };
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
        let sha256 = canonical::hash(&(&sources, &changes));
        let verified = disk::read_text(&self.verification_file(&sha256)).ok();
        Ok(Review {
            verified: verified.and_then(|text| serde_json::from_str(&text).ok()),
            short_diff: changes[changed_bindings..].iter().rev().map(Change::diff).collect(),
            elements,
            proposal: format!("{stem}.flow"),
            ok: story.is_some() && !diagnostics.iter().any(|diagnostic| diagnostic.is_error()),
            story: story.unwrap_or(proposal.name),
            diff: changes.iter().rev().map(Change::diff).collect(),
            sha256,
            files: changes.iter().map(|change| change.path.clone()).collect(),
            diagnostics: applied.located(&diagnostics),
            sources,
            changes,
            applied,
        })
    }
}
