//! What each form of the table does, as a [`StepKind`].

use serde_json::Number;
use yam_formats::config::request::Method;
use yam_formats::plan::step::*;
use yam_formats::plan::value::ValueRef;
use yam_formats::{Code, canonical, collapsed};

use super::{Lowered, Lowering};

impl Lowering<'_> {
    pub(super) fn step_kind(&self) -> Lowered<StepKind> {
        let on_element = |action| Ok(StepKind::Element { target: self.target("target")?, action });
        let on_page = |action| Ok(StepKind::Page(action));
        match self.action()? {
            Action::Navigate if self.part("home").is_some() => on_page(PageAction::Navigate(ValueRef::literal("/"))),
            Action::Navigate => on_page(PageAction::Navigate(self.value("url")?)),
            Action::Back => on_page(PageAction::Back),
            Action::Forward => on_page(PageAction::Forward),
            Action::Refresh => on_page(PageAction::Refresh),

            Action::Click if self.part("tool").is_some() => self.site_tool(),
            Action::Click if self.part("held").or(self.part("x")).is_some() => {
                on_element(ElementAction::ClickWith { keys: self.optional_value("held")?, at: self.points().pop() })
            }
            Action::Click if self.stated("from") == Some("download") => {
                on_element(ElementAction::Download { capture: self.capture()? })
            }
            Action::Click if self.part("tap").is_some() => on_element(ElementAction::Tap),
            Action::Click => on_element(ElementAction::Click),
            Action::DoubleClick => on_element(ElementAction::DoubleClick(self.points().pop())),
            Action::RightClick => on_element(ElementAction::RightClick(self.points().pop())),
            Action::Hover => on_element(ElementAction::Hover(self.points().pop())),
            Action::HoverAndClick => on_element(ElementAction::HoverAndClick),
            Action::PressAndHold => on_element(ElementAction::PressAndHold),
            Action::Release if self.part("target").is_none() => on_page(PageAction::Release),
            Action::Release => on_element(ElementAction::Release),
            Action::DragTo if self.part("x").is_some() => on_element(ElementAction::DragAlong(self.points())),
            Action::DragTo => on_element(ElementAction::DragTo(self.target("target2")?)),

            Action::Type => on_element(ElementAction::Type(self.value("value")?)),
            Action::TypeAndPress => {
                on_element(ElementAction::TypeAndPress { text: self.value("value")?, keys: self.value("key")? })
            }
            Action::TypeAtFocus => on_page(PageAction::Type(self.value("value")?)),
            Action::SelectText => on_element(ElementAction::SelectText(self.text_range()?)),
            Action::DropFile => on_element(ElementAction::Drop(self.value("path")?)),
            Action::SetExpanded => on_element(ElementAction::SetExpanded(self.stated("expanded") == Some("true"))),
            Action::Clear => on_element(ElementAction::Clear),
            Action::Press if self.part("target").is_some() => on_element(ElementAction::Press(self.value("key")?)),
            Action::Press => on_page(PageAction::Press(self.value("key")?)),
            Action::KeyDown => on_page(PageAction::KeyDown(self.value("key")?)),
            Action::KeyUp => on_page(PageAction::KeyUp(self.value("key")?)),
            Action::Submit => on_element(ElementAction::Submit),
            Action::Upload => on_element(ElementAction::Upload(self.value("path")?)),
            Action::SelectOption => on_element(ElementAction::Select(self.option()?)),
            Action::DeselectOption => on_element(ElementAction::Deselect(self.option()?)),
            Action::DeselectAll => on_element(ElementAction::DeselectAll),
            Action::SetChecked => on_element(ElementAction::SetChecked(self.stated("checked") == Some("true"))),

            Action::ScrollIntoView => on_element(ElementAction::ScrollIntoView),
            Action::ScrollToTop if self.part("target").is_some() => on_element(ElementAction::ScrollToTop),
            Action::ScrollToBottom if self.part("target").is_some() => on_element(ElementAction::ScrollToBottom),
            Action::ScrollToTop => on_page(PageAction::ScrollToTop),
            Action::ScrollToBottom => on_page(PageAction::ScrollToBottom),
            Action::SwitchWindow if self.stated("which") == Some("new") => on_page(PageAction::SwitchToNewTab),
            Action::SwitchWindow if self.part("tab").is_some() => {
                on_page(PageAction::SwitchToTab(self.whole_quantity("tab")?))
            }
            Action::SwitchWindow => on_page(PageAction::SwitchToMainTab),
            Action::CloseWindow => on_page(PageAction::CloseTab),
            Action::ClearCookies => on_page(PageAction::ClearCookies),
            Action::CloseOtherWindows => on_page(PageAction::CloseOtherTabs),
            Action::SwitchUser => Ok(StepKind::SwitchUser(self.user()?.ok_or_else(|| self.missing("user"))?)),
            Action::SwitchFrame => Ok(self.frame_switch()),
            Action::ResizeWindow => on_page(PageAction::Resize {
                width: self.whole_quantity("width")?,
                height: self.whole_quantity("height")?,
            }),
            Action::Evaluate if self.part("target").is_some() => {
                on_element(ElementAction::Evaluate { script: self.value("script")?, capture: self.capture()? })
            }
            Action::Evaluate => {
                on_page(PageAction::Evaluate { script: self.value("script")?, capture: self.capture()? })
            }
            Action::Quit => on_page(PageAction::Quit),

            Action::Expect => Ok(StepKind::Expect(self.expectation()?)),
            Action::WaitFor if self.part("request").is_some() => self.answer_wait(),
            Action::WaitFor if self.part("pattern").is_some() => {
                Ok(StepKind::WaitForResponse(self.response_wait()?.into()))
            }
            Action::WaitFor => Ok(StepKind::WaitFor(self.expectation()?)),
            Action::Sleep => Ok(StepKind::Sleep { seconds: self.seconds()? }),
            Action::Dialog => self.dialog_reply(),
            Action::Read => self.read(),
            Action::Compute => {
                Ok(StepKind::Compute { value: self.computation()?.into(), capture: self.required_capture()? })
            }
            Action::Screenshot => {
                Ok(StepKind::Screenshot { name: self.optional_value("name")?, of: self.optional_target("target") })
            }
            Action::Emulate => Ok(StepKind::Emulate(self.setting()?.into())),
            Action::AdvanceClock => on_page(PageAction::AdvanceClock {
                amount: self.count("amount", 1..=100_000)?,
                unit: self.stated_as("unit", TimeUnit::parse)?,
            }),
            Action::Mock => Ok(StepKind::Mock(self.mocking()?.into())),
            Action::SetOffline => Ok(StepKind::SetOffline(self.stated("offline") == Some("true"))),
            Action::Api => self.request(),
            Action::Invoke => self.story_call(),
            // A custom step comes from its template, and not from the table.
            Action::Custom => Err(self.missing("template")),
        }
    }

    fn points(&self) -> Vec<Point> {
        self.parts("x").zip(self.parts("y")).map(|(x, y)| [self.number(x), self.number(y)]).collect()
    }

    fn text_range(&self) -> Lowered<TextRange> {
        Ok(match (self.optional_value("value")?, self.optional_value("until")?) {
            (Some(first), Some(last)) => TextRange::Between(first, last),
            (Some(text), None) => TextRange::Exactly(text),
            (None, _) => TextRange::All,
        })
    }

    fn site_tool(&self) -> Lowered<StepKind> {
        let name = self.inside(self.required("tool")?).to_owned();
        Ok(StepKind::SiteTool { target: Target::new(format!("the {name} site tool")), name, inputs: self.arguments()? })
    }

    fn option(&self) -> Lowered<OptionChoice> {
        if let Some(label) = self.optional_value("label")? {
            return Ok(OptionChoice::Label(label));
        }
        match self.optional_value("value")? {
            Some(value) => Ok(OptionChoice::Value(value)),
            None => Ok(OptionChoice::Index(self.whole_quantity("index")?)),
        }
    }

    fn frame_switch(&self) -> StepKind {
        let phrase = match self.part("frame") {
            Some(name) => format!("the {} frame", collapsed(self.inside(name))),
            None if self.stated("which") == Some("main") => return StepKind::Page(PageAction::LeaveFrames),
            None => {
                let name = self.part("frameName").map(|name| self.filled(name).clean() + " ").unwrap_or_default();
                let place = self.optional_target("holder").map(|holder| format!(" in {}", holder.phrase));
                format!("the {name}frame{}", place.unwrap_or_default())
            }
        };
        let mut target = Target::new(phrase);
        target.scope = Some(TargetScope::Frame);
        StepKind::Element { target, action: ElementAction::EnterFrame }
    }

    pub(super) fn within(&self) -> Lowered<Option<Number>> {
        let Some(amount) = self.part("within").map(|_| self.quantity("within")).transpose()? else { return Ok(None) };
        let is_in_minutes = self.stated("withinUnit") == Some("minutes");
        Ok(Some(if is_in_minutes { canonical::number(amount.as_f64().unwrap_or_default() * 60.0) } else { amount }))
    }

    fn expectation(&self) -> Lowered<Box<Expectation>> {
        Ok(Box::new(Expectation { within: self.within()?, check: self.check("target")? }))
    }

    fn answer_wait(&self) -> Lowered<StepKind> {
        Ok(StepKind::WaitForAnswer(Box::new(AnswerWait {
            request: self.value("request")?,
            json_path: self.json_path(self.required("jsonPath")?)?,
            within: self.within()?,
            test: self.text_test()?,
            is_negated: self.is_negated(),
        })))
    }

    fn dialog_reply(&self) -> Lowered<StepKind> {
        Ok(StepKind::Dialog(DialogReply {
            accepts: self.stated("answer") == Some("accept"),
            text: self.optional_value("text")?,
            must_say: self.optional_value("expected")?,
        }))
    }

    fn read(&self) -> Lowered<StepKind> {
        let source = match self.stated("from") {
            Some("title") => ReadSource::Title,
            Some("url") => ReadSource::Url,
            Some("text") => ReadSource::Text(self.target("target")?),
            Some("count") => ReadSource::Count(Set {
                of: self.stated_as("of", Noun::parse)?,
                container: self.optional_target("target"),
            }),
            Some("number") => ReadSource::Number(self.target("target")?),
            Some("value") => ReadSource::Value(self.target("target")?),
            _ => ReadSource::Attribute(self.target("target")?, self.plain(self.required("attribute")?)),
        };
        Ok(StepKind::Read { source, capture: self.required_capture()? })
    }

    fn request(&self) -> Lowered<StepKind> {
        let cookies = match self.stated("cookies") {
            Some("true") => Cookies::Browser,
            Some(_) => Cookies::None,
            None => Cookies::Jar,
        };
        let source = match self.stated("method").and_then(Method::parse) {
            Some(method) => {
                RequestSource::Written { method, url: self.value("url")?, body: self.optional_value("body")? }
            }
            None => RequestSource::Named { name: self.value("request")?, inputs: self.arguments()? },
        };
        Ok(StepKind::Request(Box::new(RequestCall {
            source,
            cookies,
            capture: self.capture()?,
            json_path: self.pick()?,
        })))
    }

    fn story_call(&self) -> Lowered<StepKind> {
        let story = collapsed(&self.plain(self.required("story")?));
        let inputs = self.arguments()?;
        let capture = match self.capture()? {
            Some(name) => Some(OutputCapture { output: self.plain(self.required("output")?), name }),
            None => None,
        };
        let until_it_passes = self.part("untilItPasses").is_some();
        if let (Some(limit), false) = (self.part("within"), until_it_passes) {
            let error = self.error(Code::NoMatch, limit, "only a story that is run until it passes takes a limit");
            return Err(error.label("each of its steps has its own").into());
        }
        Ok(StepKind::CallStory(Box::new(StoryCall { story, inputs, capture, until_it_passes, within: self.within()? })))
    }
}
