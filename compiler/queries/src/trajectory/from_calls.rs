//! The steps of a line that holds only its call, as those of other programs and of format 1.0.0 may.

use serde_json::Value;
use yam_formats::calls::{self, Act, BadCall, Check, Elements, Read, name_capture};
use yam_formats::collapsed;
use yam_formats::plan::step::{DialogReply, Step, StepKind, Target};
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::trajectory::{CallKind, Line};

pub(super) fn steps_of(line: &Line) -> Result<Vec<Step>, String> {
    let mut phrases: Vec<String> = line.targets.iter().map(|named| named.phrase.clone()).collect();
    if line.session.is_none() {
        phrases.extend(line.describe.as_ref().and_then(phrase_from));
    }
    if phrases.is_empty() && line.handle.is_some() {
        return Err("no phrase tells this element from the others".to_owned());
    }
    let targets: Vec<Target> = phrases.into_iter().map(Target::new).collect();
    // A lone element may be one that the call had no use for.
    let elements = match &targets[..] {
        [only] => Elements { named: Vec::new(), implied: Some(only.clone()) },
        _ => Elements { named: targets, implied: None },
    };
    let mut steps = steps_of_call(line, elements).map_err(|why| why.to_string())?;
    steps.iter_mut().for_each(name_capture);
    // The session dismissed a question that had no answer ready, which a flow must say.
    if line.result.as_ref().is_some_and(|result| result["dialog"]["unanswered"] == true) {
        steps.push(Step::new(StepKind::Dialog(DialogReply { accepts: false, text: None, must_say: None })));
    }
    Ok(steps)
}

fn steps_of_call(line: &Line, elements: Elements) -> Result<Vec<Step>, BadCall> {
    let args = line.args.clone();
    match line.call {
        CallKind::Act => {
            let act: Act = calls::parse(args)?;
            act.action.ok_or(BadCall::Missing("action"))?.steps(act.args.unwrap_or_default(), elements)
        }
        CallKind::Read => Ok(vec![calls::parse::<Read>(args)?.step(elements)?]),
        CallKind::Check => Ok(vec![calls::parse::<Check>(args)?.step(elements)?]),
        CallKind::Snapshot | CallKind::Request => Ok(Vec::new()),
    }
}

/// For a line that another program wrote, which has only a description.
fn phrase_from(description: &Value) -> Option<String> {
    let noun = match description["role"].as_str()? {
        "textbox" | "searchbox" | "spinbutton" => "field",
        "combobox" | "listbox" => "select",
        "menuitem" => "menu item",
        "img" => "image",
        role @ ("link" | "button" | "checkbox" | "radio" | "tab" | "option" | "heading" | "table" | "dialog"
        | "alert") => role,
        _ => "element",
    };
    let name = [&description["name"], &description["attrs"]["data-testid"], &description["text"]]
        .map(text_of)
        .into_iter()
        .find(|name| !name.is_empty())?;
    Some(format!("the {} {noun}", ValueRef::literal(collapsed(&name))))
}
