//! Which stories are offered, and what a client is told of each.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Serialize;
use serde_json::{Value, json};
use yam_executor::Project;
use yam_formats::calls::is_added_by_hosts;
use yam_formats::config::Environment;
use yam_formats::plan::{Parameter, Story, Type};
use yam_formats::run::checkpoint::Values;
use yam_formats::{Problem, canonical, near};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoryTool {
    pub name: String,
    pub story: String,
    pub description: String,
    pub input_schema: JsonObject,
    pub output_schema: JsonObject,
    pub idempotent: bool,
}

#[derive(Serialize)]
pub struct Catalogue {
    pub tools: Vec<StoryTool>,
    /// Why each of the other stories that were asked for is left out.
    #[serde(skip)]
    pub withheld: Vec<String>,
    /// Inputs that the person who starts the server supplies. A client neither sees nor changes them.
    #[serde(skip)]
    pub(crate) fixed: Values,
}

impl Catalogue {
    pub fn new(project: &Project, fixed: Values) -> Result<Self, Problem> {
        let mut catalogue = Self { tools: Vec::new(), withheld: Vec::new(), fixed };
        for name in &project.config.tool.expose {
            let tool = match offered(project, name) {
                Ok(story) => StoryTool::of(story, &catalogue.fixed),
                Err(why) => {
                    catalogue.withheld.push(why);
                    continue;
                }
            };
            match catalogue.tools.iter().find(|other| other.name == tool.name) {
                Some(other) if other.story == tool.story => {}
                Some(other) => {
                    let message = format!("\"{}\" and \"{name}\" would both be the tool `{}`", other.story, tool.name);
                    return Err(Problem::usage("duplicate-tool", message, "rename one of them"));
                }
                None => catalogue.tools.push(tool),
            }
        }
        if catalogue.tools.is_empty() {
            let message = ["there is no story to serve".to_owned()]
                .into_iter()
                .chain(catalogue.withheld)
                .collect::<Vec<_>>()
                .join("; ");
            return Err(Problem::usage(
                "no-tools",
                message,
                "name stories that have `inputs:` or `outputs:` with --expose, or under `tool.expose`",
            ));
        }
        let declared = || catalogue.tools.iter().flat_map(|tool| inputs_of(project, &tool.story));
        if let Some(name) = catalogue.fixed.keys().find(|name| !declared().any(|input| input == *name)) {
            let next =
                near::hint(name, declared().collect::<Vec<_>>(), "the inputs are").unwrap_or("leave it out".to_owned());
            return Err(Problem::usage(
                "unknown-input",
                format!("no story that is served has an input named `{name}`"),
                next,
            ));
        }
        Ok(catalogue)
    }
}

/// The names of the inputs that a call of the story takes, those of the sign-in story too.
pub(crate) fn inputs_of<'a>(project: &'a Project, story: &'a str) -> impl Iterator<Item = &'a str> {
    let stories = project.plan.stories.iter();
    let started =
        stories.filter(move |own| own.name == story || Some(&own.name) == project.config.run.sign_in.as_ref());
    started.flat_map(|story| story.signature.inputs.keys())
}

fn offered<'a>(project: &'a Project, name: &str) -> Result<&'a Story, String> {
    let config = &project.config;
    let story = project.callable(name).map_err(|problem| format!("{} ({})", problem.message, problem.next))?;
    let by_default = config.environment == Environment::Production && !config.allow_side_effects;
    match story {
        _ if story.signature.is_empty() => Err(format!("\"{name}\" has no `inputs:` or `outputs:`")),
        _ if config.tool.require_idempotent.unwrap_or(by_default) && story.meta.idempotent != Some(true) => {
            Err(format!("\"{name}\" is not marked `idempotent`, which `tool.requireIdempotent` asks for"))
        }
        _ => Ok(story),
    }
}

/// The story's name in the letters that every host takes. One that loses words on the way gets a hash in their place.
fn tool_name(story: &str) -> String {
    /// Hosts take 64 characters, and put the server's name first.
    const LONGEST: usize = 48;
    let lower = story.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = if words.is_empty() { "story".to_owned() } else { words.join("_") };
    let is_lost = |word: &str| !word.is_empty() && !word.contains(|c: char| c.is_ascii_alphanumeric());
    if name.len() <= LONGEST && !words.is_empty() && !lower.split(|c: char| !c.is_alphanumeric()).any(is_lost) {
        return name;
    }
    let hash = &canonical::sha256(story)[..6];
    format!("{}_{hash}", name[..name.len().min(LONGEST - 1 - hash.len())].trim_end_matches('_'))
}

