//! `run.json`: what a run set out to do. It is written first, so that a run which is killed can still be reported.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::FlowSummary;
use super::checkpoint::Flow;
use crate::Time;

pub const MANIFEST_FILE: &str = "run.json";
/// Gains an [`EndedFlow`] as each attempt at a flow ends.
pub const ENDED_FILE: &str = "flows.jsonl";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub schema_version: String,
    pub run_id: String,
    pub project: String,
    pub started_at: Time,
    pub plan_hash: String,
    /// Of the flows that were selected, before they were split into shards.
    pub selection_hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    pub flows: Vec<Flow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EndedFlow {
    pub flow: String,
    #[serde(flatten)]
    pub summary: FlowSummary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u16,
    pub count: u16,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let numbers =
            written.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard.filter(|it| (1..=it.count).contains(&it.index)).ok_or("write it like 2/3, counting from 1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
