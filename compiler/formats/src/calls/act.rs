//! The arguments of one action, with the other spellings that they are taken in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};
use serde_with::skip_serializing_none;

use super::look::ReadKind;
use super::schema::{Arguments, is_blank, rename, schema_of};
use super::{BadCall, invalid};
use crate::config::request::Method;
use crate::emulation::ColorScheme;
use crate::{letters, spelled};

spelled! {
    ActionName {
        Navigate = "navigate", Back = "back", Forward = "forward", Refresh = "refresh",
        Click = "click", DoubleClick = "doubleClick", RightClick = "rightClick", Hover = "hover",
        HoverAndClick = "hoverAndClick", PressAndHold = "pressAndHold", Release = "release", DragTo = "dragTo",
        Type = "type", Clear = "clear", Press = "press", KeyDown = "keyDown", KeyUp = "keyUp", SelectText = "selectText",
        Submit = "submit", Upload = "upload", Download = "download",
        SelectOption = "selectOption", DeselectOption = "deselectOption", DeselectAll = "deselectAll",
        SetChecked = "setChecked",
        ScrollIntoView = "scrollIntoView", ScrollToTop = "scrollToTop", ScrollToBottom = "scrollToBottom",
        Sleep = "sleep", WaitFor = "waitFor",
        SwitchWindow = "switchWindow", CloseWindow = "closeWindow", CloseOtherWindows = "closeOtherWindows",
        SwitchFrame = "switchFrame", ResizeWindow = "resizeWindow",
        Dialog = "dialog", Read = "read", Evaluate = "evaluate", Mock = "mock", Unmock = "unmock", Emulate = "emulate",
        Quit = "quit",
    }
}

spelled! {
    MouseButton { Left = "left", Right = "right" }
}

spelled! {
    ChosenBy { Value = "value", Label = "label", Index = "index" }
}

spelled! {
    AwaitedState {
        Visible = "visible", Hidden = "hidden", Enabled = "enabled", Disabled = "disabled",
        Attached = "attached", Detached = "detached",
    }
}

