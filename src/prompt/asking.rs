//! A recording in a terminal: where a phrase is refused, the person says which element is meant.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use rustyline::completion::Pair;
use tokio_util::sync::CancellationToken;
use yam_formats::plan::Story;
use yam_operations::{AfterPause, Debugger, Guided, LiveFlow, Paused, Refused, Setback, page};

use super::lines::{Heard, Lines};
use super::{complain, show_obstacle};
use crate::render::{err, paint, plain};

pub(crate) struct AskingAboutRefusals {
    pub picker: Arc<Guided>,
    flow: Mutex<LiveFlow>,
    lines: tokio::sync::Mutex<Lines>,
    is_browser_visible: bool,
    stop: CancellationToken,
}

#[async_trait]
impl Debugger for AskingAboutRefusals {
    fn stops_at(&self, _: &Story, _: usize) -> bool {
        false
    }

    async fn pause(&self, paused: &mut dyn Paused, setback: Option<Setback>) -> AfterPause {
        let after = self.ask_until_bound(paused, setback).await;
        self.picker.forget();
        self.flow.lock().take_all_back();
        after
    }
}

impl AskingAboutRefusals {
    pub(crate) fn new(flow: LiveFlow, is_browser_visible: bool, stop: CancellationToken) -> Self {
        let lines = Lines::new(None, stop.clone()).into();
        Self { picker: Arc::default(), flow: Mutex::new(flow), lines, is_browser_visible, stop }
    }

    async fn ask_until_bound(&self, paused: &mut dyn Paused, mut setback: Option<Setback>) -> AfterPause {
        while let Some(Setback { result, is_partly_done }) = setback {
            let refused = result.element.as_ref().and_then(|id| self.picker.refusal_of(id));
            // Any other failure is not about a phrase, and a step that has acted must not be tried again.
            let (Some(refused), Some(failure), false) = (refused, &result.failure, is_partly_done) else {
                return AfterPause::GiveUp;
            };
            let place = paint::faint(format!("{}:{}", plain(&result.file), result.line));
            err(format!("  {} {}  {place}", paint::wary("?"), plain(&result.text)));
            err(format!("    {}", plain(&failure.message)));
            self.offer(&refused);
            if let Some(after) = self.take_answer(paused, refused).await {
                return after;
            }
            setback = paused.perform_next(self.picker.clone()).await.err().map(|setback| *setback);
        }
        match self.flow.lock().save() {
            Ok(saved) => saved
                .flows
                .iter()
                .for_each(|file| err(format!("    {}", paint::faint(format!("reworded in {}", plain(file)))))),
            Err(problem) => complain(&problem.message),
        }
        AfterPause::GoOn
    }

    fn offer(&self, refused: &Refused) {
        for ((_, phrase), number) in refused.candidates.iter().zip(1..) {
            err(format!("      {}  {}", paint::command(number), plain(phrase)));
        }
        let number = if refused.candidates.is_empty() { "" } else { "a number, " };
        let point = if self.is_browser_visible { "p to point in the browser, " } else { "" };
        err(paint::faint(format!("    Type {number}another phrase, {point}s to skip the step, or q to stop.")));
    }

    /// Gives nothing if the step is to be tried again.
    async fn take_answer(&self, paused: &mut dyn Paused, refused: Refused) -> Option<AfterPause> {
        let mut lines = self.lines.lock().await;
        loop {
            let answer = match lines.next("    which element? ").await {
                Heard::Line(line) => line,
                Heard::Tab(tab) => {
                    let typed = tab.line[..tab.cursor].to_lowercase();
                    let phrases = page::phrases(paused).await.into_iter().map(|phrase| plain(&phrase));
                    let fitting = phrases.filter(|phrase| phrase.to_lowercase().starts_with(&typed));
                    let pair = |phrase: String| Pair { display: phrase.clone(), replacement: phrase };
                    let _ = tab.answer.send((0, fitting.map(pair).collect()));
                    continue;
                }
                Heard::Interrupt | Heard::End => "q".to_owned(),
            };
            let element = match answer.to_lowercase().as_str() {
                "" => continue,
                "q" => {
                    self.stop.cancel();
                    return Some(AfterPause::GiveUp);
                }
                "s" => return Some(AfterPause::GoOn),
                "p" if !self.is_browser_visible => Err("the browser is not on show; record with --headed".to_owned()),
                "p" => {
                    let pointed = self.stop.run_until_cancelled(page::pointed_at(paused, &refused.prompt)).await;
                    pointed.unwrap_or(Ok(None)).and_then(|element| element.ok_or("nothing was pointed at".to_owned()))
                }
                typed if let Ok(number) = typed.parse::<usize>() => {
                    let chosen = number.checked_sub(1).and_then(|place| refused.candidates.get(place));
                    chosen.map(|(element, _)| *element).ok_or(format!("there is no candidate {number}"))
                }
                _ if self.reword(paused, &refused, &answer) => return None,
                _ => continue,
            };
            match element {
                Ok(element) => {
                    self.picker.choose(refused, element);
                    return None;
                }
                Err(why) => complain(&why),
            }
        }
    }

    fn reword(&self, paused: &mut dyn Paused, refused: &Refused, phrase: &str) -> bool {
        let mut flow = self.flow.lock();
        let Err(obstacle) = flow.reword(paused, &refused.target.phrase, phrase) else { return true };
        show_obstacle(&flow, &obstacle);
        flow.take_back();
        false
    }
}
