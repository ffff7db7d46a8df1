//! Puts values into addresses, scripts and regular expressions so that they stay values.

use percent_encoding::utf8_percent_encode;
use serde_json::Value;
use url::Url;
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::run::{Failure, FailureClass};

use super::ValueReader;
use super::patterns::Pattern;
use crate::Failed;
use crate::secrets::UNRESERVED;

impl ValueReader<'_> {
    /// Joins a template, passing each value through `protect` along with the literal text before it. A lone reference
    /// is the whole address, script or expression, and is left as it is.
    pub(crate) fn spliced(
        self,
        template: &ValueRef,
        protect: impl Fn(&str, &Value) -> Result<String, Failed>,
    ) -> Result<String, Failed> {
        let mut joined = String::new();
        let mut literals = String::new();
        for part in template.parts() {
            joined += &match part.as_literal() {
                None if template.parts().len() > 1 => protect(&literals, &self.value(part)?)?,
                _ => self.text(part)?,
            };
            literals += part.as_literal().unwrap_or_default();
        }
        Ok(joined)
    }

    /// Fills in an address. Values may supply its start, but once the path has begun they are percent-encoded.
    pub(crate) fn address(self, template: &ValueRef) -> Result<String, Failed> {
        for part in template.parts() {
            match part.as_literal() {
                Some(written) => self.secrets.note_written_address(written),
                None => self.secrets.note_value_in_address(&self.text(part)?),
            }
        }
        let address = self.spliced(template, |before, value| {
            let in_path = before.split_once("://").map_or(before, |(_, rest)| rest).contains(['/', '?', '#']);
            if in_path { path_value(&text_of(value), !before.contains(['?', '#'])) } else { Ok(text_of(value)) }
        })?;
        self.secrets.add_credentials(&address.as_str().into());
        Ok(address)
    }

    pub(crate) fn script(self, template: &ValueRef) -> Result<String, Failed> {
        self.spliced(template, |before, value| {
            let value = &yam_formats::number::for_javascript(value);
            let text = text_of(value);
            let escape = |unit: u16| match u8::try_from(unit) {
                Ok(plain) if plain.is_ascii_alphanumeric() => char::from(plain).to_string(),
                _ => format!("\\u{unit:04x}"),
            };
            // With every sign escaped, the text is harmless even where the guess about quotes is wrong.
            let escaped: String = text.encode_utf16().map(escape).collect();
            Ok(match value {
                _ if is_inside_quotes(before) => escaped,
                Value::Number(_) | Value::Bool(_) | Value::Null => format!("({value})"),
                Value::String(_) => format!("\"{escaped}\""),
                _ => format!("JSON.parse(\"{escaped}\")"),
            })
        })
    }

    pub(crate) fn pattern(self, template: &ValueRef) -> Result<Pattern, Failed> {
        let source = self.spliced(template, |_, value| Ok(regress::escape(&text_of(value))))?;
        Pattern::new(source)
            .map_err(|why| Failure::new(FailureClass::Data, format!("{template} is not a regular expression: {why}")))
    }
}

/// A value as one segment of a path, or one value of a query.
pub(crate) fn path_value(text: &str, is_segment: bool) -> Result<String, Failed> {
    // Encoded or not, these would step out of the folder.
    if is_segment && matches!(text, "." | "..") {
        return Err(Failure::new(FailureClass::Data, format!("the value \"{text}\" cannot be part of a path")));
    }
    Ok(utf8_percent_encode(text, UNRESERVED).to_string())
}

pub(crate) fn is_inside_quotes(code: &str) -> bool {
    let mut characters = code.chars();
    let mut open = None;
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '"' | '\'' | '`' if open.is_none() => open = Some(character),
            _ if open == Some(character) => open = None,
            _ => {}
        }
    }
    open.is_some()
}

/// An address as a browser would resolve it against the base URL.
pub(crate) fn absolute(address: &str, base: Option<&str>) -> Result<String, Failed> {
    let base = base.and_then(|base| Url::parse(base).ok());
    let failure = |message: String| Failure::new(FailureClass::Navigation, message);
    match Url::options().base_url(base.as_ref()).parse(address) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "file" | "about" | "data") => Ok(url.into()),
        Ok(_) => {
            Err(failure(format!("{address} is not the address of a page")).next("start it with http://, https:// or /"))
        }
        Err(url::ParseError::RelativeUrlWithoutBase) => {
            Err(failure(format!("{address} is relative, and there is no base URL"))
                .next("set `app.baseUrl` in yam.config.yaml, or pass --base-url"))
        }
        Err(why) => Err(failure(format!("{address} is not an address: {why}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::Scope;

    fn with<T>(text: &str, read: impl FnOnce(ValueReader) -> T) -> T {
        let inputs = [("v".to_owned(), text.into()), ("base".to_owned(), "http://h:1".into())].into();
        read(ValueReader {
            scope: &Scope { inputs, ..Scope::default() },
            data: &Default::default(),
            secrets: &Default::default(),
        })
    }

    #[tokio::test]
    async fn values_stay_values() {
        let address = |template| with("a/b&c", |reader| reader.address(&ValueRef::quoted(template)).unwrap());
        assert_eq!(address("{base}/x/{v}?q={v}"), "http://h:1/x/a%2Fb%26c?q=a%2Fb%26c");
        assert!(with("..", |reader| reader.address(&ValueRef::quoted("/x/{v}/y"))).is_err());
        let script = |template| with("');x(", |reader| reader.script(&ValueRef::quoted(template)).unwrap());
        assert_eq!(script("f('{v}', {v})"), r#"f('\u0027\u0029\u003bx\u0028', "\u0027\u0029\u003bx\u0028")"#);
        let pattern = with("a.c", |reader| reader.pattern(&ValueRef::quoted("^{v}$")).unwrap());
        assert!(pattern.matches("a.c").await.unwrap() && !pattern.matches("abc").await.unwrap());
    }
}
