//! Checks the stories and requests that a story calls on.

use yam_formats::plan::step::StoryCall;
use yam_formats::{Code, Diagnostic, Span, near};
use yam_syntax::{Declared, MarkKind, ParsedStep};

use super::blocks::excess_error;
use super::{Checker, unknown_story};
use crate::config::config;
use crate::graph::usage;
use crate::requests::{request_file, requests};
use crate::stories::{Named, Story, interface, named, parsed};

impl<'db> Checker<'db> {
    pub(super) fn check_calls(&mut self) {
        for step in &self.parsed.steps {
            if !self.has_room() {
                return;
            }
            if let Some((invoke, span)) = step.step.story_call().zip(step.marked(MarkKind::Story).next())
                && let Some(callee) = self.story_named(&invoke.story, span)
            {
                self.check_inputs(step, invoke, callee, span);
                self.check_output(step, callee);
                if invoke.until_it_passes && parsed(self.db, callee).meta.idempotent != Some(true) {
                    let message = format!("\"{}\" is not marked `idempotent`", invoke.story);
                    let error = Diagnostic::new(Code::NotIdempotent, span, message).label("so it may not run again");
                    self.found.push(callee.point(
                        self.db,
                        error,
                        callee.header(self.db),
                        "mark it here, if running it twice does no harm",
                    ));
                }
            }
            if let Some((name, span)) = step.step.request_name().zip(step.marked(MarkKind::Request).next()) {
                self.check_request(name, span);
                self.check_request_inputs(step, name);
            }
            for name in step.step.with_parts().skip(1).filter_map(|part| part.request_name()) {
                let known = self.found.len();
                self.check_request(name, step.span);
                self.found[known..].iter_mut().for_each(|error| error.fixes.clear());
            }
        }
        if let Some(name) = &self.parsed.compensation
            && let Some(callee) = self.story_named(&name.text, name.span)
            && let Some((input, _)) =
                interface(self.db, callee).signature.inputs.iter().find(|(_, p)| p.default.is_none())
        {
            let error = self.missing_input(callee, input, name.span).label("a compensating story is given no inputs");
            self.found
                .push(error.help("give the input a default, or read the failed story's captures as `{Story.name}`"));
        }
        if let Some(excess) = &usage(self.db, self.story).excess {
            let marks = || self.parsed.steps.iter().flat_map(|step| step.marked(MarkKind::Story));
            let span_of = |callee: &str| marks().find(|span| self.written(*span) == callee);
            let error =
                excess_error(excess, Code::Cycle, self.story.name(self.db), self.story.header(self.db), span_of);
            self.found.push(error);
        }
    }

    pub(super) fn story_named(&mut self, name: &str, span: Span) -> Option<Story<'db>> {
        let Some(Named::Story(story)) = named(self.db, name) else {
            self.found.push(unknown_story(self.db, name, span, false));
            return None;
        };
        Some(story)
    }

    /// Adds a label on the declaration nearest to `written`, or else on the header.
    fn pointing_into(
        &self,
        callee: Story<'db>,
        error: Diagnostic,
        declared: &[Declared],
        written: &str,
        what: &str,
    ) -> Diagnostic {
        let names = || declared.iter().map(|declared| declared.name.as_str());
        let error = error.suggesting(written, names(), &format!("its {what}s are"));
        match declared.iter().find(|declared| Some(declared.name.as_str()) == near::nearest(written, names())) {
            Some(near) => callee.point(self.db, error, near.span, &format!("the story declares this {what}")),
            None => callee.point(self.db, error, callee.header(self.db), "the story is here"),
        }
    }

    fn missing_input(&self, callee: Story<'db>, input: &str, span: Span) -> Diagnostic {
        let message = format!("\"{}\" needs the input `{input}`", callee.name(self.db));
        let declared = parsed(self.db, callee).inputs.iter().find(|declared| declared.name == input);
        let error = Diagnostic::new(Code::InputRequired, span, message);
        callee.point(self.db, error, declared.map(|d| d.span).unwrap_or_default(), "it has no default")
    }

    fn check_inputs(&mut self, step: &ParsedStep, invoke: &StoryCall, callee: Story<'db>, span: Span) {
        let inputs = &interface(self.db, callee).signature.inputs;
        let mut misspelt = Vec::new();
        for argument in step.marked(MarkKind::Argument) {
            let name = self.written(argument);
            if inputs.get(name).is_none() {
                misspelt.extend(near::nearest(name, inputs.keys()));
                let message = format!("\"{}\" has no input named `{name}`", invoke.story);
                let error = Diagnostic::new(Code::VarUndefined, argument, message).label("not declared");
                self.found.push(self.pointing_into(callee, error, &parsed(self.db, callee).inputs, name, "input"));
            }
        }
        let is_left_out = |name: &str| invoke.inputs.get(name).is_none() && !misspelt.contains(&name);
        for (name, _) in inputs.iter().filter(|(name, parameter)| parameter.default.is_none() && is_left_out(name)) {
            let (at, addition) = match step.marked(MarkKind::Argument).next() {
                Some(first) => (first.start, format!("{name}=\"\", ")),
                None => {
                    let after = &self.text[span.end as usize..step.span.end as usize];
                    let end = after.to_ascii_lowercase().find("story").map_or(0, |at| at + "story".len());
                    (span.end + end as u32, format!(" with {name}=\"\""))
                }
            };
            let error = self.missing_input(callee, name, span).label(format!("`{name}` is not given"));
            self.found.push(error.fix(format!("pass `{name}`"), Span { start: at, end: at }, addition).guessing());
        }
    }

    fn check_output(&mut self, step: &ParsedStep, callee: Story<'db>) {
        let Some(span) = step.marked(MarkKind::Output).next() else { return };
        let name = self.written(span);
        if interface(self.db, callee).signature.outputs.get(name).is_none() {
            let message = format!("\"{}\" has no output named `{name}`", callee.name(self.db));
            let error = Diagnostic::new(Code::VarUndefined, span, message).label("not declared under `outputs:`");
            self.found.push(self.pointing_into(callee, error, &parsed(self.db, callee).outputs, name, "output"));
        }
    }

    fn check_request_inputs(&mut self, step: &ParsedStep, name: &str) {
        let Some(file) = requests(self.db).value.get(name) else { return };
        let taken = request_file(self.db, *file).value.inputs();
        for span in step.marked(MarkKind::Argument) {
            let given = self.written(span);
            if !taken.contains(given) {
                let error =
                    Diagnostic::new(Code::VarUndefined, span, format!("the request \"{name}\" reads no `{given}`"));
                self.found.push(error.label("not used").suggesting(given, taken.iter().copied(), "it reads"));
            }
        }
    }

    fn check_request(&mut self, name: &str, span: Span) {
        let known = &requests(self.db).value;
        if !known.contains_key(name) {
            let file = format!("{}/{}.yaml", config(self.db).api.dir, yam_formats::plan::phrase::slug(name));
            let error = Diagnostic::new(Code::UnknownApi, span, format!("there is no request named \"{name}\""));
            let error = error.label("not found").suggesting(name, known.keys().map(String::as_str), "the requests are");
            self.found.push(if known.is_empty() {
                error.help(format!("declare it in {file}, with a `name`, a `method` and a `url`"))
            } else {
                error
            });
        }
    }
}
