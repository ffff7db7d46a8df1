//! One step of a plan.

mod action;
mod check;
mod computation;
mod kind;
mod lead_in;
mod requests;
mod setting;
mod target;
mod visit;
pub mod written;

use std::time::Duration;

pub use action::Action;
pub use check::{
    Check, CheckKind, ElementState, ElementTest, FilePart, Guard, GuardMode, Impact, ListTest, Listing, Op, Order,
    PagePart, Quantifier, Set, TextRelation, TextTest, baseline_file,
};
pub use computation::{Arithmetic, Computation, DateShift, DateUnit, Operator, UniqueKind};
pub use kind::{
    AnswerWait, Cookies, DialogReply, ElementAction, Expectation, OptionChoice, OutputCapture, PageAction, Point,
    ReadSource, RequestCall, RequestSource, StepKind, StoryCall, TextRange,
};
pub use lead_in::{LeadIn, MOST_TURNS, Repetition, User};
pub use requests::{MockBody, Mocking, Requests, ResponseWait, SentRequests};
use serde_json::Number;
pub use setting::{Setting, TimeUnit};
pub use target::{Target, TargetScope, TargetStatus};
pub use visit::Slot;

use super::custom::Custom;
pub use super::noun::Noun;
use super::value::ValueRef;
use crate::SortedMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    pub guard: Option<Box<Guard>>,
    pub lead_in: Option<Box<LeadIn>>,
    /// As in `Sign in#3`.
    pub id: String,
    pub story_name: String,
    pub line: u32,
    pub text: String,
    pub timeout_ms: u64,
    /// It may cost money or destroy something, going by its words.
    pub side_effect: bool,
    /// What it captures is a secret.
    pub captures_a_secret: bool,
}

impl Step {
    /// A step that has no place in a story yet.
    pub fn new(kind: StepKind) -> Self {
        Self {
            kind,
            guard: None,
            lead_in: None,
            id: String::new(),
            story_name: String::new(),
            line: 0,
            text: String::new(),
            timeout_ms: 0,
            side_effect: false,
            captures_a_secret: false,
        }
    }

    /// `Switch to the "Payment" frame`, for a phrase such as `the Payment frame`.
    pub fn entering_frame(phrase: &str) -> Self {
        let target = Target { scope: Some(TargetScope::Frame), ..Target::new(phrase) };
        Self::new(StepKind::Element { target, action: ElementAction::EnterFrame })
    }

    pub fn action(&self) -> Action {
        self.kind.action()
    }

    pub fn is_cleanup(&self) -> bool {
        self.lead_in.as_ref().is_some_and(|lead_in| lead_in.is_cleanup)
    }

    pub fn repetition(&self) -> Option<&Repetition> {
        self.lead_in.as_ref()?.repetition.as_ref()
    }

    /// The name by which a `For each` calls the item of each turn.
    pub fn loop_item(&self) -> Option<&str> {
        match self.repetition()? {
            Repetition::ForEach { item, .. } => Some(item),
            Repetition::Times(_) => None,
        }
    }

    /// Who performs it, if not the user whose turn it is.
    pub fn performer(&self) -> Option<&User> {
        self.lead_in.as_ref()?.user.as_ref()
    }

    /// The names of the users that it acts as or switches to.
    pub fn user_names(&self) -> impl Iterator<Item = &ValueRef> {
        let switched_to = if let StepKind::SwitchUser(user) = &self.kind { Some(user) } else { None };
        self.performer().into_iter().chain(switched_to).filter_map(|user| match user {
            User::Main => None,
            User::Named(name) => Some(name),
        })
    }

    /// Whether it is sure to be performed, once, when its line is reached.
    pub fn is_plain(&self) -> bool {
        self.guard.is_none() && self.lead_in.is_none()
    }

