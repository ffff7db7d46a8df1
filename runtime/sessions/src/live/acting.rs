//! Actions, reads and checks. Each is performed as steps by the executor, exactly as its replay will be.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use yam_driver::{Probe, Ref, SoleElement};
use yam_executor::{Performed, StepRequest};
use yam_formats::calls::{Act, Check, Predicate, PredicateKind, Read, ReadKind, Subject, name_capture};
use yam_formats::plan::step::{Action, ElementAction, PageAction, Step, StepKind};
use yam_formats::plan::value::text_of;
use yam_formats::run::{Cause, Failure, FailureClass};
use yam_formats::shortened;
use yam_formats::trajectory::{CallKind, Line, Named};
use yam_recorder::Local;

use super::task::Task;
use super::{Call, Live};
use crate::answer::{Answer, Code, Refusal, Status};
use crate::commands::{About, Acts};

const MOST_ACTIONS: usize = 50;
const MOST_KEYS_KEPT: usize = 100;
const LONGEST_VALUE: usize = 50_000;

type Object = Map<String, Value>;

impl Live {
    fn sole_element(&mut self) -> Option<SoleElement> {
        self.session.screen().ok()?.sole_element()
    }

    pub(super) async fn act(&mut self, acts: Acts, call: &Call) -> Answer {
        acts.secrets.iter().for_each(|secret| self.session.secrets().add(secret));
        let asked = json!([&acts.single, &acts.actions]);
        if let Some((_, first, answer)) =
            self.keyed_answers.iter().find(|(key, ..)| Some(key) == acts.idempotency_key.as_ref())
        {
            return if *first == asked {
                Ok(answer.clone())
            } else {
                Err(Refusal::invalid("that idempotency key was used for another call"))
            };
        }
        let is_batch = !acts.actions.is_empty();
        let tasks = self.tasks_of(acts.single, acts.actions, call)?;
        let count = tasks.len();
        let mut results = Vec::new();
        let mut refusal = None;
        for task in tasks {
            match self.perform_and_record(task, call).await {
                Ok(result) => results.push(result),
                Err(why) => {
                    refusal = Some(if is_batch { in_batch(why, results.len(), count) } else { why });
                    break;
                }
            }
        }
        let mut answer = Object::new();
        if !is_batch {
            answer = results.pop().unwrap_or_default();
        } else if results.iter().any(|result| !result.is_empty()) {
            answer.insert("results".to_owned(), json!(results));
        }
        let is_closed = refusal.as_ref().is_some_and(|refusal| refusal.code == Code::SessionClosed);
        if !is_closed && !call.stop.is_cancelled() {
            let effects = call.finish(async { Ok(self.effects(acts.changes != Some(false)).await) }).await;
            answer.extend(effects.unwrap_or_default());
        }
        if let Some(mut refusal) = refusal {
            answer.extend(refusal.result.take().and_then(|found| found.as_object().cloned()).unwrap_or_default());
            return Err(if answer.is_empty() { refusal } else { refusal.with_result(answer.into()) });
        }
        answer.insert("ok".to_owned(), true.into());
        if let Some(key) = acts.idempotency_key {
            self.keyed_answers.push_front((key, asked, answer.clone().into()));
            self.keyed_answers.truncate(MOST_KEYS_KEPT);
        }
        Ok(answer.into())
    }

    /// Every action is read and permitted before the first is performed, so that a slip in the last sends nothing.
    fn tasks_of(&mut self, single: Act, actions: Vec<Act>, call: &Call) -> Answer<Vec<Task>> {
        if actions.is_empty() {
            return Ok(vec![self.task_of(single, call)?]);
        }
        if json!(Act { intent: None, ..single.clone() }) != json!({}) {
            return Err(Refusal::invalid("give one action, or else `actions`"));
        }
        if actions.len() > MOST_ACTIONS {
            return Err(Refusal::invalid(format!("a call has at most {MOST_ACTIONS} actions")));
        }
        let task = |(index, act): (usize, Act)| {
            let intent = act.intent.clone().or(single.intent.clone());
            let numbered = |why: Refusal| Refusal {
                message: format!("action {}: {}; nothing was done", index + 1, why.message),
                ..why
            };
            self.task_of(Act { intent, ..act }, call).map_err(numbered)
        };
        actions.into_iter().enumerate().map(task).collect()
    }

    fn task_of(&mut self, act: Act, call: &Call) -> Answer<Task> {
        let task = Task::of_act(act, self.sole_element())?;
        let setup = &call.caller.setup;
        task.args.files.iter().flatten().try_for_each(|file| setup.permit_file(file))?;
        for step in &task.steps {
            if let Some(address) = step.certain_address().and_then(|address| address.as_literal()) {
                setup.permit_address(address)?;
            }
            let action = step.action();
            let is_taken = match self.can.only_actions {
                _ if !step.needs_a_page() => true,
                _ if !self.can.has_screen => false,
                Some(taken) => taken.contains(&action) || step.asserts(),
                None => action != Action::Quit || self.can.runs_a_program,
            };
            if !is_taken {
                let adapter = self.session.project().config.adapter;
                let refusal = Refusal::refused(Code::Unsupported, format!("the adapter `{adapter}` cannot `{action}`"));
                return Err(refusal.with_details(json!({"action": action, "adapter": adapter})));
            }
        }
        Ok(task)
    }

