//! Puts traces into the page, compressed, up to a size that a browser still opens.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use yam_formats::Time;
use yam_formats::run::trace;

use super::read;
use crate::cases::{Case, Step};

const MOST_BYTES: usize = 96 << 20;

#[derive(Default, Serialize)]
pub(crate) struct Traces {
    /// Each as gzip in base64, like the files.
    packed: Vec<String>,
    files: BTreeMap<String, String>,
    left_out: usize,
    /// By the run's id and the trace's file name. `None` for one that is not in the page.
    #[serde(skip)]
    known: HashMap<(String, String), Option<Added>>,
    #[serde(skip)]
    bytes: usize,
}

/// A trace's place among the page's, and its steps.
type Added = (usize, Vec<StepKey>);

/// As much of a trace as is needed to put it into the page.
#[derive(Deserialize)]
struct Contents {
    steps: Vec<StepKey>,
    files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepKey {
    started_at: Time,
    line: u32,
}

impl Traces {
    /// Adds the trace that has the step. Gives the trace's place among the page's, and the step's in it.
    pub(crate) fn link(&mut self, case: &Case, step: &Step) -> Option<(usize, usize)> {
        let key = (case.run?.id.clone(), trace::file_name(&case.flow, case.retry));
        if !self.known.contains_key(&key) {
            let added = self.add(case, &key.1);
            self.known.insert(key.clone(), added);
        }
        let (place, steps) = self.known.get(&key)?.as_ref()?;
        let first_then = steps.partition_point(|traced| traced.started_at < step.started_at);
        let mut then = steps[first_then..].iter().take_while(|traced| traced.started_at == step.started_at);
        Some((*place, first_then + then.position(|traced| traced.line == step.line)?))
    }

    fn add(&mut self, case: &Case, name: &str) -> Option<Added> {
        let run = case.run?;
        let json = read(run, "", name)?;
        if self.bytes > MOST_BYTES {
            self.left_out += 1;
            return None;
        }
        let contents: Contents = serde_json::from_slice(&json).ok()?;
        for name in contents.files.into_values() {
            if !self.files.contains_key(&name)
                && let Some(bytes) = read(run, trace::FILES, &name)
            {
                let packed = self.pack(&bytes)?;
                self.files.insert(name, packed);
            }
        }
        let packed = self.pack(&json)?;
        self.packed.push(packed);
        Some((self.packed.len() - 1, contents.steps))
    }

    fn pack(&mut self, bytes: &[u8]) -> Option<String> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(bytes).ok()?;
        let packed = BASE64_STANDARD.encode(packer.finish().ok()?);
        self.bytes += packed.len();
        Some(packed)
    }
}
