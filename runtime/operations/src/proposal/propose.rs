//! Writes a trajectory's draft as a proposal. It never overwrites another.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use yam_formats::bindings::{Binding, Entry, Provenance};
use yam_formats::disk::Keep;
use yam_formats::plan::Story;
use yam_formats::plan::value::ValueRef;
use yam_formats::trajectory::Proposal;
use yam_formats::{Exit, Problem, SCHEMA_VERSION, Time, canonical, collapsed, disk, yaml};
use yam_queries::{Doubt, Draft, DraftInput};

use crate::project::workspace::Workspace;
use crate::recording::drafting::{bindings_of, file_name, unused};
use crate::recording::store;

#[derive(Clone, Debug)]
pub struct ProposeRequest {
    pub trajectory: PathBuf,
    /// The session whose calls are drafted, if not the one that made the last.
    pub session: Option<String>,
    pub name: Option<String>,
    /// The folder of proposals, from the project.
    pub out: String,
    /// The first part of each new element's id.
    pub app: String,
}

#[derive(Serialize)]
pub struct Proposed {
    /// The flow file. All paths are from the project.
    pub proposal: String,
    pub name: String,
    pub dir: String,
    pub files: Vec<String>,
    pub flow: String,
    pub steps: Value,
    pub review: Vec<Doubt>,
    pub notes: Vec<String>,
}

/// Where a new proposal goes.
pub(super) struct Place {
    /// The folder of today's proposals, from the project.
    pub dir: String,
    pub folder: PathBuf,
    /// The name of its files, without their endings.
    pub slug: String,
}

impl Workspace {
    /// The caller holds the store's lock until it has written there.
    pub(super) fn free_place(&self, out: &str, name: &str) -> Result<Place, Problem> {
        let dir = format!("{}/{}", out.trim_end_matches('/'), &Time::now().to_string()[..10]);
        let folder = self.contained(&dir)?;
        let is_taken = |slug: &str| ["flow", "json"].iter().any(|end| folder.join(format!("{slug}.{end}")).exists());
        let slug = unused(&file_name(name, "story"), "-", is_taken);
        Ok(Place { dir, folder, slug })
    }

    pub fn propose(&mut self, request: &ProposeRequest) -> Result<Proposed, Problem> {
        let source = request.trajectory.strip_prefix(self.root()).unwrap_or(&request.trajectory).display().to_string();
        let mut draft = yam_queries::draft(&request.trajectory, request.session.as_deref()).map_err(|why| {
            Problem::new(
                Exit::FAILED,
                "bad-trajectory",
                format!("cannot read {source}: {why}"),
                "give the path of a trajectory.jsonl",
            )
        })?;
        if draft.calls == 0 {
            return Err(Problem::usage(
                "empty-trajectory",
                format!("{source} holds no action, read or check"),
                "give each call that belongs in the flow an `intent`",
            ));
        }
        let _lock = store::lock(self.root())?;
        let name =
            self.new_story_name(request.name.as_ref().or(draft.first_intent.as_ref()).map_or("", String::as_str));
        let Place { dir, folder, slug } = self.free_place(&request.out, &name)?;
        let app = unused(&file_name(&request.app, "proposed"), "-", |app| folder.join("bindings").join(app).exists());
        self.rename_requests(&mut draft, &folder);
        self.note_second_sign_in(&mut draft);
        let id_for = |key: &str, entry: &Entry| {
            let page = entry.context.pattern.split('/').find(|segment| !segment.is_empty()).unwrap_or_default();
            format!("{app}.{}.{key}", file_name(page, "root"))
        };
        let flow = flow_text(&name, &draft);
        let bindings = bindings_of(&draft.elements, id_for);

        let mut files: BTreeMap<String, String> = bindings
            .iter()
            .map(|binding| (format!("bindings/{}", Binding::path(&binding.id)), binding.to_text()))
            .collect();
        files.extend(
            draft
                .requests
                .iter()
                .map(|request| (format!("api/{}.yaml", request.name), yaml::to_text(&request.without_blanks()))),
        );
        files.insert(format!("{slug}.flow"), flow.clone());
        let drafted = self
            .compiler
            .with_files([(format!("{}/{slug}.draft.flow", self.compiler.config().flows.dir), flow.clone())])
            .plan();
        let story = drafted
            .stories
            .iter()
            .find(|story| story.name == name)
            .map(|story| serde_json::json!(Story { file: format!("{dir}/{slug}.flow"), ..(**story).clone() }));
        let proposal = Proposal {
            schema_version: SCHEMA_VERSION.to_owned(),
            name: name.clone(),
            created_at: Time::now(),
            provenance: Provenance::free("none:trajectory-compile", "t-1"),
            flow: flow.clone(),
            story,
            bindings,
            requests: draft.requests.iter().map(|request| request.name.clone()).collect(),
            source_trajectory: Some(source),
            notes: draft.notes.clone(),
            replaces: None,
        };
        files.insert(format!("{slug}.json"), canonical::file_text(&proposal));
        files.iter().try_for_each(|(path, text)| {
            disk::replace(&self.contained(&format!("{dir}/{path}"))?, text, Keep::Shared)
        })?;
        let compiled = draft.calls - draft.review.len();
        Ok(Proposed {
            proposal: format!("{dir}/{slug}.flow"),
            name,
            files: files.keys().map(|path| format!("{dir}/{path}")).collect(),
            dir,
            flow,
            steps: json!({"total": draft.calls, "compiled": compiled, "rate": compiled as f64 / draft.calls as f64}),
            review: draft.review,
            notes: draft.notes,
        })
    }

