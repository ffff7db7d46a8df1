//! Goes through the targets and values of a step, so that the compiler can fill in what only the project knows.

use super::*;

/// A part of a step that depends on the rest of the project.
pub enum Slot<'a> {
    Target(&'a mut Target),
    /// One outside the target phrases.
    Value(&'a mut ValueRef),
}

type Visitor<'v> = &'v mut dyn FnMut(Slot<'_>);

impl Step {
    /// A custom step's own sentences are left out.
    pub fn visit(&mut self, mut visitor: impl FnMut(Slot<'_>)) {
        if let Some(guard) = &mut self.guard {
            visit_check(&mut guard.check, &mut visitor);
        }
        visit_values(self.lead_in.iter_mut().flat_map(|lead_in| lead_in.values_mut()), &mut visitor);
        visit_kind(&mut self.kind, &mut visitor);
    }
}

fn visit_targets<'a>(targets: impl IntoIterator<Item = &'a mut Target>, visitor: Visitor) {
    targets.into_iter().for_each(|target| visitor(Slot::Target(target)));
}

fn visit_values<'a>(values: impl IntoIterator<Item = &'a mut ValueRef>, visitor: Visitor) {
    values.into_iter().for_each(|value| visitor(Slot::Value(value)));
}

fn visit_kind(kind: &mut StepKind, visitor: Visitor) {
    match kind {
        StepKind::Element { target, action } => {
            visitor(Slot::Target(target));
            visit_element_action(action, visitor);
        }
        StepKind::Page(action) => visit_page_action(action, visitor),
        StepKind::SiteTool { target, inputs, .. } => {
            visitor(Slot::Target(target));
            visit_values(inputs.values_mut(), visitor);
        }
        StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => visit_check(&mut expectation.check, visitor),
        StepKind::WaitForAnswer(wait) => {
            visit_values([&mut wait.json_path, &mut wait.request, &mut wait.test.expected], visitor);
        }
        StepKind::Dialog(reply) => visit_values(reply.text.iter_mut().chain(&mut reply.must_say), visitor),
        StepKind::Read { source, .. } => match source {
            ReadSource::Text(target)
            | ReadSource::Value(target)
            | ReadSource::Attribute(target, _)
            | ReadSource::Number(target) => {
                visitor(Slot::Target(target));
            }
            ReadSource::Count(set) => visit_targets(&mut set.container, visitor),
            ReadSource::Title | ReadSource::Url => {}
        },
        StepKind::Compute { value, .. } => visit_values(value.values_mut(), visitor),
        StepKind::Screenshot { name, of } => {
            visit_targets(of, visitor);
            visit_values(name, visitor);
        }
        StepKind::Request(call) => match &mut call.source {
            RequestSource::Named { name, inputs } => {
                visit_values([name].into_iter().chain(inputs.values_mut()), visitor)
            }
            RequestSource::Written { url, body, .. } => visit_values([url].into_iter().chain(body), visitor),
        },
        StepKind::CallStory(call) => visit_values(call.inputs.values_mut(), visitor),
        StepKind::Custom(custom) => {
            visit_targets(custom.targets.values_mut(), visitor);
            visit_values(custom.params.values_mut(), visitor);
        }
        StepKind::SwitchUser(user) => visit_values(user.name_mut(), visitor),
        StepKind::WaitForResponse(wait) => {
            visit_values([&mut wait.requests.pattern].into_iter().chain(&mut wait.status), visitor);
        }
        StepKind::Emulate(setting) => visit_values(setting.values_mut(), visitor),
        StepKind::Mock(mocking) => visit_values(mocking.values_mut(), visitor),
        StepKind::Sleep { .. } | StepKind::SetOffline(_) => {}
    }
}

fn visit_element_action(action: &mut ElementAction, visitor: Visitor) {
    use ElementAction::*;
    match action {
        DragTo(destination) => visitor(Slot::Target(destination)),
        Type(value) | Press(value) | Upload(value) | Drop(value) | Evaluate { script: value, .. } => {
            visitor(Slot::Value(value))
        }
        SelectText(TextRange::Exactly(text)) => visitor(Slot::Value(text)),
        SelectText(TextRange::Between(first, last)) => visit_values([first, last], visitor),
        SelectText(TextRange::All) | DragAlong(_) => {}
        TypeAndPress { text, keys } => visit_values([text, keys], visitor),
        ClickWith { keys, .. } => visit_values(keys, visitor),
        SetExpanded(_) | ScrollToTop | ScrollToBottom => {}
        Select(choice) | Deselect(choice) => match choice {
            OptionChoice::Label(value) | OptionChoice::Value(value) => visitor(Slot::Value(value)),
            OptionChoice::Index(_) => {}
        },
        Click
        | DoubleClick(_)
        | RightClick(_)
        | Hover(_)
        | HoverAndClick
        | PressAndHold
        | Release
        | Download { .. } => {}
        Tap | Clear | Submit | DeselectAll | SetChecked(_) | ScrollIntoView | EnterFrame => {}
    }
}

fn visit_page_action(action: &mut PageAction, visitor: Visitor) {
    use PageAction::*;
    match action {
        Navigate(value)
        | Press(value)
        | Type(value)
        | KeyDown(value)
        | KeyUp(value)
        | Evaluate { script: value, .. } => {
            visitor(Slot::Value(value));
        }
        AdvanceClock { amount, .. } => visitor(Slot::Value(amount)),
        Back | Forward | Refresh | ScrollToTop | ScrollToBottom | Resize { .. } | Release | Quit => {}
        SwitchToNewTab | SwitchToMainTab | SwitchToTab(_) | CloseOtherTabs | CloseTab | ClearCookies | LeaveFrames => {}
    }
}

fn visit_check(check: &mut Check, visitor: Visitor) {
    match &mut check.kind {
        CheckKind::Element { target, test } => {
            visitor(Slot::Target(target));
            visit_element_test(test, visitor);
        }
        CheckKind::Members { set, test, .. } => {
            visit_targets(&mut set.container, visitor);
            visit_element_test(test, visitor);
        }
        CheckKind::Count { set, .. } => visit_targets(&mut set.container, visitor),
        CheckKind::Holds { set, number, .. } => {
            visit_targets(&mut set.container, visitor);
            visitor(Slot::Value(number));
        }
        CheckKind::Listing(listing) => {
            visit_targets(&mut listing.set.container, visitor);
            visit_values(&mut listing.column, visitor);
            if let ListTest::Is(texts) = &mut listing.test {
                visit_values(texts, visitor);
            }
        }
        CheckKind::File { path, test, .. } => visit_values(path.iter_mut().chain([&mut test.expected]), visitor),
        CheckKind::Looks { of, baseline, ignoring } => {
            visit_targets(of.iter_mut().chain(ignoring), visitor);
            visitor(Slot::Value(baseline));
        }
        CheckKind::Accessible { of, ignored_rules, .. } => {
            visit_targets(of, visitor);
            visit_values(ignored_rules, visitor);
        }
        CheckKind::Page { test, .. } => visitor(Slot::Value(&mut test.expected)),
        CheckKind::Values { left, right, .. } => visit_values([left, right], visitor),
        CheckKind::Sent(sent) => visit_values(sent.values_mut(), visitor),
        CheckKind::Dialog { .. } | CheckKind::NoConsoleErrors | CheckKind::Quiet => {}
    }
}

fn visit_element_test(test: &mut ElementTest, visitor: Visitor) {
    use ElementTest::*;
    match test {
        Text(TextTest { expected, .. })
        | Value(expected)
        | Number { expected, .. }
        | Tag(expected)
        | Attribute { expected, .. }
        | Style { expected, .. } => visitor(Slot::Value(expected)),
        State(_) | Location(_) | Size(_) | Box(_) => {}
    }
}
