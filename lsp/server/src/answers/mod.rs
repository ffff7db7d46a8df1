//! Puts the compiler's answers into the protocol's shapes.

mod editing;
mod reading;
mod structure;
mod test_list;

use crate::capabilities::Abilities;
use crate::positions::Positions;
use crate::project::Project;

pub(crate) use self::structure::workspace_symbols;
pub(crate) use self::test_list::{TestFlow, test_flows};

/// The document that a request is about.
pub(crate) struct Asked<'a> {
    pub project: &'a mut Project,
    pub path: &'a str,
    pub abilities: Abilities,
}

impl Asked<'_> {
    pub(crate) fn positions(&self) -> Positions<'_> {
        self.project.positions(self.path)
    }

    /// Other servers look after the project's YAML.
    fn only_for_flows(&self) -> Option<()> {
        self.project.compiler.is_flow(self.path).then_some(())
    }
}
