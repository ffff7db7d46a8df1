//! Turns a call's refs into live elements, refusing any that is stale, and names them for the trajectory.

use serde_json::Value;
use yam_driver::{Fault, Probe, Ref, SoleElement, Tree};
use yam_formats::bindings::Provenance;
use yam_formats::plan::value::{ValueRef, text_of};
use yam_formats::trajectory::{CallKind, Line, Named};
use yam_matching::describe::naming;
use yam_matching::ground::Use;

use super::looking::unanswered;
use super::refs::{Element, stale};
use super::session::SessionState;
use crate::envelope::Refusal;

fn drafted() -> Provenance {
    Provenance::free("none:trajectory-compile", "t-1")
}

/// What the call uses its element for. It must agree with what the executor assumes when it replays the step.
fn purpose(line: &Line) -> Use {
    let kind = [&line.args["kind"], &line.args["predicate"]["kind"]].map(text_of).concat();
    match (line.call, line.args["action"].as_str().unwrap_or_default()) {
        (CallKind::Read | CallKind::Check, _)
            if matches!(kind.as_str(), "text" | "textContains" | "value" | "result" | "empty") =>
        {
            Use::Read
        }
        (CallKind::Read | CallKind::Check, _) | (_, "waitFor" | "scrollIntoView") => Use::Look,
        (_, "read") => Use::Read,
        (_, "type" | "clear") => Use::Type,
        (_, "setChecked") => Use::Check,
        (_, "selectOption" | "deselectOption" | "deselectAll") => Use::Select,
        (_, "switchFrame") => Use::Frame,
        (_, "upload") => Use::Upload,
        _ => Use::Point,
    }
}

/// Whether the call is about the element's being gone.
fn expects_it_gone(line: &Line) -> bool {
    let predicate = &line.args["predicate"];
    let state = text_of(&line.args["args"]["state"]);
    let kinds = if predicate["negate"] == true { ["visible", "present"] } else { ["hidden", "absent"] };
    kinds.contains(&text_of(&predicate["kind"]).as_str())
        || (line.args["action"] == "waitFor" && matches!(state.as_str(), "hidden" | "detached"))
}

/// The frame that the arguments name. `None` means the top one.
fn frame_in(tree: &Tree, args: &Value) -> Result<Option<usize>, Refusal> {
    let name = [&args["name"], &args["frame"]].map(text_of).concat();
    let url = text_of(&args["url"]);
    let index = text_of(&args["index"]);
    if name == "main" || [&name, &url, &index].iter().all(|text| text.is_empty()) {
        return Ok(None);
    }
    let fits = |(place, at): &(usize, usize)| {
        let node = &tree[*at];
        (name.is_empty() || [node.attr("name"), node.attr("id"), &node.name].contains(&name.as_str()))
            && node.attr("src").contains(&url)
            && (index.is_empty() || index == place.to_string())
    };
    match tree.elements().filter(|at| tree[*at].tag == "iframe").enumerate().filter(fits).collect::<Vec<_>>()[..] {
        [(_, only)] => Ok(Some(only)),
        ref others => Err(Refusal::invalid(format!(
            "{} frames fit that; pass the `ref` of an iframe from surface_snapshot",
            others.len()
        ))),
    }
}

