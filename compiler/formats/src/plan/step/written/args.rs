//! The named arguments of each kind of step. Each has the name of the slot or the fact in its sentence.

use super::{Arg, Args};
use crate::plan::step::*;

pub(super) fn args_of(kind: &StepKind) -> Args<'_> {
    match kind {
        StepKind::Element { action, .. } => args_of_element_action(action),
        StepKind::Page(action) => args_of_page_action(action),
        StepKind::SiteTool { inputs, .. } => inputs.iter().map(|(name, value)| (name, Arg::Value(value))).collect(),
        StepKind::WaitForAnswer(wait) => {
            vec![("jsonPath", Arg::Value(&wait.json_path)), ("request", Arg::Value(&wait.request))]
        }
        StepKind::Compute { value, .. } => args_of_computation(value),
        StepKind::SwitchUser(user) => vec![arg_of_user(user)],
        StepKind::WaitForResponse(wait) => {
            let mut args = args_of_requests(&wait.requests);
            args.extend(wait.status.iter().map(|status| ("status", Arg::Count(status))));
            args
        }
        StepKind::Emulate(setting) => args_of_setting(setting),
        StepKind::Mock(mocking) => args_of_mocking(mocking),
        StepKind::SetOffline(is_offline) => vec![("offline", Arg::Flag(*is_offline))],
        StepKind::Sleep { seconds } => vec![("seconds", Arg::Number(seconds.clone()))],
        StepKind::Dialog(reply) => {
            let mut args = vec![("action", Arg::Word(if reply.accepts { "accept" } else { "dismiss" }))];
            args.extend(reply.text.iter().map(|text| ("text", Arg::Value(text))));
            args
        }
        StepKind::Screenshot { name, .. } => name.iter().map(|name| ("name", Arg::Value(name))).collect(),
        StepKind::Request(call) => {
            let mut args = args_of_request(&call.source);
            if call.cookies != Cookies::Jar {
                args.push(("withSessionCookies", Arg::Flag(call.cookies == Cookies::Browser)));
            }
            args
        }
        StepKind::Read { source: ReadSource::Count(set), .. } => vec![("of", Arg::Word(set.of.as_str()))],
        StepKind::Expect(_) | StepKind::WaitFor(_) | StepKind::Read { .. } => Vec::new(),
        StepKind::CallStory(call) if call.until_it_passes => vec![("untilItPasses", Arg::Flag(true))],
        StepKind::CallStory(_) | StepKind::Custom(_) => Vec::new(),
    }
}

pub(super) fn args_of_lead_in(lead_in: &LeadIn) -> Args<'_> {
    let flags = [("afterwards", lead_in.is_cleanup), ("guardFirst", lead_in.guard_comes_first)];
    let mut args: Args =
        flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (name, Arg::Flag(true))).collect();
    match &lead_in.repetition {
        Some(Repetition::ForEach { item, list }) => {
            args.extend([("item", Arg::Name(item)), ("list", Arg::Value(list))])
        }
        Some(Repetition::Times(count)) => args.push(("times", Arg::Count(count))),
        None => {}
    }
    args.extend(lead_in.user.iter().map(arg_of_user));
    args.sort_by_key(|(name, _)| *name);
    args
}

fn arg_of_user(user: &User) -> (&str, Arg<'_>) {
    match user {
        User::Main => ("mainUser", Arg::Flag(true)),
        User::Named(name) => ("user", Arg::Value(name)),
    }
}

fn args_of_request(source: &RequestSource) -> Args<'_> {
    match source {
        RequestSource::Named { name, inputs } if inputs.is_empty() => vec![("request", Arg::Value(name))],
        RequestSource::Named { name, inputs } => vec![("request", Arg::Value(name)), ("inputs", Arg::Named(inputs))],
        RequestSource::Written { method, url, body } => {
            let mut args = vec![("method", Arg::Word(method.as_str())), ("url", Arg::Value(url))];
            args.extend(body.iter().map(|body| ("body", Arg::Value(body))));
            args
        }
    }
}

fn args_of_requests(requests: &Requests) -> Args<'_> {
    let method = requests.method.map(|method| ("method", Arg::Word(method.as_str())));
    method.into_iter().chain([("pattern", Arg::Value(&requests.pattern))]).collect()
}

pub(super) fn args_of_sent(SentRequests { requests, fields, times }: &SentRequests) -> Args<'_> {
    let mut args = args_of_requests(requests);
    if !fields.is_empty() {
        args.push(("field", Arg::List(fields.iter().map(|(name, _)| Arg::Value(name)).collect())));
        args.push(("fieldValue", Arg::List(fields.iter().map(|(_, value)| Arg::Value(value)).collect())));
    }
    args.extend(times.iter().map(|times| ("sentTimes", Arg::Count(times))));
    args
}

fn args_of_mocking(mocking: &Mocking) -> Args<'_> {
    let mut args = mocking.requests().map(args_of_requests).unwrap_or_default();
    let effect = match mocking {
        Mocking::Answer { status, body, .. } => {
            args.extend(status.iter().map(|status| ("status", Arg::Count(status))));
            args.extend(body.iter().map(|body| match body {
                MockBody::Text(text) => ("body", Arg::Value(text)),
                MockBody::File(path) => ("file", Arg::Value(path)),
            }));
            "answer"
        }
        Mocking::Fail(_) => "fail",
        Mocking::Delay { seconds, .. } => {
            args.push(("seconds", Arg::Number(seconds.clone())));
            "delay"
        }
        Mocking::Stop(_) => "stop",
    };
    args.push(("effect", Arg::Word(effect)));
    args
}

