//! The values of a draft's steps: its inputs, its captures and its addresses.

use std::collections::{BTreeMap, BTreeSet};

use yam_formats::numbered;
use yam_formats::plan::phrase::camel_case;
use yam_formats::plan::step::{CheckKind, PageAction, PagePart, Slot, Step, StepKind, Target};
use yam_formats::plan::value::ValueRef;
use yam_formats::trajectory::{Line, WITHHELD, from_the_root};

use super::DraftInput;
use super::writer::Writer;

/// A session lets a later capture take an earlier one's name. In a flow, each needs its own.
#[derive(Default)]
pub(super) struct Captures {
    taken: BTreeSet<String>,
    /// The flow's name for the latest capture of each of the session's names.
    latest: BTreeMap<String, String>,
}

impl Captures {
    pub(super) fn unused(&mut self, wanted: &str) -> String {
        numbered(wanted, "").find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    pub(super) fn keep_apart(&mut self, step: &mut Step) {
        step.visit(|slot| match slot {
            Slot::Value(value) => value.parts_mut().iter_mut().for_each(|part| self.follow(part)),
            Slot::Target(target) => {
                for (span, mut reference) in
                    ValueRef::references_in(&target.phrase.clone()).collect::<Vec<_>>().into_iter().rev()
                {
                    self.follow(&mut reference);
                    target.phrase.replace_range(span.range(), &reference.to_string());
                }
                target.id = Target::new(&target.phrase).id;
            }
        });
        if let Some(capture) = step.capture_mut() {
            let own = self.unused(capture);
            self.latest.insert(std::mem::replace(capture, own.clone()), own);
        }
    }

    fn follow(&self, reference: &mut ValueRef) {
        if let ValueRef::Var { name, story: None } = reference
            && let Some(latest) = self.latest.get(name)
        {
            name.clone_from(latest);
        }
    }
}

impl Writer {
    /// Writes the addresses of the project's own application from its root.
    pub(super) fn shorten_addresses(&self, step: &mut Step) {
        let is_about_the_url =
            step.check().is_some_and(|check| matches!(check.kind, CheckKind::Page { part: PagePart::Url, .. }));
        if !is_about_the_url && !matches!(step.kind, StepKind::Page(PageAction::Navigate(_))) {
            return;
        }
        let base_url = self.opening.as_ref().and_then(|opening| opening.base_url.as_deref());
        step.visit(|slot| {
            if let Slot::Value(value) = slot
                && let Some(ValueRef::Literal { value: start }) = value.parts_mut().first_mut()
            {
                *start = from_the_root(start, base_url);
            }
        });
    }

    /// Declares the inputs that the step reads, and puts a secret input in the place of each value that was withheld.
    pub(super) fn declare_inputs(&mut self, step: &mut Step, line: &Line) {
        for reference in step.references() {
            if let ValueRef::Input { name } = reference
                && let Some(value) = line.inputs.get(&name)
            {
                let is_secret = value.to_string().contains(WITHHELD);
                let input = if is_secret { DraftInput::Secret(line.secret) } else { DraftInput::Plain(value.clone()) };
                self.draft.inputs.entry(name).or_insert(input);
            }
        }
        let named_after = step.target().map_or(String::new(), |target| target.phrase.clone());
        let is_typed =
            step.typing().is_some() || matches!(step.kind, StepKind::Page(PageAction::Type(_)) | StepKind::Dialog(_));
        step.visit(|slot| {
            if let Slot::Value(value) = slot
                && is_typed
                && value.as_literal() == Some(WITHHELD)
            {
                *value = self.secret_input(&named_after, line.secret);
            }
        });
    }

    /// Two different secrets never share an input, even when their fields share a name.
    pub(super) fn secret_input(&mut self, named_after: &str, secret: Option<usize>) -> ValueRef {
        let own = DraftInput::Secret(secret);
        let is_its_own = |name: &String| *self.draft.inputs.entry(name.clone()).or_insert(own.clone()) == own;
        ValueRef::Input { name: numbered(&camel_case(named_after, "secret"), "").find(is_its_own).unwrap_or_default() }
    }
}
