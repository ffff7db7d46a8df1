//! Reads and writes the IndexedDB databases of the current tab's origin, with `indexed_db.js`.

use chromiumoxide::cdp::js_protocol::runtime::{CallArgument, CallFunctionOnParams};
use serde::Deserialize;
use serde_json::{Value, json};
use yam_driver::{Fault, Result};
use yam_formats::number;
use yam_formats::run::FailureClass;

use crate::chromium::protocol::events::exception;
use crate::chromium::script::stale_if_lost;
use crate::chromium::session::BrowserSession;
use crate::web::INDEXED_DB;

#[derive(Deserialize)]
pub(crate) struct Databases {
    pub kept: Vec<Value>,
    /// By name.
    pub omitted: Vec<String>,
}

fn failed(why: impl std::fmt::Display) -> Fault {
    Fault::Failed(FailureClass::Infrastructure, format!("IndexedDB could not be copied: {why}"))
}

impl BrowserSession {
    pub(crate) async fn read_databases(&self, most_bytes: u32) -> Result<Databases> {
        let answer = self.call_database_script("readDatabases", json!(most_bytes)).await?;
        serde_json::from_value(number::parse_json(&answer).map_err(failed)?).map_err(failed)
    }

    pub(crate) async fn write_databases(&self, databases: &[Value]) -> Result<()> {
        self.call_database_script("writeDatabases", json!(databases)).await.map(drop)
    }

    /// The script is sent with each call, so that pages whose storage nobody reads do not pay for it. Gives JSON.
    async fn call_database_script(&self, function: &str, argument: Value) -> Result<String> {
        let frame = self.arrived(self.tab_id()).await?;
        let (context, _) = frame.script.ok_or(Fault::Stale)?;
        let call = CallFunctionOnParams {
            arguments: Some(vec![CallArgument { value: Some(argument.to_string().into()), ..CallArgument::default() }]),
            unique_context_id: Some(context),
            await_promise: Some(true),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new(format!(
                "async (given) => {{\n{INDEXED_DB}return JSON.stringify(await library.{function}(JSON.parse(given)));\n}}"
            ))
        };
        let answer: Value = self.connection.ask_for(&frame.session, call).await.map_err(stale_if_lost)?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(failed(exception(details))),
            None => Ok(answer["result"]["value"].as_str().unwrap_or_default().to_owned()),
        }
    }
}
