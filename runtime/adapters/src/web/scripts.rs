//! The scripts that Yam puts into pages. They speak no browser's protocol, so every browser can run them.
//!
//! After changing one, run `node scripts/bundle.mjs`.

/// From `page/`. It runs in an isolated world of each document, where it finds, reads and guards elements.
pub(crate) const PAGE_SCRIPT: &str = include_str!("bundles/page.js");
/// From `hooks/`. They run in the page's own world and in its workers, and follow what each action sets off.
pub(crate) const HOOKS: &str = include_str!("bundles/hooks.js");
/// The expression that gives what the hooks offer to Yam.
pub(crate) const HOOKS_OBJECT: &str = "globalThis[Symbol.for('yam')]";
/// Defines `library.readDatabases` and `library.writeDatabases`.
pub(crate) const INDEXED_DB: &str = include_str!("bundles/indexed_db.js");
/// Defines `library.callSiteTool`.
pub(crate) const SITE_TOOL: &str = include_str!("bundles/site_tool.js");

/// A file input that is in no document, through which a file on the browser's machine can be read.
pub(crate) const NEW_FILE_INPUT: &str = "Object.assign(document.createElement('input'), {type: 'file'})";
/// A method of such an input, which gives its file in Base64.
pub(crate) const READ_CHOSEN_FILE: &str = "async function () { const reader = new FileReader(); \
    reader.readAsDataURL(this.files[0]); await new Promise((done) => (reader.onloadend = done)); \
    return reader.result.split(',')[1] ?? '' }";
