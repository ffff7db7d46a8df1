//! An API, with no browser. It has requests and cookies, but no page.

mod exchange;
mod guard;
mod jar;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use yam_driver::{
    Act, Adapter, Call, Dialogs, Fault, Located, Page, Picture, Probe, Quiet, Reading, Ref, Response, Result, Surface,
    Tree,
};
use yam_formats::Problem;
use yam_formats::bindings::{Candidate, Platform};
use yam_formats::run::storage::Storage;

pub(crate) use self::exchange::exchange;
pub(crate) use self::jar::Jar;

pub(crate) struct Http;

#[async_trait]
impl Adapter for Http {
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
    dialogs: Dialogs,
}

fn no_page<T>() -> Result<T> {
    Err(Fault::Unsupported("the `http` adapter has no page, only requests".to_owned()))
}

#[async_trait]
impl Surface for HttpSession {
    fn platform(&self) -> Platform {
        Platform::Web
    }

    async fn page(&mut self) -> Result<Page> {
        no_page()
    }

    async fn page_text(&mut self) -> Result<Vec<String>> {
        no_page()
    }

    async fn locate(&mut self, _: &[Candidate]) -> Result<Located> {
        no_page()
    }

    async fn tree(&mut self, _: Option<Ref>) -> Result<Tree> {
        no_page()
    }

    async fn read(&mut self, _: Ref, _: &Probe) -> Result<Reading> {
        no_page()
    }

    async fn act(&mut self, _: &Act) -> Result<Value> {
        no_page()
    }

    async fn picture(&mut self, _: Option<Ref>, _: &[String]) -> Result<Picture> {
        no_page()
    }

    async fn request(&mut self, call: &Call) -> Result<Response> {
        exchange(call, &mut self.jar, &Jar::default()).await
    }

    async fn changed(&mut self) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }

    async fn settle(&mut self, _: Quiet, _: Duration) {}

    fn dialogs(&self) -> &Dialogs {
        &self.dialogs
    }

    async fn storage(&mut self) -> Result<Storage> {
        Ok(Storage { cookies: self.jar.cookies(), ..Storage::default() })
    }

    async fn restore(&mut self, storage: &Storage) -> Result<()> {
        self.jar = Jar::of(&storage.cookies);
        Ok(())
    }

    async fn close(&mut self) {}
}
