//! Keeps secrets out of what leaves the process. It changes values, never structure: with the password `admin`, ids,
//! keys, flow text and `/admin/` in a path all stay as they are.

pub(crate) mod credentials;
mod escapes;
mod fields;
mod search;
pub(crate) mod spellings;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parking_lot::{RwLock, RwLockReadGuard};
use serde_json::Value;
use yam_formats::REDACTED;
use yam_formats::config::Config;
use yam_formats::config::request::Request;
use yam_formats::plan::value::text_of;
use yam_formats::trajectory::WITHHELD;

pub use self::fields::Redact;
use self::search::Search;
pub(crate) use self::spellings::UNRESERVED;
pub(crate) use self::survey::SecretUse;
use crate::project::Project;

/// In prose, a shorter secret counts only as a whole word, or it would riddle the message and give itself away.
const SHORTEST_INSIDE_WORDS: usize = 4;
/// The shortest secret that is redacted in ids, keys and file names. A shorter one could be there by chance.
const SHORTEST_IN_NAMES: usize = 6;
/// How many secrets make a batch. Each flow of a large suite may capture a token, and adding one rebuilds only the
/// search for the last batch.
const BATCH: usize = 32;

static OF_PROCESS: LazyLock<Secrets> = LazyLock::new(Secrets::apart);

/// A set of secrets, which its clones share. Each run has its own, so that one caller's secret changes nothing in
/// another's answer.
#[derive(Clone)]
pub struct Secrets {
    known: Arc<RwLock<Known>>,
    mark: &'static str,
    /// Each new secret is added to [`Secrets::of_process`] too.
    tells_process: bool,
}

#[derive(Default)]
struct Known {
    plain: Vec<String>,
    /// The searches for the secrets of all full batches, and for the rest. Each is built when first needed after a
    /// change.
    older: OnceLock<Search>,
    newest: OnceLock<Search>,
    /// The beginnings of the secrets that have been typed.
    beginnings: BTreeSet<String>,
    among_beginnings: OnceLock<Search>,
    /// The words of the paths that the project itself has written.
    path_words: HashSet<String>,
    /// The secrets that a step has put into an address.
    in_addresses: HashSet<String>,
}

impl Default for Secrets {
    fn default() -> Self {
        Self { tells_process: true, ..Self::apart() }
    }
}

impl Secrets {
    /// The secrets of every run and session, for output that belongs to no single one, such as a problem or a log.
    pub fn of_process() -> Self {
        OF_PROCESS.clone()
    }

    /// A set for one purpose, whose values stay visible elsewhere.
    pub fn apart() -> Self {
        Self { known: Arc::default(), mark: REDACTED, tells_process: false }
    }

    /// The same set, with another mark in the place of a secret.
    pub fn marked(self, mark: &'static str) -> Self {
        Self { mark, ..self }
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read()
    }

    fn learn(&self, change: &dyn Fn(&mut Known)) {
        change(&mut self.known.write());
        if self.tells_process {
            OF_PROCESS.learn(change);
        }
    }

    pub fn add(&self, secret: &str) {
        if secret.trim().is_empty() || [REDACTED, WITHHELD].contains(&secret) {
            return;
        }
        self.learn(&|known| {
            if !known.plain.iter().any(|other| other == secret) {
                known.plain.push(secret.to_owned());
                known.newest.take();
                if known.plain.len().is_multiple_of(BATCH) {
                    known.older.take();
                }
            }
        });
    }

    /// Notes that a text was typed. A page gets it key by key and may log or send each prefix, and a long prefix gives
    /// a secret away.
    pub(crate) fn note_typed(&self, text: &str) {
        if !self.known().plain.iter().any(|secret| secret == text) {
            return;
        }
        let beginnings = spellings::telling_beginnings(text);
        self.learn(&|known| {
            for beginning in &beginnings {
                if known.beginnings.insert((*beginning).to_owned()) {
                    known.among_beginnings.take();
                }
            }
        });
    }

