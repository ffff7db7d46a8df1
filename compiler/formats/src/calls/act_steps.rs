//! The steps that an action stands for. Each argument is taken as it is used, so that none can be ignored.

use serde_json::Number;

use super::act::{ActionName, Args, AwaitedState, ChosenBy, DialogAnswer, MouseButton};
use super::look::{Read, ReadKind};
use super::{BadCall, Elements, ensure_all_used, invalid, needed};
use crate::canonical;
use crate::plan::step::*;
use crate::plan::value::ValueRef;

const LONGEST_WAIT_MS: u32 = 600_000;
const LONGEST_PATH: usize = 100;

type Made<T> = Result<T, BadCall>;

fn text(argument: &mut Option<String>, name: &'static str) -> Made<ValueRef> {
    needed(argument, name).map(ValueRef::literal)
}

fn point(numbers: Vec<Number>) -> Made<Point> {
    Point::try_from(numbers).or_else(|_| invalid("a point is two numbers, [x, y], from the element's top left corner"))
}

impl ActionName {
    pub fn steps(self, mut args: Args, mut elements: Elements) -> Made<Vec<Step>> {
        let kinds = match self {
            Self::SelectOption => choices(&mut args, elements.needed()?, ElementAction::Select)?,
            Self::DeselectOption => choices(&mut args, elements.needed()?, ElementAction::Deselect)?,
            Self::WaitFor => waits(&mut args, elements.next())?,
            Self::Emulate => settings(&mut args)?,
            _ => vec![self.step(&mut args, &mut elements)?],
        };
        ensure_all_used(&args, self.as_str())?;
        elements.ensure_all_used(self.as_str())?;
        Ok(kinds.into_iter().map(Step::new).collect())
    }

    fn step(self, args: &mut Args, elements: &mut Elements) -> Made<StepKind> {
        let on_page = |action| Ok(StepKind::Page(action));
        let mut element_or_page = |on_element, on_page| match elements.next() {
            Some(target) => Ok(StepKind::Element { target, action: on_element }),
            None => Ok(StepKind::Page(on_page)),
        };
        match self {
            Self::Navigate => on_page(PageAction::Navigate(text(&mut args.url, "url")?)),
            Self::Back => on_page(PageAction::Back),
            Self::Forward => on_page(PageAction::Forward),
            Self::Refresh => on_page(PageAction::Refresh),
            Self::KeyDown => on_page(PageAction::KeyDown(text(&mut args.key, "key")?)),
            Self::KeyUp => on_page(PageAction::KeyUp(text(&mut args.key, "key")?)),
            Self::CloseWindow => on_page(PageAction::CloseTab),
            Self::CloseOtherWindows => on_page(PageAction::CloseOtherTabs),
            Self::SwitchWindow => on_page(tab_switch(args)),
            Self::Quit => on_page(PageAction::Quit),
            Self::ResizeWindow => on_page(PageAction::Resize {
                width: needed(&mut args.width, "width")?,
                height: needed(&mut args.height, "height")?,
            }),

            Self::Release => element_or_page(ElementAction::Release, PageAction::Release),
            Self::ScrollToTop => element_or_page(ElementAction::ScrollToTop, PageAction::ScrollToTop),
            Self::ScrollToBottom => element_or_page(ElementAction::ScrollToBottom, PageAction::ScrollToBottom),
            Self::Press => {
                let key = text(&mut args.key, "key")?;
                element_or_page(ElementAction::Press(key.clone()), PageAction::Press(key))
            }
            Self::Type if args.submit != Some(true) => {
                let value = text(&mut args.value, "value")?;
                args.submit = None;
                element_or_page(ElementAction::Type(value.clone()), PageAction::Type(value))
            }
            Self::Evaluate => {
                let script = text(&mut args.expression, "expression")?;
                let capture = args.name.take();
                let on_element = ElementAction::Evaluate { script: script.clone(), capture: capture.clone() };
                element_or_page(on_element, PageAction::Evaluate { script, capture })
            }
            Self::SwitchFrame => {
                // A session uses these to find the frame's element.
                (args.name, args.url, args.index) = Default::default();
                element_or_page(ElementAction::EnterFrame, PageAction::LeaveFrames)
            }

            Self::Sleep => Ok(StepKind::Sleep { seconds: seconds(args)?.ok_or(BadCall::Missing("ms"))? }),
            Self::Dialog => Ok(StepKind::Dialog(DialogReply {
                accepts: needed(&mut args.action, "action")? == DialogAnswer::Accept,
                text: args.text.take().map(ValueRef::literal),
                must_say: None,
            })),
            Self::Read => {
                Read { kind: args.kind.take().unwrap_or(ReadKind::Text), name: args.name.take() }.kind(elements)
            }
            Self::Mock => Ok(StepKind::Mock(mocking(args)?.into())),
            Self::Unmock => Ok(StepKind::Mock(Mocking::Stop(requests(args).ok()).into())),
            _ => {
                let target = elements.needed()?;
                Ok(StepKind::Element { target, action: self.element_action(args, elements)? })
            }
        }
    }

