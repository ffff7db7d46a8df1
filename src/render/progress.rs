//! Steps as they end. One flow at a time has the screen, and the others' lines wait their turn.

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::{Mutex, MutexGuard};
use yam_formats::bindings::recording::Outcome;
use yam_formats::run::{Status, StepResult};
use yam_operations::Event;

use super::{err, paint, plain};

/// Quicker steps are not worth a number.
const NOTABLE_MS: u64 = 100;

pub(crate) struct Progress(Mutex<Screen>);

#[derive(Default)]
struct Screen {
    /// Drawn only on a terminal.
    bar: Option<ProgressBar>,
    /// A prompt may take the terminal's last line, so no bar is drawn there.
    has_prompts: bool,
    /// The first is the one being shown.
    flows: Vec<FlowLines>,
    /// What the step in flight was bound to.
    bound: Vec<String>,
}

#[derive(Default)]
struct FlowLines {
    name: String,
    /// The story, and row, of the last line.
    heading: String,
    waiting: Vec<String>,
    has_ended: bool,
}

impl Progress {
    pub(crate) fn new(has_prompts: bool) -> Self {
        Self(Mutex::new(Screen { has_prompts, ..Screen::default() }))
    }

    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.0.lock()
    }

    pub(crate) fn show(&self, event: &Event) {
        let mut screen = self.screen();
        match event {
            Event::Started { steps, .. } => {
                let style = ProgressStyle::with_template("{bar:24.cyan/dim} {pos}/{len} {wide_msg:.dim}")
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                let bar = if screen.has_prompts { ProgressBar::hidden() } else { ProgressBar::new(*steps as u64) };
                screen.bar = Some(bar.with_style(style.progress_chars("━╸─")));
            }
            Event::StepStarted(_, step) => {
                // At a prompt, a step that fails never ends.
                screen.bound.clear();
                if let Some(bar) = &screen.bar {
                    bar.set_message(plain(&step.text));
                }
            }
            Event::Bound(_, decision) => screen.bound.push(match (decision.outcome, &decision.why) {
                (Outcome::NeverSeen, _) => format!("{} not seen", decision.phrase),
                (_, why) => {
                    let size = decision.size.map(|[width, height]| format!(", {width}×{height}"));
                    let reason = decision.inferred_from.as_ref().map(|reason| format!(", inferred from {reason}"));
                    format!(
                        "bound to {}{}{}",
                        why.as_ref().unwrap_or(&decision.phrase),
                        size.unwrap_or_default(),
                        reason.unwrap_or_default()
                    )
                }
            }),
            Event::Kept(_) => {}
            Event::StepEnded(result) => screen.step_ended(result),
            Event::FlowEnded(name, _) => screen.flow(name).has_ended = true,
        }
        screen.flush();
    }

    pub(crate) fn has_started(&self) -> bool {
        self.screen().bar.is_some()
    }

    pub(crate) fn say(&self, line: &str) {
        self.screen().print(&paint::wary(line));
    }

    pub(crate) fn finish(&self) {
        let mut screen = self.screen();
        screen.flows.iter_mut().for_each(|flow| flow.has_ended = true);
        screen.flush();
        if let Some(bar) = screen.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Screen {
    fn flow(&mut self, name: &str) -> &mut FlowLines {
        let index = self.flows.iter().position(|flow| flow.name == name && !flow.has_ended).unwrap_or_else(|| {
            self.flows.push(FlowLines { name: name.to_owned(), ..FlowLines::default() });
            self.flows.len() - 1
        });
        &mut self.flows[index]
    }

    fn step_ended(&mut self, result: &StepResult) {
        if let Some(bar) = &self.bar {
            bar.inc(1);
            bar.set_length(bar.position().max(bar.length().unwrap_or_default()));
        }
        let mut asides = std::mem::take(&mut self.bound);
        asides.extend((result.duration_ms >= NOTABLE_MS).then(|| yam_formats::duration(result.duration_ms)));
        let flow = self.flow(&result.flow);
        let story = result.within.as_ref().unwrap_or(&result.story);
        let heading = result.row.as_ref().map_or_else(|| story.clone(), |row| format!("{story} [{row}]"));
        let heading = if result.retry > 0 { format!("{heading} (retry {})", result.retry) } else { heading };
        if heading != flow.heading {
            // A flow's name has its file and its profile.
            let place = if result.within.is_some() || result.profile.is_some() { &result.flow } else { &result.file };
            flow.waiting.push(format!("{}  {}", paint::strong(plain(&heading)), paint::faint(plain(place))));
            flow.heading = heading;
        }
        let text = plain(&yam_formats::shortened(&result.title(), 200));
        let text = if result.status == Status::Skipped { paint::faint(text) } else { text };
        let aside =
            if asides.is_empty() { String::new() } else { format!("  {}", paint::faint(plain(&asides.join(", ")))) };
        let inner = result.within.as_ref().map(|_| paint::faint(format!("{} › ", plain(&result.story))));
        flow.waiting.push(format!("  {} {}{text}{aside}", paint::mark(result.status), inner.unwrap_or_default()));
        flow.waiting.extend(result.notes.iter().map(|note| format!("    {} {}", paint::wary("note:"), plain(note))));
    }

    fn flush(&mut self) {
        while let Some(first) = self.flows.first_mut() {
            let lines = std::mem::take(&mut first.waiting);
            let has_ended = first.has_ended;
            if !lines.is_empty() {
                self.print(&lines.join("\n"));
            }
            if !has_ended {
                break;
            }
            self.flows.remove(0);
        }
    }

    fn print(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| err(text)),
            None => err(text),
        }
    }
}
