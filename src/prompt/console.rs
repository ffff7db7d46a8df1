//! The prompt of `yam repl` and `yam run --debug`: sentences are performed, and commands start with a dot.

use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use rustyline::completion::Pair;
use tokio_util::sync::CancellationToken;
use yam_formats::plan::Story;
use yam_formats::{Problem, counted, near};
use yam_operations::page::{self, Meaning};
use yam_operations::{AfterPause, Debugger, LiveFlow, Local, Paused, Saved, Setback};
use yam_sessions::PageOutline;

use super::lines::{Heard, Lines, Tab};
use super::{complain, show_obstacle};
use crate::render::{self, err, out, paint, plain};

const HISTORY_FILE: &str = ".yam/history";

const COMMANDS: [(&str, &str); 8] = [
    (".find", "Say which element a phrase means, as in `.find the Save button`"),
    (".snapshot", "Show what is on the page"),
    (".url", "Show the page's address"),
    (".flow", "Show the flow, with the sentences that have passed here"),
    (".undo", "Take the last sentence out of the flow; the page stays as it is"),
    (".save", "Write the flow and its bindings"),
    (".exit", "End; so does Ctrl-D"),
    (".help", "Show this list"),
];
const DEBUG_COMMANDS: [(&str, &str); 3] = [
    (".retry", "Perform the line that the flow stands at, as the file now has it"),
    (".step", "Go on to the next line, and stop there"),
    (".continue", "Go on to the next failure or breakpoint"),
];

#[derive(Clone)]
pub(crate) struct Breakpoint {
    pub file: String,
    pub line: u32,
}

impl FromStr for Breakpoint {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let read = written.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        read.map(|(file, line)| Self { file: file.to_owned(), line }).ok_or("write it as FILE:LINE")
    }
}

pub(crate) enum Purpose {
    /// The story of this name is being written.
    Write(String),
    Debug(Vec<Breakpoint>),
}

pub(crate) struct Console {
    purpose: Purpose,
    pub flow: Mutex<LiveFlow>,
    lines: tokio::sync::Mutex<Lines>,
    stop: CancellationToken,
    is_stepping: AtomicBool,
    /// A line that came from a pipe has failed, where nobody may have seen it.
    has_piped_failure: AtomicBool,
}

#[async_trait]
impl Debugger for Console {
    fn stops_at(&self, story: &Story, index: usize) -> bool {
        match (&self.purpose, story.steps.get(index)) {
            (Purpose::Write(name), step) => story.name == *name && step.is_none(),
            (Purpose::Debug(breakpoints), Some(step)) => {
                let is_here = |point: &Breakpoint| point.file == story.file && point.line == step.line;
                self.is_stepping.load(Ordering::Relaxed) || breakpoints.iter().any(is_here)
            }
            (Purpose::Debug(_), None) => false,
        }
    }

    async fn pause(&self, paused: &mut dyn Paused, setback: Option<Setback>) -> AfterPause {
        match (&self.purpose, &setback) {
            // The story that was to come first has failed.
            (Purpose::Write(_), Some(_)) => return AfterPause::GiveUp,
            (_, Some(_)) if paused.is_lost() => return AfterPause::GiveUp,
            (Purpose::Write(_), None) => {}
            (Purpose::Debug(_), _) => {
                setback.iter().for_each(show_setback);
                show_place(paused, setback.is_some());
            }
        }
        self.converse(paused, &mut *self.lines.lock().await).await
    }
}

impl Console {
    pub(crate) fn new(purpose: Purpose, flow: LiveFlow, stop: CancellationToken) -> Self {
        let lines = Lines::new(Some(flow.workspace().root().join(HISTORY_FILE)), stop.clone());
        Self {
            purpose,
            flow: Mutex::new(flow),
            lines: lines.into(),
            stop,
            is_stepping: AtomicBool::new(false),
            has_piped_failure: AtomicBool::new(false),
        }
    }

    pub(crate) fn has_piped_failure(&self) -> bool {
        self.has_piped_failure.load(Ordering::Relaxed)
    }

