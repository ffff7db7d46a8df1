//! What a step uses its element for. That decides which elements its phrase can mean.

use yam_formats::plan::step::{Check, CheckKind, ElementAction, ReadSource, Step, StepKind};
use yam_matching::ground::Use;

pub fn purpose_of(step: &Step) -> Use {
    match &step.kind {
        StepKind::Element { action, .. } => purpose_of_action(action),
        StepKind::Expect(expectation) | StepKind::WaitFor(expectation) => purpose_of_check(&expectation.check),
        StepKind::Read { source: ReadSource::Attribute(..), .. } | StepKind::Screenshot { .. } => Use::Look,
        StepKind::Read { source: ReadSource::Count(_), .. } => Use::Container,
        StepKind::Read { .. } => Use::Read,
        _ => Use::Point,
    }
}

pub(super) fn purpose_of_check(check: &Check) -> Use {
    match &check.kind {
        CheckKind::Element { test, .. } if test.reads_text() => Use::Read,
        CheckKind::Element { .. } | CheckKind::Accessible { .. } | CheckKind::Looks { .. } => Use::Look,
        _ => Use::Container,
    }
}

fn purpose_of_action(action: &ElementAction) -> Use {
    use ElementAction::*;
    match action {
        Type(_) | TypeAndPress { .. } | Clear => Use::Type,
        Select(_) | Deselect(_) | DeselectAll => Use::Select,
        SetChecked(_) => Use::Check,
        Upload(_) => Use::Upload,
        EnterFrame => Use::Frame,
        SelectText(_) => Use::Read,
        ScrollIntoView | ScrollToTop | ScrollToBottom | Evaluate { .. } => Use::Look,
        Click | Tap | ClickWith { .. } | DoubleClick(_) | RightClick(_) | Download { .. } | SetExpanded(_) => {
            Use::Point
        }
        Hover(_) | HoverAndClick | PressAndHold | Release | DragTo(_) | DragAlong(_) => Use::Point,
        Press(_) | Submit | Drop(_) => Use::Point,
    }
}
