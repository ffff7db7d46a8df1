//! Keeps secrets out of checkpoints. Each is replaced by the name that it came from, and is looked up again on resuming.

use std::collections::BTreeMap;

use serde_json::Value;
use yam_formats::checkpoint::{Checkpoint, Values};
use yam_formats::value::text_of;

use crate::flow::Runner;
use crate::secrets::spellings_of;

impl Runner<'_> {
    /// Each mark with the spelling of a secret that it stands for, longest first.
    fn seals(&self, inputs: &Values) -> Vec<(String, String)> {
        let (data, secrets) = (&self.shared.project.data, self.shared.secrets.plain());
        let inputs = inputs.iter().map(|(name, value)| (format!("input.{name}"), value));
        let sources = inputs.chain(data.keys.keys().filter_map(|path| Some((format!("data.{path}"), data.get(path)?))));
        let secret: BTreeMap<String, String> =
            sources.map(|(name, value)| (name, text_of(value))).filter(|(_, text)| secrets.contains(text)).collect();
        let marked = secret.iter().flat_map(|(name, text)| {
            spellings_of(text).into_iter().enumerate().map(move |(nth, spelling)| (format!("«{name}/{nth}»"), spelling))
        });
        let mut seals: Vec<_> = marked.collect();
        seals.sort_by_key(|(_, spelling)| std::cmp::Reverse(spelling.len()));
        seals
    }

    pub(super) fn seal(&self, checkpoint: &mut Checkpoint) {
        let seals: Vec<_> = self
            .seals(&self.inputs_at(&checkpoint.position))
            .into_iter()
            .map(|(mark, spelling)| (spelling, mark))
            .collect();
        for text in session_texts(checkpoint) {
            *text = swapped(text, &seals, str::to_owned);
        }
        for value in values(checkpoint) {
            each_text(value, &mut |text| *text = swapped(text, &seals, |rest| self.shared.secrets.text(rest)));
        }
    }

    /// Says whether every value could be brought back.
    pub(super) fn unseal(&self, checkpoint: &mut Checkpoint) -> bool {
        let seals = self.seals(&self.inputs_at(&checkpoint.position));
        let mut is_whole = true;
        let mut open = |text: &mut String| {
            *text = swapped(text, &seals, str::to_owned);
            is_whole &= !["«redacted»", "«input.", "«data."].iter().any(|mark| text.contains(mark));
        };
        session_texts(checkpoint).for_each(&mut open);
        values(checkpoint).for_each(|value| each_text(value, &mut open));
        is_whole
    }
}

/// One pass, so that nothing that was put in is replaced in its turn. What lies between goes through `rest`.
fn swapped(text: &str, pairs: &[(String, String)], rest: impl Fn(&str) -> String) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.char_indices() {
        if let Some((old, new)) = pairs.iter().find(|(old, _)| at >= done && text[at..].starts_with(old)) {
            result.extend([&rest(&text[done..at]), new].map(String::as_str));
            done = at + old.len();
        }
    }
    result + &rest(&text[done..])
}

fn session_texts(checkpoint: &mut Checkpoint) -> impl Iterator<Item = &mut String> {
    let storage = &mut checkpoint.session.storage;
    let cookies = storage.cookies.iter_mut().chain(&mut storage.request_cookies).map(|cookie| &mut cookie.value);
    let items = storage
        .origins
        .iter_mut()
        .flat_map(|origin| origin.local_storage.iter_mut().chain(&mut origin.session_storage));
    cookies.chain(items.map(|item| &mut item.value)).chain(&mut checkpoint.session.url)
}

fn values(checkpoint: &mut Checkpoint) -> impl Iterator<Item = &mut Value> {
    let frames = checkpoint.position.frames.iter_mut().flat_map(|frame| frame.inputs.values_mut());
    let fills = checkpoint.session.unsaved.fills.iter_mut().flat_map(|fill| fill.scope.values_mut());
    checkpoint.scope.values_mut().chain(checkpoint.outputs.values_mut()).chain(frames).chain(fills)
}

fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, change)),
        _ => {}
    }
}
