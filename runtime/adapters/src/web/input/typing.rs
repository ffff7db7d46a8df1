//! Replaces what a field holds. A key that has reached the page is never sent again.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use unicode_segmentation::UnicodeSegmentation;
use yam_driver::{Fault, Ref, Result, Typed};
use yam_formats::letters;
use yam_formats::run::FailureClass;

use super::keyboard::combination;
use crate::web::session::WebSession;
use crate::web::world::{Frame, GuardOutcome};

/// The most characters that are typed key by key. The start of a longer text is inserted at once, as if pasted.
const MOST_KEYS: usize = 500;
/// How long an editor may take to draw what it was given.
const SLOWEST_EDITOR: Duration = Duration::from_secs(2);
/// How many characters at the end of the text are looked for in an editor, which draws only the lines near its caret.
const END_COMPARED: usize = 30;

/// A field that has the focus, with its content selected.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    field: Ref,
    holds: String,
    is_editor: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stroke<'a> {
    Keys(&'static str),
    Text(&'a str),
}

/// How far some strokes got.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Progress {
    verdict: Option<GuardOutcome>,
    /// How many of the strokes the page received. The guard held back the others.
    taken: usize,
    pause: Option<Pause>,
    /// The page's timers change the field, so each key must wait for those of the key before.
    is_masked: bool,
    /// What the field holds, or `None` if it has gone or the keys went on in another field.
    holds: Option<String>,
    /// The browser dropped keys, since the field was full.
    was_cut_short: bool,
    /// The field held the whole text before the page's own handlers ran for the last key.
    was_whole: bool,
    has_page_changed: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Pause {
    Timers,
    /// One Backspace has not emptied the field.
    Occupied,
}

fn strokes_of(text: &str) -> Vec<Stroke<'_>> {
    let pieces: Vec<&str> = text.graphemes(true).collect();
    match pieces[..] {
        [.., last] if pieces.len() > MOST_KEYS => {
            vec![Stroke::Text(&text[..text.len() - last.len()]), Stroke::Text(last)]
        }
        _ => pieces.into_iter().map(Stroke::Text).collect(),
    }
}

impl WebSession {
    /// Types the text. Gives what the field then holds, if that differs from the text.
    pub(crate) async fn type_into(&mut self, element: Ref, text: &str) -> Result<Option<Typed>> {
        let frame = self.arrived(self.frame_id()).await?;
        let field: Option<Field> = self.eval_settled("startTyping", (element, text, self.last_token)).await?;
        // A picker has been set, or there is nothing to clear.
        let Some(field) = field.filter(|field| !field.holds.is_empty() || !text.is_empty()) else {
            return Ok(None);
        };
        if field.is_editor {
            self.fill_editor(&frame, &field, text).await
        } else {
            self.fill_field(&frame, &field, text).await
        }
    }

