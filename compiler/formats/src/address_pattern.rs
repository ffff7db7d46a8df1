//! The addresses that a mock or a check of requests is about: a path or a URL, with `*` for any text.

use percent_encoding::percent_decode_str;
use url::{Position, Url};
use wildmatch::WildMatchPattern;

/// What stands for `*` once a pattern is decoded, so that an encoded `%2A` can mean the sign itself.
const ANY_TEXT: char = '\u{1}';

type Glob = WildMatchPattern<ANY_TEXT, '\u{2}'>;

#[derive(Clone, Debug, PartialEq)]
pub struct AddressPattern {
    place: Glob,
    /// It is a path, and so fits on any origin.
    is_path: bool,
    /// Each of these must be among a request's parameters.
    query: Vec<(Glob, Glob)>,
}

/// Why a text is no pattern, and what was probably meant.
#[derive(Debug, PartialEq)]
pub struct Malformed {
    pub why: &'static str,
    pub meant: Option<String>,
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn glob(written: &str) -> Glob {
    Glob::new(&decoded(&written.replace('*', &ANY_TEXT.to_string())))
}

fn mistake_in(place: &str) -> Option<Malformed> {
    let is_url = place.split_once("://").is_some_and(|(scheme, _)| matches!(scheme, "http" | "https" | "*"));
    let why = if place.contains('#') {
        "a request has no `#` part"
    } else if place.starts_with('^') || place.ends_with('$') || place.contains(['\\', '|']) || place.contains("/.*") {
        "it is no regular expression: only `*` has a meaning"
    } else if place.contains("/:") || place.contains(['{', '}']) {
        "write `*` for a part that varies"
    } else if !is_url && !place.starts_with(['/', '*']) {
        "it starts with `/`, `*`, `http://` or `https://`"
    } else {
        return None;
    };
    let first = place.split('/').next().unwrap_or_default();
    let is_relative_path = first.starts_with(char::is_alphanumeric) && !first.contains(['.', ':', ' ']);
    let rooted = format!("/{place}");
    Some(Malformed { why, meant: (is_relative_path && mistake_in(&rooted).is_none()).then_some(rooted) })
}

/// A URL pattern as a browser writes its start: the host in small letters, no default port, and a path.
fn with_plain_origin(place: &str) -> String {
    let Some((scheme, rest)) = place.split_once("://") else { return place.to_owned() };
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let default_port = if scheme == "https" { ":443" } else { ":80" };
    let path = if path.is_empty() && !host.ends_with('*') { "/" } else { path };
    format!("{scheme}://{}{path}", host.strip_suffix(default_port).unwrap_or(host).to_lowercase())
}

impl AddressPattern {
    pub fn parse(written: &str) -> Result<Self, Malformed> {
        let (place, query) = written.trim().split_once('?').unwrap_or((written.trim(), ""));
        if let Some(Malformed { why, meant }) = mistake_in(place) {
            return Err(Malformed { why, meant: meant.map(|rooted| written.trim().replacen(place, &rooted, 1)) });
        }
        let parameter = |pair: &str| {
            let pair = pair.replace('+', " ");
            let (name, value) = pair.split_once('=').unwrap_or((&pair, "*"));
            (glob(name), glob(value))
        };
        let is_path = place.starts_with('/');
        Ok(Self {
            place: glob(&if is_path { place.to_owned() } else { with_plain_origin(place) }),
            is_path,
            query: query.split('&').filter(|pair| !pair.is_empty()).map(parameter).collect(),
        })
    }

    pub fn fits(&self, url: &Url) -> bool {
        let origin = if self.is_path { String::new() } else { url.origin().ascii_serialization() };
        let is_given = |(name, value): &(Glob, Glob)| {
            url.query_pairs().any(|(other, given)| name.matches(&other) && value.matches(&given))
        };
        self.place.matches(&(origin + &decoded(&url[Position::BeforePath..Position::AfterPath])))
            && self.query.iter().all(is_given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_by_its_path_and_only_the_parameters_that_it_names() {
        let url = Url::parse("https://ann@api.shop.test/v1/caf%C3%A9/7?page=2&q=a+b#top").unwrap();
        let fits = |pattern: &&str| AddressPattern::parse(pattern).unwrap().fits(&url);
        let fitting = ["/v1/café/7", "/v1/*", "**/7", "/*?q=a b&page=*", "https://API.shop.test:443/v1/*", "*.test/*"];
        assert_eq!(fitting.iter().find(|pattern| !fits(pattern)), None);
        let others = ["/v1/café", "/café/7", "/v1/%2A", "/*?page=3", "/*?sort", "http://api.shop.test/*", "/v1/caf?"];
        assert_eq!(others.into_iter().find(fits), None);
    }

    #[test]
    fn other_notations_are_refused() {
        for written in ["", "^/api", "/api/.*", "/users/:id", "/a/{b,c}", "/a#b", "ftp://a/b", "shop.test/a"] {
            assert_eq!(AddressPattern::parse(written).unwrap_err().meant, None, "{written}");
        }
        assert_eq!(AddressPattern::parse("api/rooms?a=1").unwrap_err().meant.unwrap(), "/api/rooms?a=1");
    }
}
