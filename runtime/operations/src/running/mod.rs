//! Running flows: which ones, with which options, and their reports.

pub(crate) mod options;
pub(crate) mod replay;
pub(crate) mod report;
pub(crate) mod selection;
pub(crate) mod sharding;
pub(crate) mod testbed;
pub(crate) mod watching;
pub(crate) mod workflow;
