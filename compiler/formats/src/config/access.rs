//! How the browser gets through to the application. A name, a password or a header's value can be written as
//! `${VARIABLE}`, or hold `{data.path}`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpCredentials {
    pub username: String,
    pub password: String,
    /// Who may ask for them besides the base URL's origin.
    #[serde(default)]
    pub origins: Vec<Origin>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Headers {
    /// Who gets them besides the base URL's origin.
    #[serde(default)]
    pub origins: Vec<Origin>,
    #[serde(flatten)]
    pub values: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    /// As in `http://proxy.example.com:3128` or `socks5://localhost:1080`.
    pub server: String,
    /// The hosts that are reached directly, with commas between them.
    pub bypass: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
}

/// A scheme, a host and a port, as in `https://api.example.com`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Origin(String);

impl Origin {
    pub fn of(url: &Url) -> Self {
        Self(url.origin().ascii_serialization())
    }
}

impl TryFrom<String> for Origin {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&written).ok().filter(|url| url.origin().is_tuple() && url.path() == "/");
        url.as_ref().map(Self::of).ok_or("expected an origin with no path, such as https://api.example.com")
    }
}
