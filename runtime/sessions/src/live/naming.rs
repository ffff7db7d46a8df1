//! Gives an element the phrase that a draft calls it by: one that recording would bind to it, and that holds in another
//! run too.

use yam_driver::Tree;
use yam_executor::{forget_own_text, purpose_of};
use yam_formats::bindings::Provenance;
use yam_formats::calls::name_capture;
use yam_formats::plan::step::{Action, ElementAction, Slot, Step, StepKind, Target};
use yam_formats::trajectory::Named;
use yam_matching::describe::naming::nearest_phrase;
use yam_matching::features::Page;
use yam_matching::{Vocabulary, find_whole};
use yam_syntax::{parse_sentence, print};

use super::Live;

pub(super) fn drafted() -> Provenance {
    Provenance::free("none:trajectory-compile", "t-1")
}

/// Gives the target with that id another phrase, and gives its new id.
pub(super) fn rename_target(steps: &mut [Step], id: &str, phrase: &str) -> String {
    let renamed = Target::new(phrase);
    for step in steps {
        step.visit(|slot| {
            if let Slot::Target(target) = slot
                && target.id == id
            {
                *target = Target { scope: target.scope, ..renamed.clone() };
            }
        });
    }
    renamed.id
}

/// The step's sentence, if that reads back as the same action on the same elements.
pub(super) fn sentence_of(step: &Step) -> Option<String> {
    let sentence = print(step)?;
    let read = parse_sentence(&sentence).ok()?;
    let is_the_same =
        read.action() == step.action() && read.targets().map(|it| &it.id).eq(step.targets().map(|it| &it.id));
    is_the_same.then_some(sentence)
}

impl Live {
    /// Names the node for the step's target with that id.
    pub(super) async fn name(&mut self, tree: &Tree, index: usize, step: &Step, id: &str) -> Option<Named> {
        let is_read = step.action() == Action::Read;
        let (node, phrase, doubt) = self.choose_phrase(tree, index, step, id)?;
        let mut entry = self.session.entry(tree, node, &phrase, purpose_of(step), drafted()).await;
        if let Some(entry) = &mut entry
            && is_read
            && !tree[node].is_control()
        {
            forget_own_text(entry, &phrase);
        }
        Some(Named { phrase, entry, doubt })
    }

    /// What a draft would call the node in a step that points at it.
    pub(super) fn phrase_for_pointing(&self, tree: &Tree, index: usize) -> Option<String> {
        let target = Target::new("the element");
        let id = target.id.clone();
        let step = Step::new(StepKind::Element { target, action: ElementAction::Click });
        Some(self.choose_phrase(tree, index, &step, &id)?.1)
    }

    /// The node that is named, which may wrap the one that was asked for, with its phrase and the doubt about that.
    fn choose_phrase(
        &self,
        tree: &Tree,
        index: usize,
        step: &Step,
        id: &str,
    ) -> Option<(usize, String, Option<String>)> {
        let own_text = tree[index].text.as_str();
        let is_a_value = step.action() == Action::Read
            && !own_text.is_empty()
            && (!tree[index].is_control() || own_text.contains(char::is_numeric));
        let read_before = self.variables.readings().filter(|text| *text != tree[index].label());
        let changing: Vec<&str> = read_before.chain(is_a_value.then_some(own_text)).collect();
        let is_lasting = |phrase: &str| !changing.iter().any(|text| find_whole(phrase, text).is_some());
        let can_be_written = |phrase: &str| {
            let mut renamed = [step.clone()];
            rename_target(&mut renamed, id, phrase);
            name_capture(&mut renamed[0]);
            self.session.secrets().prose(phrase, &[]) == phrase
                && self.variables.fit_into(phrase)
                && sentence_of(&renamed[0]).is_some()
        };
        let page = Page::new(tree, Vocabulary::built_in());
        let purpose = purpose_of(step);
        let lasting = nearest_phrase(&page, index, purpose, &|phrase| is_lasting(phrase) && can_be_written(phrase));
        let naming = lasting.or_else(|| nearest_phrase(&page, index, purpose, &can_be_written))?;
        let doubt = if !is_lasting(&naming.phrase) {
            Some(format!("{} is named by a value that was read, which may differ in another run", naming.phrase))
        } else if naming.is_by_position {
            Some(format!("{} is named only by its position; reword it if that can change", naming.phrase))
        } else {
            None
        };
        Some((naming.node, self.variables.put_into_phrase(&naming.phrase), doubt))
    }
}
