//! Running scripts.

use async_trait::async_trait;
use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, ResolveNodeParams};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, CompileScriptParams, EvaluateParams, ExecutionContextId, RemoteObjectId,
    TerminateExecutionParams,
};
use futures_util::{FutureExt, TryFutureExt};
use serde::Deserialize;
use serde_json::Value;

use super::BrowserContext;
use crate::chromium::cdp::events::exception;
use crate::web::protocol::{Error, Node, Pending, Realm, Reply, Scripts};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    #[serde(default, alias = "object")]
    result: Returned,
    exception_details: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Returned {
    pub value: Value,
    pub object_id: Option<RemoteObjectId>,
    pub deep_serialized_value: Value,
}

/// Turns a refusal into [`Error::DocumentGone`] where that is what it means. Chromium has no code for this, only words.
pub(super) fn gone_if_lost(error: Error) -> Error {
    const SIGNS: [&str; 3] = ["ontext", "navigated or closed", "collected"];
    match error {
        Error::Refused(message) if SIGNS.iter().any(|sign| message.contains(sign)) => Error::DocumentGone,
        other => other,
    }
}

pub(super) fn evaluation(realm: &Realm, expression: impl Into<String>) -> EvaluateParams {
    EvaluateParams {
        unique_context_id: context_id(realm),
        await_promise: Some(true),
        ..EvaluateParams::new(expression)
    }
}

fn context_id(realm: &Realm) -> Option<String> {
    realm.context.as_ref().map(|context| context.id.clone())
}

fn call(realm: &Realm, function: String, arguments: Vec<CallArgument>) -> CallFunctionOnParams {
    CallFunctionOnParams {
        arguments: Some(arguments),
        unique_context_id: context_id(realm),
        await_promise: Some(true),
        return_by_value: Some(true),
        ..CallFunctionOnParams::new(function)
    }
}

fn given(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..CallArgument::default() }
}

impl BrowserContext {
    /// Sends a command that runs a script.
    pub(super) fn run<C: Command + 'static>(&self, channel: &str, command: C) -> Pending<Returned> {
        let reply = self.connection.ask_for::<Evaluated, _>(channel, command);
        async move {
            let evaluated = reply.await.map_err(gone_if_lost)?;
            match evaluated.exception_details {
                Some(details) => Err(Error::Threw(exception(&details))),
                None => Ok(evaluated.result),
            }
        }
        .boxed()
    }

    /// A node as an object of the realm.
    pub(super) async fn object_of(&self, realm: &Realm, node: i64) -> Reply<RemoteObjectId> {
        let resolve = ResolveNodeParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            execution_context_id: realm.context.as_ref().map(|context| ExecutionContextId::new(context.number)),
            ..ResolveNodeParams::default()
        };
        let resolved = self.run(&realm.channel, resolve).await.ok();
        resolved.and_then(|resolved| resolved.object_id).ok_or(Error::DocumentGone)
    }
}

#[async_trait]
impl Scripts for BrowserContext {
    fn evaluate(&self, realm: &Realm, expression: String) -> Pending<Value> {
        let evaluate = EvaluateParams { return_by_value: Some(true), ..evaluation(realm, expression) };
        self.run(&realm.channel, evaluate).map_ok(|returned| returned.value).boxed()
    }

    fn call(&self, realm: &Realm, function: String, argument: String) -> Pending<Value> {
        let call = call(realm, function, vec![given(argument.into())]);
        self.run(&realm.channel, call).map_ok(|returned| returned.value).boxed()
    }

    async fn call_as_user(
        &self,
        realm: &Realm,
        function: String,
        values: Vec<Value>,
        element: Option<Node>,
    ) -> Reply<Value> {
        let mut arguments: Vec<CallArgument> = values.into_iter().map(given).collect();
        if let Some(node) = element {
            let object = self.object_of(realm, node.id.as_i64().unwrap_or_default()).await?;
            arguments.push(CallArgument { object_id: Some(object), ..CallArgument::default() });
        }
        let call = CallFunctionOnParams { user_gesture: Some(true), ..call(realm, function, arguments) };
        Ok(self.run(&realm.channel, call).await?.value)
    }

    async fn compiles(&self, channel: &str, source: String) -> Reply<bool> {
        match self.run(channel, CompileScriptParams::new(source, "", false)).await {
            Err(Error::Threw(_)) => Ok(false),
            compiled => compiled.map(|_| true),
        }
    }

    async fn terminate(&self, channel: &str) -> Reply<()> {
        self.connection.order(channel, TerminateExecutionParams::default()).await
    }
}
