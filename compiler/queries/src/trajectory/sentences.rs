//! The sentences for an agent's call. The agent's session performs these very sentences, so that a flow drafted from
//! them does what the agent did.

use serde_json::Value;
use yam_formats::plan::phrase;
use yam_formats::plan::value::{ValueRef, items_of, text_of};
use yam_formats::trajectory::CallKind;

pub enum NoSentence {
    /// The names of arguments that the call needs.
    Missing(Vec<&'static str>),
    Invalid(String),
}

impl std::fmt::Display for NoSentence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Missing(names) => write!(f, "it needs `{}`", names.join("` or `")),
            Self::Invalid(why) => f.write_str(why),
        }
    }
}

type Said<T> = Result<T, NoSentence>;

pub struct Wording<'a> {
    /// The phrases of the call's elements.
    pub targets: &'a [String],
    /// The name for what the call reads.
    pub capture: &'a str,
}

pub(crate) fn quoted(text: &str) -> String {
    ValueRef::literal(text).to_string()
}

/// The first of the keys that is given.
fn given<'a>(args: &'a Value, keys: &[&'static str]) -> Said<&'a Value> {
    let is_given =
        |value: &&Value| !value.is_null() && **value != "" && value.as_array().is_none_or(|list| !list.is_empty());
    keys.iter().map(|key| &args[key]).find(is_given).ok_or_else(|| NoSentence::Missing(keys.to_vec()))
}

fn text(args: &Value, keys: &[&'static str]) -> Said<String> {
    given(args, keys).map(|value| quoted(&text_of(value)))
}

fn number(args: &Value, key: &'static str) -> Said<f64> {
    text_of(given(args, &[key])?).parse().map_err(|_| NoSentence::Invalid(format!("`{key}` must be a number")))
}

fn flag(args: &Value, key: &'static str) -> Said<bool> {
    text_of(given(args, &[key])?).parse().map_err(|_| NoSentence::Invalid(format!("`{key}` must be true or false")))
}

fn list(value: &Value) -> Vec<String> {
    items_of(value).iter().map(text_of).collect()
}

/// A predicate's value: a plain one, or `{kind: "literal", value}`.
pub fn literal(value: &Value) -> Option<String> {
    Some(value.get("value").unwrap_or(value)).filter(|value| !value.is_null() && !value.is_object()).map(text_of)
}

impl Wording<'_> {
    pub fn sentences(&self, call: CallKind, args: &Value) -> Said<Vec<String>> {
        match call {
            CallKind::Act => self.act(args["action"].as_str().unwrap_or_default(), &args["args"]),
            CallKind::Read => Ok(vec![self.read(args)?]),
            CallKind::Check => Ok(vec![self.check(&args["predicate"], args["subject"].as_str().unwrap_or("ref"))?]),
            CallKind::Snapshot | CallKind::Request => Ok(Vec::new()),
        }
    }

    fn it(&self) -> Said<&str> {
        self.targets.first().map(String::as_str).ok_or(NoSentence::Missing(vec!["ref"]))
    }

    fn act(&self, action: &str, args: &Value) -> Said<Vec<String>> {
        let sentence = match action {
            "navigate" => format!("Go to {}", text(args, &["url"])?),
            "back" | "forward" => format!("Go {action}"),
            "refresh" => "Refresh the page".to_owned(),
            "click" => format!("Click {}", self.it()?),
            "doubleClick" => format!("Double-click {}", self.it()?),
            "rightClick" => format!("Right-click {}", self.it()?),
            "hover" => format!("Hover over {}", self.it()?),
            "hoverAndClick" => format!("Hover over {} and click it", self.it()?),
            "pressAndHold" => format!("Press and hold {}", self.it()?),
            "release" => format!("Release the mouse over {}", self.it()?),
            "scrollIntoView" => format!("Scroll {} into view", self.it()?),
            "clear" => format!("Clear {}", self.it()?),
            "submit" => format!("Submit {}", self.it()?),
            "dragTo" => {
                format!("Drag {} onto {}", self.it()?, self.targets.get(1).ok_or(NoSentence::Missing(vec!["ref2"]))?)
            }
            "type" => format!("Type {} into {}", text(args, &["value"])?, self.it()?),
            "press" => format!(
                "Press {}{}",
                text(args, &["key"])?,
                self.it().map(|it| format!(" in {it}")).unwrap_or_default()
            ),
            "keyDown" => format!("Hold down the {} key", text(args, &["key"])?),
            "keyUp" => format!("Let go of the {} key", text(args, &["key"])?),
            "upload" => match &list(given(args, &["files", "value"])?)[..] {
                [only] => format!("Upload {} to {}", quoted(only), self.it()?),
                _ => format!("Upload {{data.files}} to {}", self.it()?),
            },
            "selectOption" => return self.options("Select", args),
            "deselectOption" => return self.options("Deselect", args),
            "deselectAll" => format!("Deselect everything in {}", self.it()?),
            "setChecked" => format!("{} {}", if flag(args, "checked")? { "Check" } else { "Uncheck" }, self.it()?),
            "scrollToTop" => "Scroll to the top of the page".to_owned(),
            "scrollToBottom" => "Scroll to the bottom of the page".to_owned(),
            "sleep" => format!(
                "Wait {} seconds",
                number(args, "seconds").or_else(|_| number(args, "ms").map(|ms| ms / 1000.0))?
            ),
            "waitFor" => return self.wait(args),
            "switchWindow" if given(args, &["index", "title", "url"]).is_ok() && text_of(&args["index"]) == "0" => {
                "Switch back to the main tab".to_owned()
            }
            "switchWindow" => "Switch to the new tab".to_owned(),
            "closeOtherWindows" => "Close the other tabs".to_owned(),
            "switchFrame" => {
                self.it().map_or("Switch back to the main page".to_owned(), |frame| format!("Switch to {frame}"))
            }
            "resizeWindow" => format!("Resize the window to {} by {}", number(args, "width")?, number(args, "height")?),
            "dialog" => dialog(args)?,
            "read" => self.read(args)?,
            "evaluate" if self.targets.is_empty() => {
                format!("Run the script {}", text(args, &["expression", "script"])?)
            }
            "quit" => "Quit the app".to_owned(),
            "evaluate" => return Err(NoSentence::Invalid("no sentence runs a script on an element".to_owned())),
            other => return Err(NoSentence::Invalid(format!("`{other}` is not an action"))),
        };
        Ok(vec![sentence])
    }

    fn options(&self, verb: &str, args: &Value) -> Said<Vec<String>> {
        let it = self.it()?;
        let chosen = list(given(args, &["label", "value", "values", "index"])?);
        let by = ["label", "index"].into_iter().find(|key| !args[key].is_null()).or(args["by"].as_str());
        let sentence = |option: &String| match by {
            Some("label") => format!("{verb} {} in {it}", quoted(option)),
            Some("index") => format!("{verb} option {option} in {it}"),
            _ => format!("{verb} the option with value {} in {it}", quoted(option)),
        };
        Ok(chosen.iter().map(sentence).collect())
    }

    fn wait(&self, args: &Value) -> Said<Vec<String>> {
        let words = text(args, &["text", "value"]);
        match (self.it(), &words, args["state"].as_str().unwrap_or("visible")) {
            (Ok(it), Ok(words), _) => return Ok(vec![format!("Wait for {it} to contain {words}")]),
            (Ok(it), _, "attached") => return Ok(vec![format!("Wait for {it} to be present")]),
            (Ok(it), _, "detached") => return Ok(vec![format!("Wait for {it} to be absent")]),
            (Ok(it), _, state @ ("visible" | "hidden" | "enabled" | "disabled")) => {
                return Ok(vec![format!("Wait for {it} to be {state}")]);
            }
            (Ok(_), _, other) => return Err(NoSentence::Invalid(format!("`{other}` is not a state to wait for"))),
            _ => given(args, &["text", "value", "url", "title"])?,
        };
        let url = text(args, &["url"]).map(|url| format!("Wait for the URL to contain {url}"));
        let title = text(args, &["title"]).map(|title| format!("Wait for the page title to contain {title}"));
        Ok([url, title, words.map(|words| format!("The page should contain {words}"))].into_iter().flatten().collect())
    }

    fn read(&self, args: &Value) -> Said<String> {
        let what = match args["kind"].as_str().unwrap_or("text") {
            "title" => "page title".to_owned(),
            "url" => "URL".to_owned(),
            "text" | "result" => format!("text of {}", self.it()?),
            "value" => format!("value of {}", self.it()?),
            "attribute" => format!("{} attribute of {}", text(args, &["name"])?, self.it()?),
            other => return Err(NoSentence::Invalid(format!("`{other}` is not a kind of read"))),
        };
        Ok(format!("Remember the {what} as {}", self.capture))
    }

    fn check(&self, predicate: &Value, subject: &str) -> Said<String> {
        let should = if predicate["negate"] == true { "should not" } else { "should" };
        let value =
            || literal(&predicate["value"]).map(|value| quoted(&value)).ok_or(NoSentence::Missing(vec!["value"]));
        let numbers = |count: usize, between: &str| {
            let all =
                predicate["numbers"].as_array().filter(|all| all.len() == count && all.iter().all(Value::is_number));
            all.map(|_| list(&predicate["numbers"]).join(between))
                .ok_or(NoSentence::Invalid(format!("it needs {count} `numbers`")))
        };
        let (who, claim) = match (predicate["kind"].as_str().ok_or(NoSentence::Missing(vec!["kind"]))?, subject) {
            ("title", _) => ("the page title", format!("be {}", value()?)),
            ("titleContains", _) => ("the page title", format!("contain {}", value()?)),
            ("url", _) => ("the URL", format!("be {}", value()?)),
            ("urlContains", _) => ("the URL", format!("contain {}", value()?)),
            ("exitCode", _) => ("the exit code", format!("be {}", value()?)),
            ("expr", _) => return comparison(predicate),
            (state @ ("present" | "absent"), "dialog") => ("the dialog", format!("be {state}")),
            ("textContains", "page") => ("the page", format!("contain {}", value()?)),
            ("text", "page") => (
                "the page",
                format!(
                    "match {}",
                    quoted(&format!(
                        "^{}$",
                        as_pattern(&literal(&predicate["value"]).ok_or(NoSentence::Missing(vec!["value"]))?)
                    ))
                ),
            ),
            (kind, "page" | "dialog") => {
                return Err(NoSentence::Invalid(format!("`{kind}` cannot be asked of the {subject}")));
            }
            ("text", _) => (self.it()?, format!("say {}", value()?)),
            ("textContains", _) => (self.it()?, format!("contain {}", value()?)),
            ("value", _) => (self.it()?, format!("have the value {}", value()?)),
            ("tag", _) => (self.it()?, format!("be a {}", value()?)),
            ("attribute", _) => {
                (self.it()?, format!("have the {} attribute {}", text(predicate, &["name"])?, value()?))
            }
            ("css", _) => (self.it()?, format!("have the {} style {}", text(predicate, &["name"])?, value()?)),
            ("location", _) => (self.it()?, format!("be at {}", numbers(2, ", ")?)),
            ("size", _) => (self.it()?, format!("be {}", numbers(2, " by ")?)),
            ("box", _) => (self.it()?, format!("occupy {}", numbers(4, ", ")?)),
            ("multiSelect", _) => (self.it()?, "support multiple selection".to_owned()),
            (
                state @ ("visible" | "hidden" | "enabled" | "disabled" | "checked" | "unchecked" | "selected"
                | "present" | "absent" | "empty" | "focused" | "expanded" | "collapsed" | "invalid"),
                _,
            ) => (self.it()?, format!("be {state}")),
            (other, _) => return Err(NoSentence::Invalid(format!("`{other}` is not a kind of predicate"))),
        };
        Ok(format!("The {} {should} {claim}", phrase::without_article(who)))
    }
}

fn as_pattern(text: &str) -> String {
    text.chars().flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c])).collect()
}

