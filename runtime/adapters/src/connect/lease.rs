//! One session of a Selenium Grid: taking it, moving files to its node, and giving it back.

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::{StreamExt, stream};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Method};
use serde_json::{Value, json};
use url::Url;
use yam_driver::{Fault, Result};
use yam_formats::shortened;

use super::transport::{self, Transport};

/// How long Yam waits for a browser. A full Grid refuses sooner by itself, by default after five minutes.
pub(crate) const LONGEST_QUEUE: Duration = Duration::from_secs(3600);
const LONGEST_CALL: Duration = Duration::from_secs(20);
const LONGEST_UPLOAD: Duration = Duration::from_secs(300);
const HEARTBEAT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Hub {
    /// The Grid's address. It ends with a slash, and may hold a password.
    url: Url,
    client: Client,
}

impl Hub {
    pub(crate) fn new(url: Url) -> std::result::Result<Self, String> {
        Ok(Self { client: transport::client(&url)?, url })
    }

    pub(crate) fn shown(&self) -> String {
        format!("the Grid at {}", self.url.origin().ascii_serialization())
    }

    /// Sends a WebDriver request, and gives the `value` of its answer.
    async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
        limit: Duration,
    ) -> std::result::Result<Value, String> {
        let request =
            self.client.request(method, self.url.join(path).map_err(|error| error.to_string())?).timeout(limit);
        // The Grid insists on the charset.
        let request = request.header(CONTENT_TYPE, "application/json; charset=utf-8");
        let request = body.iter().fold(request, |request, body| request.json(body));
        let response = request.send().await.map_err(|error| format!("{} {}", self.shown(), transport::why(error)))?;
        let status = response.status();
        let value = response.json::<Value>().await.ok().and_then(|mut answer| answer.get_mut("value").map(Value::take));
        match value {
            Some(value) if status.is_success() => Ok(value),
            value => {
                let said = value.as_ref().and_then(|value| value["message"].as_str()?.lines().next());
                let said = said.map_or_else(
                    || format!("{status}, and not as a Grid does"),
                    |said| format!("“{}”", shortened(said.trim(), 300)),
                );
                Err(format!("{} answered {said}", self.shown()))
            }
        }
    }
}

/// An archive of these files, by their names.
pub(crate) fn zipped(files: &[(&str, &[u8])]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

/// One of the Grid's sessions.
pub(crate) struct Lease {
    hub: Hub,
    id: String,
    pub browser_version: String,
    /// Why the Grid ended the session, if it did.
    pub loss: OnceLock<String>,
    returned: OnceLock<()>,
}

impl Lease {
    async fn call(&self, method: Method, path: &str, body: Option<Value>) -> std::result::Result<Value, String> {
        let limit = if body.is_some() { LONGEST_UPLOAD } else { LONGEST_CALL };
        self.hub.call(method, &format!("session/{}{path}", self.id), body, limit).await
    }

    pub(crate) async fn give_back(&self) {
        if self.returned.get().is_none() {
            let _ = self.call(Method::DELETE, "", None).await;
            let _ = self.returned.set(());
        }
    }

    /// Uploads a file to the node, and gives its path there.
    pub(crate) async fn upload(&self, file: &Path) -> Result<String> {
        let unreadable = |why| Fault::Refused(format!("cannot read {}: {why}", file.display()));
        let bytes = tokio::fs::read(file).await.map_err(unreadable)?;
        self.send_file(&file.file_name().unwrap_or_default().to_string_lossy(), &bytes).await
    }

    async fn send_file(&self, name: &str, bytes: &[u8]) -> Result<String> {
        let unsent = |why: String| Fault::Unsupported(format!("cannot move {name} to the Grid's node: {why}"));
        let file = BASE64_STANDARD.encode(zipped(&[(name, bytes)]).map_err(|error| unsent(error.to_string()))?);
        let path = self.call(Method::POST, "/se/file", Some(json!({"file": file}))).await.map_err(unsent)?;
        path.as_str().map(str::to_owned).ok_or_else(|| unsent("it named no path".to_owned()))
    }

    /// Makes a folder on the node, which is removed when the session ends.
    pub(crate) async fn new_folder(&self) -> Result<String> {
        Ok(Path::new(&self.send_file("placeholder", b"-").await?).with_file_name("").to_string_lossy().into_owned())
    }

    /// Whether the Grid still has the session. Asking also keeps it from timing out.
    async fn is_alive(&self) -> bool {
        let answer = self.call(Method::GET, "/timeouts", None).await;
        answer.map_err(|why| self.loss.set(why)).is_ok()
    }

    /// Wraps the transport so that it ends when the session does. The Grid leaves the socket of an ended session open.
    pub(crate) fn watching(self: &Arc<Self>, transport: Transport) -> Transport {
        let lease = Arc::downgrade(self);
        let last = Arc::downgrade(self);
        let death = async move {
            let mut misses = 0;
            while misses < 2 {
                tokio::time::sleep(HEARTBEAT).await;
                let Some(lease) = lease.upgrade() else { return };
                misses = if lease.call(Method::GET, "/timeouts", None).await.is_ok() { 0 } else { misses + 1 };
            }
        };
        let inquest =
            stream::once(async move { last.upgrade()?.is_alive().await.then_some(()) }).filter_map(async |_| None);
        Transport { incoming: transport.incoming.take_until(death).chain(inquest).boxed(), ..transport }
    }
}

/// Gives the session back when a run is abandoned and its async runtime is shutting down.
impl Drop for Lease {
    fn drop(&mut self) {
        let url = self.hub.url.clone();
        let path = format!("session/{}", self.id);
        let give_back = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
            runtime.block_on(async { Hub::new(url).ok()?.call(Method::DELETE, &path, None, HEARTBEAT * 2).await.ok() })
        };
        if self.returned.get().is_none() {
            let _ = std::thread::spawn(give_back).join();
        }
    }
}

/// Asks for a browser with these capabilities. Gives the socket too, which the capability `socket_name` names.
pub(crate) async fn lease(
    hub: Hub,
    wanted: Value,
    socket_name: &str,
) -> std::result::Result<(Arc<Lease>, Url), String> {
    let was_full = hub.call(Method::GET, "status", None, LONGEST_CALL).await?["ready"] == false;
    let answer =
        hub.call(Method::POST, "session", Some(json!({"capabilities": {"alwaysMatch": wanted}})), LONGEST_QUEUE).await;
    let answer = answer.map_err(|why| if was_full { format!("no node had a free slot: {why}") } else { why })?;
    let id = answer["sessionId"].as_str().ok_or_else(|| format!("{} gave no session", hub.shown()))?.to_owned();
    let browser_version = answer["capabilities"]["browserVersion"].as_str().unwrap_or_default().to_owned();
    let lease = Arc::new(Lease { hub, id, browser_version, loss: OnceLock::new(), returned: OnceLock::new() });
    let named = answer["capabilities"][socket_name].as_str().and_then(|address| Url::parse(address).ok());
    // The socket is reached through the Grid's own address, since the host that the Grid names is often private to its
    // network.
    let mut socket = lease.hub.url.clone();
    socket
        .set_path(named.ok_or_else(|| format!("{} offers no `{socket_name}`; use Grid 4", lease.hub.shown()))?.path());
    Ok((lease, socket))
}
