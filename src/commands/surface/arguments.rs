//! Turns the words of a `yam surface` command into a tool's arguments. The session checks them, as it does an agent's.

use std::path::Path;

use serde_json::{Value, json};
use yam_formats::calls::ActionName;
use yam_formats::{disk, number};
use yam_operations::SessionOptions;
use yam_sessions::{Refusal, Tool};

use crate::arguments::{SurfaceAct, SurfaceCommand};

fn is_a_ref(word: &str) -> bool {
    word.trim_start_matches('@').strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok())
}

fn json_in(file: &str) -> Result<Value, Refusal> {
    let text = if file == "-" { std::io::read_to_string(std::io::stdin()) } else { disk::read_text(Path::new(file)) };
    let text = text
        .map_err(|error| Refusal::invalid(format!("cannot read {file}: {error}; `--input` takes a JSON file, or -")))?;
    number::parse_json(&text).map_err(|error| Refusal::invalid(format!("{file} is not JSON: {error}")))
}

fn object_in(file: Option<String>) -> Result<Value, Refusal> {
    match file.as_deref().map(json_in).transpose()? {
        None => Ok(json!({})),
        Some(object) if object.is_object() => Ok(object),
        Some(_) => Err(Refusal::invalid("`--input` must hold a JSON object")),
    }
}

/// Lays the options that were given over the object.
fn with(mut object: Value, options: Value) -> Value {
    for (name, value) in options.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        object[name] = value.clone();
    }
    object
}

/// `options` gets those that say which application to open.
pub(super) fn of(command: SurfaceCommand, options: &mut SessionOptions) -> Result<(Tool, Value), Refusal> {
    use SurfaceCommand as Command;
    Ok(match command {
        Command::Connect { address, url, app, attach, adapter, launch, input, application } => {
            *options = application.into();
            let launch = launch.map_or_else(|| object_in(input), |text| Ok(text.into()))?;
            (
                Tool::Connect,
                json!({"url": address.or(url), "app": app, "attach": attach, "adapter": adapter, "launch": launch}),
            )
        }
        Command::Snapshot { find, changes, root, interactive_only, max_nodes } => (
            Tool::Snapshot,
            json!({"find": find, "changes": changes, "root": root, "interactiveOnly": interactive_only, "maxNodes": max_nodes}),
        ),
        Command::Act(act) => (Tool::Act, of_act(act)?),
        Command::Do { sentences, secret } => match &sentences[..] {
            [only] => (Tool::Act, json!({"sentence": only, "secrets": secret})),
            _ => (Tool::Act, json!({"actions": sentences, "secrets": secret})),
        },
        Command::Read { mut words, kind, element, name } => {
            let element = words.pop_if(|word| is_a_ref(word)).or(element);
            if let [_, other] = &words[..] {
                return Err(Refusal::invalid(format!("{other} is not a ref such as e12")));
            }
            (
                Tool::Read,
                json!({"kind": words.pop().or(kind).unwrap_or("text".to_owned()), "ref": element, "name": name}),
            )
        }
        Command::Check { words, not, subject, element, input } => {
            let (element, value) = match words.get(1..).unwrap_or_default() {
                [first, value] => (Some(first.clone()), Some(value)),
                [only] if is_a_ref(only) && element.is_none() && subject.is_none() => (Some(only.clone()), None),
                rest => (element, rest.first()),
            };
            let predicate = words.first().map(|kind| json!({"kind": kind, "value": value, "negate": not}));
            (Tool::Check, with(object_in(input)?, json!({"predicate": predicate, "subject": subject, "ref": element})))
        }
        Command::Logs { kind, find, bodies } => (Tool::Logs, json!({"kind": kind, "find": find, "bodies": bodies})),
        Command::Screenshot { element, full_page, refs, .. } => {
            (Tool::Screenshot, json!({"ref": element, "fullPage": full_page, "refs": refs}))
        }
        Command::Request { url, method, input, with_session_cookies } => {
            let request =
                with(with(json!({"method": "GET"}), object_in(input)?), json!({"url": url, "method": method}));
            (Tool::Request, json!({"request": request, "withSessionCookies": with_session_cookies}))
        }
        Command::Describe { word, element, .. } => (Tool::Describe, json!({"ref": word.or(element)})),
        Command::Trajectory { action, step } => (Tool::Trajectory, json!({"action": action, "step": step})),
        Command::Control { take, release, force } => {
            let action = if take {
                "take"
            } else if release {
                "release"
            } else {
                "status"
            };
            (Tool::Control, json!({"action": action, "force": force}))
        }
        Command::Targets { url, adapter } => (Tool::Targets, json!({"url": url, "adapter": adapter})),
        Command::Close => (Tool::Close, json!({})),
        Command::Capabilities => (Tool::Capabilities, json!({})),
        Command::Events => (Tool::Events, json!({})),
        Command::Sessions | Command::Stop | Command::Broker => (Tool::Sessions, json!({})),
    })
}