fn dialog(args: &Value) -> Said<String> {
    let accepts = match args["action"].as_str() {
        Some("accept") => true,
        Some("dismiss") => false,
        Some(other) => return Err(NoSentence::Invalid(format!("`{other}` is neither `accept` nor `dismiss`"))),
        None => flag(args, "accept").map_err(|_| NoSentence::Missing(vec!["action"]))?,
    };
    Ok(match (accepts, text(args, &["text"])) {
        (true, Ok(text)) => format!("Answer the dialog with {text}"),
        (true, _) => "Accept the dialog".to_owned(),
        (false, _) => "Dismiss the dialog".to_owned(),
    })
}

/// Its left side is the input `left`, since no sentence compares two literals.
fn comparison(predicate: &Value) -> Said<String> {
    let (relation, is_negated) = match predicate["op"].as_str().unwrap_or_default() {
        "eq" => ("be", false),
        "ne" => ("be", true),
        "gt" => ("be greater than", false),
        "lt" => ("be less than", false),
        "matches" => ("match", false),
        _ => return Err(NoSentence::Invalid("`op` must be eq, ne, gt, lt or matches".to_owned())),
    };
    let right = literal(&predicate["left"])
        .and(literal(&predicate["right"]))
        .ok_or(NoSentence::Missing(vec!["left", "right"]))?;
    let not = if is_negated != (predicate["negate"] == true) { " not" } else { "" };
    Ok(format!("{{input.left}} should{not} {relation} {}", quoted(&right)))
}
