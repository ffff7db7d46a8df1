//! How far the loop has got at which the innermost story stands.

use serde_json::Value;
use yam_formats::plan::step::{MOST_TURNS, Repetition};
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::run::checkpoint::Turns;

use super::session::Session;
use crate::Failed;
use crate::values::data_failure;

impl Session {
    pub(crate) fn turns(&self) -> Option<&Turns> {
        self.frames.last()?.turns.as_ref()
    }

    pub(crate) fn start_loop(&mut self, repetition: &Repetition) -> Result<(), Failed> {
        let (source, count, items) = match repetition {
            Repetition::Times(times) => (times, self.values().count(times)? as usize, Vec::new()),
            Repetition::ForEach { list, .. } => {
                let items = self.items_of(list)?;
                (list, items.len(), items)
            }
        };
        if count == 0 {
            return Err(data_failure(format!(
                "{source} gives the loop no turn, so it would pass without having looked"
            )));
        }
        if count > MOST_TURNS as usize {
            return Err(data_failure(format!("{source} gives the loop {count} turns, and it may have {MOST_TURNS}")));
        }
        if let Some(frame) = self.frames.last_mut() {
            frame.turns = Some(Turns { done: 0, count, items });
        }
        Ok(())
    }

    fn items_of(&self, list: &ValueRef) -> Result<Vec<Value>, Failed> {
        match self.values().value(list)? {
            Value::Array(items) => Ok(items),
            other => {
                Err(data_failure(format!("{list} is {}, which is not a list", self.values().quoted(&text_of(&other)))))
            }
        }
    }

    /// Gives the next turn its item under this name. Says which turn it is, from 1, if one is left.
    pub(crate) fn start_turn(&mut self, item_name: Option<&str>) -> Option<u32> {
        let turns = self.frames.last()?.turns.as_ref().filter(|turns| turns.done < turns.count)?;
        if let Some((name, item)) = item_name.zip(turns.items.get(turns.done)) {
            if self.shared.secret_use.is_secret(&self.scope.story, name) {
                self.shared.secrets.add_value(item);
            }
            self.scope.capture(name, item.clone());
        }
        Some(turns.done as u32 + 1)
    }

    pub(crate) fn end_turn(&mut self) {
        if let Some(turns) = self.frames.last_mut().and_then(|frame| frame.turns.as_mut()) {
            turns.done += 1;
        }
    }

    pub(crate) fn end_loop(&mut self, item_name: Option<&str>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.turns = None;
        }
        if let Some((captures, name)) = self.scope.captures.get_mut(&self.scope.story).zip(item_name) {
            captures.remove(name);
        }
    }
}
