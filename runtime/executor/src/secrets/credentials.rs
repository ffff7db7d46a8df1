//! Secrets that nobody declared: what stands under a credential's name, and the credentials in an address.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use yam_formats::config::request::Request;
use yam_formats::plan::value::text_of;

/// How the name of a credential ends, without its signs and capitals.
const ENDINGS: &str = "authorization cookie credential credentials jwt passcode passphrase passwd password secret token \
    apikey accesskey authkey privatekey secretkey subscriptionkey otpseed";
/// Names of credentials that count only as a whole name, being too short to count as an ending.
const WHOLE_NAMES: &str = "auth bearer otp pw pwd totp xauth";
/// Endings that look like a credential's, but name the cursor of a paged list.
const HARMLESS_ENDINGS: &str = "continuationtoken nexttoken pagetoken synctoken";
/// Endings that are ignored in a name: `tokenValue` is a token, while `tokenType` is not.
const NEUTRAL_ENDINGS: &str = "field header string text value";
/// The shortest credential other than a password. A shorter value, such as the `1` of `secret=1`, is a setting.
const SHORTEST: usize = 4;

pub(crate) fn is_credential(name: &str) -> bool {
    let letters = name.replace(|character: char| !character.is_ascii_alphabetic(), "").to_ascii_lowercase();
    let name = NEUTRAL_ENDINGS.split(' ').find_map(|ending| letters.strip_suffix(ending)).unwrap_or(&letters);
    let ends_as = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    WHOLE_NAMES.split(' ').any(|whole| name == whole) || (ends_as(ENDINGS) && !ends_as(HARMLESS_ENDINGS))
}

/// The credentials in a cookie. Applications name their session cookies freely, so any long value counts, as does a
/// reference, whose length is not known yet.
fn in_cookie(name: &str, value: &str) -> Vec<String> {
    let name = name.to_ascii_lowercase();
    let is_named = is_credential(&name) || name.contains("sess") || name.contains("auth") || name.ends_with("sid");
    let is_long = value.len() >= 2 * SHORTEST && !value.contains('{');
    if is_named || is_long { held_by(&value.into()) } else { Vec::new() }
}

pub(super) fn is_credential_parameter(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    is_credential(name) || lower == "sig" || lower.ends_with("signature")
}

/// The credentials at any depth of a value: under their names, and in addresses.
pub(crate) fn within(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => {
            let decoded = |place| percent_decode_str(&text[place]).decode_utf8_lossy().into_owned();
            in_addresses(text).into_iter().map(decoded).collect()
        }
        Value::Array(items) => items.iter().flat_map(within).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(name, field)| under(name, field)).collect(),
        _ => Vec::new(),
    }
}

/// The credentials that a request sends. Before its values are filled in, these are their templates.
pub(super) fn of_request(request: &Request) -> Vec<String> {
    let body = request.body.as_deref().unwrap_or_default();
    let body = serde_json::from_str(body)
        .unwrap_or_else(|_| url::form_urlencoded::parse(body.as_bytes()).into_owned().collect::<Value>());
    let Request { url, headers, query, cookies, path_params, json, form, auth, .. } = request;
    let mut found = within(&json!([url, headers, query, {"cookies": cookies}, path_params, json, form, body]));
    found.extend(auth.iter().map(|auth| auth.password.clone()));
    found
}

/// The credentials in the body of a request or an answer: JSON, also if it is cut short, or the fields of a form.
pub(super) fn in_body(body: &str) -> Vec<String> {
    if let Ok(json) = serde_json::from_str(body) {
        return within(&json);
    }
    let quoted: Vec<&str> = body.split('"').collect();
    let in_json = quoted.windows(3).filter(|parts| parts[1].trim() == ":").map(|parts| (parts[0], parts[2]));
    let in_parts = body
        .split("; name=\"")
        .skip(1)
        .filter_map(|part| Some((part.split_once('"')?.0, part.split_once("\r\n\r\n")?.1.split("\r\n--").next()?)));
    let mut found: Vec<String> = in_json.chain(in_parts).flat_map(|(name, value)| under(name, &value.into())).collect();
    if !body.contains(char::is_whitespace) {
        found.extend(within(&url::form_urlencoded::parse(body.as_bytes()).into_owned().collect()));
    }
    found
}

