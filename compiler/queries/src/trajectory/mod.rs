//! Drafts a story from a trajectory. Every call becomes a step or a comment that asks for review; none is dropped.

mod echoes;
mod requests;
mod sentences;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use yam_formats::config::AdapterName;
use yam_formats::config::request::Request;
use yam_formats::plan::phrase;
use yam_formats::plan::step::{Step, StepKind};
use yam_formats::plan::value::{is_name, text_of};
use yam_formats::trajectory::{CallKind, Line, Named, Opening, WITHHELD, from_the_root};
use yam_formats::{collapsed, counted, numbered};
use yam_syntax::parse_sentence;

use self::echoes::Echoes;
use self::sentences::quoted;
pub use self::sentences::{NoSentence, Wording, literal};
use crate::db::{Db, File};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub first_intent: Option<String>,
    /// Sentences and comments.
    pub lines: Vec<String>,
    /// Each with the trajectory's number for its secret.
    pub secret_inputs: BTreeMap<String, Option<usize>>,
    /// What the agent read from the page.
    pub outputs: Vec<String>,
    pub elements: Vec<Named>,
    pub requests: Vec<Request>,
    /// How many calls should have become steps.
    pub calls: usize,
    pub review: Vec<Doubt>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Doubt {
    pub intent: String,
    pub why: String,
}

/// The error names the line that cannot be read.
#[salsa::tracked]
pub(crate) fn draft(db: &dyn Db, file: File) -> Result<Draft, String> {
    let text = file.content(db).as_ref().map_err(String::clone)?;
    let mut writer = Writer::default();
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).peekable();
    while let Some((line, number)) = lines.next() {
        match serde_json::from_str(line) {
            Ok(line) => writer.take(line),
            Err(error) if error.is_eof() => {
                writer.note(format!("line {number} of the trajectory was cut short, and its call is missing"))
            }
            Err(error) => {
                return Err(format!(
                    "line {number}: {}",
                    error.to_string().split(" at line ").next().unwrap_or_default()
                ));
            }
        }
        if lines.peek().is_none() && !writer.asserts {
            writer.note(
                "this draft asserts nothing, so it passes whenever its steps can be done; add a `should` sentence"
                    .to_owned(),
            );
        }
    }
    Ok(writer.draft)
}

#[derive(Default)]
struct Writer {
    draft: Draft,
    opening: Option<Opening>,
    session: Option<String>,
    heading: String,
    captures: BTreeSet<String>,
    echoes: Echoes,
    asserts: bool,
    /// The line that sends the latest request.
    last_call: Option<usize>,
}

/// `the PIN field` is `pinField`.
fn camel_case(words: &str, fallback: &str) -> String {
    let slug = phrase::slug(phrase::without_article(words));
    let words = slug.split('-').filter(|word| word.is_ascii() && !word.is_empty()).take(5);
    let name: String = words
        .enumerate()
        .map(|(at, word)| if at == 0 { word.to_owned() } else { word[..1].to_uppercase() + &word[1..] })
        .collect();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { fallback.to_owned() }
}

/// For a line that another program wrote, which has only a description.
fn phrase_from(description: &Value) -> Option<String> {
    let noun = match description["role"].as_str()? {
        "textbox" | "searchbox" | "spinbutton" => "field",
        "combobox" | "listbox" => "select",
        "menuitem" => "menu item",
        "img" => "image",
        role @ ("link" | "button" | "checkbox" | "radio" | "tab" | "option" | "heading" | "table" | "dialog"
        | "alert") => role,
        _ => "element",
    };
    let name = [&description["name"], &description["attrs"]["data-testid"], &description["text"]]
        .map(text_of)
        .into_iter()
        .find(|name| !name.is_empty())?;
    Some(format!("the {} {noun}", quoted(&collapsed(&name))))
}

impl Writer {
    fn note(&mut self, note: String) {
        self.draft.lines.push(format!("// review: {note}"));
        self.draft.notes.push(note);
    }