    /// How long it may take.
    pub fn limit(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    /// The first element that its sentence names. A guard and a custom step have their own.
    pub fn target(&self) -> Option<&Target> {
        match &self.kind {
            StepKind::Element { target, .. } | StepKind::SiteTool { target, .. } => Some(target),
            StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => expectation.check.target(),
            StepKind::Read { source, .. } => source.target(),
            StepKind::Screenshot { of, .. } => of.as_ref(),
            _ => None,
        }
    }

    /// The field that it types into, with the text.
    pub fn typing(&self) -> Option<(&Target, &ValueRef)> {
        match &self.kind {
            StepKind::Element {
                target,
                action: ElementAction::Type(text) | ElementAction::TypeAndPress { text, .. },
            } => Some((target, text)),
            _ => None,
        }
    }

    /// Where it drags its element to.
    fn destination(&self) -> Option<&Target> {
        match &self.kind {
            StepKind::Element { action: ElementAction::DragTo(destination), .. } => Some(destination),
            _ => None,
        }
    }

    /// The element of its guard, unless that is the step's own.
    fn guarded_target(&self) -> Option<&Target> {
        let guarded = self.guard.as_ref()?.check.target()?;
        let is_own = self.target().is_some_and(|own| own.phrase == guarded.phrase);
        if is_own { None } else { Some(guarded) }
    }

    /// Every target, in the order in which they are looked for.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        let of_custom = self.custom().into_iter().flat_map(|custom| custom.targets.values());
        let ignored = match self.check().map(|check| &check.kind) {
            Some(CheckKind::Looks { ignoring, .. }) => ignoring.as_slice(),
            _ => &[],
        };
        [self.guarded_target(), self.target(), self.destination()].into_iter().flatten().chain(ignored).chain(of_custom)
    }

    /// What it expects or waits for on the page or among the values.
    pub fn check(&self) -> Option<&Check> {
        match &self.kind {
            StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => Some(&expectation.check),
            _ => None,
        }
    }

    /// Whether it fails when the application is not as it says.
    pub fn asserts(&self) -> bool {
        match &self.kind {
            StepKind::Expect(_) | StepKind::WaitFor(_) | StepKind::WaitForAnswer(_) => true,
            StepKind::WaitForResponse(_) => true,
            StepKind::Dialog(reply) => reply.must_say.is_some(),
            _ => false,
        }
    }

    /// The seconds of its `within N seconds`.
    pub fn within(&self) -> Option<&Number> {
        match &self.kind {
            StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => expectation.within.as_ref(),
            StepKind::WaitForAnswer(wait) => wait.within.as_ref(),
            StepKind::WaitForResponse(wait) => wait.within.as_ref(),
            StepKind::CallStory(call) => call.within.as_ref(),
            _ => None,
        }
    }