fn args_of_setting(setting: &Setting) -> Args<'_> {
    match setting {
        Setting::Device(name) => vec![("device", Arg::Value(name))],
        Setting::Language(tag) => vec![("language", Arg::Value(tag))],
        Setting::TimeZone(name) => vec![("timeZone", Arg::Value(name))],
        Setting::ColorScheme(scheme) => vec![("colorScheme", Arg::Word(scheme.as_str()))],
        Setting::Location { latitude, longitude } => {
            vec![("latitude", Arg::Count(latitude)), ("longitude", Arg::Count(longitude))]
        }
        Setting::Permission { name, is_allowed } => {
            vec![("allowed", Arg::Flag(*is_allowed)), ("permission", Arg::Value(name))]
        }
        Setting::Clock(time) => vec![("clock", Arg::Value(time))],
    }
}

fn args_of_computation(computation: &Computation) -> Args<'_> {
    let mut args = Args::new();
    match computation {
        Computation::Unique { kind, prefix } => {
            args.push(("unique", Arg::Word(kind.as_str())));
            args.extend(prefix.iter().map(|prefix| ("prefix", Arg::Value(prefix))));
        }
        Computation::Today { shift, format } => {
            if let Some(DateShift { is_forward, amount, unit }) = shift {
                args.push(("forward", Arg::Flag(*is_forward)));
                args.extend([("amount", Arg::Count(amount)), ("unit", Arg::Word(unit.as_str()))]);
            }
            args.extend(format.iter().map(|format| ("format", Arg::Text(&format.written))));
        }
        Computation::OneTimeCode(seed) => args.push(("seed", Arg::Value(seed))),
        Computation::Copy(value) => args.push(("value", Arg::Value(value))),
        Computation::Arithmetic(Arithmetic { first, rest, decimals }) => {
            let operands = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
            args.push(("operand", Arg::List(operands.map(Arg::Count).collect())));
            args.push(("operator", Arg::List(rest.iter().map(|(sign, _)| Arg::Word(sign.as_str())).collect())));
            args.extend(decimals.map(|decimals| ("decimals", Arg::Number(decimals.into()))));
        }
    }
    args
}

fn args_of_element_action(action: &ElementAction) -> Args<'_> {
    use ElementAction::*;
    match action {
        Type(text) | SelectText(TextRange::Exactly(text)) => vec![("value", Arg::Value(text))],
        SelectText(TextRange::Between(first, last)) => vec![("until", Arg::Value(last)), ("value", Arg::Value(first))],
        SelectText(TextRange::All) => Vec::new(),
        Evaluate { script, .. } => vec![("script", Arg::Value(script))],
        DoubleClick(at) | RightClick(at) | Hover(at) => args_of_point(at),
        DragAlong(path) => {
            let along = |axis: usize| Arg::List(path.iter().map(|point| Arg::Number(point[axis].clone())).collect());
            vec![("x", along(0)), ("y", along(1))]
        }
        TypeAndPress { text, keys } => vec![("key", Arg::Value(keys)), ("value", Arg::Value(text))],
        Press(keys) => vec![("key", Arg::Value(keys))],
        ClickWith { keys, at } => keys.iter().map(|keys| ("held", Arg::Value(keys))).chain(args_of_point(at)).collect(),
        Upload(path) | Drop(path) => vec![("path", Arg::Value(path))],
        SetChecked(checked) => vec![("checked", Arg::Flag(*checked))],
        SetExpanded(expanded) => vec![("expanded", Arg::Flag(*expanded))],
        Select(choice) | Deselect(choice) => vec![match choice {
            OptionChoice::Label(label) => ("label", Arg::Value(label)),
            OptionChoice::Value(value) => ("value", Arg::Value(value)),
            OptionChoice::Index(index) => ("index", Arg::Number((*index).into())),
        }],
        Click | Tap | HoverAndClick | PressAndHold | Release | DragTo(_) => Vec::new(),
        Download { capture: None } => vec![("from", Arg::Word("download"))],
        Download { .. } | Clear | Submit | DeselectAll | EnterFrame => Vec::new(),
        ScrollIntoView | ScrollToTop | ScrollToBottom => Vec::new(),
    }
}

fn args_of_point(at: &Option<Point>) -> Args<'_> {
    at.iter().flat_map(|[x, y]| [("x", Arg::Number(x.clone())), ("y", Arg::Number(y.clone()))]).collect()
}

fn args_of_page_action(action: &PageAction) -> Args<'_> {
    use PageAction::*;
    match action {
        Navigate(url) => vec![("url", Arg::Value(url))],
        Press(keys) | KeyDown(keys) | KeyUp(keys) => vec![("key", Arg::Value(keys))],
        Type(text) => vec![("value", Arg::Value(text))],
        SwitchToNewTab => vec![("which", Arg::Word("new"))],
        SwitchToTab(place) => vec![("tab", Arg::Number((*place).into()))],
        Release => Vec::new(),
        SwitchToMainTab | LeaveFrames => vec![("which", Arg::Word("main"))],
        Resize { width, height } => {
            vec![("height", Arg::Number((*height).into())), ("width", Arg::Number((*width).into()))]
        }
        Evaluate { script, .. } => vec![("script", Arg::Value(script))],
        AdvanceClock { amount, unit } => vec![("amount", Arg::Count(amount)), ("unit", Arg::Word(unit.as_str()))],
        Back | Forward | Refresh | ScrollToTop | ScrollToBottom | CloseOtherTabs | CloseTab | ClearCookies | Quit => {
            Vec::new()
        }
    }
}
