//! What each action of a plan asks of an adapter.

mod choosing;
mod custom;
mod reading;
mod requests;
mod scrolling;
mod sliding;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::Instant;
use yam_driver::{Act, Brief, Button, Fault, Quiet, Ref, Typed, Window};
use yam_formats::bindings::recording::Outcome;
use yam_formats::bindings::{By, Candidate, Provenance};
use yam_formats::plan::step::{Action, Arg, Step, Subject, Target};
use yam_formats::plan::value;
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{letters, shortened};
use yam_matching::ground::Use;

use super::Trace;
use super::incidents::error_page;
use super::retry::{Attempt, Retry, Wait, failure_of};
use super::session::{LONGEST_WRITE, Session};
use crate::Failed;
use crate::resolve::Sought;
use crate::values::data_failure;
use crate::values::interpolate::absolute;

fn is_paste(keys: &str) -> bool {
    let keys = keys.to_lowercase().replace(' ', "");
    keys.ends_with("+v") || keys == "shift+insert"
}

/// Finds the step's elements, and then tries its action on them.
struct Deliver<'a, Build> {
    step: &'a Step,
    sought: Vec<Sought<'a>>,
    /// From the first element's handle and the last one's.
    build: Build,
}

impl<Build: Fn(Option<Ref>, Option<Ref>) -> Option<Act> + Send + Sync> Attempt for Deliver<'_, Build> {
    async fn attempt(&mut self, session: &mut Session<'_>, trace: &mut Trace, wait: Wait) -> Result<Value, Retry> {
        let mut elements: Vec<Brief> = Vec::new();
        for sought in &self.sought {
            elements.push(session.find(sought, trace, wait).await?);
        }
        let handles = (elements.first().map(|first| first.handle), elements.last().map(|last| last.handle));
        let act = (self.build)(handles.0, handles.1).ok_or_else(|| data_failure("this step names no element"))?;
        if let Act::Type(_, text) = &act {
            if elements.iter().any(|element| element.password) {
                session.shared.secrets.add(text);
            }
            session.shared.secrets.note_typed(text);
        }
        session.send(self.step, trace, &act).await
    }
}

