//! A run's inputs, and the checks that are made before anything starts.

mod rows;
mod users;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yam_formats::config::data::Environment;
use yam_formats::plan::step::Step;
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::plan::{Story, Type};
use yam_formats::run::Behavior;
use yam_formats::run::checkpoint::Flow;
use yam_formats::{Problem, REDACTED, canonical, near, number, shortened};

use self::rows::{Row, squeezed};
pub(crate) use self::users::SignIn;
use crate::project::{Project, reachable};
use crate::secrets::{SecretUse, Secrets};
use crate::traffic::Access;
use crate::values::{Values, convert};

#[derive(Clone, Default)]
pub struct Inputs {
    values: BTreeMap<String, Value>,
    /// The run's secrets, starting with those that are known before its first step.
    pub(crate) secrets: Secrets,
    pub(crate) secret_use: SecretUse,
    /// The values of the inputs and cells that are secrets as a whole.
    secret_values: Vec<Value>,
    /// The file and line of the first step that needs a page.
    pub(crate) first_step_on_a_page: Option<String>,
    /// The data rows, by story.
    rows: BTreeMap<String, Vec<Row>>,
    /// Of the users besides the main one.
    pub(crate) sign_ins: Vec<SignIn>,
    pub(crate) access: Access,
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
        let run = &project.config.run;
        let mut names: BTreeSet<&String> = flows.iter().flat_map(|flow| &flow.stories).chain(&run.sign_in).collect();
        if behavior == Behavior::Test {
            names.extend(run.before.iter().chain(&run.after));
        }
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
        if let Some((name, _)) = given.iter().find(|(_, value)| number::was_rounded(value)) {
            let message = format!("the input `{name}` has a number too long for JSON to carry without losing digits");
            return Err(Problem::usage("bad-input", message, "send that number as text, in quotes"));
        }
        let story_named = |name: &str| stories.get(name).copied();
        let sign_ins = users::sign_ins(project, &reachable(&started, story_named), environment)?;
        let signing_in = sign_ins.iter().filter_map(|sign_in| story_named(&sign_in.story));
        let all = reachable(&Vec::from_iter(signing_in.chain(started.iter().copied())), story_named);
        let mut inputs = Self { values: given, secret_use: SecretUse::of(project, &all), sign_ins, ..Self::default() };
        // The run that is resumed was given these, and did not save them.
        let withheld: Values = inputs.values.extract_if(.., |_, value| value == REDACTED).collect();
        for name in declared {
            let is_it = |variable: &str| {
                variable.strip_prefix("YAM_INPUT_").is_some_and(|rest| squeezed(rest) == squeezed(name))
            };
            if let Some((_, text)) = environment.iter().find(|(variable, _)| is_it(variable)) {
                inputs.values.entry(name.to_owned()).or_insert(text.as_str().into());
            }
        }
        if let Some(name) = withheld.keys().find(|name| !inputs.values.contains_key(*name)) {
            let message = format!("the input `{name}` holds a secret, so it has to be given again");
            let next = format!("pass `--input {name}=…`, or set YAM_INPUT_{}", name.to_uppercase());
            return Err(Problem::usage("secret-unset", message, next));
        }
        inputs.secrets.add_project(project);
        inputs.access = Access::of(project, environment, &inputs.secrets)?;
        for value in inputs.secret_use.data_paths.iter().filter_map(|path| project.data.get(path)) {
            inputs.secrets.add_value(value);
        }
        for SignIn { story, inputs: given, .. } in &inputs.sign_ins {
            let secret = given.iter().filter(|(name, _)| inputs.secret_use.is_secret(story, name));
            secret.for_each(|(_, value)| inputs.secrets.add_value(value));
        }
        for story in started {
            // A workflow or a tool runs once, with what its caller gives.
            if behavior == Behavior::Test
                && let Some(rows) = rows::load(project, story, &inputs.values)?
            {
                inputs.rows.insert(story.name.clone(), rows);
            }
            inputs.note_secrets(story);
            inputs.check(story)?;
        }
        for (story, step) in all.iter().flat_map(|story| story.all_steps().map(move |step| (story, step))) {
            ensure_data_is_set(project, step)?;
            if step.needs_a_page() {
                inputs.first_step_on_a_page.get_or_insert_with(|| format!("{}:{}", story.file, step.line));
            }
        }
        Ok(inputs)
    }

    /// Does for a story that was written during the run what [`gather`](Self::gather) does before it. Gives the sign-ins
    /// that the story needs.
    pub(crate) fn admit(&self, project: &Project, stories: &[&Story]) -> Result<Vec<SignIn>, Problem> {
        for value in SecretUse::of(project, stories).data_paths.iter().filter_map(|path| project.data.get(path)) {
            self.secrets.add_value(value);
        }
        stories.iter().flat_map(|story| story.all_steps()).try_for_each(|step| ensure_data_is_set(project, step))?;
        users::sign_ins(project, stories, &project.child_environment)
    }

    fn note_secrets(&mut self, story: &Story) {
        for (name, parameter) in story.signature.inputs.iter() {
            let cells = self.rows.get(&story.name).into_iter().flatten().filter_map(|row| row.values.get(name));
            for value in cells.chain(self.values.get(name).or(parameter.default.as_ref())) {
                if self.secret_use.is_secret(&story.name, name) {
                    self.secrets.add_value(value);
                    self.secret_values.push(value.clone());
                } else {
                    self.secrets.add_credentials(&convert(value, parameter.kind).unwrap_or_default());
                }
            }
        }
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

    fn holds_a_secret(&self, value: &Value) -> bool {
        let text = text_of(value);
        self.secret_values.contains(value) || self.secrets.name(&text) != text
    }

    fn public<'a>(&'a self, values: &'a Values) -> impl Iterator<Item = (&'a String, &'a Value)> {
        values.iter().filter(|(_, value)| !self.holds_a_secret(value))
    }

    /// The inputs as they may be stored. A secret is replaced by a mark and not left out, so that a resumed run does
    /// not use its default.
    pub(crate) fn public_values(&self) -> Values {
        let shown = |value: &Value| if self.holds_a_secret(value) { REDACTED.into() } else { value.clone() };
        self.values.iter().map(|(name, value)| (name.clone(), shown(value))).collect()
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
}

fn ensure_data_is_set(project: &Project, step: &Step) -> Result<(), Problem> {
    let request = step
        .request_name()
        .and_then(|name| project.requests.get(name))
        .map(|request| canonical::to_value(request).to_string());
    let in_request = request.iter().flat_map(|text| ValueRef::references_in(text)).map(|(_, reference)| reference);
    for reference in step.references().into_iter().chain(in_request) {
        if let ValueRef::Data { path, .. } = reference
            && let Some(variable) = project.data.unset_variable(&path)
        {
            let message = format!(
                "\"{}\" reads `data.{path}`, which comes from {variable}, and that is not set",
                step.story_name
            );
            return Err(Problem::usage("secret-unset", message, format!("set the environment variable {variable}")));
        }
    }
    Ok(())
}
