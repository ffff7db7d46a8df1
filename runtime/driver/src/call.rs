//! An HTTP request whose values are filled in, and its answer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;
use url::{Host, Url};
use yam_formats::config::request::Request;
pub use yam_formats::plan::step::Cookies;

pub struct Call {
    /// The request, with an absolute `url`.
    pub request: Request,
    /// The folder that the paths of the request's files start from.
    pub root: PathBuf,
    pub cookies: Cookies,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Response {
    /// The address that answered, after any redirects.
    pub url: String,
    pub status: u16,
    pub status_text: &'static str,
    /// The headers, by lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json: Option<Value>,
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