    fn is_debugging(&self) -> bool {
        matches!(self.purpose, Purpose::Debug(_))
    }

    fn commands(&self) -> Vec<(&'static str, &'static str)> {
        let own = if self.is_debugging() { &DEBUG_COMMANDS[..] } else { &[] };
        [own, &COMMANDS].concat()
    }

    async fn converse(&self, paused: &mut dyn Paused, lines: &mut Lines) -> AfterPause {
        let mut was_interrupted = false;
        while !paused.is_lost() {
            let line = match lines.next(if self.is_debugging() { "debug> " } else { "yam> " }).await {
                Heard::Line(line) => line,
                Heard::Tab(tab) => {
                    self.complete(paused, tab).await;
                    continue;
                }
                Heard::Interrupt if !std::mem::replace(&mut was_interrupted, true) => {
                    err("To end, press Ctrl-C again or type .exit");
                    continue;
                }
                Heard::Interrupt | Heard::End => return self.leave(),
            };
            was_interrupted = false;
            let has_worked = match line.as_str() {
                ".exit" => return self.leave(),
                ".step" | ".continue" if self.is_debugging() => {
                    self.is_stepping.store(line == ".step", Ordering::Relaxed);
                    if !self.reload(paused) {
                        err("  The run goes on with the flow as it was.");
                    }
                    return AfterPause::GoOn;
                }
                ".retry" if self.is_debugging() => self.retry(paused).await,
                _ if line.is_empty() || line.starts_with('#') || line.starts_with("//") => true,
                _ if line.starts_with('.') => self.obey(paused, &line).await.map_err(|why| complain(&why)).is_ok(),
                sentence => self.perform(paused, sentence).await,
            };
            if !has_worked {
                self.has_piped_failure.fetch_or(!lines.is_terminal(), Ordering::Relaxed);
                match lines.drop_pasted() {
                    0 => {}
                    dropped => err(format!("  Left out {} of what was pasted.", counted(dropped, "further line"))),
                }
            }
        }
        complain("the browser has gone, so nothing more can be done");
        self.leave()
    }

    /// A new story ends as any other does, with its clean-ups. A run that is being debugged stops.
    fn leave(&self) -> AfterPause {
        if self.is_debugging() {
            self.stop.cancel();
            return AfterPause::GiveUp;
        }
        AfterPause::GoOn
    }

    fn reload(&self, paused: &mut dyn Paused) -> bool {
        let mut flow = self.flow.lock();
        flow.reload(paused).map_err(|obstacle| show_obstacle(&flow, &obstacle)).is_ok()
    }

    async fn perform(&self, paused: &mut dyn Paused, sentence: &str) -> bool {
        let index = paused.index();
        let added = self.flow.lock().add_line(paused, sentence);
        match added {
            Ok(story) => paused.perform_new(story, Some(Arc::new(Local))).await.unwrap_or_else(|it| show_setback(&it)),
            Err(obstacle) => show_obstacle(&self.flow.lock(), &obstacle),
        }
        let has_passed = paused.index() > index;
        let mut flow = self.flow.lock();
        flow.note_entries(paused);
        if !has_passed {
            flow.take_back();
        }
        has_passed
    }

    async fn retry(&self, paused: &mut dyn Paused) -> bool {
        if !self.reload(paused) {
            return false;
        }
        let outcome = paused.perform_next(Arc::new(Local)).await;
        self.flow.lock().note_entries(paused);
        outcome.iter().for_each(|()| show_place(paused, false));
        outcome.map_err(|setback| show_setback(&setback)).is_ok()
    }