impl Session<'_> {
    /// Gives the value that the step would capture.
    pub(crate) async fn perform(&mut self, step: &Step, trace: &mut Trace) -> Result<Value, Failed> {
        let clock = Instant::now();
        let outcome = match (step.action, &step.expect, &step.custom) {
            (_, Some(wait), ..) if wait.subject == Subject::Api => {
                self.await_answer(step, &wait.predicate, trace).await
            }
            (_, Some(expectation), ..) => self.expect(step, expectation, trace).await,
            (.., Some(custom)) => self.run_custom(step, custom, trace).await,
            (Action::Api, ..) => self.call_api(step, trace).await,
            (Action::Sleep, ..) => self.sleep(step, trace).await,
            (Action::Read | Action::Screenshot, ..) => self.observe(step, trace).await,
            _ => self.act(step, trace).await,
        };
        self.audit_outcome(step, trace, &outcome, clock.elapsed());
        outcome
    }

    async fn sleep(&mut self, step: &Step, trace: &mut Trace) -> Result<Value, Failed> {
        let length = Duration::try_from_secs_f64(step.number("seconds").unwrap_or_default()).unwrap_or_default();
        self.shared.hooks.stop.run_until_cancelled(tokio::time::sleep(length)).await;
        trace.was_stopped = self.must_stop();
        if trace.was_stopped { Err(data_failure("the run was stopped")) } else { Ok(Value::Null) }
    }

    pub(crate) fn argument<'s>(&self, step: &'s Step, key: &str) -> Result<&'s ValueRef, Failed> {
        step.value(key).ok_or_else(|| data_failure(format!("the step has no `{key}`")))
    }

    fn text_argument(&self, step: &Step, key: &str) -> Result<String, Failed> {
        self.values().text(self.argument(step, key)?)
    }

    async fn act(&mut self, step: &Step, trace: &mut Trace) -> Result<Value, Failed> {
        let click = |button, count| move |target: Option<Ref>, _| Some(Act::Click { target: target?, button, count });
        if let Some((target, tool)) = step.target.as_ref().and_then(|target| Some((target, target.site_tool()?))) {
            return self.use_site_tool(step, target, tool, trace).await;
        }
        match step.action {
            Action::Click if step.capture.is_some() => {
                let folder = self.shared.journal.directory.join("downloads");
                let saved = self
                    .deliver(step, trace, Use::Point, |target, _| Some(Act::Download(target?, folder.clone())))
                    .await?;
                Ok(self.shown_path(value::text_of(&saved).as_ref()).into())
            }
            Action::Click => self.deliver(step, trace, Use::Point, click(Button::Left, 1)).await,
            Action::DoubleClick => self.deliver(step, trace, Use::Point, click(Button::Left, 2)).await,
            Action::RightClick => self.deliver(step, trace, Use::Point, click(Button::Right, 1)).await,
            Action::Hover => self.deliver(step, trace, Use::Point, |target, _| target.map(Act::Hover)).await,
            Action::HoverAndClick => {
                self.deliver(step, trace, Use::Point, |target, _| target.map(Act::Hover)).await?;
                self.deliver(step, trace, Use::Point, click(Button::Left, 1)).await
            }
            Action::PressAndHold => self.deliver(step, trace, Use::Point, |target, _| target.map(Act::Hold)).await,
            Action::Release => self.deliver(step, trace, Use::Point, |target, _| Some(Act::Release(target))).await,
            Action::DragTo => {
                self.deliver(step, trace, Use::Point, |source, place| Some(Act::Drag(source?, place?))).await
            }
            Action::Type | Action::Clear => self.type_text(step, trace).await,
            Action::Press => {
                let keys = self.text_argument(step, "key")?;
                if is_paste(&keys) {
                    // The browser copies a moment after the page has asked it to.
                    self.await_what_it_set_off(step, trace).await?;
                }
                self.deliver(step, trace, Use::Point, |target, _| Some(Act::Press(target, keys.clone()))).await
            }
            Action::Submit => self.deliver(step, trace, Use::Point, |target, _| target.map(Act::Submit)).await,
            Action::Upload => {
                let files = self.files_to_upload(step)?;
                self.deliver(step, trace, Use::Upload, |target, _| Some(Act::Upload(target?, files.clone()))).await
            }
            Action::SelectOption | Action::DeselectOption | Action::DeselectAll => self.select(step, trace).await,
            Action::SetChecked => self.set_checked(step, trace).await,
            Action::ScrollIntoView => {
                self.scroll_to(step, trace).await?;
                self.await_what_it_set_off(step, trace).await
            }
            Action::ScrollToTop | Action::ScrollToBottom => {
                let act = self.act_on_the_page(step)?;
                self.deliver(step, trace, Use::Point, |_, _| Some(act.clone())).await?;
                self.await_what_it_set_off(step, trace).await
            }
            Action::SwitchFrame => {
                self.deliver(step, trace, Use::Frame, |frame, _| Some(frame.map_or(Act::LeaveFrames, Act::EnterFrame)))
                    .await
            }
            _ => {
                let act = self.act_on_the_page(step)?;
                if matches!(act, Act::Navigate(_) | Act::Back | Act::Forward | Act::Refresh | Act::CloseOtherWindows) {
                    // Leaving at once could cut off the request that the last click has just made.
                    let limit = self.step_limit().min(LONGEST_WRITE);
                    self.surface().map_err(failure_of)?.settle(Quiet::Writes, limit).await;
                }
                let answer = self.deliver(step, trace, Use::Point, |_, _| Some(act.clone())).await?;
                let url = match &act {
                    Act::Navigate(url) => url.as_str(),
                    Act::Refresh => "the page",
                    _ => return Ok(answer),
                };
                match answer.as_u64().and_then(|status| u16::try_from(status).ok()) {
                    Some(status @ 400..) if !trace.upcoming.checks_status => Err(error_page(url, status)),
                    _ => Ok(Value::Null),
                }
            }
        }
    }

    fn act_on_the_page(&self, step: &Step) -> Result<Act, Failed> {
        let pixels = |key| step.number(key).unwrap_or_default() as u32;
        Ok(match step.action {
            Action::Navigate => {
                let written = self.argument(step, "url")?;
                let address =
                    absolute(&self.values().address(written)?, self.shared.project.config.app.base_url.as_deref())?;
                self.permit_address(written, &address)?;
                Act::Navigate(address)
            }
            Action::Back => Act::Back,
            Action::Forward => Act::Forward,
            Action::Refresh => Act::Refresh,
            Action::KeyDown => Act::KeyDown(self.text_argument(step, "key")?),
            Action::KeyUp => Act::KeyUp(self.text_argument(step, "key")?),
            Action::ScrollToTop => Act::ScrollToTop,
            Action::ScrollToBottom => Act::ScrollToBottom,
            Action::SwitchWindow => {
                Act::SwitchWindow(if step.literal("which") == Some("new") { Window::New } else { Window::Main })
            }
            Action::CloseOtherWindows => Act::CloseOtherWindows,
            Action::ResizeWindow => Act::Resize(pixels("width"), pixels("height")),
            Action::Evaluate => Act::Evaluate(self.values().script(self.argument(step, "script")?)?, None),
            Action::Quit => Act::Quit,
            other => return Err(data_failure(format!("this `{other}` step is incomplete"))),
        })
    }

    async fn deliver(
        &mut self,
        step: &Step,
        trace: &mut Trace,
        purpose: Use,
        build: impl Fn(Option<Ref>, Option<Ref>) -> Option<Act> + Send + Sync,
    ) -> Result<Value, Failed> {
        let targets = step.target.iter().filter(|target| target.site_tool().is_none()).chain(step.target2.as_deref());
        let sought = targets.map(|target| self.seek(step, target, purpose, false)).collect::<Result<_, _>>()?;
        self.retry(step, trace, Duration::from_millis(step.timeout_ms), Deliver { step, sought, build }).await
    }

    async fn type_text(&mut self, step: &Step, trace: &mut Trace) -> Result<Value, Failed> {
        let text = if step.action == Action::Clear { String::new() } else { self.text_argument(step, "value")? };
        let held = self.deliver(step, trace, Use::Type, |target, _| Some(Act::Type(target?, text.clone()))).await?;
        let Ok(typed) = serde_json::from_value::<Typed>(held) else { return Ok(Value::Null) };
        let is_secret = self.shared.secrets.text(&text) != text;
        let holds =
            if is_secret { "something else".to_owned() } else { self.values().quoted(&shortened(&typed.holds, 100)) };
        if typed.is_cut_short && !trace.upcoming.checks_value {
            let phrase = step.target.as_ref().map_or("the field", |target| &target.phrase);
            let failure = data_failure(format!("{phrase} did not take all that was typed; it holds {holds}"));
            return Err(failure.next("if that is meant, check the field's value in the next step"));
        }
        // A field that only formats what it is given is not worth a note.
        if letters(&typed.holds) != letters(&text) {
            trace.note(format!("the field now holds {holds}"));
        }
        Ok(Value::Null)
    }

    /// The browser would take a missing file for an empty one.
    fn files_to_upload(&self, step: &Step) -> Result<Vec<PathBuf>, Failed> {
        let given = self.values().value(self.argument(step, "path")?)?;
        let file = |path: &Value| {
            let written = value::text_of(path);
            self.permit_upload(self.argument(step, "path")?, &written)?;
            let paths = [written.clone(), written.replace('\\', "/")].map(|path| self.shared.project.root.join(path));
            paths.into_iter().find(|path| path.is_file()).ok_or_else(|| {
                data_failure(format!("there is no file {written} to upload; paths are relative to the project"))
            })
        };
        value::items_of(&given).iter().map(file).collect()
    }

    async fn use_site_tool(
        &mut self,
        step: &Step,
        target: &Target,
        tool: &str,
        trace: &mut Trace,
    ) -> Result<Value, Failed> {
        let given = |(name, arg): (&str, &Arg)| match arg {
            Arg::Value(value) => Ok((name.to_owned(), self.values().value(value)?)),
            other => Ok((name.to_owned(), json!(other))),
        };
        let input: Map<String, Value> = step.args.iter().map(given).collect::<Result<_, Failed>>()?;
        trace.element = Some(target.id.clone());
        if self.shared.hooks.gateway.is_some() && !self.shared.project.bindings.contains_key(&target.id) {
            let declared =
                Candidate { by: By::WebMcp, score: 1.0, tool: Some(tool.to_owned()), ..Candidate::default() };
            let url = self.surface().map_err(failure_of)?.evidence().url.unwrap_or_default();
            trace.pending.push(
                self.entry_with(target, &url, declared, Provenance::free("webmcp:declaration", "declared"))
                    .map_err(failure_of)?,
            );
            self.announce(target, Outcome::Declared, None);
        }
        self.deliver(step, trace, Use::Point, |_, _| Some(Act::SiteTool(tool.to_owned(), input.clone()))).await
    }

    /// What must be true, or known, before the first part of an action is sent.
    async fn prepare_for(&mut self, is_input: bool, step: &Step, trace: &mut Trace) -> Result<(), Retry> {
        self.hear_incidents(trace)?;
        if is_input {
            self.await_scripts(Duration::from_millis(step.timeout_ms), trace).await?;
        }
        self.has_had_input = is_input;
        self.texts_before_action.clear();
        if is_input && trace.upcoming.denies_text {
            self.texts_before_action = self.surface()?.page_text().await?;
        }
        Ok(())
    }

    /// Tries an action once. The audit hears of it first.
    pub(crate) async fn send(&mut self, step: &Step, trace: &mut Trace, act: &Act) -> Result<Value, Retry> {
        let loads = matches!(act, Act::Navigate(_) | Act::Back | Act::Forward | Act::Refresh);
        if !trace.is_delivered {
            self.prepare_for(act.is_input() && !loads, step, trace).await?;
        }
        self.track_action(act).await?;
        self.announce_action(step, trace)?;
        let subject = step.target.as_ref().map_or("the new tab", |target| &target.phrase);
        let unsent = match act {
            Act::Click { .. } | Act::Download(..) | Act::Hold(_) | Act::Drag(..) => "; no click was sent",
            Act::Type(..) | Act::Press(..) => "; no key was sent",
            _ => "",
        };
        let was_delivered = std::mem::replace(&mut trace.is_delivered, true);
        let outcome = self.surface()?.act(act).await;
        trace.is_delivered =
            was_delivered || !matches!(outcome, Err(Fault::NotYet(_) | Fault::Stale | Fault::Unsupported(_)));
        outcome.map_err(|fault| match fault {
            Fault::NotYet(reason) => {
                Retry::Again(Failure::new(FailureClass::Timeout, format!("{subject} is {reason}{unsent}")))
            }
            other => other.into(),
        })
    }
}
