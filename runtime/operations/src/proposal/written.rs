//! Proposes a flow that an agent has written itself, or an edit to one.

use yam_formats::bindings::Provenance;
use yam_formats::disk::{self, Keep};
use yam_formats::trajectory::{Proposal, Replaced};
use yam_formats::{Problem, SCHEMA_VERSION, Time, canonical};

use super::propose::Place;
use crate::project::workspace::Workspace;
use crate::recording::store;

pub struct WrittenProposal {
    /// The whole text of the flow file.
    pub flow: String,
    pub name: Option<String>,
    /// The flow of the project, or the proposal, that the text is a new version of.
    pub replaces: Option<String>,
}

impl Workspace {
    /// Gives the path of the proposal's flow file. It is written even if it does not compile; its review says why not.
    pub fn propose_written(&self, written: &WrittenProposal) -> Result<String, Problem> {
        let _lock = store::lock(self.root())?;
        let flow = format!("{}\n", written.flow.trim_end());
        let mut replaces = None;
        if let Some(path) = written.replaces.as_deref().map(yam_queries::tidy) {
            let whole = self.contained(&path)?;
            match self.compiler.source(&path) {
                Some(text) if self.compiler.flows().any(|known| known == path) => {
                    replaces = Some(Replaced { sha256: canonical::sha256(text), path });
                }
                // An edit to a proposal keeps its bindings and requests, and voids any approval of it.
                _ if path.ends_with(".flow") && whole.is_file() && self.review(&path).is_ok() => {
                    return disk::replace(&whole, flow, Keep::Shared).map(|()| path);
                }
                _ => {
                    let next = "give the path of a flow or a proposal, from the project";
                    return Err(Problem::usage("unknown-flow", format!("there is no flow {path}"), next));
                }
            }
        }
        let first_story = yam_syntax::outline(&flow).blocks.first().map(|block| block.name.text.to_string());
        let name = written.name.clone().or(first_story).unwrap_or("Proposed flow".to_owned());
        let Place { dir, folder, slug } = self.free_place("proposals", &name)?;
        let proposal = Proposal {
            schema_version: SCHEMA_VERSION.to_owned(),
            name,
            created_at: Time::now(),
            provenance: Provenance::free("none:written", "t-1"),
            flow: flow.clone(),
            story: None,
            bindings: Vec::new(),
            requests: Vec::new(),
            source_trajectory: None,
            notes: Vec::new(),
            replaces,
        };
        disk::replace(&folder.join(format!("{slug}.flow")), flow, Keep::Shared)?;
        disk::replace(&folder.join(format!("{slug}.json")), canonical::file_text(&proposal), Keep::Shared)?;
        Ok(format!("{dir}/{slug}.flow"))
    }
}
