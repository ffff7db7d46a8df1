//! `yam_record`. A recording outlives the call that starts it, so that it can pause at a phrase and go on with an answer.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use yam_formats::trajectory::WITHHELD;
use yam_formats::{Exit, Problem};
use yam_operations::{Event, GatewayName, Hooks, Question, RecordAnswer, RecordRequest};
use yam_sessions::PageOutline;

use super::arguments::Record;
use super::{ProjectAnswer, bad_arguments};
use crate::server::{Call, Server};

pub(crate) struct OpenRecording {
    task: JoinHandle<Result<RecordAnswer, Problem>>,
    questions: mpsc::Receiver<Question>,
    /// The question that the agent has been asked, with its page.
    asked: Option<(Question, PageOutline)>,
    /// The hooks of the call that is waiting for the recording now.
    listener: Arc<Mutex<Hooks>>,
    stop: CancellationToken,
}

impl Server {
    pub(super) async fn record(&self, asked: Record, call: &Call) -> ProjectAnswer {
        let busy = |_| Problem::new(Exit::FAILED, "CONTROL_BUSY", "a recording is under way", "wait for its answer");
        let mut open = self.recording.try_lock().map_err(busy)?;
        let mut recording = match (open.take(), asked.answer.as_deref(), &asked.find) {
            (None, None, None) => self.start_recording(&asked, call)?,
            (None, ..) => return Err(bad_arguments("no recording is paused")),
            (Some(earlier), None, None) => {
                earlier.end().await;
                self.start_recording(&asked, call)?
            }
            (Some(recording), None, Some(text)) => return Ok(open.insert(recording).paused(Some(text))),
            (Some(mut recording), Some(answer), _) => {
                if let Err(problem) = recording.take_answer(answer) {
                    *open = Some(recording);
                    return Err(problem);
                }
                recording
            }
        };
        *recording.listener.lock() = yam_transport::hooks(&call.context, call.stop.clone());
        let ended = tokio::select! {
            ended = &mut recording.task => ended,
            Some(question) = recording.questions.recv() => {
                *recording.listener.lock() = Hooks::default();
                let page = PageOutline::new(question.tree.clone(), question.secrets.clone().marked(WITHHELD));
                recording.asked = Some((question, page));
                return Ok(open.insert(recording).paused(None));
            }
            () = call.stop.cancelled() => {
                recording.stop.cancel();
                recording.task.await
            }
        };
        let answer = ended.map_err(|error| {
            Problem::new(Exit::FAILED, "system", format!("the recording broke off: {error}"), "record again")
        })??;
        self.compiled(&[])?;
        Ok((json!(answer.report), answer.exit))
    }

    fn start_recording(&self, asked: &Record, call: &Call) -> Result<OpenRecording, Problem> {
        let mut project = self.compiled(&asked.run.flows)?;
        let (sender, questions) = mpsc::channel(1);
        let request = RecordRequest {
            gateway: asked.gateway.and_then(|gateway| GatewayName::parse(gateway.as_str())).unwrap_or_default(),
            session: self.for_agent(&mut project, &asked.run.inputs, call)?,
            selection: asked.run.selection(),
            rebind: asked.rebind,
            // The rule for agents takes the place of the rule for recording.
            force_production: true,
            har_path: None,
            playwright: None,
            questions: Some(sender),
        };
        let listener = Arc::new(Mutex::new(Hooks::default()));
        let told = listener.clone();
        let stop = self.stop.child_token();
        let hooks = Hooks {
            progress: Arc::new(move |event: Event| (told.lock().progress)(event)),
            stop: stop.clone(),
            ..Hooks::default()
        };
        let task = self.tasks.spawn(async move { yam_operations::record(project, &request, &hooks).await });
        Ok(OpenRecording { task, questions, asked: None, listener, stop })
    }
}

impl OpenRecording {
    /// Its clean-ups run first.
    async fn end(self) {
        self.stop.cancel();
        let _ = self.task.await;
    }

    fn take_answer(&mut self, answer: &str) -> Result<(), Problem> {
        let element = self.asked.as_ref().and_then(|(_, page)| page.element(answer));
        match (element, self.asked.take()) {
            // A recording that has given up waiting says so in its report.
            (Some(element), Some((question, _))) => drop(question.answer.send(element)),
            _ if answer == "stop" => self.questions.close(),
            (_, asked) => {
                self.asked = asked;
                return Err(bad_arguments(format!("{answer} is not a ref of the paused page, nor `stop`")));
            }
        }
        Ok(())
    }

    fn paused(&mut self, find: Option<&str>) -> (serde_json::Value, Exit) {
        let paused = self.asked.as_mut().map(|(question, page)| {
            let candidates: Vec<String> = question.candidates.iter().filter_map(|node| page.ref_of(*node)).collect();
            json!({"step": question.step, "phrase": question.phrase, "why": question.why, "candidates": candidates, "page": page.text(find)})
        });
        let next = "call yam_record with the element's ref as `answer`, with `find` to search the page, or with `answer: \"stop\"`";
        (json!({"complete": false, "paused": paused, "next": next}), Exit::UNBOUND)
    }
}
