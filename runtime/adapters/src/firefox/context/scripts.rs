//! Running scripts.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::{FutureExt, future};
use serde_json::{Value, json};
use tokio::time::timeout;
use yam_driver::Fault;
use yam_formats::plan::value::text_of;

use super::UserContext;
use crate::connect::connection::RawCommand;
use crate::firefox::bidi::scripts::{OWN_NUMBER, SANDBOX};
use crate::firefox::bidi::values::{json_of, text};
use crate::web::protocol::{Context, Error, Node, Pending, Realm, Reply, Scripts};
use crate::web::world::Frame;

/// How long the browser itself may take to answer before it counts as frozen.
const PULSE: Duration = Duration::from_millis(400);

fn result_of(mut evaluated: Value) -> Reply<Value> {
    match evaluated.get("exceptionDetails") {
        Some(details) => Err(Error::Threw(text_of(&details["text"]))),
        None => Ok(evaluated["result"].take()),
    }
}

fn as_json(reply: Pending<Value>) -> Pending<Value> {
    reply.map(|remote| json_of(&remote?)).boxed()
}

impl UserContext {
    /// Sends a script to the realm's document. `parameters` is given a condition that holds only there, since BiDi
    /// would also run the script in a document that has come since.
    fn run(&self, realm: &Realm, method: &'static str, parameters: impl FnOnce(&str) -> Value) -> Pending<Value> {
        let frame = self
            .owner
            .world
            .look(|world| world.frames.get(&realm.channel).map(|frame| (frame.script.clone(), frame.context.clone())));
        let (Context { id, number }, sandbox) = match (frame, &realm.context) {
            (Some((Some(script), _)), Some(wanted)) if script == *wanted => (script, Some(SANDBOX)),
            (Some((_, Some(page))), wanted) if wanted.as_ref().is_none_or(|wanted| page == *wanted) => (page, None),
            _ => return future::err(Error::DocumentGone).boxed(),
        };
        let mut parameters = parameters(&format!("{OWN_NUMBER} === {number}"));
        parameters["target"] = json!({"context": realm.channel, "sandbox": sandbox});
        parameters["awaitPromise"] = true.into();
        let reply = self.browser.connection.ask_for::<Value, _>(&id, RawCommand(method, parameters));
        async move {
            match reply.await {
                Ok(evaluated) if evaluated["realm"] == id => result_of(evaluated),
                Ok(_) | Err(Error::Detached) => Err(Error::DocumentGone),
                // Firefox fails to report an exception whose stack it has not kept.
                Err(Error::Refused(why)) => Err(match why.split_once("exceptionDetails for exception: ") {
                    Some((_, thrown)) => Error::Threw(thrown.to_owned()),
                    None => Error::Refused(why),
                }),
                Err(error) => Err(error),
            }
        }
        .boxed()
    }

    /// Calls a function with arguments as BiDi writes them, and gives its result in the same form.
    pub(super) fn call_with(&self, realm: &Realm, function: &str, mut parameters: Value) -> Pending<Value> {
        self.run(realm, "script.callFunction", |is_there| {
            parameters["functionDeclaration"] =
                format!("(...given) => ({is_there} ? ({function}\n).call(globalThis, ...given) : undefined)").into();
            parameters
        })
    }

    /// Runs a script in whichever document the frame has.
    pub(super) fn evaluate_in_sandbox(&self, frame: &str, expression: &str) -> Pending<Value> {
        let target = json!({"context": frame, "sandbox": SANDBOX});
        let evaluate = json!({"expression": expression, "target": target, "awaitPromise": false});
        self.command("script.evaluate", evaluate).map(|evaluated| result_of(evaluated?)).boxed()
    }
}

#[async_trait]
impl Scripts for UserContext {
    fn evaluate(&self, realm: &Realm, expression: String) -> Pending<Value> {
        let guarded = |is_there: &str| json!({"expression": format!("if ({is_there}) {{\n{expression}\n}}")});
        as_json(self.run(realm, "script.evaluate", guarded))
    }

    fn call(&self, realm: &Realm, function: String, argument: String) -> Pending<Value> {
        as_json(self.call_with(realm, &function, json!({"arguments": [text(&argument)]})))
    }

    async fn call_as_user(
        &self,
        realm: &Realm,
        function: String,
        values: Vec<Value>,
        element: Option<Node>,
    ) -> Reply<Value> {
        let mut arguments = vec![text(&Value::from(values).to_string())];
        arguments.extend(element.map(|node| json!({"sharedId": node.id})));
        let function =
            format!("(values, ...element) => ({function}).call(globalThis, ...JSON.parse(values), ...element)");
        as_json(self.call_with(realm, &function, json!({"arguments": arguments, "userActivation": true}))).await
    }

    async fn compiles(&self, channel: &str, source: String) -> Reply<bool> {
        // A script that compiles gets as far as this `throw`, and no further.
        match self.evaluate_in_sandbox(channel, &format!("throw 'compiles'; {source}")).await {
            Err(Error::Threw(thrown)) => Ok(thrown == "compiles"),
            other => other.map(|_| false),
        }
    }

    /// BiDi cannot end a script, so the whole browser goes.
    async fn terminate(&self, _channel: &str) -> Reply<()> {
        let why = match timeout(PULSE, self.command("session.status", json!({}))).await {
            Ok(_) => "a script of the page did not end, and Firefox cannot stop one",
            Err(_) => "Firefox stopped answering",
        };
        if self.browser.give_up(why) { Err(Error::BrowserGone) } else { Ok(()) }
    }

    /// In the sandbox, the page's dates, maps and arrays are of other classes than the script's own.
    fn realm_for_data(&self, frame: &Frame) -> Result<Realm, Fault> {
        frame.page_realm()
    }
}
