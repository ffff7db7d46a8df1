//! Puts a story's values into a named request, so that each stays a value where it lands.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;
use yam_formats::SortedMap;
use yam_formats::config::request::{Method, Request};
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::run::{Failure, FailureClass};

use super::interpolate::{is_inside_quotes, path_value};
use super::{Scope, ValueReader};
use crate::Failed;

impl ValueReader<'_> {
    /// Reads a text as a template. A reference with no value stays as written, since braces also mark path parameters
    /// and GraphQL fields.
    pub(crate) fn template(self, text: &str) -> ValueRef {
        let mut parts = Vec::new();
        let mut done = 0;
        for (span, reference) in ValueRef::references_in(text) {
            let is_bare = matches!(reference, ValueRef::Var { story: None, .. });
            if self.value(&reference).is_ok() || !is_bare {
                parts.extend([ValueRef::literal(&text[done..span.range().start]), reference]);
                done = span.range().end;
            }
        }
        parts.push(ValueRef::literal(&text[done..]));
        parts.retain(|part| part.as_literal() != Some(""));
        ValueRef::Template { parts }
    }

    fn fill(self, text: &mut String) -> Result<(), Failed> {
        *text = self.text(&self.template(text))?;
        Ok(())
    }

    fn fill_json(self, json: &mut Value) -> Result<(), Failed> {
        match json {
            Value::String(text) => self.fill(text),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.fill_json(item)),
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.fill_json(field)),
            _ => Ok(()),
        }
    }

    /// Fills in a body. With no content type, one that opens as JSON does counts as JSON.
    pub(crate) fn body(self, template: &ValueRef, content_type: &str) -> Result<String, Failed> {
        let start = template.parts().first().and_then(ValueRef::as_literal).unwrap_or_default().trim_start();
        let opens_like_json = start
            .strip_prefix(['{', '['])
            .is_some_and(|rest| rest.trim_start().chars().next().is_none_or(|next| "\"{".contains(next)));
        let is_json = content_type.contains("json") || (content_type.is_empty() && opens_like_json);
        self.spliced(template, |before, value| {
            let text = text_of(value);
            Ok(match content_type {
                _ if is_json && is_inside_quotes(before) => {
                    let quoted = Value::from(text).to_string();
                    quoted[1..quoted.len() - 1].to_owned()
                }
                _ if is_json => value.to_string(),
                kind if kind.contains("urlencoded") => path_value(&text, false)?,
                kind if kind.contains("xml") || kind.contains("html") => {
                    let escaped =
                        |c: char| if "<>&\"'".contains(c) { format!("&#{};", u32::from(c)) } else { c.into() };
                    text.chars().map(escaped).collect()
                }
                _ => text,
            })
        })
    }

    /// The scope in which a request is filled in: a call's own values lie over the story's.
    pub(crate) fn scope_with(self, inputs: &SortedMap<ValueRef>) -> Result<Scope, Failed> {
        let mut scope = self.scope.clone();
        for (name, value) in inputs.iter() {
            let value = self.value(value)?;
            scope.capture(name, value.clone());
            scope.inputs.insert(name.to_owned(), value);
        }
        Ok(scope)
    }

    /// The request that a sentence spells out.
    pub(crate) fn written(
        self,
        method: Method,
        url: &ValueRef,
        body: Option<&ValueRef>,
        base: Option<&str>,
    ) -> Result<Request, Failed> {
        let mut request = Request::new(method, located(&self.address(url)?, base, &BTreeMap::new())?.into());
        request.body = body.map(|body| self.body(body, "")).transpose()?;
        if request.body.as_deref().is_some_and(is_json) {
            request.headers.insert("content-type".to_owned(), "application/json".to_owned());
        }
        self.secrets.add_request(&request);
        Ok(request)
    }

    /// The request with its values, and an absolute address. `given` are the names of the call's own values.
    pub(crate) fn filled<'n>(
        self,
        written: &Request,
        given: impl Iterator<Item = &'n str>,
        base: Option<&str>,
    ) -> Result<Request, Failed> {
        let mut request = written.clone();
        for name in given.filter(|name| written.path_parameters().any(|parameter| parameter == *name)) {
            request.path_params.insert(name.to_owned(), format!("{{{name}}}"));
        }
        let Request { headers, query, cookies, path_params, files, form, auth, .. } = &mut request;
        let maps = [headers, query, cookies, path_params, files].into_iter().chain(form).flat_map(BTreeMap::values_mut);
        let credentials = auth.iter_mut().flat_map(|auth| [&mut auth.username, &mut auth.password]);
        maps.chain(credentials).try_for_each(|text| self.fill(text))?;
        request.json.iter_mut().try_for_each(|json| self.fill_json(json))?;
        let content_type = request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let content_type = content_type.map(|(_, kind)| kind.to_lowercase()).unwrap_or_default();
        request.body = request.body.map(|body| self.body(&self.template(&body), &content_type)).transpose()?;
        self.secrets.add_request(&request);
        request.path_params.values().for_each(|value| self.secrets.note_value_in_address(value));
        let address = self.address(&self.template(&with_path_params(&request.url, &request.path_params)?))?;
        request.url = located(&address, base, &request.query)?.into();
        Ok(request)
    }
}

pub(crate) fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// The whole address of a request that holds no references.
pub fn address_of(request: &Request, base: Option<&str>) -> Result<String, Failed> {
    Ok(located(&with_path_params(&request.url, &request.path_params)?, base, &request.query)?.into())
}

fn with_path_params(url: &str, params: &BTreeMap<String, String>) -> Result<String, Failed> {
    let mut filled = url.to_owned();
    for (name, value) in params {
        let value = path_value(value, true)?;
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        let braced = filled.replace(&format!("{{{name}}}"), &value);
        let marker = format!(":{name}");
        let mut pieces = braced.split(&marker);
        filled = pieces.next().unwrap_or_default().to_owned();
        pieces.for_each(|piece| filled.extend([if piece.starts_with(is_in_name) { &marker } else { &value }, piece]));
    }
    Ok(filled)
}

/// Makes the address absolute, and adds the query. One without a scheme is appended to the base URL, whose path is
/// kept.
fn located(address: &str, base: Option<&str>, query: &BTreeMap<String, String>) -> Result<Url, Failed> {
    let failure = |message: String| Failure::new(FailureClass::Data, message);
    if let Some((span, _)) = ValueRef::references_in(address).next() {
        return Err(failure(format!("{} in the request's address has no value", &address[span.range()])));
    }
    let whole = match (address.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?'])), base) {
        (true, _) => address.to_owned(),
        (false, Some(base)) => format!("{}/{}", base.trim_end_matches('/'), address.trim_start_matches('/')),
        (false, None) => {
            let next = "set `app.baseUrl` in yam.config.yaml, or pass --base-url";
            return Err(failure(format!("{address} is relative, and there is no base URL")).next(next));
        }
    };
    let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| failure(format!("{whole} is not an http or https address")))?;
    if !query.is_empty() {
        let kept: Vec<_> = url.query_pairs().into_owned().filter(|(name, _)| !query.contains_key(name)).collect();
        url.query_pairs_mut().clear().extend_pairs(kept).extend_pairs(query);
    }
    Ok(url)
}
