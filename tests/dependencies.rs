//! The layers that `docs/architecture.md` describes are the ones in the code.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::repository;

/// Each crate with the other crates of Yam that it may use, directly or through those.
const CRATES: [(&str, &str); 17] = [
    ("os", ""),
    ("formats", "os"),
    ("syntax", "os formats"),
    ("queries", "os formats syntax"),
    ("driver", "os formats"),
    ("matching", "os formats syntax driver"),
    ("adapters", "os formats driver"),
    ("executor", "os formats syntax driver matching"),
    ("recorder", "os formats syntax driver matching executor"),
    ("report", "os formats"),
    ("operations", "os formats syntax queries driver matching adapters executor recorder report"),
    ("lsp", "os formats syntax queries"),
    ("sessions", "os formats syntax queries driver matching adapters executor recorder report operations"),
    ("transport", "os formats syntax driver matching executor"),
    (
        "agent",
        "os formats syntax queries driver matching adapters executor recorder report operations sessions transport",
    ),
    (
        "explorer",
        "os formats syntax queries driver matching adapters executor recorder report operations sessions transport",
    ),
    ("stories", "os formats syntax driver matching executor transport"),
];

/// The executor's modules, from the bottom. None uses a module of a later layer.
const EXECUTOR_LAYERS: &str = "blocking allowances project secrets values traffic inputs log traces bindings hooks shared attempt resolve step resume run";
const MATCHING_LAYERS: &str = "vocabulary icons phrase layout features kinds locate ground bind identity heal describe";

/// Tests may use more.
fn reachable_from(metadata: &Value, name: &str) -> BTreeSet<String> {
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == name);
    let mut reachable = BTreeSet::new();
    for dependency in package.unwrap_or_else(|| panic!("no crate {name}"))["dependencies"].as_array().unwrap() {
        if dependency["path"].is_string() && dependency["kind"] != "dev" {
            let name = dependency["name"].as_str().unwrap();
            reachable.extend(reachable_from(metadata, name));
            reachable.insert(name.to_owned());
        }
    }
    reachable
}

/// Each Rust file below the folder, with its text.
fn sources(folder: &str) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(repository(folder)).into_iter().flatten().map(|entry| entry.into_path());
    let rust = files.filter(|path| path.extension().is_some_and(|end| end == "rs"));
    let from_folder = |path: &std::path::Path| path.strip_prefix(repository(folder)).unwrap().display().to_string();
    rust.map(|path| (from_folder(&path), std::fs::read_to_string(&path).unwrap())).collect()
}

/// So nothing that replays can reach a model: only the recorder can.
#[test]
fn each_crate_uses_only_those_that_it_may() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(repository(""));
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let full_names = |names: &str| names.split_whitespace().map(|name| format!("yam-{name}")).collect::<BTreeSet<_>>();
    assert_eq!(reachable_from(&metadata, "yam"), full_names(&CRATES.map(|(name, _)| name).join(" ")));
    for (name, allowed) in CRATES {
        let used = reachable_from(&metadata, &format!("yam-{name}"));
        assert!(used.is_subset(&full_names(allowed)), "{name} uses {used:?}");
    }
}

#[test]
fn modules_depend_downwards() {
    assert_layered("runtime/executor/src", EXECUTOR_LAYERS);
    assert_layered("runtime/matching/src", MATCHING_LAYERS);
}

fn assert_layered(folder: &str, layers: &str) {
    let layer_of = |module: &str| layers.split(' ').position(|layer| layer == module);
    for (path, text) in sources(folder).into_iter().filter(|(path, _)| path != "lib.rs") {
        let own = layer_of(path.split(['/', '.']).next().unwrap()).unwrap_or_else(|| panic!("{path} is in no layer"));
        let named = text.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(group) => group.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
        for used in named.map(|path| path.trim().split([':', ';']).next().unwrap()) {
            assert!(layer_of(used).is_none_or(|layer| layer <= own), "{path} uses {used}");
        }
    }
}

#[test]
fn only_one_crate_calls_what_only_unix_has() {
    for (path, text) in ["compiler", "runtime", "lsp/server", "mcp", "src"].into_iter().flat_map(sources) {
        let is_for_unix = ["::unix::", "::windows::", "rustix::", "net::Unix"].iter().any(|name| text.contains(name));
        assert!(!is_for_unix || path.starts_with("os/"), "{path}");
    }
}

/// The rest ask an adapter what it can do. A trajectory only stores the name.
#[test]
fn nothing_above_the_adapters_names_one() {
    for (path, text) in ["runtime", "mcp", "src"].into_iter().flat_map(sources) {
        let names_one = text.replace("AdapterName::parse", "").contains("AdapterName::");
        assert!(!names_one || path.starts_with("adapters/"), "{path}");
    }
}

#[test]
fn what_browsers_share_speaks_no_browsers_protocol() {
    for (path, text) in sources("runtime/adapters/src/web") {
        assert!(!text.contains("chromiumoxide::cdp") && !text.contains("crate::chromium"), "{path}");
    }
}