    fn element_action(self, args: &mut Args, elements: &mut Elements) -> Made<ElementAction> {
        let mut at = || args.at.take().map(point).transpose();
        Ok(match self {
            Self::DoubleClick => ElementAction::DoubleClick(at()?),
            Self::RightClick => ElementAction::RightClick(at()?),
            Self::Hover => ElementAction::Hover(at()?),
            Self::HoverAndClick => ElementAction::HoverAndClick,
            Self::PressAndHold => ElementAction::PressAndHold,
            Self::Clear => ElementAction::Clear,
            Self::Submit => ElementAction::Submit,
            Self::DeselectAll => ElementAction::DeselectAll,
            Self::ScrollIntoView => ElementAction::ScrollIntoView,
            Self::Download => ElementAction::Download { capture: args.name.take() },
            Self::SetChecked => ElementAction::SetChecked(needed(&mut args.checked, "checked")?),
            Self::DragTo => match args.path.take() {
                Some(path) if (2..=LONGEST_PATH).contains(&path.len()) => {
                    ElementAction::DragAlong(path.into_iter().map(point).collect::<Made<_>>()?)
                }
                Some(_) => return invalid(format!("a `path` has 2 to {LONGEST_PATH} points")),
                None => ElementAction::DragTo(elements.next().ok_or(BadCall::Missing("ref2"))?),
            },
            Self::Type => {
                args.submit = None;
                ElementAction::TypeAndPress { text: text(&mut args.value, "value")?, keys: ValueRef::literal("Enter") }
            }
            Self::SelectText => ElementAction::SelectText(match args.text.take().map(ValueRef::literal) {
                Some(first) if let Some(last) = args.until.take() => TextRange::Between(first, ValueRef::literal(last)),
                Some(only) => TextRange::Exactly(only),
                None => TextRange::All,
            }),
            // A sentence can name several files only through a list, so they come as the input `files`.
            Self::Upload => ElementAction::Upload(match &needed(&mut args.files, "files")?[..] {
                [only] => ValueRef::literal(only),
                _ => ValueRef::Input { name: "files".to_owned() },
            }),
            _ => click(args)?,
        })
    }
}

fn click(args: &mut Args) -> Made<ElementAction> {
    let at = args.at.take().map(point).transpose()?;
    if args.button.take() == Some(MouseButton::Right) {
        return Ok(ElementAction::RightClick(at));
    }
    let keys = args.modifiers.take().map(|keys| ValueRef::literal(keys.join("+")));
    Ok(if keys.is_none() && at.is_none() { ElementAction::Click } else { ElementAction::ClickWith { keys, at } })
}

/// A session turns a title or an address into an index first.
fn tab_switch(args: &mut Args) -> PageAction {
    (args.title, args.url) = Default::default();
    match args.index.take() {
        Some(0) => PageAction::SwitchToMainTab,
        Some(index) => PageAction::SwitchToTab(index.saturating_add(1)),
        None => PageAction::SwitchToNewTab,
    }
}

fn seconds(args: &mut Args) -> Made<Option<Number>> {
    match args.seconds.take_if(|seconds| *seconds != 0.0).or_else(|| Some(args.ms.take()? / 1000.0)) {
        Some(seconds) if seconds < 0.0 => invalid("a time cannot be negative"),
        seconds => Ok(seconds.map(canonical::number)),
    }
}

