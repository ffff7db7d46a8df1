//! The custom steps under `steps/`.

use yam_formats::plan::custom::Declaration;
use yam_formats::{Code, Diagnostic, yaml};
use yam_syntax::{Flaw, Template};

use crate::db::{Checked, Db, File, Project};
use crate::files::has_extension;

fn is_declaration(db: &dyn Db, file: &File) -> bool {
    has_extension(file.path(db), &["yaml", "yml"])
}

#[salsa::tracked]
pub(crate) fn templates(db: &dyn Db) -> Checked<Vec<Template>> {
    let mut all: Checked<Vec<Template>> = Checked::default();
    for file in Project::get(db).steps(db).iter().filter(|file| is_declaration(db, file) && file.content(db).is_ok()) {
        let mut read = yaml::read::<Declaration>(file.text(db), Code::StepLoad);
        match read.value.map(|declaration| Template::new(format!("{}#default", file.path(db)), declaration)) {
            Some(Ok(template)) => all.value.push(template),
            Some(Err(Flaw(key, message))) => {
                let (key, index) = key.split_once('.').unwrap_or((&key, ""));
                let node = read.root.as_ref().and_then(|root| root.at(key));
                let item = node.and_then(|node| node.items()?.get(index.parse::<usize>().ok()?));
                read.errors.push(Diagnostic::new(Code::StepLoad, item.or(node).map(|node| node.span), message));
            }
            None => {}
        }
        all.diagnostics.extend(read.errors.into_iter().map(|error| error.placed(file.path(db), 0)));
    }
    all
}

/// Scripts that no custom step runs as its command.
pub(crate) fn unloaded_scripts(db: &dyn Db) -> impl Iterator<Item = Diagnostic> {
    let words = || templates(db).value.iter().flat_map(|template| &template.declaration.command);
    let is_unused = move |file: &&File| !is_declaration(db, file) && !words().any(|word| word.ends_with(file.path(db)));
    Project::get(db).steps(db).iter().filter(is_unused).map(|file| {
        Diagnostic::new(Code::StepNotLoaded, None, "this script is not loaded")
            .help("declare the step in a YAML file, with the script as its `command`")
            .placed(file.path(db), 0)
    })
}
