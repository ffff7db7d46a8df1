use serde_json::{Value, json};

use super::*;
use crate::plan::step::Step;

fn steps(given: Value) -> Result<Vec<Step>, String> {
    let act: Act = parse(given).map_err(|why| why.to_string())?;
    let elements = Elements { named: act.element.iter().chain(&act.ref2).map(Target::new).collect(), implied: None };
    act.action.unwrap().steps(act.args.unwrap_or_default(), elements).map_err(|why| why.to_string())
}

#[test]
fn other_spellings_give_the_same_steps() {
    for (own, other) in [
        (
            json!({"action": "type", "ref": "a", "args": {"value": "7"}}),
            json!({"action": "browser_type", "target": "a", "element": "Age", "text": 7}),
        ),
        (
            json!({"action": "doubleClick", "ref": "a"}),
            json!({"action": "click", "ref": "a", "doubleClick": true, "_meta": 1}),
        ),
        (
            json!({"action": "rightClick", "ref": "a", "args": {"at": [1, 2]}}),
            json!({"action": "click", "ref": "a", "args": "{\"button\": \"right\", \"x\": 1, \"y\": 2}"}),
        ),
        (
            json!({"action": "setChecked", "ref": "a", "args": {"checked": "false"}}),
            json!({"action": "uncheck", "ref": "a"}),
        ),
        (
            json!({"action": "waitFor", "args": {"text": "x", "state": "hidden"}}),
            json!({"action": "wait_for", "textGone": "x"}),
        ),
        (json!({"action": "sleep", "args": {"ms": 500}}), json!({"action": "waitFor", "time": 0.5})),
        (
            json!({"action": "dragTo", "ref": "a", "ref2": "b"}),
            json!({"action": "drag", "startRef": "a", "endRef": "b"}),
        ),
        (
            json!({"action": "dialog", "args": {"action": "accept", "text": "x"}}),
            json!({"action": "handle_dialog", "accept": true, "promptText": "x"}),
        ),
        (
            json!({"action": "back"}),
            json!({"action": "back", "ref": "", "input": null, "args": {"url": "", "index": 0, "submit": false, "values": []}}),
        ),
    ] {
        assert_eq!(steps(other.clone()), Ok(steps(own).unwrap()), "{other}");
    }
}

#[test]
fn what_would_be_ignored_is_refused_by_name() {
    for (given, why) in [
        (json!({"action": "click", "ref": "a", "args": {"key": "Enter"}}), "does not take `key`"),
        (
            json!({"action": "click", "ref": "a", "args": {"button": "right", "modifiers": "Shift"}}),
            "does not take `modifiers`",
        ),
        (json!({"action": "click", "ref": "a", "args": {"buton": "right"}}), "did you mean `button`"),
        (json!({"action": "click", "ref": "a", "args": {"button": "middle"}}), "cannot be `middle`"),
        (json!({"action": "click", "ref": "a", "ref2": "b"}), "no use for that ref"),
        (json!({"action": "click", "selector": "#a"}), "no selectors"),
        (json!({"action": "type", "ref": "a", "args": {"value": "x", "text": "y"}}), "the same argument"),
        (json!({"action": "waitFor", "args": {"text": "x", "state": "enabled"}}), "only an element"),
        (json!({"action": "screenshot"}), "surface_screenshot"),
    ] {
        assert!(steps(given.clone()).is_err_and(|error| error.contains(why)), "{given}: {:?}", steps(given.clone()));
    }
}

#[test]
fn any_arguments_give_steps_or_a_reason() {
    let mut random = fastrand::Rng::with_seed(3);
    let schema = schema_of::<Args>();
    let names: Vec<&String> = schema["properties"].as_object().unwrap().keys().collect();
    let values = [
        json!(-1),
        json!(1e300),
        json!("é"),
        json!("["),
        json!([[1], "a"]),
        json!([1, 2]),
        json!({"x": 1}),
        json!(true),
        json!(3),
    ];
    let mut made = 0;
    for _ in 0..5000 {
        let args: Value = (0..random.usize(..3))
            .map(|_| (*random.choice(&names).unwrap(), random.choice(&values).unwrap().clone()))
            .collect();
        let element = random.bool().then_some("a");
        made +=
            usize::from(steps(json!({"action": random.choice(ActionName::ALL), "ref": element, "args": args})).is_ok());
    }
    assert!((100..4000).contains(&made), "{made}");
}
