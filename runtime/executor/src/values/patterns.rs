//! Regular expressions, with JavaScript's meaning. One can backtrack for longer than anyone would wait, and a thread
//! cannot be stopped. So all but the plainly cheap matches run in a process of their own, which can.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{collapsed, shortened};

use crate::Failed;

const LONGEST_MATCH: Duration = Duration::from_secs(3);
/// The most steps of matching that are done in this process: about a tenth of a second's work.
const MOST_CHEAP_STEPS: f64 = 2e7;

pub(crate) struct Pattern {
    source: String,
    regex: regress::Regex,
}

impl Pattern {
    pub(crate) fn new(source: String) -> Result<Self, regress::Error> {
        Ok(Self { regex: regress::Regex::new(&source)?, source })
    }

    /// Whether the pattern is empty, as that of `should start with ""` is.
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.source.as_str(), "" | "^" | "$")
    }

    /// Whether matching a text of this length is sure to be cheap. It assumes that each repetition is tried at each
    /// length from each start, and each choice both ways.
    fn is_cheap_on(&self, length: usize) -> bool {
        let count = |signs: &str| self.source.chars().filter(|sign| signs.contains(*sign)).count() as i32;
        let repeats_a_group = [")*", ")+", "){"].iter().any(|sign| self.source.contains(sign));
        let steps = (length as f64 + 1.0).powi(count("*+{") + 1) * 2f64.powi(count("?|")) * self.source.len() as f64;
        !repeats_a_group && steps <= MOST_CHEAP_STEPS
    }

    /// Whether the pattern matches any of the texts, once their white space is collapsed.
    pub(crate) async fn matches_any(&self, texts: &[String]) -> Result<bool, Failed> {
        for text in texts {
            if self.matches(&collapsed(text)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) async fn matches(&self, text: &str) -> Result<bool, Failed> {
        if self.is_cheap_on(text.len()) {
            return Ok(self.regex.find(text).is_some());
        }
        let shown = shortened(&self.source, 100);
        match tokio::time::timeout(LONGEST_MATCH, self.match_in_a_child(text)).await {
            Ok(Ok(has_matched)) => Ok(has_matched),
            Ok(Err(error)) => Err(Failure::new(FailureClass::Infrastructure, format!("cannot match {shown}: {error}"))),
            Err(_) => {
                let message = format!("matching {shown} was stopped after {LONGEST_MATCH:?}");
                let next = "rewrite it so that no repetition, such as `+` or `*`, stands inside another";
                Err(Failure::new(FailureClass::Data, message).next(next))
            }
        }
    }

    async fn match_in_a_child(&self, text: &str) -> std::io::Result<bool> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("match-pattern").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.kill_on_drop(true).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            input.write_all(&serde_json::to_vec(&(&self.source, text))?).await?;
        }
        Ok(serde_json::from_slice(&child.wait_with_output().await?.stdout)?)
    }
}

/// Does one match in the child process. It reads the pattern and the text as JSON, and gives up by itself if its parent
/// has been killed.
pub fn match_for_parent(input: impl std::io::Read) -> Option<bool> {
    let (source, text): (String, String) = serde_json::from_reader(std::io::BufReader::new(input)).ok()?;
    let pattern = Pattern::new(source).ok()?;
    let (sender, answer) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pattern.regex.find(&text).is_some()));
    answer.recv_timeout(LONGEST_MATCH * 2).ok()
}