spelled! {
    DialogAnswer { Accept = "accept", Dismiss = "dismiss" }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Act {
    pub action: Option<ActionName>,
    /// Any sentence of a flow, in place of `action`. Its element is `ref`, or else is found by its words.
    pub sentence: Option<String>,
    #[serde(rename = "ref")]
    pub element: Option<String>,
    pub ref2: Option<String>,
    pub args: Option<Args>,
    /// Makes the value, or the clicked label, the flow's input of this name.
    pub input: Option<String>,
    /// Why, in a few words. Only calls with an intent go into the flow.
    pub intent: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Args {
    pub url: Option<String>,
    pub value: Option<String>,
    pub values: Option<Vec<String>>,
    pub label: Option<String>,
    pub by: Option<ChosenBy>,
    pub index: Option<u32>,
    pub submit: Option<bool>,
    pub key: Option<String>,
    pub checked: Option<bool>,
    pub files: Option<Vec<String>>,
    pub button: Option<MouseButton>,
    pub modifiers: Option<Vec<String>>,
    pub at: Option<Vec<Number>>,
    pub path: Option<Vec<Vec<Number>>>,
    pub text: Option<String>,
    pub until: Option<String>,
    pub state: Option<AwaitedState>,
    pub title: Option<String>,
    pub timeout_ms: Option<u32>,
    pub ms: Option<f64>,
    pub seconds: Option<f64>,
    pub name: Option<String>,
    pub kind: Option<ReadKind>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub action: Option<DialogAnswer>,
    pub expression: Option<String>,
    pub method: Option<Method>,
    pub status: Option<u16>,
    pub body: Option<String>,
    pub fail: Option<bool>,
    pub device: Option<String>,
    pub language: Option<String>,
    pub time_zone: Option<String>,
    pub color_scheme: Option<ColorScheme>,
    pub clock: Option<String>,
}

/// Playwright's names for actions, and other usual ones, without their signs and capitals.
const OTHER_NAMES: [(&str, ActionName); 17] = [
    ("goto", ActionName::Navigate),
    ("open", ActionName::Navigate),
    ("navigateback", ActionName::Back),
    ("reload", ActionName::Refresh),
    ("dblclick", ActionName::DoubleClick),
    ("drag", ActionName::DragTo),
    ("fill", ActionName::Type),
    ("presskey", ActionName::Press),
    ("fileupload", ActionName::Upload),
    ("setinputfiles", ActionName::Upload),
    ("select", ActionName::SelectOption),
    ("check", ActionName::SetChecked),
    ("uncheck", ActionName::SetChecked),
    ("wait", ActionName::WaitFor),
    ("resize", ActionName::ResizeWindow),
    ("handledialog", ActionName::Dialog),
    ("route", ActionName::Mock),
];

/// What to do instead of an action that other tools have.
const ELSEWHERE: [(&str, &str); 7] = [
    ("screenshot", "call surface_screenshot"),
    ("takescreenshot", "call surface_screenshot"),
    ("snapshot", "call surface_snapshot"),
    ("fillform", "give `actions`, with a `type` for each field"),
    ("tabs", "use `switchWindow` or `closeWindow`"),
    ("scroll", "use `scrollIntoView`, `scrollToTop` or `scrollToBottom`"),
    ("invoke", "give a `sentence` such as `Use the \"book\" site tool`"),
];

const OTHER_ARGUMENT_NAMES: [(&str, &str); 7] = [
    ("paths", "files"),
    ("function", "expression"),
    ("script", "expression"),
    ("promptText", "text"),
    ("time", "seconds"),
    ("timeout", "timeoutMs"),
    ("frame", "name"),
];

type Object = Map<String, Value>;

impl ActionName {
    /// The action that a word stands for, in Yam's spelling or another tool's.
    pub fn read(word: &str) -> Option<Self> {
        let word = letters(word.strip_prefix("browser_").unwrap_or(word));
        let own = Self::ALL.iter().copied().find(|action| letters(action.as_str()) == word);
        own.or(OTHER_NAMES.iter().find(|(name, _)| *name == word).map(|(_, action)| *action))
    }
}

impl Arguments for Act {
    fn respell(given: &mut Object) -> Result<(), BadCall> {
        for (from, to) in
            [("target", "ref"), ("startRef", "ref"), ("startTarget", "ref"), ("endRef", "ref2"), ("endTarget", "ref2")]
        {
            rename(given, from, to)?;
        }
        // Playwright asks for a description of the element, and types key by key only on request.
        given.retain(|name, _| !matches!(name.as_str(), "element" | "startElement" | "endElement"));
        if given.get("selector").is_some_and(|selector| !is_blank(selector)) {
            return invalid("there are no selectors; give the `ref` that a snapshot shows");
        }
        let mut args = gathered_args(given)?;
        args.remove("slowly");
        OTHER_ARGUMENT_NAMES.iter().try_for_each(|(from, to)| rename(&mut args, from, to))?;
        if let Some(Value::String(word)) = given.get_mut("action") {
            let plain = letters(word.strip_prefix("browser_").unwrap_or(word));
            if let Some((_, advice)) = ELSEWHERE.iter().find(|(name, _)| *name == plain) {
                return invalid(format!("`{word}` is not an action; {advice}"));
            }
            if matches!(plain.as_str(), "check" | "uncheck") {
                args.entry("checked").or_insert((plain == "check").into());
            }
            if let Some(action) = ActionName::read(word) {
                *word = respell_args(action, &mut args)?.to_string();
            }
        }
        given.insert("args".to_owned(), args.into());
        Ok(())
    }
}

/// The `args`, with those that were given beside it.
fn gathered_args(given: &mut Object) -> Result<Object, BadCall> {
    const ONLY_ELSEWHERE: [&str; 7] = ["accept", "doubleClick", "position", "slowly", "textGone", "x", "y"];
    let mut args = match given.remove("args").filter(|args| !is_blank(args)) {
        Some(Value::Object(args)) => args,
        Some(Value::String(text)) if let Ok(args) = serde_json::from_str(&text) => args,
        Some(_) => return invalid("`args` must be an object"),
        None => Object::new(),
    };
    args.retain(|_, value| !is_blank(value));
    let schema = schema_of::<Args>();
    let is_an_arg = |name: &str| {
        let is_known_elsewhere =
            ONLY_ELSEWHERE.contains(&name) || OTHER_ARGUMENT_NAMES.iter().any(|(other, _)| *other == name);
        name != "action" && (schema["properties"].get(name).is_some() || is_known_elsewhere)
    };
    for (name, value) in std::mem::take(given) {
        if !is_an_arg(&name) {
            given.insert(name, value);
        } else if !is_blank(&value) && *args.entry(&name).or_insert(value.clone()) != value {
            return invalid(format!("`{name}` is given twice"));
        }
    }
    Ok(args)
}

/// Respells what depends on the action, and gives the action that is meant.
fn respell_args(action: ActionName, args: &mut Object) -> Result<ActionName, BadCall> {
    let is_on = |flag: Option<Value>| flag.is_some_and(|flag| flag == true || flag == "true");
    if let Some(Value::Object(position)) = args.remove("position") {
        args.extend(position);
    }
    if let Some((x, y)) = args.get("x").cloned().zip(args.get("y").cloned()) {
        args.retain(|name, _| name != "x" && name != "y");
        args.insert("at".to_owned(), vec![x, y].into());
    }
    match action {
        ActionName::Click if is_on(args.remove("doubleClick")) => return Ok(ActionName::DoubleClick),
        ActionName::Type => rename(args, "text", "value")?,
        ActionName::SelectText => rename(args, "value", "text")?,
        ActionName::Upload => rename(args, "value", "files")?,
        ActionName::SelectOption | ActionName::DeselectOption if args.get("value").is_some_and(Value::is_array) => {
            rename(args, "value", "values")?;
        }
        ActionName::WaitFor if args.contains_key("textGone") => {
            rename(args, "textGone", "text")?;
            args.insert("state".to_owned(), "hidden".into());
        }
        ActionName::WaitFor if args.len() == 1 && (args.contains_key("seconds") || args.contains_key("ms")) => {
            return Ok(ActionName::Sleep);
        }
        ActionName::WaitFor => rename(args, "value", "text")?,
        ActionName::Dialog if args.contains_key("accept") => {
            let answer = if is_on(args.remove("accept")) { "accept" } else { "dismiss" };
            args.entry("action").or_insert(answer.into());
        }
        ActionName::Mock if let Some(body @ (Value::Object(_) | Value::Array(_))) = args.get_mut("body") => {
            *body = body.to_string().into();
        }
        _ => {}
    }
    Ok(action)
}
