//! HTTP archives (HAR 1.2): answering a page from one, and writing one.

mod recorder;
mod replay;

use serde::{Deserialize, Serialize};

pub use self::recorder::HarRecorder;
pub(crate) use self::replay::{Har, Replay};

/// The part of the format that Yam reads.
#[derive(Deserialize)]
struct File {
    log: Archive,
}

#[derive(Deserialize)]
struct Archive {
    entries: Vec<Entry>,
    /// Where the application was when Yam wrote the file.
    #[serde(rename = "_baseUrl")]
    base_url: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    /// In Yam's own files, the name of the flow.
    pageref: Option<String>,
    request: Request,
    response: Response,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    post_data: Option<Content>,
}

#[derive(Deserialize)]
struct Response {
    /// 0 or -1 for a request that got no answer.
    status: i32,
    #[serde(default)]
    headers: Vec<Pair>,
    #[serde(default)]
    content: Content,
}

#[derive(Serialize, Deserialize)]
struct Pair {
    name: String,
    value: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    size: i64,
    mime_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<String>,
    /// Playwright may keep a body in a file beside the archive.
    #[serde(rename = "_file", skip_serializing)]
    file: Option<String>,
}
