//! What a session has left in its browser context. It decides whether the context can be wiped for another session,
//! and what must be wiped.

use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Each origin has to be visited to empty its session storage, which for many takes longer than a new context.
const MOST_ORIGINS: usize = 4;
/// A session with more static files than this has its cache emptied, so that the lists of them stay short.
const MOST_REMEMBERED: usize = 10_000;

#[derive(Default)]
pub(crate) struct Footprint {
    /// The first thing that no wipe is sure to remove.
    lasting: Option<&'static str>,
    /// Those of the tab's own pages.
    pub origins: BTreeSet<String>,
    page_origin: String,
    /// The browser's cache may hold something other than static files.
    pub must_empty_cache: bool,
    /// Fetches and beacons, which may outlive their page and then set a cookie.
    unanswered: HashSet<String>,
    pub keeps_fetches_alive: bool,
    static_requests: HashSet<String>,
    requests_that_set_cookies: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// A script, a style sheet, a font or an image.
    Static,
    Document,
    Other,
}

/// With names in lower case.
pub(crate) struct Headers(BTreeMap<String, String>);

impl Headers {
    pub(crate) fn new(headers: BTreeMap<String, String>) -> Self {
        Self(headers.into_iter().map(|(name, value)| (name.to_lowercase(), value.to_lowercase())).collect())
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn cache_directive(&self, name: &str) -> Option<&str> {
        let mut directives = self.0.get("cache-control")?.split([',', '\n']).map(str::trim);
        directives.find_map(|directive| Some(directive.strip_prefix(name)?.trim_start_matches('=')))
    }

    fn is_always_revalidated(&self) -> bool {
        self.cache_directive("no-cache") == Some("") || self.cache_directive("max-age") == Some("0")
    }

    /// Whether the browser could answer from its copy, with or without asking the server. RFC 9111 lets it keep some
    /// statuses with no header at all.
    fn may_be_reused(&self, status: u16) -> bool {
        let has_a_validator = self.has("etag") || self.has("last-modified");
        let has_a_lifetime =
            self.cache_directive("max-age").is_some() || self.has("expires") || matches!(status, 300 | 301 | 308 | 410);
        let may_be_stale = self.cache_directive("stale-while-revalidate").is_some();
        self.cache_directive("no-store").is_none()
            && (has_a_validator || may_be_stale || (has_a_lifetime && !self.is_always_revalidated()))
    }
}

impl Footprint {
    pub(crate) fn note_lasting(&mut self, what: &'static str) {
        self.lasting.get_or_insert(what);
    }

    /// What would be left after a wipe, if anything.
    pub(crate) fn leftover(&self) -> Option<&'static str> {
        self.lasting.or((!self.unanswered.is_empty()).then_some("an open request"))
    }

    pub(crate) fn page_origin(&self) -> &str {
        &self.page_origin
    }

    /// `origin` is `None` where it is opaque, and so has no storage.
    pub(crate) fn note_document(&mut self, origin: Option<&str>, is_in_a_frame: bool) {
        match origin {
            Some(origin) if !origin.starts_with("http") => self.note_lasting("a page that is not from the web"),
            // Its storage is kept apart for each site that frames it.
            Some(origin) if is_in_a_frame && origin != self.page_origin => self.note_lasting("another origin's frame"),
            Some(origin) if self.origins.len() < MOST_ORIGINS => _ = self.origins.insert(origin.to_owned()),
            Some(origin) if !self.origins.contains(origin) => self.note_lasting("many origins"),
            _ => {}
        }
        if !is_in_a_frame {
            origin.unwrap_or_default().clone_into(&mut self.page_origin);
        }
    }

    pub(crate) fn note_open_request(&mut self, id: String) {
        if self.unanswered.len() < MOST_REMEMBERED {
            self.unanswered.insert(id);
        }
    }

    pub(crate) fn note_end_of_request(&mut self, id: &str) {
        self.unanswered.remove(id);
    }

    pub(crate) fn note_sent_headers(&mut self, headers: &Headers) {
        let scheme = headers.0.get("authorization").and_then(|value| value.split(' ').next());
        if matches!(scheme, Some("basic" | "digest" | "ntlm" | "negotiate")) {
            self.note_lasting("HTTP credentials");
        }
    }

    /// The headers as they came from the network, with those that pages never see.
    pub(crate) fn note_received_headers(&mut self, id: &str, headers: &Headers) {
        if headers.has("strict-transport-security") || headers.has("accept-ch") {
            self.note_lasting("a server's standing order to the browser");
        }
        if headers.has("set-cookie") && !self.must_empty_cache {
            self.requests_that_set_cookies.insert(id.to_owned());
            self.judge_cookies_of(id);
        }
    }

    pub(crate) fn note_answer(&mut self, id: &str, content: Content, status: u16, headers: &Headers) {
        if self.must_empty_cache || !headers.may_be_reused(status) {
            return;
        }
        let is_a_file = content == Content::Static || (content == Content::Document && headers.is_always_revalidated());
        let is_for_everyone = headers.cache_directive("private").is_none() && matches!(status, 200 | 304);
        self.must_empty_cache = !is_a_file || !is_for_everyone;
        self.static_requests.insert(id.to_owned());
        self.judge_cookies_of(id);
    }

    /// A file from the cache would not set its cookie again.
    fn judge_cookies_of(&mut self, id: &str) {
        let lists = [&self.static_requests, &self.requests_that_set_cookies];
        self.must_empty_cache |=
            lists.iter().all(|list| list.contains(id)) || lists.iter().any(|list| list.len() > MOST_REMEMBERED);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_static_files_for_everyone_stay_cached() {
        for (content, status, headers, stays) in [
            (Content::Static, 200, "Cache-Control: public, max-age=600", true),
            (Content::Static, 200, "Last-Modified: then", true),
            (Content::Static, 200, "Cache-Control: private, max-age=600", false),
            (Content::Static, 404, "Cache-Control: max-age=600", false),
            (Content::Document, 200, "Cache-Control: max-age=0|ETag: 1", true),
            (Content::Document, 200, "Last-Modified: then", false),
            (Content::Document, 200, "Cache-Control: max-age=0, private", true),
            (Content::Other, 200, "ETag: 1", false),
            (Content::Other, 200, "Expires: later", false),
            (Content::Other, 200, "Cache-Control: no-store|ETag: 1", true),
            (Content::Other, 200, "Server: plain", true),
            (Content::Other, 301, "Location: /", false),
            (Content::Other, 302, "Location: /", true),
        ] {
            let pairs = headers.split('|').filter_map(|line| line.split_once(": "));
            let parsed = Headers::new(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect());
            let mut footprint = Footprint::default();
            footprint.note_answer("1", content, status, &parsed);
            assert_eq!(!footprint.must_empty_cache, stays, "{status} {headers}");
        }
    }
}
