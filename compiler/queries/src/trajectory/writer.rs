//! Writes the lines of one job as a story's steps and comments.

use yam_formats::config::AdapterName;
use yam_formats::plan::step::{Action, Check, CheckKind, DialogReply, Expectation, PageAction, Step, StepKind};
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::trajectory::{Answered, CallKind, Line, Named, Opening, WITHHELD};
use yam_formats::{collapsed, counted};
use yam_syntax::{parse_sentence, print};

use super::echoes::Echoes;
use super::values::Captures;
use super::{Doubt, Draft, from_calls};

#[derive(Default)]
pub(super) struct Writer {
    pub draft: Draft,
    pub rows: Vec<Row>,
    pub opening: Option<Opening>,
    pub captures: Captures,
    /// The row that sends the latest request.
    pub last_request: Option<usize>,
    /// The phrases of the frames that the steps so far have entered.
    frames: Vec<String>,
    heading: String,
    echoes: Echoes,
    asserts: bool,
}

#[expect(clippy::large_enum_variant, reason = "most rows are steps")]
pub(super) enum Row {
    Comment(String),
    /// With the agent's own wording, if its intent was this very sentence.
    Step(Step, Option<String>),
}

/// Why a call has no step, with the sentence that it would have been, if there is one.
pub(super) struct Unusable {
    sentence: Option<String>,
    why: String,
}

impl From<String> for Unusable {
    fn from(why: String) -> Self {
        Self { sentence: None, why }
    }
}

fn answer(dialog: &Answered) -> Step {
    let text = if dialog.accepted { dialog.text.clone().map(ValueRef::literal) } else { None };
    Step::new(StepKind::Dialog(DialogReply { accepts: dialog.accepted, text, must_say: None }))
}

/// A dialog step answers the last dialog of the step before it. The answers to that step's other dialogs must be
/// waiting beforehand.
fn with_answers(mut steps: Vec<Step>, dialogs: &[Answered]) -> Vec<Step> {
    let mut answers: Vec<Step> = dialogs.iter().filter(|dialog| !dialog.late).map(answer).collect();
    steps.extend(answers.pop());
    answers.extend(steps);
    answers
}

impl Writer {
    pub(super) fn note(&mut self, note: String) {
        self.rows.push(Row::Comment(format!("review: {note}")));
        self.draft.notes.push(note);
    }

    fn push(&mut self, step: Step) {
        self.rows.push(Row::Step(step, None));
    }

    pub(super) fn take(&mut self, line: Line) {
        if let Some(opening) = &line.opened {
            self.open(opening.clone());
        } else if self.opening.is_none() && line.call != CallKind::Snapshot {
            let url = if line.args["action"] == "navigate" { None } else { line.url.clone() };
            self.open(Opening { adapter: AdapterName::Chromium, url, base_url: None, command: Vec::new() });
        }
        self.answer_late_dialogs(&line);
        if let Some(count) = line.unrecorded {
            self.note(format!(
                "{} without an intent fell here, which this draft lacks",
                counted(count as usize, "action")
            ));
        }
        if line.call == CallKind::Snapshot || line.dropped {
            return;
        }
        self.draft.calls += 1;
        let intent = line.intent.as_deref().map_or("(no intent recorded)".to_owned(), collapsed);
        if line.intent.is_some() {
            self.draft.first_intent.get_or_insert(intent.clone());
        }
        match self.usable_steps(&line) {
            Ok(steps) => self.write_steps(steps, intent, line),
            Err(Unusable { sentence, why }) => {
                self.head(&intent);
                let sentence = collapsed(sentence.as_deref().unwrap_or("(no sentence)"));
                self.rows.extend([format!("review: {sentence}"), format!("  {}", collapsed(&why))].map(Row::Comment));
                self.draft.review.push(Doubt { intent, why });
            }
        }
    }

    fn open(&mut self, opening: Opening) {
        self.opening = Some(opening.clone());
        match (opening.adapter, opening.url) {
            (AdapterName::Process, _) => {
                let command = collapsed(&opening.command.join(" "));
                self.note(format!("this needs `adapter: process`, with `app.launch` starting {command}"));
            }
            (AdapterName::Http, _) | (_, None) => {}
            (_, Some(url)) => {
                let mut step = Step::new(StepKind::Page(PageAction::Navigate(ValueRef::literal(url))));
                self.shorten_addresses(&mut step);
                self.push(step);
            }
        }
    }

    /// A flow must wait for such a dialog, or the next action's would get its answer.
    fn answer_late_dialogs(&mut self, line: &Line) {
        for dialog in line.dialogs.iter().filter(|dialog| dialog.late) {
            self.push(answer(dialog));
            let check = Check { kind: CheckKind::Dialog { is_present: true }, is_negated: false };
            self.push(Step::new(StepKind::Expect(Expectation { check, within: None }.into())));
        }
    }

    fn head(&mut self, intent: &str) {
        if self.heading != intent {
            self.heading = intent.to_owned();
            self.rows.push(Row::Comment(intent.to_owned()));
        }
    }

