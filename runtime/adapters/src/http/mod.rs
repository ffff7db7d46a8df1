//! An API, with no browser. It has requests and cookies, but no page.

mod exchange;
mod guard;
mod jar;

use std::time::Duration;

use async_trait::async_trait;
use yam_driver::{Adapter, Call, Capabilities, Response, Result, Store, Surface};
use yam_formats::Problem;
use yam_formats::bindings::Platform;
use yam_formats::run::storage::Storage;

pub(crate) use self::exchange::exchange;
pub(crate) use self::jar::Jar;

pub(crate) const CAPABILITIES: Capabilities = Capabilities {
    kind: "http",
    has_screen: false,
    is_browser: false,
    runs_a_program: false,
    can_be_restored: true,
    only_actions: None,
    browser: None,
    lacks: &[],
};

pub(crate) struct Http;

#[async_trait]
impl Adapter for Http {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    async fn start(&self) -> std::result::Result<(), Problem> {
        Ok(())
    }

    async fn open(&self, _another_follows: bool) -> Result<Box<dyn Surface>> {
        Ok(Box::<HttpSession>::default())
    }

    async fn stop(&self) {}
}

#[derive(Default)]
struct HttpSession {
    jar: Jar,
}

#[async_trait]
impl Surface for HttpSession {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn request(&mut self, call: &Call) -> Result<Response> {
        exchange(call, &mut self.jar, &Jar::default()).await
    }

    async fn changed(&mut self) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }

    async fn open_another(&mut self) -> Result<Box<dyn Surface>> {
        Ok(Box::<Self>::default())
    }

    fn store(&mut self) -> Option<&mut dyn Store> {
        Some(self)
    }
}

#[async_trait]
impl Store for HttpSession {
    async fn read(&mut self, _largest_database: u32) -> Result<Storage> {
        Ok(Storage { cookies: self.jar.cookies(), ..Storage::default() })
    }

    async fn restore(&mut self, storage: &Storage) -> Result<()> {
        self.jar = Jar::of(&storage.cookies);
        Ok(())
    }
}
