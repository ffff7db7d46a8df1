//! Finds the closed shadow roots that a page's markup declares. The hooks announce those that its scripts attach.

use chromiumoxide::cdp::js_protocol::runtime::{
    EvaluateParams, SerializationOptions, SerializationOptionsSerialization,
};
use serde_json::json;
use yam_driver::{Fault, Result};

use crate::chromium::protocol::world::Frame;
use crate::chromium::script::{Evaluated, stale_if_lost};
use crate::chromium::session::BrowserSession;

/// Each round finds the roots inside those of the round before.
const DEEPEST_NESTING: usize = 16;

impl BrowserSession {
    /// Looks once in each document, and says whether it found any.
    pub(crate) async fn find_closed_roots(&self, id: &str) -> Result<bool> {
        let frame = self.arrived(id).await?;
        let document = frame.script.as_ref().map_or(0, |(_, serial)| *serial);
        if frame.searched_document == document {
            return Ok(false);
        }
        let mut roots = self.declared_roots(&frame).await?;
        let has_found = !roots.is_empty();
        for _ in 0..DEEPEST_NESTING {
            if roots.is_empty() {
                break;
            }
            for root in roots {
                self.hand_over(&frame, root, "adoptClosedRoot").await?;
            }
            roots = self.declared_roots(&frame).await?;
        }
        self.world.change(|world| world.frames.get_mut(id).into_iter().for_each(|it| it.searched_document = document));
        Ok(has_found)
    }

    /// The protocol's ids of the closed roots that the page script does not know yet.
    async fn declared_roots(&self, frame: &Frame) -> Result<Vec<i64>> {
        let options = SerializationOptions {
            additional_parameters: Some(json!({"includeShadowTree": "all", "maxNodeDepth": 0})),
            ..SerializationOptions::new(SerializationOptionsSerialization::Deep)
        };
        let hosts = EvaluateParams {
            unique_context_id: Some(frame.script.clone().ok_or(Fault::Stale)?.0),
            serialization_options: Some(options),
            await_promise: Some(true),
            ..EvaluateParams::new("yam.possibleHosts()")
        };
        let answer: Evaluated = self.connection.ask_for(&frame.session, hosts).await.map_err(stale_if_lost)?;
        let hosts = answer.result.deep_serialized_value["value"].as_array().into_iter().flatten();
        let roots = hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
        Ok(roots.filter_map(|root| root["backendNodeId"].as_i64()).collect())
    }
}
