//! Which element id a phrase stands for, from the bindings and `targets.yaml`.
//!
//! A phrase that neither knows gets its own key as id. Flows therefore add nothing here, and a new phrase in one
//! story rechecks no other.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use yam_formats::bindings::Binding;
use yam_formats::plan::phrase;
use yam_formats::plan::step::{Target, TargetScope, TargetStatus};
use yam_formats::yaml::Node;
use yam_formats::{Code, Diagnostic, SCHEMA_VERSION, Span, yaml};

use crate::config::config;
use crate::db::{Checked, Db, File, Project};
use crate::files;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Dictionary {
    /// Phrase key to the ids that claim it, each with where it does.
    claims: FxHashMap<String, BTreeMap<String, (File, Span)>>,
    pub elements: BTreeMap<String, Element>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Element {
    pub phrases: BTreeSet<String>,
    pub scope: Option<TargetScope>,
    pub css: Option<String>,
    pub binding: Option<File>,
    /// `targets.yaml` gives it its id.
    pub is_declared: bool,
    pub never_seen: bool,
    pub is_password: bool,
}

impl Dictionary {
    /// `target` is as the parser made it, with its key as id.
    pub(crate) fn claims(&self, target: &Target) -> Option<&BTreeMap<String, (File, Span)>> {
        self.claims.get(&target.id)
    }

    pub(crate) fn element(&self, target: &Target) -> Option<&Element> {
        self.elements.get(self.claims(target).and_then(|ids| ids.keys().next()).unwrap_or(&target.id))
    }

    pub(crate) fn resolve(&self, target: &mut Target) {
        let (claims, element) = (self.claims(target), self.element(target));
        target.scope = target.scope.or(element.and_then(|element| element.scope));
        target.css = element.and_then(|element| element.css.clone());
        target.status = match claims {
            Some(ids) if ids.len() > 1 => TargetStatus::Ambiguous,
            _ if element.is_some_and(|element| element.binding.is_some() || element.css.is_some()) => {
                TargetStatus::Bound
            }
            _ => TargetStatus::Unbound,
        };
        if let Some(id) = claims.and_then(|ids| ids.keys().next()) {
            target.id.clone_from(id);
        }
    }

    /// A phrase keeps the binding that is named after it when a Playwright test binds it under an id of its own.
    fn prefer_own_ids(&mut self) {
        for (key, ids) in &mut self.claims {
            if ids.contains_key(key) {
                ids.retain(|id, _| id == key || self.elements.get(id).is_some_and(|element| element.is_declared));
            }
        }
    }

    fn claim(&mut self, id: &str, written: &str, place: (File, Span)) {
        let written = yam_syntax::clean_phrase(written);
        self.claims.entry(phrase::key(&written)).or_default().entry(id.to_owned()).or_insert(place);
        self.elements.entry(id.to_owned()).or_default().phrases.insert(written);
    }
}

/// The binding, and the span of each of its phrases.
#[salsa::tracked]
pub(crate) fn binding_file(db: &dyn Db, file: File) -> Checked<Option<(Binding, Vec<Span>)>> {
    let Ok(text) = file.content(db) else { return Checked::default() };
    let mut read = yaml::read::<Binding>(text, Code::Binding);
    let whole = read.value.zip(read.root).filter(|_| read.errors.is_empty());
    if let Some((binding, root)) = &whole {
        let path = files::below(file.path(db), &config(db).bindings.dir).unwrap_or_default();
        read.errors.extend(binding_fault(binding, root, path));
    }
    for error in read.errors.iter_mut().filter(|error| error.is_error() && error.fixes.is_empty()) {
        error.help = Some("restore this file, or delete it and run `yam record --all`".to_owned());
    }
    let spans =
        |root: &Node| root.at("phrases").and_then(Node::items).into_iter().flatten().map(|item| item.span).collect();
    Checked::in_file(file.path(db), whole.map(|(binding, root)| (binding, spans(&root))), read.errors)
}

fn binding_fault(binding: &Binding, root: &Node, path: &str) -> Option<Diagnostic> {
    let key = |name: &str| root.entry(name).map(|(key, _)| key.span);
    let value = |name: &str| root.at(name).map(|value| value.span);
    let error = |span, message: &str| Diagnostic::new(Code::Binding, span, message);
    let id_of_path = path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', ".");
    if binding.schema_version != SCHEMA_VERSION {
        return Some(error(value("schemaVersion"), "this version of Yam does not know this `schemaVersion`"));
    }
    if Binding::path(&binding.id) != path || !phrase::is_id(&binding.id) {
        let differs = error(value("id"), "a binding's id is its path, in lower case with hyphens");
        return Some(if phrase::is_id(&id_of_path) && Binding::path(&id_of_path) == path {
            differs.did_you_mean(&format!("\"{id_of_path}\""))
        } else {
            differs.label(format!("this belongs in {}", Binding::path(&binding.id)))
        });
    }
    if binding.entries.is_empty() || binding.entries.iter().any(|entry| entry.candidates.is_empty()) {
        return Some(
            error(key("entries"), "a binding needs an entry, and each entry a candidate")
                .label("nothing to find it by"),
        );
    }
    let unnamed = Diagnostic::new(Code::BindingNoPhrases, key("phrases"), format!("`{}` has no phrase", binding.id));
    binding.phrases.is_empty().then(|| unnamed.label("list what flows call this element"))
}

#[salsa::tracked]
pub(crate) fn dictionary(db: &dyn Db) -> Checked<Dictionary> {
    let project = Project::get(db);
    let mut all: Checked<Dictionary> = Checked::default();
    for file in project.bindings(db) {
        let Checked { value, diagnostics } = binding_file(db, *file);
        all.diagnostics.extend(diagnostics.iter().cloned());
        let Some((binding, spans)) = value else { continue };
        let is_password = binding.is_password();
        let element =
            Element { binding: Some(*file), never_seen: binding.never_seen(), is_password, ..Element::default() };
        all.value.elements.insert(binding.id.clone(), element);
        for (phrase, span) in binding.phrases.iter().zip(spans) {
            all.value.claim(&binding.id, phrase, (*file, *span));
        }
    }
    if let Some(file) = project.targets(db) {
        let errors = match yaml::parse(file.text(db), Code::Syntax) {
            Ok(root) if root.entries().is_empty() && !root.text().is_empty() || root.items().is_some() => {
                vec![shape_error(&root, "`targets.yaml` maps ids to phrases", "write `save-button: the Save button`")]
            }
            Ok(root) => {
                root.entries().iter().filter_map(|(id, entry)| target(id, entry, file, &mut all.value)).collect()
            }
            Err(error) => vec![*error],
        };
        all.diagnostics.extend(errors.into_iter().map(|error| error.placed(file.path(db), 0)));
    }
    all.value.prefer_own_ids();
    all
}

fn shape_error(node: &Node, message: &str, label: &str) -> Diagnostic {
    Diagnostic::new(Code::Syntax, node.first_line(), message).label(label)
}

/// Adds one entry of `targets.yaml`, or says what is wrong with it.
fn target(id: &Node, entry: &Node, file: File, dictionary: &mut Dictionary) -> Option<Diagnostic> {
    const KEYS: [&str; 3] = ["phrases", "scope", "css"];
    if !phrase::is_id(id.text()) {
        let better = phrase::nearest_id(id.text());
        return Some(shape_error(id, "an id is lower-case words joined by hyphens and dots", "").did_you_mean(&better));
    }
    if let Some((key, _)) = entry.entries().iter().find(|(key, _)| !KEYS.contains(&key.text())) {
        let unknown = shape_error(key, &format!("unknown key `{}`", key.text()), "not a key that belongs here");
        return Some(unknown.suggesting(key.text(), KEYS, "the keys here are"));
    }
    let listed = entry.at("phrases").unwrap_or(entry);
    let phrases = listed.items().unwrap_or(std::slice::from_ref(listed));
    if phrases.iter().any(|phrase| phrase.text().is_empty()) {
        return Some(shape_error(
            id,
            &format!("`{}` needs a phrase or a list of them", id.text()),
            "as in `the Save button`",
        ));
    }
    phrases.iter().for_each(|phrase| dictionary.claim(id.text(), phrase.text(), (file, phrase.span)));
    dictionary.elements.entry(id.text().to_owned()).or_default().is_declared = true;
    if let Some(css) = entry.at("css") {
        if css.text().trim().is_empty() {
            return Some(shape_error(id, "`css` needs a selector", "put one that starts with `#` in quotes"));
        }
        dictionary.elements.entry(id.text().to_owned()).or_default().css = Some(css.text().to_owned());
    }
    let written = entry.at("scope")?;
    let scope = TargetScope::parse(&written.text().to_lowercase());
    dictionary.elements.entry(id.text().to_owned()).or_default().scope = scope;
    let unknown = shape_error(written, &format!("`scope` cannot be `{}`", written.text()), "unknown scope");
    scope
        .is_none()
        .then(|| unknown.suggesting(written.text(), TargetScope::ALL.iter().map(|s| s.as_str()), "the scopes are"))
}
