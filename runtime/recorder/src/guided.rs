//! Binds as the local gateway does, and remembers its refusal. A person can then choose the element, and have the step
//! tried again.

use async_trait::async_trait;
use parking_lot::Mutex;
use yam_driver::{Fault, Prompt, Ref, Surface, Tree};
use yam_executor::{Ask, ElementPicker, Pick};
use yam_formats::bindings::Provenance;
use yam_formats::plan::step::Target;
use yam_matching::describe::naming;

use crate::Local;
use crate::refusals::{candidates, final_refusal, is_unchanged};

#[derive(Default)]
pub struct Guided {
    refused: Mutex<Option<Refused>>,
    /// The choices that have yet to be used, each with the refusal that it answers.
    chosen: Mutex<Vec<(Refused, Ref)>>,
}

#[derive(Clone)]
pub struct Refused {
    pub target: Target,
    /// Each with a phrase that means it, where there is one.
    pub candidates: Vec<(Ref, String)>,
    /// What a visible browser shows a person who is to point at the element.
    pub prompt: Prompt,
    tree: Tree,
}

impl Guided {
    /// The last refusal, if it was of the target with that id.
    pub fn refusal_of(&self, id: &str) -> Option<Refused> {
        self.refused.lock().take().filter(|refused| refused.target.id == id)
    }

    /// Has the element taken for the target, when that is next asked for.
    pub fn choose(&self, refused: Refused, element: Ref) {
        self.chosen.lock().push((refused, element));
    }

    /// Forgets the choices, since the step that they were for is over.
    pub fn forget(&self) {
        self.chosen.lock().clear();
    }
}

#[async_trait]
impl ElementPicker for Guided {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault> {
        // An element that was pointed at may have come since the refusal.
        let still_holds = |(refused, element): &&(Refused, Ref)| {
            let is_new = refused.tree.find(*element).is_none() && ask.tree.find(*element).is_some();
            refused.target.id == ask.target.id && (is_new || is_unchanged(*element, &refused.tree, ask.tree))
        };
        if let Some((_, element)) = self.chosen.lock().iter().rfind(still_holds) {
            return Ok(Pick::Pointed(*element, Provenance::free("human", "pick").into()));
        }
        let pick = Local.pick(ask, surface).await?;
        if final_refusal(&pick, ask).is_some() {
            let mentioned = |node: usize| {
                Some((ask.tree[node].handle?, ask.secrets.prose(&naming::mention(ask.tree, node, ask.purpose), &[])))
            };
            *self.refused.lock() = Some(Refused {
                target: ask.target.clone(),
                candidates: candidates(ask.tree, ask).into_iter().filter_map(mentioned).collect(),
                prompt: crate::human::prompt_for(ask),
                tree: ask.tree.clone(),
            });
        }
        Ok(pick)
    }
}
