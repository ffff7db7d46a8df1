//! A call as the steps that it stands for. Their elements have stand-in phrases until they are named.

use serde_json::{Value, json};
use yam_driver::SoleElement;
use yam_formats::calls::{Act, ActionName, Args, BadCall, Check, Elements, PredicateKind, Read};
use yam_formats::plan::step::{ElementAction, Step, StepKind, Target};
use yam_formats::plan::value::is_name;
use yam_formats::trajectory::{CallKind, Line};

use crate::commands::About;

const STAND_INS: [&str; 2] = ["the element", "the destination"];

pub(super) struct Task {
    /// What the trajectory gets. It is filled in as the task goes.
    pub line: Line,
    pub steps: Vec<Step>,
    /// Each ref, with the id of the target that it is the element of.
    pub refs: Vec<(String, String)>,
    pub action: Option<ActionName>,
    pub args: Args,
    /// The name of the input that its value is.
    pub input: Option<String>,
}

fn invalid<T>(why: impl Into<String>) -> Result<T, BadCall> {
    Err(BadCall::Invalid(why.into()))
}

impl Task {
    fn new(kind: CallKind, args: Value, names: Vec<String>, intent: Option<String>) -> Self {
        let line = Line {
            intent: intent.filter(|intent| !intent.trim().is_empty()),
            handle: names.first().cloned(),
            ..Line::new(kind, args)
        };
        let refs = names.into_iter().zip(STAND_INS.map(|phrase| Target::new(phrase).id)).collect();
        Self { line, steps: Vec::new(), refs, action: None, args: Args::default(), input: None }
    }

    /// A terminal is one element, whichever of its rows a ref is of.
    fn elements(&self, sole: Option<SoleElement>) -> Elements {
        match sole {
            Some(sole) => Elements { named: Vec::new(), implied: Some(Target::new(format!("the {}", sole.role))) },
            None => Elements { named: STAND_INS.map(Target::new)[..self.refs.len()].to_vec(), implied: None },
        }
    }

    pub(super) fn of_act(act: Act, sole: Option<SoleElement>) -> Result<Self, BadCall> {
        let stored = json!(Act { element: None, intent: None, ..act.clone() });
        if act.element.is_none() && act.ref2.is_some() {
            return Err(BadCall::Missing("ref"));
        }
        if let Some(name) = act.input.as_ref().filter(|name| !is_name(name)) {
            return invalid(format!("`{name}` cannot name an input; use letters, digits and `_`"));
        }
        let names = act.element.into_iter().chain(act.ref2).collect();
        let mut task =
            Self { action: act.action, input: act.input, ..Self::new(CallKind::Act, stored, names, act.intent) };
        match (act.action, act.sentence, act.args) {
            (Some(action), None, args) => {
                task.args = args.unwrap_or_default();
                task.steps = action.steps(task.args.clone(), task.elements(sole))?;
            }
            (None, Some(sentence), None) => task.read_sentence(&sentence)?,
            (None, None, _) => return Err(BadCall::Missing("action")),
            _ => return invalid("give a `sentence`, or else an `action` with its `args`"),
        }
        Ok(task)
    }

    fn read_sentence(&mut self, sentence: &str) -> Result<(), BadCall> {
        let step = yam_syntax::parse_sentence(sentence.trim()).or_else(|error| {
            let fix = error
                .fixes
                .iter()
                .find(|fix| !fix.is_guess)
                .map(|fix| format!("; try `{}`", fix.text))
                .unwrap_or_default();
            invalid(format!("{}{fix}", error.message))
        })?;
        if step.lead_in.is_some() || step.story_call().is_some() {
            return invalid(
                "a session performs no loop, clean-up, `As` or other story; write that into the flow afterwards",
            );
        }
        let destination = match &step.kind {
            StepKind::Element { action: ElementAction::DragTo(destination), .. } => Some(destination),
            _ => None,
        };
        let mut targets = step.target().into_iter().chain(destination);
        for (name, id) in &mut self.refs {
            *id = targets.next().map_or_else(
                || invalid(format!("the sentence has no element for {name}")),
                |target| Ok(target.id.clone()),
            )?;
        }
        self.steps = vec![step];
        Ok(())
    }

    pub(super) fn of_read(
        About { element, intent, call: read }: About<Read>,
        sole: Option<SoleElement>,
    ) -> Result<Self, BadCall> {
        let mut task = Self::new(CallKind::Read, json!(read), element.into_iter().collect(), intent);
        task.args.kind = Some(read.kind);
        task.steps = vec![read.step(task.elements(sole))?];
        Ok(task)
    }

    pub(super) fn of_check(
        About { element, intent, call: mut check }: About<Check>,
        sole: Option<SoleElement>,
    ) -> Result<Self, BadCall> {
        // A claim about a row of a terminal becomes one about its screen, and a terminal's value is its exit code.
        match check.predicate.kind {
            PredicateKind::Value if sole.is_some() => check.predicate.kind = PredicateKind::ExitCode,
            PredicateKind::Text if sole.is_some() && element.is_some() => {
                check.predicate.kind = PredicateKind::TextContains
            }
            _ => {}
        }
        let mut task = Self::new(CallKind::Check, json!(check), element.into_iter().collect(), intent);
        task.steps = vec![check.step(task.elements(sole))?];
        Ok(task)
    }
}
