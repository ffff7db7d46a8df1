//! The name that `plan.json` and the audit give each kind of step.

use crate::spelled;

spelled! {
    Action {
        Navigate = "navigate", Back = "back", Forward = "forward", Refresh = "refresh",
        Click = "click", DoubleClick = "doubleClick", RightClick = "rightClick", Hover = "hover",
        HoverAndClick = "hoverAndClick", PressAndHold = "pressAndHold", Release = "release", DragTo = "dragTo",
        Type = "type", Clear = "clear", Press = "press", KeyDown = "keyDown", KeyUp = "keyUp",
        Submit = "submit", Upload = "upload", DropFile = "dropFile",
        TypeAndPress = "typeAndPress", TypeAtFocus = "typeAtFocus", SelectText = "selectText", SetExpanded = "setExpanded",
        SelectOption = "selectOption", DeselectOption = "deselectOption", DeselectAll = "deselectAll",
        SetChecked = "setChecked",
        ScrollIntoView = "scrollIntoView", ScrollToTop = "scrollToTop", ScrollToBottom = "scrollToBottom",
        Sleep = "sleep", WaitFor = "waitFor",
        SwitchWindow = "switchWindow", CloseOtherWindows = "closeOtherWindows", CloseWindow = "closeWindow",
        ClearCookies = "clearCookies", SwitchFrame = "switchFrame",
        SwitchUser = "switchUser", Mock = "mock", SetOffline = "setOffline",
        Emulate = "emulate", AdvanceClock = "advanceClock",
        ResizeWindow = "resizeWindow", Quit = "quit", Dialog = "dialog",
        Read = "read", Compute = "compute", Expect = "expect", Evaluate = "evaluate", Screenshot = "screenshot",
        Api = "api", Custom = "custom", Invoke = "invoke",
    }
}

impl Action {
    /// It sets what a field holds, so doing it again on a fresh page changes nothing else.
    pub fn fills_a_field(self) -> bool {
        use Action::*;
        matches!(self, Type | Clear | SelectOption | DeselectOption | DeselectAll | SetChecked | Upload)
    }

    pub fn loads_a_page(self) -> bool {
        matches!(self, Self::Navigate | Self::Back | Self::Forward | Self::Refresh)
    }

    /// A click, key, submit, script or command. Whether a request can depends on its method.
    pub fn can_change_things(self) -> bool {
        use Action::*;
        match self {
            Click | DoubleClick | RightClick | HoverAndClick | PressAndHold | Release | DragTo => true,
            Type | Clear | SelectOption | DeselectOption | DeselectAll | SetChecked | Upload => true,
            DropFile | TypeAndPress | TypeAtFocus | SelectText | SetExpanded => true,
            Press | KeyDown | KeyUp | Submit | Evaluate | Refresh | AdvanceClock | Custom => true,
            Navigate | Back | Forward | Hover | ScrollIntoView | ScrollToTop | ScrollToBottom | Sleep | WaitFor => {
                false
            }
            CloseWindow | ClearCookies => false,
            SwitchWindow | CloseOtherWindows | SwitchFrame | SwitchUser | ResizeWindow | Quit | Dialog => false,
            Read | Compute | Expect | Screenshot | Api | Invoke | Mock | SetOffline | Emulate => false,
        }
    }
}
