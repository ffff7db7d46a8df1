//! The default gateway: no model, no network and no person.

use async_trait::async_trait;
use yam_driver::{Fault, Surface};
use yam_executor::{Ask, ElementPicker, Pick, refusal};
use yam_formats::bindings::Provenance;
use yam_matching::ground::{Grounding, ground};

pub struct Local;

#[async_trait]
impl ElementPicker for Local {
    async fn pick(&self, ask: Ask<'_>, _: &mut dyn Surface) -> Result<Pick, Fault> {
        let grounding = ground(ask.tree, ask.phrase, ask.purpose);
        let refused = |in_detail| refusal(ask.tree, ask.target, ask.phrase, ask.purpose, &grounding, in_detail);
        Ok(match &grounding {
            // An inferred match may only be a neighbour of the element that is still on its way.
            Grounding::One(found) if found.is_certain() || ask.may_infer => {
                Pick::Element(found.clone(), Provenance::free("local", "l-2").into())
            }
            Grounding::Several(_) => Pick::Unsure(refused(ask.is_last)),
            Grounding::One(_) | Grounding::None => Pick::Nothing(refused(ask.is_last && !ask.may_be_missing)),
        })
    }
}
