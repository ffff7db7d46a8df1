//! Warnings about stories that compile but may not do what their writer hopes.

use yam_formats::plan::phrase;
use yam_formats::plan::step::{Action, Step, StepKind};
use yam_formats::{Code, Diagnostic};
use yam_syntax::{MarkKind, ParsedStep};

use super::Checker;
use crate::config::config;
use crate::db::Db;
use crate::dictionary::dictionary;
use crate::stories::Story;

const LONG_SLEEP_SECONDS: f64 = 5.0;

#[salsa::tracked(returns(deref))]
pub(super) fn lint_story<'db>(db: &'db dyn Db, story: Story<'db>) -> Vec<Diagnostic> {
    let mut checker = Checker::new(db, story);
    for step in &checker.parsed.steps {
        let lints = [long_sleep(step), history_button(step), custom(step), checker.literal_password(step)];
        checker.found.extend(lints.into_iter().flatten().chain(checker.never_seen(step)));
    }
    checker.found.extend(checker.side_effect_tool());
    // A broken line may be the very step that these would miss.
    if checker.parsed.diagnostics.is_empty() {
        checker.found.extend(dialogs(&checker.parsed.steps));
    }
    checker.found.sort_by_key(|lint| lint.span);
    checker.found
}

fn long_sleep(step: &ParsedStep) -> Option<Diagnostic> {
    let StepKind::Sleep { seconds } = &step.step.kind else { return None };
    let seconds = seconds.as_f64().filter(|seconds| *seconds > LONG_SLEEP_SECONDS)?;
    let warning = Diagnostic::new(Code::LongSleep, step.span, format!("this step always takes {seconds} seconds"));
    Some(warning.label("a long sleep").help("steps wait by themselves; or write `Wait for the spinner to be hidden`"))
}

fn custom(step: &ParsedStep) -> Option<Diagnostic> {
    let id = &step.step.custom()?.id;
    Some(Diagnostic::new(Code::Custom, step.span, "this is a custom step").label(format!("{id} says what it does")))
}

fn history_button(step: &ParsedStep) -> Option<Diagnostic> {
    let name = match step.step.action() {
        Action::Back => "Back",
        Action::Forward => "Forward",
        _ => return None,
    };
    if !step.step.text.to_lowercase().ends_with("button") {
        return None;
    }
    let warning = Diagnostic::new(Code::HistoryButton, step.span, "this moves through the browser's history");
    let warning = warning.label("it clicks nothing on the page");
    let rewrites = [format!("Click the \"{name}\" button"), format!("Go {}", name.to_lowercase())];
    Some(match step.step.guard {
        Some(_) => warning.help(format!("for a button on the page, write `{}`", rewrites[0])),
        None => {
            rewrites.into_iter().fold(warning, |warning, line| warning.fix(format!("write `{line}`"), step.span, line))
        }
    })
}

impl Checker<'_> {
    fn literal_password(&self, step: &ParsedStep) -> Option<Diagnostic> {
        let (target, text) = step.step.typing()?;
        if text.as_literal().is_none_or(str::is_empty) {
            return None;
        }
        let is_password = match dictionary(self.db).value.element(target).filter(|element| element.binding.is_some()) {
            Some(element) => element.is_password,
            None => phrase::suggests_password(&target.phrase),
        };
        if !is_password {
            return None;
        }
        let span = step.marked(MarkKind::Literal).last()?;
        let warning = Diagnostic::new(Code::PasswordLiteral, span, "this password is written in the flow");
        Some(
            warning
                .label("anyone who reads the flow or the plan has it")
                .help("declare `inputs: password: secret` and type `{input.password}`"),
        )
    }

    fn never_seen(&self, step: &ParsedStep) -> Vec<Diagnostic> {
        let dictionary = &dictionary(self.db).value;
        let unseen =
            step.step.targets().filter(|target| dictionary.element(target).is_some_and(|element| element.never_seen));
        unseen
            .map(|target| {
                Diagnostic::new(
                    Code::NeverSeen,
                    self.phrase_span(step, &target.phrase),
                    format!("{} was never seen", target.phrase),
                )
                .label("a misspelt phrase would be absent too")
                .help("record a story in which it is on the page")
            })
            .collect()
    }

    fn side_effect_tool(&self) -> Option<Diagnostic> {
        let name = self.story.name(self.db);
        let is_exposed = config(self.db).tool.expose.iter().any(|exposed| exposed == name);
        let step = self.parsed.steps.iter().find(|step| is_exposed && step.step.side_effect)?;
        let message = format!("agents can call \"{name}\", and calling it twice does this twice");
        let warning = Diagnostic::new(Code::SideEffectTool, step.span, message).label("this has a side effect");
        (self.parsed.meta.idempotent != Some(true))
            .then(|| warning.beside(self.story.header(self.db), "not marked `idempotent`"))
    }
}

/// Pairs each dialog step with the step that opens its dialog: the one just before it, or else the next.
fn dialogs(steps: &[ParsedStep]) -> Vec<Diagnostic> {
    let is_dialog = |step: &&ParsedStep| step.step.action() == Action::Dialog;
    if !steps.iter().any(|step| is_dialog(&step)) {
        return Vec::new();
    }
    let first_navigation = steps.iter().find(|step| step.step.action() == Action::Navigate).map(|step| step.span);
    let mut waiting = Vec::new();
    let mut answered = Vec::<&Step>::new();
    let mut unanswered = Vec::new();
    let mut answers_ahead = false;
    let mut rest = steps.iter().peekable();
    while let Some(step) = rest.next() {
        if is_dialog(&step) {
            waiting.push(step);
            answers_ahead = true;
        } else if step.step.may_open_dialog() && Some(step.span) != first_navigation {
            match waiting.pop().or_else(|| rest.next_if(is_dialog)) {
                Some(_) => answered.push(&step.step),
                None => unanswered.push(step),
            }
        }
    }
    // Where each answer follows its own step, the story's other clicks are just clicks.
    unanswered.retain(|step| answers_ahead || answered.iter().any(|other| other.target() == step.step.target()));
    let unarmed = unanswered.into_iter().map(|step| {
        Diagnostic::new(Code::DialogUnarmed, step.span, "no answer is ready if this step opens a dialog")
            .label("a confirm or prompt would fail it")
            .help("put `Accept the dialog` or `Dismiss the dialog` right after the step that opens one")
    });
    let unopened = waiting.into_iter().map(|step| {
        Diagnostic::new(Code::DialogNeverOpened, step.span, "no step could open this dialog")
            .label("move it right after the click that opens the dialog")
    });
    unarmed.chain(unopened).collect()
}
