//! How a session's browser differs from a plain one.

use std::sync::Arc;

use async_trait::async_trait;
use yam_formats::emulation::Emulation;

use crate::{History, Interceptor, Result};

#[derive(Clone, Default)]
pub struct BrowserSettings {
    /// Once a session has one, it must keep one: without it, a request that is held back would go to the server.
    pub interceptor: Option<Arc<dyn Interceptor>>,
    /// No request is answered by a cache or a service worker, where the interceptor would not see it.
    pub skips_caches: bool,
    /// A request that the interceptor does not see could slip past a mock, or make a check pass.
    pub must_miss_no_request: bool,
    /// Where the console and the requests are written down, if anywhere.
    pub history: Option<History>,
    pub emulation: Emulation,
    pub is_offline: bool,
    pub ignores_certificate_errors: bool,
}

/// A browser whose settings can be changed for one session.
#[async_trait]
pub trait Configurable: Send + Sync {
    /// Applies the settings to all of the session's tabs, frames and workers, and to those that are yet to open.
    async fn configure(&mut self, settings: BrowserSettings) -> Result<()>;
}
