//! A browser that another program lends, by passing protocol messages over a socket.

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::{StreamExt, future};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use yam_driver::{Adapter, Capabilities, Fault, Result, Surface};
use yam_formats::Problem;
use yam_formats::config::Config;
use yam_os::socket::BlockingSocket;

use crate::chromium::browser::Browser;
use crate::chromium::context::open_session;
use crate::connect::settings::Settings;
use crate::connect::transport;
use crate::connect::transport::Transport;

pub struct Bridge {
    outgoing: UnboundedSender<String>,
    unopened: Mutex<Option<Transport>>,
    browser: OnceCell<Option<Browser>>,
    settings: Arc<Settings>,
}

impl Bridge {
    pub fn new(config: &Config, socket: BlockingSocket) -> io::Result<Self> {
        Ok(Self::over(config, transport::pipe(socket)?))
    }

    /// Also gives the messages that are the lending program's own, and not its browser's. They come once a session is
    /// open.
    pub fn over_standard_streams(config: &Config) -> (Self, UnboundedReceiver<String>) {
        let Transport { outgoing, incoming } = transport::framed(tokio::io::stdin(), tokio::io::stdout());
        let (sender, own_messages) = unbounded_channel();
        let incoming = incoming.filter(move |message| {
            let is_own = message.starts_with("{\"yam\":");
            future::ready(!is_own || sender.send(message.clone()).is_err())
        });
        (Self::over(config, Transport { outgoing, incoming: incoming.boxed() }), own_messages)
    }

    fn over(config: &Config, transport: Transport) -> Self {
        Self {
            outgoing: transport.outgoing.clone(),
            unopened: Some(transport).into(),
            browser: OnceCell::new(),
            settings: Arc::new(Settings::of(config, true)),
        }
    }

    /// Sends a message to the lending program itself, in order with those for the browser.
    pub fn say(&self, message: &Value) {
        let _ = self.outgoing.send(message.to_string());
    }
}

#[async_trait]
impl Adapter for Bridge {
    fn capabilities(&self) -> Capabilities {
        super::CAPABILITIES
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        let connect = async || {
            let transport = self.unopened.lock().take()?;
            Browser::over(transport, self.settings.clone()).await
        };
        let browser = self.browser.get_or_init(connect).await.clone();
        Ok(Box::new(open_session(browser.ok_or(Fault::Closed("the host's test has ended".to_owned()))?).await?))
    }

    async fn stop(&self) {}
}
