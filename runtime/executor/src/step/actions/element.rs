//! Actions on an element.

use std::path::PathBuf;

use serde_json::Value;
use yam_driver::{Act, Acted, Button, Choice, Click, Offset, Ref};
use yam_formats::plan::step::{ElementAction, Point, Step, Target, TextRange};
use yam_formats::plan::value::{self, ValueRef};
use yam_formats::{letters, shortened};

use crate::Failed;
use crate::attempt::Memo;
use crate::step::session::Session;
use crate::values::data_failure;

fn offset_of(point: &Point) -> Offset {
    point.each_ref().map(|number| number.as_f64().unwrap_or_default())
}

impl Session {
    pub(super) async fn act_on_element(
        &mut self,
        step: &Step,
        target: &Target,
        action: &ElementAction,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        match action {
            ElementAction::Click | ElementAction::Tap if memo.upcoming.checks_download => {
                self.download(step, target, memo).await
            }
            ElementAction::Tap if self.seat.settings.emulation.has_touch() => {
                self.point(step, memo, target, Act::Tap).await
            }
            ElementAction::Click | ElementAction::Tap => self.point(step, memo, target, Act::click).await,
            ElementAction::ClickWith { keys, at } => {
                let keys = keys.as_ref().map(|keys| self.values().text(keys)).transpose()?;
                let at = at.as_ref().map(offset_of);
                self.point(step, memo, target, |it| Act::Click(Click { keys: keys.clone(), at, ..Click::on(it) })).await
            }
            ElementAction::DoubleClick(at) => {
                let at = at.as_ref().map(offset_of);
                self.point(step, memo, target, |it| Act::Click(Click { count: 2, at, ..Click::on(it) })).await
            }
            ElementAction::RightClick(at) => {
                let at = at.as_ref().map(offset_of);
                self.point(step, memo, target, |it| Act::Click(Click { button: Button::Right, at, ..Click::on(it) }))
                    .await
            }
            ElementAction::Hover(at) => {
                self.point(step, memo, target, |it| Act::Hover(it, at.as_ref().map(offset_of))).await
            }
            ElementAction::DragAlong(path) => {
                self.point(step, memo, target, |it| Act::DragAlong(it, path.iter().map(offset_of).collect())).await
            }
            ElementAction::HoverAndClick => {
                self.point(step, memo, target, |it| Act::Hover(it, None)).await?;
                self.point(step, memo, target, Act::click).await
            }
            ElementAction::PressAndHold => self.point(step, memo, target, Act::Hold).await,
            ElementAction::Release => self.point(step, memo, target, |over| Act::Release(Some(over))).await,
            ElementAction::Submit => self.point(step, memo, target, Act::Submit).await,
            ElementAction::DragTo(destination) => self
                .deliver(step, memo, [target, destination], |[from, to]| Act::Drag(from, to))
                .await
                .map(Acted::into_value),
            ElementAction::Download { .. } => self.download(step, target, memo).await,
            ElementAction::Type(text) => self.type_text(step, target, self.values().text(text)?, memo).await,
            ElementAction::TypeAndPress { text, keys } => {
                let keys = self.values().text(keys)?;
                self.type_text(step, target, self.values().text(text)?, memo).await?;
                self.deliver(step, memo, [target], |[field]| Act::Press(Some(field), keys.clone()))
                    .await
                    .map(Acted::into_value)
            }
            ElementAction::Evaluate { script, .. } => {
                let script = self.values().script(script)?;
                self.deliver(step, memo, [target], |[it]| Act::Evaluate(script.clone(), Some(it)))
                    .await
                    .map(Acted::into_value)
            }
            ElementAction::SelectText(range) => {
                let ends = match range {
                    TextRange::All => Vec::new(),
                    TextRange::Exactly(text) => vec![self.values().text(text)?],
                    TextRange::Between(first, last) => vec![self.values().text(first)?, self.values().text(last)?],
                };
                self.deliver(step, memo, [target], |[holder]| Act::SelectText(holder, ends.clone()))
                    .await
                    .map(Acted::into_value)
            }
            ElementAction::Drop(paths) => {
                let files = self.files_to_upload(paths)?;
                self.point(step, memo, target, |zone| Act::Drop(zone, files.clone())).await
            }
            ElementAction::SetExpanded(wanted) => self.set_expanded(step, target, *wanted, memo).await,
            ElementAction::ScrollToTop | ElementAction::ScrollToBottom => {
                let to_bottom = *action == ElementAction::ScrollToBottom;
                self.deliver(step, memo, [target], |[target]| Act::ScrollInside { target, to_bottom }).await?;
                self.await_what_it_set_off(step, memo).await
            }
            ElementAction::Clear => self.type_text(step, target, String::new(), memo).await,
            ElementAction::Press(keys) => {
                let keys = self.keys_to_press(step, keys, memo).await?;
                self.deliver(step, memo, [target], |[field]| Act::Press(Some(field), keys.clone()))
                    .await
                    .map(Acted::into_value)
            }
            ElementAction::Upload(paths) => {
                let files = self.files_to_upload(paths)?;
                self.deliver(step, memo, [target], |[field]| Act::Upload(field, files.clone()))
                    .await
                    .map(Acted::into_value)
            }
            ElementAction::Select(option) => self.select(step, target, self.choice(option)?, true, memo).await,
            ElementAction::Deselect(option) => self.select(step, target, self.choice(option)?, false, memo).await,
            ElementAction::DeselectAll => self.select(step, target, Choice::All, false, memo).await,
            ElementAction::SetChecked(wanted) => self.set_checked(step, target, *wanted, memo).await,
            ElementAction::ScrollIntoView => {
                self.scroll_to(step, target, memo).await?;
                self.await_what_it_set_off(step, memo).await
            }
            ElementAction::EnterFrame => {
                self.deliver(step, memo, [target], |[frame]| Act::EnterFrame(frame)).await.map(Acted::into_value)
            }
        }
    }

