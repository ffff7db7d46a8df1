//! `Expand` and `Collapse`: a click that something already in that state must not get.

use serde_json::Value;
use yam_driver::{Act, Node, Probe, State, Tree};
use yam_formats::plan::step::{Step, Target};
use yam_formats::run::{Failure, FailureClass};

use crate::Failed;
use crate::attempt::{Memo, Retry, Wait};
use crate::resolve::Sought;
use crate::step::purpose_of;
use crate::step::retry::Attempt;
use crate::step::session::Session;

struct Expand<'a> {
    sought: Sought<'a>,
    wanted: bool,
    is_clicked: bool,
}

fn has_a_state(node: &Node) -> bool {
    node.is(State::Expanded) || node.is(State::Collapsed)
}

/// The element that opens and closes the tree's root: the root itself, or else the first control inside it.
async fn toggle_in<'t>(tree: &'t Tree, session: &mut Session) -> Result<Option<&'t Node>, Retry> {
    let summary = tree.nodes.get(1).filter(|first| first.tag == "summary");
    if let Some(own) = summary.into_iter().chain(tree.nodes.first()).find(|node| has_a_state(node)) {
        return Ok(Some(own));
    }
    let first = tree.nodes.iter().skip(1).find(|node| node.is_visible() && node.is_control());
    let Some(control @ Node { handle: Some(handle), .. }) = first else { return Ok(None) };
    // A dropdown or a menu in a section is open or closed too, but that says nothing of the section.
    let probe = Probe { attribute: Some("aria-haspopup".to_owned()), ..Probe::default() };
    let opens_a_popup = session.read(*handle, &probe).await?.attribute.is_some_and(|kind| kind != "false");
    Ok((has_a_state(control) && control.role != "combobox" && !opens_a_popup).then_some(control))
}

impl Attempt for Expand<'_> {
    type Output = ();

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<(), Retry> {
        let element = session.find(&self.sought, memo, wait).await?.handle;
        let tree = session.screen()?.tree(Some(element)).await?;
        let phrase = &self.sought.target.phrase;
        let toggle = toggle_in(&tree, session).await?;
        let Some((toggle, is_expanded)) = toggle.and_then(|it| Some((it.handle?, it.is(State::Expanded)))) else {
            let failure =
                Failure::new(FailureClass::Assertion, format!("{phrase} does not say whether it is expanded"));
            return Err(Retry::Again(failure.next("name its button, or click it")));
        };
        if is_expanded == self.wanted {
            return Ok(());
        }
        if self.is_clicked {
            let state = if is_expanded { "expanded" } else { "collapsed" };
            return Err(Retry::not_yet(format!("{phrase} was clicked once, and is still {state}")));
        }
        session.send(self.sought.step, memo, &Act::click(toggle)).await?;
        self.is_clicked = true;
        Err(Retry::Onward)
    }
}

impl Session {
    pub(super) async fn set_expanded(
        &mut self,
        step: &Step,
        target: &Target,
        wanted: bool,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        // The state that it has now may be one that the last action is about to change.
        self.await_what_it_set_off(step, memo).await?;
        let expand = Expand { sought: self.seek(step, target, purpose_of(step), false)?, wanted, is_clicked: false };
        self.retry(step, memo, step.limit(), expand).await.map(|()| Value::Null)
    }
}
