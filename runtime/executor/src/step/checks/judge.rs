//! One look at what an expectation or a guard says.

use yam_driver::{Act, Probe, Reading, Ref, State};
use yam_formats::plan::step::{Check, CheckKind, ElementTest, PagePart, TextRelation};
use yam_formats::run::Cause;

use super::expected::Expected;
use super::predicates::probe_for;
use super::verdict::{CheckOutcome, CheckVerdict};
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait};
use crate::resolve::{Lookup, Sought};
use crate::step::retry::Attempt;
use crate::step::session::Session;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// An expectation looks again until its claim holds.
    Truth,
    /// A guard takes either answer, and its step runs on this one.
    Answer { runs_if: bool },
}

pub(super) struct Claim<'a> {
    pub check: &'a Check,
    /// The check's element, or its set's container.
    pub sought: Option<Sought<'a>>,
    pub wanted: Wanted,
    /// The last look did not find the element, so its answer rests on that.
    pub found_nothing: bool,
    /// The element is not looked for again. The text by which a row was found may have been scrolled out of it.
    pub held: Option<Ref>,
    has_scrolled_to_text: bool,
}

impl Attempt for Claim<'_> {
    type Output = bool;

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<bool, Retry> {
        let (name, verdict) = self.look(session, memo, wait).await?;
        match (verdict.outcome, self.wanted) {
            (CheckOutcome::Holds, _) => return Ok(true),
            (CheckOutcome::Fails, Wanted::Answer { .. }) => return Ok(false),
            _ => {}
        }
        self.scroll_to_wanted_text(session).await?;
        let mut failure = self.untrue(session, &format!("{name} {}", verdict.seen));
        failure.cause = verdict.found.map(Cause::Found);
        Err(Retry::Again(
            verdict.details.into_iter().fold(failure, |failure, (about, found)| failure.finding(about, found)),
        ))
    }
}

impl<'a> Claim<'a> {
    pub(super) fn new(check: &'a Check, sought: Option<Sought<'a>>, wanted: Wanted) -> Self {
        Self { check, sought, wanted, found_nothing: false, held: None, has_scrolled_to_text: false }
    }

    pub(super) fn untrue(&self, session: &Session, message: &str) -> Failed {
        session.untrue(message, Expected::of(self.check))
    }