    async fn point(
        &mut self,
        step: &Step,
        memo: &mut Memo,
        target: &Target,
        act: impl Fn(Ref) -> Act + Send + Sync,
    ) -> Result<Value, Failed> {
        self.deliver(step, memo, [target], |[element]| act(element)).await.map(Acted::into_value)
    }

    async fn download(&mut self, step: &Step, target: &Target, memo: &mut Memo) -> Result<Value, Failed> {
        let folder = self.shared.journal.directory.join("downloads");
        let saved = self.deliver(step, memo, [target], |[link]| Act::Download(link, folder.clone())).await?;
        let Acted::Downloaded(path) = saved else { return Ok(Value::Null) };
        self.last_download = Some(self.shared.shown_path(&path));
        Ok(self.last_download.clone().into())
    }

    async fn type_text(
        &mut self,
        step: &Step,
        target: &Target,
        text: String,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let held = self.deliver(step, memo, [target], |[field]| Act::Type(field, text.clone())).await?;
        let Acted::Typed(typed) = held else { return Ok(Value::Null) };
        let is_secret = self.shared.secrets.text(&text) != text;
        let holds =
            if is_secret { "something else".to_owned() } else { self.values().quoted(&shortened(&typed.holds, 100)) };
        if typed.is_cut_short && !memo.upcoming.checks_value {
            let phrase = &target.phrase;
            let failure = data_failure(format!("{phrase} did not take all that was typed; it holds {holds}"));
            return Err(failure.next("if that is meant, check the field's value in the next step"));
        }
        // A field that only formats what it is given is not worth a note.
        if letters(&typed.holds) != letters(&text) {
            memo.note(format!("the field now holds {holds}"));
        }
        Ok(Value::Null)
    }

    /// The files that an upload names. A missing one is refused here, because the browser would take it for an empty
    /// one.
    fn files_to_upload(&self, paths: &ValueRef) -> Result<Vec<PathBuf>, Failed> {
        let given = self.values().value(paths)?;
        let file = |path: &Value| {
            let written = value::text_of(path);
            self.permit_upload(paths, &written)?;
            let paths = [written.clone(), written.replace('\\', "/")].map(|path| self.shared.project.root.join(path));
            paths.into_iter().find(|path| path.is_file()).ok_or_else(|| {
                data_failure(format!("there is no file {written} to upload; paths are relative to the project"))
            })
        };
        value::items_of(&given).iter().map(file).collect()
    }
}
