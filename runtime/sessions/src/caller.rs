//! Who makes a call, and what its person has decided for it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yam_executor::{Allowances, Permits};
use yam_formats::config::Browser;
use yam_formats::config::data::Environment;
use yam_operations::SessionOptions;

use crate::answer::{Code, Refusal};

#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    /// The name under which it holds a session.
    pub name: String,
    pub setup: Arc<Setup>,
}

/// All that a session takes from the process that asks for it, which may not be the one that holds it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setup {
    /// The project's folder, or else the working folder, with its links resolved.
    pub folder: PathBuf,
    pub has_project: bool,
    pub recording: Recording,
    pub base_url: Option<String>,
    pub endpoint: Option<String>,
    pub storage_state: Option<String>,
    pub headed: bool,
    pub browser: Option<Browser>,
    pub environment: Environment,
    /// The variables that the programs which it starts get.
    pub child_environment: Environment,
    /// `None` for a caller that has a shell, and so could do anything without Yam.
    pub limits: Option<Limits>,
}

/// Where calls with an intent are written.
#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Recording {
    #[default]
    Nowhere,
    /// One file for all of the caller's sessions.
    File(PathBuf),
    /// A file for each session, with the project's runs.
    PerSession,
}

/// What the person who starts a server lets its agent do.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Limits {
    pub programs: Vec<String>,
    pub allowances: Allowances,
}

impl Setup {
    /// With the options that say which application to open, and how.
    pub fn of(options: &SessionOptions, environment: Environment) -> Self {
        let SessionOptions { base_url, endpoint, storage_state, headed, browser, .. } = options.clone();
        Self {
            base_url,
            endpoint,
            storage_state,
            headed,
            browser,
            child_environment: environment.clone(),
            environment,
            ..Self::default()
        }
    }

    pub(crate) fn permits(&self) -> Option<Permits> {
        let allowances = self.limits.as_ref()?.allowances;
        Some(Permits { allowances, root: self.has_project.then(|| self.folder.clone()) })
    }

    /// The executor checks a relative address again once it is absolute.
    pub(crate) fn permit_address(&self, address: &str) -> Result<(), Refusal> {
        Ok(self.limits.as_ref().map_or(Ok(()), |limits| limits.allowances.permit_address(address))?)
    }

    pub(crate) fn permit_file(&self, path: &str) -> Result<(), Refusal> {
        Ok(self.permits().map_or(Ok(()), |permits| permits.allowances.permit_file(permits.root.as_deref(), path))?)
    }

    /// Gives the file that was allowed, so that an agent's own `PATH` or folder cannot put another in its place.
    pub(crate) fn permit_program(&self, program: &str) -> Result<PathBuf, Refusal> {
        let find = |name: &str| which::which_in(name, self.environment.get("PATH"), &self.folder);
        let wanted = find(program);
        let is_allowed =
            |allowed: &String| allowed == "*" || allowed == program || wanted.is_ok() && find(allowed) == wanted;
        if self.limits.as_ref().is_some_and(|limits| !limits.programs.iter().any(is_allowed)) {
            let next = format!("ask the user to start the server with --allow-program {program}");
            return Err(Refusal::refused(
                Code::PermissionRequired,
                format!("the program {program} is not allowed; {next}"),
            ));
        }
        wanted.map_err(|_| Refusal::failed(Code::ConnectFailed, format!("there is no program {program}")))
    }
}
