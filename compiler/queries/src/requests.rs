//! The named HTTP requests under `api/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use yam_formats::config::request::Request;
use yam_formats::plan::value::ValueRef;
use yam_formats::{Code, Diagnostic, Span, yaml};

use crate::config::data;
use crate::db::{Checked, Db, File, Project};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RequestFile {
    pub file: File,
    /// Known even when the rest of the file is broken, so that steps which name it raise no second error.
    pub name: String,
    pub name_span: Option<Span>,
    pub request: Option<Request>,
    /// Each with the span of the text that holds it.
    pub references: Vec<(Span, ValueRef)>,
}

impl RequestFile {
    /// The names to which a call can give values.
    pub(crate) fn inputs(&self) -> BTreeSet<&str> {
        let read = self.references.iter().filter_map(|(_, reference)| match reference {
            ValueRef::Input { name } | ValueRef::Var { name, story: None } => Some(name.as_str()),
            _ => None,
        });
        read.chain(self.request.iter().flat_map(Request::path_parameters)).collect()
    }
}

#[salsa::tracked]
pub(crate) fn request_file(db: &dyn Db, file: File) -> Checked<RequestFile> {
    let mut read = yaml::read::<Request>(file.text(db), Code::Syntax);
    let named = read.root.as_ref().and_then(|root| root.at("name")).filter(|name| !name.text().is_empty());
    let stem = Path::new(file.path(db)).file_stem().unwrap_or_default().to_string_lossy();
    let name = named.map_or(stem.into_owned(), |name| name.text().to_owned());
    let scalars = read.root.iter().flat_map(|root| root.scalars());
    let references = scalars.flat_map(|node| ValueRef::references_in(node.text()).map(|(_, found)| (node.span, found)));
    let request = RequestFile {
        file,
        request: read.value.map(|request| Request { name: name.clone(), ..request }),
        name,
        name_span: named.map(|name| name.span),
        references: references.collect(),
    };
    for (span, reference) in &request.references {
        if let ValueRef::Data { path, .. } = reference {
            read.errors.extend(
                crate::check::unknown_data(db, &data(db).value, path, *span)
                    .map(|error| Diagnostic { fixes: Vec::new(), ..error }),
            );
        }
    }
    Checked::in_file(file.path(db), request, if file.content(db).is_ok() { read.errors } else { Vec::new() })
}

/// Each name's file.
#[salsa::tracked]
pub(crate) fn requests(db: &dyn Db) -> Checked<BTreeMap<String, File>> {
    let mut all: Checked<BTreeMap<String, File>> = Checked::default();
    for file in Project::get(db).requests(db) {
        let Checked { value: request, diagnostics } = request_file(db, *file);
        all.diagnostics.extend(diagnostics.iter().cloned());
        let first = *all.value.entry(request.name.clone()).or_insert(*file);
        if first != *file {
            let message = format!("{} has the name \"{}\" already", first.path(db), request.name);
            let error = Diagnostic::new(Code::DuplicateApi, request.name_span, message).label("named again here");
            let span = request_file(db, first).value.name_span.unwrap_or_default();
            all.diagnostics.push(error.elsewhere(first.path(db), span, "first named here").placed(file.path(db), 0));
        }
    }
    all
}

/// The captures that request files read, each with its story if it names one.
#[salsa::tracked]
pub(crate) fn captures_read_by_requests(db: &dyn Db) -> BTreeSet<(Option<String>, String)> {
    let references = Project::get(db).requests(db).iter().flat_map(|file| &request_file(db, *file).value.references);
    let capture = |(_, reference): &(Span, ValueRef)| match reference {
        ValueRef::Var { name, story } => Some((story.clone(), name.clone())),
        _ => None,
    };
    references.filter_map(capture).collect()
}