    /// The name under which it remembers a value.
    pub fn capture(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Read { capture, .. } | StepKind::Compute { capture, .. } => Some(capture),
            StepKind::Element {
                action: ElementAction::Download { capture } | ElementAction::Evaluate { capture, .. },
                ..
            } => capture.as_deref(),
            StepKind::Page(PageAction::Evaluate { capture, .. }) => capture.as_deref(),
            StepKind::Request(call) => call.capture.as_deref(),
            StepKind::WaitForResponse(wait) => wait.capture.as_deref(),
            StepKind::CallStory(call) => call.capture.as_ref().map(|capture| capture.name.as_str()),
            _ => None,
        }
    }

    pub fn capture_mut(&mut self) -> Option<&mut String> {
        match &mut self.kind {
            StepKind::Read { capture, .. } | StepKind::Compute { capture, .. } => Some(capture),
            StepKind::Element {
                action: ElementAction::Download { capture } | ElementAction::Evaluate { capture, .. },
                ..
            }
            | StepKind::Page(PageAction::Evaluate { capture, .. }) => capture.as_mut(),
            StepKind::Request(call) => call.capture.as_mut(),
            StepKind::WaitForResponse(wait) => wait.capture.as_mut(),
            StepKind::CallStory(call) => call.capture.as_mut().map(|capture| &mut capture.name),
            _ => None,
        }
    }

    /// Whether what it captures can be anything but a text or a number.
    pub fn may_capture_a_list(&self) -> bool {
        match &self.kind {
            StepKind::Compute { value, .. } => {
                matches!(&**value, Computation::Copy(copied) if copied.as_literal().is_none())
            }
            StepKind::Element { action, .. } => matches!(action, ElementAction::Evaluate { .. }),
            StepKind::Read { .. } => false,
            _ => true,
        }
    }

    pub fn custom(&self) -> Option<&Custom> {
        match &self.kind {
            StepKind::Custom(custom) => Some(custom),
            _ => None,
        }
    }

    pub fn story_call(&self) -> Option<&StoryCall> {
        match &self.kind {
            StepKind::CallStory(call) => Some(call),
            _ => None,
        }
    }

    /// The name of the request that it sends, if the sentence spells that out.
    pub fn request_name(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Request(call) if let RequestSource::Named { name, .. } = &call.source => name.as_literal(),
            StepKind::WaitForAnswer(wait) => wait.request.as_literal(),
            _ => None,
        }
    }

    /// The values that it gives to a named request.
    pub fn request_inputs(&self) -> Option<&SortedMap<ValueRef>> {
        match &self.kind {
            StepKind::Request(call) if let RequestSource::Named { inputs, .. } = &call.source => Some(inputs),
            _ => None,
        }
    }

    /// The page's requests that it looks at.
    pub fn watched_requests(&self) -> impl Iterator<Item = &Requests> {
        let checks = self.check().into_iter().chain(self.guard.as_ref().map(|guard| &guard.check));
        let sent = checks.filter_map(|check| match &check.kind {
            CheckKind::Sent(sent) => Some(&sent.requests),
            _ => None,
        });
        sent.chain(if let StepKind::WaitForResponse(wait) = &self.kind { Some(&wait.requests) } else { None })
    }

    /// Whether all that it says of the page's requests is that some such request is sent.
    pub fn only_awaits_a_request(&self) -> bool {
        let awaits_one = |check: &Check| match &check.kind {
            CheckKind::Sent(sent) => sent.times.is_none() && !check.is_negated,
            _ => true,
        };
        let is_about_requests = |check: &Check| matches!(check.kind, CheckKind::Sent(_));
        self.check().is_none_or(awaits_one) && !self.guard.as_ref().is_some_and(|guard| is_about_requests(&guard.check))
    }

    /// The address that it is sure to go to when it is performed. A guard may skip it, so a guarded step has none.
    pub fn certain_address(&self) -> Option<&ValueRef> {
        match &self.kind {
            StepKind::Page(PageAction::Navigate(url)) if self.guard.is_none() => Some(url),
            _ => None,
        }
    }

    /// Every reference that the step reads, those in its phrases too.
    pub fn references(&self) -> Vec<ValueRef> {
        let in_phrases = self.targets().flat_map(|target| ValueRef::references_in(&target.phrase));
        let mut references: Vec<ValueRef> = in_phrases.map(|(_, reference)| reference).collect();
        self.clone().visit(|slot| {
            if let Slot::Value(value) = slot {
                references.extend(value.parts().iter().filter(|part| part.as_literal().is_none()).cloned());
            }
        });
        references
    }

    /// The step, and then the sentences that it is made of if it is a custom one.
    pub fn with_parts(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.custom().into_iter().flat_map(|custom| &custom.body.steps))
    }

    /// Whether its action does, whatever its guard looks at.
    pub fn needs_a_page(&self) -> bool {
        match &self.kind {
            StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => expectation.check.needs_a_page(),
            StepKind::Custom(custom) => custom.body.steps.iter().any(Self::needs_a_page),
            StepKind::WaitForAnswer(_) | StepKind::Request(_) | StepKind::CallStory(_) | StepKind::Sleep { .. } => {
                false
            }
            StepKind::Compute { .. } | StepKind::SwitchUser(_) | StepKind::Mock(_) | StepKind::SetOffline(_) => false,
            StepKind::Emulate(_) => false,
            _ => true,
        }
    }

    /// Whether a page commonly opens a dialog in answer to this step.
    pub fn may_open_dialog(&self) -> bool {
        use Action::*;
        self.with_parts().any(|step| {
            matches!(
                step.action(),
                Click | DoubleClick | RightClick | HoverAndClick | Press | TypeAndPress | Submit | Navigate
            )
        })
    }
}
