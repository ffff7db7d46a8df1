//! A run's traces: inside the page, and one step at a time as text.

mod account;
mod embedded;
mod page_text;

use std::path::Path;

use yam_formats::run::directory::PastRun;
use yam_formats::run::trace;

pub use self::account::{StepAccount, account_of};
pub(crate) use self::embedded::Traces;

const LARGEST_FILE: u64 = 256 << 20;

/// The run may come from another machine, so a name must lead nowhere but into its folder.
fn read(run: &PastRun, folder: &str, name: &str) -> Option<Vec<u8>> {
    let file = run.folder.join(trace::FOLDER).join(folder).join(Path::new(name).file_name()?);
    file.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
    std::fs::read(file).ok()
}
