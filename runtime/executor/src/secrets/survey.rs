//! Works out before a run which inputs, captures and data are secrets by what the steps do with them. A value that is
//! sent as a credential in the last step is thus kept out of the first line of the audit.

use std::collections::{BTreeMap, BTreeSet};

use yam_formats::SortedMap;
use yam_formats::config::request::Request;
use yam_formats::plan::step::{Computation, PageAction, ReadSource, Repetition, RequestSource, Step, StepKind, Target};
use yam_formats::plan::value::ValueRef;
use yam_formats::plan::{Story, Type, phrase};

use super::credentials;
use super::credentials::{is_credential, is_credential_parameter};
use crate::project::Project;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct SecretUse {
    /// For each story, the inputs and captures that are secrets.
    names: BTreeMap<String, BTreeSet<String>>,
    pub data_paths: BTreeSet<String>,
}

impl SecretUse {
    pub(crate) fn of(project: &Project, reachable: &[&Story]) -> Self {
        let mut found = Self::default();
        for story in reachable {
            for (name, input) in story.signature.inputs.iter() {
                if input.kind == Type::Secret || (input.kind == Type::String && is_credential(name)) {
                    found.add_name(&story.name, name);
                }
            }
            story.all_steps().for_each(|step| found.add_step(project, story, step));
        }
        // A secret of one story is a secret of those that hand it over, however many lie between.
        loop {
            let before = found.clone();
            for story in reachable {
                story.all_steps().for_each(|step| found.follow_call(story, step));
            }
            if found == before {
                return found;
            }
        }
    }

    pub(crate) fn is_secret(&self, story: &str, name: &str) -> bool {
        self.names.get(story).is_some_and(|names| names.contains(name))
    }

    fn add_name(&mut self, story: &str, name: &str) {
        self.names.entry(story.to_owned()).or_default().insert(name.to_owned());
    }

    fn add_references(&mut self, story: &Story, value: &ValueRef) {
        for part in value.parts() {
            match part {
                ValueRef::Input { name } | ValueRef::Var { name, story: None } => self.add_name(&story.name, name),
                ValueRef::Var { name, story: Some(other) } => self.add_name(other, name),
                ValueRef::Data { path, .. } => _ = self.data_paths.insert(path.clone()),
                _ => {}
            }
        }
    }

    fn add_step(&mut self, project: &Project, story: &Story, step: &Step) {
        if let Some(name) = step.capture()
            && (step.captures_a_secret || captured_key(step).is_some_and(is_credential))
        {
            self.add_name(&story.name, name);
        }
        match &step.kind {
            _ if let Some((_, text)) = step.typing().filter(|(field, _)| is_password(project, field)) => {
                self.add_references(story, text);
            }
            StepKind::Compute { value, .. } if let Computation::OneTimeCode(seed) = &**value => {
                self.add_references(story, seed);
            }
            StepKind::Request(call) if let RequestSource::Written { url, .. } = &call.source => {
                self.add_address(story, &url.to_string());
            }
            StepKind::SiteTool { inputs, .. } => self.add_credentials(story, inputs),
            StepKind::Custom(custom) => self.add_credentials(story, &custom.params),
            StepKind::Page(PageAction::Navigate(url)) => self.add_address(story, &url.to_string()),
            _ => {}
        }
        if let Some(request) = step.request_name().and_then(|name| project.requests.get(name)) {
            self.add_request(story, request, step.request_inputs());
        }
    }

    fn add_request(&mut self, story: &Story, request: &Request, given: Option<&SortedMap<ValueRef>>) {
        let templates = credentials::of_request(request);
        let in_templates =
            templates.iter().flat_map(|text| ValueRef::references_in(text)).map(|(_, reference)| reference);
        for reference in credential_references(&request.url).chain(in_templates) {
            let replacement = match &reference {
                ValueRef::Input { name } | ValueRef::Var { name, story: None } => {
                    given.and_then(|given| given.get(name))
                }
                _ => None,
            };
            self.add_references(story, replacement.unwrap_or(&reference));
        }
    }

    fn add_credentials(&mut self, story: &Story, named: &SortedMap<ValueRef>) {
        for (_, value) in named.iter().filter(|(name, _)| is_credential(name)) {
            self.add_references(story, value);
        }
    }

    fn add_address(&mut self, story: &Story, address: &str) {
        credential_references(address).for_each(|reference| self.add_references(story, &reference));
    }

    fn follow_call(&mut self, story: &Story, step: &Step) {
        if let Some(Repetition::ForEach { item, list }) = step.repetition()
            && self.is_secret(&story.name, item)
        {
            self.add_references(story, list);
        }
        let Some(invoke) = step.story_call() else { return };
        for (name, value) in invoke.inputs.iter() {
            if self.is_secret(&invoke.story, name) {
                self.add_references(story, value);
            }
        }
        if let Some(capture) = &invoke.capture
            && (self.is_secret(&story.name, &capture.name) || is_credential(&capture.name))
        {
            self.add_name(&invoke.story, &capture.output);
        }
    }
}

/// The name under which the application holds what the step captures: an attribute, or the last key of a JSON path.
fn captured_key(step: &Step) -> Option<&str> {
    match &step.kind {
        StepKind::Read { source: ReadSource::Attribute(_, name), .. } => Some(name),
        StepKind::Request(call) => call.json_path.as_deref()?.rsplit(['.', '[']).next(),
        StepKind::WaitForResponse(wait) => wait.json_path.as_deref()?.rsplit(['.', '[']).next(),
        _ => None,
    }
}

fn is_password(project: &Project, target: &Target) -> bool {
    match project.bindings.get(&target.id) {
        Some(binding) => binding.is_password(),
        None => phrase::suggests_password(&target.phrase),
    }
}

/// The references that stand where an address has credentials, as in `//ann:{pw}@host` and `?token={key}`.
fn credential_references(address: &str) -> impl Iterator<Item = ValueRef> {
    ValueRef::references_in(address).filter_map(|(span, reference)| {
        let before = &address[..span.range().start];
        let parameter = before.rsplit_once(['?', '&', '#']).and_then(|(_, pair)| pair.split_once('='));
        let follows_a_user = before.split_once("://").is_some_and(|(_, it)| it.contains(':') && !it.contains('/'));
        let is_password = follows_a_user && address[span.range().end..].starts_with('@');
        (is_password || parameter.is_some_and(|(name, _)| is_credential_parameter(name))).then_some(reference)
    })
}
