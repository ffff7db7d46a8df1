//! Several users in one session. Each has a surface of their own, and it is one user's turn at a time.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;
use yam_formats::plan::step::User;
use yam_formats::run::checkpoint::MAIN_USER;
use yam_formats::run::storage::Storage;
use yam_formats::run::{Failure, FailureClass};

use super::session::{Seat, Session};
use crate::Failed;
use crate::attempt::{Memo, failure_of};
use crate::values::data_failure;

/// Each user costs a browser context, so a loop must not make them without end.
const MOST_USERS: usize = 50;
/// A new context on a busy machine may need far longer than a step.
const TIME_TO_OPEN: Duration = Duration::from_secs(30);

impl Session {
    /// Whose turn it is.
    pub(crate) fn user(&self) -> &str {
        &self.seat.user
    }

    /// All who have had a turn.
    pub(crate) fn users(&self) -> Vec<String> {
        [&self.seat].into_iter().chain(&self.other_seats).map(|seat| seat.user.clone()).collect()
    }

    /// Gives the turn to a user who has had one before. False if they have not.
    pub(crate) fn take_seat(&mut self, user: &str) -> bool {
        if let Some(seat) = self.other_seats.iter_mut().find(|seat| seat.user == user) {
            std::mem::swap(&mut self.seat, seat);
        }
        self.seat.user == user
    }

    /// Opens a surface for a new user, and gives them the turn.
    pub(crate) async fn add_user(&mut self, user: &str, storage: Option<&Storage>) -> Result<(), Failed> {
        if self.other_seats.len() >= MOST_USERS {
            return Err(data_failure(format!("a flow may have {MOST_USERS} users besides the main one")));
        }
        let limit = self.step_limit().max(TIME_TO_OPEN);
        let opening = async {
            let mut surface = self.surface()?.open_another().await?;
            if let Some(storage) = storage {
                surface.restore(storage).await?;
            }
            Ok(surface)
        };
        let late = |_| Failure::new(FailureClass::Infrastructure, format!("no session opened for \"{user}\" in time"));
        let surface = timeout(limit, opening).await.map_err(late)?.map_err(failure_of)?;
        let earlier = std::mem::replace(&mut self.seat, Seat { user: user.to_owned(), ..Seat::default() });
        self.other_seats.push(earlier);
        self.attach(surface).await
    }

    /// Gives the turn to the user, who starts as the configuration says if it is their first.
    pub(crate) async fn switch_to(&mut self, user: &str, memo: &Memo) -> Result<(), Failed> {
        if self.user() == user {
            return Ok(());
        }
        // The next user may be about to look at what this one has just sent.
        self.await_last_answers().await;
        self.hear_incidents(memo)?;
        if self.take_seat(user) {
            return Ok(());
        }
        let storage = self.shared.storage_of(user)?;
        self.add_user(user, storage.as_deref()).await?;
        self.start_at_base_url(false);
        Ok(())
    }

    pub(super) async fn switch_user(&mut self, user: &User, memo: &Memo) -> Result<Value, Failed> {
        self.switch_to(&self.name_of(user)?, memo).await.map(|()| Value::Null)
    }

    fn name_of(&self, user: &User) -> Result<String, Failed> {
        let User::Named(written) = user else { return Ok(MAIN_USER.to_owned()) };
        let name = self.values().text(written)?;
        if name.is_empty() { Err(data_failure(format!("{written} names no user"))) } else { Ok(name) }
    }

    /// Takes every user back to their page itself, since a story may have failed inside a frame.
    pub(crate) fn leave_all_frames(&mut self) {
        let seats = [&mut self.seat].into_iter().chain(&mut self.other_seats);
        for surface in seats.filter_map(|seat| seat.surface.as_mut()) {
            if let Some(documents) = surface.documents() {
                documents.leave_frames();
            }
        }
    }

    /// Begins a step that has an `As`.
    pub(crate) async fn lend_turn(&mut self, to: &User, memo: &Memo) -> Result<(), Failed> {
        let own = self.user().to_owned();
        if let Some(frame) = self.frames.last_mut() {
            frame.user_after = Some(own);
        }
        self.switch_user(to, memo).await.map(drop)
    }

    /// Ends a step that has an `As`.
    pub(crate) fn take_turn_back(&mut self) {
        if let Some(user) = self.frames.last_mut().and_then(|frame| frame.user_after.take()) {
            self.take_seat(&user);
        }
    }
}