    /// Sends the strokes at once, and asks how far they got. `is_last` ends the page's guard if they all did.
    async fn send_strokes(&mut self, frame: &Frame, strokes: &[Stroke<'_>], is_last: bool) -> Result<Progress> {
        let mut events = Vec::new();
        for stroke in strokes {
            events.extend(match stroke {
                Stroke::Keys(keys) => self.stroke_events(&combination(keys)?),
                Stroke::Text(text) => self.text_events(text),
            });
        }
        let error = self.protocol.send(&frame.channel, events).await.err();
        let mut progress = Progress::default();
        if error.is_none() {
            progress = self.ask_after_input(frame, "typingProgress", json!([is_last])).await.unwrap_or_default();
        }
        // A timer from before may have held back the very first key.
        if progress.verdict.is_some() || progress.pause.is_none() {
            self.conclude(progress.verdict, error).await?;
        }
        Ok(progress)
    }

    async fn fill_field(&mut self, frame: &Frame, field: &Field, text: &str) -> Result<Option<Typed>> {
        let mut strokes = strokes_of(text);
        if !field.holds.is_empty() {
            strokes.insert(0, Stroke::Keys("Backspace"));
        }
        let mut rest = &strokes[..];
        let mut progress = Progress::default();
        while !rest.is_empty() {
            let count = if progress.is_masked { 1 } else { rest.len() };
            progress = self.send_strokes(frame, &rest[..count], count == rest.len() && !text.is_empty()).await?;
            if progress.verdict.is_none() && progress.pause.is_none() {
                // The page has left, as one does that submits a complete code.
                return Ok(None);
            }
            rest = &rest[if progress.pause.is_some() { progress.taken.min(count) } else { count }..];
            if progress.pause == Some(Pause::Occupied) || (text.is_empty() && rest.is_empty()) {
                progress.holds = self.erase(frame, field).await?;
            }
        }
        let is_cut_short = is_cut_short(text, &field.holds, &progress);
        Ok(progress.holds.filter(|holds| holds != text).map(|holds| Typed { holds, is_cut_short }))
    }

    /// Empties a field that deletes only one character at a time. What cannot be deleted is left selected, to be typed
    /// over.
    async fn erase(&mut self, frame: &Frame, field: &Field) -> Result<Option<String>> {
        let mut before = field.holds.clone();
        for _ in 0..MOST_KEYS {
            let Ok(holds) = self.eval_now::<String>(frame, "selectContent", [field.field]).await else {
                return Ok(None);
            };
            if holds.is_empty() || holds == before {
                return Ok(Some(holds));
            }
            // A Backspace that was held back is no sign that the field keeps the rest.
            if self.send_strokes(frame, &[Stroke::Keys("Backspace")], false).await?.pause.is_none() {
                before = holds;
            }
        }
        Ok(Some(before))
    }

    async fn fill_editor(&mut self, frame: &Frame, editor: &Field, text: &str) -> Result<Option<Typed>> {
        self.send_strokes(frame, &[Stroke::Keys("ControlOrMeta+A")], false).await?;
        // An editor may tell its hidden field of the selection only when it next draws.
        let _ = self.eval_now::<()>(frame, "nextFrame", ()).await;
        let lost = |_| Fault::Failed(FailureClass::Unknown, "the editor went away halfway through".to_owned());
        self.send_strokes(frame, &[Stroke::Keys("Backspace")], text.is_empty()).await?;
        if !text.is_empty() && !self.eval_now::<bool>(frame, "paste", (editor.field, text)).await.map_err(lost)? {
            self.send_strokes(frame, &strokes_of(text), true).await?;
        }
        let deadline = Instant::now() + SLOWEST_EDITOR;
        loop {
            let Ok(holds) = self.eval_now::<String>(frame, "value", [editor.field]).await else { return Ok(None) };
            if editor_shows(&holds, text, &editor.holds) {
                return Ok(None);
            }
            if Instant::now() >= deadline {
                return Ok(Some(Typed { holds, is_cut_short: true }));
            }
            let _ = self.eval_now::<()>(frame, "nextFrame", ()).await;
        }
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether an editor that showed `before` now shows the text in its place. An empty one may show a placeholder.
fn editor_shows(shown: &str, text: &str, before: &str) -> bool {
    let [shown, text, before] = [shown, text, before].map(without_spaces);
    let end = &text[text.floor_char_boundary(text.len().saturating_sub(END_COMPARED))..];
    let keeps_old_text = !before.is_empty() && shown.contains(&before) && !text.contains(&before);
    shown.contains(end) && !keeps_old_text
}

/// Whether some of the text has been lost, or has changed places. A field that formats the text, turns its first
/// words into tags, or sends it and empties itself has lost nothing.
fn is_cut_short(text: &str, before: &str, progress: &Progress) -> bool {
    let Some(holds) = progress.holds.as_deref() else { return progress.was_cut_short };
    if progress.was_cut_short {
        return true;
    }
    if text.is_empty() {
        return holds == before && !letters(holds).trim_matches('0').is_empty();
    }
    if let (Ok(wanted), Ok(held)) = (text.trim().parse::<f64>(), holds.trim().parse::<f64>())
        && (wanted == held || letters(text) == letters(holds))
    {
        // `12.50` may become `12.5`, but not `1250`. Groups of thousands may be parted by points.
        return wanted != held && text.contains(['.', '-']);
    }
    let wanted = letters(text);
    let kept = letters(holds);
    if wanted == kept {
        return false;
    }
    if holds.is_empty() || holds == before {
        // A keypad or a scanner's box takes the keys for itself, and shows that elsewhere.
        let was_sent = progress.was_whole && holds.is_empty();
        return !progress.has_page_changed && !was_sent;
    }
    let is_covered = kept.is_empty() && holds.chars().count() >= wanted.chars().count();
    let made_tags = text.strip_suffix(holds).is_some_and(|start| start.ends_with([',', ';', ' ']));
    let is_only_part =
        kept.chars().take(MOST_KEYS).all(|letter| kept.matches(letter).count() <= wanted.matches(letter).count());
    is_only_part && !is_covered && !made_tags
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(holds: &str) -> Progress {
        Progress { holds: Some(holds.to_owned()), ..Progress::default() }
    }

    #[test]
    fn lost_and_swapped_keys_cut_a_text_short() {
        let cases = [("4242 1234", "4242 2341"), ("hello", "hlo"), ("hello", ""), ("12.50", "1250"), ("-5", "5")];
        for (text, holds) in cases {
            assert!(is_cut_short(text, "", &holding(holds)), "{text} {holds}");
        }
        assert!(is_cut_short("new", "old", &holding("old")) && is_cut_short("", "old", &holding("old")));
    }

    #[test]
    fn formatting_loses_nothing() {
        let cases = [
            ("2025550147", "(202) 555-0147"),
            ("red,blue", "blue"),
            ("5", "5.00"),
            ("1000", "1.000"),
            ("4711", "••••"),
        ];
        for (text, holds) in cases {
            assert!(!is_cut_short(text, "", &holding(holds)), "{text} {holds}");
        }
        assert!(!is_cut_short("4711", "", &Progress { was_whole: true, ..holding("") }));
    }

    #[test]
    fn an_editor_must_show_the_new_text_and_not_the_old() {
        assert!(editor_shows("select\n  2", "select 2", "select 1"));
        assert!(!editor_shows("select 1select 2", "select 2", "select 1") && !editor_shows("sel", "select 2", ""));
    }
}