fn choices(args: &mut Args, target: Target, action: fn(OptionChoice) -> ElementAction) -> Made<Vec<StepKind>> {
    let by = args.by.take();
    let choice = |option: String| match by {
        Some(ChosenBy::Label) => Ok(OptionChoice::Label(ValueRef::literal(option))),
        Some(ChosenBy::Index) => {
            option.parse().map(OptionChoice::Index).or_else(|_| invalid("an index is a whole number"))
        }
        Some(ChosenBy::Value) | None => Ok(OptionChoice::Value(ValueRef::literal(option))),
    };
    let chosen = if let Some(label) = args.label.take() {
        vec![OptionChoice::Label(ValueRef::literal(label))]
    } else if let Some(options) = args.values.take().or_else(|| Some(vec![args.value.take()?])) {
        options.into_iter().map(choice).collect::<Made<_>>()?
    } else {
        vec![OptionChoice::Index(args.index.take().ok_or(BadCall::Missing("value"))?)]
    };
    Ok(chosen.into_iter().map(|choice| StepKind::Element { target: target.clone(), action: action(choice) }).collect())
}

fn waits(args: &mut Args, target: Option<Target>) -> Made<Vec<StepKind>> {
    let state = args.state.take().unwrap_or(AwaitedState::Visible);
    let is_gone = matches!(state, AwaitedState::Hidden | AwaitedState::Detached);
    let contains = |text: String| TextTest { relation: TextRelation::Contains, expected: ValueRef::literal(text) };
    if matches!(state, AwaitedState::Enabled | AwaitedState::Disabled) && (args.text.is_some() || target.is_none()) {
        return invalid(format!("only an element can be {state}; give its `ref`, and no `text`"));
    }
    let mut checks = Vec::new();
    match (target, args.text.take()) {
        (Some(target), Some(text)) => {
            checks.push(Check {
                kind: CheckKind::Element { target, test: ElementTest::Text(contains(text)) },
                is_negated: is_gone,
            });
        }
        (Some(target), None) => {
            let test = ElementTest::State(element_state(state));
            checks.push(Check { kind: CheckKind::Element { target, test }, is_negated: false });
        }
        (None, text) => {
            let parts =
                [(PagePart::Url, args.url.take()), (PagePart::Title, args.title.take()), (PagePart::Text, text)];
            let check = |(part, text): (_, Option<_>)| {
                Some(Check { kind: CheckKind::Page { part, test: contains(text?) }, is_negated: is_gone })
            };
            checks.extend(parts.into_iter().filter_map(check));
        }
    }
    if checks.is_empty() {
        return Err(BadCall::Missing("text"));
    }
    let limit = args.timeout_ms.take().filter(|millis| *millis > 0);
    let within = limit.map(|millis| canonical::number(f64::from(millis.min(LONGEST_WAIT_MS)) / 1000.0));
    Ok(checks
        .into_iter()
        .map(|check| StepKind::WaitFor(Expectation { check, within: within.clone() }.into()))
        .collect())
}

fn element_state(state: AwaitedState) -> ElementState {
    match state {
        AwaitedState::Visible => ElementState::Visible,
        AwaitedState::Hidden => ElementState::Hidden,
        AwaitedState::Enabled => ElementState::Enabled,
        AwaitedState::Disabled => ElementState::Disabled,
        AwaitedState::Attached => ElementState::Present,
        AwaitedState::Detached => ElementState::Absent,
    }
}

fn requests(args: &mut Args) -> Made<Requests> {
    Ok(Requests { pattern: text(&mut args.url, "url")?, method: args.method.take() })
}

fn mocking(args: &mut Args) -> Made<Mocking> {
    let requests = requests(args)?;
    if args.fail.take() == Some(true) {
        return Ok(Mocking::Fail(requests));
    }
    let status = args.status.take().filter(|status| *status != 0).map(|status| ValueRef::literal(status.to_string()));
    let body = args.body.take().map(|body| MockBody::Text(ValueRef::literal(body)));
    if status.is_some() || body.is_some() {
        return Ok(Mocking::Answer { requests, status, body });
    }
    Ok(Mocking::Delay { requests, seconds: seconds(args)?.ok_or(BadCall::Missing("status"))? })
}

fn settings(args: &mut Args) -> Made<Vec<StepKind>> {
    let given = |argument: &mut Option<String>| argument.take().map(ValueRef::literal);
    let settings = [
        given(&mut args.device).map(Setting::Device),
        given(&mut args.language).map(Setting::Language),
        given(&mut args.time_zone).map(Setting::TimeZone),
        args.color_scheme.take().map(Setting::ColorScheme),
        given(&mut args.clock).map(Setting::Clock),
    ];
    let steps: Vec<_> = settings.into_iter().flatten().map(|setting| StepKind::Emulate(setting.into())).collect();
    if steps.is_empty() { Err(BadCall::Missing("device")) } else { Ok(steps) }
}
