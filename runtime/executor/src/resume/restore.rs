//! Brings a new session to where a checkpoint was, or says why it cannot be.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::timeout;
use yam_driver::Act;
use yam_formats::plan::step::Step;
use yam_formats::run::checkpoint::{Checkpoint, Fields, Fill, SavedSession, Unsaved};
use yam_formats::run::{Failure, FailureClass};

use super::save::fields_of;
use crate::Failed;
use crate::run::flow::FlowRunner;
use crate::step::Trace;
use crate::step::base_url::BaseUrl;
use crate::step::retry::{Attempt, Retry, Wait, failure_of};
use crate::step::session::Session;

fn refusal(message: impl Into<String>) -> Failed {
    Failure::new(FailureClass::Infrastructure, message)
}

/// Waits until the page has the address and the fields that it had.
struct Compare<'a> {
    url: &'a str,
    fields: &'a Fields,
    /// The fields that steps have changed. The others may start with a value that differs from load to load.
    changed: HashSet<&'a String>,
}

impl Attempt for Compare<'_> {
    type Output = ();

    async fn attempt(&mut self, session: &mut Session<'_>, _: &mut Trace, _: Wait) -> Result<(), Retry> {
        let tree = session.screen()?.tree(None).await?;
        if tree.url != self.url {
            return Err(Retry::Again(refusal(format!("opening {} again leads to {}", self.url, tree.url))));
        }
        let now = fields_of(&tree, &session.shared.secrets);
        let differs = |(name, value): &(&String, &String)| match now.get(*name) {
            Some(held) if self.changed.contains(name) => held != *value,
            Some(held) => held.is_empty() && !value.is_empty(),
            None => true,
        };
        match self.fields.iter().find(differs) {
            Some((name, _)) => Err(Retry::Again(refusal(format!("on the restored page, {name} is not as it was")))),
            None => Ok(()),
        }
    }
}

impl FlowRunner<'_> {
    /// Takes over the checkpoint's values and place, and gives it with its secrets put back.
    pub(crate) fn take_over(&mut self, checkpoint: &Checkpoint) -> Result<Checkpoint, Failed> {
        let mut checkpoint = checkpoint.clone();
        if !self.unseal(&mut checkpoint) {
            let next = "give the same secret inputs again, or resume --from a step before the secret was captured";
            return Err(refusal("the checkpoint held a secret that cannot be looked up again").next(next));
        }
        let origins = checkpoint.session.storage.origins.iter_mut().map(|origin| &mut origin.origin);
        origins.chain(&mut checkpoint.session.url).for_each(|address| self.move_to_this_port(address));
        self.story_index = checkpoint.position.story;
        self.row_index = checkpoint.position.row;
        self.resuming = checkpoint.position.frames.clone().into();
        self.session.scope.captures = checkpoint.scope.captures.clone();
        self.end.outputs = checkpoint.outputs.clone();
        self.tracker.seq = checkpoint.seq;
        Ok(checkpoint)
    }

    pub(crate) async fn restore_page(&mut self, checkpoint: Checkpoint) -> Result<(), Failed> {
        // No step is named to go on from: an earlier one would act twice, and a later one would leave some out.
        let way_on = format!(
            "see in the application what is done, and go on with `--resume {}`, naming with `--from` the step to start at",
            self.state.run.id
        );
        self.restore_session(checkpoint.session).await.map_err(|mut failure| {
            failure.next.get_or_insert(way_on);
            failure
        })
    }

    async fn restore_session(&mut self, session: SavedSession) -> Result<(), Failed> {
        let SavedSession { url, unsaved, window, storage } = session;
        let (Some(mut url), Some(next)) = (url, self.next_step_on_the_page()) else { return Ok(()) };
        if unsaved.is_midway {
            return Err(refusal("the run had a second tab open, or held a key or a button down"));
        }
        if let Some(name) = storage.origins.iter().flat_map(|origin| &origin.omitted_databases).next() {
            let why = "it is too large, or holds what cannot be copied";
            let refused = refusal(format!("the checkpoint lacks the IndexedDB database \"{name}\": {why}"));
            return Err(refused.next("see in the application what the run did, and start a new one for the rest"));
        }
        if let Some((width, height)) = window {
            self.act_unaudited(&Act::Resize(width, height)).await?;
            self.tracker.session.window = window;
        }
        if self.loads_a_new_page(next, &url) {
            return Ok(());
        }
        if let Some(step) = &unsaved.obstacle {
            return Err(refusal(format!("opening the page again may not bring back what {step} did to it")));
        }
        if self.session.base_url != BaseUrl::NotDue {
            self.session.open_base_if_needed(next).await?;
            url = self.session.screen().map_err(failure_of)?.page().await.map_err(failure_of)?.url;
        } else {
            self.act_unaudited(&Act::Navigate(url.clone())).await?;
        }
        self.refill(&url, &unsaved, next).await?;
        let page_state = self.session.surface().map_err(failure_of)?.page_state().unwrap_or_default();
        self.track_actions_sent();
        self.tracker.start_from(unsaved, page_state);
        Ok(())
    }

    async fn act_unaudited(&mut self, act: &Act) -> Result<(), Failed> {
        let limit = self.session.step_limit();
        match timeout(limit, self.session.screen().map_err(failure_of)?.act(act)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(fault)) => Err(refusal(failure_of(fault).message)),
            Err(_) => Err(refusal(format!("the page did not open again within {limit:?}"))),
        }
    }

    async fn refill(&mut self, url: &str, unsaved: &Unsaved, next: &Step) -> Result<(), Failed> {
        for Fill { step, scope, .. } in &unsaved.fills {
            let step = self.shared.stories.get(scope.story.as_str()).and_then(|story| story.steps.get(*step));
            let step = step.ok_or_else(|| refusal("the checkpoint names a step that the plan does not have"))?;
            let own = std::mem::replace(&mut self.session.scope, scope.clone());
            let filled = self.session.perform(step, &mut Trace { is_refill: true, ..Trace::default() }).await;
            self.session.scope = own;
            filled.map_err(|failure| refusal(format!("the form could not be filled in again: {}", failure.message)))?;
        }
        let changed = unsaved.fills.iter().flat_map(|fill| fill.changed.keys()).collect();
        let limit = self.session.expect_limit(next).max(Duration::from_secs(1));
        self.session.retry(next, &mut Trace::default(), limit, Compare { url, fields: &unsaved.fields, changed }).await
    }

    /// A folder that Yam serves has a new port in each run.
    fn move_to_this_port(&self, address: &mut String) {
        let app = &self.shared.project.config.app;
        let path =
            address.strip_prefix("http://127.0.0.1:").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let moved = app.serve.as_ref().and(app.base_url.as_ref()).zip(path).map(|(base, path)| format!("{base}{path}"));
        *address = moved.unwrap_or(std::mem::take(address));
    }
}
