//! Writes a session's calls to its trajectory.

use std::sync::Arc;

use serde_json::{Value, json};
use yam_driver::DialogSeen;
use yam_executor::Secrets;
use yam_formats::plan::step::{Action, Slot, Step};
use yam_formats::plan::value::ValueRef;
use yam_formats::trajectory::{Answered, CallKind, Line, Opening};

use super::Live;
use super::naming::sentence_of;
use super::task::Task;
use crate::answer::{Answer, Status};
use crate::trajectory::Trajectory;
use crate::withholding::withhold_secrets;

pub(crate) struct Recorder {
    session: String,
    pub opening: Opening,
    pub trajectory: Option<Arc<Trajectory>>,
    /// The current job has a line in the trajectory.
    is_on_record: bool,
    /// How many actions without an intent have been made since the last recorded call.
    unrecorded: u32,
    /// The actions that have succeeded since they were last taken.
    actions: Vec<Line>,
}

pub(super) fn answered(seen: &DialogSeen, late: bool) -> Answered {
    Answered { accepted: seen.accepted, text: seen.answer.as_ref().and_then(|answer| answer.text.clone()), late }
}

impl Recorder {
    pub(crate) fn new(session: &str, opening: Opening, trajectory: Option<Arc<Trajectory>>) -> Self {
        Self {
            session: session.to_owned(),
            opening,
            trajectory,
            is_on_record: false,
            unrecorded: 0,
            actions: Vec::new(),
        }
    }

    pub(crate) fn take_actions(&mut self) -> Vec<Line> {
        std::mem::take(&mut self.actions)
    }

    pub(super) fn start_over(&mut self, url: Option<String>) {
        self.opening.url = url.or(self.opening.url.take());
        self.is_on_record = false;
        self.unrecorded = 0;
    }

    pub(super) fn redact_again(&self) {
        self.trajectory.iter().for_each(|file| file.redact_again());
    }

    /// A dialog that opens after its action has ended is that action's, if that was recorded.
    pub(super) fn note_late_dialogs(&mut self, dialogs: &[DialogSeen], secrets: &Secrets) {
        if self.is_on_record && self.unrecorded == 0 && !dialogs.is_empty() {
            let dialogs = dialogs.iter().map(|seen| answered(seen, true)).collect();
            let _ = self.append(Line { dialogs, ..Line::new(CallKind::Snapshot, Value::Null) }, secrets);
        }
    }

    fn append(&mut self, mut line: Line, secrets: &Secrets) -> Result<(), String> {
        let Some(file) = &self.trajectory else { return Ok(()) };
        line.session = Some(self.session.clone());
        line.opened = (!self.is_on_record).then(|| self.opening.clone());
        line.unrecorded = Some(self.unrecorded).filter(|count| *count > 0);
        withhold_secrets(&mut line, secrets);
        file.append(&line).map_err(|problem| problem.message)?;
        self.is_on_record = true;
        self.unrecorded = 0;
        Ok(())
    }
}

impl Live {
    /// Writes the call to the trajectory if it has an intent, and passes its answer on.
    pub(super) fn recorded(&mut self, mut line: Line, mut answer: Answer) -> Answer {
        let secrets = self.session.secrets();
        match &answer {
            Ok(_) if line.call == CallKind::Snapshot => {}
            Ok(result) => line.result = Some(result.clone()),
            Err(refusal) => line.error = Some(refusal.message.clone()),
        }
        if line.call == CallKind::Act && answer.is_ok() {
            let mut shown = line.clone();
            withhold_secrets(&mut shown, secrets);
            self.recorder.actions.push(shown);
        }
        let was_sent = !answer.as_ref().is_err_and(|refusal| refusal.status == Status::Refused);
        let is_missed = was_sent
            && (line.call == CallKind::Request || line.call == CallKind::Act && line.steps != Some(Vec::new()));
        let has_intent = line.intent.is_some();
        let unwritten = line.unwritten.clone();
        let appended = if has_intent { self.recorder.append(line, secrets) } else { Ok(()) };
        if is_missed && (!has_intent || appended.is_err()) {
            self.recorder.unrecorded += 1;
        }
        if let (Ok(result), Some(why), true) = (&mut answer, appended.err().or(unwritten), has_intent) {
            result["notRecorded"] = why.into();
        }
        answer
    }

    /// Puts the task's steps into its line as sentences, with the inputs that they read.
    pub(super) fn write_down_steps(&mut self, task: &mut Task, has_succeeded: bool) {
        let line = &mut task.line;
        // The field was never seen, so the text may have been a password.
        if !has_succeeded && line.describe.is_none() && task.steps.iter().any(|step| step.typing().is_some()) {
            line.args = json!({"action": "type"});
            return;
        }
        // A draft enters frames where its steps need that, and answers the dialogs that did open.
        task.steps.retain(|step| !matches!(step.action(), Action::SwitchFrame | Action::Dialog));
        if line.intent.is_none() {
            task.steps.retain(|step| !step.asserts() && !matches!(step.action(), Action::Read | Action::Sleep));
        }
        for reference in task.steps.iter().flat_map(Step::references) {
            if let ValueRef::Input { name } = reference
                && let Some(value) = self.session.inputs().get(&name)
            {
                line.inputs.insert(name, value.clone());
            }
        }
        let secrets = self.session.secrets();
        line.steps = task.steps.iter().map(|step| sentence_of(&without_secrets(step, secrets))).collect();
        if line.steps.is_none() {
            line.unwritten.get_or_insert("no sentence says this".to_owned());
        }
    }
}

fn without_secrets(step: &Step, secrets: &Secrets) -> Step {
    let mut step = step.clone();
    step.visit(|slot| match slot {
        Slot::Target(target) => target.phrase = secrets.prose(&target.phrase, &[]),
        Slot::Value(value) => {
            for part in value.parts_mut() {
                if let ValueRef::Literal { value } = part {
                    *value = secrets.text(value);
                }
            }
        }
    });
    step
}
