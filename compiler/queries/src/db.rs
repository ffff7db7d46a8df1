//! The database and its inputs.

use yam_formats::config::data::Environment;

pub(crate) use salsa::Database as Db;

#[salsa::db]
#[derive(Clone, Default)]
pub(crate) struct Database {
    pub storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::input(debug)]
pub(crate) struct File {
    /// Relative to the project, with `/`.
    #[returns(deref)]
    pub path: String,
    /// The text, or why it could not be read.
    pub content: Result<String, String>,
}

impl File {
    pub(crate) fn text(self, db: &dyn Db) -> &str {
        self.content(db).as_deref().unwrap_or_default()
    }
}

/// Which files play which part. Each list is in the order in which its files are read.
#[salsa::input(singleton)]
pub(crate) struct Project {
    #[returns(deref)]
    pub folder_name: String,
    pub environment: Environment,
    #[default]
    #[returns(copy)]
    pub config: Option<File>,
    #[default]
    #[returns(copy)]
    pub data: Option<File>,
    #[default]
    #[returns(copy)]
    pub targets: Option<File>,
    #[default]
    #[returns(deref)]
    pub flows: Vec<File>,
    #[default]
    #[returns(deref)]
    pub bindings: Vec<File>,
    #[default]
    #[returns(deref)]
    pub requests: Vec<File>,
    #[default]
    #[returns(deref)]
    pub steps: Vec<File>,
}

/// A value together with what is wrong with the files it came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Checked<T> {
    pub value: T,
    pub diagnostics: Vec<yam_formats::Diagnostic>,
}

impl<T> Checked<T> {
    pub(crate) fn in_file(path: &str, value: T, diagnostics: Vec<yam_formats::Diagnostic>) -> Self {
        Self { value, diagnostics: diagnostics.into_iter().map(|diagnostic| diagnostic.placed(path, 0)).collect() }
    }
}
