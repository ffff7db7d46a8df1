//! What an agent may reach, whether through a call, an input, a value read back from a page, or a proposal.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;
use yam_formats::{Exit, Problem};

/// The code of the problem for a path that leaves the project.
pub const OUTSIDE: &str = "outside-project";
/// The code of the problem for what no option has allowed.
pub const NOT_ALLOWED: &str = "PERMISSION_REQUIRED";

/// What an agent is allowed, as chosen by the person who starts Yam. The default allows nothing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Allowances {
    pub file_urls: bool,
    pub uploads: bool,
}

/// The allowances, with the folder that files must come from.
#[derive(Clone, Debug)]
pub struct Permits {
    pub allowances: Allowances,
    /// `None` for an agent that has no project.
    pub root: Option<PathBuf>,
}

/// The parts of a project that come from a proposal which nobody has approved.
#[derive(Clone, Debug, Default)]
pub struct Unapproved {
    pub flow_file: String,
    pub requests: Vec<String>,
}

fn needs(flag: &str, message: &str) -> Problem {
    Problem::new(Exit::REFUSED, NOT_ALLOWED, format!("{message} without {flag}"), "ask the user to start Yam with it")
}

impl Allowances {
    /// Checks that the address may be opened. A relative address passes, and is checked again once it is absolute.
    pub fn permit_address(self, address: &str) -> Result<(), Problem> {
        let Ok(url) = Url::parse(address) else { return Ok(()) };
        match url.scheme() {
            "http" | "https" | "about" => Ok(()),
            "file" if self.file_urls => Ok(()),
            "file" => Err(needs("--allow-file-urls", "`file:` addresses are not allowed")),
            other => {
                let message = format!("`{other}:` addresses are not allowed");
                Err(Problem::new(Exit::REFUSED, NOT_ALLOWED, message, "use http or https"))
            }
        }
    }

    /// Whether the file may be sent to an application. With a `root`, it has to be inside that.
    pub fn permit_file(self, root: Option<&Path>, path: &str) -> Result<(), Problem> {
        if !self.uploads {
            return Err(needs("--allow-upload", "sending files is not allowed"));
        }
        let Some(root) = root else { return Ok(()) };
        // An upload also tries a path from Windows with its slashes turned.
        contained(root, path)?;
        contained(root, &path.replace('\\', "/")).map(drop)
    }
}

/// The path with its links resolved, as far as it exists, if that is below `root`, which is itself resolved.
pub fn contained(root: &Path, written: &str) -> Result<PathBuf, Problem> {
    let whole = root.join(written);
    let existing = whole.ancestors().find(|part| part.symlink_metadata().is_ok());
    let resolved = existing.and_then(|existing| {
        let rest = whole.strip_prefix(existing).ok()?;
        if !rest.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        Some(existing.canonicalize().ok()?.components().chain(rest.components()).collect::<PathBuf>())
    });
    resolved
        .filter(|path| path.starts_with(root))
        .ok_or_else(|| Problem::usage(OUTSIDE, format!("{written} is outside the project"), "give a path inside it"))
}
