//! The project tools, and the arguments that each takes.

use std::sync::Arc;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use yam_formats::calls::{Arguments, schema_of};
use yam_formats::run::checkpoint::Values;
use yam_formats::{Problem, shell_word, spelled};
use yam_operations::Selection;

spelled! {
    ProjectTool {
        Doctor = "doctor", Compile = "compile", Lint = "lint", Run = "run", Record = "record", Heal = "heal",
        Bindings = "bindings", Results = "results", Propose = "propose", Review = "review", Verify = "verify", Apply = "apply",
    }
}

impl ProjectTool {
    pub(crate) fn schema(self) -> Arc<JsonObject> {
        match self {
            Self::Doctor | Self::Lint => schema_of::<Nothing>(),
            Self::Compile => schema_of::<Compile>(),
            Self::Run => schema_of::<Run>(),
            Self::Record => schema_of::<Record>(),
            Self::Heal => schema_of::<Heal>(),
            Self::Bindings => schema_of::<Bindings>(),
            Self::Results => schema_of::<Results>(),
            Self::Propose => schema_of::<Propose>(),
            Self::Review => schema_of::<Review>(),
            Self::Verify => schema_of::<Verify>(),
            Self::Apply => schema_of::<Apply>(),
        }
    }
}

/// The arguments of a project tool.
pub(super) trait Receipted: Arguments {
    /// The command that does the same. The values of inputs are left out, since any
    /// may be a secret.
    fn command(&self, tool: ProjectTool) -> String {
        format!("yam {tool}")
    }
}

fn flags<'a>(flag: &str, values: impl IntoIterator<Item = &'a String>) -> String {
    values.into_iter().map(|value| format!(" --{flag} {}", shell_word(value))).collect()
}

fn switch(flag: &str, is_on: bool) -> String {
    if is_on { format!(" --{flag}") } else { String::new() }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Nothing {}

/// Some hosts let a model fill in only the keys that a schema declares, so inputs can be given as a list too.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Inputs {
    /// The stories' inputs, each as name=value.
    input: Vec<String>,
    /// The same, by name.
    inputs: Values,
}

impl Inputs {
    pub(super) fn values(&self) -> Result<Values, Problem> {
        let mut values = self.inputs.clone();
        for written in &self.input {
            let (name, value) =
                written.split_once('=').ok_or_else(|| super::bad_arguments("each `input` is written as name=value"))?;
            values.insert(name.trim().to_owned(), value.into());
        }
        Ok(values)
    }

    fn flags(&self) -> String {
        self.values().unwrap_or_default().keys().map(|name| format!(" --input {}=…", shell_word(name))).collect()
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Compile {
    /// Saves .yam/plan.json.
    pub write: bool,
    /// Lists only this flow's stories, and gives its text.
    pub flow: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Run {
    pub flows: Vec<String>,
    pub stories: Vec<String>,
    #[serde(flatten)]
    pub inputs: Inputs,
}

impl Run {
    pub(super) fn selection(&self) -> Selection {
        Selection { flows: self.flows.clone(), stories: self.stories.clone(), ..Selection::default() }
    }
}

spelled! {
    Gateway { Local = "local", Anthropic = "anthropic", Fake = "fake" }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Record {
    #[serde(flatten)]
    pub run: Run,
    /// Replaces the bindings that exist.
    pub rebind: bool,
    pub gateway: Option<Gateway>,
    /// For a paused recording: the ref of the element that its phrase means, or `stop`.
    pub answer: Option<String>,
    /// For a paused recording: shows what on its page has this text.
    pub find: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Heal {
    pub run_id: Option<String>,
    /// Writes the repairs whose stories then pass.
    pub apply: bool,
    pub use_model: bool,
    #[serde(flatten)]
    pub inputs: Inputs,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Bindings {
    pub id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Results {
    pub run_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Propose {
    /// The story's name.
    pub name: Option<String>,
    /// The session to draft, if not the latest.
    pub session: Option<String>,
    /// The file to draft from, if not this server's own.
    pub trajectory: Option<String>,
    /// The whole text of a flow file that you wrote.
    pub flow: Option<String>,
    /// The path of the flow or the proposal that `flow` is an edit to.
    pub replaces: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Review {
    pub proposal: String,
    /// Shows the bindings' files in the diff too.
    #[serde(default)]
    pub full: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Verify {
    pub proposal: String,
    #[serde(flatten)]
    pub inputs: Inputs,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Apply {
    pub proposal: String,
    /// From yam_review.
    pub sha256: String,
    /// True only after the user has approved the diff with this sha256.
    #[serde(default)]
    pub approved: bool,
}

impl Arguments for Nothing {}
impl Arguments for Compile {}
impl Arguments for Run {}
impl Arguments for Record {}
impl Arguments for Heal {}
impl Arguments for Bindings {}
impl Arguments for Results {}
impl Arguments for Propose {}
impl Arguments for Review {}
impl Arguments for Verify {}
impl Arguments for Apply {}

impl Receipted for Nothing {}
impl Receipted for Compile {}

impl Receipted for Run {
    fn command(&self, tool: ProjectTool) -> String {
        format!("yam {tool}{}{}{}", flags("flow", &self.flows), flags("story", &self.stories), self.inputs.flags())
    }
}

impl Receipted for Record {
    fn command(&self, tool: ProjectTool) -> String {
        let is_all = self.run.flows.is_empty() && self.run.stories.is_empty();
        let gateway = self.gateway.map(|gateway| gateway.to_string());
        self.run.command(tool) + &switch("all", is_all) + &switch("rebind", self.rebind) + &flags("gateway", &gateway)
    }
}

impl Receipted for Heal {
    fn command(&self, _: ProjectTool) -> String {
        format!("yam heal{}{}{}", flags("run", &self.run_id), switch("apply", self.apply), self.inputs.flags())
    }
}

impl Receipted for Bindings {
    fn command(&self, _: ProjectTool) -> String {
        self.id.as_deref().map_or("yam bindings list".to_owned(), |id| format!("yam bindings show {}", shell_word(id)))
    }
}

impl Receipted for Results {
    fn command(&self, _: ProjectTool) -> String {
        format!("cat runs/{}/results.jsonl", self.run_id.as_deref().map_or("<last>".to_owned(), shell_word))
    }
}

impl Receipted for Propose {
    fn command(&self, _: ProjectTool) -> String {
        let file = self.trajectory.as_deref().map_or("<trajectory>".to_owned(), shell_word);
        format!("yam trajectory compile {file}{}{}", flags("name", &self.name), flags("session", &self.session))
    }
}

impl Receipted for Review {
    fn command(&self, _: ProjectTool) -> String {
        format!("yam proposal review {}", shell_word(&self.proposal))
    }
}

impl Receipted for Verify {
    fn command(&self, _: ProjectTool) -> String {
        format!("yam proposal verify {}{}", shell_word(&self.proposal), self.inputs.flags())
    }
}

impl Receipted for Apply {
    fn command(&self, _: ProjectTool) -> String {
        format!("yam proposal apply {} --approve {}", shell_word(&self.proposal), shell_word(&self.sha256))
    }
}
