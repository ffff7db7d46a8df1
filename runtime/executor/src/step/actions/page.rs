//! Actions that name no element.

use serde_json::{Map, Value};
use yam_driver::{Act, Acted, Node, Quiet, State, Window};
use yam_formats::SortedMap;
use yam_formats::plan::step::{PageAction, Step, Target};
use yam_formats::plan::value::ValueRef;

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::failure_of;
use crate::attempt::quiet::Awaited;
use crate::step::incidents::error_page;
use crate::step::session::{LONGEST_WRITE, Session};
use crate::values::data_failure;
use crate::values::interpolate::absolute;

fn is_paste(keys: &str) -> bool {
    let keys = keys.to_lowercase().replace(' ', "");
    keys.ends_with("+v") || keys == "shift+insert"
}

impl Session {
    pub(super) async fn act_on_page(
        &mut self,
        step: &Step,
        action: &PageAction,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let act = match action {
            PageAction::Navigate(url) => Act::Navigate(self.permitted_address(url)?),
            PageAction::Back => Act::Back,
            PageAction::Forward => Act::Forward,
            PageAction::Refresh => Act::Refresh,
            PageAction::Press(keys) => Act::Press(None, self.keys_to_press(step, keys, memo).await?),
            PageAction::Type(text) => Act::TypeAtFocus(self.text_for_the_focus(step, text, memo).await?),
            PageAction::KeyDown(keys) => Act::KeyDown(self.values().text(keys)?),
            PageAction::KeyUp(keys) => Act::KeyUp(self.values().text(keys)?),
            PageAction::ScrollToTop => Act::ScrollToTop,
            PageAction::ScrollToBottom => Act::ScrollToBottom,
            PageAction::SwitchToNewTab => Act::SwitchWindow(Window::New),
            PageAction::SwitchToMainTab => Act::SwitchWindow(Window::Main),
            PageAction::SwitchToTab(place) => {
                let index = place.checked_sub(1).ok_or_else(|| data_failure("tabs are counted from 1"))?;
                Act::SwitchWindow(Window::Index(index as usize))
            }
            PageAction::Release => Act::Release(None),
            PageAction::CloseOtherTabs => Act::CloseOtherWindows,
            PageAction::CloseTab => Act::CloseWindow,
            PageAction::ClearCookies => Act::ClearCookies,
            PageAction::LeaveFrames => Act::LeaveFrames,
            PageAction::Resize { width, height } => Act::Resize(*width, *height),
            PageAction::Evaluate { script, .. } => Act::Evaluate(self.values().script(script)?, None),
            PageAction::AdvanceClock { amount, unit } => return self.advance_clock(step, amount, *unit, memo).await,
            PageAction::Quit => Act::Quit,
        };
        if act.loads_a_page() || matches!(act, Act::CloseOtherWindows | Act::CloseWindow | Act::ClearCookies) {
            // Leaving at once could cut off the request that the last click has just made.
            let limit = self.step_limit().min(LONGEST_WRITE);
            self.surface().map_err(failure_of)?.settle(Quiet::Writes, limit).await;
        }
        if matches!(act, Act::ClearCookies) {
            // Any answer that is on its way may set a cookie again.
            self.pause_for_quiet(Awaited::Answers, self.step_limit().min(LONGEST_WRITE), memo).await?;
        }
        let answer = self.deliver_to_page(step, memo, act.clone()).await?;
        match &act {
            Act::Navigate(url) => ensure_no_error_page(url, &answer, memo),
            Act::Refresh => ensure_no_error_page("the page", &answer, memo),
            Act::ScrollToTop | Act::ScrollToBottom => self.await_what_it_set_off(step, memo).await,
            _ => Ok(answer.into_value()),
        }
    }

    fn permitted_address(&self, written: &ValueRef) -> Result<String, Failed> {
        let address = absolute(&self.values().address(written)?, self.shared.project.config.app.base_url.as_deref())?;
        self.permit_address(written, &address)?;
        Ok(address)
    }

    /// The text that a step types at the focus. It waits first, since the last action may be about to move that.
    async fn text_for_the_focus(&mut self, step: &Step, text: &ValueRef, memo: &mut Memo) -> Result<String, Failed> {
        let text = self.values().text(text)?;
        self.await_what_it_set_off(step, memo).await?;
        let is_password = |node: &Node| node.is(State::Focused) && node.attr("type").eq_ignore_ascii_case("password");
        if self.screen().map_err(failure_of)?.tree(None).await.is_ok_and(|tree| tree.nodes.iter().any(is_password)) {
            self.shared.secrets.add(&text);
        }
        self.shared.secrets.note_typed(&text);
        Ok(text)
    }

    /// The keys that a step presses. Before a paste it waits, because the browser copies a moment after the page has
    /// asked it to.
    pub(super) async fn keys_to_press(
        &mut self,
        step: &Step,
        keys: &ValueRef,
        memo: &mut Memo,
    ) -> Result<String, Failed> {
        let keys = self.values().text(keys)?;
        if is_paste(&keys) {
            self.await_what_it_set_off(step, memo).await?;
        }
        Ok(keys)
    }

    pub(super) async fn use_site_tool(
        &mut self,
        step: &Step,
        name: &str,
        target: &Target,
        inputs: &SortedMap<ValueRef>,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let mut input = Map::new();
        for (key, value) in inputs.iter() {
            input.insert(key.to_owned(), self.values().value(value)?);
        }
        memo.element = Some(target.id.clone());
        self.finder().map_err(failure_of)?.declare_site_tool(name, target, memo);
        self.deliver_to_page(step, memo, Act::SiteTool(name.to_owned(), input)).await.map(Acted::into_value)
    }
}

fn ensure_no_error_page(url: &str, answer: &Acted, memo: &Memo) -> Result<Value, Failed> {
    match *answer {
        Acted::Loaded(status @ 400..) if !memo.upcoming.checks_status => Err(error_page(url, status)),
        _ => Ok(Value::Null),
    }
}