    fn take(&mut self, line: Line) {
        if let Some(opening) = &line.opened {
            self.open(opening);
        } else if line.session != self.session {
            self.note("the calls go on in another session here, but a flow has only one".to_owned());
        } else if self.opening.is_none() && line.call != CallKind::Snapshot {
            let url = if line.args["action"] == "navigate" { None } else { line.url.clone() };
            self.open(&Opening { adapter: AdapterName::Chromium, url, base_url: None, command: Vec::new() });
        }
        self.session.clone_from(&line.session);
        if let Some(count) = line.unrecorded {
            self.note(format!(
                "{} without an intent fell here, which this draft lacks",
                counted(count as usize, "action")
            ));
        }
        if line.call == CallKind::Snapshot {
            return;
        }
        self.draft.calls += 1;
        let intent = line.intent.as_deref().map_or("(no intent recorded)".to_owned(), collapsed);
        self.draft.first_intent = self.draft.first_intent.take().or(line.intent.as_ref().map(|_| intent.clone()));
        let said = self.sentences(&line).and_then(|sentences| Ok((self.usable(&line, &sentences)?, sentences)));
        let is_own_sentence = |sentences: &[String]| matches!(sentences, [only] if parse_sentence(&intent).is_ok_and(|step| Ok(step) == parse_sentence(only)));
        if !said.as_ref().is_ok_and(|(_, sentences)| sentences.is_empty() || is_own_sentence(sentences))
            && std::mem::replace(&mut self.heading, intent.clone()) != intent
        {
            self.draft.lines.push(format!("// {intent}"));
        }
        match said {
            Ok((asserts, sentences)) => {
                self.asserts |= asserts;
                for sentence in &sentences {
                    if let Some(doubt) = self.echoes.doubt_about(sentence) {
                        self.note(doubt);
                    }
                    if let Ok(Step { kind: StepKind::Read { capture, .. }, .. }) = parse_sentence(sentence) {
                        self.echoes.hear(&capture, line.result.as_ref().map(|result| &result["value"]));
                        self.draft.outputs.push(capture);
                    }
                }
                self.draft.lines.extend(if is_own_sentence(&sentences) { vec![intent] } else { sentences });
                // The session dismissed a question that had no answer ready, which a flow must say.
                let was_dismissed = line.result.is_some_and(|result| result["dialog"]["unanswered"] == true);
                self.draft.lines.extend(was_dismissed.then(|| "Dismiss the dialog".to_owned()));
                self.draft.elements.extend(line.targets);
            }
            Err((sentence, why)) => {
                self.draft
                    .lines
                    .extend([format!("// review: {}", collapsed(&sentence)), format!("//   {}", collapsed(&why))]);
                self.draft.review.push(Doubt { intent, why });
            }
        }
    }

    fn open(&mut self, opening: &Opening) {
        if self.opening.replace(opening.clone()).is_some() {
            self.note("a new session was opened here, but a flow keeps its one session and its cookies".to_owned());
        }
        match (opening.adapter, &opening.url) {
            (AdapterName::Process, _) => self.note(format!(
                "this needs `adapter: process`, with `app.launch` starting {}",
                collapsed(&opening.command.join(" "))
            )),
            (AdapterName::Http, _) | (_, None) => {}
            (_, Some(url)) => self.draft.lines.push(format!("Go to {}", quoted(&self.local(url)))),
        }
    }

    fn local(&self, url: &str) -> String {
        from_the_root(url, self.opening.as_ref().and_then(|opening| opening.base_url.as_deref()))
    }

    fn fresh_capture(&mut self, wanted: String) -> String {
        numbered(&wanted, "").find(|name| self.captures.insert(name.clone())).unwrap_or_default()
    }

    /// Two different secrets never share an input, even when their fields share a name.
    fn secret_input(&mut self, named_after: &str, secret: Option<usize>) -> String {
        let is_its_own = |name: &String| *self.draft.secret_inputs.entry(name.clone()).or_insert(secret) == secret;
        let name = numbered(&camel_case(named_after, "secret"), "").find(is_its_own).unwrap_or_default();
        format!("{{input.{name}}}")
    }

