//! Sends an action once its elements have been found, and tries again only while nothing has been delivered.

use yam_driver::{Act, Acted, Fault, Ref, Window};
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::{Failure, FailureClass};

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait};
use crate::resolve::Sought;
use crate::step::purpose_of;
use crate::step::retry::Attempt;
use crate::step::session::Session;

/// Finds the step's elements, and then tries its action on them.
struct Deliver<'a, Build, const COUNT: usize> {
    step: &'a Step,
    sought: Vec<Sought<'a>>,
    build: Build,
}

impl<Build: Fn([Ref; COUNT]) -> Act + Send + Sync, const COUNT: usize> Attempt for Deliver<'_, Build, COUNT> {
    type Output = Acted;

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<Acted, Retry> {
        let mut handles = [Ref::default(); COUNT];
        let mut is_password = false;
        for (handle, sought) in handles.iter_mut().zip(&self.sought) {
            let element = session.find(sought, memo, wait).await?;
            *handle = element.handle;
            is_password |= element.password;
        }
        let act = (self.build)(handles);
        if let Act::Type(_, text) = &act {
            if is_password {
                session.shared.secrets.add(text);
            }
            session.shared.secrets.note_typed(text);
        }
        session.send(self.step, memo, &act).await
    }
}

impl Session {
    /// Finds the targets and sends the action that `build` makes from their elements.
    pub(super) async fn deliver<const COUNT: usize>(
        &mut self,
        step: &Step,
        memo: &mut Memo,
        targets: [&Target; COUNT],
        build: impl Fn([Ref; COUNT]) -> Act + Send + Sync,
    ) -> Result<Acted, Failed> {
        let sought =
            targets.iter().map(|target| self.seek(step, target, purpose_of(step), false)).collect::<Result<_, _>>()?;
        self.retry(step, memo, step.limit(), Deliver { step, sought, build }).await
    }

    /// Sends an action that names no element.
    pub(super) async fn deliver_to_page(&mut self, step: &Step, memo: &mut Memo, act: Act) -> Result<Acted, Failed> {
        self.deliver(step, memo, [], |[]| act.clone()).await
    }

    /// Does the waiting and reading that must come before the first part of an action is sent.
    async fn prepare_for(&mut self, is_input: bool, step: &Step, memo: &mut Memo) -> Result<(), Retry> {
        self.hear_incidents(memo)?;
        if is_input {
            self.await_scripts(step.limit(), memo).await?;
        }
        self.seat.has_had_input = is_input;
        self.texts_before_action.clear();
        if is_input && memo.upcoming.denies_text {
            self.texts_before_action = self.screen()?.page_text().await?;
        }
        Ok(())
    }

    /// Tries an action once. The audit hears of it first.
    pub(crate) async fn send(&mut self, step: &Step, memo: &mut Memo, act: &Act) -> Result<Acted, Retry> {
        if !memo.is_delivered {
            self.prepare_for(act.is_input() && !act.loads_a_page(), step, memo).await?;
            if act.is_input() {
                self.seat.traffic.state().log.note_action();
            }
        }
        self.track_action(act).await?;
        self.announce_action(step, memo).await?;
        let subject = match (step.target(), act) {
            (Some(target), _) => &target.phrase,
            (None, Act::TypeAtFocus(_)) => "an element with the focus",
            (None, Act::SwitchWindow(Window::Index(_))) => "that tab",
            (None, _) => "the new tab",
        };
        let unsent = match act {
            Act::Click(_) | Act::DragAlong(..) | Act::Tap(_) | Act::Download(..) | Act::Hold(_) | Act::Drag(..) => {
                "; no click was sent"
            }
            Act::Type(..) | Act::TypeAtFocus(_) | Act::Press(..) => "; no key was sent",
            _ => "",
        };
        let was_delivered = std::mem::replace(&mut memo.is_delivered, true);
        let outcome = self.screen()?.act(act).await;
        memo.is_delivered = was_delivered || outcome.as_ref().err().is_none_or(Fault::may_have_been_delivered);
        outcome.map_err(|fault| match fault {
            Fault::NotYet(reason) => {
                Retry::Again(Failure::new(FailureClass::Timeout, format!("{subject} is {reason}{unsent}")))
            }
            other => other.into(),
        })
    }
}
