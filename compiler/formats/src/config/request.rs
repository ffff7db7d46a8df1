//! A named HTTP request, one to a file under `api/`, and the paths that pick a value out of its answer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Millis;
use crate::spelled;

spelled! {
    Method {
        Get = "GET", Post = "POST", Put = "PUT", Patch = "PATCH", Delete = "DELETE", Head = "HEAD", Options = "OPTIONS",
    }
}

impl Method {
    pub fn only_reads(self) -> bool {
        matches!(self, Self::Get | Self::Head | Self::Options)
    }
}

type Fields = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Request {
    /// Defaults to the file's name without its extension.
    #[serde(default)]
    pub name: String,
    pub method: Method,
    pub url: String,
    #[serde(default)]
    pub headers: Fields,
    #[serde(default)]
    pub query: Fields,
    #[serde(default)]
    pub cookies: Fields,
    #[serde(default)]
    pub path_params: Fields,
    #[serde(default)]
    pub files: Fields,
    pub json: Option<Value>,
    pub form: Option<Fields>,
    pub body: Option<String>,
    pub auth: Option<Auth>,
    pub follow_redirects: Option<bool>,
    pub timeout_ms: Option<Millis>,
    #[serde(default)]
    pub tls: Tls,
    /// Statuses of 400 and above that do not fail the step.
    #[serde(default)]
    pub expect_status: Vec<u16>,
    /// The one status that does not.
    pub require_status: Option<u16>,
}

impl Request {
    pub fn new(method: Method, url: String) -> Self {
        Self {
            name: String::new(),
            method,
            url,
            headers: Fields::new(),
            query: Fields::new(),
            cookies: Fields::new(),
            path_params: Fields::new(),
            files: Fields::new(),
            json: None,
            form: None,
            body: None,
            auth: None,
            follow_redirects: None,
            timeout_ms: None,
            tls: Tls::default(),
            expect_status: Vec::new(),
            require_status: None,
        }
    }

    /// The names of `pathParams`, and of each `/:name` in the address.
    pub fn path_parameters(&self) -> impl Iterator<Item = &str> {
        let is_in_name = |sign: char| sign.is_alphanumeric() || sign == '_';
        let marked = self.url.split("/:").skip(1).filter_map(move |rest| rest.split(|sign| !is_in_name(sign)).next());
        self.path_params.keys().map(String::as_str).chain(marked)
    }

    /// The request as a person would write it, without the keys that are not set.
    pub fn without_blanks(&self) -> Value {
        let mut written = serde_json::json!(self);
        if let Some(tls) = written["tls"].as_object_mut() {
            tls.retain(|_, set| !set.is_null() && *set != false);
        }
        let is_empty =
            |value: &Value| value == "" || *value == serde_json::json!({}) || *value == serde_json::json!([]);
        if let Some(fields) = written.as_object_mut() {
            fields.retain(|key, value| !value.is_null() && (key == "json" || !is_empty(value)));
        }
        written
    }

    pub fn has_body(&self) -> bool {
        !self.files.is_empty() || self.json.is_some() || self.form.is_some() || self.body.is_some()
    }
}

