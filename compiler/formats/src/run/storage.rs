//! A browser's cookies and storage, in the shape of Playwright's storage-state files.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Storage {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<Origin>,
    /// Those that answers to named requests have set, which a browser does not see.
    #[serde(rename = "requestCookies", skip_serializing_if = "Vec::is_empty")]
    pub request_cookies: Vec<Cookie>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Starts with a dot when subdomains share the cookie.
    pub domain: String,
    #[serde(default = "root_path")]
    pub path: String,
    /// Seconds since the epoch; negative for the length of the session.
    #[serde(default = "never")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    /// For a partitioned cookie, the top-level site under which it was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    /// For a partitioned cookie, whether it was set in a frame of another site. True if left out.
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

fn root_path() -> String {
    "/".to_owned()
}

fn never() -> f64 {
    -1.0
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<Item>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<Item>,
    /// Each database with its stores and records. Only the script that reads and writes them looks inside.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub indexed_db: Vec<Value>,
    /// The names of the databases that were too large to keep, or held what cannot be copied, such as a `CryptoKey`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted_databases: Vec<String>,
}

impl Origin {
    pub fn is_empty(&self) -> bool {
        self.local_storage.is_empty()
            && self.session_storage.is_empty()
            && self.indexed_db.is_empty()
            && self.omitted_databases.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub value: String,
}
