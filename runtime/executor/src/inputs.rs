//! A run's inputs, and the checks that are made before anything starts.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;
use yam_formats::checkpoint::Flow;
use yam_formats::config::AdapterName;
use yam_formats::data::Environment;
use yam_formats::plan::{MAX_DEPTH, OnFailure, Story, Type};
use yam_formats::run::Behavior;
use yam_formats::step::{Action, Step};
use yam_formats::value::{ValueRef, text_of};
use yam_formats::{Problem, canonical, near, phrase, shortened};

use crate::rows::{self, Row};
use crate::run::Project;
use crate::scope::Values;

#[derive(Clone, Default)]
pub struct Inputs {
    values: BTreeMap<String, Value>,
    /// Those declared `secret`, and whatever a step would type into a password field.
    secrets: Vec<Value>,
    /// By story.
    rows: BTreeMap<String, Vec<Row>>,
}

impl Inputs {
    /// Takes what was given, then `YAM_INPUT_<NAME>`, and refuses a run that could only fail for want of a value.
    pub(crate) fn gather(
        project: &Project,
        behavior: Behavior,
        flows: &[Flow],
        given: BTreeMap<String, Value>,
        environment: &Environment,
    ) -> Result<Self, Problem> {
        let stories = project.stories();
        let names =
            flows.iter().flat_map(|flow| &flow.stories).chain(&project.config.run.sign_in).collect::<BTreeSet<_>>();
        let started: Vec<&Story> = names
            .into_iter()
            .filter_map(|name| stories.get(name.as_str()).copied())
            .filter(|s| s.meta.enabled)
            .collect();
        let declared: BTreeSet<&str> = started.iter().flat_map(|story| story.signature.inputs.keys()).collect();
        if let Some(unknown) = given.keys().find(|name| !declared.contains(name.as_str())) {
            let next =
                near::hint(unknown, declared.iter().copied(), "the inputs are").unwrap_or("leave it out".to_owned());
            return Err(Problem::usage(
                "unknown-input",
                format!("no story in this run has an input named `{unknown}`"),
                next,
            ));
        }
        let mut inputs = Self { values: given, ..Self::default() };
        for name in declared {
            let is_it = |variable: &str| {
                variable.strip_prefix("YAM_INPUT_").is_some_and(|rest| squeezed(rest) == squeezed(name))
            };
            if let Some((_, text)) = environment.iter().find(|(variable, _)| is_it(variable)) {
                inputs.values.entry(name.to_owned()).or_insert(text.as_str().into());
            }
        }
        let mut survey = Survey { project, stories: &stories, hidden_inputs: HashMap::new(), hidden_data: Vec::new() };
        for story in started {
            // A workflow or a tool runs once, with what its caller gives.
            if behavior == Behavior::Test
                && let Some(rows) = rows::load(project, story, &inputs.values)?
            {
                inputs.rows.insert(story.name.clone(), rows);
            }
            inputs.check(story)?;
            let hidden = survey.story(story, 0)?;
            let cells =
                inputs.rows(&story.name).iter().flat_map(|row| hidden.iter().filter_map(|name| row.values.get(name)));
            inputs.secrets.extend(cells.cloned().collect::<Vec<_>>());
            inputs.secrets.extend(
                hidden
                    .iter()
                    .filter_map(|name| inputs.values.get(name).or(story.signature.inputs.get(name)?.default.as_ref()))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        inputs.secrets.append(&mut survey.hidden_data);
        Ok(inputs)
    }

    fn check(&self, story: &Story) -> Result<(), Problem> {
        for (name, parameter) in story.signature.inputs.iter() {
            let how = format!("pass `--input {name}=…`, or set YAM_INPUT_{}", name.to_uppercase());
            match self.values.get(name).map(|value| convert(value, parameter.kind)) {
                Some(Err(expected)) => {
                    return Err(Problem::usage(
                        "bad-input",
                        format!("the input `{name}` of \"{}\" must be {expected}", story.name),
                        how,
                    ));
                }
                None if parameter.default.is_none() && self.rows(&story.name).is_empty() => {
                    let code = if parameter.kind == Type::Secret { "secret-unset" } else { "missing-input" };
                    return Err(Problem::usage(code, format!("\"{}\" needs the input `{name}`", story.name), how));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn values(&self) -> &BTreeMap<String, Value> {
        &self.values
    }

    pub(crate) fn rows(&self, story: &str) -> &[Row] {
        self.rows.get(story).map_or(&[], Vec::as_slice)
    }

    fn public<'a>(&'a self, values: &'a Values) -> impl Iterator<Item = (&'a String, &'a Value)> {
        values.iter().filter(|(_, value)| !self.secrets.contains(value))
    }

    pub(crate) fn public_values(&self) -> Values {
        self.public(&self.values).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub(crate) fn public_rows(&self, story: &str) -> Vec<BTreeMap<&String, &Value>> {
        self.rows(story).iter().map(|row| self.public(&row.values).collect()).collect()
    }

    pub(crate) fn row_name(&self, row: &Row) -> String {
        let cells: Vec<String> = self
            .public(&row.values)
            .take(3)
            .map(|(name, value)| format!("{name}={}", shortened(&text_of(value), 30)))
            .collect();
        format!("row {}: {}", row.number, cells.join(", ")).trim_end_matches([':', ' ']).to_owned()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.values.keys().cloned().collect()
    }

    pub(crate) fn secret_values(&self) -> impl Iterator<Item = &Value> {
        self.secrets.iter()
    }
}

/// `cardNumber`, `CARD_NUMBER` and `Card number` are one name.
pub(crate) fn squeezed(name: &str) -> String {
    phrase::slug(name).replace('-', "")
}

/// The value as its declared type, or what it would have had to be.
pub(crate) fn convert(value: &Value, kind: Type) -> Result<Value, &'static str> {
    let text = value.as_str().map(str::trim);
    match (kind, value) {
        (Type::String | Type::Secret, _) => Ok(text_of(value).into()),
        (Type::Number, Value::Number(_)) | (Type::Boolean, Value::Bool(_)) => Ok(value.clone()),
        (Type::Number, _) => {
            let whole = text.and_then(|text| text.parse::<i64>().ok()).map(Value::from);
            let decimal = || text?.parse().ok().filter(|n: &f64| n.is_finite()).map(|n| canonical::number(n).into());
            whole.or_else(decimal).ok_or("a number")
        }
        (Type::Boolean, _) => {
            text.and_then(|text| text.to_lowercase().parse::<bool>().ok()).map(Value::from).ok_or("`true` or `false`")
        }
        (Type::Json, Value::String(text)) => serde_json::from_str(text).map_err(|_| "JSON"),
        (Type::Json, _) => Ok(value.clone()),
    }
}

/// Goes through every story that a run can reach, before any of them starts.
struct Survey<'a> {
    project: &'a Project,
    stories: &'a HashMap<&'a str, &'a Story>,
    /// For each story, its inputs that are secret by type or by use.
    hidden_inputs: HashMap<&'a str, BTreeSet<String>>,
    hidden_data: Vec<Value>,
}

impl<'a> Survey<'a> {
    fn story(&mut self, story: &'a Story, depth: usize) -> Result<BTreeSet<String>, Problem> {
        if let Some(known) =
            self.hidden_inputs.get(story.name.as_str()).cloned().or((depth > MAX_DEPTH).then(BTreeSet::new))
        {
            return Ok(known);
        }
        let declared = story.signature.inputs.iter().filter(|(_, parameter)| parameter.kind == Type::Secret);
        let mut hidden: BTreeSet<String> = declared.map(|(name, _)| name.to_owned()).collect();
        self.hidden_inputs.insert(&story.name, hidden.clone());
        for step in story.steps.iter().flat_map(Step::with_parts) {
            if self.project.config.adapter == AdapterName::Http && step.needs_a_page() {
                let message = format!("{}:{} needs a page, and the `http` adapter has none", story.file, step.line);
                return Err(Problem::usage(
                    "no-adapter",
                    message,
                    "set `adapter: chromium`, which can send requests too",
                ));
            }
            self.ensure_data_is_set(step)?;
            let mut secret_values: Vec<&ValueRef> =
                step.value("value").filter(|_| self.types_a_password(step)).into_iter().collect();
            if let Some((invoke, callee)) =
                step.invoke.as_ref().and_then(|invoke| Some((invoke, *self.stories.get(invoke.story.as_str())?)))
            {
                secret_values.extend(self.story(callee, depth + 1)?.iter().filter_map(|name| invoke.inputs.get(name)));
            }
            for part in secret_values.into_iter().flat_map(ValueRef::parts) {
                match part {
                    ValueRef::Input { name } | ValueRef::Var { name, story: None } => drop(hidden.insert(name.clone())),
                    ValueRef::Data { path, .. } => self.hidden_data.extend(self.project.data.get(path).cloned()),
                    _ => {}
                }
            }
        }
        if let OnFailure::Compensate(name) = &story.meta.on_failure
            && let Some(compensation) = self.stories.get(name.as_str())
        {
            self.story(compensation, depth + 1)?;
        }
        self.hidden_inputs.insert(&story.name, hidden.clone());
        Ok(hidden)
    }

    fn types_a_password(&self, step: &Step) -> bool {
        let Some(target) = step.target.as_ref().filter(|_| step.action == Action::Type) else { return false };
        match self.project.bindings.get(&target.id) {
            Some(binding) => binding.is_password(),
            None => phrase::suggests_password(&target.phrase),
        }
    }

    fn ensure_data_is_set(&self, step: &Step) -> Result<(), Problem> {
        let request = step
            .literal("request")
            .and_then(|name| self.project.requests.get(name))
            .map(|request| canonical::to_value(request).to_string());
        let in_request = request.iter().flat_map(|text| ValueRef::references_in(text)).map(|(_, reference)| reference);
        for reference in step.references().into_iter().chain(in_request) {
            if let ValueRef::Data { path, .. } = reference
                && let Some(variable) = self.project.data.unset_variable(&path)
            {
                let message = format!(
                    "\"{}\" reads `data.{path}`, which comes from {variable}, and that is not set",
                    step.story_name
                );
                return Err(Problem::usage(
                    "secret-unset",
                    message,
                    format!("set the environment variable {variable}"),
                ));
            }
        }
        Ok(())
    }
}
