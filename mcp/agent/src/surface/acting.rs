//! Actions, reads and checks. Each is put into sentences and performed by the executor, as its replay will be.

use std::time::Duration;

use serde_json::{Number, Value, json};
use yam_driver::{Act, Probe, Quiet, Ref, Window};
use yam_executor::StepRequest;
use yam_formats::plan::step::{ElementAction, Step, StepKind};
use yam_formats::plan::value::{ValueRef, items_of, text_of};
use yam_formats::run::Cause;
use yam_formats::run::checkpoint::Values;
use yam_formats::shortened;
use yam_formats::trajectory::{CallKind, Line};
use yam_operations::{NoSentence, Wording, literal};

use super::looking::unanswered;
use super::session::SessionState;
use crate::catalogue::ACTIONS;
use crate::envelope::{Refusal, ToolResult};
use crate::server::{Caller, Server};

const PLACEHOLDERS: [&str; 2] = ["the element", "the destination"];
const LONGEST_VALUE: usize = 50_000;
const LONGEST_WAIT_MS: u64 = 600_000;

fn no_sentence(why: NoSentence, action: &Value) -> Refusal {
    let missing = if let NoSentence::Missing(names) = &why { &names[..1] } else { &[] };
    Refusal::invalid(format!("this call cannot be made: {why}"))
        .with_details(json!({"action": action, "missing": missing}))
}

fn step_of(sentence: &str) -> Result<Step, Refusal> {
    yam_syntax::parse_sentence(sentence).map_err(|error| Refusal::invalid(error.message))
}

impl SessionState {
    pub(super) async fn say(&mut self, sentence: &str, elements: &[Ref], caller: &Caller) -> ToolResult {
        self.perform(step_of(sentence)?, elements, Values::new(), None, caller).await.map(|(value, _)| value)
    }

    async fn perform(
        &mut self,
        mut step: Step,
        elements: &[Ref],
        inputs: Values,
        limit_ms: Option<u64>,
        caller: &Caller,
    ) -> Result<(Value, Vec<String>), Refusal> {
        step.timeout_ms = limit_ms.unwrap_or(self.limit().as_millis() as u64);
        if let (StepKind::Expect(expectation), Some(millis)) = (&mut step.kind, limit_ms) {
            expectation.within = Number::from_f64(millis as f64 / 1000.0);
        }
        let performed =
            self.session.perform_task(StepRequest { step: &step, elements, inputs, stop: caller.stop.clone() }).await;
        self.last_dialog = self.session.last_dialog().cloned().or(self.last_dialog.take());
        match &performed.outcome {
            Ok(value) => Ok((value.clone(), performed.notes)),
            Err(_) if caller.stop.is_cancelled() => Err(Refusal::stopped()),
            Err(failure) if failure.class == yam_formats::run::FailureClass::Assertion && limit_ms.is_none() => {
                let secrets = self.session.secrets();
                let expected = step.written().expect.and_then(|expect| expect.predicate.value?.as_literal());
                let message = secrets.prose(&failure.message, &[]);
                let actual = match &failure.cause {
                    Some(Cause::Found(found)) => Some(secrets.text(found)),
                    _ => None,
                };
                let result = json!({"ok": false, "message": message, "actual": actual, "expected": expected.map(|text| secrets.text(text))});
                Err(Refusal::failed("CHECK_FAILED", message).with_result(result))
            }
            Err(failure) => Err(Refusal::of_step(failure, &performed)),
        }
    }

