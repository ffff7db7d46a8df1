//! Passing elements between the page script and the protocol's DOM domain.

use async_trait::async_trait;
use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::dom::{DescribeNodeParams, GetFrameOwnerParams};
use chromiumoxide::cdp::browser_protocol::dom_debugger::GetEventListenersParams;
use chromiumoxide::cdp::js_protocol::runtime::{
    CallFunctionOnParams, RemoteObjectId, SerializationOptions, SerializationOptionsSerialization,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use yam_driver::Ref;

use super::BrowserContext;
use super::scripts::{Returned, evaluation, gone_if_lost};
use crate::web::protocol::{Elements, Error, Node, Realm, Reply};

impl BrowserContext {
    /// Runs a script. One that throws gives nothing, just as if its element had gone.
    async fn run_or_nothing(&self, channel: &str, command: impl Command + 'static) -> Reply<Returned> {
        match self.run(channel, command).await {
            Err(Error::Threw(_)) => Ok(Returned::default()),
            returned => returned,
        }
    }

    async fn object_from(&self, realm: &Realm, expression: String) -> Reply<RemoteObjectId> {
        self.run_or_nothing(&realm.channel, evaluation(realm, expression)).await?.object_id.ok_or(Error::DocumentGone)
    }

    /// Gives a node to a function of the page script.
    async fn hand_over(&self, script: &Realm, node: i64, function: &str) -> Reply<Value> {
        let call = CallFunctionOnParams {
            object_id: Some(self.object_of(script, node).await?),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new(format!("function () {{ return yam.{function}(this); }}"))
        };
        Ok(self.run_or_nothing(&script.channel, call).await?.value)
    }
}

#[async_trait]
impl Elements for BrowserContext {
    async fn node_of(&self, script: &Realm, element: Ref) -> Reply<Node> {
        let object = self.object_from(script, format!("yam.elementOf({})", element.0)).await?;
        let describe = DescribeNodeParams::builder().object_id(object).build();
        let answer: Value = self.connection.ask_for(&script.channel, describe).await.map_err(gone_if_lost)?;
        Ok(Node {
            channel: script.channel.clone(),
            id: answer["node"]["backendNodeId"].clone(),
            frame: answer["node"]["frameId"].as_str().map(str::to_owned),
        })
    }

    async fn owner_of_frame(&self, script: &Realm, frame: &str) -> Reply<Ref> {
        let owner = self.connection.ask(&script.channel, GetFrameOwnerParams::new(frame.to_owned())).await;
        let node = *owner.map_err(|_| Error::DocumentGone)?.backend_node_id.inner();
        self.hand_over(script, node, "handleOf").await?.as_u64().map(Ref).ok_or(Error::DocumentGone)
    }

    async fn adopt_closed_roots(&self, script: &Realm) -> Reply<usize> {
        let mut hosts = evaluation(script, "yam.possibleHosts()");
        hosts.serialization_options = Some(SerializationOptions {
            additional_parameters: Some(json!({"includeShadowTree": "all", "maxNodeDepth": 0})),
            ..SerializationOptions::new(SerializationOptionsSerialization::Deep)
        });
        let hosts = self.run_or_nothing(&script.channel, hosts).await?.deep_serialized_value;
        let roots = hosts["value"].as_array().into_iter().flatten().map(|host| &host["value"]["shadowRoot"]["value"]);
        let closed: Vec<i64> =
            roots.filter(|root| root["mode"] == "closed").filter_map(|root| root["backendNodeId"].as_i64()).collect();
        for root in &closed {
            self.hand_over(script, *root, "adoptClosedRoot").await?;
        }
        Ok(closed.len())
    }

    async fn count_listeners(&self, page: &Realm) -> Reply<usize> {
        #[derive(Deserialize)]
        struct Listeners {
            listeners: Vec<IgnoredAny>,
        }
        let document = self.object_from(page, "document".to_owned()).await?;
        let all = GetEventListenersParams { depth: Some(-1), ..GetEventListenersParams::new(document) };
        let found: Listeners = self.connection.ask_for(&page.channel, all).await.map_err(gone_if_lost)?;
        Ok(found.listeners.len())
    }
}
