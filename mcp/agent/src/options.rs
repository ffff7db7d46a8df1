//! What the person who starts the server decides, and an agent cannot change.

use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;
use yam_driver::is_loopback;
use yam_formats::plan::value::items_of;
use yam_operations::{Allowances, NOT_ALLOWED, SessionOptions};

use crate::envelope::Refusal;

#[derive(Default)]
pub struct Options {
    /// The project's folder. Without a project, only the surface tools are offered.
    pub project: Option<PathBuf>,
    pub trajectory: Option<PathBuf>,
    pub session: SessionOptions,
    pub programs: Vec<String>,
    pub allowances: Allowances,
    pub pass_env: Vec<String>,
}

impl Options {
    /// Refuses a forbidden address before any part of the call is tried. The executor checks a relative address again
    /// once it is absolute.
    pub(crate) fn check_url(&self, url: &Value) -> Result<(), Refusal> {
        let mut addresses = items_of(url).iter().filter_map(Value::as_str);
        Ok(addresses.try_for_each(|address| self.allowances.permit_address(address))?)
    }

    /// Gives the file that was allowed, so that an agent's own `PATH` or folder cannot put another in its place.
    pub(crate) fn check_program(&self, program: &str, root: &Path) -> Result<PathBuf, Refusal> {
        let wanted = which::which_in(program, std::env::var_os("PATH"), root);
        let is_allowed = |allowed: &String| {
            allowed == "*" || allowed == program || which::which(allowed).is_ok_and(|path| Ok(&path) == wanted.as_ref())
        };
        if !self.programs.iter().any(is_allowed) {
            let next = format!("ask the user to start the server with --allow-program {program}");
            return Err(Refusal::refused(NOT_ALLOWED, format!("the program {program} is not allowed; {next}")));
        }
        wanted.map_err(|_| Refusal::failed("CONNECT_FAILED", format!("there is no program {program}")))
    }
}

/// The id by which all Yam processes know the browser at this address. The address must be on this machine.
pub(crate) fn target_id(attach: &str) -> Result<String, Refusal> {
    let port = Url::parse(attach).ok().filter(is_loopback).and_then(|url| url.port_or_known_default());
    port.map(|port| format!("attach:loopback:{port}")).ok_or_else(|| {
        Refusal::refused("PERMISSION_REQUIRED", "`attach` must be a loopback address, such as http://127.0.0.1:9222")
    })
}
