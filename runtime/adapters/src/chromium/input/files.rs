//! Uploads and downloads.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use chromiumoxide::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use chromiumoxide::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams};
use serde_json::Value;
use tokio::time::timeout;
use yam_driver::{Button, Fault, Ref, Result};
use yam_formats::run::FailureClass;
use yam_os::files::{private_file, private_folder};

use crate::chromium::protocol::connection::{BROWSER, Error};
use crate::chromium::protocol::world::World;
use crate::chromium::session::BrowserSession;

/// A chooser that a click opens is there by then.
const PROMPT_CHOOSER: Duration = Duration::from_secs(1);

impl BrowserSession {
    pub(crate) async fn upload(&mut self, element: Ref, files: &[PathBuf]) -> Result<()> {
        let mut paths = Vec::new();
        for file in files {
            paths.push(self.within_reach(file).await?);
        }
        let (session, node) = match self.look::<Option<Ref>>("fileInput", (element, files.len())).await? {
            Some(input) => self.described(input).await.map(|(frame, input)| (frame.session, input.backend_node_id))?,
            None => {
                let invites_click: bool = self.look("invitesClick", [element]).await?;
                if !invites_click && self.drop_files(element, &paths).await? {
                    return Ok(());
                }
                let Some(chooser) = self.open_chooser(element, &paths).await? else { return Ok(()) };
                chooser
            }
        };
        let choose = SetFileInputFilesParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            ..SetFileInputFilesParams::new(paths)
        };
        self.connection.ask(&session, choose).await?;
        Ok(())
    }

    /// The file's path on the browser's own machine.
    async fn within_reach(&self, file: &Path) -> Result<String> {
        let Some(lease) = &self.browser.lease else { return Ok(file.to_string_lossy().into_owned()) };
        let bytes =
            std::fs::read(file).map_err(|why| Fault::Refused(format!("cannot read {}: {why}", file.display())))?;
        lease.send_file(&file.file_name().unwrap_or_default().to_string_lossy(), &bytes).await
    }

    /// Reads a file on the browser's machine, through a file input that is in no document.
    async fn fetch(&self, path: String) -> Result<Vec<u8>> {
        const READ: &str = "async function () { const reader = new FileReader(); reader.readAsDataURL(this.files[0]); \
            await new Promise((done) => (reader.onloadend = done)); return reader.result.split(',')[1] ?? '' }";
        let frame = self.arrived(self.tab_id()).await?;
        let input = EvaluateParams {
            unique_context_id: frame.script.map(|(context, _)| context),
            ..EvaluateParams::new("Object.assign(document.createElement('input'), {type: 'file'})")
        };
        let object_id = self.connection.ask(&frame.session, input).await?.result.object_id;
        let choose =
            SetFileInputFilesParams { object_id: object_id.clone(), ..SetFileInputFilesParams::new(vec![path]) };
        self.connection.ask(&frame.session, choose).await?;
        let read = CallFunctionOnParams { object_id, await_promise: Some(true), ..CallFunctionOnParams::new(READ) };
        let encoded = self.connection.ask(&frame.session, read).await?.result.value;
        let bytes = encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded.as_str()?).ok());
        bytes.ok_or(Fault::Failed(
            FailureClass::Infrastructure,
            "the download cannot be fetched from the node".to_owned(),
        ))
    }

    /// Clicks something that is not a file input, and finds the input whose chooser that opens. `None` means that no
    /// chooser opened, and that the files were dropped on it instead.
    async fn open_chooser(&mut self, element: Ref, paths: &[String]) -> Result<Option<(String, i64)>> {
        let session = self.arrived(self.frame_id()).await?.session;
        self.world.change(|world| world.chooser = None);
        self.connection.ask(&session, SetInterceptFileChooserDialogParams::new(true)).await?;
        self.click(element, Button::Left, 1).await?;
        self.waiting_for = Some("the click opened no file chooser, and nothing there takes a dropped file");
        let is_late = timeout(PROMPT_CHOOSER, self.until_or_gone(|world| world.chooser.clone())).await.is_err();
        // The click has been delivered, so a drop that cannot be aimed must not start the step again.
        let was_dropped = is_late && matches!(self.drop_files(element, paths).await, Ok(true));
        let chooser =
            if was_dropped { Ok(None) } else { self.until_or_gone(|world| world.chooser.clone()).await.map(Some) };
        self.connection.tell(&session, SetInterceptFileChooserDialogParams::new(false));
        chooser
    }

    async fn until_or_gone<T>(&self, look: impl Fn(&World) -> Option<T>) -> Result<T> {
        self.world.until(|world| look(world).map(Ok).or(world.is_gone.then(|| Err(Error::BrowserGone.into())))).await
    }

    pub(crate) async fn download(&mut self, element: Ref, folder: &Path) -> Result<Value> {
        let unwritable = |error: std::io::Error| {
            Fault::Failed(FailureClass::Infrastructure, format!("cannot write in {}: {error}", folder.display()))
        };
        std::fs::create_dir_all(folder).map_err(unwritable)?;
        // Nothing redacts a download or its name, and the browser writes it with its own mode.
        std::fs::set_permissions(folder, private_folder()).map_err(unwritable)?;
        let landing = match &self.browser.lease {
            Some(lease) => lease.new_folder().await?,
            None => folder.to_string_lossy().into_owned(),
        };
        let behavior = |behavior| SetDownloadBehaviorParams {
            behavior,
            browser_context_id: self.context.clone(),
            download_path: Some(landing.clone()),
            events_enabled: Some(true),
        };
        let (saving, usual) =
            (behavior(SetDownloadBehaviorBehavior::AllowAndName), behavior(SetDownloadBehaviorBehavior::Default));
        self.connection.ask(BROWSER, saving).await?;
        self.world.change(|world| world.downloads.clear());
        self.click(element, Button::Left, 1).await?;
        self.waiting_for = Some("the click started no download");
        self.until_or_gone(|world| world.downloads.first().map(drop)).await?;
        self.waiting_for = Some("the download has not finished");
        let download = self
            .until_or_gone(|world| world.downloads.first().filter(|first| first.outcome.is_some()).cloned())
            .await?;
        if self.context.is_none() {
            self.connection.tell(BROWSER, usual);
        }
        if download.outcome != Some(true) {
            return Err(Fault::Failed(
                FailureClass::Navigation,
                format!("the download of {} broke off", download.name),
            ));
        }
        // The server chose the name, so only its last part is used.
        let name = Path::new(&download.name).file_name().map_or("download".into(), |name| name.to_string_lossy());
        let places = [folder.to_owned()].into_iter().chain((2..).map(|nth: u32| folder.join(nth.to_string())));
        let saved = places.map(|place| place.join(&*name)).find(|path| !path.exists()).unwrap_or_default();
        saved.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable)?;
        let landed = Path::new(&landing).join(&download.id);
        match self.browser.lease {
            Some(_) => std::fs::write(&saved, self.fetch(landed.to_string_lossy().into_owned()).await?),
            None => std::fs::rename(landed, &saved),
        }
        .and_then(|()| std::fs::set_permissions(&saved, private_file()))
        .map_err(unwritable)?;
        Ok(saved.to_string_lossy().into())
    }
}
