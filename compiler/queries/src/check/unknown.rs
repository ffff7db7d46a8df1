//! The errors for a story or a data path that does not exist, with the nearest that does.

use yam_formats::config::data::Data;
use yam_formats::{Code, Diagnostic, Span, near};

use crate::db::{Db, Project};
use crate::stories::{Named, StoryName, index};

pub(super) fn unknown_story(db: &dyn Db, name: &str, span: Span, compositions_too: bool) -> Diagnostic {
    let mut error = unplaced(db, StoryName::new(db, name), compositions_too).clone();
    error.fixes.iter_mut().for_each(|fix| fix.span = span);
    Diagnostic { span: Some(span), ..error }
}

/// Kept for each name, since removing one story can leave thousands of steps asking for it.
#[salsa::tracked]
fn unplaced<'db>(db: &'db dyn Db, name: StoryName<'db>, compositions_too: bool) -> Diagnostic {
    let index = &index(db).0;
    let name = name.text(db);
    let error = |message: String| Diagnostic::new(Code::UnknownStory, Span::default(), message);
    if index.contains_key(name) {
        return error(format!("\"{name}\" is a composition, not a story")).label("only a story can stand here");
    }
    let fitting = index.iter().filter(|(_, named)| compositions_too || matches!(named, Named::Story(_)));
    let mut known: Vec<&str> = fitting.map(|(name, _)| name.as_str()).collect();
    known.sort_unstable();
    error(format!("there is no story named \"{}\"", near::revealed(name))).label("not found").suggesting(
        name,
        known,
        "the stories are",
    )
}

/// `span` is that of the path.
pub(crate) fn unknown_data(db: &dyn Db, data: &Data, path: &str, span: Span) -> Option<Diagnostic> {
    if data.broken || data.get(path).is_some() {
        return None;
    }
    let error = Diagnostic::new(Code::VarUndefined, span, format!("the data has no `{path}`")).label("no such path");
    let Some(file) = Project::get(db).data(db) else {
        return Some(error.help(format!("create {} and add it there", crate::config::config(db).data.file)));
    };
    let known = || data.keys.keys().map(String::as_str);
    let last = |path: &'_ str| path.rsplit('.').next().map(str::to_lowercase);
    match near::nearest(path, known()).or_else(|| known().find(|known| last(known) == last(path))) {
        Some(near) => {
            let error = error.did_you_mean_among(path, near, known());
            Some(error.elsewhere(file.path(db), data.keys[near], "the data has this"))
        }
        None => Some(error.suggesting(path, known(), "the paths are")),
    }
}
