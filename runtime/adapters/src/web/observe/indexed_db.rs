//! Reads and writes the IndexedDB databases of the current tab's origin, with `indexed_db.js`.

use serde::Deserialize;
use serde_json::{Value, json};
use yam_driver::{Fault, Result};
use yam_formats::number;
use yam_formats::run::FailureClass;

use crate::web::protocol::Error;
use crate::web::scripts::INDEXED_DB;
use crate::web::session::WebSession;

#[derive(Deserialize)]
pub(crate) struct Databases {
    pub kept: Vec<Value>,
    /// The names of the databases that were left out.
    pub omitted: Vec<String>,
}

fn failed(why: impl std::fmt::Display) -> Fault {
    Fault::Failed(FailureClass::Infrastructure, format!("IndexedDB could not be copied: {why}"))
}

impl WebSession {
    pub(crate) async fn read_databases(&self, most_bytes: u32) -> Result<Databases> {
        let answer = self.call_database_script("readDatabases", json!(most_bytes)).await?;
        serde_json::from_value(number::parse_json(&answer).map_err(failed)?).map_err(failed)
    }

    pub(crate) async fn write_databases(&self, databases: &[Value]) -> Result<()> {
        self.call_database_script("writeDatabases", json!(databases)).await.map(drop)
    }

    /// Calls a function of `indexed_db.js`, and gives its JSON. The script is sent with each call, so that other pages
    /// do not pay for it.
    async fn call_database_script(&self, function: &str, argument: Value) -> Result<String> {
        let script = self.protocol.realm_for_data(&self.arrived(self.tab_id()).await?)?;
        let call = format!(
            "async (given) => {{\n{INDEXED_DB}return JSON.stringify(await library.{function}(JSON.parse(given)));\n}}"
        );
        match self.protocol.call(&script, call, argument.to_string()).await {
            Ok(answer) => Ok(answer.as_str().unwrap_or_default().to_owned()),
            Err(Error::Threw(thrown)) => Err(failed(thrown)),
            Err(error) => Err(error.stale_if_lost()),
        }
    }
}