    pub(super) async fn call(&mut self, line: &mut Line, server: &Server, caller: &Caller) -> ToolResult {
        let action = text_of(&line.args["action"]);
        if line.call == CallKind::Act {
            self.permit(&action, line, server)?;
        }
        if line.args["subject"] == "dialog" {
            return self.check_dialog(&line.args["predicate"]);
        }
        let elements = self.elements_of(line).await?;
        let args = line.args["args"].clone();
        let tabs = self.session.surface()?.tab_addresses().len();
        let before = self.session.surface()?.take_evidence().url;
        let mut inputs = Values::from([("left".to_owned(), json!(literal(&line.args["predicate"]["left"])))]);
        let mut result = json!({"ok": true});
        let direct = match (action.as_str(), elements.first()) {
            ("evaluate", Some(element)) => Some(Act::Evaluate(text_of(&args["expression"]), Some(*element))),
            ("switchFrame", Some(frame)) => Some(Act::EnterFrame(*frame)),
            ("release", None) => Some(Act::Release(None)),
            ("switchWindow", _) => self.tab_for(line).await?.map(|index| Act::SwitchWindow(Window::Index(index))),
            _ => None,
        };
        if let Some(act) = direct {
            result["value"] = tokio::time::timeout(self.limit(), self.session.screen()?.act(&act))
                .await
                .map_err(|_| unanswered())??
                .into_value();
        } else {
            let targets: Vec<String> = PLACEHOLDERS.map(str::to_owned).into_iter().take(elements.len()).collect();
            let sentences = Wording { targets: &targets, capture: "value" }
                .sentences(line.call, &line.args)
                .map_err(|why| no_sentence(why, &line.args["action"]))?;
            let limit = (action == "waitFor").then(|| {
                text_of(&args["timeoutMs"]).parse().unwrap_or(self.limit().as_millis() as u64).min(LONGEST_WAIT_MS)
            });
            inputs.insert("files".to_owned(), args.get("files").unwrap_or(&args["value"]).clone());
            for sentence in sentences {
                let mut step = step_of(&sentence)?;
                if let StepKind::Element { action: ElementAction::Upload(files @ ValueRef::Data { .. }), .. } =
                    &mut step.kind
                {
                    *files = ValueRef::Input { name: "files".to_owned() };
                }
                let (value, notes) = self.perform(step, &elements, inputs.clone(), limit, caller).await?;
                result["value"] = value;
                if !notes.is_empty() {
                    result["notes"] = json!(notes);
                }
            }
        }
        match line.call {
            CallKind::Check => return Ok(json!({"ok": true})),
            CallKind::Read => result = json!({"value": self.as_asked(line, result["value"].take()).await?}),
            _ => self.report(&mut result, &action, before, tabs).await?,
        }
        if text_of(&result["value"]).len() > LONGEST_VALUE {
            result["value"] = shortened(&text_of(&result["value"]), LONGEST_VALUE).into();
            result["truncated"] = true.into();
        }
        Ok(self.session.secrets().redacted(&result))
    }

    /// Shapes a step's value as the call asked for it. For a terminal, `result` is the state of its program.
    async fn as_asked(&mut self, line: &Line, value: Value) -> ToolResult {
        let Some(sole) = self.session.screen()?.sole_element() else { return Ok(value) };
        if line.args["kind"] != "result" {
            return Ok(value);
        }
        let facts = self
            .session
            .screen()?
            .read(sole.handle, &Probe { attribute: Some("result".to_owned()), ..Probe::default() })
            .await?;
        Ok(serde_json::from_str(&facts.attribute.unwrap_or_default()).unwrap_or_default())
    }

    fn permit(&self, action: &str, line: &Line, server: &Server) -> Result<(), Refusal> {
        let args = &line.args["args"];
        let can = self.capabilities;
        let is_taken = can.only_actions.is_none_or(|taken| taken.iter().any(|it| it.as_str() == action));
        match action {
            _ if !ACTIONS.split_whitespace().any(|known| known == action) => {
                Err(Refusal::invalid(format!("`{action}` is not an action; see the tool's input schema")))
            }
            _ if !args.is_object() && !args.is_null() => Err(Refusal::invalid("`args` must be an object")),
            "screenshot" => Err(Refusal::invalid("call surface_screenshot instead")),
            _ if action == "invoke" || (action == "quit" && !can.runs_a_program) || !is_taken => {
                Err(Refusal::unsupported(
                    format!("this adapter cannot `{action}`; see surface_capabilities"),
                    json!({"action": action, "adapter": self.adapter()}),
                ))
            }
            "navigate" => server.options.check_url(&args["url"]),
            "upload" => {
                let root = server.workspace.as_ref().map(|_| &*server.root);
                let mut files = [&args["files"], &args["value"]].into_iter().flat_map(items_of);
                Ok(files.try_for_each(|file| server.options.allowances.permit_file(root, &text_of(file)))?)
            }
            _ => Ok(()),
        }
    }

