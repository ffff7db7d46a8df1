//! BiDi has no command for dark mode. Firefox has a setting for it, which an extension may change while it is installed.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::UserContext;
use crate::connect::lease::zipped;
use crate::web::protocol::{Error, Reply};

const MANIFEST: &str = r#"{
  "manifest_version": 2, "name": "Dark mode for Yam", "version": "1",
  "permissions": ["browserSettings"], "background": {"scripts": ["dark.js"]}
}"#;
const SCRIPT: &str = "browser.browserSettings.overrideContentColorScheme.set({value: 'dark'})";

impl UserContext {
    /// Returns once the session's pages have the scheme. It holds for the whole browser.
    pub(super) async fn set_dark_mode(&self, is_dark: bool) -> Reply<()> {
        let installed = self.additions.dark_mode.lock().take();
        if let Some(extension) = installed {
            self.command("webExtension.uninstall", extension).await?;
        }
        if is_dark {
            let files = [("manifest.json", MANIFEST.as_bytes()), ("dark.js", SCRIPT.as_bytes())];
            let archive = zipped(&files).map_err(|error| Error::Refused(error.to_string()))?;
            let install = json!({"extensionData": {"type": "base64", "value": BASE64_STANDARD.encode(archive)}});
            let extension = self.command("webExtension.install", install).await?;
            *self.additions.dark_mode.lock() = Some(extension);
        }
        let tab = self.owner.world.look(|world| Some(world.tabs.iter().find(|tab| !tab.is_closed)?.id.clone()));
        let Some(tab) = tab else { return Ok(()) };
        let question = "matchMedia('(prefers-color-scheme: dark)').matches";
        while self.evaluate_in_sandbox(&tab, question).await?["value"] != is_dark {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }
}