impl SessionState {
    pub(super) async fn elements_of(&mut self, line: &mut Line) -> Result<Vec<Ref>, Refusal> {
        if let Some(sole) = self.session.screen()?.sole_element() {
            return self.on_the_sole_element(sole, line).await;
        }
        let mut names: Vec<String> = Vec::new();
        if let Some(first) = &line.handle {
            names.push(first.clone());
            names.extend(line.args["ref2"].as_str().map(str::to_owned));
        }
        let known = names.iter().map(|name| self.refs.element(name)).collect::<Result<Vec<_>, _>>()?;
        line.url = self.session.surface()?.take_evidence().url;
        if known.is_empty() && line.args["action"] != "switchFrame" {
            return Ok(Vec::new());
        }
        let tree = self.tree().await?;
        let purpose = purpose(line);
        if known.is_empty() {
            let Some(frame) = frame_in(&tree, &line.args["args"])? else { return Ok(Vec::new()) };
            self.name(line, &tree, frame, purpose).await;
            return Ok(tree[frame].handle.into_iter().collect());
        }
        let changes_things = !matches!(purpose, Use::Read | Use::Look);
        for (name, element) in names.iter().zip(&known) {
            match tree.find(element.handle) {
                Some(index) if changes_things && Element::at(&tree, index) != *element => {
                    return Err(stale(
                        name,
                        "has been relabelled or its row has changed, so it may stand for something else",
                    ));
                }
                Some(index) => {
                    line.describe = line.describe.take().or_else(|| Some(self.description(&tree, index, name)));
                    by_label(line, &tree, index);
                    self.name(line, &tree, index, purpose).await;
                }
                None => {
                    let reading = tokio::time::timeout(
                        self.limit(),
                        self.session.screen()?.read(element.handle, &Probe::default()),
                    )
                    .await
                    .map_err(|_| unanswered())?;
                    let is_this_page = self.last_tree.find(element.handle).is_some() || self.last_tree.url == tree.url;
                    match reading {
                        Err(Fault::Stale) if !(expects_it_gone(line) && is_this_page) => {
                            return Err(stale(name, "is no longer on the page"));
                        }
                        Ok(reading) if reading.password => {
                            self.session.secrets().add_value(&line.args["args"]["value"])
                        }
                        Err(Fault::Stale) | Ok(_) => {}
                        Err(other) => return Err(other.into()),
                    }
                    let showing_it = |tree: &Tree| Some((tree.find(element.handle)?, tree.clone()));
                    let seen = [&self.last_tree].into_iter().chain(&self.earlier_trees).find_map(showing_it);
                    if let Some((index, tree)) = seen {
                        self.name(line, &tree, index, purpose).await;
                    }
                }
            }
        }
        if line.targets.len() < known.len() {
            line.targets.clear();
        }
        Ok(known.iter().map(|element| element.handle).collect())
    }

    async fn name(&mut self, line: &mut Line, tree: &Tree, index: usize, purpose: Use) {
        let node = &tree[index];
        if node.attr("type") == "password" && line.args["action"] == "type" {
            self.session.secrets().add_value(&line.args["args"]["value"]);
        }
        if line.intent.is_none() {
            return;
        }
        let frame_name =
            [node.name.as_str(), node.attr("name"), node.attr("id")].into_iter().find(|name| !name.is_empty());
        let named = match purpose {
            Use::Frame => Some((index, format!("the {} frame", ValueRef::literal(frame_name.unwrap_or("embedded"))))),
            _ => naming::nearest_phrase(
                &yam_matching::features::Page::new(tree, yam_matching::Vocabulary::built_in()),
                index,
                purpose,
                &|_| true,
            )
            .map(|it| (it.node, it.phrase)),
        };
        if let Some((index, phrase)) = named {
            let clean = self.session.secrets().prose(&phrase, &[]);
            let mut entry =
                if clean == phrase { self.session.entry(tree, index, &phrase, purpose, drafted()).await } else { None };
            if let Some(entry) = &mut entry
                && line.call == CallKind::Read
                && !tree[index].is_control()
            {
                yam_executor::forget_own_text(entry, &phrase);
            }
            line.targets.push(Named { phrase: clean, entry });
        }
    }

    /// In a flow, a terminal is one element, so a claim about a row becomes one about the screen.
    async fn on_the_sole_element(&mut self, sole: SoleElement, line: &mut Line) -> Result<Vec<Ref>, Refusal> {
        let is_input = line.call == CallKind::Act && line.args["action"] != "read";
        let mut handle = sole.handle;
        if let Some(name) = &line.handle {
            let element = self.refs.element(name)?.handle;
            handle = if is_input {
                sole.handle
            } else {
                self.session.screen()?.read(element, &Probe::default()).await.map(|_| element)?
            };
        }
        if let Some(kind) = line.args.pointer_mut("/predicate/kind") {
            match kind.as_str() {
                Some("value") => *kind = "exitCode".into(),
                Some("text") if handle != sole.handle => *kind = "textContains".into(),
                _ => {}
            }
        }
        let tree = self.tree().await?;
        let phrase = format!("the {}", sole.role);
        let entry = self.session.entry(&tree, 0, &phrase, Use::Look, drafted()).await;
        line.targets.push(Named { phrase, entry });
        Ok(vec![handle])
    }
}

/// Lets a choice name an option by its label. A snapshot shows labels and not values, so an agent is likely to give
/// one.
fn by_label(line: &mut Line, tree: &Tree, list: usize) {
    let is_choice = matches!(line.args["action"].as_str(), Some("selectOption" | "deselectOption"));
    let args = &line.args["args"];
    if !is_choice || !args["by"].is_null() || !args["label"].is_null() {
        return;
    }
    let Some(wanted) = args["value"].as_str() else { return };
    if tree[list].tag != "select" || tree.below(list).any(|at| tree[at].role == "option" && tree[at].label() == wanted)
    {
        line.args["args"] = serde_json::json!({"label": wanted});
    }
}