    async fn obey(&self, paused: &mut dyn Paused, line: &str) -> Result<(), String> {
        let show = |text: &str| text.lines().for_each(|line| out(plain(line)));
        match line.split_once(' ').map_or((line, ""), |(command, rest)| (command, rest.trim())) {
            (".help", _) => {
                err("Type a sentence to perform it. One that passes joins the flow. Tab completes.");
                self.commands().iter().for_each(|(name, does)| err(format!("  {name:10} {does}")));
            }
            (".url", _) => show(&page::address(paused).await?),
            (".snapshot", _) => {
                show(&PageOutline::new(page::tree(paused).await?, paused.secrets().clone()).text_without_refs());
            }
            (".find", "") => return Err("say what to find, as in `.find the Save button`".to_owned()),
            (".find", phrase) => show_meaning(page::find(paused, phrase).await?),
            (".flow", _) => show(self.flow.lock().text(&paused.story().file)),
            (".undo", _) => {
                let sentence =
                    self.flow.lock().undo(paused).ok_or("the last line is not one that is yet to be saved")?;
                err(format!("  Took out `{}`. What it did to the application stays.", plain(&sentence)));
            }
            (".save", _) => self.save().map(drop).map_err(|problem| problem.message)?,
            (other, _) => {
                let known = self.commands().into_iter().map(|(name, _)| name);
                let hint = near::hint(other, known, "the commands are").unwrap_or_default();
                return Err(format!("there is no command {other}; {hint}"));
            }
        }
        Ok(())
    }

    /// Sentences that cannot be saved are printed, so that they are not lost.
    pub(crate) fn save(&self) -> Result<Saved, Problem> {
        let mut flow = self.flow.lock();
        let saved = flow.save().inspect_err(|_| flow.unsaved().iter().for_each(|sentence| out(plain(sentence))))?;
        if !saved.flows.is_empty() {
            let bindings = counted(saved.bindings, "binding");
            err(format!("{}  {}, and {bindings}", paint::good("Saved"), plain(&saved.flows.join(", "))));
        }
        Ok(saved)
    }

    async fn complete(&self, paused: &mut dyn Paused, Tab { line, cursor, answer }: Tab) {
        let pair = |display: &str, text: &str| Pair { display: plain(display), replacement: plain(text) };
        if line.starts_with('.') {
            let fitting = self.commands().into_iter().filter(|(name, _)| name.starts_with(&line[..cursor]));
            return drop(answer.send((0, fitting.map(|(name, _)| pair(name, name)).collect())));
        }
        let phrases = page::phrases(paused).await;
        let place = (paused.story().name.as_str(), paused.index());
        let all = self.flow.lock().completions(place, &line, cursor, &|| phrases.clone());
        // Each may replace another part of the line, and the editor takes one part for all.
        let start = all.iter().map(|it| it.span.range().start).min().unwrap_or(cursor).min(cursor);
        let kept = |upto: usize| line.get(start..upto).unwrap_or_default();
        let pairs = all.iter().map(|it| pair(&it.label, &format!("{}{}", kept(it.span.range().start), it.text)));
        let _ = answer.send((start, pairs.collect()));
    }
}

fn show_setback(setback: &Setback) {
    render::setback(&setback.result);
    if setback.is_partly_done {
        err(format!("  {} some of it has been done, and trying it again would repeat that", paint::wary("note:")));
    }
}

fn show_place(paused: &dyn Paused, has_failed: bool) {
    let story = paused.story();
    let Some(step) = story.steps.get(paused.index()) else {
        return err(format!("{} at the end of \"{}\"; .continue goes on", paint::wary("Paused"), plain(&story.name)));
    };
    err(format!("{} at {}:{}  {}", paint::wary("Paused"), plain(&story.file), step.line, plain(&step.text)));
    if has_failed {
        err(paint::faint("Try sentences here, or edit the line and type .retry. Type .help for more."));
    }
}

fn show_meaning(meaning: Meaning) {
    let (verdict, others) = match meaning {
        Meaning::One(element) => (format!("It means {element}."), Vec::new()),
        Meaning::Several(all) => ("It fits several elements:".to_owned(), all),
        Meaning::Nothing(closest) if closest.is_empty() => ("It fits nothing.".to_owned(), closest),
        Meaning::Nothing(closest) => ("It fits nothing. The closest are:".to_owned(), closest),
    };
    out(plain(&verdict));
    others.iter().for_each(|other| out(format!("  {}", plain(other))));
}
