//! Checks that a `For each` goes over a list, and that its item has a name of its own.

use yam_formats::plan::Type;
use yam_formats::plan::step::{Repetition, Step};
use yam_formats::plan::value::ValueRef;
use yam_formats::{Code, Diagnostic};
use yam_syntax::{MarkKind, ParsedStep};

use super::Checker;
use crate::config::data;

impl Checker<'_> {
    pub(super) fn check_loops(&mut self) {
        for step in &self.parsed.steps {
            if let Some(Repetition::ForEach { item, list }) = step.step.repetition() {
                self.found.extend([self.taken_name(step, item), self.no_list(step, list)].into_iter().flatten());
            }
        }
    }

    fn taken_name(&self, step: &ParsedStep, item: &str) -> Option<Diagnostic> {
        let captures = self.parsed.steps.iter().flat_map(|step| step.marked(MarkKind::Capture));
        let inputs = self.parsed.inputs.iter().map(|input| input.span);
        let taken = captures.chain(inputs).find(|span| self.written(*span) == item)?;
        let error =
            Diagnostic::new(Code::VarRedefined, step.marked(MarkKind::Item).next()?, format!("`{item}` is taken"));
        Some(error.label("give the item another name").beside(taken, "the story has this"))
    }

    fn no_list(&self, step: &ParsedStep, list: &ValueRef) -> Option<Diagnostic> {
        let input = |name: &str| {
            let kind = self.parsed.inputs.iter().find(|input| input.name == name)?.parameter.kind;
            (kind != Type::Json).then(|| format!("this input is a `{kind}`; declare it as `json`"))
        };
        let why = match list {
            ValueRef::Input { name } => input(name)?,
            ValueRef::Var { name, story: None } => match self.step_that_captures(name) {
                Some(capturing) if capturing.may_capture_a_list() => return None,
                Some(capturing) => format!("`{}` captures a single value", capturing.text),
                None => input(name)?,
            },
            ValueRef::Data { path, .. } => match data(self.db).value.get(path)?.as_array() {
                Some(items) if items.is_empty() => "this list in the data is empty".to_owned(),
                Some(_) => return None,
                None => "the data has something else there".to_owned(),
            },
            _ => return None,
        };
        let item = step.marked(MarkKind::Item).next()?;
        let span = step.marked(MarkKind::Reference).find(|span| span.start > item.end)?;
        Some(Diagnostic::new(Code::NotAList, span, format!("{list} is no list to go through")).label(why))
    }

    fn step_that_captures(&self, name: &str) -> Option<&Step> {
        self.parsed.steps.iter().flat_map(|step| step.step.with_parts()).find(|step| step.capture() == Some(name))
    }
}
