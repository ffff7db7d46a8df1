//! Turns a task's refs into live elements, refusing any that is stale.

use tokio::time::timeout;
use yam_driver::{Fault, Probe, Ref, SoleElement, Tree};
use yam_formats::calls::ChosenBy;
use yam_formats::plan::step::{Action, ElementAction, OptionChoice, Step, StepKind};
use yam_formats::plan::value::text_of;
use yam_formats::trajectory::Named;
use yam_matching::ground::Use;

use super::Live;
use super::naming::{drafted, rename_target};
use super::task::Task;
use crate::answer::{Answer, Refusal};
use crate::view::{Element, Known};

impl Live {
    /// Enters the frame of the task's elements, gives them their phrases, and gives each with its target's id.
    pub(super) async fn elements_of(&mut self, task: &mut Task) -> Answer<Vec<(String, Ref)>> {
        let known = task.refs.iter().map(|(name, _)| self.refs.find(name)).collect::<Answer<Vec<Known>>>()?;
        let Ok(screen) = self.session.screen() else { return Ok(Vec::new()) };
        if let Some(sole) = screen.sole_element() {
            return self.the_sole_element(sole, known.first(), task).await;
        }
        if known.windows(2).any(|pair| pair[0].frames != pair[1].frames) {
            return Err(Refusal::invalid("the two elements must be in the same frame"));
        }
        let is_about_the_tab = |step: &Step| {
            step.action().loads_a_page()
                || matches!(step.action(), Action::SwitchWindow | Action::CloseWindow | Action::SwitchUser)
                || step.action() == Action::SwitchFrame && step.target().is_none()
        };
        let frames = match known.first() {
            Some(first) => first.frames.to_vec(),
            None if task.steps.iter().any(is_about_the_tab) => Vec::new(),
            None => self.frames.clone(),
        };
        self.enter_frames(&frames, Some(&mut task.line)).await?;
        if known.is_empty() {
            return Ok(Vec::new());
        }
        let tree = self.tree().await?;
        let mut pinned = Vec::new();
        for ((name, id), Known { element, .. }) in task.refs.clone().into_iter().zip(known) {
            let named = match tree.find(element.handle) {
                Some(index) => self.name_present_element(task, (&name, &id), element, &tree, index).await?,
                None => self.name_missing_element(task, (&name, &id), element, &tree).await?,
            };
            let id = match named {
                Some(named) => {
                    let new_id = rename_target(&mut task.steps, &id, &named.phrase);
                    task.line.targets.push(named);
                    new_id
                }
                None => {
                    task.line.unwritten = Some("no phrase tells this element from the others".to_owned());
                    id
                }
            };
            pinned.push((id, element.handle));
        }
        Ok(pinned)
    }

    async fn name_present_element(
        &mut self,
        task: &mut Task,
        (name, id): (&str, &str),
        element: Element,
        tree: &Tree,
        index: usize,
    ) -> Answer<Option<Named>> {
        let changes_things = task.steps.iter().any(|step| step.action().can_change_things());
        if changes_things && Element::at(tree, index) != element {
            return Err(Refusal::stale(
                name,
                "has been relabelled or its row has changed, so it may stand for something else",
            ));
        }
        if tree[index].attr("type").eq_ignore_ascii_case("password") {
            self.keep_typed_text_secret(task);
        }
        if task.args.by != Some(ChosenBy::Value) {
            task.steps.iter_mut().for_each(|step| choose_by_label(step, tree, index));
        }
        self.mark_label_as_input(task, tree, index)?;
        if task.line.describe.is_none() {
            task.line.describe = Some(self.description(tree, index, name));
        }
        Ok(self.name_for(task, tree, index, id).await)
    }

    /// An element that is not on show may be waited for, and one that has gone may be checked for that.
    async fn name_missing_element(
        &mut self,
        task: &Task,
        (name, id): (&str, &str),
        element: Element,
        now: &Tree,
    ) -> Answer<Option<Named>> {
        let limit = self.session.step_limit();
        let reading = timeout(limit, self.session.screen()?.read(element.handle, &Probe::default())).await;
        let last_seen = self.views.iter().find(|view| view.find(element.handle).is_some()).cloned();
        let place = last_seen.as_ref().and_then(|view| view.find(element.handle));
        let is_this_page = place.is_some_and(|(document, _)| document.tree.url == now.url)
            || self.views.front().is_some_and(|view| view.find(element.handle).is_some());
        let expects_it_gone = task.steps.iter().all(|step| step.check().is_some_and(|check| check.holds_of_nothing()));
        match reading.map_err(|_| Refusal::unanswered())? {
            Err(Fault::Stale) if !(expects_it_gone && is_this_page) => {
                return Err(Refusal::stale(name, "is no longer on the page"));
            }
            Ok(reading) if reading.password => self.keep_typed_text_secret(task),
            Err(Fault::Stale) | Ok(_) => {}
            Err(other) => return Err(other.into()),
        }
        let Some((document, index)) = place else { return Ok(None) };
        Ok(self.name_for(task, &document.tree, index, id).await)
    }

    async fn name_for(&mut self, task: &Task, tree: &Tree, index: usize, id: &str) -> Option<Named> {
        task.line.intent.as_ref()?;
        self.name(tree, index, task.steps.first()?, id).await
    }

    fn keep_typed_text_secret(&mut self, task: &Task) {
        let typed = task.steps.iter().filter_map(|step| step.typing()?.1.as_literal().map(str::to_owned));
        let marked = task.input.as_ref().and_then(|name| self.session.inputs().get(name)).map(text_of);
        typed.chain(marked).for_each(|text| self.session.secrets().add(&text));
        self.variables.forget_secrets(self.session.secrets());
    }

    /// In a flow, a terminal is one element. Only a read of one of its rows goes to that row.
    async fn the_sole_element(
        &mut self,
        sole: SoleElement,
        row: Option<&Known>,
        task: &mut Task,
    ) -> Answer<Vec<(String, Ref)>> {
        let Some(target) = task.steps.iter().find_map(Step::target).cloned() else { return Ok(Vec::new()) };
        let only_looks = task.steps.iter().all(|step| matches!(step.action(), Action::Read | Action::Expect));
        let handle = match row {
            Some(row) if only_looks => {
                self.session.screen()?.read(row.element.handle, &Probe::default()).await.map(|_| row.element.handle)?
            }
            _ => sole.handle,
        };
        let tree = self.tree().await?;
        let phrase = format!("the {}", sole.role);
        let entry = self.session.entry(&tree, 0, &phrase, Use::Look, drafted()).await;
        let id = rename_target(&mut task.steps, &target.id, &phrase);
        task.line.targets.push(Named { phrase, entry, doubt: None });
        Ok(vec![(id, handle)])
    }
}

/// A snapshot shows the labels of options and not their values, so an agent is likely to give one.
fn choose_by_label(step: &mut Step, tree: &Tree, list: usize) {
    let StepKind::Element { action: ElementAction::Select(choice) | ElementAction::Deselect(choice), .. } =
        &mut step.kind
    else {
        return;
    };
    let OptionChoice::Value(wanted) = &*choice else { return };
    let is_its_label =
        |at: usize| tree[at].role == "option" && wanted.as_literal().is_none_or(|wanted| tree[at].label() == wanted);
    if tree[list].tag != "select" || tree.below(list).any(is_its_label) {
        *choice = OptionChoice::Label(wanted.clone());
    }
}
