//! Uploads and downloads, also where the browser runs on a Grid's node.

use std::path::Path;

use async_trait::async_trait;
use futures_util::{FutureExt, future};
use serde_json::{Value, json};
use yam_driver::{Fault, Result};
use yam_formats::run::FailureClass;

use super::UserContext;
use crate::connect::lease::Lease;
use crate::firefox::bidi::network::body_of;
use crate::web::protocol::{Files, Node, Pending, Realm, Reply};
use crate::web::scripts::{NEW_FILE_INPUT, READ_CHOSEN_FILE};

impl UserContext {
    pub(super) fn refuse_downloads(&self) -> Pending<Value> {
        self.command_all_tabs("browser.setDownloadBehavior", json!({"downloadBehavior": {"type": "denied"}}))
    }
}

#[async_trait]
impl Files for UserContext {
    fn lease(&self) -> Option<&Lease> {
        self.browser.lease.as_deref()
    }

    async fn set_files(&self, input: &Node, paths: Vec<String>) -> Reply<()> {
        let set = json!({"context": input.channel, "element": {"sharedId": input.id}, "files": paths});
        self.command("input.setFiles", set).await.map(drop)
    }

    /// Firefox tells of every chooser, and opens none.
    fn intercept_choosers(&self, _channel: &str, _is_on: bool) -> Pending<()> {
        future::ok(()).boxed()
    }

    /// Each download gets an empty folder, since Firefox would rename a file whose name is taken.
    async fn save_downloads(&self, folder: &Path) -> Result<String> {
        let landing = match &self.browser.lease {
            Some(lease) => lease.new_folder().await?,
            None => {
                let unwritable = |error| {
                    Fault::Failed(
                        FailureClass::Infrastructure,
                        format!("cannot write in {}: {error}", folder.display()),
                    )
                };
                let landing = tempfile::tempdir_in(folder).map_err(unwritable)?;
                self.landing.lock().insert(landing).path().to_string_lossy().into_owned()
            }
        };
        let behavior = json!({"downloadBehavior": {"type": "allowed", "destinationFolder": landing}});
        self.command_all_tabs("browser.setDownloadBehavior", behavior).await?;
        Ok(landing)
    }

    fn stop_saving_downloads(&self) {
        drop(self.refuse_downloads());
    }

    async fn loaded_file(&self, _channel: &str, _frame: &str, address: &str) -> Option<Vec<u8>> {
        let request = self.owner.notes.lock().files.get(address)?.clone();
        body_of(&self.browser.connection, &request, "response").await
    }

    async fn fetch(&self, script: &Realm, path: &Path) -> Reply<Value> {
        // The handle keeps the input from being collected.
        let input =
            self.call_with(script, &format!("() => {NEW_FILE_INPUT}"), json!({"resultOwnership": "root"})).await?;
        let node = Node { channel: script.channel.clone(), id: input["sharedId"].clone(), frame: None };
        self.set_files(&node, vec![path.to_string_lossy().into_owned()]).await?;
        let read = format!("(input) => ({READ_CHOSEN_FILE}).call(input)");
        let encoded = self.call_with(script, &read, json!({"arguments": [{"sharedId": node.id}]})).await?;
        Ok(encoded["value"].clone())
    }
}