    fn usable_steps(&mut self, line: &Line) -> Result<Vec<Step>, Unusable> {
        if let Some(error) = &line.error {
            let first = performed_steps(line).ok().and_then(|steps| print(steps.first()?));
            return Err(Unusable { sentence: first, why: format!("the call failed: {error}") });
        }
        if self.is_about_a_request(line) {
            return Ok(self.steps_about_a_request(line)?);
        }
        if line.args["subject"] == "dialog" && !line.args["predicate"]["value"].is_null() {
            return Ok(self.check_last_dialog(line).map(|()| Vec::new())?);
        }
        let mut steps = with_answers(performed_steps(line)?, &line.dialogs);
        for step in &mut steps {
            self.shorten_addresses(step);
            self.declare_inputs(step, line);
            let sentence = print(step).ok_or("no sentence says this".to_owned())?;
            let why = match parse_sentence(&sentence) {
                Err(error) => error.message,
                Ok(_) if sentence.contains(WITHHELD) => "it holds a secret; put a secret input in its place".to_owned(),
                Ok(_) if sentence.contains(char::is_control) => "it holds a character that a flow cannot".to_owned(),
                Ok(_) => continue,
            };
            return Err(Unusable { sentence: Some(sentence), why });
        }
        steps.iter_mut().for_each(|step| self.captures.keep_apart(step));
        Ok(steps)
    }

    fn write_steps(&mut self, steps: Vec<Step>, intent: String, line: Line) {
        self.asserts |= line.call == CallKind::Check;
        if steps.is_empty() {
            return;
        }
        let own_sentence = parse_sentence(&intent).ok().filter(|own| steps.contains(own));
        if own_sentence.is_none() {
            self.head(&intent);
        }
        if line.steps.is_some() && steps.iter().any(Step::needs_a_page) {
            self.go_to_frames(&line.frames);
        }
        for doubt in line.targets.iter().filter_map(|named| named.doubt.clone()) {
            self.note(doubt);
        }
        for step in steps {
            self.asserts |= step.asserts();
            if let Some(doubt) = self.echoes.doubt_about(&step) {
                self.note(doubt);
            }
            if let StepKind::Read { capture, .. } = &step.kind {
                self.echoes.hear(capture, line.result.as_ref().map(|result| &result["value"]));
                self.draft.outputs.push(capture.clone());
            }
            if step.action().loads_a_page() || step.action() == Action::SwitchWindow {
                self.frames.clear();
            }
            let wording = (own_sentence.as_ref() == Some(&step)).then(|| intent.clone());
            self.rows.push(Row::Step(step, wording));
        }
        self.draft.elements.extend(line.frames.into_iter().chain(line.targets));
    }

    fn go_to_frames(&mut self, wanted: &[Named]) {
        let wanted: Vec<String> = wanted.iter().map(|frame| frame.phrase.clone()).collect();
        if !wanted.starts_with(&self.frames) {
            self.frames.clear();
            self.push(Step::new(StepKind::Page(PageAction::LeaveFrames)));
        }
        for phrase in &wanted[self.frames.len()..] {
            self.push(Step::entering_frame(phrase));
        }
        self.frames = wanted;
    }

    /// A dialog's words are checked by the step that answers it.
    fn check_last_dialog(&mut self, line: &Line) -> Result<(), String> {
        let said = line.result.as_ref().map(|result| collapsed(&text_of(&result["actual"])));
        let last_answer = self.rows.iter_mut().rev().find_map(|row| match row {
            Row::Step(Step { kind: StepKind::Dialog(reply), .. }, wording) => Some((reply, wording)),
            _ => None,
        });
        match last_answer {
            Some((reply, wording)) if reply.text.is_none() && line.args["predicate"]["negate"] != true => {
                reply.must_say = said.map(ValueRef::literal);
                *wording = None;
                Ok(())
            }
            _ => Err("only `Accept the dialog` and `Dismiss the dialog` can check what it said".to_owned()),
        }
    }

    pub(super) fn finish(mut self) -> Draft {
        if !self.asserts && self.draft.calls > 0 {
            let advice =
                "this draft asserts nothing, so it passes whenever its steps can be done; add a `should` sentence";
            self.note(advice.to_owned());
        }
        let line = |row: Row| match row {
            Row::Comment(comment) => format!("// {comment}"),
            Row::Step(step, wording) => wording
                .or_else(|| print(&step))
                .unwrap_or(format!("// review: no sentence says this `{}`", step.action())),
        };
        Draft { lines: self.rows.into_iter().map(line).collect(), ..self.draft }
    }
}

fn performed_steps(line: &Line) -> Result<Vec<Step>, String> {
    match (&line.unwritten, &line.steps) {
        (Some(why), _) => Err(why.clone()),
        (_, Some(sentences)) => {
            sentences.iter().map(|text| parse_sentence(text).map_err(|error| error.message)).collect()
        }
        (_, None) => from_calls::steps_of(line),
    }
}