/// The credentials in a value that has this name.
pub(crate) fn under(name: &str, value: &Value) -> Vec<String> {
    let name = name.to_ascii_lowercase();
    match value {
        Value::String(cookies) if name.ends_with("cookie") && cookies.contains('=') => {
            let pairs = cookies.split(';').filter_map(|pair| pair.trim().split_once('='));
            pairs.flat_map(|(name, value)| in_cookie(name, value)).collect()
        }
        Value::Object(cookies) if name == "cookies" => {
            cookies.iter().flat_map(|(name, value)| in_cookie(name, &text_of(value))).collect()
        }
        Value::String(however_short) if name.ends_with("password") => vec![however_short.clone()],
        _ if is_credential(&name) => held_by(value),
        _ => within(value),
    }
}

/// The credentials in a value that is known to hold one.
pub(crate) fn held_by(value: &Value) -> Vec<String> {
    match value {
        Value::Null | Value::Bool(_) => Vec::new(),
        Value::Array(items) => items.iter().flat_map(held_by).collect(),
        // As in `{"type": "Bearer", "token": "…"}`, the names may say which part it is.
        Value::Object(fields) => match within(value) {
            named if named.is_empty() => fields.values().flat_map(held_by).collect(),
            named => named,
        },
        scalar => {
            let text = text_of(scalar);
            let credential = without_scheme(&text);
            let is_reference = credential.starts_with('{');
            if credential.len() < SHORTEST && !is_reference { Vec::new() } else { vec![credential.to_owned()] }
        }
    }
}

/// The credential without its scheme: `Bearer abc` becomes `abc`.
fn without_scheme(text: &str) -> &str {
    let is_scheme = |word: &str| ["apikey", "basic", "bearer", "bot", "jwt", "token"].contains(&&*word.to_lowercase());
    match text.split_once(' ') {
        Some((scheme, rest)) if is_scheme(scheme) => rest.trim(),
        _ => text,
    }
}

/// The places of the credentials in the addresses that a text holds, as in `//ann:pw@host` and `?token=abc`.
pub(super) fn in_addresses(text: &str) -> Vec<Range<usize>> {
    let passwords = text.match_indices("://").filter_map(|(at, sign)| password_at(text, at + sign.len()));
    let parameters = text.match_indices('=').filter_map(|(at, _)| parameter_at(text, at));
    // A reference, and a checkpoint's mark, only stand for a value.
    passwords.chain(parameters).filter(|place| !text[place.clone()].starts_with(['{', '«'])).collect()
}

fn ends_an_address(character: char) -> bool {
    character.is_whitespace() || "\"<>`\\…".contains(character)
}

/// The place of the password in the address whose authority begins at `start`. A user name with no password counts as a
/// token.
fn password_at(text: &str, start: usize) -> Option<Range<usize>> {
    let authority = text[start..].split(|character| ends_an_address(character) || "/?#".contains(character)).next()?;
    let (credentials, _) = authority.rsplit_once('@')?;
    let end = start + credentials.len();
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    if !password.is_empty() {
        return Some(end - password.len()..end);
    }
    let is_token = user.len() >= SHORTEST && !super::spellings::is_ordinary_word(user);
    is_token.then(|| start..start + user.len())
}

fn parameter_at(text: &str, equals_sign: usize) -> Option<Range<usize>> {
    let before = text[..equals_sign].trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_-.[]".contains(it));
    let is_parameter = before.ends_with(['?', '&', '#']) || before.ends_with("&amp;");
    if !is_parameter || !is_credential_parameter(&text[before.len()..equals_sign]) {
        return None;
    }
    let start = equals_sign + 1;
    let value = text[start..].split(|character| ends_an_address(character) || "&#')".contains(character)).next()?;
    (value.len() >= SHORTEST).then(|| start..start + value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_credentials_from_other_values() {
        for name in "Authorization X-Api-Key access_token newPassword2 tokenValue client_secret pw".split(' ') {
            assert!(is_credential(name), "{name}");
        }
        for name in "token_type nextPageToken author passwordHint tokens key secretary".split(' ') {
            assert!(!is_credential(name), "{name}");
        }
    }

    #[test]
    fn credentials_are_found_at_any_depth() {
        let request = json!({
            "cookies": {"sid": "cookie-1", "theme": "dark"},
            "headers": {"Authorization": "Bearer header-1", "Cookie": "lang=en-GB; session=cookie-2"},
            "json": {"users": [{"name": "Ann Lee", "password": "body-1", "secret": true}]},
            "url": "https://ann:p%40ss@host/a@b?page=1234&api_key=query-1#access_token=fragment-1",
        });
        assert_eq!(within(&request), ["cookie-1", "header-1", "cookie-2", "body-1", "p@ss", "query-1", "fragment-1"]);
    }
}
