//! Ticking boxes and choosing options, which take a look before the click and another after it.

use serde_json::Value;
use yam_driver::{Act, Acted, Choice, Node, Probe, Ref, State, Tree};
use yam_formats::plan::step::{OptionChoice, Step, Target};
use yam_formats::run::{Failure, FailureClass};
use yam_matching::features::headline;

use super::sliding::Slide;
use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::{Retry, Wait};
use crate::resolve::{Lookup, Sought};
use crate::step::purpose_of;
use crate::step::retry::Attempt;
use crate::step::session::Session;
use crate::values::data_failure;

const OPTION_ROLES: [&str; 5] = ["option", "menuitemradio", "menuitemcheckbox", "menuitem", "radio"];

struct Tick<'a> {
    sought: Sought<'a>,
    wanted: bool,
    is_clicked: bool,
}

impl Attempt for Tick<'_> {
    type Output = ();

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<(), Retry> {
        let phrase = &self.sought.target.phrase;
        let element = match session.look_for(&self.sought, memo, wait).await? {
            // Ticking an item may well take it off its list, or lead to another page.
            Lookup::Missing(_) | Lookup::Hidden(_) if self.is_clicked => return Ok(()),
            lookup => lookup.into_element()?,
        };
        let reading = session.read(element.handle, &Probe::default()).await?;
        match reading.checked {
            Some(checked) if checked == self.wanted => Ok(()),
            _ if self.is_clicked => Err(Retry::not_yet(format!(
                "{phrase} was clicked once, but did not become {}checked",
                if self.wanted { "" } else { "un" }
            ))),
            _ if !reading.checkable => {
                Err(data_failure(format!("{phrase} is not something that can be checked")).into())
            }
            _ if reading.role == "radio" && !self.wanted => {
                Err(data_failure(format!("{phrase} is a radio button; check another one instead")).into())
            }
            _ => {
                session.send(self.sought.step, memo, &Act::click(element.handle)).await?;
                self.is_clicked = true;
                Err(Retry::Onward)
            }
        }
    }
}

struct Select<'a> {
    sought: Sought<'a>,
    choice: Choice,
    selected: bool,
    /// For a list that the page draws itself, once it is open: the options of that name that were on show before.
    opened: Option<Vec<Ref>>,
    slide: Slide,
}

impl Attempt for Select<'_> {
    type Output = Acted;

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<Acted, Retry> {
        let step = self.sought.step;
        let phrase = &self.sought.target.phrase;
        let options = match (&self.opened, &self.choice) {
            (Some(before), Choice::Label(label)) => {
                drawn_options(session, label).await?.into_iter().filter(|option| !before.contains(option)).collect()
            }
            _ => {
                let list = session.find(&self.sought, memo, wait).await?;
                if let ("slider", Choice::Label(wanted) | Choice::Value(wanted), true) =
                    (list.role.as_str(), &self.choice, self.selected)
                {
                    return self.slide.towards(wanted, list.handle, &self.sought, session, memo).await;
                }
                let (false, Choice::Label(label)) = (list.tag == "select", &self.choice) else {
                    return session
                        .send(
                            step,
                            memo,
                            &Act::Select { target: list.handle, choice: self.choice.clone(), selected: self.selected },
                        )
                        .await;
                };
                let tree = session.screen()?.tree(Some(list.handle)).await?;
                let inside: Vec<usize> =
                    tree.elements().filter(|at| OPTION_ROLES.contains(&tree[*at].role.as_str())).collect();
                if inside.is_empty() {
                    let is_open = tree.nodes.first().is_some_and(|list| list.is(State::Expanded));
                    let before = if is_open { Vec::new() } else { drawn_options(session, label).await? };
                    if !is_open {
                        session.send(step, memo, &Act::click(list.handle)).await?;
                    }
                    self.opened = Some(before);
                    return Err(Retry::Onward);
                }
                called(&tree, &inside, label)
            }
        };
        let [option] = options[..] else {
            let message = format!("{phrase} offers {} like that", yam_formats::counted(options.len(), "option"));
            let mut failure = Failure::new(FailureClass::Timeout, message);
            if wait.is_last {
                failure = failure.finding("on show", options_on_show(session).await?);
            }
            return Err(Retry::Again(failure));
        };
        let reading = session.read(option, &Probe::default()).await?;
        let is_chosen = reading.selected || reading.checked == Some(true);
        // In a list that has dropped down, `aria-selected` may only mean highlighted, and the click also closes it.
        let toggles = reading.multiple || reading.checked.is_some();
        let needs_click = is_chosen != self.selected || (self.opened.is_some() && self.selected && !toggles);
        if needs_click { session.send(step, memo, &Act::click(option)).await } else { Ok(Acted::Done) }
    }
}

