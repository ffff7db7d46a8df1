//! Brings a new session to where a checkpoint was, or says why it cannot be.

use std::time::Duration;

use serde_json::Value;
use yam_formats::checkpoint::{Checkpoint, Fields, Fill, Frame, Unsaved};
use yam_formats::plan::MAX_DEPTH;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::step::{Action, Step, Subject};

use crate::Failed;
use crate::flow::Runner;
use crate::persist::{Attempt, Setback, Wait, failure_of};
use crate::step::Trace;

fn refusal(message: impl Into<String>) -> Failed {
    Failure::new(FailureClass::Infrastructure, message)
}

/// Waits until the page has the fields that it had.
struct Compare<'a> {
    wanted: &'a Fields,
    /// Those that steps have filled in. The others may start with a value that differs from load to load.
    exact: Fields,
}

impl Attempt for Compare<'_> {
    async fn attempt(&mut self, runner: &mut Runner<'_>, _: &mut Trace, _: Wait) -> Result<Value, Setback> {
        let tree = runner.surface()?.tree(None).await?;
        let now = runner.fields_of(&tree);
        let differs = |(name, value): &(&String, &String)| match now.get(*name) {
            Some(held) if self.exact.contains_key(*name) => held != *value,
            Some(held) => held.is_empty() && !value.is_empty(),
            None => true,
        };
        match self.wanted.iter().find(differs) {
            Some((name, _)) => Err(Setback::Again(refusal(format!("on the restored page, {name} is not as it was")))),
            None => Ok(Value::Null),
        }
    }
}

impl<'a> Runner<'a> {
    /// Takes over the checkpoint's values and place, and gives it with its secrets put back.
    pub(crate) fn take_over(&mut self, checkpoint: &Checkpoint) -> Result<Checkpoint, Failed> {
        let mut checkpoint = checkpoint.clone();
        if !self.unseal(&mut checkpoint) {
            let next = "give the same secret inputs again, or resume --from a step before the secret was captured";
            return Err(refusal("the checkpoint held a secret that cannot be looked up again").next(next));
        }
        let origins = checkpoint.session.storage.origins.iter_mut().map(|origin| &mut origin.origin);
        origins.chain(&mut checkpoint.session.url).for_each(|address| self.move_to_this_port(address));
        (self.position.story, self.position.row) = (checkpoint.position.story, checkpoint.position.row);
        self.resuming = checkpoint.position.frames.clone().into();
        self.scope.captures = checkpoint.scope.captures.clone();
        self.end.outputs = checkpoint.outputs.clone();
        self.tracker.seq = checkpoint.seq;
        Ok(checkpoint)
    }

    pub(crate) async fn restore_page(&mut self, checkpoint: Checkpoint) -> Result<(), Failed> {
        let (Some(url), Some(next)) = (checkpoint.session.url, self.next_step_on_the_page()) else { return Ok(()) };
        if next.action == Action::Navigate && next.guard.is_none() {
            return Ok(());
        }
        let unsaved = checkpoint.session.unsaved;
        let resume = format!("--resume {}", self.shared.run.id);
        let way_out = match &unsaved.since {
            Some(step) => format!("nothing has been sent since {step}, so go on with `{resume} --from \"{step}\"`"),
            None => format!("go on with `{resume} --from` a step that opens a page"),
        };
        self.refill(url, &unsaved, next).await.map_err(|failure| failure.next(way_out))?;
        let footing = self.surface().map_err(failure_of)?.footing().unwrap_or_default();
        (self.tracker.footing, self.tracker.session.unsaved) = (footing, unsaved);
        Ok(())
    }

    async fn refill(&mut self, url: String, unsaved: &Unsaved, next: &Step) -> Result<(), Failed> {
        if let Some(step) = &unsaved.obstacle {
            return Err(refusal(format!("opening the page again would not bring back what {step} did to it")));
        }
        self.open_at(url).await.map_err(refusal)?;
        for Fill { step, scope, .. } in &unsaved.fills {
            let step = self.shared.stories.get(scope.story.as_str()).and_then(|story| story.steps.get(*step));
            let step = step.ok_or_else(|| refusal("the checkpoint names a step that the plan does not have"))?;
            let own = std::mem::replace(&mut self.scope, scope.clone());
            let filled = self.perform(step, &mut Trace { is_refill: true, ..Trace::default() }).await;
            self.scope = own;
            filled.map_err(|failure| refusal(format!("the form could not be filled in again: {}", failure.message)))?;
        }
        let exact = unsaved.fills.iter().flat_map(|fill| fill.changed.clone()).collect();
        let limit = self.expect_limit(next).max(Duration::from_secs(1));
        self.persist(next, &mut Trace::default(), limit, Compare { wanted: &unsaved.fields, exact }).await.map(drop)
    }

    /// A folder that Yam serves has a new port in each run.
    fn move_to_this_port(&self, address: &mut String) {
        let app = &self.shared.project.config.app;
        let path =
            address.strip_prefix("http://127.0.0.1:").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let moved = app.serve.as_ref().and(app.base_url.as_ref()).zip(path).map(|(base, path)| format!("{base}{path}"));
        *address = moved.unwrap_or(std::mem::take(address));
    }

    fn next_step_on_the_page(&self) -> Option<&'a Step> {
        let steps_of = |name: &str| self.shared.stories.get(name).map_or(&[][..], |story| &story.steps);
        let innermost = self.resuming.len().saturating_sub(1);
        let rest = |(depth, frame): (usize, &Frame)| {
            steps_of(&frame.story).iter().skip(frame.next + usize::from(depth < innermost))
        };
        let has_more_rows = |name: &&String| self.shared.run.inputs.rows(name).len() > self.position.row + 1;
        let again = self.flow.stories.get(self.position.story).filter(has_more_rows);
        let later = again
            .into_iter()
            .chain(self.flow.stories.iter().skip(self.position.story + 1))
            .flat_map(|name| steps_of(name));
        self.resuming
            .iter()
            .enumerate()
            .rev()
            .flat_map(rest)
            .chain(later)
            .find_map(|step| self.first_on_the_page(step, 0))
    }

    fn first_on_the_page(&self, step: &'a Step, depth: usize) -> Option<&'a Step> {
        let callee = step.invoke.as_ref().and_then(|invoke| self.shared.stories.get(invoke.story.as_str()));
        match (callee, &step.guard) {
            (_, Some(guard)) if guard.subject != Subject::Scope || callee.is_some() => Some(step),
            (Some(story), _) if depth < MAX_DEPTH => {
                story.steps.iter().find_map(|step| self.first_on_the_page(step, depth + 1))
            }
            _ => step.needs_a_page().then_some(step),
        }
    }
}