    /// The tab that the arguments name, which the line then names by its index. `None` means the newest.
    async fn tab_for(&mut self, line: &mut Line) -> Result<Option<usize>, Refusal> {
        let args = line.args["args"].clone();
        let title = text_of(&args["title"]);
        let url = text_of(&args["url"]);
        if title.is_empty() && url.is_empty() {
            return Ok(text_of(&args["index"]).parse().ok());
        }
        let titles = match self.session.surface()?.tabs() {
            Some(tabs) => tabs.titles().await,
            None => Vec::new(),
        };
        let tabs = self.session.surface()?.tab_addresses().into_iter().zip(titles).enumerate();
        match tabs.filter(|(_, (address, name))| address.contains(&url) && name.contains(&title)).collect::<Vec<_>>()[..]
        {
            [(index, _)] => {
                line.args["args"]["index"] = index.into();
                Ok(Some(index))
            }
            ref others => Err(Refusal::invalid(format!("{} tabs fit that; give an `index`, from 0", others.len()))),
        }
    }

    fn check_dialog(&self, predicate: &Value) -> ToolResult {
        let said = self.last_dialog.as_ref().map(|seen| seen.message.as_str());
        let expected = literal(&predicate["value"]);
        let is_true = match (predicate["kind"].as_str().unwrap_or_default(), &expected) {
            ("present", _) => said.is_some(),
            ("absent", _) => said.is_none(),
            ("text", Some(expected)) => said == Some(expected),
            ("textContains", Some(expected)) => said.is_some_and(|said| said.contains(expected)),
            _ => {
                return Err(Refusal::invalid(
                    "a dialog is checked with `present`, `absent`, or `text` or `textContains` and a `value`",
                ));
            }
        };
        let result =
            self.session.secrets().redacted(&json!({"ok": is_true != (predicate["negate"] == true), "actual": said}));
        let seen = said.map_or("no dialog has opened".to_owned(), |said| {
            format!("the last dialog said \"{}\"", shortened(said, 300))
        });
        if result["ok"] == true { Ok(result) } else { Err(Refusal::failed("CHECK_FAILED", seen).with_result(result)) }
    }

    /// Waits for what the action set off, and adds its effects to the answer: a new address, tabs, downloads and
    /// errors.
    async fn report(
        &mut self,
        result: &mut Value,
        action: &str,
        before: Option<String>,
        tabs: usize,
    ) -> Result<(), Refusal> {
        let surface = self.session.surface()?;
        surface
            .settle(
                if matches!(action, "type" | "dialog") { Quiet::Writes } else { Quiet::Requests },
                Duration::from_secs(2),
            )
            .await;
        let evidence = surface.take_evidence();
        let opened: Vec<String> = surface.tab_addresses().into_iter().skip(tabs).collect();
        let late = surface.dialogs().unwrap_or_default().take_seen();
        let has_moved = evidence.url != before || matches!(action, "navigate" | "back" | "forward" | "refresh");
        self.generation += u64::from(has_moved);
        let is_new = !matches!(action, "waitFor" | "sleep" | "read");
        let dialog = late.last().or(if is_new { self.session.last_dialog() } else { None }).cloned();
        let hint = "it was dismissed; to accept it, call surface_act with `dialog` and then repeat the action";
        let effects = json!({
            "navigated": has_moved.then_some(true),
            "url": if has_moved { evidence.url } else { None },
            "newTabs": opened,
            "downloads": evidence.downloads,
            "consoleErrors": evidence.console_errors.iter().rev().take(5).collect::<Vec<_>>(),
            "failedRequests": evidence.failed_requests.iter().rev().take(5).collect::<Vec<_>>(),
            "dialog": dialog.as_ref().map(|seen| json!({"type": seen.kind, "message": shortened(&seen.message, 1000), "accepted": seen.accepted, "unanswered": seen.was_unanswered()})),
            "next": dialog.as_ref().filter(|seen| seen.was_unanswered()).map(|_| hint),
        });
        self.last_dialog = dialog.or(self.last_dialog.take());
        if let (Some(result), Value::Object(effects)) = (result.as_object_mut(), effects) {
            result.extend(effects.into_iter().filter(|(_, effects)| *effects != json!([])));
            result.retain(|_, value| !value.is_null());
        }
        Ok(())
    }
}
