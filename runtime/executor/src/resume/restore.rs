//! Brings a new session to where a checkpoint was, or says why it cannot be.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::timeout;
use yam_driver::Act;
use yam_formats::plan::step::Step;
use yam_formats::run::checkpoint::{Checkpoint, Fields, Fill, MAIN_USER, SavedSession, Scope, Unsaved, Values};
use yam_formats::run::{Failure, FailureClass};

use super::remaining::{check_of_earlier_requests, next_step_on_the_page};
use super::save::{Checkpointer, fields_of};
use super::seal::unseal;
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait, failure_of};
use crate::shared::Shared;
use crate::step::Attempt;
use crate::step::Session;
use crate::values::interpolate::absolute;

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

    async fn attempt(&mut self, session: &mut Session, _: &mut Memo, _: Wait) -> Result<(), Retry> {
        let tree = session.screen()?.tree(None).await?;
        if tree.url != self.url {
            return Err(Retry::Again(refusal(format!("opening {} again leads to {}", self.url, tree.url))));
        }
        let now = fields_of(&tree, &session.shared().secrets);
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

impl Checkpointer<'_> {
    /// Gives the session the checkpoint's captures, and gives the checkpoint with its secrets put back.
    pub(crate) fn take_over(
        &mut self,
        session: &mut Session,
        checkpoint: &Checkpoint,
        inputs: &Values,
    ) -> Result<Checkpoint, Failed> {
        let mut checkpoint = checkpoint.clone();
        if !unseal(&mut checkpoint, session.shared(), inputs) {
            let next = "give the same secret inputs again, or resume --from a step before the secret was captured";
            return Err(refusal("the checkpoint held a secret that cannot be looked up again").next(next));
        }
        for saved in checkpoint.sessions_mut() {
            let origins = saved.storage.origins.iter_mut().map(|origin| &mut origin.origin);
            origins.chain(&mut saved.url).for_each(|address| move_to_this_port(address, session));
        }
        session.replace_scope(Scope { captures: checkpoint.scope.captures.clone(), ..Scope::default() });
        session.restore_page_errors(&checkpoint.page_errors);
        self.seq = checkpoint.seq;
        Ok(checkpoint)
    }

    /// Brings back the page of each user who still needs theirs. The main user's session is open already. `later` are
    /// the flow's stories that have yet to start.
    pub(crate) async fn restore_pages(
        &mut self,
        session: &mut Session,
        shared: &Shared,
        checkpoint: Checkpoint,
        later: &[&str],
    ) -> Result<(), Failed> {
        if let Some(step) = check_of_earlier_requests(shared, &checkpoint) {
            let message = format!("{} checks the requests since its story began, and a checkpoint keeps none", step.id);
            return Err(refusal(message).next("see in the application what the run did, and start a new one"));
        }
        let others = checkpoint.users.iter().map(|(user, saved)| (user.as_str(), saved));
        for (user, saved) in [(MAIN_USER, &checkpoint.session)].into_iter().chain(others) {
            if user != MAIN_USER {
                session.add_user(user, Some(&saved.storage)).await?;
                if saved.is_blank() {
                    session.start_at_base_url(false);
                }
            }
            session.restore_overrides(&saved.overrides).await?;
            self.tracker_of(session).session.overrides = saved.overrides.clone();
            let Some(next) = next_step_on_the_page(shared, &checkpoint, later, user) else { continue };
            match self.restore_page(session, saved.clone(), next).await {
                // What is left of a clean-up is still worth trying, from the start.
                Err(_) if checkpoint.position.cleaning.is_some() => session.start_at_base_url(false),
                restored => restored?,
            }
        }
        session.switch_to(&checkpoint.user, &Memo::default()).await
    }

    /// Opens the saved page and refills its fields. `next` is the first of the remaining steps that needs it.
    async fn restore_page(&mut self, session: &mut Session, saved: SavedSession, next: &Step) -> Result<(), Failed> {
        // No step is named to go on from: an earlier one would act twice, and a later one would leave some out.
        let way_on = format!(
            "see in the application what is done, and go on with `--resume {}`, naming with `--from` the step to start at",
            self.run_id
        );
        self.restore_session(session, saved, next).await.map_err(|mut failure| {
            failure.next.get_or_insert(way_on);
            failure
        })
    }

    async fn restore_session(&mut self, session: &mut Session, saved: SavedSession, next: &Step) -> Result<(), Failed> {
        let SavedSession { url, unsaved, window, storage, .. } = saved;
        let Some(mut url) = url else { return Ok(()) };
        if unsaved.is_midway {
            return Err(refusal("the run had a second tab open, or held a key or a button down"));
        }
        if let Some(name) = storage.origins.iter().flat_map(|origin| &origin.omitted_databases).next() {
            let why = "it is too large, or holds what cannot be copied";
            let refused = refusal(format!("the checkpoint lacks the IndexedDB database \"{name}\": {why}"));
            return Err(refused.next("see in the application what the run did, and start a new one for the rest"));
        }
        if let Some((width, height)) = window {
            act_unaudited(session, &Act::Resize(width, height)).await?;
            self.tracker_of(session).session.window = window;
        }
        if loads_a_new_page(session, next, &url) {
            return Ok(());
        }
        if let Some(step) = &unsaved.obstacle {
            return Err(refusal(format!("opening the page again may not bring back what {step} did to it")));
        }
        if session.is_base_url_due() {
            session.open_base_if_needed(next).await?;
            url = session.screen().map_err(failure_of)?.page().await.map_err(failure_of)?.url;
        } else {
            act_unaudited(session, &Act::Navigate(url.clone())).await?;
        }
        refill(session, &url, &unsaved, next).await?;
        let page_state = session.surface().map_err(failure_of)?.page_state().unwrap_or_default();
        self.track_actions_sent(session);
        self.tracker_of(session).start_from(unsaved, page_state);
        Ok(())
    }
}

