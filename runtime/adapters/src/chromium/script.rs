//! Puts the page script into every document, and calls it.

use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, DescribeNodeParams, ResolveNodeParams};
use chromiumoxide::cdp::browser_protocol::page::AddScriptToEvaluateOnNewDocumentParams;
use chromiumoxide::cdp::js_protocol::runtime::{
    AddBindingParams, CallArgument, CallFunctionOnParams, CompileScriptParams, EvaluateParams, ExecutionContextId,
    RemoteObjectId,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use yam_driver::{Fault, Ref, Result};
use yam_formats::run::FailureClass;

use super::protocol::connection::{Connection, Error};
use super::protocol::events::exception;
use super::protocol::world::Frame;
use super::session::BrowserSession;
use crate::web::{HOOKS, PAGE_SCRIPT, SITE_TOOL};

pub(crate) const WORLD_NAME: &str = "yam";

pub(crate) fn install(connection: &Connection, session: &str) {
    let world_name = Some(WORLD_NAME.to_owned());
    connection
        .tell(session, AddBindingParams { name: "yamReport".to_owned(), execution_context_name: world_name.clone() });
    let hooks = AddScriptToEvaluateOnNewDocumentParams::new(HOOKS);
    connection.tell(session, AddScriptToEvaluateOnNewDocumentParams { run_immediately: Some(true), ..hooks });
    let script = AddScriptToEvaluateOnNewDocumentParams::new(PAGE_SCRIPT);
    connection
        .tell(session, AddScriptToEvaluateOnNewDocumentParams { world_name, run_immediately: Some(true), ..script });
}

/// The worker is still paused, so this runs before its own script.
pub(crate) fn install_in_worker(connection: &Connection, session: &str) {
    connection.tell(session, EvaluateParams::new(HOOKS));
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluated {
    #[serde(default, alias = "object")]
    pub result: Returned,
    exception_details: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Returned {
    pub value: Value,
    pub object_id: Option<String>,
    pub deep_serialized_value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Described {
    pub backend_node_id: i64,
    pub frame_id: Option<String>,
}

fn given(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..CallArgument::default() }
}

/// Whether the error only says that the document went away.
fn is_lost_context(error: &Error) -> bool {
    matches!(error, Error::Refused(message) if ["ontext", "navigated or closed", "collected"].iter().any(|sign| message.contains(sign)))
        || *error == Error::Detached
}

pub(crate) fn stale_if_lost(error: Error) -> Fault {
    if is_lost_context(&error) { Fault::Stale } else { error.into() }
}

impl BrowserSession {
    /// Calls the page script in the current frame, once that has arrived where it was going.
    pub(crate) async fn call<T: DeserializeOwned>(&self, method: &str, args: impl Serialize + Send) -> Result<T> {
        self.call_in(self.frame_id(), method, args).await
    }

    pub(crate) async fn call_in<T: DeserializeOwned>(
        &self,
        id: &str,
        method: &str,
        args: impl Serialize + Send,
    ) -> Result<T> {
        let mut frame = self.arrived(id).await?;
        frame.is_hidden = !self.is_frame_visible(id).await?;
        self.eval_now(&frame, method, args).await
    }

    /// As [`call`](Self::call), for an answer that is worthless if the page has meanwhile begun to leave.
    pub(crate) async fn look<T: DeserializeOwned>(&self, method: &str, args: impl Serialize + Send) -> Result<T> {
        let answer = self.call(method, args).await;
        if self.is_navigating() { Err(Fault::Stale) } else { answer }
    }

    /// Calls the page script in one document, without waiting for anything.
    pub(crate) async fn eval_now<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        method: &str,
        args: impl Serialize + Send,
    ) -> Result<T> {
        let (context, serial) = frame.script.as_ref().ok_or(Fault::Stale)?;
        tracing::debug!("asked the page script for `{method}`");
        // One fixed function, which V8 compiles once. What it is given is only ever data.
        let call = CallFunctionOnParams {
            arguments: Some(vec![given(
                serde_json::to_string(&(serial, method, args, frame.is_hidden)).unwrap_or_default().into(),
            )]),
            unique_context_id: Some(context.clone()),
            await_promise: Some(true),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new("(call) => yam.call(...JSON.parse(call))")
        };
        let evaluated = self.connection.ask_for::<Evaluated, _>(&frame.session, call).await;
        if self.world.look(|world| world.large_page.is_some()) {
            self.world.change(|world| world.large_page = None);
        }
        let evaluated = evaluated.map_err(stale_if_lost)?;
        let unreadable =
            |why: String| Fault::Failed(FailureClass::Unknown, format!("the page could not be read: {why}"));
        match (evaluated.result.value.as_str(), evaluated.exception_details) {
            (Some(answer), None) => match answer.strip_prefix("{\"ok\":").and_then(|rest| rest.strip_suffix('}')) {
                Some(value) => serde_json::from_str(value).map_err(|error| unreadable(error.to_string())),
                None => Err(serde_json::from_str(answer).unwrap_or_else(|error| unreadable(error.to_string()))),
            },
            (_, details) => Err(unreadable(exception(&details.unwrap_or_default()))),
        }
    }

    /// Gives a node that the protocol knows to a function of the page script.
    pub(crate) async fn hand_over(&self, frame: &Frame, node: i64, function: &str) -> Result<Value> {
        let resolve = ResolveNodeParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            execution_context_id: Some(ExecutionContextId::new(frame.script_context)),
            ..ResolveNodeParams::default()
        };
        let resolved: Evaluated = self.connection.ask_for(&frame.session, resolve).await.map_err(|_| Fault::Stale)?;
        let call = CallFunctionOnParams {
            object_id: Some(RemoteObjectId::new(resolved.result.object_id.ok_or(Fault::Stale)?)),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new(format!("function () {{ return yam.{function}(this); }}"))
        };
        let answer: Evaluated = self.connection.ask_for(&frame.session, call).await.map_err(stale_if_lost)?;
        Ok(answer.result.value)
    }

    /// The element as the protocol's DOM domain knows it, and the session that it is in.
    pub(crate) async fn described(&self, element: Ref) -> Result<(Frame, Described)> {
        let frame = self.arrived(self.frame_id()).await?;
        let described = self.described_in(&frame, element).await?;
        Ok((frame, described))
    }

    pub(crate) async fn described_in(&self, frame: &Frame, element: Ref) -> Result<Described> {
        #[derive(Deserialize)]
        struct DescribedNode {
            node: Described,
        }
        let (context, _) = frame.script.as_ref().ok_or(Fault::Stale)?;
        let by_reference = EvaluateParams {
            unique_context_id: Some(context.clone()),
            ..EvaluateParams::new(format!("yam.elementOf({})", element.0))
        };
        let found: Evaluated = self.connection.ask_for(&frame.session, by_reference).await.map_err(stale_if_lost)?;
        let (Some(object), None) = (found.result.object_id, found.exception_details) else { return Err(Fault::Stale) };
        let describe = DescribeNodeParams::builder().object_id(RemoteObjectId::new(object)).build();
        let answer: DescribedNode = self.connection.ask_for(&frame.session, describe).await.map_err(stale_if_lost)?;
        Ok(answer.node)
    }

    /// Runs a flow's own script in the page's world. A lone expression gives its value without `return`.
    pub(crate) async fn evaluate(&self, script: &str, element: Option<Ref>) -> Result<Value> {
        self.look::<Value>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        let as_expression =
            format!("async function (element) {{ return (\n{}\n); }}", script.trim_end().trim_end_matches(';'));
        let compile = CompileScriptParams::new(format!("({as_expression})"), "", false);
        let compiled: Evaluated = self.connection.ask_for(&frame.session, compile).await.map_err(stale_if_lost)?;
        let function = if compiled.exception_details.is_none() {
            as_expression
        } else {
            format!("async function (element) {{\n{script}\n}}")
        };
        let mut arguments = Vec::new();
        if let Some(element) = element {
            let node = BackendNodeId::new(self.described(element).await?.1.backend_node_id);
            let resolved: Evaluated = self
                .connection
                .ask_for(&frame.session, ResolveNodeParams::builder().backend_node_id(node).build())
                .await
                .map_err(stale_if_lost)?;
            arguments.push(CallArgument {
                object_id: resolved.result.object_id.map(RemoteObjectId::new),
                ..CallArgument::default()
            });
        }
        self.run_in_page(&frame, function, arguments).await
    }

    pub(crate) async fn call_site_tool(&self, name: &str, input: &Map<String, Value>) -> Result<Value> {
        self.look::<Value>("page", ()).await?;
        let frame = self.arrived(self.frame_id()).await?;
        let arguments = [name.into(), input.clone().into()].map(given);
        let function = format!("(name, input) => {{\n{SITE_TOOL}return library.callSiteTool(name, input);\n}}");
        let mut outcome = self.run_in_page(&frame, function, arguments.into()).await?;
        match outcome["declared"].as_array() {
            Some(declared) if declared.is_empty() => {
                Err(Fault::NotYet("not declared; the page has no tools".to_owned()))
            }
            Some(declared) => {
                let names = yam_formats::near::listed(declared.iter().filter_map(Value::as_str), "and");
                Err(Fault::NotYet(format!("not declared; the page has {names}")))
            }
            None => Ok(outcome["answer"].take()),
        }
    }

    async fn run_in_page(&self, frame: &Frame, function: String, arguments: Vec<CallArgument>) -> Result<Value> {
        let call = CallFunctionOnParams {
            arguments: Some(arguments),
            unique_context_id: Some(frame.context.clone().ok_or(Fault::Stale)?.0),
            await_promise: Some(true),
            return_by_value: Some(true),
            user_gesture: Some(true),
            ..CallFunctionOnParams::new(function)
        };
        let failed = |message: String| Err(Fault::Failed(FailureClass::Script, message));
        match self.connection.ask_for::<Evaluated, _>(&frame.session, call).await {
            Ok(Evaluated { exception_details: Some(details), .. }) => {
                failed(format!("the script threw {}", exception(&details)))
            }
            Ok(evaluated) => Ok(evaluated.result.value),
            Err(error) if is_lost_context(&error) => {
                failed("the page went away before the script had finished".to_owned())
            }
            Err(Error::Refused(why)) => failed(format!("the script's result cannot be kept: {why}")),
            Err(other) => Err(other.into()),
        }
    }
}
