//! Checks that every reference has a value by the time its step runs, and that every capture has a use.

use rustc_hash::{FxHashMap, FxHashSet};
use yam_formats::plan::step::Step;
use yam_formats::plan::value::ValueRef;
use yam_formats::{Code, Diagnostic, Span, near};
use yam_syntax::{BlockKind, Mark, MarkKind};

use super::{Checker, unknown_data};
use crate::config::data;
use crate::graph::usage;
use crate::requests::captures_read_by_requests;
use crate::stories::{interface, outline};

/// Where each name is first captured.
type Captures<'db> = FxHashMap<&'db str, Span>;

/// The last `length` bytes of a span.
fn tail(span: Span, length: usize) -> Span {
    Span { start: span.end - length as u32, ..span }
}

impl<'db> Checker<'db> {
    pub(super) fn check_values(&mut self) {
        let certain = self.collect_captures();
        let mut captures = certain.clone();
        for guess in self.parsed.guesses.iter().filter(|guess| guess.kind == MarkKind::Capture) {
            captures.entry(self.written(guess.span)).or_insert(guess.span);
        }
        let mut read: FxHashSet<&str> = FxHashSet::default();
        for step in &self.parsed.steps {
            for span in step.marked(MarkKind::Reference) {
                if step.item_read_by(self.text, span).is_none() {
                    read.extend(self.check_reference(span, step.span, &captures));
                }
            }
        }
        let in_customs: Vec<ValueRef> =
            self.parsed.customs().flat_map(|(_, custom)| &custom.body.steps).flat_map(Step::references).collect();
        read.extend(
            certain
                .keys()
                .filter(|own| in_customs.iter().any(|read| matches!(read, ValueRef::Var { name, .. } if name == *own))),
        );
        let is_reference = |guess: &&Mark| guess.kind == MarkKind::Reference;
        read.extend(self.parsed.guesses.iter().filter(is_reference).map(|guess| self.written(guess.span)));
        for output in &self.parsed.outputs {
            read.insert(&output.name);
            if !captures.contains_key(output.name.as_str()) && !self.custom_may_capture(&output.name, u32::MAX) {
                let message = format!("no step captures the output `{}`", output.name);
                let error = Diagnostic::new(Code::OutputUncaptured, output.span, message).label("declared here");
                let near = near::nearest(&output.name, in_order(&certain));
                read.extend(near);
                self.found.push(match near {
                    Some(near) => error.did_you_mean(near).guessing().beside(certain[near], "this is captured"),
                    None => error.help(format!("end a step with `as {}`", output.name)),
                });
            }
        }
        let is_whole = self.has_room();
        for name in in_order(&certain).into_iter().filter(|name| !read.contains(name)) {
            if is_whole && !self.is_read_elsewhere(name) {
                let warning = Diagnostic::new(Code::UnusedCapture, certain[name], format!("`{name}` is never read"));
                self.found.push(
                    warning
                        .label("captured here")
                        .help(format!("read it as `{{{name}}}`, or list it under `outputs:`")),
                );
            }
        }
    }