impl StoryTool {
    fn of(story: &Story, fixed: &Values) -> Self {
        let inputs = || story.signature.inputs.iter().filter(|(name, _)| !fixed.contains_key(*name));
        let required: Vec<&str> = inputs().filter(|(_, input)| input.default.is_none()).map(|(name, _)| name).collect();
        let properties: JsonObject = inputs().map(|(name, input)| (name.to_owned(), input_schema(input))).collect();
        let outputs = &story.signature.outputs;
        let output_types: JsonObject =
            outputs.iter().map(|(name, output)| (name.to_owned(), output_schema(output))).collect();
        let idempotent = story.meta.idempotent == Some(true);
        let gives = if outputs.is_empty() { "nothing".to_owned() } else { near::listed(outputs.keys(), "and") };
        let caution =
            if idempotent { "It is idempotent." } else { "It is not idempotent: calling it twice does it twice." };
        Self {
            name: tool_name(&story.name),
            story: story.name.clone(),
            description: format!("Runs the story \"{}\", and returns {gives}. {caution}", story.name),
            input_schema: rmcp::model::object(
                json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
            ),
            output_schema: rmcp::model::object(json!({
                "type": "object",
                "properties": {
                    "runId": {"type": "string"},
                    "status": {"type": "string", "enum": ["passed", "failed", "aborted"]},
                    "exitCode": {"type": "integer"},
                    "outputs": {"type": "object", "properties": output_types},
                    "failure": {"type": "object"},
                },
                "required": ["status", "exitCode", "outputs"],
            })),
            idempotent,
        }
    }

    pub(crate) fn listed(&self) -> Tool {
        let annotations = ToolAnnotations::new()
            .read_only(false)
            .destructive(!self.idempotent)
            .idempotent(self.idempotent)
            .open_world(true);
        Tool::new(self.name.clone(), self.description.clone(), self.input_schema.clone())
            .with_title(self.story.clone())
            .with_raw_output_schema(self.output_schema.clone().into())
            .with_annotations(annotations)
    }

    /// Checks the arguments against the schema that the client was given.
    pub(crate) fn checked(&self, mut arguments: JsonObject) -> Result<JsonObject, Problem> {
        let known = &self.input_schema["properties"];
        arguments.retain(|name, value| !value.is_null() && (known.get(name).is_some() || !is_added_by_hosts(name)));
        let refuse = |message: String| Err(Problem::usage("bad-input", message, "see the tool's input schema"));
        for (name, value) in &arguments {
            match (known[name]["type"].as_str(), value) {
                (None, _) => return refuse(format!("there is no input named `{name}`")),
                (Some("string"), Value::String(_)) | (Some("number"), Value::Number(_)) => {}
                // A number that is too long for JSON comes as text.
                (Some("number"), Value::String(text))
                    if yam_formats::number::read(text).is_some_and(|it| it.is_string()) => {}
                (Some("boolean"), Value::Bool(_)) | (Some("object"), Value::Object(_) | Value::Array(_)) => {}
                (Some(kind), _) => return refuse(format!("the input `{name}` must be of type {kind}")),
            }
        }
        let mut required = self.input_schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        match required.find(|name| !arguments.contains_key(*name)) {
            Some(name) => refuse(format!("the input `{name}` is missing")),
            None => Ok(arguments),
        }
    }
}

fn input_schema(input: &Parameter) -> Value {
    let mut schema = match input.kind {
        Type::Secret => return json!({"type": "string", "description": "A secret. It is kept out of every record."}),
        Type::Json => json!({"type": "object", "additionalProperties": true}),
        kind => json!({"type": kind}),
    };
    if let Some(default) = &input.default {
        schema["default"] = default.clone();
    }
    schema
}

fn output_schema(output: &Parameter) -> Value {
    if output.kind == Type::Json { json!({}) } else { json!({"type": output.kind}) }
}
