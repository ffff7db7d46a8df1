//! Frames and tabs. A ref says which frame its element is in, so a session enters frames for each call anew.

use tokio::time::timeout;
use yam_driver::{Act, Fault, Ref};
use yam_formats::calls::{ActionName, Args};
use yam_formats::plan::step::{PageAction, Step, StepKind};
use yam_formats::trajectory::Line;

use super::Live;
use super::task::Task;
use crate::answer::{Answer, Code, Refusal};
use crate::view::{Element, MOST_ITEMS_READ};

impl Live {
    pub(super) fn leave_frames(&mut self) {
        if let Some(documents) = self.session.surface().ok().and_then(|surface| surface.documents()) {
            documents.leave_frames();
        }
    }

    /// Goes from the page into these frames. A line that will be recorded gets their names.
    pub(super) async fn enter_frames(&mut self, frames: &[Ref], mut line: Option<&mut Line>) -> Answer<()> {
        self.leave_frames();
        for frame in frames {
            if let Some(line) = line.as_mut().filter(|line| line.intent.is_some()) {
                self.name_frame(*frame, line).await?;
            }
            let limit = self.session.step_limit();
            match timeout(limit, self.session.screen()?.act(&Act::EnterFrame(*frame)))
                .await
                .map_err(|_| Refusal::unanswered())?
            {
                Err(Fault::Stale) => return Err(self.lost_frame()),
                entered => drop(entered?),
            }
        }
        Ok(())
    }

    pub(super) fn lost_frame(&mut self) -> Refusal {
        self.frames.clear();
        Refusal::stale("the frame", "is no longer on the page, so the session is in the page itself")
    }

    async fn name_frame(&mut self, frame: Ref, line: &mut Line) -> Answer<()> {
        if !self.frame_names.contains_key(&frame) {
            let tree = self.tree().await?;
            let Some(index) = tree.find(frame) else { return Err(self.lost_frame()) };
            let step = Step::entering_frame("the frame");
            let named = self
                .name(&tree, index, &step, &step.target().map(|target| target.id.clone()).unwrap_or_default())
                .await;
            self.frame_names.extend(named.map(|named| (frame, named)));
        }
        match self.frame_names.get(&frame) {
            Some(named) => line.frames.push(named.clone()),
            None => line.unwritten = Some("no phrase tells its frame from the others".to_owned()),
        }
        Ok(())
    }

    pub(super) fn frames_around(&self, element: Ref) -> Vec<Ref> {
        let document = self.views.iter().find_map(|view| view.find(element));
        document.map_or(self.frames.clone(), |(document, _)| document.frames.to_vec())
    }

    /// Turns the title, name or address by which an action chooses a tab or a frame into what its step needs.
    pub(super) async fn find_tab_or_frame(&mut self, task: &mut Task) -> Answer<()> {
        match task.action {
            Some(ActionName::SwitchWindow) => {
                if let Some(switch) = self.switch_to_tab(&task.args).await? {
                    task.steps = vec![Step::new(StepKind::Page(switch))];
                }
            }
            Some(ActionName::SwitchFrame) if task.refs.is_empty() => {
                if let Some(name) = self.ref_of_frame(&task.args).await? {
                    let step = Step::entering_frame("the frame");
                    task.refs.extend(step.target().map(|target| (name, target.id.clone())));
                    task.steps = vec![step];
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn switch_to_tab(&mut self, Args { title, url, index, .. }: &Args) -> Answer<Option<PageAction>> {
        let surface = self.session.surface()?;
        let addresses = surface.tab_addresses();
        let mut index = index.map(|index| index as usize);
        if let (Some(tabs), true) = (surface.tabs(), title.is_some() || url.is_some()) {
            let has = |text: &str, part: &Option<String>| part.as_ref().is_none_or(|part| text.contains(part));
            let titles = tabs.titles().await;
            let fitting: Vec<usize> = (0..addresses.len().min(titles.len()))
                .filter(|at| has(&addresses[*at], url) && has(&titles[*at], title))
                .collect();
            let [only] = fitting[..] else {
                let open: Vec<String> = titles
                    .iter()
                    .zip(&addresses)
                    .enumerate()
                    .map(|(at, (title, url))| format!("{at}: \"{title}\" {url}"))
                    .collect();
                let message = format!("{} tabs fit that; give an `index`: {}", fitting.len(), open.join(", "));
                return Err(Refusal::refused(Code::TargetNotFound, message));
            };
            index = Some(only);
        }
        Ok(index.map(|index| match index {
            0 => PageAction::SwitchToMainTab,
            1 if addresses.len() == 2 && !self.has_switched_tabs => PageAction::SwitchToNewTab,
            _ => PageAction::SwitchToTab(u32::try_from(index + 1).unwrap_or(u32::MAX)),
        }))
    }

    /// `None` means the page itself.
    async fn ref_of_frame(&mut self, Args { name, url, index, .. }: &Args) -> Answer<Option<String>> {
        if name.as_deref() == Some("main") || name.is_none() && url.is_none() && index.is_none() {
            return Ok(None);
        }
        let view = self.view(Some(MOST_ITEMS_READ)).await?;
        let Some(outer) = view.documents.first() else { return Ok(None) };
        let tree = &outer.tree;
        let fits = |(place, at): &(usize, usize)| {
            let node = &tree[*at];
            let address = node.handle.and_then(|frame| view.in_frame(frame)).map_or("", |inner| &inner.tree.url);
            name.as_ref().is_none_or(|name| [node.attr("name"), node.attr("id"), &node.name].contains(&name.as_str()))
                && url.as_ref().is_none_or(|url| address.contains(url))
                && (name.is_some() || url.is_some() || *index == u32::try_from(*place).ok())
        };
        match tree.elements().filter(|at| tree[*at].tag == "iframe").enumerate().filter(fits).collect::<Vec<_>>()[..] {
            [(_, only)] => Ok(Some(format!("e{}", self.refs.number(Element::at(tree, only), &outer.frames)))),
            ref others => Err(Refusal::refused(
                Code::TargetNotFound,
                format!("{} frames fit that; give the `ref` of an iframe", others.len()),
            )),
        }
    }
}