    /// A session starts signed out, but a flow starts where `run.signIn` ends, and may then find no form to fill.
    fn note_second_sign_in(&self, draft: &mut Draft) {
        let types_a_secret = draft.inputs.iter().any(|(_, input)| matches!(input, DraftInput::Secret(_)));
        if types_a_secret && let Some(story) = &self.compiler.config().run.sign_in {
            let note =
                format!("flows start signed in, by \"{}\". Delete any steps that sign in again", collapsed(story));
            draft.lines.insert(0, format!("// review: {note}"));
            draft.notes.push(note);
        }
    }

    /// Renames the draft's requests, so that none has the name of one in the project or in another proposal.
    fn rename_requests(&self, draft: &mut Draft, folder: &Path) {
        let known = self.compiler.requests();
        let own: Vec<String> = draft.requests.iter().map(|request| request.name.clone()).collect();
        for request in &mut draft.requests {
            let is_sibling = |name: &str| name != request.name && own.iter().any(|other| other == name);
            let name = unused(&request.name, "_", |name| {
                known.contains_key(name) || is_sibling(name) || folder.join(format!("api/{name}.yaml")).exists()
            });
            let old = format!("Call the \"{}\" API", request.name);
            let new = format!("Call the \"{name}\" API");
            draft
                .lines
                .iter_mut()
                .filter(|line| line.starts_with(&old))
                .for_each(|line| *line = line.replacen(&old, &new, 1));
            request.name = name;
        }
    }
}

fn flow_text(name: &str, draft: &Draft) -> String {
    let declared = |(name, input): (&String, &DraftInput)| match input {
        DraftInput::Secret(_) => format!("{name}: secret"),
        DraftInput::Plain(Value::String(default)) => format!("{name}: string = {}", ValueRef::literal(default)),
        DraftInput::Plain(_) => format!("{name}: json"),
    };
    let inputs: Vec<String> = draft.inputs.iter().map(declared).collect();
    let outputs: Vec<String> = draft.outputs.iter().map(|output| format!("{output}: string")).collect();
    let declared = [("inputs", inputs), ("outputs", outputs)].into_iter().filter(|(_, names)| !names.is_empty());
    let signature: String = declared.map(|(keyword, names)| format!("{keyword}: {}\n", names.join(", "))).collect();
    let steps: String = draft.lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("// Drafted from an agent's exploration.\nstory: {name}\n{signature}{steps}\ntest: {name}\n")
}
