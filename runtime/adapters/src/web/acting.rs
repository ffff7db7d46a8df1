//! Tries one action, and keeps track of what it may have set off.

use tokio::time::Instant;
use yam_driver::{Act, Acted, Fault, Quiet, Result};

use super::session::{LastAction, WebSession};

impl WebSession {
    pub(super) async fn try_once(&mut self, act: &Act) -> Result<Acted> {
        self.follow_frames().await?;
        let began = Instant::now();
        let before = std::mem::replace(&mut self.last_action, LastAction { began, quiet: None });
        self.last_token += 1;
        let documents = self.world.change(|world| {
            world.reports.clear();
            let document = |id: &str| Some((id.to_owned(), world.frames.get(id)?.loader.clone()));
            [self.tab_id(), self.frame_id()].into_iter().filter_map(document).collect::<Vec<_>>()
        });
        self.announce_action(act.is_input());
        let outcome = self.perform(act).await;
        self.waiting_for = None;
        if matches!(outcome, Err(Fault::NotYet(_) | Fault::Stale)) {
            self.last_action = before;
            return outcome;
        }
        if !matches!(act, Act::SwitchWindow(_)) {
            self.last_input = Instant::now();
        }
        if act.is_input() {
            self.note_input(began, &documents);
        }
        let may_navigate = self.world.look(|world| world.reports.iter().any(|report| report.may_navigate));
        if !may_navigate && !matches!(act, Act::Submit(_)) {
            self.last_action.quiet = Some(Quiet::Arrival);
        }
        outcome
    }

    async fn perform(&mut self, act: &Act) -> Result<Acted> {
        match act {
            Act::Navigate(url) => return self.navigate(url).await.map(Acted::Loaded),
            Act::Back => self.step_through_history(-1).await?,
            Act::Forward => self.step_through_history(1).await?,
            Act::Refresh => return self.refresh().await.map(Acted::Loaded),
            Act::Click(click) => self.click(click).await?,
            Act::Download(target, folder) => return self.download(*target, folder).await.map(Acted::Downloaded),
            Act::TypeAtFocus(text) => self.type_at_focus(text).await?,
            Act::SelectText(target, ends) => {
                self.eval::<()>("selectText", (target, ends)).await?;
                self.let_selection_be_heard().await;
            }
            Act::Drop(target, files) => self.drop_on(*target, files).await?,
            Act::ScrollInside { target, to_bottom } => self.eval("scrollInside", (target, to_bottom)).await?,
            Act::Tap(target) => self.tap(*target).await?,
            Act::AdvanceClock(by) => self.advance_clock(*by).await?,
            Act::Hover(target, at) => self.hover(*target, *at).await?,
            Act::DragAlong(target, path) => self.drag_along(*target, path).await?,
            Act::Hold(target) => self.hold(*target, None).await?,
            Act::Release(target) => self.release(*target).await?,
            Act::Drag(source, destination) => self.drag(*source, *destination).await?,
            Act::Type(target, text) => {
                return Ok(self.type_into(*target, text).await?.map_or(Acted::Done, Acted::Typed));
            }
            Act::Press(target, keys) => self.press(*target, keys).await?,
            Act::KeyDown(keys) => self.hold_keys(keys, true).await?,
            Act::KeyUp(keys) => self.hold_keys(keys, false).await?,
            Act::Submit(target) => self.eval("submit", [target]).await?,
            Act::Upload(target, files) => self.upload(*target, files).await?,
            Act::Select { target, choice, selected } => {
                return self.eval("choose", (target, choice, selected)).await.map(Acted::Returned);
            }
            Act::ScrollIntoView(target) => self.eval("scrollIntoView", [target]).await?,
            Act::Reveal(target) => self.eval("reveal", [target]).await?,
            Act::RevealText(text) => self.eval("revealText", [text]).await?,
            Act::ScrollToTop | Act::ScrollToBottom => self.eval("scrollPage", [*act == Act::ScrollToBottom]).await?,
            Act::SwitchWindow(window) => self.switch_tab(window)?,
            Act::CloseOtherWindows => self.close_other_tabs().await?,
            Act::CloseWindow => self.close_current_tab().await?,
            Act::ClearCookies => self.protocol.clear_cookies().await?,
            Act::EnterFrame(frame) => self.enter_frame(*frame).await?,
            Act::LeaveFrames => self.frames.clear(),
            Act::Resize(width, height) => self.resize([*width, *height]).await?,
            Act::Evaluate(script, element) => return self.evaluate(script, *element).await.map(Acted::Returned),
            Act::SiteTool(name, input) => return self.call_site_tool(name, input).await.map(Acted::Returned),
            Act::Quit => return Err(Fault::Unsupported("a browser has no application to quit".to_owned())),
        }
        Ok(Acted::Done)
    }
}
