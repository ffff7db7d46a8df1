//! Reads `inputs:` and `outputs:` lines.

use serde_json::Value;
use yam_formats::plan::value::{is_name, unescaped};
use yam_formats::plan::{Parameter, Type};
use yam_formats::{Code, Diagnostic, Span, near, number};

use crate::token;
use crate::token::{Kind, Words};

const MAX_DECLARED: usize = 1000;

/// An input or an output, and where its name is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub name: String,
    pub span: Span,
    pub parameter: Parameter,
}

pub(crate) struct SignatureLine<'a> {
    pub is_inputs: bool,
    pub keyword: &'a str,
    pub items: &'a str,
}

pub(crate) fn signature_line(line: &str) -> Option<SignatureLine<'_>> {
    let (keyword, items) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic())?);
    let items = items.trim_start().strip_prefix(':')?;
    Some(SignatureLine { is_inputs: near::nearest(keyword, ["inputs", "outputs"])? == "inputs", keyword, items })
}

/// The trimmed pieces between the commas that stand outside quotes.
pub(crate) fn split_items(text: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let mut escaped = false;
    let is_separator = move |character: char| {
        quoted ^= "\"“”".contains(character) && !escaped;
        escaped = character == '\\' && !escaped;
        character == ',' && !quoted
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

/// Adds a name that would do in place of `written`.
pub(crate) fn with_better_name(error: Diagnostic, written: &str) -> Diagnostic {
    let mut words = written.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String =
        words.next().map(str::to_owned).into_iter().chain(words.map(crate::suggest::capitalised)).collect();
    let error =
        error.label("not a name").help("a name has English letters, digits and `_`, and does not start with a digit");
    if is_name(&joined) && written.is_ascii() { error.did_you_mean(&joined) } else { error }
}

impl SignatureLine<'_> {
    /// An item with a mistake is still declared where possible, so that its uses raise no second error.
    pub(crate) fn read(&self, source: &str, declared: &mut Vec<Declared>, diagnostics: &mut Vec<Diagnostic>) {
        let word = if self.is_inputs { "inputs" } else { "outputs" };
        if !self.keyword.eq_ignore_ascii_case(word) {
            diagnostics
                .push(error(self.keyword, source, format!("`{}:` is not a header", self.keyword)).did_you_mean(word));
        } else if self.items.trim().is_empty() {
            diagnostics.push(
                error(self.keyword, source, format!("`{word}:` lists nothing")).label("write `name: type` after it"),
            );
        }
        for item in split_items(self.items).take(2 * MAX_DECLARED) {
            let (name, rest) = item.split_at(item.find([':', '=']).unwrap_or(item.len()));
            let name = name.trim_end();
            if declared.len() == MAX_DECLARED {
                let message = format!("a story has at most {MAX_DECLARED} {word}");
                return diagnostics
                    .push(Diagnostic::new(Code::Limit, Span::of(name, source), message).label("one too many"));
            }
            if let Some(first) = declared.iter().find(|other| other.name == name) {
                let twice = error(name, source, format!("`{name}` is declared twice")).label("declared again here");
                diagnostics.push(twice.beside(first.span, "first declared here"));
                continue;
            }
            let parameter = self.parameter(name, rest, source).unwrap_or_else(|error| {
                diagnostics.push(*error);
                Parameter { kind: Type::String, default: rest.contains('=').then(|| "".into()) }
            });
            declared.push(Declared { name: name.to_owned(), span: Span::of(name, source), parameter });
        }
    }

    fn parameter(&self, name: &str, rest: &str, source: &str) -> Result<Parameter, Box<Diagnostic>> {
        if !is_name(name) {
            return Err(with_better_name(error(name, source, format!("`{name}` cannot name a value")), name).into());
        }
        let Some(rest) = rest.strip_prefix(':') else {
            let untyped = error(name, source, format!("`{name}` has no type")).label("write `name: type`");
            return Err(untyped.fix("make it a string", Span::of(name, source), format!("{name}: string")).into());
        };
        let (written, default) =
            rest.split_once('=').map_or((rest, None), |(kind, default)| (kind, Some(default.trim())));
        let kind = self.kind(written.trim(), source)?;
        let default = match default {
            Some(text) if !self.is_inputs || kind == Type::Secret => {
                let owner = if self.is_inputs { "a secret" } else { "an output" };
                let whole = Span { start: Span::of(written.trim(), source).end, ..Span::of(text, source) };
                let refused = error(text, source, format!("{owner} cannot have a default")).label("not allowed here");
                return Err(refused.fix("remove the default", whole, "").into());
            }
            default => default.map(|text| default_value(text, kind, source)).transpose()?,
        };
        Ok(Parameter { kind, default })
    }

    fn kind(&self, written: &str, source: &str) -> Result<Type, Box<Diagnostic>> {
        let unknown = || error(written, source, format!("`{written}` is not a type")).label("unknown type");
        let lower = written.to_lowercase();
        Err(match (Type::parse(&lower), lower.as_str()) {
            (Some(Type::Secret), _) if !self.is_inputs => {
                error(written, source, "an output cannot be a secret".into()).did_you_mean("string")
            }
            (Some(kind), _) => return Ok(kind),
            (_, "text" | "str") => unknown().did_you_mean("string"),
            (_, "int" | "integer" | "float") => unknown().did_you_mean("number"),
            (_, "bool") => unknown().did_you_mean("boolean"),
            (_, "password") => unknown().did_you_mean("secret"),
            _ => unknown().suggesting(written, Type::ALL.iter().map(|kind| kind.as_str()), "the types are"),
        }
        .into())
    }
}

fn error(part: &str, source: &str, message: String) -> Diagnostic {
    Diagnostic::new(Code::Signature, Span::of(part, source), message)
}

fn default_value(text: &str, kind: Type, source: &str) -> Result<Value, Box<Diagnostic>> {
    let tokens = token::tokens(source, text);
    let words = Words { source, tokens: &tokens };
    let value = match (words.len(), words.kind(0), kind) {
        (1, Some(Kind::Quoted), Type::String | Type::Json) => Some(unescaped(words.inside(0)).into()),
        (1, Some(Kind::Number), Type::Number | Type::Json) => number::read(words.text(0)),
        (1, _, Type::Boolean | Type::Json) => words.text(0).parse::<bool>().ok().map(Value::from),
        _ => None,
    };
    value.ok_or_else(|| {
        let wrong = error(text, source, format!("this default is not a {kind}"));
        let bare = text.trim_matches(['"', '\'']);
        match kind {
            Type::String => wrong.did_you_mean(&format!("\"{bare}\"")),
            Type::Number if bare != text && bare.parse::<f64>().is_ok() => wrong.did_you_mean(bare),
            Type::Number => wrong.label("expected digits, such as 2 or 0.5"),
            Type::Boolean => wrong.label("expected `true` or `false`"),
            _ => wrong.label("expected quoted text, a number, `true` or `false`"),
        }
        .into()
    })
}
