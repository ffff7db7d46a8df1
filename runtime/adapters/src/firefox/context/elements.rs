//! Passing elements between the page script and the protocol.

use async_trait::async_trait;
use serde_json::{Value, json};
use yam_driver::Ref;

use super::UserContext;
use crate::web::protocol::{Elements, Error, Node, Realm, Reply, Scripts};
use crate::web::scripts::HOOKS_OBJECT;

impl UserContext {
    /// Calls a function whose nodes come without their children. One that throws has lost its element.
    async fn call_about_nodes(&self, script: &Realm, function: &str, arguments: Vec<Value>) -> Reply<Value> {
        let options = json!({"maxDomDepth": 0, "includeShadowTree": "all"});
        match self.call_with(script, function, json!({"arguments": arguments, "serializationOptions": options})).await {
            Err(Error::Threw(_) | Error::Refused(_)) => Err(Error::DocumentGone),
            returned => returned,
        }
    }
}

#[async_trait]
impl Elements for UserContext {
    async fn node_of(&self, script: &Realm, element: Ref) -> Reply<Node> {
        let function = format!("() => [yam.elementOf({})].flatMap((it) => [it, it.contentWindow])", element.0);
        let pair = &self.call_about_nodes(script, &function, Vec::new()).await?["value"];
        Ok(Node {
            channel: script.channel.clone(),
            id: pair[0]["sharedId"].clone(),
            frame: pair[1]["value"]["context"].as_str().map(str::to_owned),
        })
    }

    async fn owner_of_frame(&self, script: &Realm, frame: &str) -> Reply<Ref> {
        let locate = json!({"context": script.channel, "locator": {"type": "context", "value": {"context": frame}}});
        let found = self.command("browsingContext.locateNodes", locate).await.map_err(|_| Error::DocumentGone)?;
        let holder = json!({"sharedId": found["nodes"][0]["sharedId"]});
        let handle = self.call_about_nodes(script, "yam.handleOf", vec![holder]).await?;
        handle["value"].as_u64().map(Ref).ok_or(Error::DocumentGone)
    }

    async fn adopt_closed_roots(&self, script: &Realm) -> Reply<usize> {
        let hosts = self.call_about_nodes(script, "yam.possibleHosts", Vec::new()).await?;
        let roots = hosts["value"].as_array().into_iter().flatten().map(|host| &host["value"]["shadowRoot"]);
        let closed = roots.filter(|root| root["value"]["mode"] == "closed");
        let closed: Vec<Value> = closed.map(|root| json!({"sharedId": root["sharedId"]})).collect();
        let count = closed.len();
        if count > 0 {
            self.call_about_nodes(script, "(...roots) => roots.forEach(yam.adoptClosedRoot)", closed).await?;
        }
        Ok(count)
    }

    async fn count_listeners(&self, page: &Realm) -> Reply<usize> {
        let count = self.evaluate(page, format!("{HOOKS_OBJECT}?.countListeners()")).await?;
        Ok(count.as_u64().unwrap_or_default() as usize)
    }
}
