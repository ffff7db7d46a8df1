//! Takes a browser for each session from a Selenium Grid, and always gives it back.

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Method};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use url::Url;
use yam_driver::{Adapter, Fault, Result, Surface};
use yam_formats::{Problem, shortened};

use super::launch;
use crate::chromium::protocol::transport;
use crate::chromium::protocol::transport::Transport;
use crate::chromium::session::BrowserSession;
use crate::chromium::{Browser, Settings};

/// A full Grid queues a request, by default for five minutes, and then says so itself.
const LONGEST_QUEUE: Duration = Duration::from_secs(3600);
const LONGEST_CALL: Duration = Duration::from_secs(20);
const LONGEST_UPLOAD: Duration = Duration::from_secs(300);
const HEARTBEAT: Duration = Duration::from_secs(2);

#[derive(Clone)]
struct Hub {
    /// Ends with a slash, and may hold a password.
    url: Url,
    client: Client,
}

impl Hub {
    fn new(url: Url) -> std::result::Result<Self, String> {
        Ok(Self { client: transport::client(&url)?, url })
    }

    fn shown(&self) -> String {
        format!("the Grid at {}", self.url.origin().ascii_serialization())
    }

    /// The answer's `value`.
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

/// One of the Grid's sessions.
pub(crate) struct Lease {
    hub: Hub,
    id: String,
    /// Why the Grid ended it, if it did.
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

    /// Gives the file's path on the node.
    pub(crate) async fn send_file(&self, name: &str, bytes: &[u8]) -> Result<String> {
        let zipped = || {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            archive.start_file(name, zip::write::SimpleFileOptions::default())?;
            archive.write_all(bytes)?;
            archive.finish()
        };
        let unsent = |why: String| Fault::Unsupported(format!("cannot move {name} to the Grid's node: {why}"));
        let file = BASE64_STANDARD.encode(zipped().map_err(|error| unsent(error.to_string()))?.into_inner());
        let path = self.call(Method::POST, "/se/file", Some(json!({"file": file}))).await.map_err(unsent)?;
        path.as_str().map(str::to_owned).ok_or_else(|| unsent("it named no path".to_owned()))
    }

    /// A folder on the node that goes with the session.
    pub(crate) async fn new_folder(&self) -> Result<String> {
        Ok(Path::new(&self.send_file("placeholder", b"-").await?).with_file_name("").to_string_lossy().into_owned())
    }

    /// Keeps the session from idling out, and says whether it still is one.
    async fn is_alive(&self) -> bool {
        let answer = self.call(Method::GET, "/timeouts", None).await;
        answer.map_err(|why| self.loss.set(why)).is_ok()
    }

    /// The Grid leaves the socket of an ended session open, so the transport ends when the session is found gone.
    fn watching(self: &Arc<Self>, transport: Transport) -> Transport {
        let (lease, last) = (Arc::downgrade(self), Arc::downgrade(self));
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

/// For a run that is abandoned, whose runtime is going away.
impl Drop for Lease {
    fn drop(&mut self) {
        let (url, path) = (self.hub.url.clone(), format!("session/{}", self.id));
        let give_back = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
            runtime.block_on(async { Hub::new(url).ok()?.call(Method::DELETE, &path, None, HEARTBEAT * 2).await.ok() })
        };
        if self.returned.get().is_none() {
            let _ = std::thread::spawn(give_back).join();
        }
    }
}

pub(crate) struct Grid {
    hub: Hub,
    settings: Arc<Settings>,
    /// A request cannot be withdrawn, so each is seen through even if its flow has been stopped.
    requests: Mutex<JoinSet<()>>,
}

impl Grid {
    pub(crate) fn new(address: &str, settings: Arc<Settings>) -> std::result::Result<Self, Problem> {
        let url = Url::parse(&format!("{}/", address.trim_end_matches('/'))).ok();
        let url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("it is not an http or https address".to_owned());
        let unusable = |why| {
            Problem::usage(
                "bad-grid",
                format!("cannot use the Grid's address: {why}"),
                "write it like http://localhost:4444",
            )
        };
        Ok(Self { hub: url.and_then(Hub::new).map_err(unusable)?, settings, requests: Mutex::default() })
    }
}

async fn lease(hub: Hub, headless: bool) -> std::result::Result<(Arc<Lease>, Url), String> {
    let options = json!({"args": launch::flags(headless).collect::<Vec<_>>(), "prefs": launch::preferences()});
    let wanted = json!({"browserName": "chrome", "unhandledPromptBehavior": "ignore", "goog:chromeOptions": options});
    let was_full = hub.call(Method::GET, "status", None, LONGEST_CALL).await?["ready"] == false;
    let answer =
        hub.call(Method::POST, "session", Some(json!({"capabilities": {"alwaysMatch": wanted}})), LONGEST_QUEUE).await;
    let answer = answer.map_err(|why| if was_full { format!("no node had a free slot: {why}") } else { why })?;
    let id = answer["sessionId"].as_str().ok_or_else(|| format!("{} gave no session", hub.shown()))?.to_owned();
    let lease = Arc::new(Lease { hub, id, loss: OnceLock::new(), returned: OnceLock::new() });
    let named = answer["capabilities"]["se:cdp"].as_str().and_then(|address| Url::parse(address).ok());
    // The host that it names is often known only inside the Grid's own network.
    let mut socket = lease.hub.url.clone();
    socket.set_path(named.ok_or_else(|| format!("{} offers no `se:cdp`; use Grid 4", lease.hub.shown()))?.path());
    Ok((lease, socket))
}

#[async_trait]
impl Adapter for Grid {
    /// A Grid that is down fails each flow, so that there is a report.
    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        let (granted, grant) = tokio::sync::oneshot::channel();
        let request = lease(self.hub.clone(), self.settings.headless);
        self.requests.lock().spawn(async { drop(granted.send(request.await)) });
        let (lease, socket) = grant.await.unwrap_or_else(|error| Err(error.to_string())).map_err(Fault::Closed)?;
        let opening = async {
            let transport = transport::web_socket(socket).await.map_err(|why| format!("its socket {why}"))?;
            let browser =
                Browser::over(lease.watching(transport), self.settings.clone()).await.ok_or("it did not answer")?;
            BrowserSession::open(Browser { lease: Some(lease), ..browser }).await.map_err(|fault| format!("{fault:?}"))
        };
        let opened = tokio::time::timeout(crate::chromium::START_LIMIT * 2, opening)
            .await
            .unwrap_or(Err("it did not answer".to_owned()));
        Ok(Box::new(opened.map_err(|why| Fault::Closed(format!("{} gave a browser, but {why}", self.hub.shown())))?))
    }

    fn time_to_open(&self) -> Duration {
        LONGEST_QUEUE * 2
    }

    async fn stop(&self) {
        let mut requests = std::mem::take(&mut *self.requests.lock());
        while requests.join_next().await.is_some() {}
    }
}
