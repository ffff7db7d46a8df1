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