    /// Adds every scalar in the value.
    pub fn add_value(&self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_value(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_value(field)),
            Value::Null | Value::Bool(_) => {}
            scalar => self.add(&text_of(scalar)),
        }
    }

    /// Adds what the value holds under names such as `Authorization` or `password`, and in addresses.
    pub fn add_credentials(&self, value: &Value) {
        credentials::within(value).iter().for_each(|credential| self.add(credential));
    }

    pub fn add_credentials_in_body(&self, body: &str) {
        credentials::in_body(body).iter().for_each(|credential| self.add(credential));
    }

    /// Adds the credentials that a request sends.
    pub fn add_request(&self, request: &Request) {
        credentials::of_request(request).iter().for_each(|credential| self.add(credential));
        if let Some(auth) = &request.auth {
            self.add(&STANDARD.encode(format!("{}:{}", auth.username, auth.password)));
        }
    }

    /// Adds the project's secret data, and the credentials in its configuration.
    pub fn add_project(&self, project: &Project) {
        project.data.secret_values().for_each(|value| self.add_value(value));
        self.add_config(&project.config);
    }

    pub fn add_config(&self, config: &Config) {
        let own = [&config.app.base_url, &config.app.attach.cdp_url, &config.run.grid].into_iter().flatten();
        for address in own.chain(config.endpoints.values().map(|endpoint| &endpoint.base_url)) {
            self.add_credentials(&address.as_str().into());
            self.note_written_address(address);
        }
        self.add_credentials(&serde_json::json!(config.app.launch.env));
    }

    /// Notes the words of an address that the project has written. They stay in paths even if a password is the same
    /// word.
    pub(crate) fn note_written_address(&self, address: &str) {
        let words = || address.split(['/', '?', '#']).filter(|word| spellings::is_ordinary_word(word));
        self.learn(&|known| known.path_words.extend(words().map(str::to_owned)));
    }

    /// Notes a value that a step puts into an address. If it is a secret, it is redacted there however short or
    /// ordinary it is.
    pub(crate) fn note_value_in_address(&self, value: &str) {
        if self.known().plain.iter().any(|secret| secret == value) {
            self.learn(&|known| _ = known.in_addresses.insert(value.to_owned()));
        }
    }

    pub fn plain(&self) -> Vec<String> {
        self.known().plain.clone()
    }

    /// A number that grows whenever the set changes, so a writer can tell that what it wrote earlier may hold a secret.
    pub fn version(&self) -> usize {
        let known = self.known();
        known.plain.len() + known.in_addresses.len() + known.beginnings.len()
    }

    /// The texts that a picture has to cover.
    pub fn spelled_out(&self) -> Vec<String> {
        let all: HashSet<String> = self.known().plain.iter().flat_map(|secret| spellings::numbered(secret)).collect();
        all.into_iter().collect()
    }

    /// Redacts every occurrence of a secret in a value.
    pub fn text(&self, text: &str) -> String {
        self.without(text, |known, text, found| !known.is_part_of_a_path(text, found))
    }

    /// Redacts every occurrence of a secret in a message, except inside the `flow_texts` that it quotes.
    pub fn prose(&self, text: &str, flow_texts: &[&str]) -> String {
        self.without(text, |known, text, found| {
            !known.is_part_of_a_path(text, found)
                && !known.is_part_of_a_word(text, found)
                && !flow_texts.iter().any(|own| is_inside(text, found, own))
        })
    }

    /// Redacts an id, a key or a file's name. It loses only a secret that it cannot hold by chance.
    pub fn name(&self, text: &str) -> String {
        self.without(text, |_, text, found| is_distinctive(&text[found.clone()]))
    }

    /// As for a [name](Self::name), but an address keeps credentials that are not in this set.
    pub(crate) fn stored_value(&self, text: &str) -> String {
        self.replaced(text, self.occurrences(text, |_, text, found| is_distinctive(&text[found.clone()])))
    }

    /// Redacts a text that leaves the machine. Even structure loses a secret that is long enough to be told from it.
    pub fn entirely(&self, text: &str) -> String {
        self.without(text, |known, text, found| !known.is_part_of_a_word(text, found))
    }

    /// Redacts every occurrence of a secret in a value, at any depth.
    pub fn redacted(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.redacted(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(key, field)| (self.name(key), self.redacted(field))).collect(),
            Value::Number(number) if self.known().plain.contains(&number.to_string()) => self.mark.into(),
            other => other.clone(),
        }
    }

    /// Redacts a JSON message. Every text in it counts as prose unless its key is in `structure`, so a new field is
    /// safe.
    pub fn redact_message(&self, message: &mut Value, structure: &[&str]) {
        match message {
            Value::String(text) => *text = self.prose(text, &[]),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_message(item, structure)),
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    if structure.contains(&key.as_str()) {
                        self.redact_names(&mut field);
                    } else {
                        self.redact_message(&mut field, structure);
                    }
                    fields.insert(self.name(&key), field);
                }
            }
            _ => {}
        }
    }

    /// Redacts JSON whose texts may all be structure. Each is treated as a [name](Self::name).
    pub fn redact_names(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.name(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_names(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_names(field)),
            _ => {}
        }
    }

    /// Puts the mark in the place of each occurrence that `counts`, and of the credentials of any address.
    fn without(&self, text: &str, counts: impl Fn(&Known, &str, &Range<usize>) -> bool) -> String {
        let mut found = self.occurrences(text, counts);
        found.extend(credentials::in_addresses(text));
        self.replaced(text, found)
    }

    fn occurrences(&self, text: &str, counts: impl Fn(&Known, &str, &Range<usize>) -> bool) -> Vec<Range<usize>> {
        let known = self.known();
        let (older, newest) = known.plain.split_at(known.plain.len() / BATCH * BATCH);
        let searches = [
            known.older.get_or_init(|| Search::new(older)),
            known.newest.get_or_init(|| Search::new(newest)),
            known.among_beginnings.get_or_init(|| Search::new(&Vec::from_iter(known.beginnings.iter().cloned()))),
        ];
        searches.iter().flat_map(|search| search.find(text, &|text, found| counts(&known, text, found))).collect()
    }

    fn replaced(&self, text: &str, mut found: Vec<Range<usize>>) -> String {
        found.retain(|found| !is_inside(text, found, REDACTED) && !is_inside(text, found, WITHHELD));
        found.sort_by_key(|range| range.start);
        let mut clean = String::with_capacity(text.len());
        let mut done = 0;
        for range in found {
            if range.start >= done {
                clean.extend([&text[done..range.start], self.mark]);
            }
            done = done.max(range.end);
        }
        clean + &text[done..]
    }
}

