//! Reads what a person types, with editing, history and completion. From a pipe it only reads lines.

use std::collections::VecDeque;
use std::io::{BufRead, IsTerminal};
use std::path::PathBuf;

use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use yam_formats::disk::{self, Keep};

use crate::render::{err, paint, plain};

const MOST_REMEMBERED: usize = 500;

pub(super) enum Heard {
    Line(String),
    /// Tab was pressed. The line is still being typed, and waits for the answer.
    Tab(Tab),
    Interrupt,
    /// Ctrl-D, the end of a pipe, or a request to stop.
    End,
}

pub(super) struct Tab {
    pub line: String,
    pub cursor: usize,
    /// Takes the place from which the line is replaced up to the cursor, and what could stand there.
    pub answer: oneshot::Sender<(usize, Vec<Pair>)>,
}

type LineEditor = Editor<Tabs, MemHistory>;
/// A line, with the editor that was lent for reading it.
type Read = (Option<LineEditor>, Result<String, ReadlineError>);

pub(super) struct Lines {
    /// `None` for a pipe, and while a line is being read.
    editor: Option<LineEditor>,
    reading: Option<JoinHandle<Read>>,
    tabs: mpsc::Receiver<Tab>,
    /// The further lines of a text that was pasted.
    pasted: VecDeque<String>,
    history_file: Option<PathBuf>,
    is_terminal: bool,
    stop: CancellationToken,
}

/// Hands each press of Tab to whoever is waiting for the line, since only they can ask the page.
struct Tabs(mpsc::Sender<Tab>);

impl Completer for Tabs {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (answer, answered) = oneshot::channel();
        let _ = self.0.blocking_send(Tab { line: line.to_owned(), cursor, answer });
        Ok(answered.blocking_recv().unwrap_or_default())
    }
}

impl Hinter for Tabs {
    type Hint = String;
}
impl Highlighter for Tabs {}
impl Validator for Tabs {}
impl Helper for Tabs {}

impl Lines {
    pub(super) fn new(history_file: Option<PathBuf>, stop: CancellationToken) -> Self {
        let (sender, tabs) = mpsc::channel(1);
        let mut editor = std::io::stdin().is_terminal().then(|| editor(Tabs(sender))).flatten();
        if let Some((editor, file)) = editor.as_mut().zip(history_file.as_ref()) {
            disk::read_text(file).unwrap_or_default().lines().for_each(|line| _ = editor.add_history_entry(line));
        }
        Self { is_terminal: editor.is_some(), editor, reading: None, tabs, pasted: VecDeque::new(), history_file, stop }
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub(super) async fn next(&mut self, prompt: &'static str) -> Heard {
        if self.stop.is_cancelled() {
            return Heard::End;
        }
        if let Some(line) = self.pasted.pop_front() {
            return Heard::Line(line);
        }
        let editor = self.editor.take();
        let reading = self.reading.get_or_insert_with(|| tokio::task::spawn_blocking(move || read(editor, prompt)));
        let read = tokio::select! {
            read = reading => read,
            Some(tab) = self.tabs.recv() => return Heard::Tab(tab),
            () = self.stop.cancelled() => return Heard::End,
        };
        self.reading = None;
        let Ok((editor, read)) = read else { return Heard::End };
        self.editor = editor;
        match read {
            Ok(text) => {
                self.pasted.extend(text.split(['\n', '\r']).map(|line| line.trim().to_owned()));
                self.remember();
                let line = self.pasted.pop_front().unwrap_or_default();
                if !self.is_terminal && !line.is_empty() {
                    err(paint::faint(format!("{prompt}{}", plain(&line))));
                }
                Heard::Line(line)
            }
            Err(ReadlineError::Interrupted) => Heard::Interrupt,
            Err(_) => Heard::End,
        }
    }

    /// Drops the rest of a pasted text, since it counted on a line that has failed.
    pub(super) fn drop_pasted(&mut self) -> usize {
        if self.is_terminal { self.pasted.drain(..).filter(|line| !line.is_empty()).count() } else { 0 }
    }

    /// The file is private, since a sentence may hold a password.
    fn remember(&mut self) {
        let Some(editor) = &mut self.editor else { return };
        self.pasted.iter().for_each(|line| _ = editor.add_history_entry(line));
        if let Some(file) = &self.history_file {
            let text: String = editor.history().into_iter().flat_map(|line| [line, "\n"]).collect();
            let _ = disk::replace(file, text, Keep::Private);
        }
    }
}

fn editor(tabs: Tabs) -> Option<LineEditor> {
    // Standard output is for answers, so the prompt goes to the terminal itself.
    let config = Config::builder().behavior(Behavior::PreferTerm).completion_type(CompletionType::List);
    let config = config.max_history_size(MOST_REMEMBERED).ok()?.build();
    let history = MemHistory::with_config(&config);
    let mut editor = Editor::with_history(config, history).ok()?;
    editor.set_helper(Some(tabs));
    Some(editor)
}

fn read(mut editor: Option<LineEditor>, prompt: &str) -> Read {
    let line = match &mut editor {
        Some(editor) => editor.readline(prompt),
        None => read_piped(),
    };
    (editor, line)
}

fn read_piped() -> Result<String, ReadlineError> {
    let mut bytes = Vec::new();
    match std::io::stdin().lock().read_until(b'\n', &mut bytes)? {
        0 => Err(ReadlineError::Eof),
        _ => Ok(disk::decode(&bytes)),
    }
}
