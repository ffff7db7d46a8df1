//! `yam bindings`: what the store holds, whether it still fits the application, and what no flow needs.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use yam_driver::roles;
use yam_executor::{Event, Flow, Hooks, Run};
use yam_formats::bindings::{Binding, By, Entry, Platform};
use yam_formats::plan::phrase;
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Behavior, Status, StepResult};
use yam_formats::{Exit, Problem, canonical, disk, near};
use yam_queries::Strictness;

use crate::project::change::in_folder;
use crate::project::workspace::Workspace;
use crate::recording::store;
use crate::running::options::SessionOptions;
use crate::running::testbed::Testbed;

const SCRATCH: &str = ".yam/verify";
/// Where a project's own code may name a binding by its id.
const CODE_FOLDERS: [&str; 4] = ["tests", "src", "flows", "e2e"];
/// The files in which a Playwright test may hand Yam a sentence or an id.
const SCRIPT_ENDINGS: [&str; 8] = ["ts", "js", "tsx", "jsx", "mts", "mjs", "cts", "cjs"];

#[derive(Serialize)]
pub struct Listing {
    pub dir: String,
    pub hash: String,
    pub bindings: Vec<Listed>,
}

#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    pub phrases: Vec<String>,
    pub pages: Vec<String>,
    pub entries: usize,
    pub candidates: usize,
    pub verified: bool,
    /// Who chose the binding's elements.
    pub provenance: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct Pruned {
    pub searched: BTreeSet<String>,
    pub unused: Vec<String>,
    pub applied: bool,
}

