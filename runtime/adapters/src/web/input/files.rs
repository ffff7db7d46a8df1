//! Uploads and downloads.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::time::timeout;
use yam_driver::{Click, Fault, Feature, Ref, Result};
use yam_formats::run::FailureClass;
use yam_os::files::make_private;

use crate::web::protocol::{Error, Node};
use crate::web::session::WebSession;
use crate::web::world::World;

/// How long a click may take to open a file chooser.
const PROMPT_CHOOSER: Duration = Duration::from_secs(1);

impl WebSession {
    async fn readable_paths(&self, files: &[PathBuf]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for file in files {
            paths.push(match self.protocol.lease() {
                Some(lease) => lease.upload(file).await?,
                None => file.to_string_lossy().into_owned(),
            });
        }
        Ok(paths)
    }

    pub(crate) async fn drop_on(&mut self, element: Ref, files: &[PathBuf]) -> Result<()> {
        self.protocol.capabilities().require(Feature::FileDrops)?;
        let paths = self.readable_paths(files).await?;
        if self.drop_files(element, &paths).await? {
            Ok(())
        } else {
            Err(Fault::NotYet("not taking dropped files".to_owned()))
        }
    }

    pub(crate) async fn upload(&mut self, element: Ref, files: &[PathBuf]) -> Result<()> {
        let paths = self.readable_paths(files).await?;
        let input = match self.eval_settled::<Option<Ref>>("fileInput", (element, files.len())).await? {
            Some(input) => self.node_of(input).await?,
            None => {
                let invites_click: bool = self.eval_settled("invitesClick", [element]).await?;
                if !invites_click && self.drop_files(element, &paths).await? {
                    return Ok(());
                }
                let Some(chooser) = self.open_chooser(element, &paths).await? else { return Ok(()) };
                chooser
            }
        };
        Ok(self.protocol.set_files(&input, paths).await?)
    }

    /// Clicks something that is not a file input, and finds the input whose chooser that opens. `None` means that no
    /// chooser opened, and that the files were dropped on it instead.
    async fn open_chooser(&mut self, element: Ref, paths: &[String]) -> Result<Option<Node>> {
        let channel = self.arrived(self.frame_id()).await?.channel;
        self.world.change(|world| world.chooser = None);
        self.protocol.intercept_choosers(&channel, true).await?;
        self.click(&Click::on(element)).await?;
        self.waiting_for = Some(match self.protocol.capabilities().has(Feature::FileDrops) {
            true => "the click opened no file chooser, and nothing there takes a dropped file",
            false => "the click opened no file chooser, and this browser cannot drop a file on a page",
        });
        let is_late = timeout(PROMPT_CHOOSER, self.until_or_gone(|world| world.chooser.clone())).await.is_err();
        // The click has been delivered, so a drop that cannot be aimed must not start the step again.
        let was_dropped = is_late && matches!(self.drop_files(element, paths).await, Ok(true));
        let chooser =
            if was_dropped { Ok(None) } else { self.until_or_gone(|world| world.chooser.clone()).await.map(Some) };
        drop(self.protocol.intercept_choosers(&channel, false));
        chooser
    }

    async fn until_or_gone<T>(&self, look: impl Fn(&World) -> Option<T>) -> Result<T> {
        self.world.until(|world| look(world).map(Ok).or(world.is_gone.then(|| Err(Error::BrowserGone.into())))).await
    }

    pub(crate) async fn download(&mut self, element: Ref, folder: &Path) -> Result<PathBuf> {
        let unwritable = |error: std::io::Error| {
            Fault::Failed(FailureClass::Infrastructure, format!("cannot write in {}: {error}", folder.display()))
        };
        std::fs::create_dir_all(folder).map_err(unwritable)?;
        // The folder is made private, because downloads and their names are not redacted and the browser sets their
        // mode.
        make_private(folder).map_err(unwritable)?;
        let landing = self.protocol.save_downloads(folder).await?;
        self.world.change(|world| world.downloads.clear());
        self.click(&Click::on(element)).await?;
        self.waiting_for = Some("the click started no download");
        self.until_or_gone(|world| world.downloads.first().map(drop)).await?;
        self.waiting_for = Some("the download has not finished");
        let download =
            self.until_or_gone(|world| world.downloads.first().filter(|first| first.has_ended).cloned()).await?;
        self.protocol.stop_saving_downloads();
        let Some(file) = &download.file else {
            return Err(Fault::Failed(
                FailureClass::Navigation,
                format!("the download of {} broke off", download.name),
            ));
        };
        // The server chose the name, so only its last part is used.
        let name = Path::new(&download.name).file_name().map_or("download".into(), |name| name.to_string_lossy());
        let places = [folder.to_owned()].into_iter().chain((2..).map(|nth: u32| folder.join(nth.to_string())));
        let saved = places.map(|place| place.join(&*name)).find(|path| !path.exists()).unwrap_or_default();
        saved.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable)?;
        let landed = Path::new(&landing).join(file);
        if self.protocol.lease().is_some() {
            let script = self.arrived(self.tab_id()).await?.script_realm()?;
            let encoded = self.protocol.fetch(&script, &landed).await?;
            let bytes = encoded.as_str().and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
            let lost =
                Fault::Failed(FailureClass::Infrastructure, "the download cannot be fetched from the node".to_owned());
            tokio::fs::write(&saved, bytes.ok_or(lost)?).await.map_err(unwritable)?;
        } else {
            std::fs::rename(landed, &saved).map_err(unwritable)?;
        }
        make_private(&saved).map_err(unwritable)?;
        Ok(saved)
    }
}
