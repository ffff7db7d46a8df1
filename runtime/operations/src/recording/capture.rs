//! `yam record` alone: a person drives a visible browser, and a new flow is written with its bindings.

use std::collections::BTreeMap;

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use yam_formats::Problem;
use yam_formats::plan::phrase;
use yam_recorder::Captured;

use crate::project::change;
use crate::project::workspace::Workspace;
use crate::recording::by_hand::{ByHand, cannot_open};
use crate::recording::drafting::{bindings_of, file_name};
use crate::recording::store;
use crate::running::options::SessionOptions;

#[derive(Serialize)]
pub struct CaptureAnswer {
    /// The new flow's path, relative to the project.
    pub file: String,
    pub story: String,
    pub steps: Vec<String>,
    pub inputs: Vec<String>,
    /// The phrases that were bound.
    pub bound: Vec<String>,
    pub unbound: Vec<String>,
    /// The paths of the binding files that were written.
    pub written: Vec<String>,
    /// How many comments ask for review.
    pub review: usize,
}

impl Workspace {
    /// Records what a person does as a new flow. `tell` gets each line as it is written. Cancelling `stop` finishes the
    /// flow.
    pub async fn capture(
        &mut self,
        name: &str,
        session: &SessionOptions,
        tell: &(dyn Fn(&str) + Sync),
        stop: &CancellationToken,
    ) -> Result<CaptureAnswer, Problem> {
        let mut project = self.project_with(self.compiler.plan());
        SessionOptions { headed: true, ..session.clone() }.apply(&mut project.config)?;
        let mut by_hand = ByHand::open(project, None).await?;
        let captured = yam_recorder::capture(&mut by_hand.session, &by_hand.start, tell, stop).await;
        let answer = captured.map_err(cannot_open).and_then(|captured| self.keep_capture(name, &captured));
        by_hand.close().await;
        answer
    }

    fn keep_capture(&mut self, name: &str, captured: &Captured) -> Result<CaptureAnswer, Problem> {
        let _lock = store::lock(self.root())?;
        self.compiler.sync();
        let story = self.new_story_name(name);
        let inputs = captured.inputs();
        let signature: Vec<String> = inputs.iter().map(|input| format!("{input}: secret")).collect();
        let signature = if inputs.is_empty() { String::new() } else { format!("inputs: {}\n", signature.join(", ")) };
        let lines: String = captured.lines.iter().map(|line| format!("  {line}\n")).collect();
        let text = format!("story: {story}\n{signature}{lines}\ntest: {story}\n");
        let flow = self.new_file(&self.compiler.config().flows.dir, &file_name(&story, "story"), "flow", text);
        let bindings =
            bindings_of(&captured.elements, |key, _| key.to_owned()).into_iter().map(|binding| self.merged(binding));
        let bindings: Vec<_> = bindings.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        change::make(self.root(), bindings.iter().chain([&flow]))?;
        let is_bound = captured.elements.iter().map(|named| {
            (
                phrase::key(&named.phrase),
                (named.phrase.clone(), named.entry.as_ref().is_some_and(|entry| !entry.is_phrase_only())),
            )
        });
        let (bound, unbound): (Vec<_>, Vec<_>) =
            is_bound.collect::<BTreeMap<_, _>>().into_values().partition(|(_, is_bound)| *is_bound);
        let phrases = |all: Vec<(String, bool)>| all.into_iter().map(|(phrase, _)| phrase).collect();
        Ok(CaptureAnswer {
            file: flow.path,
            story,
            steps: captured.steps().cloned().collect(),
            inputs,
            bound: phrases(bound),
            unbound: phrases(unbound),
            written: bindings.into_iter().map(|change| change.path).collect(),
            review: captured.lines.len() - captured.steps().count(),
        })
    }
}