/// The result of verifying one entry of a binding.
#[derive(Serialize)]
pub struct Verified {
    pub id: String,
    pub page: String,
    /// Whether the entry found its element. `None` when that cannot be checked without running a flow.
    pub ok: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<By>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Workspace {
    pub fn list_bindings(&self) -> Listing {
        let store = self.compiler.bindings();
        let listed = |binding: &Binding| Listed {
            id: binding.id.clone(),
            phrases: binding.phrases.clone(),
            pages: binding.entries.iter().map(|entry| entry.context.pattern.clone()).collect(),
            entries: binding.entries.len(),
            candidates: binding.entries.iter().map(|entry| entry.candidates.len()).sum(),
            verified: binding.entries.iter().all(|entry| entry.verified),
            provenance: binding.entries.iter().map(|entry| entry.provenance.model.clone()).collect(),
        };
        let dir = self.compiler.config().bindings.dir.clone();
        Listing { dir, hash: canonical::hash(&store), bindings: store.values().map(listed).collect() }
    }

    /// Finds a binding by its id, or by one of its phrases.
    pub fn binding(&self, name: &str) -> Result<Binding, Problem> {
        let store = self.compiler.bindings();
        let has_phrase = |binding: &&Binding| binding.phrases.iter().any(|own| phrase::key(own) == phrase::key(name));
        store.get(name).or_else(|| store.values().find(has_phrase)).cloned().ok_or_else(|| {
            let next = near::hint(name, store.keys().map(String::as_str), "the ids are")
                .unwrap_or("record the flows first".to_owned());
            Problem::new(Exit::FAILED, "unknown-binding", format!("there is no binding `{name}`"), next)
        })
    }

    /// Finds the unused bindings, and removes them if `apply`. A binding stays if a step of the plan uses it, if any
    /// flow, script or custom step in the project has its phrase, even one that is excluded or proposed, or if a file in the
    /// usual code folders or under `used_in` has its id. The project must compile.
    pub fn prune(&mut self, used_in: &[String], apply: bool) -> Result<Pruned, Problem> {
        let _lock = store::lock(self.root())?;
        self.compiler.sync();
        if self.compiler.diagnostics(Strictness::Compile).iter().any(|diagnostic| diagnostic.is_error()) {
            return Err(Problem::new(
                Exit::COMPILE_ERRORS,
                "compile-errors",
                "the project does not compile",
                "run `yam check`",
            ));
        }
        let plan = self.compiler.plan();
        let config = self.compiler.config();
        let mut unused = self.compiler.bindings();
        for target in plan.stories.iter().flat_map(|story| &story.steps).flat_map(|step| step.targets()) {
            unused.remove(&target.id);
        }
        let is_flow = |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("flow"));
        let is_a_script =
            |path: &Path| path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|it| ending == *it));
        let scripts: Vec<String> = self.texts_in(".", is_a_script).collect();
        unused.retain(|id, _| {
            !scripts
                .iter()
                .any(|text| ['"', '\'', '`'].iter().any(|quote| text.contains(&format!("({quote}{id}{quote}"))))
        });
        for text in self
            .texts_in(".", is_flow)
            .chain(scripts)
            .chain(self.texts_in(&config.flows.dir, is_flow))
            .chain(self.texts_in(&config.steps.dir, |_| true))
        {
            let words = format!("-{}-", phrase::slug(&text));
            unused.retain(|_, binding| {
                !binding.phrases.iter().any(|own| words.contains(&format!("-{}-", phrase::key(own))))
            });
        }
        let code_folders: BTreeSet<&str> = CODE_FOLDERS.into_iter().chain(used_in.iter().map(String::as_str)).collect();
        for text in code_folders.iter().flat_map(|folder| self.texts_in(folder, |_| true)) {
            unused.retain(|id, _| !text.contains(id));
        }
        if apply {
            for id in unused.keys() {
                let path = self.root().join(in_folder(&config.bindings.dir, &Binding::path(id)));
                std::fs::remove_file(&path).map_err(|error| Problem::cannot_write(&path, &error))?;
            }
        }
        let searched =
            code_folders.into_iter().chain([&*config.flows.dir, &*config.steps.dir]).map(str::to_owned).collect();
        Ok(Pruned { searched, applied: apply && !unused.is_empty(), unused: unused.into_keys().collect() })
    }

    fn texts_in(&self, folder: &str, is_wanted: impl Fn(&Path) -> bool) -> impl Iterator<Item = String> {
        let is_own =
            |entry: &walkdir::DirEntry| !matches!(entry.file_name().to_str(), Some(".git" | "node_modules" | "target"));
        let entries = walkdir::WalkDir::new(self.root().join(folder)).into_iter().filter_entry(is_own).flatten();
        entries
            .filter(move |entry| is_wanted(entry.path()))
            .filter_map(|entry| disk::read_text_lossily(entry.path()).ok())
    }

    /// Opens the page of each entry and looks for its element, without acting on it.
    pub async fn verify_bindings(
        &self,
        only: &[String],
        session: &SessionOptions,
        stop: &Hooks,
    ) -> Result<Vec<Verified>, Problem> {
        let bindings: Vec<Binding> = match only {
            [] => self.compiler.bindings().into_values().collect(),
            ids => ids.iter().map(|id| self.binding(id)).collect::<Result<_, _>>()?,
        };
        let mut verified = Vec::new();
        let mut flow = String::new();
        let mut stories = Vec::new();
        for (binding, entry) in
            bindings.iter().flat_map(|binding| binding.entries.iter().map(move |entry| (binding, entry)))
        {
            let story = format!("~verify {}", verified.len());
            let page = entry.context.pattern.clone();
            let sentence = sentence_for(binding, entry);
            if let Ok(sentence) = &sentence {
                flow += &format!(
                    "story (onFailure=continue, idempotent): {story}\nGo to {}\n{sentence}\n",
                    ValueRef::literal(&page)
                );
                stories.push((verified.len(), story));
            }
            verified.push(Verified {
                id: binding.id.clone(),
                page,
                ok: None,
                by: None,
                detail: sentence.err().map(str::to_owned),
            });
        }
        let checking = Self {
            compiler: self.compiler.with_files([(in_folder(&self.compiler.config().flows.dir, "~verify.flow"), flow)]),
        };
        let mut project = checking.project_with(checking.compiler.plan());
        session.apply(&mut project.config)?;
        let config = &mut project.config;
        config.heal.on_fail = false;
        config.run.expect_timeout_ms = config.run.candidate_timeout_ms.get() as u32;
        let flows = vec![Flow {
            profile: None,
            name: "(bindings)".to_owned(),
            stories: stories.iter().map(|(_, name)| name.clone()).collect(),
        }];
        let run = Run { directory: project.root.join(SCRATCH), ..session.prepare(&project, Behavior::Test, flows)? };
        let (sender, results) = std::sync::mpsc::channel::<StepResult>();
        let progress = move |event: Event| {
            if let Event::StepEnded(result) = event {
                let _ = sender.send(result.clone());
            }
        };
        crate::running::replay::clear(&run.directory);
        let hooks = Hooks { progress: std::sync::Arc::new(progress), ..stop.clone() };
        let outcome = Testbed::start(&mut project).await?.execute(&project, &run, &hooks).await?;
        let results: Vec<StepResult> = results.try_iter().collect();
        for (place, story) in stories {
            let own = || results.iter().filter(|result| result.story == story);
            let by = own()
                .filter(|result| result.status == Status::Passed)
                .find_map(|result| Some(result.matched.as_ref()?.by));
            let failure = match by {
                Some(_) => None,
                None => own().chain(&outcome.troubles).find_map(|result| result.failure.as_ref()),
            };
            let check = &mut verified[place];
            check.ok = Some(by.is_some());
            check.by = by;
            check.detail = failure.map(|failure| failure.message.clone());
        }
        Ok(verified)
    }
}

/// A sentence that looks for the entry's element without acting on it, or else why there is none.
fn sentence_for(binding: &Binding, entry: &Entry) -> Result<String, &'static str> {
    let is_its_own = |own: &&String| entry.context.signs.is_empty() || phrase::signs(own) == entry.context.signs;
    match binding.phrases.iter().find(is_its_own) {
        _ if entry.context.platform != Platform::Web || entry.candidates.iter().all(|it| it.by == By::WebMcp) => {
            Err("it is not an element of a page")
        }
        _ if entry.is_phrase_only() => Err("no recording has seen it"),
        _ if entry.context.pattern.contains("/:") => Err("its page's address has an id in it"),
        Some(own) if own.contains('{') => Err("its phrase needs a value"),
        Some(own) if entry.fingerprint.role.as_deref().is_some_and(roles::is_control) => {
            Ok(format!("Expect {own} to be present"))
        }
        // As for a step that reads it, its text may be anything.
        Some(own) => Ok(format!("Expect {own} to match \"[^]*\"")),
        None => Err("it has no phrase"),
    }
}
