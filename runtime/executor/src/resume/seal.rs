//! Keeps secrets out of checkpoints. Each is replaced by the name that it came from, and is looked up again on resuming.

use std::collections::BTreeMap;

use serde_json::Value;
use yam_formats::REDACTED;
use yam_formats::plan::value::text_of;
use yam_formats::run::checkpoint::{Checkpoint, SavedSession, Values};
use yam_formats::run::overrides::Mock;

use crate::secrets::{Secrets, credentials, spellings};
use crate::shared::Shared;

/// How each mark starts.
const MARKS: [&str; 4] = [REDACTED, "«input.", "«data.", "«baseUrl."];
const SHORTEST_SECRET_NUMBER: usize = 6;

/// The secrets that a resumed run can look up again, by their names.
fn named_secrets(shared: &Shared, inputs: &Values) -> BTreeMap<String, String> {
    let project = &shared.project;
    let secrets = shared.secrets.plain();
    let base_url = Value::from(project.config.app.base_url.clone());
    let mut sources = vec![("baseUrl".to_owned(), &base_url)];
    sources.extend(inputs.iter().map(|(name, value)| (format!("input.{name}"), value)));
    let data = &project.data;
    sources.extend(data.keys.keys().filter_map(|path| Some((format!("data.{path}"), data.get(path)?))));
    let mut named = BTreeMap::new();
    for (name, value) in sources {
        let text = text_of(value);
        if secrets.contains(&text) {
            named.insert(name, text);
        } else if !value.is_object() || name.starts_with("input.") {
            let parts = credentials::within(&serde_json::from_str(&text).unwrap_or(value.clone()));
            named.extend(parts.into_iter().enumerate().map(|(nth, part)| (format!("{name}.{nth}"), part)));
        }
    }
    named
}

pub(super) fn seal(checkpoint: &mut Checkpoint, shared: &Shared, inputs: &Values) {
    let named = named_secrets(shared, inputs);
    let mut seals: Vec<_> = marks(&named).map(|(mark, spelling)| (spelling, mark)).collect();
    seals.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
    // The session's other cookies and storage are the application's own. They stay, and the file is private.
    let of_the_flow = Secrets::apart();
    named.values().for_each(|secret| of_the_flow.add(secret));
    let captures = serde_json::json!(checkpoint.scope.captures).to_string();
    for secret in shared.secrets.plain().iter().filter(|secret| captures.contains(secret.as_str())) {
        of_the_flow.add(secret);
    }
    // A page that saves a draft may have stored a secret while it was half typed.
    of_the_flow.plain().iter().for_each(|secret| of_the_flow.note_typed(secret));
    for text in session_texts(checkpoint) {
        *text = swapped(text, &seals, |rest| of_the_flow.stored_value(rest));
    }
    for url in checkpoint.sessions_mut().filter_map(|session| session.url.as_mut()) {
        *url = of_the_flow.name(url);
    }
    for error in &mut checkpoint.page_errors {
        error.message = shared.secrets.text(&error.message);
    }
    for database in databases(checkpoint) {
        each_text(database, &mut |text| *text = swapped(text, &seals, |rest| of_the_flow.stored_value(rest)));
    }
    for value in values(checkpoint) {
        each_text(value, &mut |text| *text = swapped(text, &seals, |rest| shared.secrets.text(rest)));
    }
}

/// Puts the secrets back into the checkpoint, and says whether all of them were found.
pub(super) fn unseal(checkpoint: &mut Checkpoint, shared: &Shared, inputs: &Values) -> bool {
    let named = named_secrets(shared, inputs);
    let seals: Vec<_> = marks(&named).collect();
    let mut is_whole = true;
    let mut open = |text: &mut String| {
        *text = swapped(text, &seals, str::to_owned);
        is_whole &= !MARKS.iter().any(|mark| text.contains(mark));
    };
    session_texts(checkpoint).for_each(&mut open);
    values(checkpoint).for_each(|value| each_text(value, &mut open));
    databases(checkpoint).for_each(|database| each_text(database, &mut open));
    is_whole
}

/// Each mark, with the spelling of a secret that it stands for.
fn marks(named: &BTreeMap<String, String>) -> impl Iterator<Item = (String, String)> {
    named.iter().flat_map(|(name, secret)| {
        let numbered = spellings::numbered(secret).into_iter().enumerate();
        numbered.map(move |(nth, spelling)| (format!("«{name}/{nth}»"), spelling))
    })
}

/// Replaces the first text of each pair by the second in one pass, so that no replacement is replaced again. The text
/// between goes through `rest`.
fn swapped(text: &str, pairs: &[(String, String)], rest: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    let mut done = 0;
    for (at, _) in text.char_indices() {
        if let Some((old, new)) = pairs.iter().find(|(old, _)| at >= done && text[at..].starts_with(old)) {
            result.extend([&rest(&text[done..at]), new].map(String::as_str));
            done = at + old.len();
        }
    }
    result + &rest(&text[done..])
}

fn session_texts(checkpoint: &mut Checkpoint) -> impl Iterator<Item = &mut String> {
    checkpoint.sessions_mut().flat_map(texts_of)
}

fn texts_of(session: &mut SavedSession) -> impl Iterator<Item = &mut String> {
    let storage = &mut session.storage;
    let cookies = storage.cookies.iter_mut().chain(&mut storage.request_cookies).map(|cookie| &mut cookie.value);
    let items = storage
        .origins
        .iter_mut()
        .flat_map(|origin| origin.local_storage.iter_mut().chain(&mut origin.session_storage));
    let mocks = session.overrides.mocks.iter_mut().flat_map(Mock::texts_mut);
    cookies.chain(items.map(|item| &mut item.value)).chain(&mut session.url).chain(mocks)
}

fn databases(checkpoint: &mut Checkpoint) -> impl Iterator<Item = &mut Value> {
    checkpoint.sessions_mut().flat_map(|session| &mut session.storage.origins).flat_map(|origin| &mut origin.indexed_db)
}

fn values(checkpoint: &mut Checkpoint) -> impl Iterator<Item = &mut Value> {
    let frames = checkpoint.position.values_mut();
    let sessions = [&mut checkpoint.session].into_iter().chain(checkpoint.users.values_mut());
    let fills = sessions.flat_map(|session| &mut session.unsaved.fills).flat_map(|fill| fill.scope.values_mut());
    checkpoint.scope.values_mut().chain(checkpoint.outputs.values_mut()).chain(frames).chain(fills)
}

fn each_text(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => {
            for (mut key, mut field) in std::mem::take(fields) {
                change(&mut key);
                each_text(&mut field, change);
                fields.insert(key, field);
            }
        }
        // A mark could not be turned back into a number. A short number is the same as a secret only by chance.
        Value::Number(number) if number.to_string().len() >= SHORTEST_SECRET_NUMBER => {
            let mut text = number.to_string();
            change(&mut text);
            if text.starts_with('«') && text.ends_with('»') {
                *value = REDACTED.into();
            }
        }
        _ => {}
    }
}
