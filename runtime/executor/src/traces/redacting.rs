//! Takes secrets out of a trace. Each field is named here, so that a new one does not compile until it has been thought of.

use std::collections::HashMap;

use yam_formats::run::trace::{Document, FlowTrace, Message, Node, Request, TracedStep};

use crate::secrets::Secrets;

/// A page cannot be drawn without these, so they lose only a secret that cannot be in them by chance.
const STRUCTURE: [&str; 6] = ["class", "d", "id", "role", "style", "type"];

/// Pages repeat nearly all of their texts from step to step, so each text is searched once.
struct Cleaner<'a> {
    sets: &'a [&'a Secrets],
    as_values: HashMap<String, Option<String>>,
    as_names: HashMap<String, Option<String>>,
}

impl Cleaner<'_> {
    fn value(&mut self, text: &mut String) {
        clean(text, self.sets, Secrets::text, &mut self.as_values);
    }

    fn name(&mut self, text: &mut String) {
        clean(text, self.sets, Secrets::name, &mut self.as_names);
    }

    fn document(&mut self, document: &mut Document) {
        let Document { url, base, title, nodes, size: _, is_quirky: _, is_cut: _ } = document;
        [url, base, title].into_iter().for_each(|text| self.value(text));
        for node in nodes {
            let Node {
                tag,
                text,
                attributes,
                value,
                file,
                parent: _,
                namespace: _,
                checked: _,
                hidden: _,
                scroll: _,
                layer: _,
            } = node;
            [text, value].into_iter().flatten().for_each(|text| self.value(text));
            [tag, file].into_iter().flatten().for_each(|text| self.name(text));
            for (name, value) in attributes {
                if STRUCTURE.contains(&name.as_str()) {
                    self.name(value)
                } else {
                    self.value(value)
                }
                self.name(name);
            }
        }
    }

    fn step(&mut self, step: &mut TracedStep) {
        let TracedStep {
            message,
            values,
            requests,
            console,
            step_id: _,
            file: _,
            line: _,
            text: _,
            status: _,
            started_at: _,
            ended_at: _,
            view: _,
        } = step;
        message.iter_mut().chain(values.values_mut()).for_each(|text| self.value(text));
        for Request { url, failure, request_body, response_body, at: _, method: _, status: _, ms: _, is_call: _ } in
            requests
        {
            [failure, request_body, response_body].into_iter().flatten().chain([url]).for_each(|text| self.value(text));
        }
        for Message { text, stack, at: _, level: _ } in console {
            stack.iter_mut().chain([text]).for_each(|text| self.value(text));
        }
    }
}

/// `seen` has what each text became, or nothing for one that was clean.
fn clean(
    text: &mut String,
    sets: &[&Secrets],
    redact: fn(&Secrets, &str) -> String,
    seen: &mut HashMap<String, Option<String>>,
) {
    if !seen.contains_key(text.as_str()) {
        let cleaned = sets.iter().fold(text.clone(), |text, secrets| redact(secrets, &text));
        seen.insert(text.clone(), (cleaned != *text).then_some(cleaned));
    }
    if let Some(Some(cleaned)) = seen.get(text.as_str()) {
        text.clone_from(cleaned);
    }
}

pub(super) fn redact(trace: &mut FlowTrace, sets: &[&Secrets]) {
    let mut cleaner = Cleaner { sets, as_values: HashMap::new(), as_names: HashMap::new() };
    let FlowTrace { steps, documents, files, schema_version: _, flow: _, notes: _ } = trace;
    steps.iter_mut().for_each(|step| cleaner.step(step));
    documents.iter_mut().for_each(|document| cleaner.document(document));
    for (mut address, name) in std::mem::take(files) {
        cleaner.name(&mut address);
        files.insert(address, name);
    }
}
