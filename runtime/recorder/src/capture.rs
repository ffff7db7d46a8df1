//! Writes down what a person does in a visible browser.
//!
//! A click is held back until its element has been named. Yam then performs the very sentence that it has written, so
//! the flow does what the person saw happen.

use std::sync::Arc;

use std::collections::HashMap;

use tokio_util::sync::CancellationToken;
use yam_driver::{Fault, Gesture, Node, Probe, Prompt, Ref, State, roles};
use yam_executor::{Session, StepRequest};
use yam_formats::bindings::Provenance;
use yam_formats::plan::phrase::{slug, suggests_password, without_article};
use yam_formats::plan::value::{ValueRef, is_name};
use yam_formats::trajectory::Named;
use yam_formats::{numbered, shortened};
use yam_matching::describe::naming;
use yam_matching::ground::Use;
use yam_matching::locate::pattern;

use crate::Local;

/// The most characters that a written check quotes. A longer text is checked by its start.
const LONGEST_CHECK: usize = 60;

#[derive(Default)]
pub struct Captured {
    /// The sentences, with a comment for each gesture that has none.
    pub lines: Vec<String>,
    /// The secret inputs, each with the text that was typed for it.
    secret_inputs: Vec<(String, String)>,
    pub elements: Vec<Named>,
}

impl Captured {
    pub fn inputs(&self) -> Vec<String> {
        self.secret_inputs.iter().map(|(name, _)| name.clone()).collect()
    }

    pub fn steps(&self) -> impl Iterator<Item = &String> {
        self.lines.iter().filter(|line| !line.starts_with("//"))
    }
}

struct Capture<'a> {
    session: &'a mut Session,
    tell: &'a (dyn Fn(&str) + Sync),
    stop: &'a CancellationToken,
    captured: Captured,
    /// Fields and lists as they were named when the person came to them, since a change may take them away.
    entered: HashMap<Ref, (Named, Node)>,
}

fn quoted(text: &str) -> String {
    ValueRef::literal(text).to_string()
}

/// Goes on from `start` until the person finishes or `stop` is cancelled. `tell` hears each line as it is written.
/// Only a start that fails is an error: a browser that goes away later ends the capture, with all that it has.
pub async fn capture(
    session: &mut Session,
    start: &str,
    tell: &(dyn Fn(&str) + Sync),
    stop: &CancellationToken,
) -> Result<Captured, String> {
    let mut capture = Capture { session, tell, stop, captured: Captured::default(), entered: HashMap::new() };
    let opening = format!("Go to {}", quoted(&capture.local(start)));
    capture.perform(&opening, &[]).await?;
    capture.write(opening);
    capture.follow().await;
    Ok(capture.captured)
}

