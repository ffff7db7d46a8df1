//! Uploads and downloads.

use std::path::{Path, PathBuf};

use chromiumoxide::cdp::browser_protocol::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use chromiumoxide::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use serde_json::Value;
use yam_formats::run::FailureClass;
use yam_surface::{Button, Fault, Ref, Result};

use super::connection::{BROWSER, Error};
use super::session::Session;
use super::world::World;

impl Session {
    pub(super) async fn upload(&mut self, element: Ref, files: &[PathBuf]) -> Result<()> {
        let (session, node) = match self.look::<Option<Ref>>("fileInput", (element, files.len())).await? {
            Some(input) => self.described(input).await.map(|(frame, input)| (frame.session, input.backend_node_id))?,
            None => self.open_chooser(element).await?,
        };
        let paths = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        let choose = SetFileInputFilesParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            ..SetFileInputFilesParams::new(paths)
        };
        self.connection.ask(&session, choose).await?;
        Ok(())
    }

    /// Clicks something that is not a file input, and finds the input whose chooser that opens.
    async fn open_chooser(&mut self, element: Ref) -> Result<(String, i64)> {
        let session = self.arrived(self.frame_id()).await?.session;
        self.world.change(|world| world.chooser = None);
        self.connection.ask(&session, SetInterceptFileChooserDialogParams::new(true)).await?;
        self.click(element, Button::Left, 1).await?;
        self.waiting_for = Some("the click opened no file chooser");
        let chooser = self.until_or_gone(|world| world.chooser.clone()).await;
        self.connection.tell(&session, SetInterceptFileChooserDialogParams::new(false));
        chooser
    }

    async fn until_or_gone<T>(&self, look: impl Fn(&World) -> Option<T>) -> Result<T> {
        self.world.until(|world| look(world).map(Ok).or(world.is_gone.then(|| Err(Error::BrowserGone.into())))).await
    }

    pub(super) async fn download(&mut self, element: Ref, folder: &Path) -> Result<Value> {
        let unwritable = |error: std::io::Error| {
            Fault::Failed(FailureClass::Infrastructure, format!("cannot write in {}: {error}", folder.display()))
        };
        std::fs::create_dir_all(folder).map_err(unwritable)?;
        let behavior = |behavior| SetDownloadBehaviorParams {
            behavior,
            browser_context_id: self.context.clone(),
            download_path: Some(folder.to_string_lossy().into_owned()),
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
        std::fs::rename(folder.join(&download.id), &saved).map_err(unwritable)?;
        Ok(saved.to_string_lossy().into())
    }
}
