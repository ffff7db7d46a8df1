//! Answers requests from an archive. One that the archive does not have goes to the server.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use url::{Position, Url};
use yam_driver::{PageRequest, PageResponse, header};
use yam_formats::{Problem, REDACTED, disk};

use super::{Content, Entry, File, Pair};
use crate::allowances::contained;

const LARGEST_FILE: u64 = 512 << 20;
/// They describe the body as it came over the network, and an archive holds it decoded.
const HEADERS_OF_THE_TRANSFER: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

pub(crate) struct Har {
    /// By method and path, in the order in which they were sent.
    answers: HashMap<(String, String), Vec<Answer>>,
    recorded_origin: Option<String>,
}

struct Answer {
    /// Its place in the file.
    number: usize,
    flow: Option<String>,
    url: Url,
    sent_body: String,
    response: PageResponse,
}

/// One session's way through an archive.
pub(crate) struct Replay {
    har: Arc<Har>,
    flow: String,
    /// The base URL's origin in this run.
    origin: Option<String>,
    used: HashSet<usize>,
}

fn origin_of(address: &str) -> Option<String> {
    Some(Url::parse(address).ok()?.origin().ascii_serialization())
}

/// Whether the texts are the same, where any text may stand for what was redacted.
fn is_same(recorded: &str, live: &str) -> bool {
    let recorded = percent_decode_str(recorded).decode_utf8_lossy();
    let live = percent_decode_str(live).decode_utf8_lossy();
    let mut pieces = recorded.split(REDACTED).collect::<Vec<_>>().into_iter();
    let Some(rest) = pieces.next().and_then(|first| live.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

fn bytes_of(content: Content, folder: &Path) -> Result<Vec<u8>, String> {
    if let Some(file) = content.file {
        let path = contained(folder, &file).map_err(|_| format!("{file} is outside its folder"))?;
        return std::fs::read(path).map_err(|error| format!("{file}: {error}"));
    }
    let text = content.text.unwrap_or_default();
    match content.encoding.as_deref() {
        Some("base64") => BASE64_STANDARD.decode(text).map_err(|error| error.to_string()),
        _ => Ok(text.into_bytes()),
    }
}

impl Har {
    pub(crate) fn read(root: &Path, path: &str) -> Result<Self, Problem> {
        Self::parse(&root.join(path)).map_err(|why| {
            let next =
                format!("give `run.har` the path of a HAR file, or write it with `yam record --all --save-har {path}`");
            Problem::usage("bad-har", format!("cannot read {path}: {why}"), next)
        })
    }

    fn parse(path: &Path) -> Result<Self, String> {
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
            return Err(format!("it is larger than {} MB", LARGEST_FILE >> 20));
        }
        let text = disk::decode(&std::fs::read(&path).map_err(|error| error.to_string())?);
        let File { log } = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        let folder = path.parent().unwrap_or(&path);
        let mut answers: HashMap<_, Vec<_>> = HashMap::new();
        for (number, Entry { pageref, request, response }) in log.entries.into_iter().enumerate() {
            // A 304 stands for a body that the recording browser had in its cache.
            let (Ok(status @ (200..=303 | 305..=599)), Ok(url)) =
                (u16::try_from(response.status), Url::parse(&request.url))
            else {
                continue;
            };
            let is_kept =
                |name: &str| !name.starts_with(':') && !HEADERS_OF_THE_TRANSFER.contains(&&*name.to_lowercase());
            let headers = response.headers.into_iter().map(|Pair { name, value }| (name, value));
            let headers = headers.filter(|(name, value)| is_kept(name) && !value.contains(['\r', '\n'])).collect();
            let sent_body = bytes_of(request.post_data.unwrap_or_default(), folder)?;
            answers.entry((request.method, url.path().to_owned())).or_default().push(Answer {
                number,
                flow: pageref,
                url,
                sent_body: String::from_utf8_lossy(&sent_body).into_owned(),
                response: PageResponse { status, headers, body: Some(bytes_of(response.content, folder)?) },
            });
        }
        Ok(Self { answers, recorded_origin: log.base_url.as_deref().and_then(origin_of) })
    }
}

impl Replay {
    pub(crate) fn new(har: Arc<Har>, flow: &str, base_url: Option<&str>) -> Self {
        Self { har, flow: flow.to_owned(), origin: base_url.and_then(origin_of), used: HashSet::new() }
    }

    /// The text with the application's origin as it is now, where the archive had it elsewhere.
    fn moved(&self, text: &str) -> String {
        match (&self.har.recorded_origin, &self.origin) {
            (Some(then), Some(now)) if text == then || text.starts_with(&format!("{then}/")) => {
                text.replacen(then, now, 1)
            }
            _ => text.to_owned(),
        }
    }

    fn at_the_address_of<'a>(&self, har: &'a Har, request: &PageRequest) -> Vec<&'a Answer> {
        let at_the_path = har.answers.get(&(request.method.clone(), request.url.path().to_owned()));
        let query = |url: &Url| url[Position::AfterPath..Position::AfterQuery].to_owned();
        let fits = |answer: &&Answer| {
            self.moved(&answer.url.origin().ascii_serialization()) == request.url.origin().ascii_serialization()
                && is_same(&query(&answer.url), &query(&request.url))
        };
        at_the_path.into_iter().flatten().filter(fits).collect()
    }

    pub(crate) fn has(&self, request: &PageRequest) -> bool {
        !self.at_the_address_of(&self.har, request).is_empty()
    }

    /// The recorded answer. Those for one address are given in their order, and the last is then repeated.
    pub(crate) fn answer(&mut self, request: &PageRequest) -> Option<PageResponse> {
        let har = self.har.clone();
        let mut answers = self.at_the_address_of(&har, request);
        let sent = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
        let has_the_body = |answer: &&Answer| is_same(&answer.sent_body, &sent);
        let is_of_this_flow = |answer: &&Answer| answer.flow.as_ref() == Some(&self.flow);
        // A body may hold a time or a token, so another one is better than asking the server.
        if answers.iter().any(has_the_body) {
            answers.retain(has_the_body);
        }
        if answers.iter().any(is_of_this_flow) {
            answers.retain(is_of_this_flow);
        }
        let answer = answers.iter().find(|answer| !self.used.contains(&answer.number)).or(answers.last())?;
        self.used.insert(answer.number);
        let mut response = answer.response.clone();
        if let Some(location) = header(&response.headers, "location").map(|location| self.moved(location)) {
            response.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("location"));
            response.headers.push(("location".to_owned(), location));
        }
        Some(response)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stands_for_a_redacted_one() {
        assert!(is_same("?a=%C2%ABredacted%C2%BB&b=«redacted»&c=1", "?a=x&b=y&c=1"));
        assert!(!is_same("?a=«redacted»&c=1", "?a=x&c=2") && !is_same("?a=1", "?a=12"));
    }
}
