//! The values that will differ in another run: inputs, and what has been read. Later phrases and checks refer to them,
//! and do not repeat what they happened to be.

use serde_json::{Value, json};
use yam_driver::Tree;
use yam_executor::Secrets;
use yam_formats::plan::step::{Action, Slot, Step};
use yam_formats::plan::value::{ValueRef, escaped};
use yam_matching::find_whole;

use super::Live;
use super::task::Task;
use crate::answer::{Answer, Refusal};

/// A shorter value is in another text by chance, unless it is all of that text.
const SHORTEST_IN_A_TEXT: usize = 3;
const LONGEST_READING: usize = 80;

#[derive(Default)]
pub(super) struct Variables {
    /// Each input with its value, and each capture that is a code or a number, such as `CL-1001`.
    known: Vec<(ValueRef, String)>,
    /// The other texts that have been read. Another element may say the same by chance, so they are only avoided.
    readings: Vec<String>,
}

/// The parts of a phrase, each with whether it stands in quotes.
fn parts_of(phrase: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut is_escaped = false;
    let is_a_quote = move |sign: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = sign == '\\' && !was_escaped;
        sign == '"' && !was_escaped
    };
    phrase.split(is_a_quote).zip([false, true].into_iter().cycle())
}

impl Variables {
    pub(super) fn readings(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().map(String::as_str)
    }

    pub(super) fn hear(&mut self, step: &Step, value: &Value) {
        let Some(name) = step.capture() else { return };
        let reference = ValueRef::Var { name: name.to_owned(), story: None };
        self.known.retain(|(other, _)| *other != reference);
        let Some(text) = value.as_str().filter(|text| (SHORTEST_IN_A_TEXT..=LONGEST_READING).contains(&text.len()))
        else {
            return;
        };
        if text.contains(char::is_numeric) || step.action() == Action::Compute {
            self.known.push((reference, text.to_owned()));
        } else {
            self.readings.push(text.to_owned());
        }
    }

    pub(super) fn forget_secrets(&mut self, secrets: &Secrets) {
        self.known.retain(|(_, value)| secrets.text(value) == *value);
    }

    /// The text with references in the place of the values that `counts` accepts.
    fn parts_with_references(&self, text: &str, counts: fn(&ValueRef) -> bool) -> Vec<ValueRef> {
        let place = |value: &str| {
            if value.len() < SHORTEST_IN_A_TEXT { (text == value).then_some(0) } else { find_whole(text, value) }
        };
        let found = self
            .known
            .iter()
            .filter(|(reference, _)| counts(reference))
            .filter_map(|known| Some((place(&known.1)?, known)));
        match found.max_by_key(|(_, (_, value))| value.len()) {
            Some((at, (reference, value))) => {
                let before = self.parts_with_references(&text[..at], counts);
                [before, vec![reference.clone()], self.parts_with_references(&text[at + value.len()..], counts)]
                    .concat()
            }
            None if text.is_empty() => Vec::new(),
            None => vec![ValueRef::literal(text)],
        }
    }

    /// A reference can stand only between a phrase's quotes, so a value must not be among its other words.
    pub(super) fn fit_into(&self, phrase: &str) -> bool {
        let mut bare = parts_of(phrase).filter(|(_, is_quoted)| !is_quoted);
        !bare.any(|(words, _)| self.known.iter().any(|(_, value)| find_whole(words, value).is_some()))
    }

    pub(super) fn put_into_phrase(&self, phrase: &str) -> String {
        let written = |(part, is_quoted): (&str, bool)| match ValueRef::quoted(part).as_literal() {
            Some(text) if is_quoted => {
                let parts = self.parts_with_references(text, |_| true);
                parts.iter().map(|part| part.as_literal().map_or_else(|| part.to_string(), escaped)).collect()
            }
            _ => part.to_owned(),
        };
        parts_of(phrase).map(written).collect::<Vec<String>>().join("\"")
    }

    /// Puts inputs into what a check expects, and in the place of a text that is typed again.
    pub(super) fn put_into(&self, step: &mut Step) {
        let is_a_check = step.asserts();
        let is_typed = step.typing().is_some();
        step.visit(|slot| {
            let Slot::Value(value) = slot else { return };
            let Some(text) = value.as_literal() else { return };
            let is_long = text.len() >= SHORTEST_IN_A_TEXT;
            match &self.parts_with_references(text, |reference| matches!(reference, ValueRef::Input { .. }))[..] {
                [only] if is_a_check || is_typed && is_long => *value = only.clone(),
                parts @ [_, _, ..] if is_a_check => *value = ValueRef::Template { parts: parts.to_vec() },
                _ => {}
            }
        });
    }
}

impl Live {
    fn set_input(&mut self, name: &str, value: &str) -> Answer<ValueRef> {
        if self.session.inputs().get(name).is_some_and(|other| other != value) {
            return Err(Refusal::invalid(format!(
                "the input `{name}` has another value already; give this one its own name"
            )));
        }
        let reference = ValueRef::Input { name: name.to_owned() };
        if self.session.inputs().insert(name.to_owned(), value.into()).is_none() {
            self.variables.known.push((reference.clone(), value.to_owned()));
            self.variables.forget_secrets(self.session.secrets());
        }
        Ok(reference)
    }

    /// Makes the task's first value its input. A task with none may still have a label for that.
    pub(super) fn mark_value_as_input(&mut self, task: &mut Task) -> Answer<()> {
        if let Some(files) = task.args.files.as_ref().filter(|files| files.len() > 1) {
            self.session.inputs().insert("files".to_owned(), json!(files));
        }
        let Some(name) = &task.input else { return Ok(()) };
        let mut outcome = None;
        for step in &mut task.steps {
            step.visit(|slot| {
                if let (Slot::Value(value), None) = (slot, &outcome)
                    && let Some(text) = value.as_literal()
                {
                    outcome = Some(self.set_input(name, text).map(|reference| *value = reference));
                }
            });
        }
        match outcome {
            None if task.refs.is_empty() => Err(Refusal::invalid("this action has no value to make an input of")),
            other => other.unwrap_or(Ok(())),
        }
    }

    /// Makes the label of the task's element its input, unless a value has become that.
    pub(super) fn mark_label_as_input(&mut self, task: &Task, tree: &Tree, index: usize) -> Answer<()> {
        let Some(name) = &task.input else { return Ok(()) };
        let is_marked = task
            .steps
            .iter()
            .flat_map(Step::references)
            .any(|it| matches!(&it, ValueRef::Input { name: own } if own == name));
        match tree[index].label() {
            _ if is_marked => Ok(()),
            "" => Err(Refusal::invalid("this action has no value, and its element no label, to make an input of")),
            label => self.set_input(name, label).map(drop),
        }
    }
}