/// The options with that name, or else with that as their first line.
fn called(tree: &Tree, options: &[usize], label: &str) -> Vec<Ref> {
    let has_exact = options.iter().any(|at| tree[*at].label() == label);
    let name = |at: usize| if has_exact { Some(tree[at].label()) } else { headline(tree, at) };
    options.iter().filter(|at| name(**at) == Some(label)).filter_map(|at| tree[*at].handle).collect()
}

async fn options_on_show(session: &mut Session) -> Result<String, Retry> {
    const MOST_LISTED: usize = 12;
    let tree = session.screen()?.tree(None).await?;
    let is_option =
        |node: &&Node| OPTION_ROLES.contains(&node.role.as_str()) && node.tag != "option" && node.is_visible();
    let options: Vec<&Node> = tree.nodes.iter().filter(is_option).collect();
    let mut listed: Vec<String> = options
        .iter()
        .take(MOST_LISTED)
        .map(|node| format!("\"{}\"", yam_formats::shortened(node.label(), 40)))
        .collect();
    if options.len() > MOST_LISTED {
        listed.push(format!("{} more", options.len() - MOST_LISTED));
    }
    Ok(if listed.is_empty() { "no option".to_owned() } else { listed.join(", ") })
}

/// Anywhere on the page, since a list that drops down is often drawn far from its field.
async fn drawn_options(session: &mut Session, label: &str) -> Result<Vec<Ref>, Retry> {
    let tree = session.screen()?.tree(None).await?;
    let is_drawn = |node: &Node| OPTION_ROLES[..4].contains(&node.role.as_str()) && node.tag != "option";
    let (behind, in_front): (Vec<usize>, Vec<usize>) =
        tree.elements().filter(|at| is_drawn(&tree[*at])).partition(|at| tree[*at].is(State::Behind));
    let options = called(&tree, &in_front, label);
    Ok(if options.is_empty() { called(&tree, &behind, label) } else { options })
}

impl Session {
    pub(super) async fn set_checked(
        &mut self,
        step: &Step,
        target: &Target,
        wanted: bool,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let tick = Tick { sought: self.seek(step, target, purpose_of(step), false)?, wanted, is_clicked: false };
        self.retry(step, memo, step.limit(), tick).await?;
        Ok(Value::Null)
    }

    pub(super) fn choice(&self, option: &OptionChoice) -> Result<Choice, Failed> {
        Ok(match option {
            OptionChoice::Label(label) => Choice::Label(yam_formats::collapsed(&self.values().text(label)?)),
            OptionChoice::Value(value) => Choice::Value(self.values().text(value)?),
            OptionChoice::Index(index) => Choice::Index(*index),
        })
    }

    pub(super) async fn select(
        &mut self,
        step: &Step,
        target: &Target,
        choice: Choice,
        selected: bool,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let sought = self.seek(step, target, purpose_of(step), false)?;
        let select = Select { sought, choice, selected, opened: None, slide: Slide::default() };
        self.retry(step, memo, step.limit(), select).await.map(Acted::into_value)
    }
}