    pub(super) async fn read(&mut self, read: About<Read>, call: &Call) -> Answer {
        if !self.can.has_screen {
            let line = Line { intent: read.intent, ..Line::new(CallKind::Read, json!(read.call)) };
            return self.recorded(line, self.read_response(&read.call));
        }
        let task = Task::of_read(read, self.sole_element())?;
        let mut result = self.perform_and_record(task, call).await?;
        result.entry("value").or_insert(Value::Null);
        Ok(result.into())
    }

    pub(super) async fn check(&mut self, check: About<Check>, call: &Call) -> Answer {
        let line = Line { intent: check.intent.clone(), ..Line::new(CallKind::Check, json!(check.call)) };
        let Check { predicate, subject } = &check.call;
        if !self.can.has_screen || *subject == Some(Subject::Response) {
            return self.recorded(line, self.check_response(predicate));
        }
        if *subject == Some(Subject::Dialog) && predicate.value.is_some() {
            self.hear();
            return self.recorded(line, self.check_dialog(predicate));
        }
        let task = Task::of_check(check, self.sole_element())?;
        let mut result = self.perform_and_record(task, call).await?;
        result.insert("ok".to_owned(), true.into());
        Ok(result.into())
    }

    /// A flow checks a dialog's words as it answers it, so no step can do that afterwards.
    fn check_dialog(&self, predicate: &Predicate) -> Answer {
        let said = self.last_dialog.as_ref().map(|seen| seen.message.as_str());
        let said = said.ok_or_else(|| {
            Refusal::failed(Code::CheckFailed, "no dialog has opened").with_result(json!({"ok": false}))
        })?;
        if !matches!(predicate.kind, PredicateKind::Text | PredicateKind::TextContains) {
            return Err(Refusal::invalid("a dialog is checked with `present`, `absent`, `text` or `textContains`"));
        }
        self.judged(predicate, &[said], "the last dialog")
    }

    /// Judges a predicate about a text that no step can check. It holds if it does of any of the text's spellings.
    pub(super) fn judged(&self, predicate: &Predicate, spellings: &[&str], subject: &str) -> Answer {
        let expected = predicate.value.as_deref().ok_or_else(|| Refusal::invalid("the predicate needs a `value`"))?;
        let is_true = match predicate.kind {
            PredicateKind::TextContains if expected.is_empty() => {
                return Err(Refusal::invalid("every text contains the empty one"));
            }
            PredicateKind::TextContains => spellings.iter().any(|text| text.contains(expected)),
            _ => spellings.contains(&expected),
        };
        let secrets = self.session.secrets();
        let actual = shortened(&secrets.text(spellings.first().unwrap_or(&"")), 300);
        let holds = is_true != (predicate.negate == Some(true));
        let result = json!({"ok": holds, "actual": actual, "expected": secrets.text(expected)});
        if holds {
            Ok(result)
        } else {
            Err(Refusal::failed(Code::CheckFailed, format!("{subject} has \"{actual}\"")).with_result(result))
        }
    }

    /// Performs the task, and writes it to the trajectory if it has an intent, however it ends.
    async fn perform_and_record(&mut self, mut task: Task, call: &Call) -> Answer<Object> {
        task.line.url = self.hear();
        let outcome = call.finish(self.perform(&mut task, call)).await;
        let has_acted = task
            .steps
            .iter()
            .any(|step| !step.asserts() && !matches!(step.action(), Action::Sleep | Action::Read | Action::Dialog));
        self.take_dialogs_into(&mut task.line, has_acted);
        task.steps.iter_mut().for_each(name_capture);
        self.write_down_steps(&mut task, outcome.is_ok());
        let recorded = self.recorded(task.line, outcome.map(Value::from))?;
        Ok(recorded.as_object().cloned().unwrap_or_default())
    }