fn of_act(act: SurfaceAct) -> Result<Value, Refusal> {
    let whole_call = json!({"secrets": act.secret, "idempotencyKey": act.idempotency_key, "changes": !act.quiet});
    let mut actions = actions_in(&act.words)?;
    let mut args = match act.input.as_deref().map(json_in).transpose()? {
        Some(Value::Array(listed)) if actions.is_empty() && act.action.is_none() => {
            actions = listed;
            json!({})
        }
        Some(args @ Value::Object(_)) => args,
        Some(_) => {
            return Err(Refusal::invalid(
                "`--input` holds one action's arguments, or else, with no action named, a list of actions",
            ));
        }
        None => json!({}),
    };
    act.arg.into_iter().for_each(|(name, value)| args[name] = value.into());
    let options = json!({"action": act.action, "ref": act.element, "ref2": act.ref2, "input": act.as_input});
    if actions.len() > 1 || actions.first().is_some_and(Value::is_string) {
        if with(args, options) != json!({}) {
            return Err(Refusal::invalid("`--arg` and `--as` are for one action; give it a command of its own"));
        }
        return Ok(with(whole_call, json!({"actions": actions})));
    }
    let mut single = with(actions.pop().filter(Value::is_object).unwrap_or(json!({})), options);
    single["args"] = with(args, single["args"].take());
    Ok(with(single, whole_call))
}

/// The actions of `type e3 Mira then click e7`. A value that is needed is taken as that, even if it is `then`.
fn actions_in(words: &[String]) -> Result<Vec<Value>, Refusal> {
    let mut words = words.iter().map(String::as_str).peekable();
    let mut actions = Vec::new();
    while let Some(word) = words.next() {
        let mut action = json!({"action": word, "args": {}});
        let name = ActionName::read(word);
        action["ref"] = json!(words.next_if(|word| is_a_ref(word)));
        if name == Some(ActionName::DragTo) {
            action["ref2"] = json!(words.next_if(|word| is_a_ref(word)));
        }
        for argument in name.map_or(&[][..], plain_arguments) {
            let Some(value) = words.next_if(|word| *word != "then" || name == Some(ActionName::Type)) else { break };
            action["args"][argument] = value.into();
        }
        actions.push(action);
        if let Some(extra) = words.next().filter(|word| *word != "then") {
            return Err(Refusal::invalid(format!(
                "`{word}` has no use for `{extra}`; a ref is like e12, and a value with spaces needs quotes"
            )));
        }
    }
    Ok(actions)
}

/// The arguments that may follow an action without their names, in order.
fn plain_arguments(action: ActionName) -> &'static [&'static str] {
    use ActionName::*;
    match action {
        Navigate | Unmock => &["url"],
        Type | SelectOption | DeselectOption => &["value"],
        Press | KeyDown | KeyUp => &["key"],
        SetChecked => &["checked"],
        Upload => &["files"],
        SelectText => &["text", "until"],
        WaitFor => &["text"],
        Sleep => &["ms"],
        Dialog => &["action", "text"],
        SwitchWindow => &["index"],
        ResizeWindow => &["width", "height"],
        Evaluate => &["expression"],
        Read => &["kind", "name"],
        Mock => &["url", "status", "body"],
        Emulate => &["device"],
        DragTo => &["path"],
        _ => &[],
    }
}
