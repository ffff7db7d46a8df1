//! Answers for native dialogs. A dialog blocks the page, so the adapter asks here the moment one opens, while the
//! step that caused it is still in flight.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use yam_formats::collapsed;

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub accept: bool,
    /// What to type into a prompt.
    pub text: Option<String>,
    /// What the dialog must say. One that says anything else is dismissed.
    pub must_say: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DialogSeen {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    /// The answer that was waiting for it.
    pub answer: Option<Answer>,
    pub accepted: bool,
}

impl DialogSeen {
    pub fn said_something_else(&self) -> Option<&str> {
        self.answer.as_ref()?.must_say.as_deref().filter(|expected| collapsed(expected) != collapsed(&self.message))
    }

    /// Whether the dialog asked a question that no step had answered.
    pub fn was_unanswered(&self) -> bool {
        self.answer.is_none() && matches!(self.kind.as_str(), "confirm" | "prompt")
    }
}

#[derive(Clone, Default)]
pub struct Dialogs(Arc<Mutex<DialogQueue>>);

#[derive(Default)]
struct DialogQueue {
    armed: VecDeque<Answer>,
    standby: Option<Answer>,
    seen: Vec<DialogSeen>,
}

impl Dialogs {
    const MAX_KEPT: usize = 100;

    fn queue(&self) -> MutexGuard<'_, DialogQueue> {
        self.0.lock()
    }

    /// Sets the answer for the next dialog that has none.
    pub fn arm(&self, answer: Answer) {
        self.queue().armed.push_back(answer);
    }

    /// Offers an answer that is used only when none is armed.
    pub fn stand_by(&self, answer: Answer) {
        self.queue().standby = Some(answer);
    }

    /// Arms the answer on standby. False when a dialog has used it already.
    pub fn arm_standby(&self) -> bool {
        let mut queue = self.queue();
        queue.standby.take().map(|answer| queue.armed.push_back(answer)).is_some()
    }

    pub fn armed(&self) -> Vec<Answer> {
        self.queue().armed.iter().cloned().collect()
    }

    pub fn disarm(&self) {
        let mut queue = self.queue();
        queue.armed.clear();
        queue.standby = None;
    }

    pub fn take_seen(&self) -> Vec<DialogSeen> {
        std::mem::take(&mut self.queue().seen)
    }

    /// Decides what to do with a dialog that has just opened. No question is ever confirmed by default, except
    /// whether to leave a page, which the flow has just asked for.
    pub fn opened(&self, kind: &str, message: &str) -> DialogSeen {
        let mut queue = self.queue();
        let is_leaving = kind == "beforeunload";
        let answer = queue.armed.pop_front().or_else(|| queue.standby.take());
        let mut seen = DialogSeen { kind: kind.to_owned(), message: message.to_owned(), answer, accepted: false };
        seen.accepted =
            seen.answer.as_ref().map_or(is_leaving, |answer| answer.accept && seen.said_something_else().is_none());
        if queue.seen.len() < Self::MAX_KEPT {
            queue.seen.push(seen.clone());
        }
        seen
    }
}