spelled! {
    AuthKind { Basic = "basic" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Auth {
    pub kind: AuthKind,
    pub username: String,
    pub password: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Tls {
    pub insecure: bool,
    pub ca_file: Option<String>,
    pub cert_file: Option<String>,
    pub key_file: Option<String>,
}

/// An RFC 9535 path that also takes `.0` for `[0]`, and a final `.length`.
pub struct JsonPath {
    whole: serde_json_path::JsonPath,
    /// The path before a final `.length`.
    measured: Option<serde_json_path::JsonPath>,
    /// Whether the path can match several values, and so gives a list.
    plural: bool,
}

impl JsonPath {
    const MAX_BRACKETS: usize = 8;

    pub fn parse(written: &str) -> Result<Self, String> {
        let (path, bare, is_closed) = bracketed(written.trim());
        let nesting = bare.chars().scan(0usize, |depth, character| {
            *depth = (*depth + usize::from("[(".contains(character))).saturating_sub("])".contains(character).into());
            Some(*depth)
        });
        if nesting.max() > Some(Self::MAX_BRACKETS) {
            return Err(format!("brackets nest more than {} deep", Self::MAX_BRACKETS));
        }
        // The library panics on a path that ends inside a `\u` escape.
        if !is_closed {
            return Err("a quoted name is not closed".to_owned());
        }
        let parse = |path: &str| serde_json_path::JsonPath::parse(path).map_err(|error| error.to_string());
        Ok(Self {
            whole: parse(&path)?,
            measured: path.strip_suffix(".length").and_then(|list| parse(list).ok()),
            plural: bare.contains(['*', '?', ':', ',']) || bare.contains(".."),
        })
    }

    /// The value at the path, or the list of them when it matches several. `None` when nothing is there.
    pub fn pick(&self, root: &Value) -> Option<Value> {
        match (self.whole.query(root).all().as_slice(), &self.measured) {
            ([], None) => None,
            ([], Some(list)) => match list.query(root).all().as_slice() {
                matches if self.plural => Some(matches.len().into()),
                [only] => only.as_array().map(|items| items.len().into()),
                _ => None,
            },
            ([only], _) => Some((*only).clone()),
            (several, _) => Some(several.iter().map(|value| (*value).clone()).collect()),
        }
    }
}

/// The path with `.0` and `.content-type` in brackets, the path without its quoted parts, and whether its
/// quotes all close.
fn bracketed(path: &str) -> (String, String, bool) {
    let mut standard = String::new();
    let mut bare = String::new();
    let mut quote = None;
    let mut depth = 0usize;
    let mut rest = path.chars().peekable();
    while let Some(character) = rest.next() {
        match (quote, character) {
            (Some(_), '\\') => {
                standard.push(character);
                standard.extend(rest.next());
                continue;
            }
            (Some(open), _) => quote = (character != open).then_some(open),
            (None, '"' | '\'') => quote = Some(character),
            (None, '[') => depth += 1,
            (None, ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        bare.extend(quote.is_none().then_some(character));
        if character != '.' || quote.is_some() || depth > 0 || standard.ends_with('.') {
            standard.push(character);
            continue;
        }
        let name: String = std::iter::from_fn(|| rest.next_if(|c| c.is_alphanumeric() || "_-".contains(*c))).collect();
        bare += &name;
        standard += &match name.parse::<i64>() {
            Ok(index) => format!("[{index},'{name}']"),
            Err(_) if name.contains('-') => format!("['{name}']"),
            Err(_) => format!(".{name}"),
        };
    }
    (standard, bare, quote.is_none())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_cut_short_in_an_escape_is_refused() {
        for path in [r#"$.a["\u"#, r#"$.a["\u"]"#, r"$['\uD", r"$['\uD83D\u", r"$['\uD83D\uD", r"$['\uD83D\u']"] {
            assert!(JsonPath::parse(path).is_err(), "{path}");
        }
    }

    #[test]
    fn picks_values() {
        let answer = json!({"slots": [{"at": 9.5}, {"at": 11}], "a.0": 1, "x-y": 2, "by": {"7": "id", "length": 4}});
        let pick = |path: &str| JsonPath::parse(path).unwrap().pick(&answer);
        assert_eq!(pick("$.slots.1.at"), Some(json!(11)));
        assert_eq!(pick("$.slots[-1].at"), Some(json!(11)));
        assert_eq!(pick("$.slots.length"), Some(json!(2)));
        assert_eq!(pick("$.slots[?@.at > 9.7].at"), Some(json!(11)));
        assert_eq!(pick("$.slots[?@.at > 99].length"), Some(json!(0)));
        assert_eq!(pick("$..at"), Some(json!([9.5, 11])));
        assert_eq!(pick("$[\"a.0\"]"), Some(json!(1)));
        assert_eq!(pick("$.x-y"), Some(json!(2)));
        assert_eq!(pick("$.by.7"), Some(json!("id")));
        assert_eq!(pick("$.by.length"), Some(json!(4)));
        assert_eq!(pick("$.missing.length"), None);
        assert!(JsonPath::parse("slots").is_err());
    }
}
