//! One look at what an expectation or a guard says.

use serde_json::Value;
use yam_driver::{Act, Probe, Reading, Ref, State};
use yam_formats::plan::step::{Op, Predicate, PredicateKind as Kind, Quantifier, Set, Subject};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Cause, Failure, FailureClass};

use super::predicates::probe_for;
use super::verdict::{Outcome, Verdict};
use crate::Failed;
use crate::resolve::{Lookup, Sought};
use crate::step::Trace;
use crate::step::retry::{Attempt, Retry, Wait};
use crate::step::session::Session;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// An expectation looks again until its claim holds.
    Truth,
    /// A guard takes either answer, and its step runs on this one.
    Answer { runs_if: bool },
}

pub(super) struct Claim<'a> {
    pub subject: Subject,
    pub predicate: &'a Predicate,
    pub set: Option<Set>,
    pub sought: Option<Sought<'a>>,
    pub wanted: Wanted,
    /// The last look did not find the element, so its answer rests on that.
    pub found_nothing: bool,
    has_scrolled_to_text: bool,
}

impl Attempt for Claim<'_> {
    async fn attempt(&mut self, session: &mut Session<'_>, trace: &mut Trace, wait: Wait) -> Result<Value, Retry> {
        let (name, verdict) = self.look(session, trace, wait).await?;
        match (verdict.outcome, self.wanted) {
            (Outcome::Holds, _) => return Ok(true.into()),
            (Outcome::Fails, Wanted::Answer { .. }) => return Ok(false.into()),
            _ => {}
        }
        self.scroll_to_wanted_text(session).await?;
        let mut failure = self.untrue(session, &format!("{name} {}", verdict.seen));
        failure.cause = verdict.found.map(Cause::Found);
        Err(Retry::Again(failure))
    }
}

impl<'a> Claim<'a> {
    pub(super) fn new(
        subject: Subject,
        predicate: &'a Predicate,
        set: Option<Set>,
        sought: Option<Sought<'a>>,
        wanted: Wanted,
    ) -> Self {
        Self { subject, predicate, set, sought, wanted, found_nothing: false, has_scrolled_to_text: false }
    }

    pub(super) fn untrue(&self, session: &Session<'_>, message: &str) -> Failed {
        let says_none = self.set.is_some_and(|set| set.quantifier == Quantifier::No);
        let of_each = Predicate { negate: self.predicate.negate != says_none, ..self.predicate.clone() };
        session.untrue(&of_each, message)
    }

    /// What was looked at, and how it was.
    pub(super) async fn look(
        &mut self,
        session: &mut Session<'_>,
        trace: &mut Trace,
        wait: Wait,
    ) -> Result<(String, Verdict), Retry> {
        let predicate = self.predicate;
        if let Some(set) = self.set {
            return session.judge_set(set, predicate, self.sought.as_ref(), trace, wait).await;
        }
        match (self.subject, &self.sought) {
            (Subject::Target, Some(sought)) => {
                let lookup = session.look_for(sought, trace, wait).await?;
                self.found_nothing = matches!(lookup, Lookup::Missing(_));
                let verdict = self.judge_element(lookup, sought, session).await?;
                Ok((sought.target.phrase.clone(), verdict))
            }
            (Subject::Scope, _) => {
                let name = predicate.left.as_ref().map(ValueRef::to_string).unwrap_or_default();
                Ok((name, session.values().relate(predicate).await?))
            }
            (Subject::Dialog, _) => {
                let tree = session.surface()?.tree(None).await?;
                let is_drawn =
                    tree.elements().any(|at| tree[at].role.ends_with("dialog") && !tree[at].is(State::Behind));
                let is_there = is_drawn || !session.dialogs_seen.is_empty();
                let seen = if is_there { "has opened" } else { "has not opened" };
                Ok((
                    "a dialog".to_owned(),
                    Verdict::new(is_there == (predicate.kind == Kind::Present), predicate, seen),
                ))
            }
            _ => session.judge_page(predicate).await,
        }
    }

    async fn judge_element(
        &self,
        lookup: Lookup,
        sought: &Sought<'_>,
        session: &mut Session<'_>,
    ) -> Result<Verdict, Retry> {
        let of_nothing = Verdict::plain(self.predicate.holds_of_nothing(), "is not there");
        match lookup {
            Lookup::One(element, _) => {
                let reading = session.read(element.handle, &probe_for(self.predicate)).await?;
                Ok(session.values().judge(self.predicate, &reading).await?)
            }
            Lookup::Hidden(_) | Lookup::Missing(_) if sought.may_be_missing => Ok(of_nothing),
            // Skipping a step does no harm, but running one or passing on a guess might.
            Lookup::Unrecognised(_, doubt) => match self.wanted {
                Wanted::Answer { runs_if } if of_nothing.holds() != runs_if => Ok(of_nothing),
                _ => Err(Retry::Again(doubt)),
            },
            Lookup::Many(why) | Lookup::Hidden(why) | Lookup::Missing(why) => Err(Retry::Again(why)),
        }
    }

    /// Some pages fade their text in only as it is scrolled to.
    async fn scroll_to_wanted_text(&mut self, session: &mut Session<'_>) -> Result<(), Retry> {
        let wants_text =
            self.subject == Subject::Page && self.predicate.kind == Kind::TextContains && !self.predicate.negate;
        if let (true, false, Some(value)) = (wants_text, self.has_scrolled_to_text, &self.predicate.value) {
            self.has_scrolled_to_text = true;
            let text = session.values().text(value)?;
            // An application that has no page has nothing to scroll.
            let _ = session.surface()?.act(&Act::RevealText(text)).await;
        }
        Ok(())
    }
}

impl Session<'_> {
    pub(crate) async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading, Retry> {
        let reading = self.surface()?.read(element, probe).await?;
        self.note_password(&reading);
        Ok(reading)
    }

    pub(super) fn note_password(&self, reading: &Reading) {
        if let (true, Some(password)) = (reading.password, &reading.value) {
            self.shared.secrets.add(password);
        }
    }

    /// The failure of a check, with what it expected.
    pub(crate) fn untrue(&self, predicate: &Predicate, message: &str) -> Failed {
        let failure = Failure::new(FailureClass::Assertion, message);
        let value = predicate.value.as_ref().or(predicate.right.as_ref());
        let Some(expected) = value.and_then(|value| self.values().text(value).ok()) else { return failure };
        let relation = match (predicate.kind, predicate.op) {
            (Kind::TextContains | Kind::TitleContains | Kind::UrlContains, _) | (_, Some(Op::Contains)) => {
                "text containing "
            }
            (Kind::TextMatches | Kind::TitleMatches | Kind::UrlMatches, _) | (_, Some(Op::Matches)) => "text matching ",
            (_, Some(Op::Gt)) => "more than ",
            (_, Some(Op::Lt)) => "less than ",
            (_, Some(Op::AtLeast)) => "at least ",
            (_, Some(Op::AtMost)) => "at most ",
            _ => "",
        };
        let negation = if predicate.negate || predicate.op == Some(Op::Ne) { "anything but " } else { "" };
        failure.finding("expected", format!("{negation}{relation}{}", self.values().quoted(&expected)))
    }
}
