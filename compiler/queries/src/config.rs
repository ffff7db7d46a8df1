//! The configuration and the run data, as queries.

use yam_formats::config::data::Data;
use yam_formats::config::{Config, INERT_KEYS};
use yam_formats::yaml::Node;
use yam_formats::{Code, Diagnostic, SCHEMA_VERSION, near, yaml};

use crate::db::{Checked, Db, Project};
use crate::files;

#[salsa::tracked]
pub(crate) fn checked_config(db: &dyn Db) -> Checked<(Config, Option<Node>)> {
    let Some(file) = Project::get(db).config(db) else { return Checked::default() };
    let mut read = yaml::read::<Config>(file.text(db), Code::Config);
    let config = read.value.unwrap_or_default();
    if let Some(root) = &read.root {
        read.errors.extend(contradictions(&config, root).into_iter().chain(inert_keys(root)));
    }
    Checked::in_file(file.path(db), (config, read.root), read.errors)
}

/// Apart from the spans, so that a new comment in the configuration rechecks nothing.
#[salsa::tracked]
pub(crate) fn config(db: &dyn Db) -> Config {
    checked_config(db).value.0.clone()
}

#[salsa::tracked]
pub(crate) fn data(db: &dyn Db) -> Checked<Data> {
    let project = Project::get(db);
    let file = project.data(db);
    let (mut data, diagnostics) = Data::read(file.map_or("", |file| file.text(db)), project.environment(db));
    data.broken |= file.is_some_and(|file| file.content(db).is_err());
    Checked::in_file(file.map_or("", |file| file.path(db)), data, diagnostics)
}

/// Where the configuration names a story to run.
pub(crate) fn stories_in(root: &Node) -> impl Iterator<Item = &Node> {
    let of_run = ["run.signIn", "run.before", "run.after"].into_iter().filter_map(|key| root.at(key));
    let users = root.at("users").map(Node::entries).unwrap_or_default();
    of_run.chain(users.iter().filter_map(|(_, user)| user.at("signIn"))).filter(|name| !name.is_null())
}

fn contradictions(config: &Config, root: &Node) -> Vec<Diagnostic> {
    let error = |node: &Node, message: &str| Diagnostic::new(Code::Config, node.first_line(), message);
    let mut errors = Vec::new();
    if config.schema_version != SCHEMA_VERSION
        && let Some(version) = root.at("schemaVersion")
    {
        errors.push(
            error(version, "this version of Yam does not know this `schemaVersion`").did_you_mean(SCHEMA_VERSION),
        );
    }
    let endpoints = root.at("endpoints").map(Node::entries).unwrap_or_default();
    let urls = endpoints.iter().filter_map(|(_, endpoint)| endpoint.at("baseUrl")).chain(root.at("app.baseUrl"));
    for url in urls.filter(|url| !url.is_null() && !url.text().is_empty() && !url.text().contains("://")) {
        errors.push(error(url, "a base URL starts with its scheme").did_you_mean(&format!("http://{}", url.text())));
    }
    if let Some(name) = root.at("endpoint").filter(|name| !name.is_null())
        && !endpoints.iter().any(|(known, _)| known.text() == name.text())
    {
        let unknown = error(name, "`endpoints` has no endpoint of this name").label("not declared");
        errors.push(unknown.suggesting(
            name.text(),
            endpoints.iter().map(|(known, _)| known.text()),
            "the endpoints are",
        ));
    }
    if !config.app.start.is_empty()
        && let Some((start, _)) = root.entry("app.start")
    {
        if let Some((serve, _)) = root.entry("app.serve") {
            let both = error(start, "`app.start` and `app.serve` both provide the application").label("keep only one");
            errors.push(both.beside(serve.span, "the other"));
        } else if config.app.base_url.is_none() && config.endpoints.is_empty() {
            errors.push(error(start, "`app.start` needs `app.baseUrl`").label("Yam waits until that address answers"));
        }
    }
    let globs = ["flows.include", "flows.exclude"].into_iter().filter_map(|key| root.at(key)?.items()).flatten();
    for glob in globs {
        let malformed = files::globs(&[glob.text().to_owned()]).err();
        errors.extend(malformed.map(|why| error(glob, "this is not a glob").label(why.kind().to_string())));
    }
    errors
}

fn inert_keys(root: &Node) -> Option<Diagnostic> {
    let present: Vec<_> = INERT_KEYS.into_iter().filter_map(|path| Some((path, root.entry(path)?.0.span))).collect();
    let verb = if present.len() == 1 { "has" } else { "have" };
    let message = format!("{} {verb} no effect", near::listed(present.iter().map(|(path, _)| *path), "and"));
    let warning = Diagnostic::new(Code::NoEffect, present.first()?.1, message);
    Some(warning.label("Yam has no model tiers, and no desktop or phone adapters"))
}