fn is_distinctive(found: &str) -> bool {
    found.len() >= SHORTEST_IN_NAMES && !spellings::is_ordinary_word(found)
}

/// Whether what was found lies within an occurrence of `around`.
fn is_inside(text: &str, found: &Range<usize>, around: &str) -> bool {
    let mut starts = found.end.saturating_sub(around.len())..=found.start;
    starts.any(|start| text.as_bytes()[start..].starts_with(around.as_bytes()))
}

/// From the start of the path to the end of the text, if the text ends inside an address and past its host.
fn path_so_far(before: &str) -> Option<&str> {
    let address = before.rsplit([' ', '"', '\'', '\n']).next()?;
    match address.split_once("://") {
        Some((_, rest)) => Some(&rest[rest.find('/')?..]),
        None => address.starts_with('/').then_some(address),
    }
}

impl Known {
    /// Whether the occurrence is an ordinary word that starts a path, or that the project has written in one.
    fn is_part_of_a_path(&self, text: &str, found: &Range<usize>) -> bool {
        let word = &text[found.clone()];
        if !spellings::is_ordinary_word(word) || self.in_addresses.contains(word) {
            return false;
        }
        let Some(path) = path_so_far(&text[..found.start]) else { return false };
        let is_segment =
            path.ends_with('/') && !path.contains(['?', '#']) && !text[found.end..].starts_with(char::is_alphanumeric);
        is_segment && (path == "/" || self.path_words.contains(word))
    }

    /// Whether the occurrence is a short secret that a longer word holds by chance.
    fn is_part_of_a_word(&self, text: &str, found: &Range<usize>) -> bool {
        let before = &text[..found.start];
        let is_in_word =
            before.ends_with(char::is_alphanumeric) || text[found.end..].starts_with(char::is_alphanumeric);
        let was_put_there = || self.in_addresses.contains(&text[found.clone()]) && path_so_far(before).is_some();
        found.len() < SHORTEST_INSIDE_WORDS && is_in_word && !was_put_there()
    }
}