impl Capture<'_> {
    async fn follow(&mut self) {
        let mut url = None;
        loop {
            let last = self.captured.lines.last().cloned().unwrap_or_default();
            let prompt = Prompt::Capture { steps: self.captured.steps().count(), last };
            let Ok(surface) = self.session.surface() else { break };
            let Ok(person) = surface.person() else { break };
            let gesture = match self.stop.run_until_cancelled(person.attend(&prompt)).await {
                Some(gesture) => gesture,
                None => tokio::time::timeout(std::time::Duration::from_secs(2), person.attend(&Prompt::End))
                    .await
                    .unwrap_or(Ok(Gesture::Done)),
            };
            url = surface.take_evidence().url.or(url);
            match gesture {
                Ok(Gesture::Done) | Err(_) => break,
                Ok(gesture) => self.take(gesture).await.unwrap_or_else(|why| self.write(format!("// review: {why}"))),
            }
        }
        // The page's path is checked only up to the first id in it, which will differ next time.
        let page = pattern::of(&url.unwrap_or_default(), false, &self.session.secrets().plain());
        let fixed = page.split("/:").next().unwrap_or_default().split("/#").last().unwrap_or_default();
        if fixed.len() > 1 && fixed.starts_with('/') {
            self.write(format!("The URL should contain {}", quoted(fixed)));
        }
    }

    async fn take(&mut self, gesture: Gesture) -> Result<(), String> {
        match gesture {
            Gesture::Clicked { element } => self.click(element).await?,
            Gesture::Pointed { element } => self.check(element).await?,
            Gesture::Entered { element } => {
                let purpose = |node: &Node| if node.tag == "select" { Use::Select } else { Use::Type };
                if let Ok(named) = self.name(element, purpose).await {
                    self.entered.insert(element, named);
                }
            }
            Gesture::Typed { element, text } => self.typed(element, &text)?,
            Gesture::Chose { element, labels } => {
                let (named, node) = self.field(element)?;
                if node.is(State::Multiple) {
                    self.write(format!("Deselect everything in {}", named.phrase));
                }
                labels.iter().for_each(|label| self.write(format!("Select {} in {}", quoted(label), named.phrase)));
                self.captured.elements.push(named);
            }
            Gesture::Confirmed { element } => {
                let named = self.field(element).map(|(named, _)| named);
                self.act(|it| format!("Press \"Enter\" in {it}"), element, named).await?;
            }
            Gesture::Answered { accepted: false, .. } => self.write("Dismiss the dialog".to_owned()),
            Gesture::Answered { text: None, .. } => self.write("Accept the dialog".to_owned()),
            Gesture::Answered { text: Some(text), .. } => {
                self.write(format!("Answer the dialog with {}", quoted(&text)))
            }
            Gesture::Went { url } => {
                self.write(format!("Go to {}", quoted(&self.session.secrets().text(&self.local(&url)))))
            }
            Gesture::Switched { is_main: true } => self.write("Switch back to the main tab".to_owned()),
            Gesture::Switched { is_main: false } => self.write("Switch to the new tab".to_owned()),
            Gesture::Unsaid { what } => return Err(format!("{what} was not written down")),
            Gesture::Absent | Gesture::Done => {}
        }
        Ok(())
    }

    async fn click(&mut self, element: Ref) -> Result<(), String> {
        let is_tickable = |node: &Node| node.tag == "input" && roles::is_checkable(&node.role);
        let named = self.name(element, |node| if is_tickable(node) { Use::Check } else { Use::Point }).await;
        let verb = match &named {
            Ok((_, node)) if node.role == "checkbox" && is_tickable(node) && node.is(State::Checked) => "Uncheck",
            Ok((_, node)) if is_tickable(node) && !node.is(State::Checked) => "Check",
            _ => "Click",
        };
        self.act(|it| format!("{verb} {it}"), element, named.map(|(named, _)| named)).await
    }

    /// Performs the person's action, even if no sentence can be written for it.
    async fn act(
        &mut self,
        sentence: impl Fn(&str) -> String,
        element: Ref,
        named: Result<Named, String>,
    ) -> Result<(), String> {
        let unnamed = sentence("the element");
        self.perform(&unnamed, &[element]).await.map_err(|why| format!("`{unnamed}` did not work: {why}"))?;
        let named = named.map_err(|why| format!("`{unnamed}` was done, but {why}"))?;
        self.write(sentence(&named.phrase));
        self.captured.elements.push(named);
        Ok(())
    }

    async fn check(&mut self, element: Ref) -> Result<(), String> {
        let (named, node) = self.name(element, |node| if node.is_control() { Use::Look } else { Use::Read }).await?;
        let probe = Probe { text: true, ..Probe::default() };
        let reading = self.session.screen().map_err(gone)?.read(element, &probe).await.map_err(gone)?;
        let is_open = |text: &&String| {
            !reading.password && self.session.secrets().text(text) == **text && !text.contains(char::is_control)
        };
        let claim =
            match (reading.checked, reading.value.as_ref().filter(is_open), reading.text.first().filter(is_open)) {
                (Some(checked), ..) => format!("be {}", if checked { "checked" } else { "unchecked" }),
                (_, Some(value), _) if roles::is_field(&node.role) => format!("have the value {}", quoted(value)),
                (.., Some(text)) if !node.is_control() && text.chars().count() > LONGEST_CHECK => {
                    format!("contain {}", quoted(shortened(text, LONGEST_CHECK).trim_end_matches(['…', ' '])))
                }
                (.., Some(text)) if !node.is_control() && !text.is_empty() => format!("say {}", quoted(text)),
                _ => "be visible".to_owned(),
            };
        self.act(|it| format!("The {} should {claim}", without_article(it)), element, Ok(named)).await
    }

    fn typed(&mut self, element: Ref, text: &str) -> Result<(), String> {
        let (named, node) = self.field(element)?;
        let is_secret = node.attr("type") == "password"
            || suggests_password(&named.phrase)
            || self.session.secrets().text(text) != text;
        let into = format!(" into {}", named.phrase);
        let sentence = match text {
            "" => format!("Clear {}", named.phrase),
            _ if is_secret => format!("Type {{input.{}}}{into}", self.secret_input(&named.phrase, text)),
            _ => format!("Type {}{into}", quoted(text)),
        };
        if sentence.contains(char::is_control) || yam_syntax::parse_sentence(&sentence).is_err() {
            return Err(format!("what was typed{into} has a character that a flow cannot hold"));
        }
        // Typing replaces what a field holds, so only the last of several entries counts.
        self.captured.lines.pop_if(|last| last.starts_with("Type ") && last.ends_with(&into));
        self.write(sentence);
        self.captured.elements.push(named);
        Ok(())
    }

    /// The input for a typed secret. The same secret gets the same input, wherever it is typed.
    fn secret_input(&mut self, phrase: &str, secret: &str) -> String {
        let inputs = &mut self.captured.secret_inputs;
        if let Some((name, _)) = inputs.iter().find(|(_, known)| known == secret) {
            return name.clone();
        }
        self.session.secrets().add(secret);
        let words = slug(without_article(phrase)).replace('-', "_");
        let wanted = Some(words.trim_end_matches("_field")).filter(|name| is_name(name)).unwrap_or("secret");
        let name = numbered(wanted, "_").find(|name| inputs.iter().all(|(other, _)| other != name)).unwrap_or_default();
        inputs.push((name.clone(), secret.to_owned()));
        name
    }

    fn field(&self, element: Ref) -> Result<(Named, Node), String> {
        self.entered
            .get(&element)
            .cloned()
            .ok_or_else(|| "no phrase tells a field that was used from the others".to_owned())
    }

    async fn name(&mut self, element: Ref, purpose: impl Fn(&Node) -> Use) -> Result<(Named, Node), String> {
        let tree = self.session.screen().map_err(gone)?.drawn_tree().await.map_err(gone)?;
        let index = tree.find(element).ok_or_else(|| gone(Fault::Stale))?;
        let purpose = purpose(&tree[index]);
        let phrase = naming::phrase_for(&tree, index, purpose)
            .filter(|phrase| self.session.secrets().prose(phrase, &[]) == *phrase);
        let phrase = phrase.ok_or("no phrase tells that element from the others")?;
        let entry = self.session.entry(&tree, index, &phrase, purpose, Provenance::free("human", "capture")).await;
        Ok((Named { phrase, entry, doubt: None }, tree[index].clone()))
    }

    async fn perform(&mut self, sentence: &str, elements: &[Ref]) -> Result<(), String> {
        let mut step = yam_syntax::parse_sentence(sentence).map_err(|error| error.message)?;
        step.timeout_ms = self.session.project().config.run.step_timeout_ms.get();
        let pinned = step.targets().map(|target| target.id.clone()).zip(elements.iter().copied()).collect();
        let request =
            StepRequest { step: &step, pinned, picker: Arc::new(Local), permits: None, stop: self.stop.clone() };
        let performed = self.session.perform_task(request).await;
        // Dialogs are the person's to answer, and none may fail a later step.
        self.session.take_dialogs();
        performed
            .outcome
            .map(drop)
            .map_err(|failure| yam_formats::collapsed(&self.session.secrets().prose(&failure.message, &[])))
    }

    fn write(&mut self, line: String) {
        if self.captured.lines.last() != Some(&line) || !line.starts_with("//") {
            (self.tell)(&line);
            self.captured.lines.push(line);
        }
    }

    fn local(&self, url: &str) -> String {
        yam_formats::trajectory::from_the_root(url, self.session.project().config.app.base_url.as_deref())
    }
}

fn gone(_: Fault) -> String {
    "the element went away before it could be named".to_owned()
}