    fn collect_captures(&mut self) -> Captures<'db> {
        let mut captures = Captures::default();
        for span in self.parsed.steps.iter().flat_map(|step| step.marked(MarkKind::Capture)) {
            let name = self.written(span);
            let first = *captures.entry(name).or_insert(span);
            if first != span {
                let error = Diagnostic::new(Code::VarRedefined, span, format!("`{name}` is captured twice"));
                let error = error.label("captured again here").beside(first, "first captured here");
                self.found.push(error.fix(format!("call it `{name}2`"), span, format!("{name}2")).guessing());
            }
        }
        captures
    }

    fn custom_may_capture(&self, name: &str, before: u32) -> bool {
        self.parsed.customs().any(|(span, custom)| span.start < before && custom.may_capture(name))
    }

    fn is_read_elsewhere(&self, name: &str) -> bool {
        let by_requests = captures_read_by_requests(self.db);
        usage(self.db, self.story).read_elsewhere.contains(name)
            || [None, Some(self.story.name(self.db).to_owned())]
                .into_iter()
                .any(|story| by_requests.contains(&(story, name.to_owned())))
    }

    /// Gives the capture of this story that the reference reads, or was probably meant to.
    fn check_reference(&mut self, span: Span, step: Span, captures: &Captures<'db>) -> Option<&'db str> {
        if !self.has_room() {
            return None;
        }
        match ValueRef::reference(self.written(span))? {
            ValueRef::Data { path, .. } => {
                self.found.extend(unknown_data(self.db, &data(self.db).value, &path, tail(span, path.len())));
                None
            }
            ValueRef::Input { name } => {
                self.check_input(&name, tail(span, name.len()));
                None
            }
            ValueRef::Var { name, story: Some(story) } if story != self.story.name(self.db) => {
                self.check_foreign(&story, &name, span);
                None
            }
            ValueRef::Var { name, .. } => self.check_own(tail(span, name.len()), step, captures),
            ValueRef::Literal { .. } | ValueRef::Template { .. } => None,
        }
    }

    fn check_input(&mut self, name: &str, span: Span) {
        let inputs = &self.parsed.inputs;
        if inputs.iter().any(|input| input.name == name) {
            return;
        }
        let message = format!("\"{}\" has no input named `{name}`", self.story.name(self.db));
        let error = Diagnostic::new(Code::VarUndefined, span, message).label("not declared");
        let names = || inputs.iter().map(|input| input.name.as_str());
        let near = near::nearest(name, names());
        self.found.push(match inputs.iter().find(|input| Some(input.name.as_str()) == near) {
            Some(input) => {
                error.did_you_mean_among(name, &input.name, names()).beside(input.span, "the story declares this input")
            }
            None => error.help(format!("declare it below the header: `inputs: {name}: string`")),
        });
    }

    fn check_own(&mut self, span: Span, step: Span, captures: &Captures<'db>) -> Option<&'db str> {
        let name = self.written(span);
        let inputs = || self.parsed.inputs.iter().map(|input| (input.name.as_str(), input.span));
        let captured = captures.get(name);
        if captured.is_some_and(|captured| captured.start < step.start) || inputs().any(|(input, _)| input == name) {
            return Some(name);
        }
        if self.custom_may_capture(name, step.start) {
            return None;
        }
        if let Some(later) = captured {
            let error = Diagnostic::new(Code::VarUndefined, span, format!("`{name}` is read before it is captured"));
            self.found.push(error.label("it has no value yet").beside(*later, "captured here"));
            return Some(name);
        }
        let error = Diagnostic::new(Code::VarUndefined, span, format!("`{name}` is neither a capture nor an input"));
        let known = in_order(captures).into_iter().map(|name| (name, captures[name])).chain(inputs());
        let names = || known.clone().map(|(name, _)| name);
        let near = near::nearest(name, names());
        self.found.push(match known.clone().find(|(name, _)| Some(*name) == near) {
            Some((near, place)) => error.did_you_mean_among(name, near, names()).beside(place, "the story has this"),
            None if data(self.db).value.get(name).is_some() => error.did_you_mean(&format!("data.{name}")),
            None => error
                .label("not found")
                .help(format!("capture it with `… as {name}` first; for a plain brace, write `\\{{`")),
        });
        near
    }

    fn check_foreign(&mut self, story: &str, name: &str, span: Span) {
        let story_span = Span { end: span.start + story.len() as u32, ..span };
        let (first, _) = story.split_once('.').unwrap_or((story, ""));
        if let Some(prefix) = near::nearest(first, ["input", "data"])
            && crate::stories::named(self.db, story).is_none()
        {
            let span = Span { end: span.start + first.len() as u32, ..span };
            let error = Diagnostic::new(Code::UnknownStory, span, format!("there is no story named \"{first}\""));
            return self.found.push(error.did_you_mean(prefix));
        }
        let Some(owner) = self.story_named(story, story_span) else { return };
        let captures = &interface(self.db, owner).captures;
        if !captures.iter().any(|capture| capture == name) && !interface(self.db, owner).is_open {
            let error = Diagnostic::new(
                Code::VarUndefined,
                tail(span, name.len()),
                format!("\"{story}\" captures no `{name}`"),
            );
            let error =
                error.label("not captured").suggesting(name, captures.iter().map(String::as_str), "it captures");
            return self.found.push(owner.point(self.db, error, owner.header(self.db), "the story is here"));
        }
        if let Some((_, flow)) = usage(self.db, self.story).reads_too_early.iter().find(|(early, _)| early == story) {
            let message = format!("`{name}` is read before \"{story}\" has run");
            let error = Diagnostic::new(Code::VarUndefined, span, message).label("it has no value yet");
            let error = error.help(format!("in {}, run \"{story}\" first", flow.path(self.db)));
            let order = outline(self.db, *flow)
                .blocks
                .iter()
                .find(|block| matches!(block.kind, BlockKind::Test | BlockKind::Run));
            self.found.push(match order {
                Some(block) => error.elsewhere(flow.path(self.db), block.name.span, "this sets the order"),
                None => owner.point(self.db, error, owner.header(self.db), "it is captured in this story"),
            });
        }
    }
}

fn in_order<'db>(captures: &Captures<'db>) -> Vec<&'db str> {
    let mut names: Vec<&str> = captures.keys().copied().collect();
    names.sort_by_key(|name| captures[name]);
    names
}