    /// Takes one look, and gives the check's subject with the verdict on it.
    pub(super) async fn look(
        &mut self,
        session: &mut Session,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<(String, CheckVerdict), Retry> {
        let Check { kind, is_negated } = self.check;
        let (name, verdict) = match (kind, &self.sought) {
            (CheckKind::Element { target, test }, Some(sought)) => {
                if let Some(element) = self.held {
                    return Ok((target.phrase.clone(), self.read_and_judge(test, element, session).await?));
                }
                let lookup = session.look_for(sought, memo, wait).await?;
                self.found_nothing = matches!(lookup, Lookup::Missing(_));
                return Ok((target.phrase.clone(), self.judge_element(test, lookup, sought, session).await?));
            }
            (CheckKind::Element { target, .. }, None) => {
                (target.phrase.clone(), CheckVerdict::cannot_be_judged("was not looked for"))
            }
            (CheckKind::Members { quantifier, set, test }, container) => {
                let members = session.members_of(set, container.as_ref(), memo, wait).await?;
                return session.judge_members(&members, *quantifier, test, *is_negated).await;
            }
            (CheckKind::Count { set, op, number }, container) => {
                let members = session.members_of(set, container.as_ref(), memo, wait).await?;
                return session.judge_count(&members, *op, number, *is_negated).await;
            }
            (CheckKind::Values { left, op, right }, _) => {
                (left.to_string(), session.values().relate(left, *op, right).await?)
            }
            (CheckKind::Dialog { is_present }, _) => ("a dialog".to_owned(), judge_dialog(*is_present, session).await?),
            (CheckKind::Holds { set, op, number }, container) => {
                let members = session.contents_of(set, None, container.as_ref(), memo, wait).await?;
                (members.place.clone(), session.judge_holds(&members, *op, number).await?)
            }
            (CheckKind::Listing(listing), container) => {
                session.judge_listing(listing, container.as_ref(), memo, wait).await?
            }
            (CheckKind::File { path, part, test }, _) => session.judge_file(path.as_ref(), *part, test).await?,
            (CheckKind::Accessible { least_impact, ignored_rules, .. }, sought) => {
                let element = match sought {
                    Some(sought) => Some(session.find(sought, memo, wait).await?.handle),
                    None => None,
                };
                let name = sought.as_ref().map_or("the page", |sought| &sought.target.phrase);
                (name.to_owned(), session.judge_accessibility(element, *least_impact, ignored_rules).await?)
            }
            // It has an attempt of its own, and no guard can say it.
            (CheckKind::Looks { .. }, _) => ("the picture".to_owned(), CheckVerdict::cannot_be_judged("was not taken")),
            (CheckKind::Quiet, _) => ("the page".to_owned(), CheckVerdict::new(true, "is quiet")),
            (CheckKind::Sent(sent), _) => ("the page".to_owned(), session.judge_sent(sent).await?),
            (CheckKind::NoConsoleErrors, _) => ("the page".to_owned(), session.judge_console(memo)?),
            (CheckKind::Page { part, test }, _) => session.judge_page(*part, test).await?,
        };
        Ok((name, verdict.negated_if(*is_negated)))
    }

    async fn judge_element(
        &self,
        test: &ElementTest,
        lookup: Lookup,
        sought: &Sought<'_>,
        session: &mut Session,
    ) -> Result<CheckVerdict, Retry> {
        let of_nothing = CheckVerdict::new(self.check.holds_of_nothing(), "is not there");
        match lookup {
            Lookup::One(element, _) => self.read_and_judge(test, element.handle, session).await,
            Lookup::Hidden(_) | Lookup::Missing(_) if sought.may_be_missing => Ok(of_nothing),
            // Skipping a step does no harm, but running one or passing on a guess might.
            Lookup::Unrecognised(_, doubt) => match self.wanted {
                Wanted::Answer { runs_if } if of_nothing.holds() != runs_if => Ok(of_nothing),
                _ => Err(Retry::Again(doubt)),
            },
            Lookup::Many(why) | Lookup::Hidden(why) | Lookup::Missing(why) => Err(Retry::Again(why)),
        }
    }

    async fn read_and_judge(
        &self,
        test: &ElementTest,
        element: Ref,
        session: &mut Session,
    ) -> Result<CheckVerdict, Retry> {
        let reading = session.read(element, &probe_for(test)).await?;
        Ok(session.values().judge(test, &reading).await?.negated_if(self.check.is_negated))
    }

    /// Some pages fade their text in only as it is scrolled to.
    async fn scroll_to_wanted_text(&mut self, session: &mut Session) -> Result<(), Retry> {
        if let CheckKind::Page { part: PagePart::Text, test } = &self.check.kind
            && test.relation == TextRelation::Contains
            && !self.check.is_negated
            && !self.has_scrolled_to_text
        {
            self.has_scrolled_to_text = true;
            let text = session.values().text(&test.expected)?;
            // An application that has no page has nothing to scroll.
            let _ = session.screen()?.act(&Act::RevealText(text)).await;
        }
        Ok(())
    }
}

async fn judge_dialog(is_expected: bool, session: &mut Session) -> Result<CheckVerdict, Retry> {
    let tree = session.screen()?.tree(None).await?;
    let is_drawn = tree.elements().any(|at| tree[at].role.ends_with("dialog") && !tree[at].is(State::Behind));
    let is_there = is_drawn || !session.dialogs_seen.is_empty();
    Ok(CheckVerdict::new(is_there == is_expected, if is_there { "has opened" } else { "has not opened" }))
}

impl Session {
    pub(crate) async fn read(&mut self, element: Ref, probe: &Probe) -> Result<Reading, Retry> {
        let reading = self.screen()?.read(element, probe).await?;
        self.note_password(&reading);
        Ok(reading)
    }

    pub(super) fn note_password(&self, reading: &Reading) {
        if let (true, Some(password)) = (reading.password, &reading.value) {
            self.shared.secrets.add(password);
        }
    }
}
