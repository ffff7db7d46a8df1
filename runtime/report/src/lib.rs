//! Turns run directories into `junit.xml` and one self-contained `report.html`, and a recording into a page to
//! review.
//!
//! It reads only what a run wrote, which is already free of secrets, and needs neither the project nor a browser.

mod cases;
mod junit;
mod merge;
mod page;
mod pictures;
mod review;
mod traces;

use std::path::Path;

use yam_formats::disk::Keep;
use yam_formats::run::directory::PastRun;
use yam_formats::{Problem, disk};

pub use self::review::write_review;
pub use self::traces::{StepAccount, account_of};

pub const PAGE_FILE: &str = "report.html";
pub const JUNIT_FILE: &str = "junit.xml";

/// Whether a shard that is not among the runs counts as missing.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    OwnShard,
    AllShards,
}

/// Writes both files into `folder`, and says what is missing from the runs. Each such gap is a failure in both.
pub fn write(runs: &[PastRun], scope: Scope, folder: &Path) -> Result<Vec<String>, Problem> {
    let merged = merge::merge(runs, scope)?;
    disk::replace_with(&folder.join(JUNIT_FILE), Keep::Shared, |file| junit::write(&merged, file))?;
    disk::replace_with(&folder.join(PAGE_FILE), Keep::Shared, |file| page::write(&merged, file))?;
    Ok(merged.gaps)
}