async fn act_unaudited(session: &mut Session, act: &Act) -> Result<(), Failed> {
    let limit = session.load_limit();
    match timeout(limit, session.screen().map_err(failure_of)?.act(act)).await {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(fault)) => Err(refusal(failure_of(fault).message)),
        Err(_) => Err(refusal(format!("the page did not open again within {limit:?}"))),
    }
}

async fn refill(session: &mut Session, url: &str, unsaved: &Unsaved, next: &Step) -> Result<(), Failed> {
    let plan = session.shared().project.plan.clone();
    for Fill { step, scope, .. } in &unsaved.fills {
        let step = plan.stories.iter().find(|story| story.name == scope.story).and_then(|story| story.steps.get(*step));
        let step = step.ok_or_else(|| refusal("the checkpoint names a step that the plan does not have"))?;
        let own = session.replace_scope(scope.clone());
        let filled = session.perform(step, &mut Memo { is_refill: true, ..Memo::default() }).await;
        session.replace_scope(own);
        filled.map_err(|failure| refusal(format!("the form could not be filled in again: {}", failure.message)))?;
    }
    let changed = unsaved.fills.iter().flat_map(|fill| fill.changed.keys()).collect();
    let limit = session.expect_limit(next).max(Duration::from_secs(1));
    session.retry(next, &mut Memo::default(), limit, Compare { url, fields: &unsaved.fields, changed }).await
}

/// Moves the address to this run's port, since a folder that Yam serves has a new port in each run.
fn move_to_this_port(address: &mut String, session: &Session) {
    let app = &session.shared().project.config.app;
    let path =
        address.strip_prefix("http://127.0.0.1:").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let moved = app.serve.as_ref().and(app.base_url.as_ref()).zip(path).map(|(base, path)| format!("{base}{path}"));
    *address = moved.unwrap_or(std::mem::take(address));
}

fn without_fragment(address: &str) -> &str {
    address.split_once('#').map_or(address, |(before, _)| before)
}

/// Whether the step is sure to replace the page at `current`. Going to `#part` of the same address keeps it.
fn loads_a_new_page(session: &Session, step: &Step, current: &str) -> bool {
    let Some(written) = step.certain_address() else { return false };
    let base = session.shared().project.config.app.base_url.as_deref();
    if let Ok(address) = session.values().address(written).and_then(|address| absolute(&address, base)) {
        return !address.contains('#') || without_fragment(&address) != without_fragment(current);
    }
    // The address needs a value that is not known yet. A `#` in it is escaped, unless the value comes first.
    let parts = written.parts();
    let starts_with_text = parts.first().is_some_and(|first| first.as_literal().is_some());
    starts_with_text && !parts.iter().filter_map(|part| part.as_literal()).any(|text| text.contains('#'))
}
