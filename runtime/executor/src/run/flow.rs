//! One flow: its stories in order.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use yam_formats::config::Tracing;
use yam_formats::plan::{OnFailure, Story};
use yam_formats::run::Status;
use yam_formats::run::audit::{AuditEvent, RunStart};

use super::results::ResultLine;
use super::runner::{FlowEnd, FlowRunner};
use super::story::StoryEnd;
use crate::Failed;
use crate::blocking::off_thread;
use crate::hooks::Event;

impl<'a> FlowRunner<'a> {
    /// Writes every step as skipped.
    pub(crate) fn skip(mut self) -> FlowEnd {
        for (place, story) in self.stories().enumerate() {
            self.story_index = place;
            self.skip_steps(story, 0);
        }
        self.end.status = self.end.status.max(Status::Skipped);
        self.finish()
    }

    pub(crate) async fn fail_to_open(&mut self, failure: Failed) {
        self.fail_outside_steps(self.opening(), failure).await;
    }

    pub(crate) fn opening(&self) -> ResultLine<'a> {
        ResultLine::beside(&self.flow.name, "session", "Open a session", self.stories().next())
    }

    /// Runs the flow. The future is boxed, since its type would otherwise be too deep for the compiler.
    pub(crate) fn run(self, another_follows: bool) -> BoxFuture<'a, FlowEnd> {
        self.run_stories(another_follows).boxed()
    }

    async fn run_stories(mut self, another_follows: bool) -> FlowEnd {
        let run = self.state.run;
        let inputs = self.shared.secrets.redacted(&json!(run.inputs.values()));
        let detail = RunStart { invoker: run.invoker.clone(), inputs };
        self.shared.journal.audit(self.session.about(""), &AuditEvent::Run { detail });
        match self.shared.project.config.run.trace {
            Tracing::Off => {}
            Tracing::OnRetry if self.end.retries == 0 => {}
            _ => self.session.start_trace(),
        }
        let mut goes_on = !self.session.must_stop() && self.stories().next().is_some();
        if goes_on && let Err((place, failure)) = self.begin(another_follows).await {
            if !self.session.must_stop() {
                self.fail_outside_steps(place, failure).await;
            }
            goes_on = false;
        }
        for (place, story) in self.stories().enumerate().skip(self.story_index) {
            self.story_index = place;
            self.session.set_in_last_story(place + 1 == self.stories().count());
            if goes_on && !self.session.is_lost() && !self.end.could_not_resume && !self.session.must_stop() {
                goes_on = self.run_from_the_top(story).await;
            } else if !self.end.could_not_resume {
                self.skip_steps(story, 0);
            }
        }
        self.close().await;
        self.write_trace().await;
        self.finish()
    }

    async fn write_trace(&mut self) {
        let is_wanted = self.shared.project.config.run.trace != Tracing::OnFailure || self.end.status >= Status::Failed;
        let (Some(tracer), true) = (self.session.tracer().take(), is_wanted) else { return };
        let (shared, flow, retry) = (self.state.shared.clone(), self.flow.name.clone(), self.end.retries);
        let written = off_thread(move || shared.traces.write(tracer, &flow, retry)).await;
        self.shared.journal.require(written);
    }

    /// Runs one of the flow's own stories for every data row, and says whether the flow goes on. The story's policy
    /// applies after the last row.
    async fn run_from_the_top(&mut self, story: &'a Story) -> bool {
        let rows = self.state.run.inputs.rows(&story.name);
        let mut goes_on = true;
        let mut has_ended = false;
        for row in self.row_index..rows.len().max(1) {
            self.row_index = row;
            self.row_name = rows.get(row).map(|row| self.shared.secrets.text(&self.state.run.inputs.row_name(row)));
            if has_ended || self.session.is_lost() || self.end.could_not_resume {
                self.skip_steps(story, 0);
                continue;
            }
            let end = self.run_story(story, &self.inputs_at(&self.position())).await;
            self.session.judge_repairs(matches!(end, StoryEnd::Passed(_)));
            match end {
                StoryEnd::Passed(outputs) => {
                    self.end
                        .outputs
                        .extend(outputs.into_iter().map(|(name, value)| (format!("{}.{name}", story.name), value)));
                }
                StoryEnd::Failed => goes_on &= story.meta.on_failure == OnFailure::Continue,
                StoryEnd::EndsFlow => has_ended = true,
            }
        }
        self.row_index = 0;
        self.row_name = None;
        goes_on && !has_ended
    }

    pub(crate) fn finish(mut self) -> FlowEnd {
        self.end.was_stopped |= self.session.was_stopped();
        if self.end.was_stopped && self.end.status < Status::Failed {
            self.end.status = Status::Skipped;
        }
        self.tell(Event::FlowEnded(&self.flow.name, &self.end.summary()));
        self.end
    }
}
