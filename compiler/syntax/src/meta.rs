//! Reads the metadata in a header's parentheses.

use yam_formats::plan::{Meta, OnFailure};
use yam_formats::{Code, Diagnostic, Span, collapsed, near};

use crate::Name;
use crate::signature::split_items;

pub(crate) const KEYS: [&str; 7] =
    ["enabled", "idempotent", "continueOnFailure", "tags", "onFailure", "dataProvider", "filePath"];
const FLAGS: usize = 3;

#[derive(Default)]
pub(crate) struct ParsedMeta {
    pub meta: Meta,
    /// The story named after `compensate:`.
    pub compensation: Option<Name>,
    /// The value of `dataProvider`.
    pub provider: Option<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `written` is a slice of `source`.
pub(crate) fn parse_meta(written: &str, source: &str) -> ParsedMeta {
    let mut reader = MetadataReader { source, parsed: ParsedMeta::default(), seen: Vec::new() };
    for item in split_items(written) {
        if let Err(error) = reader.item(item) {
            reader.parsed.diagnostics.push(*error);
        }
    }
    reader.parsed
}

struct MetadataReader<'a> {
    source: &'a str,
    parsed: ParsedMeta,
    /// The keys so far, each with its item. `continueOnFailure=false` says nothing, so it is not among them.
    seen: Vec<(&'static str, Span)>,
}

impl MetadataReader<'_> {
    fn error(&self, part: &str, message: String) -> Diagnostic {
        Diagnostic::new(Code::Meta, Span::of(part, self.source), message)
    }

    fn item(&mut self, item: &str) -> Result<(), Box<Diagnostic>> {
        let (written, value) =
            item.split_once('=').map_or((item, None), |(key, value)| (key.trim(), Some(value.trim())));
        let Some(key) = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(written)) else {
            // The commas between tags are the same as those between items.
            let follows_tags = self.seen.last().is_some_and(|(key, _)| *key == "tags");
            if follows_tags && value.is_none() && near::nearest(written, KEYS[1..FLAGS].iter().copied()).is_none() {
                self.parsed.meta.tags.push(written.to_owned());
                return Ok(());
            }
            let error = self.error(written, format!("`{written}` is not a metadata key")).label("unknown key");
            return Err(error.suggesting(written, KEYS, "the keys are").into());
        };
        let value = match value.map(|value| value.trim_matches(['"', '“', '”'])) {
            None if KEYS[..FLAGS].contains(&key) => &item[..0],
            Some(value) if !value.is_empty() => value,
            _ => {
                return Err(self
                    .error(item, format!("`{key}` needs a value"))
                    .label(format!("write `{key}=…`"))
                    .into());
            }
        };
        if key == "continueOnFailure" && !self.flag(key, value)? {
            return Ok(());
        }
        self.note(key, item)?;
        match key {
            "enabled" => self.parsed.meta.enabled = self.flag(key, value)?,
            "idempotent" => self.parsed.meta.idempotent = Some(self.flag(key, value)?),
            "continueOnFailure" => self.parsed.meta.on_failure = OnFailure::Continue,
            "tags" => self.parsed.meta.tags.extend(split_items(value).map(str::to_owned)),
            "onFailure" => self.parsed.meta.on_failure = self.policy(value)?,
            "dataProvider" => {
                self.parsed.meta.data_provider = Some(value.to_owned());
                self.parsed.provider = Some(Span::of(value, self.source));
            }
            _ => self.parsed.meta.file_path = Some(value.to_owned()),
        }
        Ok(())
    }

    fn note(&mut self, key: &'static str, item: &str) -> Result<(), Box<Diagnostic>> {
        let is_policy = |key: &str| key.ends_with("nFailure");
        let earlier = self
            .seen
            .iter()
            .find(|(other, _)| (*other == key && key != "tags") || (is_policy(other) && is_policy(key)));
        if let Some((other, span)) = earlier {
            let message = if *other == key {
                format!("`{key}` is set twice")
            } else {
                format!("`{key}` and `{other}` both say what follows a failure")
            };
            return Err(self.error(item, message).label("keep only one").beside(*span, "first set here").into());
        }
        self.seen.push((key, Span::of(item, self.source)));
        Ok(())
    }

    fn flag(&self, key: &str, value: &str) -> Result<bool, Box<Diagnostic>> {
        let error = || self.error(value, format!("`{key}` is `true` or `false`"));
        match value.to_lowercase().as_str() {
            "" | "true" => Ok(true),
            "false" => Ok(false),
            "yes" | "on" | "1" => Err(error().did_you_mean("true").into()),
            "no" | "off" | "0" => Err(error().did_you_mean("false").into()),
            _ => Err(error().label("neither").suggesting(value, ["true", "false"], "the values are").into()),
        }
    }

    fn policy(&mut self, value: &str) -> Result<OnFailure, Box<Diagnostic>> {
        let (word, story) = value.split_once(':').map_or((value, ""), |(word, story)| (word.trim(), story.trim()));
        match (word.to_lowercase().as_str(), story) {
            ("stop", "") => Ok(OnFailure::Stop),
            ("continue", "") => Ok(OnFailure::Continue),
            ("compensate", "") => Err(self
                .error(value, "`compensate` needs a story".into())
                .label("write `compensate:Story name`")
                .into()),
            ("compensate", _) => {
                self.parsed.compensation = Some(Name { text: collapsed(story), span: Span::of(story, self.source) });
                Ok(OnFailure::Compensate(collapsed(story)))
            }
            _ => {
                let error = self.error(word, format!("`onFailure` cannot be `{value}`")).label("unknown policy");
                Err(error.suggesting(word, ["stop", "continue", "compensate"], "the policies are").into())
            }
        }
    }
}
