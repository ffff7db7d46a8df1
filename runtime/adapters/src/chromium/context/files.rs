//! Uploads and downloads, also where the browser runs on a Grid's node.

use std::path::Path;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use chromiumoxide::cdp::browser_protocol::page::{GetResourceContentParams, SetInterceptFileChooserDialogParams};
use chromiumoxide::cdp::js_protocol::runtime::CallFunctionOnParams;
use serde_json::Value;
use yam_driver::Result;

use super::BrowserContext;
use super::scripts::evaluation;
use crate::connect::connection::BROWSER;
use crate::connect::lease::Lease;
use crate::web::protocol::{Files, Node, Pending, Realm, Reply};
use crate::web::scripts::{NEW_FILE_INPUT, READ_CHOSEN_FILE};

impl BrowserContext {
    pub(super) fn download_behavior(
        &self,
        behavior: SetDownloadBehaviorBehavior,
        folder: Option<String>,
    ) -> Pending<()> {
        let browser_context_id = self.id();
        let set = SetDownloadBehaviorParams {
            behavior,
            browser_context_id,
            download_path: folder,
            events_enabled: Some(true),
        };
        self.connection.order(BROWSER, set)
    }
}

#[async_trait]
impl Files for BrowserContext {
    fn lease(&self) -> Option<&Lease> {
        self.browser.lease.as_deref()
    }

    async fn set_files(&self, input: &Node, paths: Vec<String>) -> Reply<()> {
        let backend_node_id = input.id.as_i64().map(BackendNodeId::new);
        let set = SetFileInputFilesParams { backend_node_id, ..SetFileInputFilesParams::new(paths) };
        self.connection.order(&input.channel, set).await
    }

    fn intercept_choosers(&self, channel: &str, is_on: bool) -> Pending<()> {
        self.connection.order(channel, SetInterceptFileChooserDialogParams::new(is_on))
    }

    async fn save_downloads(&self, folder: &Path) -> Result<String> {
        let landing = match &self.browser.lease {
            Some(lease) => lease.new_folder().await?,
            None => folder.to_string_lossy().into_owned(),
        };
        self.download_behavior(SetDownloadBehaviorBehavior::AllowAndName, Some(landing.clone())).await?;
        Ok(landing)
    }

    /// Matters only in an attached browser, where the person has downloads of their own.
    fn stop_saving_downloads(&self) {
        if self.own.is_none() {
            drop(self.download_behavior(SetDownloadBehaviorBehavior::Default, None));
        }
    }

    async fn loaded_file(&self, channel: &str, frame: &str, address: &str) -> Option<Vec<u8>> {
        let file = self.connection.ask(channel, GetResourceContentParams::new(frame.to_owned(), address)).await.ok()?;
        if file.base64_encoded { BASE64_STANDARD.decode(file.content).ok() } else { Some(file.content.into_bytes()) }
    }

    /// Reads the file through a file input that is in no document.
    async fn fetch(&self, script: &Realm, path: &Path) -> Reply<Value> {
        let object_id =
            self.connection.ask(&script.channel, evaluation(script, NEW_FILE_INPUT)).await?.result.object_id;
        let paths = vec![path.to_string_lossy().into_owned()];
        let choose = SetFileInputFilesParams { object_id: object_id.clone(), ..SetFileInputFilesParams::new(paths) };
        self.connection.order(&script.channel, choose).await?;
        let read = CallFunctionOnParams {
            object_id,
            await_promise: Some(true),
            ..CallFunctionOnParams::new(READ_CHOSEN_FILE)
        };
        let encoded = self.connection.ask(&script.channel, read).await?.result.value;
        Ok(encoded.unwrap_or_default())
    }
}
