//! Keeps secrets out of what is written down. It changes values, never structure: with the password `admin`, ids,
//! keys, flow text and `/admin/` in a path all stay as they are.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use yam_formats::value::text_of;

/// What `encodeURIComponent` encodes.
const COMPONENT: &AsciiSet = &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');
pub(crate) const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// In prose, a shorter secret counts only as a whole word, or it would riddle the message and give itself away.
const SHORTEST_INSIDE_WORDS: usize = 4;
/// A page may show a secret in capitals, but short ones in capitals are too often something else.
const SHORTEST_RECASED: usize = 6;

#[derive(Clone)]
pub struct Secrets {
    known: Arc<RwLock<Known>>,
    mark: &'static str,
}

#[derive(Default)]
struct Known {
    plain: Vec<String>,
    /// Each secret in every spelling in which it may come back.
    spellings: Vec<String>,
}

impl Default for Secrets {
    fn default() -> Self {
        Self::marked("«redacted»")
    }
}

impl Secrets {
    pub fn marked(mark: &'static str) -> Self {
        Self { known: Arc::default(), mark }
    }

    pub fn add(&self, secret: &str) {
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        if secret.trim().is_empty() || known.plain.iter().any(|other| other == secret) {
            return;
        }
        known.spellings.extend(spellings_of(secret));
        known.spellings.sort();
        known.spellings.dedup();
        known.plain.push(secret.to_owned());
    }

    /// Every scalar in the value.
    pub fn add_value(&self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_value(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_value(field)),
            Value::Null | Value::Bool(_) => {}
            scalar => self.add(&text_of(scalar)),
        }
    }

    pub fn plain(&self) -> Vec<String> {
        self.known.read().unwrap_or_else(PoisonError::into_inner).plain.clone()
    }

    /// A value with every occurrence gone.
    pub fn text(&self, text: &str) -> String {
        self.without(text, |_| false)
    }

    /// A message with every occurrence gone, except inside the `flow_texts` that it quotes.
    pub fn prose(&self, text: &str, flow_texts: &[&str]) -> String {
        let quoted: Vec<Range<usize>> =
            flow_texts.iter().flat_map(|own| text.match_indices(own)).map(|(at, own)| at..at + own.len()).collect();
        self.without(text, |found| {
            let is_inside_word = text[..found.start].ends_with(char::is_alphanumeric)
                || text[found.end..].starts_with(char::is_alphanumeric);
            (found.len() < SHORTEST_INSIDE_WORDS && is_inside_word)
                || quoted.iter().any(|own| own.start <= found.start && found.end <= own.end)
        })
    }

    /// For what leaves the machine: even structure gives up a secret that is long enough to be told from it.
    pub fn entirely(&self, text: &str) -> String {
        let long = self.plain().into_iter().filter(|secret| secret.len() >= SHORTEST_INSIDE_WORDS);
        long.fold(self.prose(text, &[]), |text, secret| text.replace(&secret, self.mark))
    }

    fn without(&self, text: &str, may_stay: impl Fn(&Range<usize>) -> bool) -> String {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        let found = known
            .spellings
            .iter()
            .flat_map(|secret| text.match_indices(secret.as_str()))
            .map(|(at, secret)| at..at + secret.len());
        // A text that was cut short may end in the start of a secret.
        let cut_off = text.match_indices('…').flat_map(|(end, _)| {
            let starts = known
                .spellings
                .iter()
                .flat_map(|secret| secret.char_indices().skip(2).map(|(length, _)| &secret[..length]));
            starts.filter(move |start| text[..end].ends_with(start)).map(move |start| end - start.len()..end)
        });
        let found = found.chain(cut_off);
        let is_in_mark = |found: &Range<usize>| {
            text.match_indices(self.mark).any(|(at, mark)| at <= found.start && found.end <= at + mark.len())
        };
        let mut found: Vec<_> = found
            .filter(|found| !may_stay(found) && !is_plain_path_segment(text, found) && !is_in_mark(found))
            .collect();
        found.sort_by_key(|range| range.start);
        let (mut clean, mut done) = (String::new(), 0);
        for range in found {
            if range.start >= done {
                clean.extend([&text[done..range.start], self.mark]);
            }
            done = done.max(range.end);
        }
        clean + &text[done..]
    }

    pub fn redacted(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.redacted(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), self.redacted(field))).collect(),
            Value::Number(number) if self.plain().contains(&number.to_string()) => self.mark.into(),
            other => other.clone(),
        }
    }
}

/// Checkpoints name these by their place, so new ones go last.
pub(crate) fn spellings_of(secret: &str) -> [String; 10] {
    let json = serde_json::to_string(secret).unwrap_or_default();
    let in_query = url::Url::parse("http://host/").map(|mut url| {
        url.set_query(Some(secret));
        url.query().unwrap_or(secret).to_owned()
    });
    let ascii_json = json[1..json.len() - 1].encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(ascii @ ..128) => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    [
        secret.to_owned(),
        yam_formats::collapsed(secret),
        json[1..json.len() - 1].to_owned(),
        yam_formats::value::escaped(&json[1..json.len() - 1]),
        if secret.len() < SHORTEST_RECASED { secret.to_owned() } else { secret.to_uppercase() },
        ascii_json.collect(),
        in_query.unwrap_or_else(|_| secret.to_owned()),
        utf8_percent_encode(secret, COMPONENT).to_string(),
        utf8_percent_encode(secret, UNRESERVED).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
    ]
}

/// An ordinary word between the slashes of a path is the application's, even if someone's password is the same.
fn is_plain_path_segment(text: &str, found: &Range<usize>) -> bool {
    let (before, word, after) = (&text[..found.start], &text[found.clone()], &text[found.end..]);
    let address = before.rsplit([' ', '"', '\'']).next().unwrap_or_default();
    let is_in_path = (address.starts_with('/') || address.contains("://"))
        && !address.contains(['?', '#'])
        && !address.ends_with("//");
    let is_word = word.len() <= 10 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    is_word && is_in_path && address.ends_with('/') && !after.starts_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn knowing(secrets: &[&str]) -> Secrets {
        let known = Secrets::marked("█");
        secrets.iter().for_each(|secret| known.add(secret));
        known
    }

    #[test]
    fn encoded_forms_go_too() {
        let secrets = knowing(&["p@ss \"wörd\""]);
        for text in
            ["p%40ss+%22w%C3%B6rd%22", "p%40ss%20%22w%C3%B6rd%22", "p@ss%20%22w%C3%B6rd%22", r#"p@ss \"w\u00f6rd\""#]
        {
            assert_eq!(secrets.text(&format!("x={text}&y")), "x=█&y");
        }
    }

    #[test]
    fn structure_stays() {
        let secrets = knowing(&["admin", "7"]);
        assert_eq!(secrets.text("http://h/admin/?pw=admin"), "http://h/admin/?pw=█");
        assert_eq!(secrets.redacted(&json!({"admin": ["admin", 7, 70]})), json!({"admin": ["█", "█", 70]}));
        assert_eq!(
            secrets.prose("the admin link says 'admin' at h17, 7", &["the admin link"]),
            "the admin link says '█' at h17, █"
        );
    }

    #[test]
    fn overlapping_secrets_leave_nothing_behind() {
        assert_eq!(knowing(&["abcd", "cdef"]).text("xabcdefx"), "x█x");
    }

    #[test]
    fn the_start_of_a_secret_goes_from_a_text_that_was_cut() {
        assert_eq!(knowing(&["sk-live-123"]).text("Your key is sk-li…"), "Your key is █…");
    }
}
