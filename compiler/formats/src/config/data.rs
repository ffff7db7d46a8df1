//! `data.yaml`, with the environment laid over it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::plan::value;
use crate::plan::value::ValueRef;
use crate::yaml::{Node, Shape};
use crate::{Code, Diagnostic, Span, yaml};

pub type Environment = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    values: Map<String, Value>,
    secrets: Vec<String>,
    /// Path to the variable that it waits for.
    unset: BTreeMap<String, String>,
    /// Where the key is written, for each path that a reference can name.
    pub keys: BTreeMap<String, Span>,
    /// The file could not be read, so nothing can be said about a path.
    pub broken: bool,
}

impl Data {
    pub fn read(text: &str, environment: &Environment) -> (Self, Vec<Diagnostic>) {
        let mut reader = DataReader { data: Self::default(), environment, diagnostics: Vec::new() };
        match yaml::parse(text, Code::Data) {
            Ok(root) => reader.read_root(&root),
            Err(error) => reader.refuse(*error),
        }
        (reader.data, reader.diagnostics)
    }

    pub fn get(&self, path: &str) -> Option<&Value> {
        let mut segments = path.split('.');
        let top = self.values.get(segments.next()?)?;
        segments
            .try_fold(top, |value, segment| value.get(segment).or_else(|| value.get(segment.parse::<usize>().ok()?)))
    }

    pub fn is_secret(&self, path: &str) -> bool {
        self.secrets.iter().any(|secret| is_within(path, secret))
    }

    pub fn secret_values(&self) -> impl Iterator<Item = &Value> {
        self.secrets.iter().filter_map(|path| self.get(path))
    }

    /// The variable that the path, or something beneath it, needs and that is not set.
    pub fn unset_variable(&self, path: &str) -> Option<&str> {
        self.unset.iter().find(|(unset, _)| is_within(unset, path)).map(|(_, variable)| variable.as_str())
    }

    fn apply_override(&mut self, name: &str, text: &str) {
        let mut path = Vec::new();
        let mut root = Value::Object(std::mem::take(&mut self.values));
        let mut place = &mut root;
        for segment in name.replace("__", ".").split('.') {
            if !place.is_object() {
                *place = Map::new().into();
            }
            let existing = place.as_object().and_then(|map| map.keys().find(|key| key.eq_ignore_ascii_case(segment)));
            let key = existing.cloned().unwrap_or_else(|| segment.to_lowercase());
            place = &mut place[&key];
            path.push(key);
        }
        *place = text.into();
        self.unset.retain(|unset, _| !is_within(unset, &path.join(".")));
        if let Value::Object(values) = root {
            self.values = values;
        }
    }
}

fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

struct DataReader<'a> {
    data: Data,
    environment: &'a Environment,
    diagnostics: Vec<Diagnostic>,
}

impl DataReader<'_> {
    fn refuse(&mut self, error: Diagnostic) {
        self.data.broken = true;
        self.diagnostics.push(error);
    }

    fn read_root(&mut self, root: &Node) {
        if !root.is_null() && !matches!(root.shape, Shape::Map(_)) {
            let error = Diagnostic::new(Code::Data, root.first_line(), "the data file must be a mapping");
            return self.refuse(error.label("write `name: value` lines"));
        }
        for (key, node) in root.entries().iter().filter(|(key, _)| key.text() != "secrets") {
            let value = self.read_entry(key.text().to_owned(), key, node);
            self.data.values.insert(key.text().to_owned(), value);
        }
        for (name, text) in self.environment {
            if let Some(name) = name.strip_prefix("YAM_DATA_").filter(|name| !name.is_empty()) {
                self.data.apply_override(name, text);
            }
        }
        for (path, variable) in &self.data.unset {
            let message = format!("`{path}` comes from the environment variable {variable}, which is not set");
            let warning = Diagnostic::new(Code::SecretUnset, self.data.keys.get(path).copied(), message);
            self.diagnostics.push(warning.label(format!("set {variable} before running a story that reads this")));
        }
        if let Some(secrets) = root.at("secrets").filter(|secrets| !secrets.is_null()) {
            self.read_secrets(secrets);
        }
    }

    fn read_entry(&mut self, path: String, key: &Node, node: &Node) -> Value {
        // With a space or a colon left out, a value becomes part of its key, which messages must then not name.
        if ValueRef::reference(&format!("data.{path}")).is_some() {
            self.data.keys.insert(path.clone(), key.span);
        }
        if let Shape::Map(entries) = &node.shape {
            let read = |(key, node): &(Node, Node)| {
                (key.text().to_owned(), self.read_entry(format!("{path}.{}", key.text()), key, node))
            };
            return Value::Object(entries.iter().map(read).collect());
        }
        let variable = node.text().strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        match variable.filter(|name| value::is_name(name)).map(|name| (name, self.environment.get(name))) {
            Some((_, Some(text))) => text.as_str().into(),
            Some((name, None)) => {
                self.data.unset.insert(path, name.to_owned());
                Value::Null
            }
            None => node.as_written(),
        }
    }

    fn read_secrets(&mut self, secrets: &Node) {
        let is_path = |item: &Node| !item.text().is_empty();
        let Some(paths) = secrets.items().filter(|items| items.iter().all(is_path)) else {
            let error = Diagnostic::new(Code::Data, secrets.first_line(), "`secrets` must be a list of paths");
            return self.diagnostics.push(error.label("as in `secrets: [user.password]`"));
        };
        for path in paths {
            if self.data.get(path.text()).is_none() {
                let message = format!("`secrets` names `{}`, which is not in the data", path.text());
                let known = self.data.keys.keys().map(String::as_str);
                let error = Diagnostic::new(Code::Data, path.span, message).label("no such path");
                self.diagnostics.push(error.suggesting(path.text(), known, "the paths are"));
            }
            self.data.secrets.push(path.text().to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_reach_a_field_as_written() {
        let (data, _) = Data::read("a: no\nb: 010\nc: 1.10\nd: 7\ne: True\nf: 1e3", &Environment::new());
        let texts = ["a", "b", "c", "d", "e", "f"].map(|path| value::text_of(data.get(path).unwrap()));
        assert_eq!(texts, ["no", "010", "1.10", "7", "True", "1e3"]);
    }

    #[test]
    fn the_environment_fills_and_overrides() {
        let environment = [("PIN", "77"), ("YAM_DATA_CLERK__LOGINNAME", "ro"), ("YAM_DATA_NEW__KEY", "v")];
        let environment = environment.map(|(name, text)| (name.to_owned(), text.to_owned())).into();
        let text = "clerk: {loginName: mina, pin: '${PIN}', key: '${UNSET}'}\nsecrets: [clerk]";
        let (data, diagnostics) = Data::read(text, &environment);
        let texts = ["clerk.pin", "clerk.loginName", "new.key"].map(|path| value::text_of(data.get(path).unwrap()));
        assert_eq!(texts, ["77", "ro", "v"]);
        assert!(data.is_secret("clerk.pin") && !data.is_secret("clerks"));
        assert_eq!(data.unset_variable("clerk"), Some("UNSET"));
        assert_eq!(diagnostics.iter().map(|d| d.code).collect::<Vec<_>>(), [Code::SecretUnset]);
    }
}
