//! The page scripts that are built into the binary are the ones in the source.

use std::process::{Command, Stdio};

use crate::support::{Done, repository};

#[test]
fn the_committed_bundles_are_current() {
    let mut node = Command::new("node");
    node.arg(repository("scripts/bundle.mjs")).arg("--check").stdout(Stdio::piped()).stderr(Stdio::piped());
    Done::of(node.spawn().unwrap()).exits(0);
}
