//! Replay cannot reach a model, because nothing that replays is built with the crate that can.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::repository;

fn reachable_from(metadata: &Value, name: &str) -> BTreeSet<String> {
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == name);
    let own = package.unwrap_or_else(|| panic!("no crate {name}"))["dependencies"].as_array().unwrap().iter();
    let own =
        own.filter(|dependency| dependency["path"].is_string()).map(|dependency| dependency["name"].as_str().unwrap());
    own.flat_map(|dependency| reachable_from(metadata, dependency).into_iter().chain([dependency.to_owned()])).collect()
}

#[test]
fn nothing_that_replays_depends_on_the_recorder() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .current_dir(repository(""))
        .output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert!(reachable_from(&metadata, "yam").contains("yam-recorder"));
    for replaying in ["yam-executor", "yam-adapters", "yam-stories"] {
        assert!(!reachable_from(&metadata, replaying).contains("yam-recorder"), "{replaying}");
    }
}