    /// The error holds the sentence, if there is one, and what is wrong.
    fn sentences(&mut self, line: &Line) -> Result<Vec<String>, (String, String)> {
        let unsaid = |why: String| {
            ("(no sentence)".to_owned(), line.error.as_ref().map_or(why, |error| format!("the call failed: {error}")))
        };
        if self.opening.as_ref().is_some_and(|opening| opening.adapter == AdapterName::Http)
            || line.call == CallKind::Request
        {
            return line
                .error
                .as_ref()
                .map_or_else(|| self.about_a_request(line), |_| Err(String::new()))
                .map_err(unsaid);
        }
        let mut args = line.args.clone();
        if line.call == CallKind::Check
            && args["subject"] == "dialog"
            && line.error.is_none()
            && args["predicate"]["value"] != Value::Null
        {
            return self.check_last_dialog(line).map_err(unsaid);
        }
        for path in ["/args/url", "/predicate/value"] {
            let is_address = args["action"] == "navigate"
                || args["action"] == "waitFor"
                || text_of(&args["predicate"]["kind"]).starts_with("url");
            if is_address && let Some(Value::String(url)) = args.pointer_mut(path) {
                *url = self.local(url);
            }
        }
        let mut targets: Vec<String> = line.targets.iter().map(|named| named.phrase.clone()).collect();
        if line.session.is_none() {
            targets.extend(line.describe.as_ref().and_then(phrase_from));
        }
        if targets.is_empty() && line.handle.is_some() {
            return Err(unsaid("no phrase tells this element from the others".to_owned()));
        }
        let read = if line.call == CallKind::Read {
            Some(&args)
        } else if args["action"] == "read" {
            Some(&args["args"])
        } else {
            None
        };
        let wanted = read.map(|read| {
            if let Some(name) = read["name"].as_str().filter(|name| read["kind"] != "attribute" && is_name(name)) {
                return name.to_owned();
            }
            camel_case(
                &format!(
                    "{} {}",
                    targets.first().map_or("page", String::as_str),
                    read["kind"].as_str().unwrap_or("text")
                ),
                "reading",
            )
        });
        let capture = wanted.map(|wanted| self.fresh_capture(wanted)).unwrap_or_default();
        let mut sentences = Wording { targets: &targets, capture: &capture }
            .sentences(line.call, &args)
            .map_err(|why| unsaid(why.to_string()))?;
        if line.error.is_none() && args["args"]["value"] == WITHHELD && args["action"] == "type" {
            let input = self.secret_input(targets.first().map_or("", String::as_str), line.secret);
            sentences.iter_mut().for_each(|sentence| *sentence = sentence.replacen(&quoted(WITHHELD), &input, 1));
        }
        Ok(sentences)
    }

    /// A dialog's words are checked by the step that answers it.
    fn check_last_dialog(&mut self, line: &Line) -> Result<Vec<String>, String> {
        let is_negated = line.args["predicate"]["negate"] == true;
        let said = match &line.result {
            Some(result) if !is_negated => result["actual"].as_str(),
            _ => None,
        };
        let answer = self.draft.lines.iter_mut().rfind(|line| line.contains(" the dialog") && !line.starts_with("//"));
        let (answer, said) = answer
            .filter(|answer| answer.ends_with(" the dialog"))
            .zip(said)
            .ok_or("only `Accept the dialog` and `Dismiss the dialog` can check what it said")?;
        *answer += &format!(" and check it said {}", quoted(&collapsed(said)));
        Ok(Vec::new())
    }

    /// Says whether they assert something.
    fn usable(&self, line: &Line, sentences: &[String]) -> Result<bool, (String, String)> {
        let mut asserts = line.call == CallKind::Check;
        for sentence in sentences {
            let refuse = |why: String| Err((sentence.clone(), why));
            match (&line.error, parse_sentence(sentence)) {
                (Some(error), _) => return refuse(format!("the call failed: {error}")),
                (_, Err(error)) => return refuse(error.message),
                _ if sentence.contains(WITHHELD) => {
                    return refuse("it holds a secret; put a secret input in its place".to_owned());
                }
                _ if sentence.contains(char::is_control) => {
                    return refuse("it holds a character that a flow cannot".to_owned());
                }
                _ if sentence.starts_with("{input.left}") => {
                    return refuse("it compares two fixed values; compare a capture instead".to_owned());
                }
                _ if sentence.starts_with("Upload {") => {
                    return refuse(format!("list the files under `files` in data.yaml: {}", line.args["args"]));
                }
                (_, Ok(step)) => asserts |= step.asserts(),
            }
        }
        Ok(asserts)
    }
}