    async fn perform(&mut self, task: &mut Task, call: &Call) -> Answer<Object> {
        self.find_tab_or_frame(task).await?;
        self.mark_value_as_input(task)?;
        let pinned = self.elements_of(task).await?;
        let mut value = Value::Null;
        let mut notes = Vec::new();
        for step in &mut task.steps {
            self.variables.put_into(step);
            name_capture(step);
            let performed = self.perform_step(step, pinned.clone(), call).await;
            let entries = performed.recorded.iter();
            task.line.targets.extend(entries.map(|it| Named {
                phrase: it.phrase.clone(),
                entry: Some(it.entry.clone()),
                doubt: None,
            }));
            value = match &performed.outcome {
                Ok(value) => value.clone(),
                Err(_) if call.stop.is_cancelled() => return Err(Refusal::stopped()),
                Err(failure) if failure.class == FailureClass::Assertion && step.action() == Action::Expect => {
                    return Err(self.failed_check(step, failure));
                }
                Err(failure) => return Err(Refusal::of_step(failure, &performed, !task.refs.is_empty())),
            };
            self.follow(step, performed.element, &task.line.targets);
            if task.line.intent.is_some() && task.line.unwritten.is_none() {
                self.variables.hear(step, &value);
            }
            notes.extend(performed.notes);
        }
        if task.args.kind == Some(ReadKind::Result) {
            value = self.state_of_program().await?.unwrap_or(value);
        }
        Ok(self.result_of(task, value, notes))
    }

    pub(super) async fn perform_step(&mut self, step: &mut Step, pinned: Vec<(String, Ref)>, call: &Call) -> Performed {
        let limit = if step.action().loads_a_page() { self.session.load_limit() } else { self.session.step_limit() };
        step.timeout_ms = step
            .within()
            .and_then(|seconds| seconds.as_f64())
            .map_or(limit.as_millis() as u64, |seconds| (seconds * 1000.0) as u64);
        let permits = call.caller.setup.permits();
        self.session
            .perform_task(StepRequest { step, pinned, picker: Arc::new(Local), permits, stop: call.stop.clone() })
            .await
    }

    /// Keeps up with a step that has changed where the session is.
    fn follow(&mut self, step: &Step, element: Option<Ref>, names: &[Named]) {
        match &step.kind {
            StepKind::Element { action: ElementAction::EnterFrame, .. } => {
                self.frames = element
                    .map(|frame| self.frames_around(frame).into_iter().chain([frame]).collect())
                    .unwrap_or_default();
                self.frame_names.extend(element.zip(names.last().cloned()));
            }
            StepKind::Page(PageAction::LeaveFrames | PageAction::CloseTab) => self.frames.clear(),
            // Another user's browser counts its elements anew.
            StepKind::SwitchUser(_) => self.forget_elements(),
            _ if step.action() == Action::SwitchWindow => {
                self.frames.clear();
                self.has_switched_tabs = true;
            }
            _ if step.action().loads_a_page() => {
                self.frames.clear();
                self.untold.has_loaded = true;
            }
            _ => {}
        }
    }

    fn failed_check(&self, step: &Step, failure: &Failure) -> Refusal {
        let secrets = self.session.secrets();
        let expected = step.check().and_then(|check| check.expected()?.as_literal()).map(|text| secrets.text(text));
        let actual = match &failure.cause {
            Some(Cause::Found(found)) => Some(secrets.text(found)),
            _ => None,
        };
        let message = secrets.prose(&failure.message, &[]);
        let result = json!({"ok": false, "message": message, "actual": actual, "expected": expected});
        Refusal::failed(Code::CheckFailed, message).with_result(result)
    }

    /// A terminal's `result`. Other screens have none.
    async fn state_of_program(&mut self) -> Answer<Option<Value>> {
        let Some(sole) = self.sole_element() else { return Ok(None) };
        let probe = Probe { attribute: Some("result".to_owned()), ..Probe::default() };
        let reading = self.session.screen()?.read(sole.handle, &probe).await?;
        Ok(serde_json::from_str(&reading.attribute.unwrap_or_default()).ok())
    }

    fn result_of(&self, task: &Task, value: Value, notes: Vec<String>) -> Object {
        let mut result = Object::new();
        let value = self.session.secrets().redacted(&value);
        if text_of(&value).len() > LONGEST_VALUE {
            result.insert("value".to_owned(), shortened(&text_of(&value), LONGEST_VALUE).into());
            result.insert("truncated".to_owned(), true.into());
        } else if !value.is_null() && task.line.call != CallKind::Check {
            result.insert("value".to_owned(), value);
        }
        let doubts = task.line.targets.iter().filter_map(|named| named.doubt.clone());
        let notes: Vec<String> = notes.into_iter().chain(doubts).collect();
        if !notes.is_empty() {
            result.insert("notes".to_owned(), notes.into());
        }
        result
    }
}

/// The refusal of a call whose first `done` actions have been performed.
fn in_batch(refusal: Refusal, done: usize, count: usize) -> Refusal {
    let before = match done {
        0 => String::new(),
        1 => " (the first was done)".to_owned(),
        _ => format!(" (the first {done} were done)"),
    };
    let message = format!("action {} of {count}{before}: {}", done + 1, refusal.message);
    let status = if done > 0 { Status::Failed } else { refusal.status };
    Refusal { status, message, ..refusal }.with_details(json!({"done": done}))
}
